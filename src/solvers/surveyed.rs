//! `glacier` and `coast`. Each lays out smooth maps on a survey of one fixed level, and one shader then computes any
//! window of any output from those maps and the inputs.

use glam::Vec2;
use serde::Deserialize;

use super::shapes::{SHAPES, surveyed};
use super::{Job, Need, NodeContext, Part, Solver, codegen};
use crate::gpu::{Field, Source};
use crate::landforms::{coast, glacier};
use crate::shapes::{Shapes, Survey};
use crate::{Grid, Result};

/// The survey is within these levels.
const SURVEY_CELLS: [u32; 2] = [128, 1024];
/// The cost of an output, in samples of a simple pass.
const OUTPUT_COST: f64 = 300.0;

/// On auto, a main trough is this wide, or this fraction of a small world's longer side.
const TROUGH_M: f64 = 1150.0;
const TROUGH_SHARE: f64 = 1.0 / 7.0;
/// A larger range holds thicker ice. Over this range of that side, the width grows with its square root.
const GROWTH_RANGE_M: [f64; 2] = [16_000.0, 64_000.0];
/// Any width is within these fractions of that side. The survey could not show a narrower trough.
const TROUGH_LIMITS: [f64; 2] = [0.008, 0.4];
/// Likewise for the size of a coast's forms: on auto, in a small world, and at most.
const COAST_M: f64 = 200.0;
const COAST_SHARE: f64 = 1.0 / 45.0;
const LONGEST_COAST: f64 = 0.15;
/// On auto, cliffs retreat by this fraction of that size, and beaches are this fraction of it wide.
const AUTO_RETREAT: f64 = 0.9;
const AUTO_BEACH: f64 = 0.35;

