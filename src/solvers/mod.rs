//! The drivers of node kinds: what each needs of its inputs, and the passes that it runs.

mod blocks;
mod blur;
mod brush;
mod bypass;
mod channels;
mod codegen;
mod erode;
mod frozen;
mod import;
pub mod journal;
mod levels;
mod libraries;
mod multigrid;
mod pass;
mod placed;
mod pointwise;
mod routing;
mod seams;
mod segments;
mod sketch;
pub mod stepped;
mod thermal;
mod transform;
mod water;
mod weights;

use std::collections::HashMap;

pub use blocks::Blocks;
pub use import::{Imported, Land, Placement};
pub use pointwise::check_shader;

use crate::catalog::{Body, PortType};
use crate::drawing::Curve;
use crate::gpu::{Buffer, Field, Recorder};
use crate::graph::{Resolved, Seeding};
use crate::{Fault, Grid, Result, Value, World};

/// Level 257 is what a node sees of the whole world.
const OVERVIEW_CELLS: u32 = 256;

/// Something that a node computes. Outputs sort first, because they may ask for the state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Output(usize),
    /// One field of the state of a level that is solved in blocks, on any window.
    Plane(usize),
    /// One field of the block in this column and row.
    BlockPlane([u32; 2], usize),
    /// All the fields of a block.
    Block([u32; 2]),
    /// A solver's hidden fields, on the whole of one level.
    State,
}

/// A window of an input, or of the node's own state, that a part is made from.
#[derive(Debug, Clone)]
pub struct Need {
    /// What the shader calls it.
    pub name: String,
    /// The input's position in the kind. None is the node's own `part`: on any level for an
    /// output, and on a coarser one for a state.
    pub input: Option<usize>,
    pub part: Part,
    pub grid: Grid,
}

/// The driver of a kind. A window of any part must equal the same samples of the whole, to the bit.
pub trait Solver: Sync {
    fn needs(&self, site: Site<'_>, part: Part, grid: Grid) -> Vec<Need>;

    /// The part's fields on the job's grid: one for each plane of an output, any number for a state.
    fn run(&self, job: &mut Job<'_, '_>) -> Result<Vec<Field>>;

    /// The cells of the one lattice that the node works on whatever is asked of it, if there is
    /// one. This is the only way in which the build's resolution may shape a result.
    fn own_lattice(&self, _site: Site<'_>) -> Option<u32> {
        None
    }

    /// Whether the node adds no detail finer than its own lattice.
    fn is_single_scale(&self) -> bool {
        false
    }

    /// If its state can be solved in blocks, the cells of the finest level on which it is not.
    fn whole_cells(&self, _site: Site<'_>) -> Option<u32> {
        None
    }

    /// Whether a field of its state has no mean, so that blocks must not be cross-faded in it.
    fn is_sharp(&self, _site: Site<'_>, _plane: usize) -> bool {
        false
    }

    /// No fewer than the planes of the job's size that it holds at once, with its result but not its needs.
    fn planes(&self, site: Site<'_>, part: Part) -> u64 {
        let Part::Output(output) = part else { return 40 };
        site.node.port_type(output).planes().max(4) as u64
    }
}

/// What a step takes: what its solver says, or the pieces that it is joined from.
pub fn needs(site: Site<'_>, part: Part, grid: Grid) -> Vec<Need> {
    match (part, site.blocks(grid.cells)) {
        (Part::Output(_), _) if !site.world.whole(grid.cells).contains(&grid) => seams::needs(site.world, part, grid),
        (Part::Plane(plane), Some(blocks)) => blocks.needs(plane, grid),
        (Part::Block(block), Some(blocks)) => for_node(site.node).needs(site, part, blocks.solved(block)),
        _ => for_node(site.node).needs(site, part, grid),
    }
}

pub fn run(job: &mut Job<'_, '_>) -> Result<Vec<Field>> {
    let (site, grid, solver) = (job.site, job.grid, for_node(job.site.node));
    match (job.part, site.blocks(grid.cells)) {
        (Part::Output(_), _) if !site.world.whole(grid.cells).contains(&grid) => seams::join(job),
        (Part::Plane(plane), Some(blocks)) => Ok(vec![blocks.join(job, plane, solver.is_sharp(site, plane))?]),
        (Part::Block(block), Some(blocks)) => {
            job.grid = blocks.solved(block);
            let solved = solver.run(job)?;
            let keep =
                |field: Field| job.gpu.field(grid).inspect(|kept| job.gpu.paste(&field, grid, kept, grid.origin));
            solved.into_iter().map(keep).collect()
        }
        _ => solver.run(job),
    }
}

/// Upper bounds on the GPU memory that a step takes while it runs, and on that of its result.
pub fn bytes(site: Site<'_>, part: Part, grid: Grid) -> [u64; 2] {
    /// No state has more fields.
    const STATE_PLANES: u64 = 9;
    let (plane, planes) = (4 * grid.samples(), || for_node(site.node).planes(site, part));
    match (part, site.blocks(grid.cells)) {
        (Part::Plane(_) | Part::BlockPlane(..), _) => [plane; 2],
        (Part::Block(block), Some(blocks)) => [4 * blocks.solved(block).samples() * planes(), STATE_PLANES * plane],
        (Part::Output(output), _) => {
            let kept = match site.node.port_type(output) {
                PortType::Weights => site.node.kind.outputs.len() + 2,
                PortType::Channels => 4,
                other => other.planes(),
            };
            [plane * planes().max(kept as u64 + 2), plane * kept as u64]
        }
        _ => [plane * planes(), STATE_PLANES * plane],
    }
}

pub fn for_node(node: &Resolved) -> &'static dyn Solver {
    if node.frozen_file().is_some() {
        return &frozen::Frozen;
    }
    // A node that passes wires on is asked for an output only if it has nothing to pass.
    if node.bypassed || node.kind.passes_on() {
        return &bypass::Bypass;
    }
    if let Some(stepped) = stepped::of(node) {
        return stepped;
    }
    let kind = &node.kind;
    let Body::Solver(name) = &kind.body else { return &pointwise::Pointwise };
    match name.as_str() {
        "blur" => &blur::Blur,
        "brush" => &brush::Brush,
        "carve" => &placed::Carve,
        "distance" => &water::DISTANCE,
        "flatten" => &placed::Flatten,
        "grow_shrink" => &water::GROW_SHRINK,
        "sketch" => &sketch::Sketch,
        "stamp" => &placed::Stamp,
        "pack_channels" => &channels::Pack,
        "split" => &channels::Split,
        "weights" => &weights::Weights,
        "drain" => &water::DRAIN,
        "erode" => &erode::Erode,
        "flow" => &water::FLOW,
        "lakes" => &water::LAKES,
        "rivers" => &water::RIVERS,
        "sea" => &water::SEA,
        "wetness" => &water::WETNESS,
        "import" => &import::Import,
        "thermal" => &thermal::Thermal,
        "transform" => &transform::Transform,
        _ => unreachable!("the manifest of {} names no solver that can run", kind.name),
    }
}

