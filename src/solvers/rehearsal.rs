//! Runs a step's own code without a GPU, files or input, to learn what it will need.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

use super::memory::given_fields;
use super::{Files, Job, NodeContext, Part, journal};
use crate::catalog::Body;
use crate::gpu::{Commands, DryRun, Field, Listed, Modules};
use crate::{Grid, Result, Value};

/// Gives the step's commands to `gpu`, and returns its fields.
pub(super) fn dry_run(context: NodeContext<'_>, part: Part, grid: Grid, gpu: &mut DryRun) -> Result<Vec<Field>> {
    // The needs and the journal belong to other steps, so they are allocated where they do not count.
    let (needs, mut elsewhere) = (super::needs(context, part, grid), DryRun::default());
    let given = given_fields(context, &needs, |grid| elsewhere.field(grid))?;
    let journal = (&elsewhere.buffer(journal::RECORD_WORDS as u64)?, 0);
    let (files, progress) = (&Files::new(), &|_: f32| {});
    super::run(&mut Job { context, part, grid, gpu, given, files, journal, memo: &(), sampling: &|| None, progress })
}

/// The kernels that a step is likely to use. Their modules are parsed into `modules`.
/// A step whose shaders depend on its files or on its input may use others.
pub fn kernels(context: NodeContext<'_>, part: Part, grid: Grid, modules: Arc<Modules>) -> Vec<Listed> {
    let mut gpu = DryRun::listing(modules);
    // A solver that needs no dry run to count its memory may need its files in order to run at all.
    if !context.solver.allocates_only_its_result() || matches!(context.node.kind.body, Body::Shader { .. }) {
        // The real run reports any fault.
        let _ = dry_run(context, part, grid, &mut gpu);
    }
    gpu.kernels()
}

/// Steps with the same key are likely to use the same kernels. Numbers go into uniforms, so moving a slider keeps the key.
pub fn kernels_key(context: NodeContext<'_>, part: Part, grid: Grid) -> u64 {
    let (node, mut hasher) = (context.node, DefaultHasher::new());
    let output = if let Part::Output(output) = part { output } else { 0 };
    (node.kind.hash, node.bypassed, context.surface(grid), discriminant(&part), output, grid.cells).hash(&mut hasher);
    node.inputs.iter().for_each(|wire| wire.is_some().hash(&mut hasher));
    node.values.iter().for_each(|value| (value.text(), *value == Value::Bool(true)).hash(&mut hasher));
    hasher.finish()
}
