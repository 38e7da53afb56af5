//! What the simulations share: each solves a level into hidden state, and an output
//! on any grid is the input there plus the state's change, resampled and masked.

use super::pass::Pass;
use super::{Job, Need, NodeContext, Part, Solver};
use crate::gpu::Field;
use crate::{Grid, Result};

/// The first fields of a state, as the next level's shader calls them.
const INHERITED: [&str; 2] = ["coarse_change", "coarse_soil"];

/// How an output comes from a field of the state, which is given by its position.
#[derive(Clone, Copy)]
pub enum Output {
    /// The input `height` plus the field.
    Height(usize),
    /// The input `soil` plus the field.
    Soil(usize),
    /// How far the field is below zero.
    Lowered(usize),
    /// How far the field is above zero.
    Raised(usize),
    /// The field as it is, whatever the mask.
    State(usize),
    /// The first field, but on a finer grid, as deep as the level in the second says where water stands.
    Depth(usize, usize),
}

pub trait Levelled: Sync {
    /// Whether it runs on one level only, rather than refining each level from the last.
    const SINGLE_SCALE: bool = false;
    /// As [`Solver::planes`], for a state.
    const PLANES: u64 = 32;
    /// The first fields of the state are cross-faded between blocks, and any after so many are not.
    const FADED_PLANES: usize = usize::MAX;
    /// Whether its shaders can work on the stack of a planet's faces.
    const ON_PLANETS: bool = false;

    /// In the order of the manifest's outputs.
    fn outputs(&self) -> &[Output];

    /// The cells of the single or the coarsest level, before the build's own is considered.
    fn first_level(&self, context: NodeContext<'_>) -> u32;

    /// Whether it starts from ground that is no input, to which a mask then cannot return its result.
    fn makes_own_ground(&self, _site: NodeContext<'_>) -> bool {
        false
    }

    /// The cells of the first level that runs, and of the first that outputs are taken from. On a planet no finer one runs.
    fn levels(&self, context: NodeContext<'_>) -> [u32; 2] {
        [self.first_level(context).min(context.world.build_level()); 2]
    }

    /// What a level after the first takes of the states of others than the one before it.
    fn earlier_levels(&self, _site: NodeContext<'_>, _grid: Grid) -> Vec<Need> {
        Vec::new()
    }

    /// The state on the job's level, or on a block of it. Inputs are given there. If there is a level before, its
    /// state is given as `state`, and its input height as `coarse_height`.
    fn solve(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>>;
}

impl Output {
    /// The field of the state that it is made from.
    fn plane(self) -> usize {
        let (Self::Height(plane)
        | Self::Soil(plane)
        | Self::Lowered(plane)
        | Self::Raised(plane)
        | Self::State(plane)
        | Self::Depth(plane, _)) = self;
        plane
    }
}

impl<S: Levelled> Solver for S {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        let [first, shown] = self.levels(context);
        let Part::Output(output) = part else {
            let mut needs = context.all_inputs(grid);
            if grid.cells > first {
                let coarse = context.under(grid, grid.cells / 2);
                needs.extend(context.input("height", coarse).map(|need| need.named("coarse_height")));
                needs.extend(context.state("state", 0..INHERITED.len(), coarse));
                needs.extend(self.earlier_levels(context, grid));
            }
            return needs;
        };
        let on_planet = context.world.is_planet();
        let level = match (S::SINGLE_SCALE, on_planet) {
            (true, _) => first,
            (_, true) => shown,
            _ => grid.cells.next_power_of_two().max(shown),
        };
        let mut needs = match self.outputs()[output] {
            Output::Height(_) if self.makes_own_ground(context) => Vec::new(),
            Output::Height(_) | Output::Depth(..) => context.inputs(&["height", "mask"], grid),
            Output::Soil(_) => context.inputs(&["soil", "mask"], grid),
            Output::Lowered(_) | Output::Raised(_) => context.inputs(&["mask"], grid),
            Output::State(_) => Vec::new(),
        };
        if matches!(self.outputs()[output], Output::Height(_)) && level > grid.cells && level < grid.cells * 2 {
            needs.extend(context.input("height", context.under(grid, level)).map(|need| need.named("solved_input")));
        }
        let window =
            if S::SINGLE_SCALE || on_planet { context.world.solved_whole(level) } else { context.under(grid, level) };
        needs.extend(context.state("state", [self.outputs()[output].plane()], window));
        needs
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Part::Output(output) = job.part else { return self.solve(job) };
        let (output, is_finer) = (self.outputs()[output], self.levels(job.context)[0] < job.grid.cells);
        let shader = match output {
            Output::Height(_) => "simulation/height.wgsl",
            Output::Soil(_) => "simulation/soil.wgsl",
            Output::Lowered(_) => "simulation/lowered.wgsl",
            Output::Raised(_) => "simulation/raised.wgsl",
            Output::Depth(index, level) if is_finer => {
                let mut pass = job.pointwise("simulation/depth.wgsl", job.grid, false)?;
                for (name, index) in [("state", index), ("change", 0), ("level", level)] {
                    pass.read_state(name, &job.state_to_read(index)?);
                }
                return Ok(vec![pass.draw(job.gpu, 16.0)?]);
            }
            Output::State(_) | Output::Depth(..) => "simulation/state.wgsl",
        };
        let state = job.state_to_read(output.plane())?;
        let mut pass = job.pointwise(shader, job.grid, false)?;
        pass.read_state("state", &state);
        Ok(vec![pass.draw(job.gpu, 8.0)?])
    }

    fn own_lattice(&self, context: NodeContext<'_>) -> Option<u32> {
        Some(self.levels(context)[usize::from(context.world.is_planet())])
    }

    fn works_on_planets(&self) -> bool {
        S::ON_PLANETS
    }

    fn is_single_scale(&self) -> bool {
        S::SINGLE_SCALE
    }

    fn whole_cells(&self, context: NodeContext<'_>) -> Option<u32> {
        (!S::SINGLE_SCALE).then(|| context.world.whole_cells().max(self.levels(context)[0]))
    }

    fn is_sharp(&self, _: NodeContext<'_>, plane: usize) -> bool {
        plane >= S::FADED_PLANES
    }

    fn planes(&self, _: NodeContext<'_>, part: Part) -> u64 {
        if matches!(part, Part::Output(_)) { 3 } else { S::PLANES }
    }
}

impl Job<'_, '_> {
    /// Binds what the level before leaves to this one, if there is such a level.
    pub(super) fn inherit(&self, pass: &mut Pass) {
        for (index, name) in INHERITED.iter().enumerate() {
            self.plane("state", index).inspect(|plane| pass.read_state(name, plane));
        }
    }
}
