//! Makes one network of rivers and lakes from a survey and the drawn shapes. `docs/levels.md` describes the method.

mod braids;
mod deltas;
mod junctions;
mod lakes;
mod meanders;
mod network;

use glam::Vec2;
use noise::{NoiseFn, Perlin};
use rayon::prelude::*;

use self::junctions::Junctions;
use self::network::Network;
use super::{Shape, Shapes, State, Survey, Vertex, curving, places, smoothstep};
use crate::drawing::{Role, geometry};

/// Width and depth grow as these powers of the catchment.
const WIDTH_POWER: f32 = 0.5;
const DEPTH_POWER: f32 = 0.4;
/// The water lies this fraction of its depth below the ground beside it.
const INCISION: f32 = 0.35;
/// A river narrower than the world's longer side over this neither winds, braids nor builds a delta.
const NARROWEST_ACROSS_WORLD: f32 = 2500.0;
/// A river can move into ground that stands this many depths, plus this many widths, above its water.
const BANK_DEPTHS: f32 = 2.0;
const BANK_WIDTHS: f32 = 0.3;
/// The slope of the sea bed in front of a delta. It matches `DELTA_FRONT` of `water/rivers.wgsl`.
pub const DELTA_FRONT: f32 = 0.3;
/// A line is thinned until it strays by this fraction of its width or depth.
const PRECISION: f32 = 0.02;

pub struct Settings {
    /// The catchment at which a river starts, in square metres.
    pub source_area: f32,
    /// Of a river that drains a square kilometre.
    pub width: f32,
    pub depth: f32,
    pub bank_slope: f32,
    pub meander: f32,
    pub load: f32,
    pub deltas: f32,
    /// A hollow is a lake if it is larger than a square this wide.
    pub least_lake: f32,
    pub seed: u32,
}

/// What a river ends in.
#[derive(Clone, Copy, PartialEq)]
enum Mouth {
    Sea,
    Edge,
    Lake,
    River,
}

/// One river, from its source to its mouth.
struct Course {
    role: Role,
    name: String,
    vertices: Vec<Vertex>,
    mouth: Mouth,
    /// At the mouth, in square metres.
    catchment: f32,
}

/// The terrain as a river that moves across it meets it.
struct Valley<'a> {
    survey: &'a Survey,
    settings: &'a Settings,
    /// The samples that no river may move into: sites, lakes and the sea.
    barred: &'a [bool],
    noise: Perlin,
}

impl Valley<'_> {
    /// How far the ground at a place stands above a river's water, as a fraction of the bank that the river can cut.
    fn rise(&self, vertex: &Vertex, place: Vec2) -> f32 {
        (self.survey.height(place) - vertex.height) / (BANK_DEPTHS * vertex.depth + BANK_WIDTHS * vertex.width)
    }

    /// How freely a river can move to `offset` from its vertex: 1 on its flood plain, and 0 in the side of its valley.
    fn room(&self, vertex: &Vertex, offset: Vec2) -> f32 {
        let place = vertex.place + offset;
        if !self.survey.contains(place) || self.barred[self.survey.nearest(place)] {
            return 0.0;
        }
        let rise = self.rise(vertex, place);
        (1.0 - smoothstep(0.5, 1.0, rise)) * smoothstep(-0.6, -0.2, rise)
    }

    /// Whether a river is wide enough to be shaped at this vertex, and free to move there.
    fn is_free(&self, vertex: &Vertex) -> bool {
        vertex.width * NARROWEST_ACROSS_WORLD > self.survey.span()
            && !vertex.is_height_typed
            && !self.barred[self.survey.nearest(vertex.place)]
    }

    /// Noise from about -1 to 1, whose features are `size` across. Each `pattern` gives other noise.
    fn wave(&self, place: Vec2, size: f32, pattern: u32) -> f32 {
        1.5 * self.noise.get((place / size + 17.31 * pattern as f32 + 0.37).as_dvec2().to_array()) as f32
    }
}

/// The slope of the water at each vertex, over several widths.
fn slopes(vertices: &[Vertex], least_run: f32) -> Vec<f32> {
    let along = geometry::distances(&places(vertices));
    let slope = |(vertex, at): (&Vertex, &f32)| {
        let run = (4.0 * vertex.width).max(least_run);
        let [first, last] = [at - run, at + run].map(|end| along.partition_point(|at| *at < end).min(along.len() - 1));
        (vertices[first].height - vertices[last].height) / (along[last] - along[first]).max(1e-9)
    };
    vertices.iter().zip(&along).map(slope).collect()
}

/// The unit vector to the left of each vertex.
fn lefts(vertices: &[Vertex]) -> Vec<Vec2> {
    let across = |index: usize| vertices[(index + 1).min(vertices.len() - 1)].place - vertices[index.max(1) - 1].place;
    (0..vertices.len()).map(|index| across(index).normalize_or_zero().perp()).collect()
}

