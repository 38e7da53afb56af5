//! Sorts the connected blots of a map's ink by their shape.

use std::collections::BTreeSet;

use glam::Vec2;

use crate::drawing::bins::Bins;
use crate::drawing::geometry::{self, Rect};
use crate::drawing::mask::Mask;

/// As fractions of the map's longer side: the largest letter or symbol, the largest ornament, the smallest island, the
/// shortest dash, and the range of a peak's height.
const LARGEST_SYMBOL: f32 = 0.1;
const LARGEST_ORNAMENT: f32 = 0.35;
const SMALLEST_RING: f32 = 0.014;
const SHORTEST_DASH: f32 = 0.025;
const PEAK_HEIGHTS: [f32; 2] = [0.004, 0.09];
/// The most pixels that the top edge of a peak climbs in one column.
const STEEPEST: usize = 4;

#[derive(Clone, Copy)]
pub struct Peak {
    pub centre: Vec2,
    pub width: f32,
    pub is_sharp: bool,
}

pub enum Kind {
    /// Too large for a symbol: coasts and rivers, with whatever touches them.
    Line,
    /// A small island or lake.
    Ring,
    /// One short stroke, which may be part of a broken line.
    Dash,
    Peaks(Vec<Peak>),
    /// Lettering, trees, towns and specks.
    Other,
}

/// A place where the top edge of the ink rises and falls again.
struct Tent {
    /// The left foot, the apex and the right foot.
    corners: [Vec2; 3],
    /// Whether both sides are straight and steep, unlike the bends of a river.
    is_sharp: bool,
}

struct Blot {
    pixels: Vec<usize>,
    bounds: Rect,
    /// The total length of the blot's strokes, and their width.
    length: f32,
    pen: f32,
}

/// The tents along one top edge, which has a point in each column.
fn tents_along(edge: &[Vec2], [lowest, highest]: [f32; 2]) -> Vec<Tent> {
    // Find the turning points, ignoring wobbles smaller than `lowest`. On a level run, the turn is at the first point.
    let (mut turns, mut extreme, mut rising) = (Vec::new(), 0, false);
    for (index, point) in edge.iter().enumerate() {
        let onward = (point.y - edge[extreme].y) * if rising { -1.0 } else { 1.0 };
        if onward > 0.0 {
            extreme = index;
        } else if -onward > 0.6 * lowest {
            turns.push(extreme);
            (extreme, rising) = (index, !rising);
        }
    }
    turns.push(extreme);
    let tent = |turns: &[usize]| {
        let sides = [&edge[turns[0]..=turns[1]], &edge[turns[1]..=turns[2]]];
        let [left, right] = sides.map(|side| (side[side.len() - 1] - side[0]).abs());
        // The middle three fifths of a straight side climb 60% of it, and those of a sine wave 81%.
        let middle_share = |side: &[Vec2]| {
            let at = |share: f32| {
                let place = share * (side.len() - 1) as f32;
                side[place.floor() as usize].y * (1.0 - place.fract()) + side[place.ceil() as usize].y * place.fract()
            };
            (at(0.8) - at(0.2)) / (at(1.0) - at(0.0))
        };
        let (height, slope) = (left.y.max(right.y), (left.y / left.x).min(right.y / right.x));
        ((lowest..highest).contains(&height) && left.y.min(right.y) > 0.25 * height && slope > 0.25).then(|| Tent {
            corners: [0, 1, 2].map(|turn| edge[turns[turn]]),
            is_sharp: slope > 0.55 && (middle_share(sides[0]) + middle_share(sides[1])) / 2.0 < 0.73,
        })
    };
    turns.windows(3).step_by(2).filter_map(tent).collect()
}

impl Blot {
    fn of(pixels: Vec<usize>, ink: &Mask) -> Self {
        let bounds = Rect::around(pixels.iter().map(|at| ink.centre(*at))).grown(0.5);
        let exposed = |at: &usize| ink.neighbours(*at, false).filter(|next| !ink.values[*next]).count();
        // A stroke has two sides, and pixel stair-steps make each 4 / π times longer on average.
        let length = (pixels.iter().map(exposed).sum::<usize>() as f32 * std::f32::consts::PI / 8.0).max(1.0);
        Self { pen: pixels.len() as f32 / length, length, pixels, bounds }
    }

