//! `wind`: sand that walks as dunes. `docs/simulations.md` has the method.

use super::{Cover, Process, Stepped, finish};
use crate::gpu::{Field, Recorder};
use crate::solvers::levels::Output;
use crate::solvers::pass::Pass;
use crate::solvers::{Job, journal};
use crate::{Result, Source};

/// Dunes are measured in cells, so every level takes as many steps.
const STEPS: f64 = 1600.0;

pub static WIND: Stepped = Stepped {
    outputs: &[Output::Height(0), Output::Soil(1)],
    cover: Some((Cover::Sand, &["sand"])),
    length: |context, _| STEPS * context.number("duration"),
    span_m: None,
    shader: "stepped/wind.wgsl",
    start,
};

struct Wind;

fn start(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Box<dyn Process>> {
    pass.planes(job.gpu, &["surface", "soil", "load", "shelter", "pipes_across", "pipes_down"])?;
    pass.planes(job.gpu, &["next_surface", "next_soil", "next_load", "next_shelter"])?;
    pass.run(job.gpu, "start", 10.0)?;
    Ok(Box::new(Wind))
}

impl Process for Wind {
    fn step(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, number: u32, _: &[Source]) -> Result<()> {
        pass.run(gpu, "lift", 3.0)?;
        pass.advance(&["surface"]);
        pass.run(gpu, "blow", 3.0)?;
        pass.advance(&["load", "shelter"]);
        // Little is left for avalanches to do, since sand rolls down the lee as it lands.
        if number.is_multiple_of(2) {
            pass.run(gpu, "avalanche", 3.0)?;
            pass.advance(&["surface", "soil"]);
        }
        Ok(())
    }

    fn state(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, _: u32) -> Result<Vec<Field>> {
        finish(gpu, pass, &["change", "soil_change"])
    }

    fn stock(&self) -> &'static [(&'static str, u32)] {
        &[("load", journal::GROUND)]
    }
}
