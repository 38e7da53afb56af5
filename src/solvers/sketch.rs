//! `sketch` and `curves`: land solved through what is drawn. `docs/sketching.md` has the method.
//!
//! Each level is solved by itself, to the same lengths in metres, so a coarse level is the same whatever the build.

use std::sync::Arc;

use glam::Vec2;

use super::multigrid::Multigrid;
use super::pass::Pass;
use super::segments::Segments;
use super::{Job, Need, NodeContext, Part, Solver};
use crate::drawing::picture::{CORNER_NAMES, SIDE};
use crate::drawing::shaping::{self, Layout, Setting, Shaped};
use crate::drawing::{Correction, Mode, Placement, Plane, Reading, Role, Scan, Sheet};
use crate::formats::read::SourceFile;
use crate::gpu::Field;
use crate::value::color;
use crate::{Fault, Grid, Result};

/// A line is about a cell wide on the coarsest, and nothing drawn is finer than the finest.
const LEVELS: [u32; 2] = [256, 1024];
const CYCLES: u32 = 6;
const ROUNDING_CYCLES: u32 = 2;
/// The size of the shader's `Notes`.
const NOTE_WORDS: u64 = 6;
const STATE: [&str; 9] =
    ["floor", "relief", "roughness", "drawn", "ridges", "rivers", "hardness", "guide", "protected"];
const PROTECTED: usize = 8;
/// As a share of the world's longer side, how far the shader feels a curve of no width.
const LEAST_REACH: f32 = 0.016;
/// And how far it feels one that guides erosion, unless the lines are crowded.
const GUIDE_REACH: f32 = 0.05;
/// As in the shader: the face of a cliff with no slope still ends.
const LEAST_FACE_SLOPE: f32 = 0.05;

pub struct Sketch;

impl NodeContext<'_> {
    fn point(&self, name: &str) -> Vec2 {
        self.node.value(name).pair().unwrap_or_default().map(|along| along as f32).into()
    }

    fn size_m(&self) -> Vec2 {
        self.world.size.map(|side| side as f32).into()
    }

    pub fn reading(&self) -> Reading {
        let entry = |&(name, role): &(&str, Role)| {
            let name = if role == Role::Protected { "protect" } else { name };
            self.node.kind.param(name).and_then(|_| Some((role, color::parse(self.node.value(name).text()?)?)))
        };
        let mode = Mode::NAMES.iter().find(|(name, _)| self.node.value("mode").text() == Some(name));
        Reading {
            mode: mode.map_or(Mode::Strokes, |(_, mode)| *mode),
            corners: CORNER_NAMES.map(|name| (!self.node.value(name).is_auto()).then(|| self.point(name))),
            legend: Role::NAMES.iter().filter_map(entry).collect(),
            gap: self.number("gap") as f32,
            sensitivity: self.number("sensitivity") as f32,
            paper: (!self.node.value("paper").is_auto()).then(|| self.flag("paper")),
        }
    }

    pub fn placement(&self) -> Placement<'_> {
        let fit = self.node.value("fit").text().unwrap_or_default();
        Placement {
            world: self.size_m(),
            fit,
            centre: self.point("centre"),
            scale: self.number("scale") as f32,
            degrees: self.number("angle") as f32,
        }
    }

    /// The file of a `sketch` node, read as its parameters say.
    pub fn sheet(&self, file: &SourceFile) -> Result<Arc<Sheet>> {
        let corrections = Correction::list(self.node.value("corrections")).map_err(Fault::new)?;
        Ok(Sheet::of(file.hash, &file.bytes()?, &self.reading(), &corrections)
            .map_err(|reason| Fault::in_file(&file.path, reason))?)
    }

    pub fn setting(&self) -> Setting {
        let low = self.optional("low").or(self.world.sea_level).unwrap_or(0.0) as f32;
        let [relief, sea_depth] = ["height", "sea_depth"].map(|name| self.number(name) as f32);
        // The lines of a picture have no heights of their own, so they never widen the bounds.
        let curves = self.node.kind.param("curves").and_then(|_| self.curves().ok()).unwrap_or_default();
        Setting {
            half: self.size_m() / 2.0,
            low,
            relief,
            bounds: shaping::bounds(&curves, self.size_m().max_element(), low, relief, sea_depth),
            seed: self.mixed_seed(self.node.value("seed")),
        }
    }
}

