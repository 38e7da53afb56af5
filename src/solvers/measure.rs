//! `distance` and `grow_shrink`. On a planet the distances are found once, on one level, and every window resamples
//! them.

use super::water::{DISTANCES, Water, masked, output_names};
use super::{Job, Need, NodeContext, Part, Solver};
use crate::gpu::Field;
use crate::{Grid, Result};

// Costs of a dispatch, in samples of a simple pass.
const DESCRIBE_COST: f64 = 2.0;
const FINISH_COST: f64 = 8.0;

pub struct Measure {
    /// The solver for worlds that are not planets.
    flat: Water,
}

pub const DISTANCE: Measure = Measure { flat: Water::by_distance("distance.wgsl") };
pub const GROW_SHRINK: Measure = Measure { flat: Water::by_distance("grow_shrink.wgsl") };

impl Solver for Measure {
    fn works_on_planets(&self) -> bool {
        true
    }

    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        match (context.planet_level(), part) {
            (Some(level), Part::Output(_)) => {
                context.inputs_for_mask(grid).into_iter().chain([Need::own(Part::State, Grid::stack(level))]).collect()
            }
            _ => self.flat.needs(context, part, grid),
        }
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        if !job.context.world.is_planet() {
            return self.flat.run(job);
        }
        let mut pass = job.pass(self.flat.shader)?;
        let Some(output) = job.context.output_name(job.part) else {
            pass.find_nearest(job.gpu)?;
            pass.write(job.gpu, DISTANCES)?;
            pass.run(job.gpu, "describe", DESCRIBE_COST)?;
            return job.state_written_by(&pass);
        };
        pass.read_state("wide_distances", &job.state_to_read(DISTANCES)?);
        // The shader declares this buffer, although it does not read it here.
        pass.args.set("nearest", &job.gpu.buffer(1)?);
        pass.write_all(job.gpu, &output_names(job.context))?;
        pass.run(job.gpu, "finish", FINISH_COST)?;
        masked(job, (pass.written(output)?, job.grid))
    }

    fn state_planes<'a>(&self, context: NodeContext<'a>, cells: u32) -> Vec<&'a str> {
        if context.world.is_planet() { vec![DISTANCES] } else { self.flat.state_planes(context, cells) }
    }

    fn own_lattice(&self, context: NodeContext<'_>) -> Option<u32> {
        context.planet_level()
    }

    fn whole_cells(&self, context: NodeContext<'_>) -> Option<u32> {
        self.flat.whole_cells(context)
    }
}
