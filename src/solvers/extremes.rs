//! The least and greatest value of an input in the whole world, found once for all of a node's windows.

use super::{Job, Need, Part, Site};
use crate::Result;
use crate::gpu::Field;

/// The need for them, if the node has an input that asks.
pub fn need(site: Site<'_>) -> Option<Need> {
    let two_samples = site.overview().window(site.overview().origin, [2, 1]);
    (!needs(site).is_empty()).then(|| Need::own(Part::Extremes, two_samples).named("extremes"))
}

pub fn needs(site: Site<'_>) -> Vec<Need> {
    let Some(input) = site.node.kind.inputs.iter().find(|input| input.extremes) else { return Vec::new() };
    let whole =
        if site.world.is_planet() { site.world.faces(site.overview().resolution()) } else { vec![site.overview()] };
    whole.into_iter().filter_map(|grid| site.input(&input.name, grid)).map(|need| need.named("surveyed")).collect()
}

pub fn find(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (mut pass, extremes) = (job.pass("extremes.wgsl")?, job.gpu.field(job.grid)?);
    pass.args.set("greatest", &job.gpu.zeroed(2)?);
    pass.args.set("extremes", &extremes);
    for (need, fields) in &job.given {
        pass.args.set("surveyed", &fields[0]);
        pass.args.set("survey.first", [0, 1].map(|axis| need.grid.origin[axis] - fields[0].grid().origin[axis]));
        pass.args.set("survey.size", need.grid.size);
        pass.run_threads(job.gpu, "widen", need.grid.size, 2.0)?;
    }
    pass.run_threads(job.gpu, "finish", [1, 1], 1.0)?;
    Ok(vec![extremes])
}
