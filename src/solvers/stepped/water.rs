//! `water`: the pipe model. `docs/simulations.md` has the method.

use super::pour::{Pace, Spout};
use super::{Cover, Process, SLOW_STEPS, Stepped, finish};
use crate::gpu::{Field, Recorder};
use crate::solvers::levels::Output;
use crate::solvers::pass::Pass;
use crate::solvers::{Job, NodeContext, journal};
use crate::{Grid, Result, Source};

const STATE: [&str; 8] = ["change", "soil_change", "depth", "sediment", "speed", "east", "north", "level"];
/// In a world of this size, a run lasts an hour and a spring gives [`USUAL_SPRING`]. Others scale as waves do.
const USUAL_WORLD_M: f64 = 10_000.0;
const USUAL_SPRING: f64 = 500.0;

pub static WATER: Stepped = Stepped {
    outputs: &[
        Output::Height(0),
        Output::Soil(1),
        Output::Depth(2, 7),
        Output::State(4),
        Output::State(5),
        Output::State(6),
        Output::State(3),
        Output::Lowered(0),
        Output::Raised(0),
    ],
    cover: Some((Cover::Water, &["depth", "velocity_east", "velocity_north", "sediment"])),
    length,
    span_m: Some(|context| context.world.longer_m()),
    shader: "stepped/water/flow.wgsl",
    start,
};

fn pace(context: NodeContext<'_>, grid: Grid) -> Pace {
    Pace::new(context, grid, context.world.longer_m())
}

fn length(context: NodeContext<'_>, grid: Grid) -> f64 {
    let usual_s = 3600.0 * (context.world.longer_m() / USUAL_WORLD_M).sqrt();
    context.optional("duration").unwrap_or(usual_s) / pace(context, grid).step_s()
}

struct Water {
    spout: Spout,
    usual_rate: f64,
}

fn start(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Box<dyn Process>> {
    let pace = pace(job.context, job.grid);
    pass.args.set("pace.seconds", pace.step_s());
    pass.planes(job.gpu, &["surface", "soil", "depth", "load", "pipes_across", "pipes_down"])?;
    pass.planes(job.gpu, &["next_surface", "next_soil", "next_depth", "next_load"])?;
    pass.run(job.gpu, "start", 4.0)?;
    let usual_rate = USUAL_SPRING * (job.context.world.longer_m() / USUAL_WORLD_M).powf(2.5);
    Ok(Box::new(Water { spout: Spout::new(pace), usual_rate }))
}

impl Process for Water {
    fn step(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, number: u32, springs: &[Source]) -> Result<()> {
        if number.is_multiple_of(SLOW_STEPS) {
            pass.run(gpu, "weather", 4.0)?;
            pass.advance(&["surface", "soil"]);
            let rated = |spring: &Source| Source { rate: spring.rate.or(Some(self.usual_rate)), ..spring.clone() };
            self.spout.pour(gpu, pass, springs.iter().map(rated).collect())?;
        }
        pass.run(gpu, "flow", 5.0)?;
        pass.run(gpu, "carry", 3.0)?;
        pass.advance(&["surface", "depth", "load"]);
        Ok(())
    }

    fn state(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, _: u32) -> Result<Vec<Field>> {
        finish(gpu, pass, &STATE)
    }

    fn stock(&self) -> &'static [(&'static str, u32)] {
        &[("load", journal::GROUND), ("depth", journal::WATER)]
    }
}
