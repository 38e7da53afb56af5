//! Finds the sheet of paper in a photo.
//!
//! Several measures of whiteness are thresholded, and each result proposes a quadrilateral. A proposal is accepted if
//! every visible side is a straight edge with no more paper beyond it. That rejects a drawn frame or shape, which has
//! paper beyond it or an inked outline.

use glam::{Vec2, Vec3};

use super::Plane;
use super::geometry::{self, Rect};
use super::picture::{self, Corners, Scan, WHOLE};
use super::plane::quantile;

/// The photo is resampled to this many pixels along its longer side. Lengths in this file are in those pixels.
const SIDE: usize = 320;
const THRESHOLDS: usize = 10;
/// The smallest fraction of the picture that a sheet covers. A sheet that misses the centre must cover twice this.
const LEAST_AREA: f32 = 0.1;
/// How many points are examined along each side.
const PROBES: usize = 32;
/// How far from a proposed side its edge is looked for, and how far paper may curl from a straight line.
const SEARCH: i32 = 10;
const CURL: f32 = 1.6;
/// How much darker or more coloured than the paper the table must be.
const LEAST_CONTRAST: f32 = 0.1;
/// The smallest drop in some channel at the edge itself. A table's grain or fading light drops less.
const LEAST_STEP: f32 = 0.06;

/// From one corner to the next, clockwise in the picture, so that `perp` points into the sheet.
type Edge = (Vec2, Vec2);

/// How the surface beyond an edge differs from the paper.
struct Beyond {
    /// The surface cannot be more of the paper, whether shadowed or painted.
    is_table: bool,
    /// A dark line runs along the edge.
    is_outlined: bool,
}

struct Photo {
    colors: Plane<Vec3>,
    area: Rect,
}

/// 1 for any grey, and less the more saturated a colour is. Shadows hardly change it.
fn greyness(color: Vec3) -> f32 {
    (color.min_element() + 0.1) / (color.max_element() + 0.1)
}

fn probes((from, to): Edge) -> impl Iterator<Item = Vec2> + Clone {
    (0..PROBES).map(move |index| from.lerp(to, 0.06 + 0.88 * index as f32 / (PROBES - 1) as f32))
}

fn inward((from, to): Edge) -> Vec2 {
    (to - from).normalize_or_zero().perp()
}

fn corner(one: Edge, next: Edge) -> Vec2 {
    one.0.lerp(one.1, geometry::meeting(one, next).x)
}

/// Andrew's monotone chain.
fn convex_hull(mut points: Vec<Vec2>) -> Vec<Vec2> {
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::new();
    for _ in 0..2 {
        let mut half: Vec<Vec2> = Vec::new();
        for &point in &points {
            while matches!(half[..], [.., one, next] if (next - one).perp_dot(point - next) <= 0.0) {
                half.pop();
            }
            half.push(point);
        }
        half.pop();
        hull.extend(half);
        points.reverse();
    }
    hull
}

impl Photo {
    /// Whether an edge is just the border of the picture.
    fn is_border(&self, edge: Edge) -> bool {
        probes(edge).filter(|probe| self.area.margin(*probe) < 2.5).count() > PROBES * 2 / 3
    }

    /// A small quadrilateral round the largest part of the picture in which `measure` is above `threshold`.
    fn propose(&self, measure: &Plane, threshold: f32) -> Option<[Edge; 4]> {
        let mask = measure.like(|at| measure.values[at] > threshold).shrunk(2).grown(2);
        let part = mask.components(false).into_iter().max_by_key(Vec::len)?;
        let rim =
            part.into_iter().filter(|at| mask.neighbours(*at, false).filter(|next| mask.values[*next]).count() < 4);
        let mut hull = convex_hull(rim.map(|at| mask.centre(at)).collect());
        while hull.len() > 4 {
            // An edge is removed by extending its two neighbours until they meet.
            let edge = |index: usize| (hull[index % hull.len()], hull[(index + 1) % hull.len()]);
            let removal = |index: usize| {
                let (before, (from, to), after) = (edge(index + hull.len() - 1), edge(index), edge(index + 1));
                let tip = corner(before, after);
                let added = (tip - from).perp_dot(to - from);
                // Where the picture cuts off a corner of the sheet, the corner is put back.
                let cost = added * if self.is_border((from, to)) { 0.3 } else { 1.0 };
                (cost.is_finite() && cost >= 0.0).then_some((cost, index, tip))
            };
            let (_, index, tip) = (0..hull.len()).filter_map(removal).min_by(|a, b| a.0.total_cmp(&b.0))?;
            hull[index] = tip;
            hull.remove((index + 1) % hull.len());
        }
        (hull.len() == 4).then(|| [0, 1, 2, 3].map(|index| (hull[index], hull[(index + 1) % 4])))
    }

