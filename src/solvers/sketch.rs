//! `sketch` and `curves`: land that is solved to fit a drawing. `docs/sketching.md` describes the method.
//!
//! Each level is solved independently, with the same lengths in metres, so it does not depend on the build's
//! resolution.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Deserializer};

use super::multigrid::Multigrid;
use super::pass::Pass;
use super::segments::{Limits, MAX_CURVES, Segments};
use super::shapes::{SHAPES, SURVEY};
use super::{Imported, Job, Need, NodeContext, Part, Solver, job, params};
use crate::catalog::ParamType;
use crate::drawing::picture::SIDE;
use crate::drawing::shaping::{self, Layout, Setting, Shaped};
use crate::drawing::{Correction, Curve, Mode, Placement, Plane, Reading, Role, Scan, Sheet};
use crate::formats::read::SourceFile;
use crate::gpu::{Field, list_words};
use crate::value::color;
use crate::{Fault, Grid, Result, shapes};

/// A line is about one cell wide on the coarsest level, and nothing in a drawing is finer than the finest.
const COARSEST_CELLS: u32 = 256;
const FINEST_CELLS: u32 = 1024;
/// The multigrid cycles that solve the land, and those that then round it.
const CYCLES: u32 = 6;
const ROUNDING_CYCLES: u32 = 2;
/// As in the shader: the face of a cliff with no slope still ends.
const LEAST_FACE_SLOPE: f32 = 0.05;

// Lengths, as fractions of the world's longer side.
/// How far a curve of no width affects the land.
const LEAST_REACH: f32 = 0.016;
/// How far a curve guides erosion, unless the curves are crowded.
const GUIDE_REACH: f32 = 0.05;
const DEFAULT_SPREAD: f64 = 0.125;
const LEAST_SPREAD: f64 = 1e-4;
const GREATEST_SPREAD: f64 = 10.0;
const DEFAULT_ROUNDING: f64 = 0.007;

// Costs of a dispatch, in samples of a simple pass.
const CONSTRAIN_COST: f64 = 200.0;
const LIGHT_COST: f64 = 2.0;
const FINISH_COST: f64 = 4.0;
const HEIGHT_COST: f64 = 40.0;
const MASK_COST: f64 = 8.0;

/// The sizes of the shader's `Notes` and of one of its curves.
const NOTE_WORDS: u64 = 7;
const CURVE_WORDS: usize = 8;

const STATE: [&str; 10] =
    ["floor", "relief", "roughness", "drawn", "ridges", "rivers", "hardness", "guide", "protected", "spared"];
/// The state planes that `sketch/height.wgsl` reads, each through an input of the same name.
const HEIGHT_PLANES: [&str; 6] = ["floor", "relief", "roughness", "drawn", "rivers", "protected"];
const OUTPUTS: [(&str, Output); 10] = [
    ("height", Output::Height),
    ("drawn", Output::Plane("drawn")),
    ("ridges", Output::Plane("ridges")),
    ("rivers", Output::Plane("rivers")),
    ("hardness", Output::Plane("hardness")),
    ("guide", Output::Plane("guide")),
    ("protected", Output::Plane("protected")),
    ("unprotected", Output::Inverted("spared")),
    ("sites", Output::Sites),
    ("shapes", Output::Shapes),
];
/// The parameter that names the picture to read. A kind without it has its curves drawn on the node.
const PICTURE: &str = "path";

#[derive(Clone, Copy, PartialEq)]
enum Output {
    Height,
    Plane(&'static str),
    /// One minus the state plane.
    Inverted(&'static str),
    Sites,
    Shapes,
}

/// The parameters that `sketch` and `curves` share.
#[derive(Deserialize)]
struct LandParams {
    height: f32,
    low: Option<f64>,
    sea_depth: f32,
    spread: Option<f64>,
    rounding: Option<f64>,
}

/// How `sketch` reads its picture and places it in the world.
#[derive(Deserialize)]
struct PictureParams<'a> {
    #[serde(deserialize_with = "mode")]
    mode: Mode,
    gap: f32,
    sensitivity: f32,
    paper: Option<bool>,
    invert: bool,
    top_left: Option<[f32; 2]>,
    top_right: Option<[f32; 2]>,
    bottom_right: Option<[f32; 2]>,
    bottom_left: Option<[f32; 2]>,
    fit: &'a str,
    centre: [f32; 2],
    scale: f32,
    angle: f32,
}

/// The colour in which each role is drawn in the picture.
#[derive(Deserialize)]
struct LegendParams<'a> {
    ridge: &'a str,
    valley: &'a str,
    river: &'a str,
    coast: &'a str,
    plateau: &'a str,
    cliff: &'a str,
    protect: &'a str,
}

