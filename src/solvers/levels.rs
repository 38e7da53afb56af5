//! What the simulations share. Each solves a level into a state. An output on any grid is the input on that grid plus
//! the state's change, resampled and masked.

use super::job::STATE;
use super::pass::Pass;
use super::stepped::Stepped;
use super::{Job, Need, NodeContext, Part, Remarks, Solver, Usage};
use crate::gpu::Field;
use crate::{Fault, Grid, Result};

/// A draft refines its result no further than this level.
const DRAFT_CELLS: u32 = 64;

// Costs of a dispatch, in samples of a simple pass.
const OUTPUT_COST: f64 = 8.0;
const DEPTH_COST: f64 = 16.0;

/// The state plane that holds the change in height. Every simulation has it.
pub const CHANGE: &str = "change";
/// The state plane that holds the change in the depth of soil.
pub const SOIL_CHANGE: &str = "soil_change";
/// The shader inputs that read [`Levelled::INHERITED`].
const COARSE_CHANGES: [&str; 2] = ["coarse_change", "coarse_soil"];
/// The input height on the level before.
const COARSE_HEIGHT: &str = "coarse_height";
/// The input height on the level that was solved, for an output on a grid between two levels.
const SOLVED_INPUT: &str = "solved_input";
/// The same for an output on a finer grid, if the simulation [fills hollows](Levelled::fills_hollows).
const COARSE_INPUT: &str = "coarse_input";

