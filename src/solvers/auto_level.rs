//! `auto_level`: stretches a field by the extremes of its overview, which every window shares.

use super::{Job, Need, Part, Site, Solver};
use crate::gpu::Field;
use crate::{Grid, Result};

pub struct AutoLevel;

impl Solver for AutoLevel {
    fn needs(&self, site: Site<'_>, _: Part, grid: Grid) -> Vec<Need> {
        let mut needs = site.all_inputs(grid);
        needs.extend(site.input("field", site.overview()).map(|need| need.named("overview")));
        needs
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let mut pass = job.pointwise("auto_level.wgsl", job.grid, true)?;
        let extremes = job.gpu.zeroed(2)?;
        pass.args.set("extremes", &extremes);
        pass.args.set("rising_extremes", &extremes);
        pass.run_threads(job.gpu, "find_extremes", job.site.overview().size, 2.0)?;
        Ok(vec![pass.draw(job.gpu, 1.0)?])
    }

    fn own_lattice(&self, site: Site<'_>) -> Option<u32> {
        Some(site.overview().cells)
    }
}
