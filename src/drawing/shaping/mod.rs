//! Gives curves their heights: crests that taper and undulate, rivers that descend to their mouths,
//! and outlines that rise as they nest.

mod coasts;
mod outlines;

use glam::Vec2;
use noise::{NoiseFn, Perlin};

use super::bins::Bins;
use super::geometry::{self, Rect, Side, ends, nearest};
use super::{Curve, Role};
use coasts::Coasts;
use outlines::Contours;

/// The world and the range of heights that curves are shaped for.
pub struct Setting {
    /// Half the world's size.
    pub half: Vec2,
    /// The height of the lowest land, and of the sea if a coast is drawn.
    pub low: f32,
    /// How far the highest ridge rises above `low`.
    pub relief: f32,
    /// The lowest and highest that the land may be.
    pub bounds: [f32; 2],
    pub seed: u32,
}

/// A curve with all its defaults filled in. A closed one runs anticlockwise.
pub struct Shaped {
    pub role: Role,
    pub closed: bool,
    /// Whether a closed coast or outline has its low side inside, as a lake or a crater does.
    pub is_hollow: bool,
    pub line: Vec<Vec2>,
    /// The height at each point. For a cliff, the height of the step.
    pub heights: Vec<f32>,
    /// The height that was given or chosen for the whole curve. A valley with none follows the lowland.
    pub height: Option<f32>,
    pub width: f32,
    /// The slopes on the two sides, as rise over run.
    pub slopes: [f32; 2],
    /// The height that the ground inside an innermost outline rises towards.
    pub summit: f32,
    /// How strongly that ground is pulled to `summit`, per square metre.
    pub dome: f32,
}

/// The shaped curves, and the settings that they imply for the ground between them.
pub struct Layout {
    pub curves: Vec<Shaped>,
    pub outside_is_land: bool,
    pub contours: Contours,
    /// The limit on default widths. It is small in a drawing that is crowded with lines.
    pub widest: f32,
}

/// A default width is at most this many times the mean distance between lines.
const WIDEST_IN_SPACINGS: f32 = 3.0;
/// The fewest segments in a closed curve.
const RING_PIECES: f32 = 12.0;
/// If there is a coast, the map's edge counts as this much farther from a river, as a fraction of the world's longer
/// side. Rivers then prefer the sea.
const SEA_PREFERENCE: f32 = 0.02;
/// Limits on the slope from the nearest water up to a crest. `STEEPEST` always applies, and `USUAL_SLOPE` applies when
/// the crest's height is left to the default.
const STEEPEST: f32 = 1.0;
const USUAL_SLOPE: f32 = 0.55;
/// The default slopes suit land whose relief is at least this fraction of the world's longer side.
const MOUNTAINOUS: f32 = 0.1;
/// A summit rises above its outline by at most this fraction of the step up to that outline.
const SUMMIT_RISE: f32 = 0.5;

/// The range of the terrain's heights: from the sea floor to `relief` above `low`, widened to fit any curve's own
/// height.
pub fn bounds(curves: &[Curve], span: f32, low: f32, relief: f32, sea_depth: f32) -> [f32; 2] {
    let given = || curves.iter().filter_map(|curve| Some((curve, curve.height? as f32)));
    let heights_of = |roles: &'static [Role]| {
        given().filter(move |(curve, _)| roles.contains(&curve.role)).map(|(_, height)| height)
    };
    let highest_water = heights_of(&[Role::River, Role::Valley, Role::Coast]).fold(low, f32::max);
    let peak = |(curve, height): (&Curve, f32)| match curve.role {
        Role::Cliff => highest_water + height.abs(),
        Role::Outline => {
            let below = heights_of(&[Role::Outline]).filter(|other| *other < height).fold(low, f32::max);
            height + SUMMIT_RISE * (height - below)
        }
        Role::Plateau => height + width_of(curve, span) * slopes_of(curve, 1.0)[0],
        _ => height,
    };
    let levels = given().filter(|(curve, _)| curve.role != Role::Cliff).map(|(_, height)| height);
    [levels.fold(low, f32::min) - sea_depth, given().map(peak).fold(low + relief, f32::max)]
}

impl Setting {
    /// The factor on the default slopes. It is below 1 in a world that is wide for its relief, so that a drawing gives
    /// the same terrain there as in a smaller world, stretched sideways.
    pub fn steepness(&self) -> f32 {
        ((self.bounds[1] - self.low) / (MOUNTAINOUS * self.span())).clamp(1e-9, 1.0)
    }

