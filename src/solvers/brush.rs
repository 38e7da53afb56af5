//! `sculpt` and `paint`: strokes applied in order to the grid that is asked for.
//!
//! The canvas after some of the strokes is cached under the hash of those strokes, so a new dab starts from the canvas
//! before it and replays nothing.

use blake3::Hash;
use glam::Vec2;

use super::job::STATE;
use super::pass::Pass;
use super::{Job, Need, NodeContext, Part, Solver};
use crate::catalog::ParamType;
use crate::drawing::{Stroke, Strokes, Tool};
use crate::gpu::{Commands, Field, list_words};
use crate::{Fault, Grid, Result};

/// A replay caches the canvas at this interval of strokes, so that a long undo or a cancelled replay resumes nearby.
const CHECKPOINT_STROKES: usize = 512;
/// The level on which the stamp tool's shape is read.
const SHAPE_CELLS: u32 = 256;
/// The side of the patch that the erode tool simulates, as in `brush/erosion.wgsl`.
const PATCH: u32 = 64;
const PATCH_WORDS_PER_SAMPLE: u32 = 4;
/// Water crosses one cell of the patch in each step.
const EROSION_STEPS: u32 = 28;

// Costs of a dispatch, in samples of a simple pass. A stroke also costs 1 for each of its points.
const COPY_COST: f64 = 1.0;
const EROSION_COST: f64 = 8.0;
const STROKE_COST: f64 = 40.0;

/// The only state plane.
const CANVAS: &str = "canvas";
/// The shader inputs for the canvas before the strokes, and for the stamp tool's shape.
const START: &str = "start";
const SHAPE: &str = "shape";

pub struct Brush;

/// A moment in the painting: all the strokes before `stroke`, and the first `points` points of that one.
#[derive(Clone, Copy)]
struct Mark {
    stroke: usize,
    points: usize,
}

impl Solver for Brush {
    fn needs(&self, context: NodeContext<'_>, part: Part, grid: Grid) -> Vec<Need> {
        if part.is_output() {
            let for_mask = if context.is_masked() { context.inputs(&["height", "mask"], grid) } else { Vec::new() };
            return [for_mask, context.state(STATE, &[CANVAS], grid)].concat();
        }
        // The strokes are applied to the input that has the output's name.
        let start =
            context.input(&context.node.kind.outputs[0].name, context.world.window_under(grid, grid.cells, 0.0));
        let shape = context.input("stamp", context.world.whole(SHAPE_CELLS));
        [(start, START), (shape, SHAPE)].into_iter().filter_map(|(need, name)| Some(need?.named(name))).collect()
    }

    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
        if !job.part.is_output() {
            return replay(job).map(|canvas| vec![canvas]);
        }
        let canvas = job.state_to_read(CANVAS)?;
        if !job.context.is_masked() {
            return Ok(vec![canvas.0]);
        }
        let mut pass = job.pointwise("simulation/state.wgsl", job.grid, true)?;
        pass.read_state(STATE, &canvas);
        Ok(vec![pass.evaluate(job.gpu, COPY_COST)?])
    }

    fn state_planes<'a>(&self, _: NodeContext<'a>, _: u32) -> Vec<&'a str> {
        vec![CANVAS]
    }

    fn whole_cells(&self, context: NodeContext<'_>) -> Option<u32> {
        Some(2 * context.world.block)
    }
}

/// The marks of one stroke, in order. The stamp and erode tools act at each point, and the others once along the line.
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

/// Binds the working planes, and copies the input `start` to the canvas.
fn begin(gpu: &mut dyn Commands, pass: &mut Pass) -> Result<()> {
    pass.planes(gpu, &["canvas", "next_canvas"])?;
    for name in ["dab", "next_dab"] {
        pass.args.set(name, &gpu.buffer(u64::from(PATCH * PATCH * PATCH_WORDS_PER_SAMPLE))?);
    }
    pass.run(gpu, "begin", COPY_COST)
}

