//! Shapes high ground: crests that taper and undulate, the summits and passes on them, and the ridges that those imply.

use std::f32::consts::TAU;

use glam::Vec2;
use noise::{NoiseFn, Perlin};

use super::{Setting, Shaped, distance_to_water, tapers, typed};
use crate::drawing::geometry::{self, nearest};
use crate::drawing::{Curve, Role};

/// Limits on the slope from the nearest water up to a crest. `STEEPEST` always applies, and `USUAL_SLOPE` applies when
/// the crest's height is left to the default.
const STEEPEST: f32 = 1.0;
const USUAL_SLOPE: f32 = 0.55;
/// A ridge with no height of its own is at most this fraction as high as the highest summit.
const BELOW_SUMMIT: f32 = 0.8;
/// A summit or a pass lies on a ridge that comes this near, as a fraction of the world's longer side.
const ON_RIDGE: f32 = 0.025;
/// A crest is back at its own height this far from a typed one, as such a fraction.
const TYPED_REACH: f32 = 0.14;
/// A summit has this many spurs, less those that would run along a drawn ridge.
const SPURS: u32 = 5;
const SPUR_POINTS: u32 = 24;
/// A spur is about this many times as long as the summit's flank is wide.
const SPUR_LENGTH: f32 = 1.15;
/// A pass is joined to high ground within this fraction of the world's longer side.
const SADDLE_REACH: f32 = 0.45;
/// Where there is none, it gets a hill this far away, as such a fraction, and this many times as high as itself.
const HILL_DISTANCE: f32 = 0.12;
const HILL_HEIGHT: f32 = 1.45;
const SADDLE_SLOPE: f32 = 0.45;

pub struct Ridges<'a> {
    setting: &'a Setting,
    noise: Perlin,
    to_water: Box<dyn Fn(Vec2) -> f32>,
    longest: f32,
    /// The role, place and height of each summit and pass that has a height.
    points: Vec<(Role, Vec2, f32)>,
}

impl<'a> Ridges<'a> {
    pub fn new(shaped: &[Shaped], setting: &'a Setting) -> Self {
        let lengths = shaped.iter().filter(|one| one.role == Role::Ridge).map(|one| geometry::length(&one.line));
        let points = shaped.iter().filter(|one| one.role.is_point());
        Self {
            setting,
            noise: Perlin::new(setting.seed),
            to_water: Box::new(distance_to_water(shaped, setting)),
            longest: lengths.fold(1e-9, f32::max),
            points: points.filter_map(|one| Some((one.role, one.line[0], one.height?))).collect(),
        }
    }

    /// Noise whose wavelength is the fraction `length` of the world's longer side.
    fn wave(&self, point: Vec2, length: f32) -> f32 {
        self.noise.get((point / (length * self.setting.span()) + 0.37).to_array().map(f64::from)) as f32
    }

    /// Shapes a ridge, a summit or a pass.
    pub fn shape(&self, one: &mut Shaped, curve: &Curve) {
        let Setting { low, relief, .. } = *self.setting;
        match one.role {
            Role::Ridge => self.crest(one, curve),
            Role::Summit => one.heights = vec![*one.height.get_or_insert(low + relief); one.line.len()],
            _ => return one.heights = vec![one.height.unwrap_or(low); one.line.len()],
        }
        if curve.width.is_none() {
            one.width = self.usual_width(one);
        }
    }

    fn usual_width(&self, one: &Shaped) -> f32 {
        let top = one.height.map_or(0.0, |height| height - self.setting.low);
        (0.4 * top.abs() / one.slopes[0].max(one.slopes[1]).max(1e-9)).min(0.15 * self.setting.span())
    }