pub struct Surveyed {
    shader: &'static str,
    maps: &'static [&'static str],
    /// The size of the node's forms in metres, and how many of the survey's cells should span it.
    length: fn(NodeContext<'_>) -> f64,
    cells_per_length: f64,
    /// The other members of the shader's uniform `sizes`.
    sizes: fn(NodeContext<'_>) -> Vec<(&'static str, f64)>,
    sea_level: fn(NodeContext<'_>) -> Option<f64>,
    lay_out: fn(NodeContext<'_>, &Survey, &Shapes) -> Vec<Vec<f32>>,
}

#[derive(Deserialize)]
struct GlacierParams {
    snow_line: Option<f32>,
    ice_line: Option<f32>,
    width: Option<f64>,
    depth: Option<f32>,
    cirques: f32,
}

fn trough_width(context: NodeContext<'_>) -> f64 {
    let (width, span) = (context.params::<GlacierParams>().width, context.world.longer_m());
    let growth = (span.clamp(GROWTH_RANGE_M[0], GROWTH_RANGE_M[1]) / GROWTH_RANGE_M[0]).sqrt();
    width
        .unwrap_or((growth * TROUGH_M).min(TROUGH_SHARE * span))
        .clamp(TROUGH_LIMITS[0] * span, TROUGH_LIMITS[1] * span)
}

pub static GLACIER: Surveyed = Surveyed {
    shader: "glacier.wgsl",
    maps: &glacier::MAPS,
    length: trough_width,
    cells_per_length: 26.0,
    sizes: |_| Vec::new(),
    sea_level: |context| context.world.sea_level,
    lay_out: |context, land, _| {
        let GlacierParams { snow_line, ice_line, depth, cirques, .. } = context.params();
        let (width, lines) = (trough_width(context) as f32, [snow_line, ice_line]);
        glacier::lay_out(land, &glacier::Wishes { width, depth, cirques, lines, seed: context.seed() })
    },
};

#[derive(Deserialize)]
struct CoastParams {
    size: Option<f64>,
    retreat: Option<f64>,
    beach_width: Option<f64>,
    beaches: f32,
    spits: f32,
    waves_from: f32,
    swell: f32,
    sea_level: Option<f64>,
}

/// The size of the coast's forms, the retreat of its cliffs and the width of its beaches.
fn coast_lengths(context: NodeContext<'_>) -> [f64; 3] {
    let (CoastParams { size, retreat, beach_width, .. }, span) = (context.params(), context.world.longer_m());
    let length = size.unwrap_or(COAST_M.min(COAST_SHARE * span));
    let all = [length, retreat.unwrap_or(AUTO_RETREAT * length), beach_width.unwrap_or(AUTO_BEACH * length)];
    all.map(|metres| metres.min(LONGEST_COAST * span))
}

pub static COAST: Surveyed = Surveyed {
    shader: "coast.wgsl",
    maps: &coast::MAPS,
    length: |context| coast_lengths(context)[0],
    cells_per_length: 7.0,
    sizes: |context| vec![("beach_width", coast_lengths(context)[2])],
    sea_level: |context| context.params::<CoastParams>().sea_level.or(context.world.sea_level).or(Some(0.0)),
    lay_out: |context, land, shapes| {
        let CoastParams { beaches, spits, waves_from, swell, .. } = context.params();
        let [length, retreat, beach_width] = coast_lengths(context).map(|metres| metres as f32);
        // Forms that are smaller than a cell of the survey cannot be laid out on it.
        let (length, seed) = (length.max(2.0 * land.cell), context.seed());
        let bearing = Vec2::from(waves_from.to_radians().sin_cos());
        let settings = coast::Settings { length, retreat, beach_width, beaches, spits, bearing, swell, seed };
        coast::lay_out(land, shapes, &settings).into()
    },
};

impl Surveyed {
    fn level(&self, context: NodeContext<'_>) -> u32 {
        let wanted = context.world.level_near((self.length)(context) / self.cells_per_length);
        context.fixed_level(wanted.clamp(SURVEY_CELLS[0], SURVEY_CELLS[1]))
    }

    fn solve(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Some(land) = job.survey(&surveyed("height"), job.context.own_sea())? else {
            return self.maps.iter().map(|_| job.gpu.field(job.grid)).collect();
        };
        let (context, shapes) = (job.context, job.shapes(SHAPES));
        // A layout has dozens of short parallel loops. Outside rayon's pool, its thread would sleep during each.
        let maps = rayon::scope(|_| (self.lay_out)(context, &land, &shapes));
        maps.into_iter().map(|map| job.gpu.upload(job.grid, &land.whole(map, job.grid.size))).collect()
    }
}

impl Solver for Surveyed {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        let level = self.level(context);
        if part == Part::State {
            return context.survey_of("height", level).into_iter().chain(context.input(SHAPES, grid)).collect();
        }
        [context.all_inputs(grid), vec![Need::own(Part::State, context.world.whole(level))]].concat()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let (context, Part::Output(output)) = (job.context, job.part) else { return self.solve(job) };
        let mut source = Source::embedded(self.shader, context.surface(job.grid))?;
        let masked = (output == 0 && context.is_masked()).then_some("height");
        codegen::add_main(&mut source, &context.node.kind.outputs, output, masked);
        let mut pass = job.pass_on(source, job.grid);
        for map in self.maps {
            pass.read(map, &job.state_to_read(map)?.0);
        }
        let sea = context.own_sea().unwrap_or(f32::MIN.into());
        for (name, value) in [("length", (self.length)(context)), ("sea", sea)].into_iter().chain((self.sizes)(context))
        {
            pass.args.set(&format!("sizes.{name}"), value);
        }
        Ok(vec![pass.evaluate(job.gpu, OUTPUT_COST)?])
    }

    fn state_planes<'a>(&self, _: NodeContext<'a>, _: u32) -> Vec<&'a str> {
        self.maps.into()
    }

    fn state_wraps(&self, _: NodeContext<'_>) -> bool {
        true
    }

    fn own_lattice(&self, context: NodeContext<'_>) -> Option<u32> {
        Some(self.level(context))
    }

    fn sea_level(&self, context: NodeContext<'_>) -> Option<f64> {
        (self.sea_level)(context)
    }
}
