//! Reads a map that is drawn in one ink: a coast, `^^^` mountains, rivers, lettering and a frame.
//!
//! `symbols` sorts the connected blots of ink into peaks, lettering and lines. The lines divide the sheet into
//! `regions`, each land or water, and the coast is the boundary between those. What is left of the lines on land is
//! rivers. Rivers and clusters of peaks become lines through `branches`. Lengths are in sheet units.

mod branches;
mod regions;
mod segment;
mod symbols;

use glam::Vec2;

use super::bins::Bins;
use super::geometry::{self, Rect, Side};
use super::lines::{Line, Lines};
use super::mask::Mask;
use super::picture::SIDE;
use super::plane::quantile;
use super::{Correction, Meaning, Role, frame, trace};
use regions::Regions;
use symbols::{Kind, Peak};

/// A shorter line is neither a river nor a branch of one.
const SHORTEST_RIVER: f32 = 0.035 * SIDE as f32;
/// A line this long is a river even if it reaches no water.
const LONG_RIVER: f32 = 0.12 * SIDE as f32;
/// A peak with no other near it is a stray mark, unless it is this wide.
const LONE_PEAK: f32 = 0.018 * SIDE as f32;
/// Ink this near the water belongs to the coast.
const SHORE: f32 = 5.0;
/// Ink this near a line that has a role is part of that line.
const SAME_LINE: usize = 6;

/// A map's ink, sorted by shape but not yet given roles.
pub struct InkMap {
    /// The part of the sheet inside the frame.
    area: Rect,
    /// The ink of the lines, with their gaps bridged.
    barrier: Mask,
    strokes: Vec<Vec<Vec2>>,
    /// The strokes of lettering and of other symbols.
    dropped: Vec<Vec<Vec2>>,
    peaks: Vec<Peak>,
    gap: f32,
}

/// Extends the ends of a stroke by up to `reach`, where that takes them to other ink or out of `area`.
fn bridge(barrier: &mut Mask, stroke: &[Vec2], area: Rect, reach: f32) {
    for (end, heading) in [false, true].map(|last| trace::end(stroke, last)) {
        let ahead = (1..reach as usize).map(|step| end + heading * step as f32);
        let mut clear = ahead.skip_while(|point| barrier.under(*point) && area.margin(*point) > 0.0).peekable();
        let is_free = clear.peek().is_some_and(|first| first.distance(end) < SHORE);
        let met = clear.find(|point| barrier.under(*point) || area.margin(*point) <= 0.0).filter(|_| is_free);
        let out = area.outward_normal(end);
        let edge = (area.margin(end) < reach && heading.dot(out) > 0.3).then(|| end + out * area.margin(end));
        if let Some(to) = met.or(edge).filter(|_| !geometry::is_ring(stroke)) {
            barrier.draw(&[end, to]);
        }
    }
}

/// The peaks that have another peak nearby, or are large and sharp enough to stand alone.
fn without_strays(peaks: &[Peak], area: Rect) -> Vec<Peak> {
    let mut bins = Bins::new(area, 64);
    peaks.iter().for_each(|peak| bins.insert(Rect::around([peak.centre]), peak.centre));
    let is_intentional = |peak: &&Peak| {
        let mut near = bins.near(Rect::around([peak.centre]).grown(3.0 * peak.width));
        let has_company = near.any(|other| other != peak.centre && other.distance(peak.centre) < 3.0 * peak.width);
        has_company || (peak.is_sharp && peak.width > LONE_PEAK)
    };
    peaks.iter().filter(is_intentional).copied().collect()
}