    fn crest(&self, one: &mut Shaped, curve: &Curve) {
        let (setting, span) = (self.setting, self.setting.span());
        let water_distance: Vec<_> = one.line.iter().map(|point| (self.to_water)(*point)).collect();
        let summits = self.points.iter().filter(|(role, ..)| *role == Role::Summit);
        let highest = summits.map(|(.., height)| BELOW_SUMMIT * (height - setting.low)).reduce(f32::max);
        let usual = highest.unwrap_or(setting.relief) * (0.55 + 0.45 * geometry::length(&one.line) / self.longest);
        let allowed = USUAL_SLOPE * setting.steepness() * water_distance.iter().copied().fold(0.0, f32::max);
        let top = *one.height.get_or_insert(setting.low + usual.min(allowed)) - setting.low;
        let share = |(point, taper): (&Vec2, f32)| {
            (0.35 + 0.65 * taper) * (1.0 + 0.2 * self.wave(*point, 0.13) + 0.09 * self.wave(*point, 0.05))
        };
        let shares: Vec<_> = one.line.iter().zip(tapers(one, setting, 0.2 * span)).map(share).collect();
        let greatest = shares.iter().copied().fold(0.0, f32::max);
        one.heights = shares
            .iter()
            .zip(water_distance)
            .map(|(share, water_distance)| setting.low + (top * share / greatest).min(STEEPEST * water_distance))
            .collect();
        let on_it = self.points.iter().filter(|(_, place, _)| nearest(&one.line, *place).1 < ON_RIDGE * span);
        let fixed = on_it.map(|(_, place, height)| (*place, *height)).chain(typed(curve, |knot| knot.height));
        bend_through(&one.nearest_to(fixed), one, TYPED_REACH * span);
    }

    /// The ridges that are not drawn: those that make each pass a saddle, and the spurs of each summit.
    pub fn implied(&self, shaped: &[Shaped]) -> Vec<Shaped> {
        let passes = shaped.iter().filter(|one| one.role == Role::Pass && one.height.is_some());
        let mut ridges: Vec<_> = passes.flat_map(|pass| self.saddle(pass, shaped)).collect();
        ridges.extend(self.spurs(shaped, &ridges));
        ridges
    }

    /// Two ridges from a pass up to the nearest high ground on opposite sides, unless it lies on a ridge already.
    fn saddle(&self, pass: &Shaped, shaped: &[Shaped]) -> Vec<Shaped> {
        let (place, level, span) = (pass.line[0], pass.heights[0], self.setting.span());
        let ridges = || shaped.iter().filter(|one| one.role == Role::Ridge);
        if ridges().any(|ridge| nearest(&ridge.line, place).1 < ON_RIDGE * span) {
            return Vec::new();
        }
        let high = ridges().chain(shaped.iter().filter(|one| one.role == Role::Summit));
        let high = high.flat_map(|one| one.line.iter().copied().zip(one.heights.iter().copied()));
        let high = high.filter(|(top, height)| *height > level && top.distance(place) < SADDLE_REACH * span);
        let mut high: Vec<_> = high.collect();
        high.sort_by(|a, b| a.0.distance(place).total_cmp(&b.0.distance(place)));
        let hill = |way: Vec2| {
            (place + HILL_DISTANCE * span * way, self.setting.low + HILL_HEIGHT * (level - self.setting.low))
        };
        let first = high.first().copied().unwrap_or_else(|| hill(Vec2::X));
        let back = (place - first.0).normalize_or(Vec2::X);
        let opposite = high.iter().find(|(top, _)| (*top - place).normalize_or_zero().dot(back) > 0.3);
        [first, opposite.copied().unwrap_or_else(|| hill(back))].map(|top| self.climb((place, level), top)).into()
    }

    /// A ridge from one place and height up to another.
    fn climb(&self, (from, level): (Vec2, f32), (to, top): (Vec2, f32)) -> Shaped {
        let point = |number: u32| {
            let share = number as f32 / SPUR_POINTS as f32;
            let (straight, free) = (from.lerp(to, share), 4.0 * share * (1.0 - share));
            // It leaves the pass steeply, so that noise does not hide the saddle.
            let shoulder =
                0.4 * (1.0 - (-share * from.distance(to) * SADDLE_SLOPE / (0.4 * (top - level).max(1e-9))).exp());
            let rise =
                (shoulder + 0.25 * share + 0.35 * share.powi(4)) * (1.0 + 0.3 * free * self.wave(straight, 0.06));
            (straight + 0.12 * free * self.wave(straight, 0.15) * (to - from).perp(), level + (top - level) * rise)
        };
        let (line, heights) = (0..=SPUR_POINTS).map(point).unzip();
        let slopes = [USUAL_SLOPE * self.setting.steepness(); 2];
        let ridge = Shaped { heights, height: Some(level.midpoint(top)), slopes, ..Shaped::open(Role::Ridge, line) };
        Shaped { width: 0.8 * self.usual_width(&ridge), ..ridge }
    }

