//! What the simulations share: each solves the whole of a level into hidden state, and an output
//! on any grid is the input there plus the state's change, resampled and masked.

use super::{Job, Need, Part, Site, Solver};
use crate::gpu::Field;
use crate::{Grid, Result};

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

    /// In the order of the manifest's outputs.
    fn outputs(&self) -> &[Output];

    /// The cells of the single or the coarsest level, before the build's own is considered.
    fn first_level(&self, site: Site<'_>) -> u32;

    /// Whether it starts from ground that is no input, to which a mask then cannot return its result.
    fn makes_own_ground(&self, _site: Site<'_>) -> bool {
        false
    }

    /// The cells of the first level that runs, and of the first that outputs are taken from.
    fn levels(&self, site: Site<'_>) -> [u32; 2] {
        [self.first_level(site).min(site.world.build_level()); 2]
    }

    /// The state on the job's level. Inputs are given on that level. If there is a level before, its
    /// state is given as `state`, its input height as `coarse_height`, and the first level's state as `first`.
    fn solve(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>>;
}

impl<S: Levelled> Solver for S {
    fn needs(&self, site: Site<'_>, part: Part, grid: Grid) -> Vec<Need> {
        let [first, shown] = self.levels(site);
        let Part::Output(output) = part else {
            let mut needs = site.all_inputs(grid);
            if grid.cells > first {
                let coarse = site.state(grid.cells / 2);
                needs.extend(site.input("height", coarse.grid).map(|need| need.named("coarse_height")));
                needs.extend([coarse, site.state(first).named("first")]);
            }
            return needs;
        };
        let level = if S::SINGLE_SCALE { first } else { grid.cells.next_power_of_two().max(shown) };
        let mut needs = match self.outputs()[output] {
            Output::Height(_) if self.makes_own_ground(site) => Vec::new(),
            Output::Height(_) | Output::Depth(..) => site.inputs(&["height", "mask"], grid),
            Output::Soil(_) => site.inputs(&["soil", "mask"], grid),
            Output::Lowered(_) | Output::Raised(_) => site.inputs(&["mask"], grid),
            Output::State(_) => Vec::new(),
        };
        if matches!(self.outputs()[output], Output::Height(_)) && level > grid.cells && level < grid.cells * 2 {
            needs.extend(site.input("height", site.world.whole(level)).map(|need| need.named("solved_input")));
        }
        needs.push(site.state(level));
        needs
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Part::Output(output) = job.part else { return self.solve(job) };
        let (shader, index) = match self.outputs()[output] {
            Output::Height(index) => ("simulation/height.wgsl", index),
            Output::Soil(index) => ("simulation/soil.wgsl", index),
            Output::Lowered(index) => ("simulation/lowered.wgsl", index),
            Output::Raised(index) => ("simulation/raised.wgsl", index),
            Output::Depth(index, level) if job.given("state")[index].grid().cells < job.grid.cells => {
                let mut pass = job.pointwise("simulation/depth.wgsl", job.grid, false)?;
                [("state", index), ("change", 0), ("level", level)]
                    .into_iter()
                    .for_each(|(name, index)| pass.read(name, &job.given("state")[index]));
                return Ok(vec![pass.draw(job.gpu, 16.0)?]);
            }
            Output::State(index) | Output::Depth(index, _) => ("simulation/state.wgsl", index),
        };
        let state = job.state_to_read(index)?;
        let mut pass = job.pointwise(shader, job.grid, false)?;
        pass.read("state", &state);
        Ok(vec![pass.draw(job.gpu, 8.0)?])
    }

    fn own_lattice(&self, site: Site<'_>) -> Option<u32> {
        Some(self.levels(site)[0])
    }

    fn is_single_scale(&self) -> bool {
        S::SINGLE_SCALE
    }
}
