//! The scatter exporter: Poisson-disc points, thinned by a mask, and written with the terrain's height and normal.

use std::io;
use std::path::PathBuf;

use glam::{DVec2, Vec3};
use rayon::prelude::*;

use super::Exporter;
use crate::build::chunks::Channels;
use crate::build::output::ExportOutput;
use crate::build::tile::{self, Tile, TileBounds};
use crate::build::{Export, SharedByTiles, paths};
use crate::formats::{self, Raster, Sink};
use crate::graph::{Program, Resolved, Wire};
use crate::solvers::NodeContext;
use crate::{Control, Engine, Fault, Grid, Result, World};

/// The lattice of candidates takes 8 bytes a cell, and about a quarter of the cells keep a point.
const MAX_CELLS: f64 = 2e8;
/// How often each cell is tried. More would add only a few points in a hundred.
const ROUNDS: u64 = 4;
/// No point stands where one of these inputs is above this. That keeps it about a cell clear of a road or a river.
const KEPT_OFF: [&str; 2] = ["water", "built"];
const FAINTEST_MASK: f64 = 0.02;
const COLUMNS: [&str; 8] = ["x", "y", "z", "nx", "ny", "nz", "rotation", "scale"];

/// A grid whose cells are so small that each contains at most one point. A point is stored as a fraction of its cell.
pub struct Lattice {
    size: [usize; 2],
    cell_m: f64,
    seed: u64,
    points: Vec<[f32; 2]>,
}

const EMPTY: [f32; 2] = [-1e3; 2];

fn lattice_size(world: &World, spacing_m: f64) -> [f64; 2] {
    world.size.map(|side| (side / spacing_m * 2f64.sqrt()).ceil())
}