    /// Ridges that run down from each summit, so that it is a mountain and not a cone. They depend on the summit's
    /// number and not on its place, so they move with it.
    fn spurs(&self, shaped: &[Shaped], saddles: &[Shaped]) -> Vec<Shaped> {
        let summits = shaped.iter().filter(|one| one.role == Role::Summit).zip(0..);
        let spurs = summits.flat_map(|(summit, number)| (0..SPURS).map(move |spur| self.spur(summit, number, spur)));
        let is_free = |spur: &Shaped| {
            let (middle, room) = (spur.middle(), 0.3 * spur.middle().distance(spur.line[0]));
            let others = shaped.iter().filter(|one| one.role == Role::Ridge);
            others.chain(saddles).all(|ridge| nearest(&ridge.line, middle).1 > room)
        };
        let is_in_the_way = |one: &&Shaped| {
            matches!(one.role, Role::Site | Role::Pass | Role::Valley | Role::River | Role::Lake | Role::Coast)
        };
        let obstacles: Vec<_> = shaped.iter().filter(is_in_the_way).collect();
        let shortened = |mut spur: Shaped| {
            let is_clear = |(point, height): (&Vec2, &f32)| {
                obstacles.iter().all(|one| {
                    let (piece, far) = nearest(&one.line, *point);
                    height - one.heights[piece] < STEEPEST * far
                })
            };
            let count = spur.line.iter().zip(&spur.heights).take_while(|both| is_clear(*both)).count();
            spur.line.truncate(count);
            spur.heights.truncate(count);
            (count > 2).then_some(spur)
        };
        spurs.filter(is_free).filter_map(shortened).collect()
    }

    fn spur(&self, summit: &Shaped, number: u32, spur: u32) -> Shaped {
        let random = |along: f32, salt: u32| {
            let place = [along + 0.41, 7.3 * (number * SPURS + spur) as f32 + 2.17 * salt as f32 + 0.29];
            self.noise.get(place.map(f64::from)) as f32
        };
        let (low, top) = (self.setting.low, summit.heights[0] - self.setting.low);
        let flank = (top.abs() / summit.slopes[0].max(1e-9)).min(0.4 * self.setting.span());
        let step = SPUR_LENGTH * flank * (1.0 + 0.4 * random(0.0, 0)) / SPUR_POINTS as f32;
        let bearing = (spur as f32 + 0.5 * random(0.0, 1)) / SPURS as f32 * TAU + number as f32;
        let (mut line, mut heights) = (vec![summit.line[0]], vec![low + top]);
        for share in (1..=SPUR_POINTS).map(|point| point as f32 / SPUR_POINTS as f32) {
            line.push(line[line.len() - 1] + step * Vec2::from_angle(bearing + 0.9 * random(3.0 * share, 2)));
            let fall = 0.88 * share.powf(0.95) * (1.0 + 0.3 * (1.0 - share) * random(4.0 * share, 3));
            heights.push(low + top * (1.0 - fall));
        }
        let (height, slopes, width) = (summit.height, summit.slopes, 0.75 * summit.width);
        Shaped { heights, height, slopes, width, ..Shaped::open(Role::Ridge, line) }
    }
}

/// Raises or lowers the crest near each `fixed` height, so that it passes through them all.
fn bend_through(fixed: &[Option<f32>], one: &mut Shaped, reach: f32) {
    let along = geometry::distances(&one.line);
    let gaps: Vec<_> = fixed.iter().zip(&one.heights).map(|(fixed, height)| Some((*fixed)? - height)).collect();
    let Some(bends) = geometry::filled_in(&gaps, &along) else { return };
    let fixed_at: Vec<_> = fixed.iter().zip(&along).filter_map(|(fixed, at)| fixed.and(Some(*at))).collect();
    for ((height, bend), at) in one.heights.iter_mut().zip(bends).zip(along) {
        let away = fixed_at.iter().map(|fixed| (fixed - at).abs() / reach).fold(1.0, f32::min);
        *height += bend * (1.0 - away) * (1.0 - away * away);
    }
}