    pub fn span(&self) -> f32 {
        self.half.max_element() * 2.0
    }

    fn world(&self) -> Rect {
        Rect { min: -self.half, max: self.half }
    }

    fn margin(&self, point: Vec2) -> f32 {
        self.world().margin(point)
    }

    /// The point of a line that is farthest from the world's edge.
    fn most_central(&self, line: &[Vec2]) -> Vec2 {
        line.iter().copied().max_by(|a, b| self.margin(*a).total_cmp(&self.margin(*b))).unwrap_or_default()
    }
}

impl Shaped {
    /// An open line with no height and no width.
    fn open(role: Role, line: Vec<Vec2>) -> Self {
        let (closed, is_hollow, heights, height) = (false, false, Vec::new(), None);
        Self { role, closed, is_hollow, line, heights, height, width: 0.0, slopes: [0.0; 2], summit: 0.0, dome: 0.0 }
    }

    fn middle(&self) -> Vec2 {
        self.line[self.line.len() / 2]
    }

    fn close_straight(&mut self) {
        self.line.extend((!geometry::is_ring(&self.line)).then_some(self.line[0]));
        geometry::uncross(&mut self.line);
    }

    /// Makes the line a ring that runs anticlockwise round the ground on `side`. An open line is closed round the
    /// outside of the world.
    fn enclose(&mut self, side: Side, world: Rect) {
        if !geometry::is_ring(&self.line) {
            self.line = geometry::closed_outside(&self.line, world, side);
        }
        if side == Side::Right {
            self.line.reverse();
        }
        self.closed = true;
    }
}

/// A function from a point to its distance from the nearest river or coast.
fn distance_to_water(shaped: &[Shaped], setting: &Setting) -> impl Fn(Vec2) -> f32 + use<> {
    let water = shaped.iter().filter(|one| matches!(one.role, Role::River | Role::Coast));
    let water: Vec<_> = water.map(|one| geometry::simplified(&one.line, setting.span() / 300.0)).collect();
    let bins = Bins::of_lines(&water.iter().map(Vec::as_slice).collect::<Vec<_>>());
    move |point| bins.nearest(point, |_| true).map_or(f32::MAX, |(far, _)| far)
}

/// Shapes the curves, keeping their order. Any lines that continue contours along the world's edge are appended.
pub fn shape(curves: &[Curve], setting: &Setting) -> Layout {
    let mut shaped: Vec<_> = curves.iter().map(|curve| unshaped(curve, setting)).collect();
    let is_high = |one: &&Shaped| matches!(one.role, Role::Ridge | Role::Plateau);
    let high: Vec<_> = shaped.iter().filter(is_high).map(Shaped::middle).collect();
    let on_map =
        shaped.iter().flat_map(|one| geometry::pieces(&one.line)).filter(|(from, _)| setting.margin(*from) > 0.0);
    let inked: f32 = on_map.map(|(from, to)| from.distance(to)).sum();
    let widest = WIDEST_IN_SPACINGS * setting.world().size().element_product() / inked.max(1e-9);
    for (one, curve) in
        shaped.iter_mut().zip(curves).filter(|(one, _)| matches!(one.role, Role::Plateau | Role::Protected))
    {
        close(one, curve.high_side, setting);
    }
    let coasts = Coasts::shape(&mut shaped, curves, setting);
    rivers(&mut shaped, &coasts, setting);
    let (contours, edges) = outlines::shape(&mut shaped, curves, setting);
    let (to_water, noise) = (distance_to_water(&shaped, setting), Perlin::new(setting.seed));
    let longest =
        shaped.iter().filter(|one| one.role == Role::Ridge).map(|one| geometry::length(&one.line)).fold(1e-9, f32::max);
    for (one, curve) in shaped.iter_mut().zip(curves) {
        let level = match one.role {
            Role::Ridge => {
                ridge(one, setting, &noise, &to_water, longest, curve.width.is_none());
                continue;
            }
            Role::Cliff => {
                cliff(one, setting, &high);
                continue;
            }
            Role::River => continue,
            Role::Plateau => *one.height.get_or_insert(setting.low + 0.35 * setting.relief),
            _ => one.height.unwrap_or(setting.low),
        };
        one.heights = vec![level; one.line.len()];
    }
    for (one, _) in shaped.iter_mut().zip(curves).filter(|(_, curve)| curve.width.is_none()) {
        one.width = one.width.min(widest);
    }
    shaped.extend(edges);
    Layout { curves: shaped, outside_is_land: coasts.outside_is_land, contours, widest }
}