/// A node in its world.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub world: &'a World,
    pub node: &'a Resolved,
}

impl Site<'_> {
    /// A number parameter, unless it is `"auto"`.
    pub fn optional(&self, name: &str) -> Option<f64> {
        self.node.value(name).number()
    }

    pub fn number(&self, name: &str) -> f64 {
        self.optional(name).unwrap_or_default()
    }

    pub fn flag(&self, name: &str) -> bool {
        *self.node.value(name) == Value::Bool(true)
    }

    pub fn choice(&self, name: &str) -> &str {
        self.node.value(name).text().unwrap_or_default()
    }

    fn curves(&self) -> Result<Vec<Curve>> {
        Ok(Curve::list(self.node.value("curves")).map_err(Fault::new)?)
    }

    /// The world's seed mixed with a node's own.
    pub fn mixed_seed(&self, own: &Value) -> u32 {
        let Seeding { world, shift } = self.node.seeding;
        let words = [world, (own.number().unwrap_or_default() as u32).wrapping_add(shift).into()].map(u64::to_le_bytes);
        let [a, b, c, d, ..] = *blake3::hash(words.as_flattened()).as_bytes();
        u32::from_le_bytes([a, b, c, d])
    }

    fn cell_m(&self, grid: Grid) -> f64 {
        self.world.cell_m(grid.cells)
    }

    fn overview(&self) -> Grid {
        self.world.whole(OVERVIEW_CELLS.min(self.world.resolution - 1))
    }

    /// A window of the input `name`. The need is dropped if nothing is wired there.
    fn input(&self, name: &str, grid: Grid) -> Option<Need> {
        let input = self.node.kind.input(name).filter(|&input| self.node.inputs[input].is_some())?;
        Some(Need { name: name.to_owned(), input: Some(input), part: Part::State, grid })
    }

    fn inputs(&self, names: &[&str], grid: Grid) -> Vec<Need> {
        names.iter().filter_map(|name| self.input(name, grid)).collect()
    }

    /// Every wired input on `grid`. A block that is wider than a world that wraps needs each sample only once.
    fn all_inputs(&self, grid: Grid) -> Vec<Need> {
        let grid = self.world.window_under(grid, grid.cells, 0.0);
        self.node.kind.inputs.iter().filter_map(|input| self.input(&input.name, grid)).collect()
    }

    /// How the node's state is cut up on the lattice with `cells`, unless it is solved whole.
    pub fn blocks(&self, cells: u32) -> Option<Blocks> {
        Blocks::of(self.world, cells, for_node(self.node).whole_cells(*self)?)
    }

    /// The node's own state, of which the `planes` are read within `window`.
    fn state(&self, name: &str, planes: impl IntoIterator<Item = usize>, window: Grid) -> Vec<Need> {
        let parts = match self.blocks(window.cells) {
            Some(_) => planes.into_iter().map(Part::Plane).collect(),
            None => vec![Part::State],
        };
        parts.into_iter().map(|part| Need::own(part, window).named(name)).collect()
    }

    /// The window of the lattice with `cells` from which the samples of `grid` are resampled.
    fn under(&self, grid: Grid, cells: u32) -> Grid {
        const TAPS: f64 = 4.0;
        if cells > 2 * grid.cells { self.world.whole(cells) } else { self.world.window_under(grid, cells, TAPS) }
    }
}