/// A copy of the canvas as it is now.
fn snapshot(gpu: &mut dyn Commands, pass: &mut Pass) -> Result<Field> {
    let canvas = pass.write(gpu, "laid")?;
    pass.run(gpu, "finish", COPY_COST).map(|()| canvas)
}

/// Allocates as much as any replay could: it holds a cached canvas and the points of every stroke.
fn dry_run(gpu: &mut dyn Commands, pass: &mut Pass, strokes: &Strokes) -> Result<Field> {
    let points: usize = (0..strokes.count()).map(|index| strokes.get(index).points.len()).sum();
    pass.read(START, &gpu.field(pass.grid)?);
    pass.args.set("points", &gpu.buffer(list_words(2 * points))?);
    begin(gpu, pass)?;
    snapshot(gpu, pass)
}

fn replay(job: &mut Job<'_, '_>) -> Result<Field> {
    let (context, mut pass) = (job.context, job.pass("brush/strokes.wgsl")?);
    let (_, strokes) = context.param_of_type(ParamType::Strokes).expect("a brush kind has a list of strokes");
    let strokes = Strokes::read(strokes).map_err(Fault::new)?;
    if job.gpu.is_dry_run() {
        return dry_run(job.gpu, &mut pass, &strokes);
    }
    job.bind_need(&mut pass, START);
    job.bind_need(&mut pass, SHAPE);
    let mut pending = Vec::new();
    for mark in (0..strokes.count()).rev().flat_map(|index| marks(&strokes, index).rev()) {
        match job.memo.recall(hash(&strokes, mark)) {
            Some(canvas) if pending.is_empty() => return Ok(canvas),
            Some(canvas) => {
                pass.read(START, &canvas);
                break;
            }
            None => pending.push(mark),
        }
    }
    let first_stroke = pending.last().map_or(strokes.count(), |mark| mark.stroke);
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
    begin(gpu, &mut pass)?;
    for (left, &mark) in pending.iter().enumerate().rev() {
        let (stroke, start) = (strokes.get(mark.stroke), starts[mark.stroke - first_stroke]);
        let from = start + if matches!(stroke.tool, Tool::Stamp | Tool::Erode) { mark.points - 1 } else { 0 };
        for copy in &copies {
            pass.args.set("stroke.offset", [copy[0] * context.cell_m(pass.grid), -copy[1] * context.cell_m(pass.grid)]);
            apply(
                context,
                gpu,
                &mut pass,
                [0, 1].map(|axis| shift[axis] - copy[axis]),
                stroke,
                from,
                &points[from..start + mark.points],
            )?;
        }
        // The last stroke may still be growing, so the canvas before it is cached too.
        let is_whole = mark.points == stroke.points.len();
        if left == 0
            || (is_whole
                && (mark.stroke + 2 == strokes.count() || (mark.stroke + 1).is_multiple_of(CHECKPOINT_STROKES)))
        {
            let canvas = snapshot(gpu, &mut pass)?;
            // Work that is recorded but never sent would leave a cached canvas unwritten.
            gpu.submit()?;
            job.memo.keep(hash(&strokes, mark), canvas.clone());
            (job.progress)(1.0 - left as f32 / pending.len() as f32);
            if left == 0 {
                return Ok(canvas);
            }
        }
    }
    snapshot(gpu, &mut pass)
}

/// Applies `stroke` along `line`, which starts at the index `first` in the shader's list of points.
fn apply(
    context: NodeContext<'_>,
    gpu: &mut dyn Commands,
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
        pass.run_threads(gpu, "lift_patch", [PATCH; 2], EROSION_COST)?;
        for _ in 0..EROSION_STEPS {
            pass.run_threads(gpu, "erode_patch", [PATCH; 2], EROSION_COST)?;
            pass.advance(&["dab"]);
        }
    }
    pass.run_threads(gpu, "lay", window.size, STROKE_COST + line.len() as f64)?;
    pass.run_threads(gpu, "keep", window.size, COPY_COST)
}
