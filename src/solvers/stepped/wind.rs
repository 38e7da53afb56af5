//! `wind`: sand that the wind moves as dunes. `docs/simulations.md` describes the method.

use serde::Deserialize;

use super::{Cover, Model, Process, Stepped};
use crate::gpu::Commands;
use crate::solvers::levels::{CHANGE, Output, SOIL_CHANGE};
use crate::solvers::pass::Pass;
use crate::solvers::{Job, NodeContext, journal};
use crate::{Grid, Result, Source};

/// Dunes are measured in cells, so a duration of 1 takes this many steps on every level.
const STEPS: f64 = 1600.0;
/// Sand rolls down the lee side as it lands, which leaves avalanches so little to do that they run only this often.
const AVALANCHE_INTERVAL: u32 = 2;

// Costs of a dispatch, in samples of a simple pass.
const START_COST: f64 = 10.0;
const STEP_COST: f64 = 3.0;

pub static WIND: Stepped = Stepped {
    shader: "stepped/wind.wgsl",
    state: &[CHANGE, SOIL_CHANGE],
    outputs: &[("height", Output::Height(CHANGE)), ("sand", Output::Soil(SOIL_CHANGE))],
    cover: Some((Cover::Sand, &["sand"])),
    length_param: "duration",
    model: &Wind,
};

#[derive(Deserialize)]
struct Params {
    duration: f64,
}

struct Wind;

impl Model for Wind {
    fn length(&self, context: NodeContext<'_>, _: Grid) -> f64 {
        STEPS * context.params::<Params>().duration
    }

    fn start(&self, job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Box<dyn Process>> {
        pass.planes(job.gpu, &["surface", "soil", "load", "shelter", "pipes_across", "pipes_down"])?;
        pass.planes(job.gpu, &["next_surface", "next_soil", "next_load", "next_shelter"])?;
        pass.run(job.gpu, "start", START_COST)?;
        Ok(Box::new(Self))
    }
}

impl Process for Wind {
    fn step(&mut self, gpu: &mut dyn Commands, pass: &mut Pass, number: u32, _: &[Source]) -> Result<()> {
        pass.run(gpu, "lift", STEP_COST)?;
        pass.advance(&["surface"]);
        pass.run(gpu, "blow", STEP_COST)?;
        pass.advance(&["load", "shelter"]);
        if number.is_multiple_of(AVALANCHE_INTERVAL) {
            pass.run(gpu, "avalanche", STEP_COST)?;
            pass.advance(&["surface", "soil"]);
        }
        Ok(())
    }

    fn material_planes(&self) -> &'static [(&'static str, u32)] {
        &[("load", journal::GROUND)]
    }
}
