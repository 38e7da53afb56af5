//! Levels that are too large to solve whole, or that wrap, are solved in blocks and joined.
//!
//! A block is solved with a margin on every side. It fades in just past its west and north borders, within its
//! neighbours' margins, so that a tile which ends on a border needs nothing from the blocks beyond it.

use super::{Job, Need, Part};
use crate::gpu::Field;
use crate::{Grid, Result, World};

/// In a world that wraps, levels up to this one are a single block, with a margin of half the world past each seam.
const WRAPPED_WHOLE_CELLS: u32 = 256;
/// A block starts to fade in 1/n of the margin past its border.
const FADE_START_DIVISOR: i64 = 8;
/// The fade is 1/n of the margin long.
const FADE_LENGTH_DIVISOR: i64 = 2;
/// The ring through which rivers enter a block lies 1/n of the margin inside the solved area.
const RING_INSET_DIVISOR: i64 = 8;
/// Puts a side of that ring out of reach.
const FAR_AWAY: f64 = 1e9;
/// The cost of joining, in samples of a simple pass.
const JOIN_COST: f64 = 2.0;

impl World {
    /// The cells of the finest level that is solved whole. Finer levels take their inflow from it.
    pub(crate) fn whole_cells(&self) -> u32 {
        match (self.is_planet(), self.wraps()) {
            (true, _) => crate::world::sphere::MOST_CELLS,
            (_, true) => WRAPPED_WHOLE_CELLS.min(2 * self.block),
            _ => 2 * self.block,
        }
    }
}

/// How one level is cut into blocks.
#[derive(Debug, Clone, Copy)]
pub struct Blocks {
    cells: u32,
    axes: [Axis; 2],
}

/// The blocks along one axis. If the world wraps, the numbers of blocks and samples continue past both ends.
#[derive(Debug, Clone, Copy)]
struct Axis {
    /// The last sample. If the axis wraps, this is the first sample again.
    length: i64,
    wraps: bool,
    count: i64,
    side: i64,
    margin: i64,
}

/// The samples from `first` to `last`, on which the block `number` is the last one to have faded in.
#[derive(Clone, Copy)]
struct Span {
    number: i64,
    first: i64,
    last: i64,
}

impl Axis {
    fn border(&self, number: i64) -> i64 {
        number.div_euclid(self.count) * self.length + number.rem_euclid(self.count) * self.side
    }

    /// The last sample on which a block's weight is zero, and the length of its fade in samples.
    fn fade(&self, number: i64) -> (i64, i64) {
        let is_first = number == 0 && !self.wraps;
        if is_first {
            (-1, 1)
        } else {
            (self.border(number) + self.margin / FADE_START_DIVISOR, (self.margin / FADE_LENGTH_DIVISOR).max(1))
        }
    }

    fn clipped(&self, ends: [i64; 2]) -> [i64; 2] {
        ends.map(|end| if self.wraps { end } else { end.clamp(0, self.length) })
    }

    fn solved(&self, number: i64) -> [i64; 2] {
        self.clipped([self.border(number) - self.margin, self.border(number + 1) + self.margin])
    }

    fn kept(&self, number: i64) -> [i64; 2] {
        let (start, samples) = self.fade(number + 1);
        self.clipped([self.fade(number).0 + 1, start + samples - 1])
    }

    /// The number of a sample in a block's grid, which differs past a seam because grids have no negative numbers.
    fn in_grid(&self, number: i64, sample: i64) -> u32 {
        let first = self.solved(number)[0];
        (sample - first + if self.wraps { first.rem_euclid(self.length) } else { first }) as u32
    }

    fn spans(&self, first: u32, last: u32) -> Vec<Span> {
        let (first, last) = (i64::from(first), i64::from(last));
        let numbers = if self.wraps { -1..(last / self.length + 1) * self.count } else { 0..self.count };
        let span = |number| Span {
            number,
            first: first.max(self.fade(number).0 + 1),
            last: last.min(self.fade(number + 1).0),
        };
        numbers.map(span).filter(|span| span.first <= span.last).collect()
    }

    /// The part of `span` to which the previous block still contributes, if any, and the whole of `span`.
    fn sources(&self, span: Span) -> [Option<Span>; 2] {
        let (start, samples) = self.fade(span.number);
        let before = Span { number: span.number - 1, last: span.last.min(start + samples - 1), ..span };
        [Some(before).filter(|before| before.first <= before.last), Some(span)]
    }
}

impl Blocks {
    /// `None` if the level is solved whole, as levels up to `whole_cells` are unless the world wraps.
    pub fn of(world: &World, cells: u32, whole_cells: u32) -> Option<Self> {
        let (is_whole, period, last) = (cells <= whole_cells, world.period(cells), world.whole(cells).last());
        let axes = [0, 1].map(|axis| {
            let wraps = period[axis] > 0;
            let length = i64::from(if wraps { period[axis] } else { last[axis] });
            let margin = i64::from(if is_whole { WRAPPED_WHOLE_CELLS / 2 } else { world.block_margin });
            let (margin, side) = (margin.min(length / 2), if is_whole { length } else { world.block.into() });
            // The last block absorbs a remainder that would be narrower than the margin.
            Axis { length, wraps, count: ((length - margin + side - 1) / side).max(1), side, margin }
        });
        (!is_whole || world.wraps()).then_some(Self { cells, axes })
    }

    fn grid(&self, numbers: [i64; 2], ends: [[i64; 2]; 2]) -> Grid {
        let corner = |end: usize| [0, 1].map(|axis| self.axes[axis].in_grid(numbers[axis], ends[axis][end]));
        Grid::between(self.cells, corner(0), corner(1))
    }