    fn extent(&self) -> f32 {
        self.bounds.size().max_element()
    }

    /// The edges of the ink that face up, each from left to right.
    fn top_edges(&self, ink: &Mask) -> Vec<Vec<Vec2>> {
        let tops = self.pixels.iter().filter(|at| at.checked_sub(ink.width).is_none_or(|above| !ink.values[above]));
        let (mut left, mut edges) =
            (tops.map(|at| (at % ink.width, at / ink.width)).collect::<BTreeSet<_>>(), Vec::new());
        while let Some(start) = left.pop_first() {
            let next = |&(x, y): &(usize, usize)| {
                let near = left.range((x + 1, y.saturating_sub(STEEPEST))..=(x + 1, y + STEEPEST));
                let next = *near.min_by_key(|(_, other)| other.abs_diff(y))?;
                left.take(&next)
            };
            edges.push(std::iter::successors(Some(start), next).map(|(x, y)| Vec2::new(x as f32, y as f32)).collect());
        }
        edges
    }

    fn peaks(&self, ink: &Mask, side: f32) -> Option<Vec<Peak>> {
        let (edges, size) = (self.top_edges(ink), self.bounds.size());
        let heights = [(PEAK_HEIGHTS[0] * side).max(1.2 * self.pen.min(0.004 * side)), PEAK_HEIGHTS[1] * side];
        let tents: Vec<_> = edges.iter().flat_map(|edge| tents_along(edge, heights)).collect();
        let covered = Rect::around(tents.iter().flat_map(|tent| tent.corners)).size();
        // The arch of a letter reaches only part of the way down it.
        let is_symbol = covered.x > 0.6 * size.x
            && covered.y + self.pen.min(0.15 * size.y) > 0.72 * size.y
            && size.x > 0.7 * size.y;
        let sharp: Vec<_> =
            tents.iter().filter(|tent| tent.is_sharp).map(|tent| geometry::length(&tent.corners)).collect();
        let all_edges: f32 = edges.iter().map(|edge| geometry::length(edge)).sum();
        let is_chain = sharp.len() >= 2 && sharp.iter().sum::<f32>() > 0.5 * all_edges.max(0.7 * self.length);
        let widths: f32 = tents.iter().map(|tent| tent.corners[2].x - tent.corners[0].x).sum();
        let peak = |tent: &Tent| Peak {
            centre: Rect::around(tent.corners).centre(),
            width: tent.corners[2].x - tent.corners[0].x,
            is_sharp: tent.is_sharp,
        };
        (is_chain || (is_symbol && widths > 0.55 * size.x && self.extent() < 1.5 * LARGEST_SYMBOL * side))
            .then(|| tents.iter().map(peak).collect())
    }

    /// A mask of this blot alone, with a clear border of one pixel.
    fn cut_out(&self, ink: &Mask) -> Mask {
        let mut own = Mask::empty(self.bounds.size() + 2.0);
        for at in &self.pixels {
            let index = own.index(ink.centre(*at) - self.bounds.min + 1.0);
            own.values[index] = true;
        }
        own
    }

    /// The area of the largest patch of paper that the blot surrounds.
    fn hole(&self, ink: &Mask) -> f32 {
        // The first patch is the outside.
        self.cut_out(ink).inverted().components(false).iter().skip(1).map(Vec::len).max().unwrap_or_default() as f32
    }

    /// A compass rose has ink at its centre, and looks the same after a quarter turn.
    fn is_compass(&self, ink: &Mask) -> bool {
        let own = self.cut_out(ink).grown((0.03 * self.extent()) as usize);
        let offsets = || self.pixels.iter().map(|at| ink.centre(*at) - self.bounds.centre());
        let matching = offsets().filter(|offset| own.under(own.size() / 2.0 + offset.perp())).count();
        self.bounds.size().min_element() > 0.85 * self.extent()
            && matching * 10 > self.pixels.len() * 9
            && offsets().any(|offset| offset.length() < 0.1 * self.extent())
    }