impl Lattice {
    /// Two random numbers in [0, 1). Each `purpose` gives a cell independent numbers.
    fn random(&self, cell: [usize; 2], purpose: u64) -> [f32; 2] {
        let scramble = |bits: u64| {
            let bits = (bits ^ (bits >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let bits = (bits ^ (bits >> 29)).wrapping_mul(0xd6e8_feb8_6659_fd93);
            bits ^ (bits >> 32)
        };
        let bits = scramble(scramble(self.seed << 8 | purpose) ^ ((cell[1] as u64) << 32 | cell[0] as u64));
        [bits >> 40, bits & 0xff_ffff].map(|part| part as f32 / 16_777_216.0)
    }

    /// Dart throwing: a random point for an empty cell, unless it lands too near another point.
    fn throw(&self, [x, y]: [usize; 2], round: u64) -> Option<[f32; 2]> {
        let dart = (self.points[y * self.size[0] + x] == EMPTY).then(|| self.random([x, y], round))?;
        let near = |at: usize, count: usize| at.saturating_sub(2)..(at + 3).min(count);
        let is_clear = |column: usize, row: usize| {
            let other = self.points[row * self.size[0] + column];
            let steps = [column as isize - x as isize, row as isize - y as isize];
            (0..2).map(|axis| (steps[axis] as f32 + other[axis] - dart[axis]).powi(2)).sum::<f32>() >= 2.0
        };
        near(y, self.size[1]).all(|row| near(x, self.size[0]).all(|column| is_clear(column, row))).then_some(dart)
    }

    /// Points in cells that are three apart cannot conflict, so a ninth of the cells are tried in parallel.
    fn new(world: &World, spacing_m: f64, seed: u32, control: &Control) -> Result<Self> {
        let size = lattice_size(world, spacing_m).map(|cells| cells as usize);
        let mut lattice =
            Self { size, cell_m: spacing_m / 2f64.sqrt(), seed: seed.into(), points: vec![EMPTY; size[0] * size[1]] };
        for (round, phase) in (0..ROUNDS).flat_map(|round| (0..9).map(move |phase| (round, phase))) {
            control.check()?;
            let known = &lattice;
            let row = |y: usize| {
                (phase % 3..size[0])
                    .step_by(3)
                    .filter_map(move |x| Some((y * size[0] + x, known.throw([x, y], round)?)))
            };
            let landed: Vec<_> = (phase / 3..size[1]).into_par_iter().step_by(3).flat_map_iter(row).collect();
            landed.into_iter().for_each(|(index, dart)| lattice.points[index] = dart);
        }
        Ok(lattice)
    }

    /// The points from `low` up to `high`, each with its cell. Positions are in metres east and south of the world's
    /// north-west corner.
    fn positions(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = ([usize; 2], DVec2)> {
        let cells = move |axis: usize| {
            (low[axis] / self.cell_m) as usize..((high[axis] / self.cell_m + 1.0) as usize).min(self.size[axis])
        };
        let placed = cells(1).flat_map(move |y| cells(0).map(move |x| [x, y])).filter_map(|cell| {
            let point = Some(self.points[cell[1] * self.size[0] + cell[0]]).filter(|point| *point != EMPTY)?;
            Some((cell, DVec2::from([0, 1].map(|axis| (cell[axis] as f64 + f64::from(point[axis])) * self.cell_m))))
        });
        placed.filter(move |(_, position)| position.cmpge(low).all() && position.cmplt(high).all())
    }
}

/// The four samples around a position, which is given in samples, with their bilinear weights.
fn corners(size: [u32; 2], position: DVec2) -> [([u32; 2], f32); 4] {
    let first = [0, 1].map(|axis| (position[axis] as u32).min(size[axis] - 2));
    let fraction = [0, 1].map(|axis| (position[axis] - f64::from(first[axis])).min(1.0) as f32);
    [[0, 0], [1, 0], [0, 1], [1, 1]].map(|step| {
        let weight = |axis: usize| if step[axis] == 1 { fraction[axis] } else { 1.0 - fraction[axis] };
        ([first[0] + step[0], first[1] + step[1]], weight(0) * weight(1))
    })
}

/// Writes the points as CSV or JSON, and returns their number.
pub fn write(out: &mut dyn Sink, points: impl Iterator<Item = Point>, is_json: bool) -> io::Result<usize> {
    write!(out, "{}", if is_json { "[".to_owned() } else { COLUMNS.join(",") })?;
    let mut count = 0;
    for Point { position: [x, y, z], normal: [nx, ny, nz], rotation, scale } in points {
        let point = [x, y, z, nx, ny, nz, rotation, scale];
        let numbers = point.iter().zip([3, 3, 3, 4, 4, 4, 1, 3]).map(|(number, digits)| format!("{number:.digits$}"));
        if is_json {
            let fields: Vec<_> =
                COLUMNS.iter().zip(numbers).map(|(name, number)| format!("\"{name}\": {number}")).collect();
            write!(out, "{}\n{{{}}}", if count == 0 { "" } else { "," }, fields.join(", "))?;
        } else {
            write!(out, "\n{}", numbers.collect::<Vec<_>>().join(","))?;
        }
        count += 1;
    }
    writeln!(out, "{}", if is_json { "\n]" } else { "" }).map(|()| count)
}

/// One point of a `scatter` node.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// Metres east and north of the world's centre, and the terrain's height.
    pub position: [f64; 3],
    /// The terrain's normal: east, north and up.
    pub normal: [f64; 3],
    /// A random turn about the vertical, in degrees.
    pub rotation: f64,
    /// A random scale.
    pub scale: f64,
}

/// The points of one `scatter` node in one tile.
#[derive(Clone, Copy)]
pub struct Scatter<'a> {
    pub context: NodeContext<'a>,
    tile: Tile,
    window: Grid,
    /// The window with a margin, and the world's column and row of its first sample.
    grid: Grid,
    corner: DVec2,
}

impl<'a> Scatter<'a> {
    pub fn new(world: &'a World, node: &'a Resolved, tile: Tile) -> Result<Self> {
        let window = tile.of(world.grid(world.resolution)).map_err(|fault| fault.nested_in(&node.place))?;
        let (grid, inset) = tile::widened(world, window, 2, world.whole(world.resolution - 1));
        let corner = DVec2::from([0, 1].map(|axis| f64::from(window.origin[axis]) - f64::from(inset[axis])));
        Ok(Self { context: NodeContext::new(world, node), tile, window, grid, corner })
    }

    pub fn requests(&self) -> impl Iterator<Item = (Wire, Grid)> {
        self.context.node.inputs.iter().flatten().map(|wire| (*wire, self.grid))
    }

    /// The candidates in the whole world, which all tiles share.
    pub fn lattice(&self, control: &Control) -> Result<Lattice> {
        let context = self.context;
        Lattice::new(context.world, context.number("spacing"), context.mixed_seed(context.node.value("seed")), control)
    }

