//! Finds the row length of a raw file from two kinds of evidence.
//!
//! At the true width, each pixel resembles the one below it, so the mean difference between rows (the *gap*) dips
//! there. Also, unless the terrain tiles, the height jumps from the end of one row to the start of the next (a *seam*).

use super::encoding::{Pixels, Probes, gcd, spread};
use crate::formats::MAX_SIDE;

/// How many pixels and row ends are sampled to measure a width, and to screen each width that does not divide the file.
const MEASURED: [usize; 2] = [3000, 400];
const SCREENED: [usize; 2] = [48, 16];
/// How many screened widths are then measured, for each kind of evidence.
const SHORTLIST: usize = 3;
/// The sides that Unreal recommends. Unity's are one more than a power of two.
const UNREAL_SIDES: [usize; 7] = [127, 253, 505, 1009, 2017, 4033, 8129];
/// In terrain with no strong grain, the gap between rows is within this factor of the gap between columns.
const ISOTROPY: f64 = 5.0;
/// Seams count as evidence once their log-likelihood ratio against chance reaches this.
const SEAM_EVIDENCE: f64 = 11.0;
/// Widths within this many pixels of each other differ only by a shear of the terrain.
const NEAR: usize = 3;
/// The height used for a void, so that two voids are equal and a void is far from any real height.
const VOID: f64 = 1e30;

/// The side of the square that so many pixels make.
pub fn square_side(count: usize) -> Option<usize> {
    Some(count.isqrt()).filter(|side| side * side == count)
}

/// Whether the pixels make a square of a size that engines ask for, which other files are very unlikely to do.
pub fn is_engine_size(pixels: Pixels<'_>) -> bool {
    // Many short files make a tiny square in one of the encodings with several channels.
    let least = if pixels.encoding.channels == 1 { 2 } else { 33 };
    let is_listed = |side: usize| side >= least && ((side - 1).is_power_of_two() || UNREAL_SIDES.contains(&side));
    square_side(pixels.count()).is_some_and(is_listed)
}

/// The evidence for one candidate width.
struct Evidence {
    width: usize,
    gap: f64,
    /// Whether the gap is clearly less than at somewhat narrower and wider widths.
    dips: bool,
    dips_slightly: bool,
    /// Whether the gap is less than at wider widths. Terrain that changes only from row to row shows no more of a dip
    /// than this.
    is_below_wider: bool,
    /// The fraction of row ends at which the height jumps, and how many row ends were sampled.
    seam_share: f64,
    row_ends: f64,
    has_seams: bool,
}

impl Evidence {
    fn has_more_seams_than(&self, other: &Self) -> bool {
        let pooled = (self.seam_share * self.row_ends + other.seam_share * other.row_ends + 0.5)
            / (self.row_ends + other.row_ends + 1.0);
        let error = (pooled * (1.0 - pooled) * (1.0 / self.row_ends + 1.0 / other.row_ends)).sqrt();
        self.has_seams && self.seam_share > 1.3 * other.seam_share && self.seam_share - other.seam_share > 2.5 * error
    }
}

pub struct Widths {
    /// The width that clearly beats every other, if there is one.
    pub winner: Option<usize>,
    /// Every width that divides the file into whole rows, likeliest first.
    pub ranked: Vec<usize>,
    /// The likeliest width, if it leaves a partial row.
    pub uneven: Option<usize>,
}

struct Search<'a> {
    pixels: Pixels<'a>,
    count: usize,
    /// The index and height of each probed pixel.
    probes: Vec<(usize, f64)>,
    /// Differences are clamped to this, so that a few voids or spikes do not decide.
    largest_step: f64,
    /// The gap between columns.
    column_gap: f64,
    /// The fraction of all probed pixels at which the height jumps.
    jump_share: f64,
    /// One gap is clearly less than another below this ratio, which allows for chance when there are few pixels.
    clear_ratio: f64,
}

