//! What an evaluation tells the user of its imports and simulations, although nothing fails.

use super::Engine;
use super::keys::Keyed;
use super::plan::Plan;
use crate::Result;
use crate::graph::Program;
use crate::solvers::{self, Part, Site};

impl Engine {
    pub(super) fn remark(&mut self, program: &Program, plan: &Plan, keys: &[Option<Keyed>]) -> Result<()> {
        let used =
            program.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node, keys[index].as_ref()?)));
        for (index, node, keyed) in used.clone().filter(|(_, node, _)| node.is_import()) {
            let is_land = plan.steps.node_weights().any(|step| (step.node, step.part) == (index, Part::Output(0)));
            // What only a block takes is not in the plan.
            let is_land = is_land || plan.steps.node_weights().all(|step| step.node != index);
            let [notes, warnings] = keyed.files["path"].remarks(Site { world: &program.world, node }, is_land)?;
            self.report.remark(notes, warnings);
        }
        let stepped =
            used.filter_map(|(_, node, _)| solvers::stepped::of(node)?.warning(Site { world: &program.world, node }));
        self.report.remark(Vec::new(), coarse_simulations(program, keys).into_iter().chain(stepped).collect());
        Ok(())
    }
}

/// A warning for each single-scale simulation that is much coarser than a file that feeds it.
fn coarse_simulations(program: &Program, keys: &[Option<Keyed>]) -> Vec<String> {
    const MUCH: f64 = 3.0;
    let world = &program.world;
    let site = |index: usize| Site { world, node: &program.nodes[index] };
    let warning = |index: usize| {
        let solver = keys[index].as_ref().map(|_| solvers::for_node(&program.nodes[index]))?;
        let cell_m = world.cell_m(solver.own_lattice(site(index)).filter(|_| solver.is_single_scale())?);
        if cell_m < MUCH * world.cell_m(world.resolution - 1) {
            return None;
        }
        let upstream = program.upstream_of([index]);
        let imports = (0..index).filter(|&other| upstream[other] && program.nodes[other].is_import());
        let placed =
            |other: usize| keys[other].as_ref()?.files["path"].land(site(other)).ok()?.placement(site(other)).ok();
        let spacings = imports.filter_map(placed).map(|placement| placement.spacing_m);
        let finest = spacings
            .map(|[east, north]| east.max(north))
            .min_by(f64::total_cmp)
            .filter(|finest| cell_m >= MUCH * finest)?;
        let message = format!(
            "it runs on cells of {cell_m:.1} m, but its imported input has samples {finest:.1} m apart; lower `cell_size` to use them"
        );
        Some(program.nodes[index].place.saying(message).to_string())
    };
    (0..keys.len()).filter_map(warning).collect()
}
