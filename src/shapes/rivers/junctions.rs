//! Joins each river to the larger ones. Those have moved since they were traced, so a tributary ends where it first
//! meets one, or is extended until it does.

use super::{Course, Mouth};
use crate::drawing::bins::Bins;
use crate::drawing::geometry::{self, Rect};
use crate::shapes::{Survey, Vertex, places};

const BINS: usize = 128;
/// A tributary that arrives above the river that it joins falls the difference over this many times its height.
const RAMP_RUN: f32 = 8.0;
/// In widths: an oxbow is silted up to this far from any river, and at least this much of it is left.
const PLUG: f32 = 1.2;
const LEAST_OXBOW: f32 = 4.0;
/// An oxbow's width and depth as fractions of its river's, and those of the channel that ties it to the river.
const OXBOW_SIZE: f32 = 0.75;
const TIE_SIZE: f32 = 0.1;

pub struct Junctions {
    courses: Vec<Course>,
    /// The course and the first vertex of each segment.
    segments: Bins<(u32, u32)>,
}

impl Junctions {
    pub fn new(survey: &Survey) -> Self {
        Self { courses: Vec::new(), segments: Bins::new(survey.world, BINS) }
    }

    pub fn into_courses(self) -> Vec<Course> {
        self.courses
    }

    /// The nearest point of the rivers so far whose bank is within `reach` of the vertex.
    fn nearest(&self, vertex: &Vertex, reach: f32) -> Option<Vertex> {
        let point = |(course, first): (u32, u32)| {
            let ends = &self.courses[course as usize].vertices[first as usize..];
            ends[0].towards(&ends[1], geometry::share_along((ends[0].place, ends[1].place), vertex.place))
        };
        let gap = |point: &Vertex| point.place.distance(vertex.place) - 0.5 * point.width;
        let near = self.segments.near(Rect::around([vertex.place]).grown(reach)).map(point);
        near.filter(|point| gap(point) <= reach).min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    /// Ends the course at the first river that it touches, or else at the nearest if it must join one.
    fn end(&self, course: &mut Course) {
        let touches = |(index, pair): (usize, &[Vertex])| {
            let reach = 0.5 * pair[1].width.max(pair[0].place.distance(pair[1].place));
            Some((index + 1, self.nearest(&pair[1], reach)?))
        };
        let (count, last) = (course.vertices.len(), course.vertices[course.vertices.len() - 1]);
        let reaches = std::iter::successors(Some(self.segments.side), |reach| Some(2.0 * reach)).take(6);
        let extended = || reaches.clone().find_map(|reach| self.nearest(&last, reach)).map(|point| (count, point));
        let touched = course.vertices.windows(2).enumerate().find_map(touches);
        let Some((kept, junction)) = touched.or_else(|| (course.mouth == Mouth::River).then(extended)?) else { return };
        let vertices = &mut course.vertices;
        vertices.truncate(kept);
        let own = vertices[kept - 1];
        vertices.push(Vertex { place: junction.place, is_height_typed: false, ..own });
        let (along, excess) = (geometry::distances(&places(vertices)), (own.height - junction.height).max(0.0));
        // The water is at the other river's level by the time that it reaches its bank.
        let bank = along[kept] - 0.5 * (junction.width + own.width);
        for (vertex, at) in vertices.iter_mut().zip(along) {
            let nearness = (1.0 - (bank - at) / (RAMP_RUN * excess).max(1e-9)).clamp(0.0, 1.0);
            let lowered = if vertex.is_height_typed { vertex.height } else { vertex.height - excess * nearness };
            vertex.height = lowered.max(junction.height);
        }
        vertices[kept].height = junction.height;
        course.mouth = Mouth::River;
    }

    fn add(&mut self, course: Course) {
        for (pair, first) in course.vertices.windows(2).zip(0..) {
            let area = Rect::around([pair[0].place, pair[1].place]).grown(0.5 * pair[0].width.max(pair[1].width));
            self.segments.insert(area, (self.courses.len() as u32, first));
        }
        self.courses.push(course);
    }

    pub fn join(&mut self, mut course: Course) {
        self.end(&mut course);
        self.add(course);
    }

    /// Keeps the longest part of a loop that the river has left alone. Its water is level, and a narrow channel ties
    /// its lower end to the river.
    pub fn join_oxbow(&mut self, mut oxbow: Course) {
        let parts = oxbow.vertices.split(|vertex| self.nearest(vertex, PLUG * vertex.width).is_some());
        let mut vertices = parts.max_by_key(|part| part.len()).unwrap_or_default().to_vec();
        let along = geometry::distances(&places(&vertices));
        let length = along[along.len() - 1];
        if vertices.first().is_none_or(|first| length < LEAST_OXBOW * first.width) {
            return;
        }
        for (vertex, at) in vertices.iter_mut().zip(along) {
            let size = OXBOW_SIZE * (at.min(length - at) / (2.5 * vertex.width)).min(1.0).sqrt().max(TIE_SIZE);
            (vertex.width, vertex.depth) = (size * vertex.width, size * vertex.depth);
        }
        oxbow.vertices = vertices;
        self.end(&mut oxbow);
        let level = oxbow.vertices[oxbow.vertices.len() - 1].height;
        oxbow.vertices.iter_mut().for_each(|vertex| vertex.height = level);
        self.add(oxbow);
    }
}