impl<'a> Search<'a> {
    fn new(pixels: Pixels<'a>, probes: &Probes) -> Self {
        let mut search = Self {
            pixels,
            count: pixels.count(),
            probes: Vec::new(),
            largest_step: VOID,
            column_gap: 0.0,
            jump_share: 0.0,
            clear_ratio: 0.0,
        };
        let all: Vec<_> = probes.indices(pixels).collect();
        search.probes = spread(0..all.len(), MEASURED[0]).map(|at| (all[at], search.height(all[at]))).collect();
        let steps = all.iter().map(|index| search.step(*index));
        let mut steps: Vec<_> = steps.filter(|step| *step > 0.0 && *step < VOID / 2.0).collect();
        steps.sort_by(f64::total_cmp);
        search.largest_step = steps.get(steps.len() * 3 / 4).map_or(1.0, |step| 48.0 * step);
        search.column_gap = search.gap(1, &search.probes);
        search.jump_share =
            (all.iter().filter(|index| search.jumps(**index)).count() + 1) as f64 / (all.len() + 2) as f64;
        search.clear_ratio = 0.93 - 2.5 / (steps.len().clamp(1, MEASURED[0]) as f64).sqrt();
        search
    }

    fn height(&self, index: usize) -> f64 {
        let value = f64::from(self.pixels.value(index, 0));
        if value.abs() < VOID { value } else { VOID }
    }

    fn step(&self, index: usize) -> f64 {
        (self.height(index) - self.height(index - 1)).abs()
    }

    /// Whether the step up to this pixel is far larger than those on either side.
    fn jumps(&self, index: usize) -> bool {
        (2..self.count - 1).contains(&index) && self.step(index) > 2.0 * self.step(index - 1).max(self.step(index + 1))
    }

    /// The mean difference between pixels that are `lag` apart.
    fn gap(&self, lag: usize, probes: &[(usize, f64)]) -> f64 {
        let (mut sum, mut count) = (0.0, 0.0);
        for &(index, height) in probes {
            if let Some(other) = Some(index + lag).filter(|other| *other < self.count).or(index.checked_sub(lag)) {
                (sum, count) = (sum + (height - self.height(other)).abs().min(self.largest_step), count + 1.0);
            }
        }
        sum / f64::max(count, 1.0)
    }

    /// The fraction of up to `most` row ends at which the height jumps, and how many were sampled.
    fn seams(&self, width: usize, most: usize) -> (f64, f64) {
        let rows = 1..self.count.div_ceil(width);
        let row_ends = rows.len().clamp(1, most) as f64;
        (spread(rows, most).filter(|row| self.jumps(row * width)).count() as f64 / row_ends, row_ends)
    }

    /// The log-likelihood ratio of so many seams against chance.
    fn seam_evidence(&self, (share, row_ends): (f64, f64)) -> f64 {
        let term = |found: f64, expected: f64| if found > 0.0 { found * (found / expected).ln() } else { 0.0 };
        let divergence = term(share, self.jump_share) + term(1.0 - share, 1.0 - self.jump_share);
        if share > self.jump_share + 0.1 { row_ends * divergence } else { 0.0 }
    }

    fn measure(&self, width: usize) -> Evidence {
        let (gap, (seam_share, row_ends)) = (self.gap(width, &self.probes), self.seams(width, MEASURED[1]));
        // Irregular fractions of the width, so that they do not all fall on the period of a pattern.
        let offsets = [0.13, 0.29, 0.41].map(|share| ((width as f64 * share) as usize).max(1));
        let mean_gap = |lags: [usize; 3]| lags.iter().map(|lag| self.gap(*lag, &self.probes)).sum::<f64>() / 3.0;
        let wider = mean_gap(offsets.map(|offset| width + offset));
        let around = wider.min(mean_gap(offsets.map(|offset| width - offset)));
        Evidence {
            width,
            gap,
            dips: gap < self.clear_ratio.min(0.8) * around,
            dips_slightly: gap < 0.95 * around,
            is_below_wider: gap < 0.9 * wider,
            seam_share,
            row_ends,
            has_seams: self.seam_evidence((seam_share, row_ends)) > SEAM_EVIDENCE,
        }
    }

    /// The likeliest widths that leave a partial row, as the true width does in a truncated file.
    fn uneven_widths(&self) -> Vec<usize> {
        let widest = (self.count / 3).min(8 * self.count.isqrt()).min(MAX_SIDE as usize);
        let few: Vec<_> = spread(0..self.probes.len(), SCREENED[0]).map(|at| self.probes[at]).collect();
        let shortlist = |score: &dyn Fn(usize) -> f64| {
            let widths = (8..=widest).filter(|width| !self.count.is_multiple_of(*width));
            let mut scored: Vec<_> = widths.map(|width| (score(width), width)).collect();
            scored.sort_by(|a, b| a.0.total_cmp(&b.0));
            scored.into_iter().take(SHORTLIST).map(|(_, width)| width)
        };
        let by_seams = shortlist(&|width| -self.seam_evidence(self.seams(width, SCREENED[1])));
        by_seams.chain(shortlist(&|width| self.gap(width, &few))).collect()
    }

