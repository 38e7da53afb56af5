//! Places tiles by the numbers in their names, reading those in whichever order makes the edges match.

use std::collections::BTreeMap;
use std::path::Path;

use crate::formats::Raster;
use crate::formats::read::source::Part;
use crate::formats::read::{Heights, Reading};
use crate::{Fault, Result};

/// Another order is used only if the steps at its seams are at most this fraction of the usual order's.
const MAX_MISMATCH_RATIO: f64 = 0.5;

type Placed<'a> = BTreeMap<[i64; 2], &'a Raster>;

/// The column and row in `land_x2_y5` or `land_y5_x2`, or else a name's last two numbers.
fn index_of(path: &Path) -> Option<[i64; 2]> {
    let stem =
        path.file_stem()?.to_string_lossy().to_lowercase().replace("-x", "_x").replace("-y", "_y").replace("-z", "_z");
    let marked = |letter| stem.rsplit(['_', '.', ' ']).find_map(|word| word.strip_prefix(letter)?.parse::<i32>().ok());
    let last_two = || {
        // A hyphen is a sign only after an underscore.
        let signed = stem.replace('-', " ").replace("_ ", "_-");
        let words = signed.rsplit(|letter: char| !letter.is_ascii_digit() && letter != '-');
        let mut numbers = words.filter_map(|digits| digits.parse::<i32>().ok());
        numbers.next().zip(numbers.next()).map(|(row, column)| (column, row))
    };
    let (column, row) = marked('x').zip(marked('y').or_else(|| marked('z'))).or_else(last_two)?;
    Some([column.into(), row.into()])
}

/// The pairs of samples that face each other across every seam, leaving out voids.
fn seams<'a>(tiles: &'a Placed<'_>) -> impl Iterator<Item = [f32; 2]> + 'a {
    let of_tile = |(&[column, row], &tile): (&[i64; 2], &'a &Raster)| {
        let ([width, height], next) = (tile.size, |index| tiles.get(&index).into_iter());
        let east =
            move |next: &'a &Raster| (0..height.min(next.size[1])).map(move |y| [tile.at(width - 1, y), next.at(0, y)]);
        let south =
            move |next: &'a &Raster| (0..width.min(next.size[0])).map(move |x| [tile.at(x, height - 1), next.at(x, 0)]);
        next([column + 1, row]).flat_map(east).chain(next([column, row + 1]).flat_map(south))
    };
    tiles.iter().flat_map(of_tile).filter(|pair| pair.iter().all(|sample| sample.is_finite()))
}

/// Where each tile starts along one axis. Columns may differ in width and rows in height, but the tiles within one
/// column or row must agree. The error is the index of a tile that does not.
fn starts_along(axis: usize, indices: &[[i64; 2]], tiles: &[Heights], is_shared: bool) -> Result<Vec<i64>, usize> {
    let mut steps = BTreeMap::new();
    for (position, (index, tile)) in indices.iter().zip(tiles).enumerate() {
        let step = i64::from(tile.raster.size[axis]) - i64::from(is_shared);
        if *steps.entry(index[axis]).or_insert(step) != step {
            return Err(position);
        }
    }
    // A column or row that is missing is taken to be as wide as the widest.
    let (widest, mut starts, mut next) = (steps.values().copied().max().unwrap_or(0), BTreeMap::new(), None);
    for (index, step) in steps {
        let start = next.map_or(0, |(expected, start)| start + (index - expected) * widest);
        starts.insert(index, start);
        next = Some((index + 1, start + step));
    }
    Ok(indices.iter().map(|index| starts[&index[axis]]).collect())
}

/// One way to read the two numbers of a name.
#[derive(Clone, Copy)]
struct Order {
    is_row_first: bool,
    counts_north: bool,
}

impl Order {
    /// Converts the names' numbers to columns that run east and rows that run south.
    fn apply(self, numbers: &[[i64; 2]]) -> Vec<[i64; 2]> {
        let index = |&[first, second]: &[i64; 2]| {
            let [column, row] = if self.is_row_first { [second, first] } else { [first, second] };
            [column, if self.counts_north { -row } else { row }]
        };
        numbers.iter().map(index).collect()
    }

    /// The mean step across the seams, or infinity if the tiles' sizes do not fit together.
    fn mismatch(self, numbers: &[[i64; 2]], tiles: &[Heights]) -> f64 {
        let indices = self.apply(numbers);
        if (0..2).any(|axis| starts_along(axis, &indices, tiles, false).is_err()) {
            return f64::INFINITY;
        }
        let placed: Placed<'_> = indices.into_iter().zip(tiles.iter().map(|tile| &tile.raster)).collect();
        let (sum, count) =
            seams(&placed).fold((0.0, 0.0), |(sum, count), [a, b]| (sum + f64::from((a - b).abs()), count + 1.0));
        sum / f64::max(count, 1.0)
    }
}

/// The column and row of each tile's first sample.
pub fn place(parts: &[&Part], tiles: &[Heights], reading: &Reading, notes: &mut Vec<String>) -> Result<Vec<[i64; 2]>> {
    // A tile that came in its own archive may have its numbers in the archive's name.
    let archive_index = |part: &&Part| index_of(part.path.parent().filter(|_| part.path != part.file)?);
    let number = |part: &&Part| {
        let unnumbered = || Fault::in_file(&part.path, "a tile's name must give its place, as in land_x0_y1");
        index_of(&part.path).or_else(|| archive_index(part)).ok_or_else(unnumbered)
    };
    let numbers = parts.iter().map(number).collect::<Result<Vec<_>, _>>()?;
    let mut seen = BTreeMap::new();
    if let Some((part, _)) = parts.iter().zip(&numbers).find(|(_, numbers)| seen.insert(**numbers, ()).is_some()) {
        return Err(Fault::in_file(
            &part.path,
            "another tile has the same place; make the * pattern match fewer files",
        )
        .into());
    }
    // Tiles whose rows begin in the south are usually counted from there.
    let usual = Order { is_row_first: false, counts_north: tiles[0].flip[1] };
    let others = [(false, true), (true, false), (true, true)]
        .map(|(is_row_first, reversed)| Order { is_row_first, counts_north: usual.counts_north != reversed });
    let scored = others.map(|order| (order.mismatch(&numbers, tiles), order));
    let best = scored.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    let order = best
        .filter(|(mismatch, _)| *mismatch < MAX_MISMATCH_RATIO * usual.mismatch(&numbers, tiles))
        .map_or(usual, |(_, order)| order);

    let indices = order.apply(&numbers);
    let placed: Placed<'_> = indices.iter().copied().zip(tiles.iter().map(|tile| &tile.raster)).collect();
    let is_shared =
        reading.shared_edges.unwrap_or_else(|| seams(&placed).all(|[a, b]| (a - b).abs() <= 1e-5 * a.abs()));
    notes.push(format!(
        "{} tiles are placed by their names{}{}, {}",
        tiles.len(),
        if order.is_row_first { ", row first" } else { "" },
        if order.counts_north != reading.flip[1] { ", counted from the south" } else { "" },
        if is_shared { "and share their edges" } else { "side by side" }
    ));
    let misfit = |tile: usize| {
        Fault::in_file(&parts[tile].path, "this tile's size differs from that of another in its row or column")
    };
    let [lefts, tops] = [0, 1].map(|axis| starts_along(axis, &indices, tiles, is_shared).map_err(misfit));
    Ok(lefts?.into_iter().zip(tops?).map(Into::into).collect())
}
