//! Builds a delta at a river's mouth. It is a fan that reaches as far out as the river's sediment can fill the sea.
//! Each channel waters one sector of the fan and builds the land in it, and forks when that sector has grown wide.

use std::f32::consts::TAU;

use glam::Vec2;

use super::{Course, DELTA_FRONT, Mouth, Valley, resampled};
use crate::drawing::{Role, geometry};
use crate::shapes::{Vertex, places, smoothstep};

/// At `deltas` 1, the sediment would cover the river's catchment this many metres deep.
const SEDIMENT_M: f32 = 0.8;
/// The angle that a fan spans, in radians, and the limits of its radius in widths of the river.
const SPREAD: f32 = 2.5;
const RADIUS_WIDTHS: [f32; 2] = [3.0, 26.0];
/// The fraction by which the channels differ in how far they reach.
const RAGGEDNESS: f32 = 0.3;
/// In widths of a channel: its step, and the width of its sector at which it forks.
const STEP: f32 = 0.8;
const FORK_WIDTHS: f32 = 11.0;
/// A channel builds land to each side across this fraction of its sector, within these numbers of its widths.
const PLAIN_SHARE: f32 = 0.6;
const PLAIN_WIDTHS: [f32; 2] = [2.0, 9.0];
/// A channel narrower than this fraction of the river does not fork.
const NARROWEST: f32 = 0.3;

struct Fan<'a> {
    valley: &'a Valley<'a>,
    apex: Vertex,
    radius: f32,
    /// The apex and the radius of each larger river's fan.
    others: &'a [(Vec2, f32)],
    channels: Vec<Course>,
}

fn sea_depth(valley: &Valley<'_>, place: Vec2) -> f32 {
    (valley.survey.sea - valley.survey.height(place)).max(0.0)
}

/// The direction of the open sea from a river's mouth.
fn seaward(valley: &Valley<'_>, mouth: &Vertex) -> Vec2 {
    let is_sea = |way: Vec2, widths: f32| {
        sea_depth(valley, mouth.place + way * (widths * mouth.width + valley.survey.cell)) > 0.0
    };
    let ways = (0..24).map(|step| Vec2::from_angle(step as f32 * TAU / 24.0));
    ways.flat_map(|way| [2.0, 5.0, 10.0, 20.0].map(|widths| way * f32::from(is_sea(way, widths)))).sum()
}

/// The radius of the fan that holds this volume of `sediment`, with the slope in front of it.
fn radius(valley: &Valley<'_>, apex: &Vertex, bearing: f32, mut sediment: f32) -> f32 {
    const RAYS: u32 = 12;
    let (mut radius, step) = (0.0, 0.5 * apex.width);
    while radius < RADIUS_WIDTHS[1] * apex.width {
        radius += step;
        let way = |ray: u32| Vec2::from_angle(bearing + SPREAD * ((ray as f32 + 0.5) / RAYS as f32 - 0.5));
        let depths = (0..RAYS).map(|ray| sea_depth(valley, apex.place + radius * way(ray)));
        let (depths, arc) = (depths.filter(|depth| *depth > 0.0), radius * SPREAD / RAYS as f32);
        sediment -= depths.clone().map(|depth| (depth + apex.depth) * arc * step).sum::<f32>();
        if sediment < depths.map(|depth| 0.5 * depth * depth / DELTA_FRONT * arc).sum() {
            break;
        }
    }
    radius
}