    /// Whether rows of `width` come in groups of near copies. That happens if the true row is a whole group long, and
    /// repeats a pattern.
    fn has_repeated_rows(&self, width: usize) -> bool {
        let rows = self.count / width;
        let change_at = |row: usize| -> f64 {
            let column = |column| (self.height(row * width + column) - self.height((row - 1) * width + column)).abs();
            spread(0..width, 32).map(column).sum()
        };
        let row_bytes = || self.pixels.bytes.chunks_exact(width * self.pixels.encoding.pixel_bytes());
        let changed = row_bytes().zip(row_bytes().skip(1)).zip(1..).filter(|((above, row), _)| above != row);
        let has_exact_copies = changed.fold(0, |unit, (_, row)| gcd(row, unit)) != 1;
        has_exact_copies
            || (2..=(rows / 3).min(256)).any(|group| {
                let starts = spread(1..(rows - 1).div_ceil(group), 24).map(|index| index * group);
                // The change from one group to the next, and that within the groups on either side.
                let changes: Vec<_> =
                    starts.map(|row| (change_at(row), change_at(row - 1).max(change_at(row + 1)))).collect();
                let stands_out = changes.iter().filter(|(between, within)| *between > 1.5 * within).count();
                let informative = changes.iter().filter(|(between, within)| between + within > 0.0).count();
                let are_few_and_plain =
                    changes.len() > 2 && changes.iter().all(|(between, within)| *between > 4.0 * within);
                are_few_and_plain || stands_out >= 6 && 3 * stands_out > 2 * informative
            })
    }

    /// Whether the rows differ about as much as the columns do. Rows that hardly differ may be periods of a pattern.
    fn is_isotropic(&self, evidence: &Evidence) -> bool {
        let ratio = evidence.gap / self.column_gap;
        if evidence.has_seams { ratio > 0.5 / ISOTROPY } else { (1.0 / ISOTROPY..=ISOTROPY).contains(&ratio) }
    }

    fn beats(&self, one: &Evidence, other: &Evidence) -> bool {
        let has_closer_rows = one.gap < self.clear_ratio * other.gap;
        let is_whole = self.count.is_multiple_of(other.width);
        let is_near = other.width.abs_diff(one.width) <= NEAR;
        let has_same_seams = other.has_seams && other.seam_share > 0.7 * one.seam_share;
        if other.has_more_seams_than(one) {
            false
        } else if other.width.is_multiple_of(one.width) {
            has_closer_rows
        } else if one.has_more_seams_than(other) {
            let allowance = if one.width.is_multiple_of(other.width) { self.clear_ratio } else { 2.0 };
            is_near || !other.dips || one.gap < allowance * other.gap
        } else if one.width.is_multiple_of(other.width) && has_same_seams && other.is_below_wider {
            false
        } else if is_near {
            // Shear adds part of the gap between columns to that between rows, unless the land has a diagonal grain.
            let is_sheared = one.gap.hypot(0.6 * self.column_gap) < other.gap;
            match is_whole {
                true => is_sheared && other.width.abs_diff(one.width) > 1,
                // A file is seldom cut short at a square number of pixels, so a square may be a little worse.
                false => is_sheared || square_side(self.count) == Some(one.width) && one.gap < 1.15 * other.gap,
            }
        } else {
            // A pattern that repeats can make rows far apart more alike than neighbours are.
            has_closer_rows && !(other.dips && 5 * other.width < 3 * one.width && other.gap < 3.0 * self.column_gap)
        }
    }

    /// Whether the rows of `one` line up clearly better than those of every other width.
    fn wins(&self, one: &Evidence, all: &[Evidence]) -> bool {
        let near = (one.width.saturating_sub(NEAR).max(2)..=one.width + NEAR).filter(|width| *width != one.width);
        let is_rival = |other: &&Evidence| {
            other.dips || other.has_seams || other.dips_slightly && one.width.is_multiple_of(other.width)
        };
        let mut rivals = all.iter().filter(|other| other.width != one.width).filter(is_rival);
        one.dips
            && self.is_isotropic(one)
            && rivals.all(|other| self.beats(one, other))
            && near.chain([2 * one.width]).map(|width| self.measure(width)).all(|other| self.beats(one, &other))
            && !self.has_repeated_rows(one.width)
    }