fn mode<'a, D: Deserializer<'a>>(reader: D) -> Result<Mode, D::Error> {
    params::choice(reader, Mode::NAMES)
}

pub struct Sketch;

impl NodeContext<'_> {
    fn size_m(&self) -> Vec2 {
        self.world.size.map(|side| side as f32).into()
    }

    /// How a `sketch` node reads its picture.
    pub fn reading(&self) -> Reading {
        let (picture, colors): (PictureParams<'_>, LegendParams<'_>) = (self.params(), self.params());
        let legend = [
            (Role::Ridge, colors.ridge),
            (Role::Valley, colors.valley),
            (Role::River, colors.river),
            (Role::Coast, colors.coast),
            (Role::Plateau, colors.plateau),
            (Role::Cliff, colors.cliff),
            (Role::Protected, colors.protect),
        ];
        let corners = [picture.top_left, picture.top_right, picture.bottom_right, picture.bottom_left];
        Reading {
            mode: picture.mode,
            corners: corners.map(|corner| corner.map(Vec2::from)),
            legend: legend.into_iter().filter_map(|(role, text)| Some((role, color::parse(text)?))).collect(),
            gap: picture.gap,
            sensitivity: picture.sensitivity,
            paper: picture.paper,
        }
    }

    /// Where a `sketch` node puts its picture in the world.
    pub fn placement(&self) -> Placement<'_> {
        let PictureParams { fit, centre, scale, angle, .. } = self.params();
        Placement { world: self.size_m(), fit, centre: centre.into(), scale, degrees: angle }
    }

    /// The file of a `sketch` node, read as its parameters say.
    pub fn sheet(&self, file: &SourceFile) -> Result<Arc<Sheet>> {
        let corrections = self.param_of_type(ParamType::Corrections).map(|(_, value)| Correction::list(value));
        let corrections = corrections.transpose().map_err(Fault::new)?.unwrap_or_default();
        Ok(Sheet::of(file.hash, &file.bytes()?, &self.reading(), &corrections)
            .map_err(|reason| Fault::in_file(&file.path, reason))?)
    }

    /// The heights and the seed with which a `sketch` or `curves` node shapes its curves.
    pub fn setting(&self, curves: &[Curve]) -> Setting {
        let LandParams { height: relief, low, sea_depth, .. } = self.params();
        let low = low.or(self.world.sea_level).unwrap_or(0.0) as f32;
        Setting {
            half: self.size_m() / 2.0,
            low,
            relief,
            bounds: shaping::bounds(curves, self.size_m().max_element(), low, relief, sea_depth),
            seed: self.seed(),
        }
    }
}

impl Solver for Sketch {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        let level = context.world.whole(grid.cells.next_power_of_two().clamp(COARSEST_CELLS, FINEST_CELLS));
        let state = vec![Need::own(Part::State, level)];
        match context.output_in(&OUTPUTS, part) {
            None => context.all_inputs(grid),
            Some(Output::Height) => [context.all_inputs(grid), state].concat(),
            Some(Output::Sites) => context.own_shapes().into_iter().collect(),
            Some(Output::Shapes) => context.input(SHAPES, grid).into_iter().chain([context.unheld_survey()]).collect(),
            Some(_) => state,
        }
    }

    fn surveys_itself(&self) -> bool {
        true
    }

    fn check_file(&self, context: NodeContext<'_>, param: &str, Imported { file, .. }: &Imported) -> Result<()> {
        // Any other file is a reference picture, which is only shown behind the curves.
        let shown =
            || Ok(Scan::decode(&file.bytes()?, SIDE).map(drop).map_err(|reason| Fault::in_file(&file.path, reason))?);
        if param == PICTURE { context.sheet(file).map(drop) } else { shown() }
            .map_err(|error| error.at(&context.node.place))
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Some(output) = job.context.output_in(&OUTPUTS, job.part) else { return solve(job) };
        let plane = match output {
            Output::Height => return height(job),
            Output::Sites => return job.cover(&[Role::Site]),
            Output::Shapes => return drawn_shapes(job),
            Output::Plane(plane) | Output::Inverted(plane) => plane,
        };
        let mut pass = job.pointwise("sketch/mask.wgsl", job.grid, false)?;
        pass.read_state(job::STATE, &job.state_to_read(plane)?);
        pass.args.set("choice.inverted", u32::from(matches!(output, Output::Inverted(_))));
        Ok(vec![pass.evaluate(job.gpu, MASK_COST)?])
    }

    fn state_planes<'a>(&self, _: NodeContext<'a>, _: u32) -> Vec<&'a str> {
        STATE.into()
    }
}