impl Fan<'_> {
    /// Grows a channel from `first`, and its branches. `sector` is the angles that it waters, as seen from the apex.
    fn grow(&mut self, first: Vertex, mut way: Vec2, [right, left]: [f32; 2]) {
        let (valley, apex, middle) = (self.valley, self.apex, Vec2::from_angle(right.midpoint(left)));
        let luck = |pattern| valley.wave(first.place + first.width * middle, first.width, pattern).clamp(-1.0, 1.0);
        let reach = self.radius * (1.0 + RAGGEDNESS * valley.wave(apex.place + self.radius * middle, self.radius, 12));
        let (mut vertices, mut forks) = (vec![first], false);
        while !forks && vertices.len() < 400 {
            let tip = vertices[vertices.len() - 1];
            let out = tip.place.distance(apex.place);
            let aim = (apex.place + (out + 6.0 * tip.width) * middle - tip.place).normalize_or(middle);
            let wander = Vec2::from_angle(0.7 * valley.wave(tip.place, 6.0 * tip.width, 9));
            way = way.lerp(aim.rotate(wander), 0.3).normalize_or(aim);
            let (place, across) = (tip.place + STEP * tip.width * way, out * (left - right));
            let is_taken = self.others.iter().any(|(apex, radius)| place.distance(*apex) < (1.0 + RAGGEDNESS) * radius);
            if out > reach || is_taken || !valley.survey.contains(place) || valley.rise(&apex, place) > 0.5 {
                break;
            }
            let plain = (PLAIN_SHARE * across).clamp(PLAIN_WIDTHS[0] * tip.width, PLAIN_WIDTHS[1] * tip.width);
            vertices.push(Vertex { place, plain, ..tip });
            let has_room = across > FORK_WIDTHS * (1.0 + 0.6 * luck(10)) * tip.width && vertices.len() > 3;
            forks = has_room && tip.width > NARROWEST * apex.width && out < reach - 3.0 * tip.width;
        }
        let (tip, count) = (vertices[vertices.len() - 1], self.channels.len());
        if forks {
            let share = 0.5 + 0.3 * luck(11);
            let between = right + share * (left - right);
            for (flow, sector) in [(share, [right, between]), (1.0 - share, [between, left])] {
                self.grow(
                    Vertex { width: tip.width * flow.sqrt(), depth: tip.depth * flow.powf(0.3), ..tip },
                    way,
                    sector,
                );
            }
        }
        // A channel that runs into the land is not built.
        let is_continued = self.channels.len() > count;
        if vertices.len() > 2 && (is_continued || sea_depth(valley, tip.place) > 0.0) {
            self.channels.insert(count, finished(&vertices, is_continued));
        }
    }
}

/// The channels of the river's delta, which keep out of the `fans` so far. Its own fan is added to those.
pub fn of(river: &Course, valley: &Valley<'_>, fans: &mut Vec<(Vec2, f32)>) -> Vec<Course> {
    let (survey, mouth) = (valley.survey, river.vertices[river.vertices.len() - 1]);
    if river.mouth != Mouth::Sea || mouth.width * super::NARROWEST_ACROSS_WORLD < survey.span() {
        return Vec::new();
    }
    let plain = PLAIN_WIDTHS[0] * mouth.width;
    let apex = Vertex { height: survey.sea, plain, is_height_typed: false, is_width_typed: false, ..mouth };
    let bearing = seaward(valley, &mouth).to_angle();
    let radius = radius(valley, &apex, bearing, SEDIMENT_M * valley.settings.deltas.powi(2) * river.catchment);
    if valley.settings.deltas == 0.0 || radius < RADIUS_WIDTHS[0] * mouth.width {
        return Vec::new();
    }
    let mut fan = Fan { valley, apex, radius, others: fans, channels: Vec::new() };
    let arriving = (mouth.place - river.vertices[river.vertices.len() - 2].place).normalize_or_zero();
    fan.grow(apex, arriving, [bearing - 0.5 * SPREAD, bearing + 0.5 * SPREAD]);
    // No channel's land may close the mouth of another.
    let mouths = fan.channels.iter().filter(|course| course.mouth == Mouth::Sea);
    let mouths: Vec<_> = mouths.map(|course| course.vertices[course.vertices.len() - 1].place).collect();
    for vertex in fan.channels.iter_mut().flat_map(|course| &mut course.vertices) {
        vertex.plain = mouths.iter().map(|mouth| 0.75 * mouth.distance(vertex.place)).fold(vertex.plain, f32::min);
    }
    let channels = fan.channels;
    fans.push((mouth.place, radius));
    channels
}

fn finished(vertices: &[Vertex], is_continued: bool) -> Course {
    let mut vertices = resampled(vertices, 0.5 * STEP);
    let along = geometry::distances(&places(&vertices));
    for (vertex, at) in vertices.iter_mut().zip(&along).filter(|_| !is_continued) {
        // A channel spreads and shoals where it meets the sea.
        let mouth = 1.0 - smoothstep(0.0, 3.0, (along[along.len() - 1] - at) / vertex.width);
        (vertex.width, vertex.depth) = (vertex.width * (1.0 + 0.4 * mouth), vertex.depth * (1.0 - 0.5 * mouth));
    }
    let mouth = if is_continued { Mouth::River } else { Mouth::Sea };
    Course { role: Role::Distributary, name: String::new(), vertices, mouth, catchment: 0.0 }
}