    /// Whether seams come at every row end of `one` and nowhere else. This is all that a ramp shows.
    fn is_period_of_seams(&self, one: &Evidence, all: &[Evidence]) -> bool {
        let agrees = |other: &Evidence| match other.width.is_multiple_of(one.width) {
            true => !other.has_more_seams_than(one) && other.gap >= self.clear_ratio * one.gap,
            false => !other.has_seams || one.has_more_seams_than(other),
        };
        one.has_seams && one.seam_share > 0.75 && all.iter().all(agrees)
    }

    /// The mean second difference along the rows and down the columns. It reads every pixel.
    fn curvature(&self, width: usize) -> f64 {
        let bend = |index: usize, lag: usize| {
            (self.height(index - lag) - 2.0 * self.height(index) + self.height(index + lag)).abs()
        };
        let along =
            (0..self.count).filter(|index| (1..width - 1).contains(&(index % width))).map(|index| bend(index, 1));
        let bends: Vec<_> = along.chain((width..self.count - width).map(|index| bend(index, width))).collect();
        bends.iter().sum::<f64>() / bends.len().max(1) as f64
    }

    /// Whether a pixel is more like its neighbour than like those beyond. If not, the file is in no known encoding.
    fn has_close_neighbours(&self) -> bool {
        (2..=4).all(|lag| self.gap(lag, &self.probes) >= 0.8 * self.column_gap)
    }
}

pub fn find(pixels: Pixels<'_>, probes: &Probes) -> Widths {
    let (search, count) = (Search::new(pixels, probes), pixels.count());
    let sides = 2..=MAX_SIDE as usize;
    let divides = |width: &usize| count.is_multiple_of(*width) && sides.contains(&(count / width));
    let whole = (2..=(count / 2).min(MAX_SIDE as usize)).filter(divides);
    let mut all: Vec<_> = whole.chain(search.uneven_widths()).map(|width| search.measure(width)).collect();
    let rank = |one: &Evidence| {
        let elongation = (one.width as f64 / (count as f64).sqrt()).ln().abs();
        let has_evidence = one.dips || one.has_seams;
        (!has_evidence, if has_evidence { one.gap / (0.1 + one.seam_share).powi(2) } else { 0.0 }, elongation)
    };
    all.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));

    let square = all.iter().find(|one| Some(one.width) == square_side(count));
    // A single-channel square of a standard engine size wins without evidence, unless there is evidence against it.
    let standard = square.filter(|square| {
        let is_unsupported = !square.dips && !square.has_seams;
        let contradicts =
            |other| (is_unsupported || Evidence::has_more_seams_than(other, square)) && search.wins(other, &all);
        is_engine_size(pixels) && (pixels.encoding.channels == 1 || !is_unsupported) && !all.iter().any(contradicts)
    });
    // So narrow a strip is more often the period of a pattern than a heightmap.
    let is_sliver = |width: usize| width < 32 && count / width > 4 * width;
    let by_evidence = || {
        let mut winners =
            all.iter().filter(|one| divides(&one.width) && !is_sliver(one.width) && search.wins(one, &all));
        let only = winners.next().filter(|_| winners.next().is_none());
        only.or(square.filter(|square| search.is_period_of_seams(square, &all)))
    };
    // A tiny square has too few rows to show a dip or seams, and must be far smoother than every other shape.
    let tiny = square.filter(|square| {
        let mut others = all.iter().filter(|other| divides(&other.width) && other.width != square.width).peekable();
        let is_smoother = |other: &Evidence| 10.0 * search.curvature(square.width) < search.curvature(other.width);
        square.width <= 8 && pixels.encoding.channels == 1 && others.peek().is_some() && others.all(is_smoother)
    });
    let winner =
        standard.or(tiny).or_else(|| search.has_close_neighbours().then(by_evidence).flatten()).map(|one| one.width);
    let others = all.iter().map(|one| one.width).filter(|width| divides(width) && Some(*width) != winner);
    Widths {
        winner,
        ranked: winner.into_iter().chain(others).collect(),
        uneven: all.first().filter(|one| one.dips && !divides(&one.width)).map(|one| one.width),
    }
}