fn width_of(curve: &Curve, span: f32) -> f32 {
    let share = match curve.role {
        Role::Valley => 0.035,
        Role::River => 0.025,
        Role::Coast | Role::Plateau => 0.02,
        Role::Cliff => 0.1,
        Role::Ridge | Role::Protected | Role::Outline => 0.0,
    };
    curve.width.map_or(share * span, |width| width as f32)
}

/// A curve's slopes, as rise over run. `steepness` scales only the defaults.
fn slopes_of(curve: &Curve, steepness: f32) -> [f32; 2] {
    let (degrees, scale) = match (curve.slopes, curve.role) {
        (Some(given), _) => (given, 1.0),
        (None, Role::Ridge) => ([33.0, 33.0], steepness),
        (None, Role::Valley) => ([7.0, 7.0], steepness),
        (None, Role::River) => ([9.0, 9.0], steepness),
        (None, Role::Coast) => ([5.0, 4.0], steepness),
        (None, Role::Plateau) => ([0.0, 45.0], steepness),
        (None, Role::Cliff) => ([60.0, 60.0], 1.0),
        (None, Role::Protected | Role::Outline) => ([15.0, 15.0], steepness),
    };
    degrees.map(|degrees| degrees.to_radians().tan() as f32 * scale)
}

fn unshaped(curve: &Curve, setting: &Setting) -> Shaped {
    let corners: Vec<_> = curve.knots.iter().chain(curve.knots.first()).map(|knot| knot.position()).collect();
    let ring_piece = if curve.closed { geometry::length(&corners) / RING_PIECES } else { f32::MAX };
    Shaped {
        closed: curve.closed,
        height: curve.height.map(|height| height as f32),
        width: width_of(curve, setting.span()),
        slopes: slopes_of(curve, setting.steepness()),
        ..Shaped::open(curve.role, curve.line(ring_piece.clamp(setting.span() / 5000.0, setting.span() / 150.0)))
    }
}

/// Closes a curve. An open line that runs off the map encloses its `high_side`, or else its smaller side. A line that
/// stays within the map is closed with a straight segment.
fn close(one: &mut Shaped, high_side: Option<Side>, setting: &Setting) {
    let inside = if geometry::runs_off(&one.line, setting.world()) {
        high_side.unwrap_or_else(|| geometry::smaller_side(&one.line, setting.world()))
    } else {
        one.close_straight();
        Side::of(geometry::area(&one.line))
    };
    one.enclose(inside, setting.world());
}

/// Directs each river towards its outlet and gives it heights. An outlet is the sea, the map's edge, or a river that
/// already has an outlet.
fn rivers(shaped: &mut [Shaped], coasts: &Coasts, setting: &Setting) {
    let mut waiting: Vec<_> = (0..shaped.len()).filter(|index| shaped[*index].role == Role::River).collect();
    let edge_penalty = if coasts.is_empty() { 0.0 } else { SEA_PREFERENCE * setting.span() };
    // How far the nearest outlet is from a point, where it is, and its height.
    let to_sea = |point: Vec2| {
        let far = setting.margin(point).max(0.0);
        let edge = (far + edge_penalty, point + setting.world().outward_normal(point) * far, setting.low);
        coasts.nearest_water(point).filter(|shore| shore.0 < edge.0).unwrap_or(edge)
    };
    let mut outlets: Vec<_> = shaped
        .iter()
        .map(|one| ends(&one.line).map(|end| if one.role == Role::River { to_sea(end) } else { Default::default() }))
        .collect();
    while !waiting.is_empty() {
        let gap = |index: usize| outlets[index][0].0.min(outlets[index][1].0);
        let next = (0..waiting.len()).min_by(|a, b| gap(waiting[*a]).total_cmp(&gap(waiting[*b]))).unwrap_or(0);
        let index = waiting.remove(next);
        let (river, [upper, lower]) = (&mut shaped[index], outlets[index]);
        if upper.0 < lower.0 {
            river.line.reverse();
        }
        let (far, outlet, mouth) = if upper.0 < lower.0 { upper } else { lower };
        if far < 0.12 * setting.span() {
            river.line.push(outlet);
        }
        let along = geometry::distances(&river.line);
        let total = along[along.len() - 1].max(1e-9);
        let (run, headroom) = (total * setting.steepness(), (setting.bounds[1] - mouth).max(0.0));
        let source = river
            .height
            .unwrap_or(mouth + (0.035 * run).min(0.25 * headroom))
            .max(mouth + (1e-3 * run).min(0.25 * headroom));
        // Steep near the source and gentle near the mouth, as real rivers are, but nowhere level.
        river.heights = along
            .iter()
            .map(|travelled| 1.0 - travelled / total)
            .map(|left| mouth + (source - mouth) * left * (0.35 + 0.65 * left))
            .collect();
        (river.height, river.closed) = (Some(source), false);
        let bounds = Rect::around(river.line.iter().copied());
        for &other in &waiting {
            for (outlet, end) in outlets[other].iter_mut().zip(ends(&shaped[other].line)) {
                if -bounds.margin(end) > outlet.0 {
                    continue;
                }
                let (piece, far) = nearest(&shaped[index].line, end);
                if far < outlet.0 {
                    *outlet = (far, shaped[index].line[piece + 1], shaped[index].heights[piece + 1]);
                }
            }
        }
    }
}