impl InkMap {
    /// `gap` is the widest gap in a line, as a fraction of the longer side.
    pub fn of(drawn: &Mask, gap: f32) -> Self {
        let (zoom, gap) = (drawn.size().max_element() / SIDE as f32, gap * SIDE as f32);
        let inside = frame::inside(drawn).unwrap_or(Rect::around([Vec2::ZERO, drawn.size()]));
        let area = Rect::around([inside.min / zoom, inside.max / zoom]);
        let mut barrier = Mask::empty((drawn.size() / zoom).round().max(Vec2::ONE));
        let (mut lines, mut others, mut peaks) = (Mask::empty(drawn.size()), Mask::empty(drawn.size()), Vec::new());
        for (pixels, kind) in symbols::classify(&frame::cropped(drawn, inside), inside) {
            match kind {
                Kind::Peaks(found) => peaks.extend(found.iter().map(|peak| Peak {
                    centre: peak.centre / zoom,
                    width: peak.width / zoom,
                    ..*peak
                })),
                Kind::Line | Kind::Ring => {
                    for at in pixels {
                        let index = barrier.index(drawn.centre(at) / zoom);
                        (lines.values[at], barrier.values[index]) = (true, true);
                    }
                }
                Kind::Dash => pixels.into_iter().for_each(|at| lines.values[at] = true),
                Kind::Other => pixels.into_iter().for_each(|at| others.values[at] = true),
            }
        }
        let traced = |ink: &Mask, gap: f32| {
            let joined = trace::joined(trace::pieces(ink), gap * zoom, |end| inside.margin(end) < 4.0);
            let scaled = |line: Vec<Vec2>| line.into_iter().map(|point| point / zoom).collect::<Vec<_>>();
            joined.into_iter().map(|line| geometry::resampled(&scaled(line), 1.0)).collect::<Vec<_>>()
        };
        let (strokes, mut dropped): (Vec<_>, Vec<_>) =
            traced(&lines, gap).into_iter().partition(|stroke| geometry::length(stroke) > SHORTEST_RIVER);
        dropped.extend(traced(&others, 0.0));
        strokes.iter().for_each(|stroke| barrier.draw(stroke));
        strokes.iter().for_each(|stroke| bridge(&mut barrier, stroke, area, gap / 2.0));
        Self { area, barrier, strokes, dropped, peaks: without_strays(&peaks, area), gap }
    }

    /// The barrier, with every stroke that a correction calls a coast closed, however wide its gaps are.
    fn barrier_with(&self, corrections: &[Correction]) -> Mask {
        let mut barrier = self.barrier.clone();
        for correction in corrections.iter().filter(|one| one.meaning == Meaning::Line(Some(Role::Coast))) {
            let distances =
                self.strokes.iter().chain(&self.dropped).map(|one| (geometry::nearest(one, correction.from).1, one));
            let Some((_, stroke)) = distances.filter(|(far, _)| *far < 2.0 * SHORE).min_by(|a, b| a.0.total_cmp(&b.0))
            else {
                continue;
            };
            barrier.draw(stroke);
            if Regions::of(&barrier, self.area, self.gap).beside(correction.from).is_some() {
                continue;
            }
            let [first, last] = geometry::ends(stroke);
            let others = self.strokes.iter().filter(|other| *other != stroke);
            let loose: Vec<_> = others.flat_map(|other| geometry::ends(other)).collect();
            for (end, opposite) in [(first, last), (last, first)] {
                let edge = end + self.area.outward_normal(end) * self.area.margin(end);
                let targets = loose.iter().copied().chain([opposite, edge]);
                let nearest = targets.min_by(|a, b| a.distance(end).total_cmp(&b.distance(end)));
                barrier.draw(&[end, nearest.unwrap_or(edge)]);
            }
        }
        barrier
    }

    /// The lines on land that lead to water or off the map, each from its mouth or confluence to its source.
    fn rivers(&self, barrier: &Mask, land: &Mask) -> Vec<Vec<Vec2>> {
        let to_water = land.inverted().offsets_to_nearest();
        let inland = |point: Vec2| to_water.under(point).length();
        // A morphological closing turns a river that is drawn as two banks into one line.
        let closed = barrier.grown(2).shrunk(2);
        let ink = trace::skeleton(&closed.like(|at| closed.values[at] && to_water.values[at].length() > SHORE));
        let reach = self.gap.max(3.0 * SHORE);
        // A river that touches both the sea and the edge flows to the sea.
        let outlet = |point: Vec2| inland(point).min(self.area.margin(point).max(0.0) + reach);
        let mut rivers = Vec::new();
        for tree in branches::trees(&ink, outlet, SHORTEST_RIVER) {
            let extent = |line: &[Vec2]| Rect::around(line.iter().copied()).size().length();
            let is_river = |line: &Vec<Vec2>| {
                // Hatching along the shore never gets far inland, and handwriting doubles back on itself.
                line.iter().any(|point| inland(*point) > 0.6 * SHORTEST_RIVER)
                    && geometry::length(line) < 2.8 * extent(line)
            };
            let has_outlet = inland(tree[0][0]).min(self.area.margin(tree[0][0])) < reach;
            let inked: f32 = tree.iter().map(|line| geometry::length(line)).sum();
            if has_outlet || inked > LONG_RIVER {
                rivers.extend(tree.into_iter().filter(is_river).map(|line| trace::smoothed(&line, 1.5)));
            }
        }
        rivers
    }