/// How an output is derived from the state plane that it names.
#[derive(Clone, Copy)]
pub enum Output {
    /// The input `height` plus the plane.
    Height(&'static str),
    /// The input `soil` plus the plane.
    Soil(&'static str),
    /// How far the plane is below zero.
    Lowered(&'static str),
    /// How far the plane is above zero.
    Raised(&'static str),
    /// What `shader` computes from the inputs `height` and `mask`, and from the plane `change` as its input `state`.
    OfHeight { change: &'static str, shader: &'static str },
    /// The plane as it is, ignoring the mask.
    State(&'static str),
    /// The plane `depth`. On a finer grid, standing water is instead filled up to the plane `level`.
    Depth { depth: &'static str, level: &'static str },
}

/// A simulation. Its methods with the names of [`Solver`]'s have the same meanings.
pub trait Levelled: Sync {
    /// Whether it runs on one level only, rather than refining each level from the one before.
    const SINGLE_SCALE: bool = false;
    /// Whether its shaders can work on the stack of a planet's faces.
    const ON_PLANETS: bool = false;
    /// The state planes from which the next level starts: a change in height, and one in the depth of soil.
    const INHERITED: [&'static str; 2] = [CHANGE, SOIL_CHANGE];

    /// Each output, under its name in the manifest.
    fn outputs(&self) -> &[(&str, Output)];

    fn state_planes(&self, context: NodeContext<'_>, cells: u32) -> Vec<&'static str>;

    /// The cells of the only or the coarsest level, before the build's resolution limits it.
    fn first_level(&self, context: NodeContext<'_>) -> u32;

    /// Solves the state on the job's level, or on a block of it. The inputs are given on that level, and
    /// [`Job::inherit`] binds the results of the level before.
    fn solve(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>>;

    /// The cells of the first level that runs, and of the first level that outputs are taken from. On a planet, no
    /// level finer than the second runs.
    fn levels(&self, context: NodeContext<'_>) -> [u32; 2] {
        [self.first_level(context).min(context.world.build_level()); 2]
    }

    /// What a level needs from earlier levels other than the one just before it.
    fn earlier_levels(&self, _context: NodeContext<'_>, _grid: Grid) -> Vec<Need> {
        Vec::new()
    }

    /// Whether it starts from ground of its own instead of an input. A mask then has no input to blend back to.
    fn makes_own_ground(&self, _context: NodeContext<'_>) -> bool {
        false
    }

    /// Whether what it deposits lies between the bumps of a finer grid, rather than evenly over them.
    fn fills_hollows(&self) -> bool {
        false
    }

    fn is_categorical(&self, _plane: &str) -> bool {
        false
    }

    fn stepped(&self) -> Option<&Stepped> {
        None
    }
}

impl Output {
    fn plane(self) -> &'static str {
        let (Self::Height(plane)
        | Self::Soil(plane)
        | Self::Lowered(plane)
        | Self::Raised(plane)
        | Self::State(plane)
        | Self::OfHeight { change: plane, .. }
        | Self::Depth { depth: plane, .. }) = self;
        plane
    }
}

fn patch_of<'a>(solver: &'a impl Levelled, context: NodeContext<'_>) -> Option<(&'a Stepped, Grid)> {
    solver.stepped().and_then(|stepped| Some((stepped, stepped.patch(context)?)))
}

impl<S: Levelled> Solver for S {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        let [first, shown] = self.levels(context);
        if let Some((stepped, patch)) = patch_of(self, context) {
            return if part == Part::State { Vec::new() } else { stepped.model.needs_with_patch(context, grid, patch) };
        }
        let Some(output) = context.output_in(self.outputs(), part) else {
            let mut needs = context.all_inputs(grid);
            if grid.cells > first {
                let coarse = context.under(grid, grid.cells / 2);
                needs.extend(context.input("height", coarse).map(|need| need.named(COARSE_HEIGHT)));
                needs.extend(context.state(STATE, &S::INHERITED, coarse));
                needs.extend(self.earlier_levels(context, grid));
            }
            return needs;
        };
        let on_planet = context.world.is_planet();
        let level = match (S::SINGLE_SCALE, on_planet) {
            (true, _) => first,
            (_, true) => shown,
            _ if context.node.draft => grid.cells.next_power_of_two().min(DRAFT_CELLS).max(shown),
            _ => grid.cells.next_power_of_two().max(shown),
        };
        let fills = self.fills_hollows() && level < grid.cells && matches!(output, Output::Height(_) | Output::Soil(_));
        let mut needs = match output {
            Output::Height(_) if self.makes_own_ground(context) => Vec::new(),
            Output::Height(_) | Output::OfHeight { .. } | Output::Depth { .. } => {
                context.inputs(&["height", "mask"], grid)
            }
            Output::Soil(_) if fills => context.inputs(&["height", "soil", "mask"], grid),
            Output::Soil(_) => context.inputs(&["soil", "mask"], grid),
            Output::Lowered(_) | Output::Raised(_) => context.inputs(&["mask"], grid),
            Output::State(_) => Vec::new(),
        };
        if matches!(output, Output::Height(_)) && level > grid.cells && level < grid.cells * 2 {
            needs.extend(context.input("height", context.under(grid, level)).map(|need| need.named(SOLVED_INPUT)));
        }
        let window = if S::SINGLE_SCALE || on_planet { context.state_grid(level) } else { context.under(grid, level) };
        needs.extend(context.input("height", window).filter(|_| fills).map(|need| need.named(COARSE_INPUT)));
        needs.extend(context.state(STATE, &[output.plane()], window));
        needs
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Some(output) = job.context.output_in(self.outputs(), job.part) else { return self.solve(job) };
        if let Some((stepped, _)) = patch_of(self, job.context) {
            return stepped.model.output_from_patch(job);
        }
        let shader = match output {
            Output::Height(_) => "simulation/height.wgsl",
            Output::Soil(_) => "simulation/soil.wgsl",
            Output::Lowered(_) => "simulation/lowered.wgsl",
            Output::Raised(_) => "simulation/raised.wgsl",
            Output::OfHeight { shader, .. } => shader,
            Output::Depth { depth, level } if self.levels(job.context)[0] < job.grid.cells => {
                let mut pass = job.pointwise("simulation/depth.wgsl", job.grid, false)?;
                for (input, plane) in [(STATE, depth), ("change", CHANGE), ("level", level)] {
                    pass.read_state(input, &job.state_to_read(plane)?);
                }
                return Ok(vec![pass.evaluate(job.gpu, DEPTH_COST)?]);
            }
            Output::State(_) | Output::Depth { .. } => "simulation/state.wgsl",
        };
        let state = job.state_to_read(output.plane())?;
        let mut pass = job.pointwise(shader, job.grid, false)?;
        [SOLVED_INPUT, COARSE_INPUT].into_iter().for_each(|name| job.bind_need(&mut pass, name));
        pass.read_state(STATE, &state);
        Ok(vec![pass.evaluate(job.gpu, OUTPUT_COST)?])
    }

    fn state_planes<'a>(&self, context: NodeContext<'a>, cells: u32) -> Vec<&'a str> {
        Levelled::state_planes(self, context, cells)
    }

    fn is_categorical(&self, plane: &str) -> bool {
        Levelled::is_categorical(self, plane)
    }

    fn whole_cells(&self, context: NodeContext<'_>) -> Option<u32> {
        (!S::SINGLE_SCALE).then(|| context.world.whole_cells().max(self.levels(context)[0]))
    }

    fn state_grid(&self, context: NodeContext<'_>, cells: u32) -> Grid {
        Levelled::stepped(self).map_or_else(|| context.world.state_grid(cells), |stepped| stepped.grid(context))
    }

    fn state_wraps(&self, _: NodeContext<'_>) -> bool {
        Levelled::stepped(self).map_or(!S::SINGLE_SCALE, Stepped::crosses_seams)
    }

    fn own_lattice(&self, context: NodeContext<'_>) -> Option<u32> {
        let [first, shown] = self.levels(context);
        Some(if context.world.is_planet() { shown } else { first })
    }

    fn works_on_planets(&self) -> bool {
        S::ON_PLANETS
    }

    fn stepped(&self) -> Option<&Stepped> {
        Levelled::stepped(self)
    }

    fn sea_level(&self, context: NodeContext<'_>) -> Option<f64> {
        Levelled::stepped(self).map_or(context.world.sea_level, |stepped| stepped.model.sea_level(context))
    }

    fn faults(&self, context: NodeContext<'_>) -> Vec<Fault> {
        Levelled::stepped(self).map(|stepped| stepped.check(context)).unwrap_or_default()
    }

    fn remarks(&self, context: NodeContext<'_>, usage: &Usage<'_>) -> Result<Remarks> {
        let warnings = Levelled::stepped(self).map(|stepped| stepped.warnings(context, usage)).unwrap_or_default();
        let notes = Levelled::stepped(self).and_then(|stepped| stepped.note(context)).into_iter().collect();
        Ok(Remarks { notes, warnings })
    }
}

impl Job<'_, '_> {
    /// Binds the input height and the changes of the level before, if there is such a level.
    pub(super) fn inherit<S: Levelled>(&self, pass: &mut Pass) {
        self.bind_need(pass, COARSE_HEIGHT);
        for (plane, input) in S::INHERITED.into_iter().zip(COARSE_CHANGES) {
            self.plane(STATE, plane).inspect(|plane| pass.read_state(input, plane));
        }
    }
}
