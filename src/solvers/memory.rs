//! The GPU memory that a step takes, counted by a dry run of the code that computes the step.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use super::rehearsal::dry_run;
use super::{Need, NodeContext, Part};
use crate::catalog::PortType;
use crate::gpu::{DryRun, Field};
use crate::{Grid, Result, Value, World};

/// Each edit of a graph leaves old counts behind, so the cache of counts is emptied when it has this many.
const MAX_COUNTS: usize = 1 << 16;
/// Red, green, blue and alpha. No solver reads more channels of an input.
const PICTURE_CHANNELS: usize = 4;

/// The counts so far and the world of each, by the hash of the node's settings, the part and the grid.
type Counts = HashMap<(u64, Part, Grid), (World, [u64; 2])>;

/// Upper bounds on the GPU memory of a step: the most that it holds while it runs, including its result but not its
/// needs, and the size of its result.
pub fn bytes(context: NodeContext<'_>, part: Part, grid: Grid) -> [u64; 2] {
    let result = 4 * grid.samples() * planes_of(context, part, grid) as u64;
    let is_only_result = context.solver.allocates_only_its_result();
    match part {
        Part::Joined(_) | Part::BlockPlane(..) => [result; 2],
        Part::Plane(_) if context.blocks(grid.cells).is_some() => [result; 2],
        Part::Output(0) if context.hold_level().is_some() => {
            counted(context, part, grid).map(|bytes| bytes.max(result))
        }
        Part::Output(_) | Part::Unheld if is_only_result => [result; 2],
        // A state is always solved whole, although a plan may read only a window of it.
        Part::State => [counted(context, part, context.state_grid(grid.cells))[0].max(result), result],
        _ => counted(context, part, grid).map(|bytes| bytes.max(result)),
    }
}

/// The most fields that a part consists of.
fn planes_of(context: NodeContext<'_>, part: Part, grid: Grid) -> usize {
    match part {
        Part::Plane(_) | Part::BlockPlane(..) | Part::Extremes | Part::Unheld => 1,
        Part::Block(_) | Part::State => context.state_planes(grid.cells).len(),
        Part::Output(output) | Part::Joined(output) => match context.node.port_type(output) {
            // A colour to show, and then a weight for each of the kind's other outputs.
            PortType::Weights => PortType::Color.planes() + context.node.kind.outputs.len() - 1,
            PortType::Channels => PICTURE_CHANNELS,
            other => other.planes(),
        },
    }
}

fn counted(context: NodeContext<'_>, part: Part, grid: Grid) -> [u64; 2] {
    static COUNTS: LazyLock<Mutex<Counts>> = LazyLock::new(Mutex::default);
    let (key, counts) =
        ((settings_hash(context), part, grid), || COUNTS.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some((_, bytes)) = counts().get(&key).filter(|(world, _)| world == context.world) {
        return *bytes;
    }
    let bytes = count(context, part, grid);
    let mut counts = counts();
    if counts.len() >= MAX_COUNTS {
        counts.clear();
    }
    counts.insert(key, (*context.world, bytes));
    bytes
}

fn count(context: NodeContext<'_>, part: Part, grid: Grid) -> [u64; 2] {
    let mut gpu = DryRun::default();
    // If the dry run fails, the real run fails at the same point and allocates no more.
    let result = dry_run(context, part, grid, &mut gpu).unwrap_or_default().iter().map(Field::bytes).sum();
    [gpu.peak_bytes(), result]
}

/// Stand-ins for the fields that the engine would supply for `needs`.
pub(super) fn given_fields<'a>(
    context: NodeContext<'_>,
    needs: &'a [Need],
    mut new_field: impl FnMut(Grid) -> Result<Field>,
) -> Result<Vec<(&'a Need, Vec<Field>)>> {
    let given = |need: &'a Need| {
        let planes = if need.input.is_some() { PICTURE_CHANNELS } else { planes_of(context, need.part, need.grid) };
        // An output may be a state plane as it is, and then keeps the whole of that plane in memory.
        let grid = if need.part == Part::State { context.state_grid(need.grid.cells) } else { need.grid };
        Ok((need, vec![new_field(grid)?; planes]))
    };
    needs.iter().map(given).collect()
}

/// A hash of everything about the node that can affect what it allocates.
fn settings_hash(NodeContext { world, node, .. }: NodeContext<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    // A draft, a preview and a build differ in resolution, and must not replace each other's counts.
    (node.kind.hash, node.bypassed, node.draft, node.fixes_heights, node.any_type as u8, world.resolution)
        .hash(&mut hasher);
    node.inputs.iter().for_each(|wire| wire.is_some().hash(&mut hasher));
    node.values.iter().for_each(|value| hash_value(value, &mut hasher));
    hasher.finish()
}

fn hash_value(value: &Value, hasher: &mut DefaultHasher) {
    std::mem::discriminant(value).hash(hasher);
    match value {
        Value::Bool(flag) => flag.hash(hasher),
        Value::Number(number) => number.to_bits().hash(hasher),
        Value::Text(text) => text.hash(hasher),
        Value::List(items) => {
            items.len().hash(hasher);
            items.iter().for_each(|item| hash_value(item, hasher));
        }
        Value::Map(entries) => {
            entries.keys().for_each(|key| key.hash(hasher));
            entries.values().for_each(|entry| hash_value(entry, hasher));
        }
        Value::Strokes(strokes) => strokes.hash_of(strokes.count()).hash(hasher),
    }
}