/// A weight for each point, from 0 at a free end to 1 at `reach` along the line. An end at the map's edge is not free.
fn tapers(one: &Shaped, setting: &Setting, reach: f32) -> Vec<f32> {
    let along = geometry::distances(&one.line);
    let total = along[along.len() - 1];
    let free = ends(&one.line).map(|end| !one.closed && setting.margin(end) > 0.03 * setting.span());
    let from_end = |travelled: f32| {
        [travelled, total - travelled]
            .into_iter()
            .zip(free)
            .filter(|(_, free)| *free)
            .fold(f32::MAX, |least, (far, _)| far.min(least))
    };
    along
        .into_iter()
        .map(|travelled| (from_end(travelled) / reach.min(0.45 * total).max(1e-9)).min(1.0))
        .map(|t| t * (2.0 - t))
        .collect()
}

fn ridge(
    one: &mut Shaped,
    setting: &Setting,
    noise: &Perlin,
    to_water: &impl Fn(Vec2) -> f32,
    longest: f32,
    chooses_width: bool,
) {
    let span = setting.span();
    let water_distance: Vec<_> = one.line.iter().map(|point| to_water(*point)).collect();
    let usual = setting.relief * (0.55 + 0.45 * geometry::length(&one.line) / longest);
    let allowed = USUAL_SLOPE * setting.steepness() * water_distance.iter().copied().fold(0.0, f32::max);
    let top = *one.height.get_or_insert(setting.low + usual.min(allowed)) - setting.low;
    let wave = |point: Vec2, length: f32| noise.get((point / (length * span) + 0.37).to_array().map(f64::from)) as f32;
    let shares = one.line.iter().zip(tapers(one, setting, 0.2 * span));
    let shares: Vec<_> = shares
        .map(|(point, taper)| (0.35 + 0.65 * taper) * (1.0 + 0.2 * wave(*point, 0.13) + 0.09 * wave(*point, 0.05)))
        .collect();
    let greatest = shares.iter().copied().fold(0.0, f32::max);
    one.heights = shares
        .iter()
        .zip(water_distance)
        .map(|(share, water_distance)| setting.low + (top * share / greatest).min(STEEPEST * water_distance))
        .collect();
    if chooses_width {
        one.width = (0.4 * top.abs() / one.slopes[0].max(one.slopes[1]).max(1e-9)).min(0.15 * span);
    }
}

/// Shapes a cliff. Its height is how far its left side stands above its right. With no height given, the cliff faces
/// away from the nearest high ground.
fn cliff(one: &mut Shaped, setting: &Setting, high: &[Vec2]) {
    let found = high.iter().map(|point| (nearest(&one.line, *point), *point)).min_by(|a, b| a.0.1.total_cmp(&b.0.1));
    let is_right = found.is_some_and(|((piece, _), point)| {
        (one.line[piece + 1] - one.line[piece]).perp_dot(point - one.line[piece]) < 0.0
    });
    let step = *one.height.get_or_insert(0.12 * setting.relief * if is_right { -1.0 } else { 1.0 });
    one.heights = tapers(one, setting, 0.08 * setting.span()).into_iter().map(|taper| step * taper).collect();
}
