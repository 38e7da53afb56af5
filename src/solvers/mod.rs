//! The solvers, which run node kinds: each says what it needs of its inputs, and runs its compute passes.
//!
//! To add a solver, implement [`Solver`] in a module of its own and list it in `registry.rs`.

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
mod formula;
mod frozen;
mod import;
mod job;
pub mod journal;
mod levels;
mod libraries;
mod lock;
mod measure;
mod memory;
mod multigrid;
mod params;
mod pass;
mod placed;
mod planet;
mod pointwise;
#[cfg(test)]
mod portability {
    mod tests;
}
mod provided;
mod refine;
mod registry;
mod rehearsal;
mod remarks;
mod routing;
mod scratch;
mod seams;
mod segments;
mod shapes;
mod sketch;
pub mod stepped;
mod surveyed;
#[cfg(test)]
mod tests;
mod thermal;
mod transform;
mod uniforms;
mod water;
mod weights;

pub use blocks::Blocks;
pub use context::NodeContext;
pub use diagnose::diagnosed;
pub use files::check_files;
pub use import::{Imported, Land, Placement, WorldGeoref};
pub use job::{Files, Job, Memo};
pub use memory::bytes;
pub use registry::for_node;
pub use rehearsal::{kernels, kernels_key};
pub use remarks::{Remarks, Sampling, Usage, finest_sampling, remarks};

use self::shapes::hold;
use crate::gpu::Field;
use crate::{Fault, Grid, Result, World};

/// Something that a node computes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// An output on a planet, joined from several faces: on a window that reaches the cube's edges, or on the stack.
    /// Each sample comes from the face that owns it.
    Joined(usize),
    /// An output, by its position in the manifest.
    Output(usize),
    /// The first output as the node's solver computes it, before the heights that shapes fix are put back.
    Unheld,
    /// Two samples: the least and the greatest value of the input that asks for them.
    Extremes,
    /// One state plane on any window, of a level that is solved in blocks or that `refine` makes. The number is the
    /// plane's position in [`Solver::state_planes`].
    Plane(usize),
    /// One state plane of the block in this column and row.
    BlockPlane([u32; 2], usize),
    /// All the state planes of a block.
    Block([u32; 2]),
    /// All the state planes of a level that is solved whole.
    State,
}

impl Part {
    /// The part that gives an output on `grid` with the values that all the faces of a planet agree on.
    pub fn agreed(world: &World, output: usize, grid: Grid) -> Self {
        let is_plain = !world.is_planet() || (!grid.is_stack() && grid.pieces() == [grid]);
        if is_plain { Self::Output(output) } else { Self::Joined(output) }
    }

    pub fn is_output(self) -> bool {
        matches!(self, Self::Joined(_) | Self::Output(_) | Self::Unheld)
    }
}

/// A window of an input, or of the node's own state, from which a part is computed.
#[derive(Debug, Clone)]
pub struct Need {
    /// The name under which the job finds it. A need with the name of an input port is bound to every pass.
    pub name: String,
    /// The input's position in the manifest. `None` means the node's own `part`: an output may need that on any level,
    /// and a state only on a coarser one.
    pub input: Option<usize>,
    /// For an input, this only says whether the input is joined from a planet's faces.
    pub part: Part,
    pub grid: Grid,
}

impl Need {
    fn own(part: Part, grid: Grid) -> Self {
        Self { name: job::STATE.to_owned(), input: None, part, grid }
    }

    fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }
}

/// Runs the nodes of a kind. A window of any part must equal the same samples of the whole, to the bit.
pub trait Solver: Sync {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need>;

    /// Computes the job's part on the job's grid: a field for each channel of an output, or for each state plane.
    ///
    /// [`bytes`] also calls this, as a dry run without files, to count the memory that it takes.
    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>>;

    /// Whether `run` allocates nothing but its result, so that it needs no dry run.
    fn allocates_only_its_result(&self) -> bool {
        false
    }