impl Solver for Sketch {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        let mut needs =
            if matches!(part, Part::State | Part::Output(0)) { context.all_inputs(grid) } else { Vec::new() };
        let level = context.world.whole(grid.cells.next_power_of_two().clamp(LEVELS[0], LEVELS[1]));
        needs.extend((part != Part::State).then(|| Need::own(Part::State, level)));
        needs
    }

    fn check_file(
        &self,
        context: NodeContext<'_>,
        param: &str,
        super::Imported { file, .. }: &super::Imported,
    ) -> Result<()> {
        // A `reference` is only shown, behind the curves.
        let shown =
            || Ok(Scan::decode(&file.bytes()?, SIDE).map(drop).map_err(|reason| Fault::in_file(&file.path, reason))?);
        if param == "path" { context.sheet(file).map(drop) } else { shown() }
            .map_err(|error| error.at(&context.node.place))
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        let Part::Output(output) = job.part else { return solve(job) };
        if output == 0 {
            let mut pass = job.pointwise("sketch/height.wgsl", job.grid, false)?;
            bind_limits(&mut pass, &job.context.setting());
            for (index, name) in
                STATE.iter().enumerate().filter(|(_, name)| !["ridges", "hardness", "guide"].contains(name))
            {
                pass.read_state(name, &job.state_to_read(index)?);
            }
            return Ok(vec![pass.draw(job.gpu, 40.0)?]);
        }
        // The masks follow the state's order, and the last is the opposite of the one before.
        let mut pass = job.pointwise("sketch/mask.wgsl", job.grid, false)?;
        pass.read_state("state", &job.state_to_read((output + 2).min(PROTECTED))?);
        pass.args.set("choice.inverted", u32::from(output + 2 > PROTECTED));
        Ok(vec![pass.draw(job.gpu, 8.0)?])
    }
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
    let inverted = context.flag("invert");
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
    let mut segments = Segments::new(job.context.world);
    for one in shaped {
        let least = if matches!(one.role, Role::Ridge | Role::Valley | Role::River) { guide } else { LEAST_REACH };
        // A cliff's width begins where its face ends.
        let run = |step: f32| step.abs() / (2.0 * one.slopes[0].min(one.slopes[1])).max(LEAST_FACE_SLOPE);
        let face = one.height.filter(|_| one.role == Role::Cliff).map_or(0.0, |step| run(step).max(least * span));
        segments.add(&one.line, &one.heights, (face + one.width).max(least * span), one.closed)?;
    }
    segments.bind(job.gpu, pass)?;
    let curve = |one: &Shaped| {
        let ([left, right], is_absolute) = (one.slopes, one.height.is_some());
        let inside = f32::from(one.closed) * if one.is_hollow { -1.0 } else { 1.0 };
        [f32::from(one.role as u8), inside, one.width, is_absolute.into(), left, right, one.dome, one.summit]
    };
    pass.args
        .set("curves", &job.gpu.upload_words(bytemuck::cast_slice(&shaped.iter().map(curve).collect::<Vec<_>>()))?);
    Ok(())
}

fn solve(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (context, mut pass) = (job.context, job.pass("sketch/solve.wgsl")?);
    let sheet = job.files.get("path").map(|imported| context.sheet(&imported.file)).transpose()?;
    let curves = match &sheet {
        Some(sheet) => sheet.curves(&context.placement()),
        None => context.curves()?,
    };
    if let Some((sheet, greys)) = sheet.as_ref().and_then(|sheet| Some((sheet, sheet.greys.as_ref()?))) {
        bind_greys(job, &mut pass, sheet, greys)?;
    }
    let (setting, span_m) = (context.setting(), context.world.longer_m());
    let layout = shaping::shape(&curves, &setting);
    bind_curves(job, &mut pass, &layout, setting.span())?;
    bind_limits(&mut pass, &setting);
    pass.args.set("drawing.low", f64::from(setting.low));
    pass.args.set("drawing.outside_is_land", u32::from(layout.outside_is_land));
    pass.args.set("drawing.is_enclosed", u32::from(layout.contours.cover_all));
    pass.args.set("drawing.outline_roughness", f64::from(layout.contours.roughness));
    pass.args.set("drawing.lowland_limit", f64::from(layout.contours.lowland_limit));
    pass.args
        .set("drawing.reach", context.optional("spread").unwrap_or(span_m / 8.0).clamp(span_m * 1e-4, span_m * 10.0));
    pass.args.set("drawing.rounding", context.optional("rounding").unwrap_or(span_m * 0.007).min(span_m));

    let gpu = &mut *job.gpu;
    let multigrid = Multigrid::new(gpu, &mut pass)?;
    pass.args.set("notes", &gpu.buffer(pass.grid.samples() * NOTE_WORDS)?);
    let state = pass.write_all(gpu, &STATE)?;
    pass.run(gpu, "constrain", 200.0)?;
    for cycle in 0..CYCLES {
        pass.run(gpu, "couple", 2.0)?;
        multigrid.cycle(gpu, &mut pass)?;
        (job.progress)(cycle as f32 / CYCLES as f32);
    }
    pass.run(gpu, "soften", 2.0)?;
    (0..ROUNDING_CYCLES).try_for_each(|_| multigrid.cycle(gpu, &mut pass))?;
    pass.run(gpu, "finish", 4.0)?;
    Ok(state)
}