    /// A crest along the middle of each cluster of peaks on land. Crests avoid `wet`, the mask of coasts and rivers.
    fn ranges(&self, land: &Mask, wet: &Mask) -> Vec<Vec<Vec2>> {
        let peaks: Vec<_> = self.peaks.iter().filter(|peak| land.under(peak.centre)).collect();
        let Some(width) = quantile(peaks.iter().map(|peak| peak.width), 0.6) else { return Vec::new() };
        let mut centres = Mask::empty(land.size());
        peaks.iter().for_each(|peak| centres.draw(&[peak.centre; 2]));
        // Peaks up to about two and a half widths apart run together.
        let (ways, radius) = (centres.offsets_to_nearest(), (1.3 * width).clamp(12.0, 55.0));
        let cover = ways.like(|at| f32::from(ways.values[at].length() < radius)).blurred((radius / 3.0) as usize);
        let clusters = cover.like(|at| cover.values[at] > 0.4 && land.values[at] && !wet.values[at]);
        let trees = branches::trees(&trace::skeleton(&clusters), |_| 0.0, 0.0);
        let mut crests = Vec::new();
        for tree in trees {
            let mut lines = tree.into_iter();
            let main = lines.next().unwrap_or_default();
            if peaks.iter().all(|peak| geometry::nearest(&main, peak.centre).1 > 0.7 * radius) {
                continue;
            }
            let is_short = geometry::length(&main) < width;
            let lone = || [-0.5, 0.5].map(|share| main[main.len() / 2] + Vec2::X * share * width).to_vec();
            crests.push(if is_short { lone() } else { main });
            crests.extend(lines.filter(|spur| geometry::length(spur) > 2.0 * radius));
        }
        crests.iter().map(|crest| trace::smoothed(crest, radius / 8.0)).collect()
    }

    pub fn lines(&self, corrections: &[Correction]) -> Lines {
        let barrier = self.barrier_with(corrections);
        let land = Regions::of(&barrier, self.area, self.gap).land(&self.peaks, &self.strokes, corrections);
        let coast = |line: Vec<Vec2>| Line {
            high_side: Some(Side::Left),
            ..Line::new(Some(Role::Coast), trace::smoothed(&line, 1.0))
        };
        let mut all: Vec<_> = land.boundaries().into_iter().map(coast).collect();
        all.extend(self.rivers(&barrier, &land).into_iter().map(|line| Line::new(Some(Role::River), line)));
        let mut used = Mask::empty(land.size());
        all.iter().for_each(|line| used.draw(&line.points));
        let used = used.grown(SAME_LINE);
        all.extend(self.ranges(&land, &used).into_iter().map(|line| Line::new(Some(Role::Ridge), line)));
        for stroke in self.strokes.iter().chain(&self.dropped) {
            let runs = stroke.chunk_by(|one, next| used.under(*one) == used.under(*next));
            let unused = runs.filter(|run| !used.under(run[0]) && run.len() > SAME_LINE);
            all.extend(unused.map(|run| Line::new(None, trace::smoothed(run, 1.0))));
        }
        let mut lines = Lines { all, area: self.area, sheet: Rect::around([Vec2::ZERO, land.size()]) };
        // Corrections to coasts have been applied to the regions.
        lines.correct_roles(corrections, |role| role == Some(Role::Coast));
        lines
    }
}