    /// Takes the results of its [`requests`](Self::requests) from the front of `inputs`.
    pub fn points<'s>(
        &'s self,
        lattice: &'s Lattice,
        inputs: &mut dyn Iterator<Item = Channels>,
    ) -> impl Iterator<Item = Point> + use<'a, 's> {
        let (context @ NodeContext { world, node, .. }, Self { tile, window, grid, corner, .. }) =
            (self.context, *self);
        let wired = node.kind.inputs.iter().zip(&node.inputs).filter(|(_, wire)| wire.is_some());
        let maps: Vec<_> =
            wired.zip(inputs).map(|((input, _), map)| (input.name.as_str(), map.into_rasters().remove(0))).collect();
        let (cell_m, [min_scale, max_scale]) =
            (world.cell_m(grid.cells), node.value("scale").pair().unwrap_or_default());
        let (sea, density) =
            (world.sea_level.filter(|_| !context.flag("under_sea")).unwrap_or(f64::MIN), context.number("density"));
        let point = move |(cell, position): ([usize; 2], DVec2)| {
            let (land, around) = (&maps[0].1, corners(grid.size, position / cell_m - corner));
            let read = |name: &str| {
                let (_, raster) = maps.iter().find(|(known, _)| *known == name)?;
                Some(f64::from(around.iter().map(|([x, y], fraction)| raster.at(*x, *y) * fraction).sum::<f32>()))
            };
            let ([chance, turn], [size, _]) =
                (lattice.random(cell, ROUNDS).map(f64::from), lattice.random(cell, ROUNDS + 1));
            let is_free = || KEPT_OFF.iter().all(|mask| read(mask).is_none_or(|cover| cover <= FAINTEST_MASK));
            let height = read("height")
                .filter(|height| chance < density * read("density").unwrap_or(1.0) && *height > sea && is_free())?;
            let normals = around.iter().map(|([x, y], fraction)| land.normal(*x, *y, [cell_m; 2]) * fraction);
            Some(Point {
                position: [position.x - world.size[0] / 2.0, world.size[1] / 2.0 - position.y, height],
                normal: normals.sum::<Vec3>().normalize_or(Vec3::Z).as_dvec3().into(),
                rotation: turn * 360.0,
                scale: min_scale + (max_scale - min_scale) * f64::from(size),
            })
        };
        let is_last = |axis: usize| tile.index[axis] + 1 == tile.count[axis];
        let high =
            [0, 1].map(|axis| if is_last(axis) { world.size[axis] } else { f64::from(window.last()[axis]) * cell_m });
        lattice.positions(DVec2::from(window.origin.map(f64::from)) * cell_m, high.into()).filter_map(point)
    }
}

pub fn is_scatter(node: &Resolved) -> bool {
    super::of_kind(&node.kind).is_some_and(|exporter| exporter.scatters_points())
}

/// The `scatter` nodes that write points on the terrain `land`.
pub fn nodes_on(program: &Program, land: Wire) -> impl Iterator<Item = &Resolved> {
    let land = Some(program.real(land));
    program.nodes.iter().filter(|node| is_scatter(node)).filter(move |node| node.is_written() && node.inputs[0] == land)
}

/// About how many points a world has at this spacing, before any are thinned out.
pub fn most_points(world: &World, spacing_m: f64) -> f64 {
    lattice_size(world, spacing_m).iter().product::<f64>() / 4.0
}

/// The points that `node` would write if the world had this resolution.
pub fn points_at(
    engine: &mut Engine,
    program: &Program,
    node: &Resolved,
    resolution: u32,
    control: &Control,
) -> Result<Vec<Point>> {
    let world = World { resolution, ..program.world };
    let scatter = Scatter::new(&world, node, Tile::WHOLE)?;
    let requests: Vec<_> = scatter.requests().collect();
    let mut maps: Vec<_> = requests.iter().map(|_| Channels::InMemory(Vec::new())).collect();
    engine.run_each(program, &requests, control, &mut |recorder, target, fields| {
        let samples = recorder.download(&fields[0], scatter.grid)?;
        maps[target] = Channels::InMemory(vec![Raster { size: scatter.grid.size, samples }]);
        Ok(())
    })?;
    Ok(scatter.points(&scatter.lattice(control)?, &mut maps.into_iter()).collect())
}

pub struct ScatterExporter;

impl Exporter for ScatterExporter {
    fn files(&self, program: &Program, node: &Resolved) -> Result<Vec<PathBuf>, Fault> {
        let (path, context) = (paths::destination(node)?, NodeContext::new(&program.world, node));
        if !["csv", "json"].contains(&&*formats::ending(&path)) {
            return Err(node.fault_in("path", "a list of points must be named .csv or .json"));
        }
        if lattice_size(context.world, context.number("spacing")).iter().product::<f64>() > MAX_CELLS {
            return Err(node.fault_in(
                "spacing",
                "this world would hold too many points, past the limit of about 50 million; increase the spacing",
            ));
        }
        Ok(vec![path])
    }

    fn plan<'a>(
        &self,
        program: &'a Program,
        node: &'a Resolved,
        tile: Tile,
        shared: &'a SharedByTiles,
    ) -> Result<Export<'a>> {
        let (world, path) = (&program.world, tile.name(&paths::destination(node)?));
        let scatter = Scatter::new(world, node, tile)?;
        let Grid { origin, size, cells } = scatter.window;
        let (bounds, requests) =
            (TileBounds { origin, size, cell: [world.cell_m(cells); 2] }, scatter.requests().collect());
        let write = move |inputs: Vec<Channels>, output: &mut ExportOutput<'_>| {
            let points =
                scatter.points(shared.get_or_compute(|| scatter.lattice(output.control))?, &mut inputs.into_iter());
            let (is_json, mut count) = (formats::ending(&path) == "json", 0);
            output.file(&path, |out| write(out, points, is_json).map(|written| count = written))?;
            output.notes.push(format!("{count} points"));
            Ok(())
        };
        Ok(Export { node, bounds, requests, needs_extremes_of: None, convert: None, write: Box::new(write) })
    }

    fn scatters_points(&self) -> bool {
        true
    }
}
