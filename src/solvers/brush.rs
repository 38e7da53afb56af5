//! `sculpt` and `paint`: strokes laid in order on the lattice that is asked for.
//!
//! The canvas after some of the strokes is cached under the hash of those strokes, so a new dab starts
//! from the one before and replays nothing.

use blake3::Hash;
use glam::Vec2;

use super::pass::Pass;
use super::{Job, Need, NodeContext, Part, Solver};
use crate::drawing::{Stroke, Strokes, Tool};
use crate::gpu::{Field, Recorder};
use crate::{Fault, Grid, Result};

/// A replay keeps the canvas after this many strokes, so that undoing far back, or a cancelled replay, resumes near.
const CHECKPOINT_STROKES: usize = 512;
const SHAPE_CELLS: u32 = 256;
/// As in `brush/erosion.wgsl`. Water crosses a cell at each step.
const PATCH: u32 = 64;
const EROSION_STEPS: u32 = 28;

pub struct Brush;

/// A stroke up to some of its points, after all the strokes before it.
#[derive(Clone, Copy)]
struct Mark {
    stroke: usize,
    points: usize,
}

/// The name of the input that the strokes are laid on.
fn ground(context: NodeContext<'_>) -> &str {
    &context.node.kind.outputs[0].name
}

impl Solver for Brush {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        if !matches!(part, Part::Output(_)) {
            let grid = context.world.window_under(grid, grid.cells, 0.0);
            let shape = context.input("stamp", context.world.whole(SHAPE_CELLS)).map(|need| need.named("shape"));
            return context
                .input(ground(context), grid)
                .map(|need| need.named("start"))
                .into_iter()
                .chain(shape)
                .collect();
        }
        let mut needs = context.inputs(&["height", "mask"], grid);
        needs.retain(|_| context.node.kind.masked && context.input("mask", grid).is_some());
        needs.extend(context.state("state", [0], grid));
        needs
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        if !matches!(job.part, Part::Output(_)) {
            return replay(job).map(|canvas| vec![canvas]);
        }
        let canvas = job.state_to_read(0)?;
        if job.given("mask").is_empty() {
            return Ok(vec![canvas.0]);
        }
        let mut pass = job.pointwise("simulation/state.wgsl", job.grid, true)?;
        pass.read_state("state", &canvas);
        Ok(vec![pass.draw(job.gpu, 1.0)?])
    }

    fn whole_cells(&self, context: NodeContext<'_>) -> Option<u32> {
        Some(2 * context.world.block)
    }

    fn planes(&self, _: NodeContext<'_>, _: Part) -> u64 {
        5
    }
}

/// The marks of one stroke, in order. Stamps and erosion act at each point, and other tools once along all.
fn marks(strokes: &Strokes, index: usize) -> impl DoubleEndedIterator<Item = Mark> {
    let (stroke, all) = (strokes.get(index), strokes.get(index).points.len());
    (if matches!(stroke.tool, Tool::Stamp | Tool::Erode) { 1 } else { all }..=all)
        .map(move |points| Mark { stroke: index, points })
}

fn hash(strokes: &Strokes, mark: Mark) -> Hash {
    match strokes.get(mark.stroke) {
        whole if whole.points.len() == mark.points => strokes.hash_of(mark.stroke + 1),
        part => part.hash_after(strokes.hash_of(mark.stroke), mark.points),
    }
}