fn height(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let mut pass = job.pointwise("sketch/height.wgsl", job.grid, false)?;
    // The lines of a picture have no heights of their own, so they never widen the limits.
    bind_limits(&mut pass, &job.context.setting(&job.curves()?));
    for plane in HEIGHT_PLANES {
        pass.read_state(plane, &job.state_to_read(plane)?);
    }
    Ok(vec![pass.evaluate(job.gpu, HEIGHT_COST)?])
}

/// The node's picture, if it has one, and the curves that are in that picture or drawn on the node.
fn drawing(job: &Job<'_, '_>) -> Result<(Option<Arc<Sheet>>, Vec<Curve>)> {
    let sheet = job.files.get(PICTURE).map(|imported| job.context.sheet(&imported.file)).transpose()?;
    let curves = sheet.as_ref().map_or_else(|| job.curves(), |sheet| Ok(sheet.curves(&job.context.placement())))?;
    Ok((sheet, curves))
}

fn drawn_shapes(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let Some(land) = job.survey(SURVEY, job.context.world.sea_level)? else { return job.result_of(Default::default()) };
    let (_, curves) = drawing(job)?;
    let layout = shaping::shape(&curves, &job.context.setting(&curves));
    let made = shapes::from_curves(&curves, &layout.curves, &land);
    job.result_of(made.with_rest_of(&job.shapes(SHAPES)))
}

/// Sets the uniform of `sketch/limits.wgsl`.
fn bind_limits(pass: &mut Pass, setting: &Setting) {
    pass.args.set("limits.bottom", f64::from(setting.bounds[0]));
    pass.args.set("limits.top", f64::from(setting.bounds[1]));
    pass.args.set("limits.height_span", f64::from(setting.span() * setting.steepness()));
}

/// Binds a sheet's greys and their opacity, on the job's grid.
fn bind_greys(job: &mut Job<'_, '_>, pass: &mut Pass, sheet: &Sheet, [greys, opacity]: &[Plane; 2]) -> Result<()> {
    let (context, [width, height]) = (job.context, job.grid.size.map(|side| side as usize));
    let (to_sheet, cell_m, corner) = (
        context.placement().of(sheet.size).inverse(),
        context.cell_m(job.grid) as f32,
        context.size_m() * Vec2::new(-0.5, 0.5),
    );
    let pixel = |x: usize, y: usize| to_sheet.transform_point2(corner + Vec2::new(x as f32, -(y as f32)) * cell_m);
    let inverted = context.params::<PictureParams<'_>>().invert;
    let grey = Plane::from_fn(width, height, |x, y| (f32::from(inverted) - greys.at(pixel(x, y) - 0.5)).abs());
    let is_on_sheet = |at: Vec2| at.cmpgt(Vec2::splat(-0.5)).all() && at.cmplt(sheet.size + 0.5).all();
    let opacity =
        Plane::from_fn(
            width,
            height,
            |x, y| if is_on_sheet(pixel(x, y)) { opacity.at(pixel(x, y) - 0.5) } else { 0.0 },
        );
    pass.read("grey", &job.gpu.upload(job.grid, &grey.values)?);
    pass.read("opacity", &job.gpu.upload(job.grid, &opacity.values)?);
    Ok(())
}

