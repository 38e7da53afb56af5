//! Gives curves their heights: crests that taper and undulate, rivers that descend to their mouths,
//! and outlines that rise as they nest.

use glam::Vec2;
use noise::{NoiseFn, Perlin};

use super::geometry::{self, contains, nearest};
use super::{Curve, Role};

/// What the curves are drawn on.
pub struct Setting {
    /// Half the world's size.
    pub half: Vec2,
    /// The height of the lowest land, and of the sea if a coast is drawn.
    pub low: f32,
    /// How far the highest ridge rises above that.
    pub relief: f32,
    /// The lowest and highest that the land may be.
    pub bounds: [f32; 2],
    pub seed: u32,
}

/// A curve with nothing left to choose. A closed one runs anticlockwise.
pub struct Shaped {
    pub role: Role,
    pub closed: bool,
    pub line: Vec<Vec2>,
    /// At each point; for a cliff, its step.
    pub heights: Vec<f32>,
    /// The height that was given or chosen for the whole curve. A valley may have none, and lies on the lowland.
    pub height: Option<f32>,
    pub width: f32,
    /// Rise over run.
    pub slopes: [f32; 2],
    /// The height that the ground inside an innermost outline rises towards.
    pub summit: f32,
    /// How strongly that ground is pulled to `summit`, per square metre.
    pub dome: f32,
}

/// A crest keeps under this slope from the nearest water, and one whose height is chosen under the gentler.
const STEEPEST: f32 = 1.0;
const USUAL_SLOPE: f32 = 0.55;
/// The default slopes suit land whose relief is at least this share of the world's longer side.
const MOUNTAINOUS: f32 = 0.1;
/// A summit rises above its outline by at most this share of the step up to that outline.
const SUMMIT_RISE: f32 = 0.5;

/// The lowest and highest land: from the sea floor to `relief` above `low`, and further where a curve's own height asks for it.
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
    /// Scales the default slopes. It is below 1 in a world that is wide for its relief, where a drawing
    /// then gives the same land as in a smaller world, stretched sideways.
    pub fn steepness(&self) -> f32 {
        ((self.bounds[1] - self.low) / (MOUNTAINOUS * self.span())).clamp(1e-9, 1.0)
    }

    pub fn span(&self) -> f32 {
        self.half.max_element() * 2.0
    }

    fn margin(&self, point: Vec2) -> f32 {
        (self.half - point.abs()).min_element()
    }
}

fn ends(line: &[Vec2]) -> [Vec2; 2] {
    [line[0], line[line.len() - 1]]
}

fn middle(line: &[Vec2]) -> Vec2 {
    line[line.len() / 2]
}

