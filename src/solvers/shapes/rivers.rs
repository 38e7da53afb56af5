//! `rivers`: lays out its network on a survey, and carves it into the lattice that is asked for.

use serde::Deserialize;

use super::{CARVING_COST, OWN_SHAPES, Purpose, SHAPE_BUFFERS, SHAPES, surveyed};
use crate::gpu::Field;
use crate::shapes::rivers::{self, Settings};
use crate::solvers::job::STATE;
use crate::solvers::water::{self, POOL, PREPARED};
use crate::solvers::{Job, Need, NodeContext, Part, Solver};
use crate::{Grid, Result};

/// With `source_area` on auto, a river starts where its catchment is the world's area divided by this.
const AUTO_SOURCES: f64 = 400.0;
const FINISH_COST: f64 = 4.0;

/// The state plane of each output that is a field. Only the mask's has another name, since an input has that one.
const PLANES: [(&str, &str); 6] = [
    ("height", "height"),
    ("depth", "depth"),
    ("mask", WETTED),
    ("direction", "direction"),
    ("surface", "surface"),
    ("bars", "bars"),
];
const WETTED: &str = "wetted";

const USUAL_SPACING_M: f64 = 32.0;

#[derive(Deserialize)]
struct Params {
    source_area: Option<f64>,
    width: f32,
    depth: f32,
    bank_angle: f32,
    meander: f32,
    load: f32,
    deltas: f32,
    least_lake: f32,
    spacing: Option<f64>,
    sea_level: Option<f64>,
}

pub struct Rivers;

fn level(context: NodeContext<'_>) -> u32 {
    context.survey_level(context.params::<Params>().spacing, USUAL_SPACING_M)
}

fn lay_out(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (context, params) = (job.context, job.context.params::<Params>());
    let mut survey = |input| job.survey(&surveyed(input), context.own_sea());
    let (land, rain, mask) = (survey("height")?, survey("rain")?, survey("mask")?);
    let Params { source_area, width, depth, meander, load, deltas, least_lake, .. } = params;
    let source_area =
        source_area.map_or(context.world.size[0] * context.world.size[1] / AUTO_SOURCES, |km2| 1e6 * km2) as f32;
    let (bank_slope, seed) = (params.bank_angle.to_radians().tan(), context.seed());
    let settings = Settings { source_area, width, depth, bank_slope, meander, load, deltas, least_lake, seed };
    let [rain, mask] = [&rain, &mask].map(|map| map.as_ref().map(|map| &map.heights[..]));
    let shapes = land.map(|land| rivers::make(&land, rain, mask, &job.shapes(SHAPES), &settings));
    job.result_of(shapes.unwrap_or_default())
}

fn carve(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let mut pass = job.pass("water/rivers.wgsl")?;
    pass.planes(job.gpu, &["beds", "bar_cover"])?;
    pass.write_all(job.gpu, &[PREPARED, POOL, WETTED, "direction"])?;
    pass.read_written(&[PREPARED, POOL, WETTED])?;
    {
        let pass = &mut *pass.scope(&SHAPE_BUFFERS);
        job.bind_shapes(pass, &job.shapes(OWN_SHAPES), Purpose::Carving)?;
        pass.run(job.gpu, "carve", CARVING_COST)?;
    }
    water::routed(job, &mut pass)?;
    pass.write_all(job.gpu, &["height", "surface", "depth", "bars"])?;
    pass.run(job.gpu, "finish", FINISH_COST)?;
    job.state_written_by(&pass)
}

impl Solver for Rivers {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        if context.is_shapes(part) {
            let surveys = ["height", "rain", "mask"].map(|input| context.survey_of(input, level(context)));
            return surveys.into_iter().flatten().chain(context.input(SHAPES, grid)).collect();
        }
        match context.output_in(&PLANES, part) {
            Some(plane) => context.state(STATE, &[plane], grid),
            None => {
                let window = context.world.window_under(grid, grid.cells, 0.0);
                context.inputs(&["height", "mask"], window).into_iter().chain(context.own_shapes()).collect()
            }
        }
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        if job.context.is_shapes(job.part) {
            return lay_out(job);
        }
        match job.context.output_in(&PLANES, job.part) {
            Some(plane) => Ok(vec![job.state_to_read(plane)?.0]),
            None => carve(job),
        }
    }

    fn state_planes<'a>(&self, _: NodeContext<'a>, _: u32) -> Vec<&'a str> {
        PLANES.map(|(_, plane)| plane).into()
    }

    /// Blocks carve the same shapes, so they have nothing to blend.
    fn is_categorical(&self, _: &str) -> bool {
        true
    }

    fn whole_cells(&self, context: NodeContext<'_>) -> Option<u32> {
        Some(context.world.whole_cells())
    }

    fn own_lattice(&self, context: NodeContext<'_>) -> Option<u32> {
        Some(level(context))
    }

    fn sea_level(&self, context: NodeContext<'_>) -> Option<f64> {
        context.params::<Params>().sea_level.or(context.world.sea_level)
    }
}