/// A smooth line with the same ends, whose vertices are about `widths` of the river's width apart.
fn resampled(vertices: &[Vertex], widths: f32) -> Vec<Vertex> {
    let steps =
        |pair: &[Vertex]| 2.0 * pair[0].place.distance(pair[1].place) / (pair[0].width + pair[1].width) / widths;
    let total: f32 = vertices.windows(2).map(steps).sum();
    let stride = total / total.round().max(1.0);
    let (mut line, mut ahead) = (vec![vertices[0]], stride);
    for (index, length) in vertices.windows(2).map(steps).enumerate() {
        while ahead < length {
            line.push(curving(vertices, index, ahead / length));
            ahead += stride;
        }
        ahead -= length;
    }
    // Rounding may have put a vertex at the very end already.
    line.truncate(total.round().max(1.0) as usize);
    line.push(vertices[vertices.len() - 1]);
    line
}

/// The runs of vertices for which `is_in` holds and that are at least `widths` of the river's width long.
fn runs(vertices: &[Vertex], is_in: &[bool], widths: f32) -> Vec<std::ops::Range<usize>> {
    let mut end = 0;
    let all = is_in.chunk_by(|a, b| a == b).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    let is_long = |run: &[Vertex]| geometry::length(&places(run)) > widths * run[run.len() / 2].width;
    all.filter(|run| is_in[run.start] && is_long(&vertices[run.clone()])).collect()
}

impl Course {
    /// The course as shapes: one for each stretch of it that is `kept`.
    fn into_shapes(mut self, survey: &Survey, state: State, kept: &dyn Fn(Vec2) -> bool) -> Vec<Shape> {
        let mut level = f32::MAX;
        for vertex in &mut self.vertices {
            level = level.min(vertex.height);
            (vertex.height, vertex.cut) = (level, survey.height(vertex.place) - level);
        }
        let error = |first: &Vertex, last: &Vertex, vertex: &Vertex| {
            let line = first.towards(last, geometry::share_along((first.place, last.place), vertex.place));
            let across = line.place.distance(vertex.place).max(0.5 * (line.width - vertex.width).abs());
            let width = vertex.width.max(survey.span() / NARROWEST_ACROSS_WORLD);
            let down = 0.2 * (line.height - vertex.height).abs() / vertex.depth.max(0.01 * width);
            (across / width).max(down).max(0.05 * (line.cut - vertex.cut).max(line.plain - vertex.plain).abs() / width)
        };
        let stretches = self.vertices.split(|vertex| !kept(vertex.place)).filter(|stretch| stretch.len() > 1);
        let shape = |stretch| Shape::new(self.role, geometry::thinned(stretch, PRECISION, error), state);
        stretches.map(|stretch| Shape { name: self.name.clone(), ..shape(stretch) }).collect()
    }
}

/// The `drawn` shapes, with their rivers replaced by the network, and with the lakes that the terrain holds. `rain` and
/// `mask` have the survey's samples.
pub fn make(
    survey: &Survey,
    rain: Option<&[f32]>,
    mask: Option<&[f32]>,
    drawn: &Shapes,
    settings: &Settings,
) -> Shapes {
    let mut shapes = drawn.laid_on(survey);
    let network = Network::new(survey, rain, &shapes, settings);
    let valley = Valley { survey, settings, barred: &network.barred, noise: Perlin::new(settings.seed) };
    let mut courses = network.courses();
    let oxbows: Vec<_> = courses.par_iter_mut().map(|course| meanders::wind(course, &valley)).collect();
    let mut junctions = Junctions::new(survey);
    for (course, oxbows) in courses.into_iter().zip(oxbows) {
        junctions.join(course);
        oxbows.into_iter().for_each(|oxbow| junctions.join_oxbow(oxbow));
    }
    let mut courses = junctions.into_courses();
    let (rivers, mut fans) = (courses.iter().filter(|course| course.role == Role::River), Vec::new());
    let mut branches: Vec<_> = rivers.flat_map(|river| deltas::of(river, &valley, &mut fans)).collect();
    let rivers = courses.par_iter().filter(|course| course.role == Role::River);
    branches.par_extend(rivers.flat_map_iter(|river| braids::of(river, &valley)));
    courses.extend(branches);

    let state = State::Built { bank_slope: settings.bank_slope, cell: survey.cell };
    let kept = |place: Vec2| mask.is_none_or(|mask| survey.read(mask, place) >= 0.5);
    let lines: Vec<_> =
        courses.into_par_iter().flat_map_iter(|course| course.into_shapes(survey, state, &kept)).collect();
    let (lakes, climbs) = (network.lakes.outlines(survey, state), network.climbs());
    shapes.list.retain(|shape| !shape.role.is_channel());
    shapes.list.extend(lakes.into_iter().filter(|lake| kept(lake.bounds().centre())).chain(lines));
    climbs.into_iter().for_each(|(place, message)| shapes.conflict(place, message));
    shapes
}