/// The curves in the same order, shaped.
pub fn shape(curves: &[Curve], setting: &Setting) -> Vec<Shaped> {
    let mut shaped: Vec<_> = curves.iter().map(|curve| start(curve, setting)).collect();
    let high: Vec<_> = shaped
        .iter()
        .filter(|one| matches!(one.role, Role::Ridge | Role::Plateau))
        .map(|one| middle(&one.line))
        .collect();
    let land: Vec<_> = shaped.iter().filter(|one| one.role != Role::Coast).map(|one| middle(&one.line)).collect();
    shaped.iter_mut().filter(|one| one.role.encloses()).for_each(|one| close(one, setting, &land));
    rivers(&mut shaped, setting);
    outlines(&mut shaped, setting);
    let is_water = |one: &&Shaped| matches!(one.role, Role::River | Role::Coast);
    let water: Vec<_> =
        shaped.iter().filter(is_water).map(|one| geometry::simplified(&one.line, setting.span() / 300.0)).collect();
    let longest =
        shaped.iter().filter(|one| one.role == Role::Ridge).map(|one| geometry::length(&one.line)).fold(1e-9, f32::max);
    for (one, curve) in shaped.iter_mut().zip(curves) {
        let level = match one.role {
            Role::Ridge => {
                ridge(one, setting, &water, longest, curve.width.is_none());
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
    shaped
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

/// As rise over run. `steepness` scales only the defaults.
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

fn start(curve: &Curve, setting: &Setting) -> Shaped {
    Shaped {
        role: curve.role,
        closed: curve.closed,
        line: curve.line(setting.span() / 150.0),
        heights: Vec::new(),
        height: curve.height.map(|height| height as f32),
        width: width_of(curve, setting.span()),
        slopes: slopes_of(curve, setting.steepness()),
        summit: 0.0,
        dome: 0.0,
    }
}

/// An open line that runs off the map is closed around the outside: a coast on the side where `land` is
/// drawn, and anything else on its smaller side. One that stays within the map is closed straight.
fn close(one: &mut Shaped, setting: &Setting, land: &[Vec2]) {
    let [first, last] = ends(&one.line);
    let runs_off = setting.margin(first).max(setting.margin(last)) < 0.5 * first.distance(last);
    if !one.closed && runs_off {
        let spots = (0..256)
            .map(|index| (Vec2::new((index % 16) as f32, (index / 16) as f32) / 7.5 - 1.0) * setting.half * 0.97);
        let merit = |outline: &Vec<Vec2>| {
            let held = land.iter().filter(|point| one.role == Role::Coast && contains(outline, **point)).count();
            (held, std::cmp::Reverse(spots.clone().filter(|spot| contains(outline, *spot)).count()))
        };
        let ways = [true, false].map(|way| geometry::closed_outside(&one.line, setting.half, way));
        one.line = ways.into_iter().max_by_key(merit).unwrap_or_default();
    } else if !one.closed {
        one.line.push(first);
    }
    one.closed = true;
    if geometry::area(&one.line) < 0.0 {
        one.line.reverse();
    }
}

/// Turns each river to run towards its outlet: the sea, the map's edge, or a river that has one already.
fn rivers(shaped: &mut [Shaped], setting: &Setting) {
    let mut waiting: Vec<_> = (0..shaped.len()).filter(|index| shaped[*index].role == Role::River).collect();
    let coasts: Vec<_> =
        shaped.iter().filter(|one| one.role == Role::Coast).map(|one| (one.line.clone(), one.height)).collect();
    // How far the nearest outlet is from a point, where it is, and its height.
    let to_sea = |point: Vec2| {
        let shores = coasts.iter().map(|(line, height)| (nearest(line, point), line, height.unwrap_or(setting.low)));
        let at_sea = !coasts.is_empty() && coasts.iter().filter(|(line, _)| contains(line, point)).count() % 2 == 0;
        let shores = shores
            .map(|((piece, far), line, height)| if at_sea { (0.0, point, height) } else { (far, line[piece], height) });
        let room = setting.half - point.abs();
        let edge =
            point + point.signum() * if room.x < room.y { Vec2::X * room.x } else { Vec2::Y * room.y }.max(Vec2::ZERO);
        shores
            .fold((point.distance(edge), edge, setting.low), |best, other| if other.0 < best.0 { other } else { best })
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
            .map(|gone| 1.0 - gone / total)
            .map(|left| mouth + (source - mouth) * left * (0.35 + 0.65 * left))
            .collect();
        (river.height, river.closed) = (Some(source), false);
        for &other in &waiting {
            for (outlet, end) in outlets[other].iter_mut().zip(ends(&shaped[other].line)) {
                let (piece, far) = nearest(&shaped[index].line, end);
                if far < outlet.0 {
                    *outlet = (far, shaped[index].line[piece + 1], shaped[index].heights[piece + 1]);
                }
            }
        }
    }
}

fn outlines(shaped: &mut [Shaped], setting: &Setting) {
    let all: Vec<_> = (0..shaped.len()).filter(|index| shaped[*index].role == Role::Outline).collect();
    let sizes: Vec<_> = shaped.iter().map(|one| geometry::area(&one.line)).collect();
    let on_map = |one: &Shaped| {
        one.line.iter().copied().max_by(|a, b| setting.margin(*a).total_cmp(&setting.margin(*b))).unwrap_or_default()
    };
    let around = |index: usize| {
        let point = on_map(&shaped[index]);
        let mut around: Vec<_> = all
            .iter()
            .copied()
            .filter(|other| sizes[*other] > sizes[index] && contains(&shaped[*other].line, point))
            .collect();
        around.sort_by(|a, b| sizes[*a].total_cmp(&sizes[*b]));
        around
    };
    let nests: Vec<_> = all.iter().map(|index| around(*index)).collect();
    let step = setting.relief / (nests.iter().map(Vec::len).max().unwrap_or(0) as f32 + 1.0 + SUMMIT_RISE);
    for (index, around) in all.iter().zip(&nests) {
        shaped[*index].height.get_or_insert(setting.low + step * (around.len() + 1) as f32);
    }
    for (&index, around) in
        all.iter().zip(&nests).filter(|(index, _)| !nests.iter().any(|around| around.contains(index)))
    {
        let (radius, parent) = (
            2.0 * sizes[index] / geometry::length(&shaped[index].line).max(1e-9),
            around.first().map(|parent| &shaped[*parent]),
        );
        let height = shaped[index].height.unwrap_or_default();
        let rise = height - parent.and_then(|parent| parent.height).unwrap_or(setting.low);
        // The summit leaves its outline at about the slope that led up to it, and stops short of the next contour.
        let gap = parent.map_or(radius, |parent| nearest(&parent.line, on_map(&shaped[index])).1);
        shaped[index].dome = (7.0 * radius / gap.max(1e-9)).min(7.5) / (radius * radius).max(1e-12);
        shaped[index].summit = height + SUMMIT_RISE * rise;
    }
}

/// From 0 at a free end to 1 at `reach` along the line. An end at the map's edge is not free.
fn tapers(one: &Shaped, setting: &Setting, reach: f32) -> Vec<f32> {
    let along = geometry::distances(&one.line);
    let total = along[along.len() - 1];
    let free = ends(&one.line).map(|end| !one.closed && setting.margin(end) > 0.03 * setting.span());
    let from_end = |gone: f32| {
        [gone, total - gone]
            .into_iter()
            .zip(free)
            .filter(|(_, free)| *free)
            .fold(f32::MAX, |least, (far, _)| far.min(least))
    };
    along
        .into_iter()
        .map(|gone| (from_end(gone) / reach.min(0.45 * total).max(1e-9)).min(1.0))
        .map(|t| t * (2.0 - t))
        .collect()
}

fn ridge(one: &mut Shaped, setting: &Setting, water: &[Vec<Vec2>], longest: f32, chooses_width: bool) {
    let (noise, span) = (Perlin::new(setting.seed), setting.span());
    let room: Vec<_> = one
        .line
        .iter()
        .map(|point| water.iter().map(|line| nearest(line, *point).1).fold(f32::MAX, f32::min))
        .collect();
    let usual = setting.relief * (0.55 + 0.45 * geometry::length(&one.line) / longest);
    let allowed = USUAL_SLOPE * setting.steepness() * room.iter().copied().fold(0.0, f32::max);
    let top = *one.height.get_or_insert(setting.low + usual.min(allowed)) - setting.low;
    let wave = |point: Vec2, length: f32| noise.get((point / (length * span) + 0.37).to_array().map(f64::from)) as f32;
    let shares = one.line.iter().zip(tapers(one, setting, 0.2 * span));
    let shares: Vec<_> = shares
        .map(|(point, taper)| (0.35 + 0.65 * taper) * (1.0 + 0.2 * wave(*point, 0.13) + 0.09 * wave(*point, 0.05)))
        .collect();
    let greatest = shares.iter().copied().fold(0.0, f32::max);
    one.heights = shares
        .iter()
        .zip(room)
        .map(|(share, room)| setting.low + (top * share / greatest).min(STEEPEST * room))
        .collect();
    if chooses_width {
        one.width = (0.4 * top.abs() / one.slopes[0].max(one.slopes[1]).max(1e-9)).min(0.15 * span);
    }
}

/// Its height is how far its left stands above its right. If that is chosen, it faces away from the nearest high ground.
fn cliff(one: &mut Shaped, setting: &Setting, high: &[Vec2]) {
    let found = high.iter().map(|point| (nearest(&one.line, *point), *point)).min_by(|a, b| a.0.1.total_cmp(&b.0.1));
    let is_right = found.is_some_and(|((piece, _), point)| {
        (one.line[piece + 1] - one.line[piece]).perp_dot(point - one.line[piece]) < 0.0
    });
    let step = *one.height.get_or_insert(0.12 * setting.relief * if is_right { -1.0 } else { 1.0 });
    one.heights = tapers(one, setting, 0.08 * setting.span()).into_iter().map(|taper| step * taper).collect();
}