    /// A ship or a word in joined letters packs its strokes into a small space.
    fn is_packed(&self, ink: &Mask) -> bool {
        let (room, turns) = (self.bounds.size().element_product(), self.length / self.bounds.size().length());
        (turns > 6.0 || (turns > 2.5 && self.pixels.len() as f32 > 0.18 * room)) && self.hole(ink) < 0.12 * room
    }

    fn kind(&self, ink: &Mask, side: f32) -> Kind {
        if self.extent() < 1.5 * PEAK_HEIGHTS[0] * side {
            Kind::Other
        } else if let Some(peaks) = self.peaks(ink, side) {
            Kind::Peaks(peaks)
        } else if self.extent() > LARGEST_SYMBOL * side {
            let is_ornament = self.extent() < LARGEST_ORNAMENT * side && (self.is_packed(ink) || self.is_compass(ink));
            if is_ornament { Kind::Other } else { Kind::Line }
        } else if self.extent() > SMALLEST_RING * side && self.hole(ink) > 0.7 * self.pixels.len() as f32 {
            if self.is_compass(ink) { Kind::Other } else { Kind::Ring }
        } else if self.extent() > SHORTEST_DASH * side && self.length < 1.5 * self.bounds.size().length() {
            Kind::Dash
        } else {
            Kind::Other
        }
    }

    /// Whether the two could be capitals in a word that is spaced out, at any angle.
    fn is_spaced_from(&self, other: &Self) -> bool {
        (0.75..1.33).contains(&(self.extent() / other.extent()))
            && (0.8..2.0).contains(&(self.bounds.centre().distance(other.bounds.centre()) / self.extent()))
            && (0.5..2.0).contains(&(self.pen / other.pen))
    }

    /// Whether the two could be letters of one word.
    fn is_beside(&self, other: &Self) -> bool {
        let (size, other_size) = (self.bounds.size(), other.bounds.size());
        let apart = (self.bounds.centre() - other.bounds.centre()).abs();
        let gap = apart - (size + other_size) / 2.0;
        (0.55..1.8).contains(&(size.y / other_size.y))
            && (-0.3 * size.x.min(other_size.x)..0.9 * size.y).contains(&gap.x)
            && apart.y < 0.35 * size.y + 0.6 * gap.x.max(0.0)
            && size.x < 1.5 * size.y
    }
}

/// The pixels and the kind of each blot. All the ink must lie within `area`.
pub fn classify(ink: &Mask, area: Rect) -> Vec<(Vec<usize>, Kind)> {
    let side = area.size().max_element();
    let blots: Vec<_> = ink.components(true).into_iter().map(|pixels| Blot::of(pixels, ink)).collect();
    let kinds: Vec<_> = blots.iter().map(|blot| blot.kind(ink, side)).collect();
    let mut letters = Bins::new(area, 64);
    for (index, blot) in blots.iter().enumerate().filter(|(index, _)| matches!(kinds[*index], Kind::Other | Kind::Dash))
    {
        letters.insert(blot.bounds, index);
    }
    // An A is like a peak, an O like an island and an L like a dash, but each stands beside other letters.
    let is_letter = |index: usize, blot: &Blot| {
        let near = letters.near(blot.bounds.grown(1.5 * blot.extent().min(LARGEST_SYMBOL * side)));
        let near: BTreeSet<_> = near.filter(|other| *other != index).collect();
        let spaced = near.iter().filter(|other| blot.is_spaced_from(&blots[**other])).count();
        let is_in_word = near.iter().any(|other| blot.is_beside(&blots[*other]));
        match kinds[index] {
            Kind::Line => is_in_word && blot.extent() < 1.5 * LARGEST_SYMBOL * side,
            Kind::Ring => is_in_word || spaced >= 2 || (spaced == 1 && blot.length > 2.2 * blot.bounds.size().length()),
            Kind::Peaks(_) | Kind::Dash | Kind::Other => is_in_word,
        }
    };
    let lettering: Vec<_> = blots
        .iter()
        .enumerate()
        .map(|(index, blot)| !matches!(kinds[index], Kind::Other) && is_letter(index, blot))
        .collect();
    let sorted = blots.into_iter().zip(kinds).zip(lettering);
    sorted.map(|((blot, kind), is_letter)| (blot.pixels, if is_letter { Kind::Other } else { kind })).collect()
}
