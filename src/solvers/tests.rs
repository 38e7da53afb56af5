//! Runs every solver against its manifests. The fields that a step needs are stand-ins, so each step runs on its own.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::mem::discriminant;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::Deserialize;

use super::*;
use crate::catalog::{Body, Kind, ParamType, PortType};
use crate::formats::read::SourceFile;
use crate::gpu::portability::Checker;
use crate::gpu::{Budget, Choice, Commands, DryRun, Evict, Gpu, Limit, Listed, Recorder};
use crate::graph::{Program, built_in_kinds};
use crate::{Control, Graph, Value};

const FLAT: &str = "resolution: 33";
/// Level 64 is solved in blocks, and the coarser levels whole.
const BLOCKS: &str = "resolution: 65, block: 16, block_margin: 4, sea_level: 150";
const WRAPPING: &str = r#"resolution: 33, wrap: "both""#;
const PLANET: &str = "resolution: 17, shape: Planet(radius: 20000)";

fn solver_kinds() -> impl Iterator<Item = &'static Arc<Kind>> {
    built_in_kinds().iter().filter(|kind| matches!(kind.body, Body::Solver(_)))
}

/// A folder with the files that nodes read.
struct Fixtures(tempfile::TempDir);

impl Fixtures {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let ramp = image::GrayImage::from_fn(33, 33, |x, y| [(4 * x + 3 * y) as u8].into());
        ramp.save(folder.path().join("ramp.png")).unwrap();
        Self(folder)
    }

    /// A program whose node "it" is of `kind`. Without `is_wired`, only the inputs that must be wired are. The node has
    /// something drawn on it, and does little work.
    fn program(&self, kind: &Kind, world: &str, is_wired: bool, more: &[(&str, Value)]) -> Program {
        let line = "[(-1500, -900), (0, 300), (1400, 800)]";
        let params = kind.params.iter().filter_map(|param| {
            let value = match (param.param_type, param.name.as_str()) {
                (ParamType::File, "path") if kind.traits.reads_elevation => {
                    format!("{:?}", self.0.path().join("ramp.png"))
                }
                (ParamType::File, "path") => {
                    format!("{:?}", concat!(env!("CARGO_MANIFEST_DIR"), "/graphs/art/island.svg"))
                }
                (ParamType::Choice, "role") if more.is_empty() => r#""road""#.to_owned(),
                (ParamType::Curves, _) => format!(r#"[{{"role": "river", "points": {line}}}]"#),
                (ParamType::Sources, _) => format!(r#"[{{"points": {line}}}]"#),
                (ParamType::Strokes, _) => {
                    let stroke = |tool| format!(r#"{{"tool": "{tool}", "radius": 400, "points": {line}}}"#);
                    format!("[{}]", param.choices.iter().map(stroke).collect::<Vec<_>>().join(", "))
                }
                (_, "dune_size") if is_wired => "8000".to_owned(),
                (_, "sea_level") if kind.name == "coast" => "0.4".to_owned(),
                (_, "spacing") if kind.name == "refine" => "250".to_owned(),
                (_, "feature_size") => "2500".to_owned(),
                (_, "steps" | "sweeps") => "12".to_owned(),
                _ => return None,
            };
            Some(format!(r#""{}": {value}"#, param.name))
        });
        let params: Vec<_> = params.chain(more.iter().map(|(name, value)| format!(r#""{name}": {value}"#))).collect();
        let inputs = kind.inputs.iter().filter(|input| is_wired || input.default.is_none()).map(|input| {
            let source = match input.port_type {
                PortType::Color => "tint",
                PortType::Shapes => "plan.shapes",
                _ => "land",
            };
            format!(r#""{}": "{source}""#, input.name)
        });
        let text = format!(
            r#"Graph(version: 1, world: (size: (4000, 4000), {world}), nodes: {{
                "land": (kind: "noise"),
                "plan": (kind: "curves"),
                "tint": (kind: "colorize", inputs: {{"field": "land"}}),
                "it": (kind: "{}", inputs: {{{}}}, params: {{{}}}),
            }})"#,
            kind.name,
            inputs.collect::<Vec<_>>().join(", "),
            params.join(", ")
        );
        let program = Graph::parse(&text).unwrap().resolve();
        assert_eq!(program.faults, [], "{text}");
        program
    }
}

fn context_of(program: &Program) -> NodeContext<'_> {
    NodeContext::new(&program.world, program.nodes.iter().find(|node| node.name == "it").unwrap())
}

/// The steps of the node itself that lead to `outputs` on the world's grid.
fn steps_for(context: NodeContext<'_>, outputs: std::ops::Range<usize>) -> BTreeSet<(Part, Grid)> {
    let (world, mut steps) = (context.world, BTreeSet::new());
    let grid = world.grid(world.resolution);
    let mut pending: Vec<_> = outputs.map(|output| (Part::agreed(world, output, grid), grid)).collect();
    while let Some((part, grid)) = pending.pop() {
        let step = match part {
            Part::BlockPlane(block, _) => (Part::Block(block), context.blocks(grid.cells).unwrap().kept(block)),
            Part::State => (part, context.state_grid(grid.cells)),
            _ => (part, grid),
        };
        if steps.insert(step) {
            let own = needs(context, step.0, step.1).into_iter().filter(|need| need.input.is_none());
            pending.extend(own.map(|need| (need.part, need.grid)));
        }
    }
    steps
}

/// Runs one step, and returns the size of its result. `on_ready` is called once the needs have been allocated.
fn run_step<G: Commands>(
    gpu: &mut G,
    context: NodeContext<'_>,
    (part, grid): (Part, Grid),
    on_ready: impl FnOnce(&mut G),
) -> u64 {
    let (node, needs) = (context.node, needs(context, part, grid));
    let stand_in = |grid: Grid| gpu.upload(grid, &vec![0.5; grid.samples() as usize]);
    let given = memory::given_fields(context, &needs, stand_in).unwrap();
    // The job drops its fields, which must not make room for its own allocations.
    let _held = given.clone();
    let journal = (&gpu.zeroed(journal::RECORD_WORDS as u64).unwrap(), 0);
    let paths =
        node.kind.params.iter().zip(&node.values).filter_map(|(param, value)| Some((param, param.file(value)?)));
    let files = &paths
        .map(|(param, path)| (param.name.clone(), Imported::new(SourceFile::read(Path::new(path)).unwrap())))
        .collect();
    on_ready(gpu);
    let fields = run(&mut Job {
        context,
        part,
        grid,
        gpu,
        given,
        files,
        journal,
        memo: &(),
        sampling: &|| None,
        progress: &|_| {},
    });
    let fields = fields.unwrap_or_else(|error| panic!("{} {part:?} on {grid:?}: {error}", node.kind.name));
    if matches!(part, Part::State | Part::Block(_)) {
        assert_eq!(fields.len(), context.state_planes(grid.cells).len(), "{} {part:?}", node.kind.name);
    }
    fields.iter().map(Field::bytes).sum()
}

#[test]
fn the_registry_has_exactly_the_solvers_that_manifests_name() {
    let name = |kind: &'static Arc<Kind>| if let Body::Solver(name) = &kind.body { Some(name.as_str()) } else { None };
    let helpers = [&*crate::catalog::SHAPES_MERGE, &*crate::catalog::SHAPES_MOVE];
    let named: BTreeSet<_> = built_in_kinds().iter().chain(helpers).filter_map(name).collect();
    let mut registered: Vec<_> = registry::SOLVERS.iter().map(|(name, _)| *name).collect();
    registered.sort_unstable();
    assert_eq!(registered, Vec::from_iter(named));
}

#[test]
fn parameters_are_read_by_name_and_type() {
    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Mode {
        Road,
        River,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Right {
        mode: Mode,
        width: u32,
        reach: Option<f64>,
        depth: Option<f64>,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Misspelt {
        raech: Option<f64>,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct NeverAuto {
        reach: f64,
    }
    let carve = solver_kinds().find(|kind| kind.name == "carve").unwrap();
    let settings = [("mode", "river".into()), ("width", 7.into()), ("depth", 2.5.into())];
    let program = Fixtures::new().program(carve, FLAT, false, &settings);
    let node = context_of(&program).node;
    assert_eq!(params::read(node), Ok(Right { mode: Mode::River, width: 7, reach: None, depth: Some(2.5) }));
    assert!(params::read::<Misspelt>(node).unwrap_err().to_string().contains("raech"));
    assert!(params::read::<NeverAuto>(node).is_err());
}

/// A struct that does not match its manifest panics when it is read, and a solver reads all its structs in these calls.
#[test]
fn every_solver_reads_its_parameters_from_the_defaults_and_from_every_choice() {
    let fixtures = Fixtures::new();
    for kind in solver_kinds() {
        let choices = kind.params.iter().filter(|param| param.param_type == ParamType::Choice);
        let choices =
            choices.flat_map(|param| param.choices.iter().map(|choice| vec![(&*param.name, (&**choice).into())]));
        for settings in choices.chain([Vec::new()]) {
            let program = fixtures.program(kind, FLAT, false, &settings);
            let context = context_of(&program);
            // Some choices do not suit the file, which is an ordinary error.
            assert!(check_files(context).is_ok() || !settings.is_empty(), "{}", kind.name);
            assert_eq!(context.solver.faults(context), [], "{}", kind.name);
            for (part, grid) in steps_for(context, 0..kind.outputs.len()) {
                assert!(bytes(context, part, grid)[1] >= 4 * grid.samples(), "{} {part:?}", kind.name);
            }
        }
    }
}

/// This runs each solver's loops in full, with its uniforms unmerged as on a real GPU.
#[test]
fn every_step_binds_what_its_shaders_declare_and_stays_within_its_count_of_memory() {
    let (fixtures, mut checker) = (Fixtures::new(), Checker::default());
    for kind in solver_kinds() {
        for (world, is_wired) in [(FLAT, false), (BLOCKS, true), (WRAPPING, true), (PLANET, true)] {
            let program = fixtures.program(kind, world, is_wired, &[]);
            let context = context_of(&program);
            if planet::fault(context).is_some() {
                continue;
            }
            for (part, grid) in steps_for(context, 0..context.node.kind.outputs.len()) {
                let result = run_step(&mut checker, context, (part, grid), |checker| _ = checker.take_peak_bytes());
                let (peak, [running, kept]) = (checker.take_peak_bytes(), bytes(context, part, grid));
                let step = format!("{} {part:?} on {grid:?} in ({world})", kind.name);
                assert!(peak <= running && result <= kept, "{step}: {peak} of {running}, {result} of {kept}");
                // A drawing and shapes are counted for the largest there could be.
                let has_shapes = context.node.wired("shapes").is_some() || context.shapes_output().is_some();
                let is_drawing = has_shapes && (part != Part::Unheld);
                assert!(is_drawing || running <= peak.max(kept) * 5 / 4 + (16 << 10), "{step}: {peak} of {running}");
            }
        }
    }
}

#[test]
fn a_rehearsal_lists_the_kernels_that_its_step_uses() {
    let fixtures = Fixtures::new();
    for kind in solver_kinds().filter(|kind| ["erode", "curves", "rivers", "coast", "flow"].contains(&&*kind.name)) {
        let (program, mut checker) = (fixtures.program(kind, BLOCKS, true, &[]), Checker::default());
        let (context, mut listed) = (context_of(&program), Vec::new());
        for (part, grid) in steps_for(context, 0..1) {
            listed.extend(kernels(context, part, grid, checker.modules.clone()));
            run_step(&mut checker, context, (part, grid), |_| {});
        }
        let listed: BTreeSet<_> = listed
            .iter()
            .map(|Listed { module, entry, .. }| (Arc::as_ptr(module), *entry, checker.has_dispatched(module, *entry)))
            .collect();
        let used = listed.iter().filter(|(.., is_used)| *is_used).count();
        assert_eq!(used, checker.kernel_count(), "{}", kind.name);
        // Whether a step has shapes to hold shows only when it runs.
        assert!(listed.len() <= used + 1, "{}: {used} of {}", kind.name, listed.len());
    }
}

/// A shader is compiled anew for each choice, output, kind of world and set of wires. By default this tries every kind,
/// and a sample of the rest.
#[test]
fn every_variant_of_every_shader_translates_to_hlsl_and_msl() {
    let (fixtures, mut checker) = (Fixtures::new(), Checker::default());
    let one_in = if std::env::var_os("CUESTA_TEST_ALL").is_some() { 1 } else { 23 };
    let kinds = built_in_kinds().iter().filter(|kind| matches!(kind.body, Body::Solver(_) | Body::Shader { .. }));
    let mut cases = Vec::new();
    for kind in kinds.filter(|kind| !kind.traits.reads_elevation) {
        let values = |param: &'static crate::catalog::Param| match param.param_type {
            ParamType::Choice => Vec::from_iter(param.choices.iter().map(|choice| Value::from(&**choice))),
            ParamType::Bool => vec![false.into(), true.into()],
            _ => Vec::new(),
        };
        let changes = kind.params.iter().flat_map(|param| {
            let others = values(param).into_iter().filter(|value| Some(value) != param.default.as_ref());
            others.map(|value| vec![(&*param.name, value)])
        });
        for settings in [Vec::new()].into_iter().chain(changes) {
            let worlds = [(FLAT, false), (FLAT, true), (BLOCKS, true), (WRAPPING, true), (PLANET, true)];
            cases.extend(worlds.map(|world| (kind, world, settings.clone())));
        }
    }
    for (index, (kind, (world, is_wired), settings)) in cases.into_iter().enumerate() {
        let is_plain = settings.is_empty() && !is_wired && matches!(kind.body, Body::Shader { .. });
        if !is_plain && index % one_in != 0 {
            continue;
        }
        let program = fixtures.program(kind, world, is_wired, &settings);
        let context = context_of(&program);
        // Some choices do not suit the file, and some kinds do not work on planets.
        if planet::fault(context).is_none() && check_files(context).is_ok() {
            for step in steps_for(context, 0..context.node.kind.outputs.len()) {
                run_step(&mut checker, context, step, |_| {});
            }
        }
    }
}

#[test]
fn the_count_of_memory_bounds_the_pools_measured_peak() {
    struct NoCache;
    impl Evict for NoCache {
        fn evict(&mut self) -> bool {
            false
        }
    }
    // With no budget, the pool frees whatever is idle before it grows, so its peak is that of the memory in use.
    let share = Budget::new(Limit { bytes: 0, is_strict: false }).join(1, Arc::new(Mutex::new(NoCache)));
    let (device, queue) = Choice::default().open().unwrap().value;
    let (fixtures, mut gpu) = (Fixtures::new(), Gpu::new(device, queue, share).unwrap());
    let pool = gpu.pool.clone();
    let mut recorder = Recorder::new(&mut gpu, &Control::default(), &|| false);
    for kind in solver_kinds() {
        let program = fixtures.program(kind, BLOCKS, true, &[]);
        let context = context_of(&program);
        // One step of each sort: the finest whole level, a block, a join of blocks and an output.
        let mut steps = Vec::from_iter(steps_for(context, 0..1).into_iter().rev());
        steps.dedup_by_key(|(part, _)| discriminant(part));
        for (part, grid) in steps {
            let mut before = 0;
            run_step(&mut recorder, context, (part, grid), |_| {
                while pool.release_oldest() {}
                pool.take_peak();
                before = pool.bytes();
            });
            recorder.submit().unwrap();
            let (peak, [running, _]) = (pool.take_peak() - before, bytes(context, part, grid));
            assert!(peak <= running && (peak > 0 || part.is_output()), "{} {part:?}: {peak} of {running}", kind.name);
        }
    }
}

#[test]
fn a_brush_that_resumes_from_a_cached_canvas_stays_within_its_count() {
    /// Has a canvas for every hash but the first that is asked for. Like a real cache's, it is in the job's pool.
    struct OneDabBehind(Field, RefCell<bool>);
    impl Memo for OneDabBehind {
        fn recall(&self, _: blake3::Hash) -> Option<Field> {
            self.1.replace(true).then(|| self.0.clone())
        }
        fn keep(&self, _: blake3::Hash, _: Field) {}
    }
    let sculpt = solver_kinds().find(|kind| kind.name == "sculpt").unwrap();
    let (program, mut gpu) = (Fixtures::new().program(sculpt, FLAT, false, &[]), Checker::default());
    let (context, part, grid) = (context_of(&program), Part::State, program.world.whole(32));
    let (journal, memo) = (DryRun::default().buffer(1).unwrap(), OneDabBehind(gpu.field(grid).unwrap(), false.into()));
    let (files, journal, progress) = (&Files::new(), (&journal, 0), &|_: f32| {});
    run(&mut Job {
        context,
        part,
        grid,
        gpu: &mut gpu,
        given: Vec::new(),
        files,
        journal,
        memo: &memo,
        sampling: &|| None,
        progress,
    })
    .unwrap();
    assert_eq!(gpu.take_peak_bytes(), bytes(context, part, grid)[0]);
}

#[test]
fn a_misspelt_input_fails_the_pass_and_is_named() {
    let blur = solver_kinds().find(|kind| kind.name == "blur").unwrap();
    let (program, mut gpu) = (Fixtures::new().program(blur, FLAT, false, &[]), Checker::default());
    let (context, part, grid) = (context_of(&program), Part::Output(0), program.world.whole(32));
    let (journal, field) = (gpu.buffer(1).unwrap(), gpu.field(grid).unwrap());
    let (files, journal, progress) = (&Files::new(), (&journal, 0), &|_: f32| {});
    let job = Job {
        context,
        part,
        grid,
        gpu: &mut gpu,
        given: Vec::new(),
        files,
        journal,
        memo: &(),
        sampling: &|| None,
        progress,
    };
    let mut evaluate = |input: &str| {
        let mut pass = job.pointwise("simulation/state.wgsl", grid, false)?;
        pass.read(input, &field);
        pass.evaluate(job.gpu, 1.0)
    };
    assert!(evaluate("state").is_ok());
    assert!(evaluate("staet").unwrap_err().to_string().contains("declares no `cuesta_in_staet`"));
}