impl Need {
    fn own(part: Part, grid: Grid) -> Self {
        Self { name: "state".to_owned(), input: None, part, grid }
    }

    fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }
}

/// A cache of a node's results on one lattice that lasts while its strokes change.
pub trait Memo {
    fn recall(&self, strokes: blake3::Hash) -> Option<Field>;
    fn keep(&self, strokes: blake3::Hash, canvas: Field);
}

/// For a job that has no strokes.
impl Memo for () {
    fn recall(&self, _: blake3::Hash) -> Option<Field> {
        None
    }

    fn keep(&self, _: blake3::Hash, _: Field) {}
}

/// One part of one node on one grid, with all that it needs at hand.
pub struct Job<'a, 'r> {
    pub site: Site<'a>,
    pub part: Part,
    pub grid: Grid,
    pub gpu: &'a mut Recorder<'r>,
    /// Each need with its fields, which may hold more than the window asked for.
    pub given: Vec<(&'a Need, Vec<Field>)>,
    /// The node's files, by parameter.
    pub files: &'a HashMap<String, Imported>,
    /// The journal, and the first word of this job's record in it.
    pub journal: (&'a Buffer, u32),
    pub memo: &'a dyn Memo,
    /// Takes the share of the job that is done.
    pub progress: &'a dyn Fn(f32),
}

impl Job<'_, '_> {
    /// A field of the state that was asked for as `name`, and the window of it that may be read.
    fn plane(&self, name: &str, index: usize) -> Option<(Field, Grid)> {
        self.given.iter().filter(|(need, _)| need.name == name).find_map(|(need, fields)| match need.part {
            Part::Plane(plane) => (plane == index).then(|| (fields[0].clone(), need.grid)),
            _ => Some((fields.get(index)?.clone(), need.grid)),
        })
    }

    /// A field of the state, filtered down until it is at most twice as fine as the job's grid.
    fn state_to_read(&mut self, index: usize) -> Result<(Field, Grid)> {
        let (mut state, mut window) = self.plane("state", index).expect("an output asks for the state that it reads");
        while window.cells > self.grid.cells * 2 {
            let mut halve = self.pointwise("simulation/state.wgsl", self.site.world.whole(window.cells / 2), false)?;
            halve.read_state("state", &(state, window));
            window = halve.grid;
            state = halve.draw(self.gpu, 8.0)?;
        }
        Ok((state, window))
    }

    /// The block that is being solved, if the job is one.
    fn block(&self) -> Option<(Blocks, [u32; 2])> {
        let Part::Block(block) = self.part else { return None };
        Some((self.site.blocks(self.grid.cells)?, block))
    }

    /// The world's column and row of the sample that the job's shaders call (0, 0).
    fn shift(&self) -> [f64; 2] {
        self.block().map_or([0.0; 2], |(blocks, block)| blocks.corner(block))
    }

    /// The fields of the need called `name`; none if there was no such need.
    fn given(&self, name: &str) -> &[Field] {
        self.given.iter().find(|(need, _)| need.name == name).map_or(&[], |(_, fields)| fields)
    }
}
