//! The drivers of node kinds: what each needs of its inputs, and the passes that it runs.

mod blocks;
mod blur;
mod brush;
mod bypass;
mod channels;
mod codegen;
mod context;
mod diagnose;
mod erode;
mod extremes;
mod faces;
mod files;
mod frozen;
mod import;
mod job;
pub mod journal;
mod levels;
mod libraries;
mod measure;
mod multigrid;
mod params;
mod pass;
mod placed;
mod planet;
mod pointwise;
#[cfg(test)]
pub mod portability;
mod remarks;
mod routing;
mod seams;
mod segments;
mod sketch;
pub mod stepped;
mod thermal;
mod transform;
mod water;
mod weights;

pub use blocks::Blocks;
pub use context::NodeContext;
pub use diagnose::diagnosed;
pub use files::check_files;
pub use import::{Imported, Land, Placement};
pub use job::{Job, Memo};
pub use planet::fault as planet_fault;
pub use pointwise::check_shader;
pub use remarks::remarks;

use crate::catalog::{Body, PortType};
use crate::gpu::Field;
use crate::graph::Resolved;
use crate::{Grid, Result, World};

/// Something that a node computes. Outputs sort first, because they may ask for the state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// An output on a planet, where each sample is that of the face which keeps it: on a window that reaches the cube's
    /// edges, or on the stack.
    Joined(usize),
    Output(usize),
    /// The least and greatest value of the input that asks for them, as two samples.
    Extremes,
    /// One field of the state of a level that is solved in blocks, on any window.
    Plane(usize),
    /// One field of the block in this column and row.
    BlockPlane([u32; 2], usize),
    /// All the fields of a block.
    Block([u32; 2]),
    /// A solver's hidden fields, on the whole of one level.
    State,
}

impl Part {
    /// An output as all the faces of a planet agree on it.
    pub fn agreed(world: &World, output: usize, grid: Grid) -> Self {
        let is_plain = !world.is_planet() || (!grid.is_stack() && grid.pieces() == [grid]);
        if is_plain { Self::Output(output) } else { Self::Joined(output) }
    }

    pub fn is_output(self) -> bool {
        matches!(self, Self::Joined(_) | Self::Output(_))
    }
}

/// A window of an input, or of the node's own state, that a part is made from.
#[derive(Debug, Clone)]
pub struct Need {
    /// What the shader calls it.
    pub name: String,
    /// The input's position in the kind. None is the node's own `part`: on any level for an
    /// output, and on a coarser one for a state.
    pub input: Option<usize>,
    /// For an input, only whether it is to be joined.
    pub part: Part,
    pub grid: Grid,
}

/// The driver of a kind. A window of any part must equal the same samples of the whole, to the bit.
pub trait Solver: Sync {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need>;

    /// The part's fields on the job's grid: one for each plane of an output, any number for a state.
    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>>;

    /// The cells of the one lattice that the node works on whatever is asked of it, if there is
    /// one. This is the only way in which the build's resolution may shape a result.
    fn own_lattice(&self, _site: NodeContext<'_>) -> Option<u32> {
        None
    }

    /// Decodes the file of the parameter `param` as `run` would, and fails as it would.
    fn check_file(&self, _site: NodeContext<'_>, _param: &str, _file: &Imported) -> Result<()> {
        Ok(())
    }

    fn works_on_planets(&self) -> bool {
        false
    }

    /// Whether the node adds no detail finer than its own lattice.
    fn is_single_scale(&self) -> bool {
        false
    }

    /// If its state can be solved in blocks, the cells of the finest level on which it is not.
    fn whole_cells(&self, _site: NodeContext<'_>) -> Option<u32> {
        None
    }

    /// Whether a field of its state has no mean, so that blocks must not be cross-faded in it.
    fn is_sharp(&self, _site: NodeContext<'_>, _plane: usize) -> bool {
        false
    }

    /// No fewer than the planes of the job's size that it holds at once, with its result but not its needs.
    fn planes(&self, context: NodeContext<'_>, part: Part) -> u64 {
        let Part::Output(output) = part else { return 40 };
        context.node.port_type(output).planes().max(4) as u64
    }
}

/// What a step takes: what its solver says, or the pieces that it is joined from.
pub fn needs(context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
    match (part, context.blocks(grid.cells)) {
        (Part::Joined(output), _) => faces::needs(output, grid),
        (Part::Extremes, _) => extremes::needs(context),
        (Part::Output(_), _) if seams::are_in(context.world, grid) => seams::needs(context.world, part, grid),
        (Part::Plane(plane), Some(blocks)) => blocks.needs(plane, grid),
        (Part::Block(block), Some(blocks)) => for_node(context.node).needs(context, part, blocks.solved(block)),
        _ => for_node(context.node).needs(context, part, grid),
    }
}

