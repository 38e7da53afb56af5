//! `snow`: one winter's fall, slides and thaw. `docs/simulations.md` has the method.

use super::{Cover, Process, SLOW_STEPS, Stepped, finish};
use crate::gpu::{Field, Recorder};
use crate::solvers::Job;
use crate::solvers::levels::Output;
use crate::solvers::pass::Pass;
use crate::{Result, Source};

/// Enough that a winter still has a beginning and an end on the coarsest levels.
const LEAST_STEPS: u32 = 40;

pub static SNOW: Stepped = Stepped {
    outputs: &[Output::Height(0), Output::Raised(1)],
    cover: Some((Cover::Snow, &["depth"])),
    length: |_, grid| grid.cells.max(LEAST_STEPS).into(),
    span_m: None,
    shader: "stepped/snow.wgsl",
    start,
};

struct Snow;

fn start(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Box<dyn Process>> {
    pass.planes(job.gpu, &["surface", "soil", "next_surface", "next_soil", "pipes_across", "pipes_down"])?;
    pass.args.set("extremes", &job.gpu.zeroed(2)?);
    let sunshine = pass.write(job.gpu, "sunshine")?;
    pass.run(job.gpu, "start", 60.0)?;
    pass.read("sunshine", &sunshine);
    Ok(Box::new(Snow))
}

impl Process for Snow {
    fn step(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, number: u32, _: &[Source]) -> Result<()> {
        if number.is_multiple_of(SLOW_STEPS) {
            pass.run(gpu, "weather", 4.0)?;
            pass.advance(&["surface"]);
        }
        pass.run(gpu, "loosen", 2.0)?;
        pass.run(gpu, "slide", 2.0)?;
        pass.advance(&["soil"]);
        Ok(())
    }

    fn state(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, _: u32) -> Result<Vec<Field>> {
        finish(gpu, pass, &["change", "depth"])
    }

    fn stock(&self) -> &'static [(&'static str, u32)] {
        &[]
    }
}