fn replay(job: &mut Job<'_, '_>) -> Result<Field> {
    let (context, mut pass) = (job.context, job.pass("brush/strokes.wgsl")?);
    let strokes = Strokes::read(context.node.value("strokes")).map_err(Fault::new)?;
    let mut to_lay = Vec::new();
    for mark in (0..strokes.count()).rev().flat_map(|index| marks(&strokes, index).rev()) {
        match job.memo.recall(hash(&strokes, mark)) {
            Some(canvas) if to_lay.is_empty() => return Ok(canvas),
            Some(canvas) => {
                pass.read("start", &canvas);
                break;
            }
            None => to_lay.push(mark),
        }
    }
    let first_stroke = to_lay.last().map_or(strokes.count(), |mark| mark.stroke);
    let (mut points, mut starts) = (Vec::new(), Vec::new());
    for index in first_stroke..strokes.count() {
        starts.push(points.len());
        points.extend(strokes.get(index).line());
    }
    // Where the world wraps, a block's margin holds copies of the strokes from the far side.
    let [columns, rows] = context.world.period(job.grid.cells).map(|period| match f64::from(period) {
        0.0 => vec![0.0],
        period => vec![-period, 0.0, period],
    });
    let copies: Vec<_> = rows.iter().flat_map(|row| columns.iter().map(|column| [*column, *row])).collect();
    let (shift, gpu) = (job.shift(), &mut *job.gpu);
    pass.args.set("points", &gpu.upload_words(bytemuck::cast_slice(&points))?);
    pass.planes(gpu, &["canvas", "next_canvas"])?;
    for name in ["dab", "next_dab"] {
        pass.args.set(name, &gpu.buffer(u64::from(PATCH * PATCH * 4))?);
    }
    pass.run(gpu, "begin", 1.0)?;
    let finish = |pass: &mut Pass, gpu: &mut Recorder<'_>| {
        let canvas = pass.write(gpu, "laid")?;
        pass.run(gpu, "finish", 1.0).map(|()| canvas)
    };
    for (left, &mark) in to_lay.iter().enumerate().rev() {
        let (stroke, start) = (strokes.get(mark.stroke), starts[mark.stroke - first_stroke]);
        let from = start + if matches!(stroke.tool, Tool::Stamp | Tool::Erode) { mark.points - 1 } else { 0 };
        for copy in &copies {
            pass.args.set("stroke.offset", [copy[0] * context.cell_m(pass.grid), -copy[1] * context.cell_m(pass.grid)]);
            lay(
                context,
                gpu,
                &mut pass,
                [0, 1].map(|axis| shift[axis] - copy[axis]),
                stroke,
                from,
                &points[from..start + mark.points],
            )?;
        }
        // The last stroke may still be growing, so the canvas before it is kept too.
        let is_whole = mark.points == stroke.points.len();
        if left == 0
            || (is_whole
                && (mark.stroke + 2 == strokes.count() || (mark.stroke + 1).is_multiple_of(CHECKPOINT_STROKES)))
        {
            let canvas = finish(&mut pass, gpu)?;
            // Work that is recorded but never sent would leave a cached canvas unwritten.
            gpu.submit()?;
            job.memo.keep(hash(&strokes, mark), canvas.clone());
            (job.progress)(1.0 - left as f32 / to_lay.len() as f32);
            if left == 0 {
                return Ok(canvas);
            }
        }
    }
    finish(&mut pass, gpu)
}

/// Lays `stroke` along `line`, which starts at the place `first` of the shader's points.
fn lay(
    context: NodeContext<'_>,
    gpu: &mut Recorder<'_>,
    pass: &mut Pass,
    shift: [f64; 2],
    stroke: &Stroke,
    first: usize,
    line: &[Vec2],
) -> Result<()> {
    let (least, most) =
        line.iter().fold((Vec2::MAX, Vec2::MIN), |(least, most), point| (least.min(*point), most.max(*point)));
    let (cell_m, [width, height]) = (context.cell_m(pass.grid), context.world.size);
    let sample = |east: f32, north: f32, reach: f64| {
        [f64::from(east) + width / 2.0, height / 2.0 - f64::from(north)].map(|metres| (metres + reach) / cell_m)
    };
    let (low, high) = (sample(least.x, most.y, -stroke.radius), sample(most.x, least.y, stroke.radius));
    let first_sample = [0, 1].map(|axis| (low[axis] - shift[axis]).floor().max(0.0));
    let last_sample = [0, 1].map(|axis| (high[axis] - shift[axis]).ceil().min(f64::from(pass.grid.size[axis] - 1)));
    if (0..2).any(|axis| first_sample[axis] > last_sample[axis]) {
        return Ok(());
    }
    let window = Grid::between(pass.grid.cells, first_sample.map(|end| end as u32), last_sample.map(|end| end as u32));
    pass.args.set("stroke.low", window.origin);
    pass.args.set("stroke.high", window.last());
    let numbers = [("first", first as f64), ("count", line.len() as f64), ("tool", (stroke.tool as u8).into())];
    let settings = [
        ("radius", stroke.radius),
        ("strength", stroke.strength),
        ("falloff", stroke.falloff),
        ("level", stroke.level),
    ];
    numbers.into_iter().chain(settings).for_each(|(name, value)| pass.args.set(&format!("stroke.{name}"), value));
    if stroke.tool == Tool::Erode {
        pass.run_threads(gpu, "lift_patch", [PATCH; 2], 8.0)?;
        for _ in 0..EROSION_STEPS {
            pass.run_threads(gpu, "erode_patch", [PATCH; 2], 8.0)?;
            pass.advance(&["dab"]);
        }
    }
    pass.run_threads(gpu, "lay", window.size, 40.0 + line.len() as f64)?;
    pass.run_threads(gpu, "keep", window.size, 1.0)
}
