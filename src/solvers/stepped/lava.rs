//! `lava`: eruptions that build land, and the weather that wears it. `docs/simulations.md` has the method.

use super::eruptions::Eruptions;
use super::pour::{Pace, Spout};
use super::{Cover, Process, SLOW_STEPS, Stepped, finish};
use crate::gpu::{Field, Recorder};
use crate::solvers::levels::Output;
use crate::solvers::pass::Pass;
use crate::solvers::{Job, NodeContext, journal};
use crate::{Grid, Result, Source};

const STATE: [&str; 7] = ["change", "soil_change", "molten", "vegetation", "temperature", "age", "set_temperature"];
/// In steps for each cell of the shorter side: the longest run, and that of a single eruption.
const LONGEST: f64 = 10.0;
const SHORTEST: f64 = 3.0;
/// As `tick` in the shader.
const LEAST_CELLS: f64 = 16.0;

pub static LAVA: Stepped = Stepped {
    outputs: &[
        Output::Height(0),
        Output::Soil(1),
        Output::Raised(2),
        Output::State(3),
        Output::State(4),
        Output::State(5),
        Output::State(6),
    ],
    cover: Some((Cover::Lava, &["molten", "temperature", "age", "vegetation"])),
    length,
    span_m: Some(shorter_m),
    shader: "stepped/lava/flow.wgsl",
    start,
};

fn shorter_m(context: NodeContext<'_>) -> f64 {
    context.world.size[0].min(context.world.size[1])
}

fn length(context: NodeContext<'_>, grid: Grid) -> f64 {
    (shorter_m(context) / context.cell_m(grid)).max(LEAST_CELLS) * context.number("eruptions").clamp(SHORTEST, LONGEST)
}

struct Lava {
    spout: Spout,
    eruptions: Eruptions,
    weathers: bool,
}

fn start(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<Box<dyn Process>> {
    let (context, grid) = (job.context, job.grid);
    let pace = Pace::new(context, grid, shorter_m(context));
    let mask = job.given("vents").first().cloned().map(|mask| job.gpu.download(&mask, grid)).transpose()?;
    let eruptions = Eruptions::new(context, pace, shorter_m(context), length(context, grid), mask)?;
    let gpu = &mut *job.gpu;
    pass.planes(gpu, &["surface", "soil", "molten", "heat", "setting", "plants"])?;
    pass.planes(gpu, &["next_surface", "next_soil", "next_molten", "next_heat"])?;
    for name in ["water", "next_water", "load", "next_load", "pipes_across", "pipes_down"] {
        pass.args.set(name, &gpu.zeroed(grid.samples())?);
    }
    pass.run(gpu, "start", 20.0)?;
    Ok(Box::new(Lava { spout: Spout::new(pace), eruptions, weathers: context.number("weathering") > 0.0 }))
}

impl Process for Lava {
    fn step(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, number: u32, vents: &[Source]) -> Result<()> {
        if number.is_multiple_of(SLOW_STEPS) {
            self.spout.pour(gpu, pass, self.eruptions.flowing(vents, number))?;
            pass.run(gpu, "weather", 5.0)?;
            pass.advance(&["surface", "soil"]);
            if self.weathers {
                pass.run(gpu, "wash", 5.0)?;
                pass.advance(&["surface", "water", "load"]);
            }
        }
        pass.run(gpu, "press", 2.0)?;
        pass.advance(&["molten"]);
        pass.run(gpu, "spread", 2.0)?;
        pass.advance(&["molten", "heat"]);
        Ok(())
    }

    fn state(&mut self, gpu: &mut Recorder<'_>, pass: &mut Pass, _: u32) -> Result<Vec<Field>> {
        finish(gpu, pass, &STATE)
    }

    fn stock(&self) -> &'static [(&'static str, u32)] {
        &[("load", journal::GROUND)]
    }
}