    /// Fits a straight line to the step in `measure` near `edge`, and moves it slightly onto the paper.
    fn snap(&self, edge: Edge, measure: &Plane) -> Option<Edge> {
        let way = inward(edge);
        let steepest = |probe: Vec2| {
            let step = |place: Vec2| measure.at(place + 1.5 * way - 0.5) - measure.at(place - 1.5 * way - 0.5);
            let places = (-2 * SEARCH..=2 * SEARCH).map(|half| probe + way * half as f32 / 2.0);
            places.map(|place| (step(place), place)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, place)| place)
        };
        let found: Vec<_> = probes(edge).filter(|at| self.area.margin(*at) > 1.0).filter_map(steepest).collect();
        let misses = |line: Edge| {
            found.iter().map(move |place| (place - line.0).dot(inward(line))).filter(|miss| miss.abs() < CURL)
        };
        let lines = (0..found.len()).flat_map(|one| (one + found.len() / 3 + 1..found.len()).map(move |to| (one, to)));
        let fit = |line: Edge| (misses(line).map(|miss| CURL - miss.abs()).sum::<f32>(), line);
        let (_, line) = lines.map(|(one, to)| fit((found[one], found[to]))).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let inset = inward(line) * (quantile(misses(line), 0.9)? + 1.0);
        (misses(line).count() * 10 >= found.len() * 6).then_some((line.0 + inset, line.1 + inset))
    }

    /// Describes the surface beyond an edge. Returns `None` if that is paper too.
    fn beyond(&self, edge: Edge) -> Option<Beyond> {
        let way = inward(edge);
        // Averaged along the edge, so that a pale table with dark specks is darker everywhere.
        let color = |probe: Vec2, depth: i32| {
            let place = probe + way * depth as f32;
            (-3..=3).map(|along| self.colors.under(place + way.perp() * 1.5 * along as f32)).sum::<Vec3>() / 7.0
        };
        let paper = |probe: Vec2| (1..6).map(|depth| color(probe, depth)).fold(Vec3::splat(0.02), Vec3::max);
        let shade = |probe: Vec2, depth: i32| 1.0 - color(probe, depth).min_element() / paper(probe).min_element();
        let tint = |probe: Vec2, depth: i32| greyness(paper(probe)) - greyness(color(probe, depth));
        let seen = |depth: i32| probes(edge).filter(move |at| self.area.margin(at + way * depth as f32) > 0.0);
        let depths: Vec<_> = (-40..-2).filter(|depth| seen(*depth).count() > PROBES / 4).collect();
        let contrast = |depth: i32| quantile(seen(depth).map(|at| shade(at, depth).max(tint(at, depth))), 0.6);
        let step = |at: Vec2| (paper(at) - color(at, -3).min(color(at, -4))).max_element();
        let is_step = quantile(seen(-3).map(step), 0.2) > Some(LEAST_STEP);
        if !is_step || depths.iter().any(|depth| contrast(*depth) < Some(LEAST_CONTRAST)) {
            return None;
        }
        let median = |value: &dyn Fn(Vec2, i32) -> f32| {
            quantile(depths.iter().flat_map(|&depth| seen(depth).map(move |at| value(at, depth))), 0.5)
        };
        let (dark, colored) = (median(&shade)?, median(&tint)?);
        let grain = median(&|at, depth| (shade(at, depth) - shade(at, depth - 1)).abs())? / (1.0 - dark).max(0.1);
        let darkest = |at: Vec2| (-5..2).map(|depth| color(at, depth).element_sum()).fold(3.0, f32::min);
        let line = quantile(probes(edge).map(darkest), 0.7)?;
        Some(Beyond {
            is_table: dark > 0.75 || grain > 0.02 || (colored > 0.15 && grain > 0.001),
            is_outlined: line < 0.6 * median(&|at, depth| color(at, depth).element_sum())? - 0.05,
        })
    }

    /// If the proposal is a sheet, returns its corners and how many of its sides are visible.
    fn accept(&self, proposed: [Edge; 4], measure: &Plane) -> Option<(Corners, usize)> {
        let (mut edges, mut shown) = (proposed, Vec::new());
        for edge in edges.iter_mut().filter(|edge| !self.is_border(**edge)) {
            let snapped = self.snap(*edge, measure)?;
            let onto = |point: Vec2| snapped.0 + (point - snapped.0).project_onto(snapped.1 - snapped.0);
            *edge = (onto(edge.0), onto(edge.1));
            shown.push(self.beyond(*edge)?);
        }
        // One or two straight edges may be those of a shadow.
        let is_sheet = shown.len() > 2 || shown.iter().all(|beyond| beyond.is_table);
        let mut corners = [0, 1, 2, 3].map(|index| corner(edges[(index + 3) % 4], edges[index]) / self.area.max);
        let is_square = |index: usize| inward(edges[index]).dot(inward(edges[(index + 1) % 4])).abs() < 0.6;
        let top = (0..4).max_by(|a, b| inward(edges[*a]).y.total_cmp(&inward(edges[*b]).y))?;
        corners.rotate_left(top);
        let covers_centre = geometry::contains(&outline(corners), Vec2::splat(0.5));
        (is_sheet
            && !shown.iter().all(|beyond| beyond.is_outlined)
            && (0..4).all(is_square)
            && geometry::area(&outline(corners)) > LEAST_AREA * if covers_centre { 1.0 } else { 2.0 }
            && corners.iter().all(|corner| (corner - 0.5).abs().max_element() < 1.0)
            && picture::projection(corners).is_ok())
        .then_some((corners, shown.len()))
    }
}

