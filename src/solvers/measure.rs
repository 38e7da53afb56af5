//! `distance` and `grow_shrink`. On a planet the distances are found once, on one level, and each window takes them from there.

use super::water::{Water, masked};
use super::{Job, Need, NodeContext, Part, Solver};
use crate::gpu::Field;
use crate::{Grid, Result};

/// With its solver for flat worlds.
pub struct Measure(pub Water);

impl Solver for Measure {
    fn works_on_planets(&self) -> bool {
        true
    }

    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        match (context.planet_level(), part) {
            (Some(level), Part::Output(_)) => {
                let inputs = context.all_inputs(grid).into_iter().filter(|_| context.input("mask", grid).is_some());
                inputs.chain([Need::own(Part::State, Grid::stack(level))]).collect()
            }
            _ => self.0.needs(context, part, grid),
        }
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        if !job.context.world.is_planet() {
            return self.0.run(job);
        }
        let mut pass = job.pass(self.0.shader)?;
        let Part::Output(output) = job.part else {
            pass.find_nearest(job.gpu)?;
            let distances = pass.write(job.gpu, "distances")?;
            return pass.run(job.gpu, "describe", 2.0).map(|()| vec![distances]);
        };
        pass.read_state("wide_distances", &job.state_to_read(0)?);
        // The shader still names it.
        pass.args.set("nearest", &job.gpu.buffer(1)?);
        let names: Vec<_> = job.context.node.kind.outputs.iter().map(|output| output.name.as_str()).collect();
        let field = pass.write_all(job.gpu, &names)?.swap_remove(output);
        pass.run(job.gpu, "finish", 8.0)?;
        masked(job, output, (field, job.grid))
    }

    fn own_lattice(&self, context: NodeContext<'_>) -> Option<u32> {
        context.planet_level()
    }

    fn whole_cells(&self, context: NodeContext<'_>) -> Option<u32> {
        self.0.whole_cells(context)
    }

    fn planes(&self, context: NodeContext<'_>, part: Part) -> u64 {
        self.0.planes(context, part).max(if context.world.is_planet() { 4 } else { 0 })
    }
}