    /// The names of the planes that make up the state on the level with `cells`. Outputs are derived from them.
    fn state_planes<'a>(&self, _context: NodeContext<'a>, _cells: u32) -> Vec<&'a str> {
        Vec::new()
    }

    /// Whether averaging two values of a state plane is meaningless, so that blocks must not be blended in it.
    fn is_categorical(&self, _plane: &str) -> bool {
        false
    }

    /// If the state can be solved in blocks, the cells of the finest level that is still solved whole.
    fn whole_cells(&self, _context: NodeContext<'_>) -> Option<u32> {
        None
    }

    /// The samples of the state on the level with `cells`, if that level is solved whole.
    fn state_grid(&self, context: NodeContext<'_>, cells: u32) -> Grid {
        context.world.state_grid(cells)
    }

    /// Whether the state repeats where the world does. If not, it is mirrored past the seam.
    fn state_wraps(&self, context: NodeContext<'_>) -> bool {
        self.whole_cells(context).is_some()
    }

    /// The cells of the one level that the node works on at every requested resolution, if it has one. This is the
    /// only way in which the build's resolution may affect a result.
    fn own_lattice(&self, _context: NodeContext<'_>) -> Option<u32> {
        None
    }

    /// Whether the node's shapes are made from its own terrain. Otherwise its terrain is made from them.
    fn surveys_itself(&self) -> bool {
        false
    }

    fn works_on_planets(&self) -> bool {
        false
    }

    /// The parameter that sets how far from a sample the solver reads on a planet, if the manifest does not say, and
    /// that distance as a multiple of the parameter.
    fn reach_on_planets(&self) -> Option<(&'static str, f64)> {
        None
    }

    /// The level of the sea that the node's land lies in.
    fn sea_level(&self, context: NodeContext<'_>) -> Option<f64> {
        context.world.sea_level
    }

    /// The solver as a simulation that can be run one step at a time, if it is one.
    fn stepped(&self) -> Option<&stepped::Stepped> {
        None
    }

    /// Compiles any code that the user wrote for the node's kind, as far as is possible without a GPU.
    fn check_code(&self, _context: NodeContext<'_>) -> Result<()> {
        Ok(())
    }

    /// Decodes the file of the parameter `param` as `run` would, and fails as `run` would.
    fn check_file(&self, _context: NodeContext<'_>, _param: &str, _file: &Imported) -> Result<()> {
        Ok(())
    }

    /// The faults in the node's settings that its manifest cannot detect.
    fn faults(&self, _context: NodeContext<'_>) -> Vec<Fault> {
        Vec::new()
    }

    /// Notes and warnings for the report of an evaluation that uses the node.
    fn remarks(&self, _context: NodeContext<'_>, _usage: &Usage<'_>) -> Result<Remarks> {
        Ok(Remarks::default())
    }

    /// How finely the node's elevation data is sampled, if it reads any.
    fn sampling(&self, _context: NodeContext<'_>, _files: &Files) -> Option<Sampling> {
        None
    }
}

/// What a step is computed from: what its solver asks for, or the pieces that it is joined from.
pub fn needs(context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
    match (part, context.blocks(grid.cells)) {
        (Part::Joined(output), _) => faces::needs(output, grid),
        (Part::Extremes, _) => extremes::needs(context),
        (Part::Output(_), _) if seams::are_in(context.world, grid) => seams::needs(context.world, part, grid),
        (Part::Output(0), _) if context.hold_level().is_some() => hold::needs(context, grid),
        (Part::Unheld, _) => context.solver.needs(context, Part::Output(0), grid),
        (Part::Plane(plane), Some(blocks)) => blocks.needs(plane, grid),
        (Part::Block(block), Some(blocks)) => context.solver.needs(context, part, blocks.solved(block)),
        _ => context.solver.needs(context, part, grid),
    }
}

pub fn run(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (context, grid, solver) = (job.context, job.grid, job.context.solver);
    match (job.part, context.blocks(grid.cells)) {
        (Part::Joined(_), _) => faces::join(job),
        (Part::Extremes, _) => extremes::find(job),
        (Part::Output(_), _) if seams::are_in(context.world, grid) => seams::join(job),
        (Part::Output(0), _) if context.hold_level().is_some() => hold::run(job),
        (Part::Unheld, _) => {
            job.part = Part::Output(0);
            solver.run(job)
        }
        (Part::Plane(plane), Some(blocks)) => {
            let is_categorical = solver.is_categorical(context.state_planes(grid.cells)[plane]);
            Ok(vec![blocks.join(job, plane, is_categorical)?])
        }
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