fn outline(corners: Corners) -> [Vec2; 5] {
    [0, 1, 2, 3, 0].map(|index| corners[index])
}

/// The corners of the sheet, if the picture shows one lying on something else. With `needs_color`, a pure greyscale
/// picture has no sheet: it is a painted heightmap, where a bright rectangle is high ground.
pub fn find(scan: &Scan, needs_color: bool) -> Option<Corners> {
    let [red, green, blue] = scan.straightened(WHOLE, SIDE).ok()?.on_white();
    let colors = red.like(|at| Vec3::new(red.values[at], green.values[at], blue.values[at]));
    let white = colors.like(|at| colors.values[at].min_element());
    let grey = colors.like(|at| greyness(colors.values[at]));
    if needs_color && grey.quantile(0.25) > 0.99 {
        return None;
    }
    // The first measure removes the drawing, the second darkens a pale but speckled table, and the third ignores
    // shadows.
    let measures =
        [white.blurred(1).greatest_within(2).least_within(2), white.least_within(1).blurred(1), grey.blurred(1)];
    let photo = Photo { area: Rect::around([Vec2::ZERO, colors.size()]), colors };
    let mut sheets = Vec::new();
    for measure in &measures {
        let (low, high) = (measure.quantile(0.01), measure.quantile(0.95));
        for step in (1..=THRESHOLDS).filter(|_| high - low > 0.05) {
            let threshold = low + (high - low) * step as f32 / (THRESHOLDS + 1) as f32;
            sheets.extend(photo.propose(measure, threshold).and_then(|edges| photo.accept(edges, measure)));
        }
    }
    // The edge of the table itself may show too, and a shadow may cut a smaller sheet out of the real one.
    let score = |(corners, shown): &(Corners, usize)| geometry::area(&outline(*corners)) * (1 + shown).pow(2) as f32;
    sheets.into_iter().max_by(|a, b| score(a).total_cmp(&score(b))).map(|(corners, _)| corners)
}