    fn grid_by(&self, block: [u32; 2], ends: fn(&Axis, i64) -> [i64; 2]) -> Grid {
        self.grid(block.map(i64::from), [0, 1].map(|axis| ends(&self.axes[axis], block[axis].into())))
    }

    /// A block with its margin.
    pub fn solved(&self, block: [u32; 2]) -> Grid {
        self.grid_by(block, Axis::solved)
    }

    /// The samples to which a block contributes.
    pub fn kept(&self, block: [u32; 2]) -> Grid {
        self.grid_by(block, Axis::kept)
    }

    /// The world's column and row of the first sample that is solved. Past a seam they are negative.
    pub fn corner(&self, block: [u32; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.axes[axis].solved(block[axis].into())[0] as f64)
    }

    /// The first and last sample of the box within which a block finds its own rivers, on a level `ratio` times as
    /// fine. The box lies a little inside the solved area, and is open at the world's edge.
    pub fn ring(&self, block: [u32; 2], ratio: f64) -> [[f64; 2]; 2] {
        let end = |axis: &Axis, number: u32, side: usize| {
            let (end, inwards) = (axis.solved(number.into())[side], if side == 0 { 1.0 } else { -1.0 });
            let inside =
                ((inwards * end as f64 + (axis.margin / RING_INSET_DIVISOR).max(1) as f64) * ratio).ceil() * inwards;
            if axis.wraps || end != [0, axis.length][side] { inside } else { -FAR_AWAY * inwards }
        };
        [0, 1].map(|side| [0, 1].map(|axis| end(&self.axes[axis], block[axis], side)))
    }

    /// Each region of `grid`, with its needs from the blocks to its north-west, north and west, and from its own block.
    fn regions(&self, plane: usize, grid: Grid) -> Vec<([Span; 2], [Option<Need>; 4])> {
        let [columns, rows] = [0, 1].map(|axis| self.axes[axis].spans(grid.origin[axis], grid.last()[axis]));
        let need = |spans: [Span; 2]| {
            let block = [0, 1].map(|axis| spans[axis].number.rem_euclid(self.axes[axis].count) as u32);
            let grid = self.grid(spans.map(|span| span.number), spans.map(|span| [span.first, span.last]));
            Need::own(Part::BlockPlane(block, plane), grid)
        };
        let region = |across: Span, down: Span| {
            let (columns, rows) = (self.axes[0].sources(across), self.axes[1].sources(down));
            ([across, down], [0, 1, 2, 3].map(|corner| Some(need([columns[corner % 2]?, rows[corner / 2]?]))))
        };
        rows.iter().flat_map(|down| columns.iter().map(|across| region(*across, *down))).collect()
    }

    pub fn needs(&self, plane: usize, grid: Grid) -> Vec<Need> {
        self.regions(plane, grid).into_iter().flat_map(|(_, needs)| needs).flatten().collect()
    }

    pub fn join(&self, job: &mut Job<'_, '_>, plane: usize, is_categorical: bool) -> Result<Field> {
        let (mut pass, joined) = (job.pass("join.wgsl")?, job.gpu.field(job.grid)?);
        pass.args.set("joined", &joined);
        pass.args.set("region.is_sharp", u32::from(is_categorical));
        for (spans, needs) in self.regions(plane, job.grid) {
            let args = &mut pass.args;
            for (name, need) in ["north_west", "north", "west", "own"].into_iter().zip(&needs) {
                let wanted = need.as_ref().or(needs[3].as_ref()).map(|need| (need.part, need.grid));
                let given = job.given.iter().find(|(need, _)| Some((need.part, need.grid)) == wanted);
                let (need, fields) = given.expect("every block that a region reads was asked for");
                args.set(name, &fields[0]);
                args.set(
                    &format!("region.in_{name}"),
                    [0, 1].map(|axis| need.grid.origin[axis] - fields[0].grid().origin[axis]),
                );
            }
            let (size, fades) = (
                spans.map(|span| (span.last - span.first + 1) as u32),
                [0, 1].map(|axis| self.axes[axis].fade(spans[axis].number)),
            );
            args.set("region.size", size);
            args.set("region.in_joined", [0, 1].map(|axis| spans[axis].first as u32 - job.grid.origin[axis]));
            args.set("region.faded", [0, 1].map(|axis| (spans[axis].first - fades[axis].0) as u32));
            args.set("region.fade", fades.map(|(_, samples)| samples as u32));
            pass.run_threads(job.gpu, "join", size, JOIN_COST)?;
        }
        Ok(joined)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Wrap;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn regions_cover_a_level_once_and_take_only_what_blocks_keep(
            cells in 1u32..200, height in 1.0..1000.0, margin in 4u32..=8, wrap in 0usize..3,
        ) {
            let wrap = Wrap::NAMES[wrap].1;
            let world = World { wrap, block: 16, block_margin: margin, ..World::new([1000.0, height], 2) };
            let Some(blocks) = Blocks::of(&world, cells, world.whole_cells()) else { return Ok(()) };
            let regions = blocks.regions(0, world.whole(cells));
            let covered = regions.iter().map(|(spans, _)| spans.iter().map(|span| span.last - span.first + 1).product::<i64>());
            prop_assert_eq!(covered.sum::<i64>() as u64, world.whole(cells).samples());
            for need in blocks.needs(0, world.whole(cells)) {
                let Part::BlockPlane(block, _) = need.part else { unreachable!() };
                prop_assert!(blocks.kept(block).contains(&need.grid) && blocks.solved(block).contains(&blocks.kept(block)));
            }
        }
    }
}