fn bind_curves(job: &mut Job<'_, '_>, pass: &mut Pass, layout: &Layout, span: f32) -> Result<()> {
    let (shaped, guide) = (&layout.curves, (layout.widest / span).clamp(LEAST_REACH, GUIDE_REACH));
    pass.args.set("drawing.guide_reach", f64::from(guide * span));
    let mut segments = Segments::new(job.context.world, Limits::DRAWING);
    for one in shaped {
        let least = if matches!(one.role, Role::Ridge | Role::Valley | Role::River | Role::Summit | Role::Pass) {
            guide
        } else {
            LEAST_REACH
        };
        // A cliff's width begins where its face ends.
        let run = |step: f32| step.abs() / (2.0 * one.slopes[0].min(one.slopes[1])).max(LEAST_FACE_SLOPE);
        let face = one.height.filter(|_| one.role == Role::Cliff).map_or(0.0, |step| run(step).max(least * span));
        let scale = |point: usize| one.widths.as_ref().map_or(1.0, |widths| widths[point] / one.width.max(1e-9));
        segments.add(&one.line, &one.heights, scale, (face + one.width).max(least * span), one.closed)?;
    }
    segments.bind(job.gpu, pass)?;
    let curve = |one: &Shaped| -> [f32; CURVE_WORDS] {
        let ([left, right], is_absolute) = (one.slopes, one.height.is_some());
        let inside = f32::from(one.closed) * if one.is_hollow { -1.0 } else { 1.0 };
        [f32::from(one.role as u8), inside, one.width, is_absolute.into(), left, right, one.dome, one.summit]
    };
    pass.args
        .set("curves", &job.gpu.upload_words(bytemuck::cast_slice(&shaped.iter().map(curve).collect::<Vec<_>>()))?);
    Ok(())
}

/// Binds the node's picture or curves, and the settings that shape them.
fn bind_drawing(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    let (context, (sheet, curves)) = (job.context, drawing(job)?);
    if let Some((sheet, greys)) = sheet.as_ref().and_then(|sheet| Some((sheet, sheet.greys.as_ref()?))) {
        bind_greys(job, pass, sheet, greys)?;
    }
    let (setting, span_m) = (context.setting(&curves), context.world.longer_m());
    let layout = shaping::shape(&curves, &setting);
    bind_curves(job, pass, &layout, setting.span())?;
    bind_limits(pass, &setting);
    pass.args.set("drawing.low", f64::from(setting.low));
    pass.args.set("drawing.outside_is_land", u32::from(layout.outside_is_land));
    pass.args.set("drawing.is_enclosed", u32::from(layout.contours.cover_all));
    pass.args.set("drawing.outline_roughness", f64::from(layout.contours.roughness));
    pass.args.set("drawing.lowland_limit", f64::from(layout.contours.lowland_limit));
    let LandParams { spread, rounding, .. } = context.params();
    let spread = spread.unwrap_or(span_m * DEFAULT_SPREAD).clamp(span_m * LEAST_SPREAD, span_m * GREATEST_SPREAD);
    pass.args.set("drawing.reach", spread);
    pass.args.set("drawing.rounding", rounding.unwrap_or(span_m * DEFAULT_ROUNDING).min(span_m));
    Ok(())
}

/// A dry run has no files and no time to shape curves, so it allocates what the largest drawing would need.
fn bind_largest_drawing(job: &mut Job<'_, '_>, pass: &mut Pass) -> Result<()> {
    // Few drawings have greys, so the kernels to compile early are those without them.
    for input in ["grey", "opacity"].into_iter().take(if job.gpu.wants_kernels() { 0 } else { 2 }) {
        pass.read(input, &job.gpu.field(job.grid)?);
    }
    pass.args.set("curves", &job.gpu.buffer(list_words(MAX_CURVES * CURVE_WORDS))?);
    Segments::new(job.context.world, Limits::DRAWING).bind_largest(job.gpu, pass)
}

fn solve(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let mut pass = job.pass("sketch/solve.wgsl")?;
    if job.gpu.is_dry_run() {
        bind_largest_drawing(job, &mut pass)?;
    } else {
        bind_drawing(job, &mut pass)?;
    }
    let cycles = job.iterations(CYCLES, 1);
    let gpu = &mut *job.gpu;
    let multigrid = Multigrid::new(gpu, &mut pass)?;
    pass.args.set("notes", &gpu.buffer(pass.grid.samples() * NOTE_WORDS)?);
    pass.write_all(gpu, &STATE)?;
    pass.run(gpu, "constrain", CONSTRAIN_COST)?;
    for cycle in 0..cycles {
        pass.run(gpu, "couple", LIGHT_COST)?;
        multigrid.cycle(gpu, &mut pass)?;
        (job.progress)(cycle as f32 / CYCLES as f32);
    }
    pass.run(gpu, "soften", LIGHT_COST)?;
    (0..ROUNDING_CYCLES).try_for_each(|_| multigrid.cycle(gpu, &mut pass))?;
    pass.run(gpu, "finish", FINISH_COST)?;
    job.state_written_by(&pass)
}