pub fn run(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (context, grid, solver) = (job.context, job.grid, for_node(job.context.node));
    match (job.part, context.blocks(grid.cells)) {
        (Part::Joined(_), _) => faces::join(job),
        (Part::Extremes, _) => extremes::find(job),
        (Part::Output(_), _) if seams::are_in(context.world, grid) => seams::join(job),
        (Part::Plane(plane), Some(blocks)) => Ok(vec![blocks.join(job, plane, solver.is_sharp(context, plane))?]),
        (Part::Block(block), Some(blocks)) => {
            job.grid = blocks.solved(block);
            let solved = solver.run(job)?;
            let keep =
                |field: Field| job.gpu.field(grid).inspect(|kept| job.gpu.paste(&field, grid, kept, grid.origin));
            solved.into_iter().map(keep).collect()
        }
        _ => solver.run(job),
    }
}

/// Upper bounds on the GPU memory that a step takes while it runs, and on that of its result.
pub fn bytes(context: NodeContext<'_>, part: Part, grid: Grid) -> [u64; 2] {
    /// What is drawn is sent to the GPU in lists, whose length has nothing to do with the grid's.
    const DRAWING_BYTES: u64 = 96 << 20;
    let is_drawn =
        matches!(&context.node.kind.body, Body::Solver(name) if ["brush", "carve", "sketch"].contains(&name.as_str()));
    let [running, kept] = plane_bytes(context, part, grid);
    [running + if is_drawn { DRAWING_BYTES } else { 0 }, kept]
}

fn plane_bytes(context: NodeContext<'_>, part: Part, grid: Grid) -> [u64; 2] {
    /// No state has more fields.
    const STATE_PLANES: u64 = 9;
    let (plane, planes) = (4 * grid.samples(), || {
        if matches!(part, Part::Joined(_)) { 1 } else { for_node(context.node).planes(context, part) }
    });
    match (part, context.blocks(grid.cells)) {
        (Part::Plane(_) | Part::BlockPlane(..) | Part::Extremes, _) => [plane; 2],
        (Part::Block(block), Some(blocks)) => [4 * blocks.solved(block).samples() * planes(), STATE_PLANES * plane],
        (Part::Output(output) | Part::Joined(output), _) => {
            let kept = match context.node.port_type(output) {
                PortType::Weights => context.node.kind.outputs.len() + 2,
                PortType::Channels => 4,
                other => other.planes(),
            };
            [plane * planes().max(kept as u64 + 2), plane * kept as u64]
        }
        _ => [plane * planes(), STATE_PLANES * plane],
    }
}

pub fn for_node(node: &Resolved) -> &'static dyn Solver {
    if node.frozen_file().is_some() {
        return &frozen::Frozen;
    }
    // A node that passes wires on is asked for an output only if it has nothing to pass.
    if node.bypassed || node.kind.passes_on() {
        return &bypass::Bypass;
    }
    if let Some(stepped) = stepped::of(node) {
        return stepped;
    }
    let kind = &node.kind;
    let Body::Solver(name) = &kind.body else { return &pointwise::Pointwise };
    match name.as_str() {
        "blur" => &blur::Blur,
        "brush" => &brush::Brush,
        "carve" => &placed::Carve,
        "distance" => &water::DISTANCE,
        "flatten" => &placed::Flatten,
        "grow_shrink" => &water::GROW_SHRINK,
        "sketch" => &sketch::Sketch,
        "stamp" => &placed::Stamp,
        "pack_channels" => &channels::Pack,
        "split" => &channels::Split,
        "weights" => &weights::Weights,
        "drain" => &water::DRAIN,
        "erode" => &erode::Erode,
        "flow" => &water::FLOW,
        "lakes" => &water::LAKES,
        "rivers" => &water::RIVERS,
        "sea" => &water::SEA,
        "wetness" => &water::WETNESS,
        "import" => &import::Import,
        "thermal" => &thermal::Thermal,
        "transform" => &transform::Transform,
        _ => unreachable!("the manifest of {} names no solver that can run", kind.name),
    }
}

impl Need {
    fn own(part: Part, grid: Grid) -> Self {
        Self { name: "state".to_owned(), input: None, part, grid }
    }

    fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }
}
