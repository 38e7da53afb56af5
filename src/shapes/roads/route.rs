//! Finds a road's way from one point to the next, within its grade and its least turning radius.
//!
//! The search (hybrid A*) drives the road forward in short arcs, and carries its height along. Each arc costs its
//! length, and more for earthworks, bends and bridges. A search of the survey's grid from the goal backwards, which
//! knows nothing of bends, says about how much is left to pay.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::TAU;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{IVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Country;
use crate::drawing::Role;
use crate::drawing::geometry::{self, Rect};
use crate::shapes::survey::STEPS;
use crate::shapes::{Survey, Vertex, curving, places, smoothstep};

/// The search keeps to this fraction of the grade and this multiple of the radius, which leaves room to smooth its line.
const GRADE_SHARE: f32 = 0.85;
const RADIUS_MARGIN: f32 = 1.35;
/// An arc turns by at most this many radians, and by one of these fractions of its limit.
const GREATEST_TURN: f32 = 0.8;
const TURNS: [f32; 7] = [0.0, 0.13, -0.13, 0.4, -0.4, 1.0, -1.0];
/// Of the roads that reach one cell with about one heading, only the cheapest goes on.
const HEADINGS: f32 = 20.0;

// Costs, as multiples of the length of an arc.
/// The tightest turn.
const TURN_COST: f32 = 3.0;
/// A cutting or an embankment that is as deep as the road is wide.
const EARTHWORK_COST: f32 = 2.5;
/// Ground that slopes at 45°.
const SIDE_SLOPE_COST: f32 = 1.6;
const CHANNEL_COST: f32 = 5.0;
const OPEN_WATER_COST: f32 = 12.0;
/// Height that is still to be made up counts as this many times the road that would climb it.
const LAG_COST: f32 = 0.5;
/// Arriving one metre too high or too low costs this many times the road that would climb it.
const MISS_COST: f32 = 12.0;

/// For each try: how much the cost that is left counts for, and the most arcs to follow up. A try that trusts that cost
/// more explores less, and finds a less shapely road. The first that arrives is taken.
const TRIES: [(f32, usize); 4] = [(1.5, 12_000), (2.0, 12_000), (2.8, 12_000), (4.0, 300_000)];
/// The backward search has at most about this many cells along a side, and this many in a draft.
const GUIDE_CELLS: [i32; 2] = [128, 64];
/// The line is bent towards each point over this many arcs.
const AIMING_ARCS: f32 = 16.0;

/// What it costs to build on each sample of the survey, and the height of the road there with no earthworks.
struct Terrain<'a> {
    survey: &'a Survey,
    heights: Vec<f32>,
    costs: Vec<f32>,
    /// The grade by which the cost that is left is estimated, and the one that arcs keep to.
    grade: f32,
    steepest: f32,
    radius: f32,
    /// The length of an arc.
    step: f32,
    width: f32,
    guide_cells: i32,
}

#[derive(Clone, Copy)]
struct Arc {
    place: Vec2,
    heading: f32,
    height: f32,
    /// How far that is above the ground.
    lag: f32,
    cost: f32,
    before: u32,
    has_arrived: bool,
    /// The cost of building on the ground there.
    ground_cost: f32,
}

impl<'a> Terrain<'a> {
    fn new(country: &Country<'a>, width: f32) -> Self {
        let (survey, settings) = (country.survey, country.settings);
        let cost = |sample: usize| {
            let at = survey.sample(sample);
            let height = |step: IVec2| survey.heights[survey.index(at + step).unwrap_or(sample)];
            let slope = Vec2::new(height(IVec2::X) - height(-IVec2::X), height(IVec2::Y) - height(-IVec2::Y));
            1.0 + SIDE_SLOPE_COST * slope.length_squared() / (2.0 * survey.cell).powi(2)
        };
        let mut costs: Vec<_> = (0..survey.heights.len()).into_par_iter().map(cost).collect();
        let mut heights = survey.heights.clone();
        let mut bridge = |sample: usize, level: f32, cost: f32| {
            (heights[sample], costs[sample]) =
                (heights[sample].max(level + settings.clearance), costs[sample].max(cost));
        };
        let sea = (0..survey.heights.len()).filter(|sample| survey.heights[*sample] <= survey.sea);
        sea.for_each(|sample| bridge(sample, survey.sea, OPEN_WATER_COST));
        for lake in country.shapes.with_role(Role::Lake) {
            let shore = lake.line();
            let shore = geometry::pieces(&shore).flat_map(|piece| survey.near(piece, width + 0.5 * survey.cell));
            survey.inside(lake).into_iter().chain(shore).for_each(|at| bridge(at, lake.level(), OPEN_WATER_COST));
        }
        let channels = country.shapes.list.iter().filter(|shape| shape.role.is_channel() && shape.is_built());
        for ends in channels.flat_map(|channel| channel.vertices.windows(2)) {
            let (piece, reach) = ((ends[0].place, ends[1].place), 0.5 * (ends[0].width + width) + 0.7 * survey.cell);
            for sample in survey.near(piece, reach) {
                let share = geometry::share_along(piece, survey.place(survey.sample(sample).as_vec2()));
                bridge(sample, ends[0].towards(&ends[1], share).height, CHANNEL_COST);
            }
        }
        let radius = RADIUS_MARGIN * settings.radius;
        let step = (0.8 * survey.cell).max(0.5 * radius).min(survey.span() / 20.0);
        let [grade, steepest] = [settings.grade, settings.steepest()].map(|grade| GRADE_SHARE * grade);
        let guide_cells = GUIDE_CELLS[usize::from(settings.is_draft)];
        Self { survey, heights, costs, grade, steepest, radius, step, width, guide_cells }
    }

    fn height(&self, place: Vec2) -> f32 {
        self.survey.read(&self.heights, place)
    }

    /// A coarser grid whose heights are the costs that are left, by Dijkstra's search from the `goal`. Where the ground
    /// is too steep, a step is as long as the hairpins that climb it.
    fn guide(&self, goal: Vec2) -> Survey {
        let stride = (self.survey.size.max_element() / self.guide_cells).max(1);
        let size = (self.survey.size - 1) / stride + 1;
        let count = size.element_product() as usize;
        let (cell, heights) = (self.survey.cell * stride as f32, Vec::new());
        let grid = Survey { heights, size, cell, wraps: [false; 2], sea: self.survey.sea, world: self.survey.world };
        let sampled = |map: &[f32]| -> Vec<f32> {
            (0..count).map(|index| self.survey.index(grid.sample(index) * stride).map_or(0.0, |at| map[at])).collect()
        };
        let (heights, costs, mut left) = (sampled(&self.heights), sampled(&self.costs), vec![f32::MAX; count]);
        let lengths = STEPS.map(|step| cell * step.as_vec2().length());
        let mut open = BinaryHeap::from([(Reverse(0f32.to_bits()), grid.nearest(goal))]);
        left[grid.nearest(goal)] = 0.0;
        while let Some((Reverse(bits), sample)) = open.pop() {
            if bits > left[sample].to_bits() {
                continue;
            }
            grid.for_each_neighbour(sample, |other, step| {
                let length = lengths[step].max((heights[other] - heights[sample]).abs() / self.grade);
                let cost = left[sample] + length * costs[sample].midpoint(costs[other]);
                if cost < left[other] {
                    left[other] = cost;
                    open.push((Reverse(cost.to_bits()), other));
                }
            });
        }
        Survey { heights: left, ..grid }
    }

    fn next(&self, arc: &Arc, turn: f32, before: usize) -> Option<Arc> {
        let angle = turn * (self.step / self.radius).min(GREATEST_TURN);
        let place = arc.place + self.step * Vec2::from_angle(arc.heading + 0.5 * angle);
        if self.survey.world.margin(place) < self.width.min(self.survey.world.margin(arc.place)) {
            return None;
        }
        let (ground, rise) = (self.height(place), self.steepest * self.step);
        let height = ground.clamp(arc.height - rise, arc.height + rise);
        let depth = (height - ground) / self.width.max(0.15 * self.survey.cell);
        let ground_cost = self.costs[self.survey.nearest(place)];
        let cost = ground_cost + EARTHWORK_COST * depth * depth + TURN_COST * turn.abs() * turn.abs().sqrt();
        let (heading, cost) = (arc.heading + angle, arc.cost + self.step * cost);
        Some(Arc {
            place,
            heading,
            height,
            lag: height - ground,
            cost,
            before: before as u32,
            has_arrived: false,
            ground_cost,
        })
    }

    /// An arc's cell, heading and lag, each rounded. Arcs that share them are alike.
    fn state_of(&self, arc: &Arc) -> u64 {
        let lag = (arc.lag / self.width.max(0.15 * self.survey.cell) + 3.5).clamp(0.0, 6.0) as u32;
        let heading = ((arc.heading / TAU + 1e3) * HEADINGS) as u32 % HEADINGS as u32;
        let cell = ((arc.place - self.survey.world.min) / self.step).as_uvec2().as_u64vec2();
        cell.x << 36 | cell.y << 8 | u64::from(heading << 3 | lag)
    }

    /// The arcs from one of the `starts` to the `goal`, by the first of `tries` that arrives. They all run at once.
    fn route(&self, starts: &[Arc], goal: &Vertex, guide: &Survey, tries: &[(f32, usize)]) -> Option<Vec<Arc>> {
        let first_arrived = AtomicUsize::new(usize::MAX);
        tries.par_iter().enumerate().find_map_first(|(number, &(trust, most))| {
            let goes_on = |followed: usize| followed < most && number < first_arrived.load(Ordering::Relaxed);
            self.search(starts, goal, guide, trust, goes_on)
                .inspect(|_| _ = first_arrived.fetch_min(number, Ordering::Relaxed))
        })
    }

    /// One try. `goes_on` is given the number of arcs followed up so far.
    fn search(
        &self,
        starts: &[Arc],
        goal: &Vertex,
        guide: &Survey,
        trust: f32,
        goes_on: impl Fn(usize) -> bool,
    ) -> Option<Vec<Arc>> {
        let estimate = |arc: &Arc| {
            let lag = LAG_COST * arc.lag.abs() / self.grade * arc.ground_cost;
            let left = guide.height(arc.place).max(arc.place.distance(goal.place)) + lag;
            (arc.cost + if arc.has_arrived { 0.0 } else { trust * left }).to_bits()
        };
        // The arc with the least estimate leaves the heap first, and among equals the newest.
        let ranked = |estimate: u32, index: usize| u64::from(!estimate) << 32 | index as u64;
        let mut open: BinaryHeap<_> =
            starts.iter().enumerate().map(|(index, arc)| ranked(estimate(arc), index)).collect();
        // For each state: the least estimate among its arcs, or `None` once one of them has been followed up.
        let mut least = FxHashMap::<u64, Option<u32>>::default();
        let (mut arcs, mut followed) = (starts.to_vec(), 0);
        while let Some(rank) = open.pop().filter(|_| goes_on(followed)) {
            let index = rank as u32 as usize;
            let arc = arcs[index];
            if arc.has_arrived {
                let back = |arc: &Arc| arcs.get(arc.before as usize).copied();
                let mut path: Vec<_> = std::iter::successors(Some(arc), back).collect();
                path.reverse();
                return Some(path);
            }
            if least.insert(self.state_of(&arc), None) == Some(None) {
                continue;
            }
            followed += 1;
            for mut next in TURNS.iter().filter_map(|turn| self.next(&arc, *turn, index)) {
                let estimated = if next.place.distance(goal.place) < 0.6 * self.step {
                    next.cost += MISS_COST * (next.height - goal.height).abs() / self.grade;
                    next.has_arrived = true;
                    estimate(&next)
                } else {
                    let Some(least) = least.entry(self.state_of(&next)).or_insert(Some(u32::MAX)) else { continue };
                    match estimate(&next) {
                        estimated if estimated <= *least => *least = estimated,
                        _ => continue,
                    }
                    *least
                };
                open.push(ranked(estimated, arcs.len()));
                arcs.push(next);
            }
        }
        None
    }
}

/// A line through the `points`, with their heights and widths. Where no way is found it runs straight, and the checks
/// of its grade and its bends then say what is wrong.
pub fn through(points: &[Vertex], country: &Country<'_>) -> Vec<Vertex> {
    let terrain = Terrain::new(country, points[0].width);
    let aimed = |point: &Vertex| {
        let height = if point.is_height_typed { point.height } else { terrain.height(point.place) };
        Vertex { height: country.level_near(Role::Site, point.place, 0.0).unwrap_or(height), ..*point }
    };
    let mut points: Vec<_> = points.iter().map(aimed).collect();
    points.dedup_by(|one, other| one.place.distance(other.place) < 1e-3 * terrain.step);
    let guides: Vec<_> = points[1..].par_iter().map(|point| terrain.guide(point.place)).collect();
    let start = |point: &Vertex, heading, height| Arc {
        place: point.place,
        heading,
        height,
        lag: height - terrain.height(point.place),
        cost: 0.0,
        before: u32::MAX,
        has_arrived: false,
        ground_cost: terrain.costs[terrain.survey.nearest(point.place)],
    };
    let any_way = |step: u32| start(&points[0], step as f32 * TAU / HEADINGS, points[0].height);
    let (mut starts, mut line): (Vec<_>, _) = ((0..HEADINGS as u32).map(any_way).collect(), vec![points[0]]);
    let mut anchors = vec![0];
    for (ends, guide) in points.windows(2).zip(&guides) {
        let is_searched = ends[0].place.distance(ends[1].place) > 2.0 * terrain.step
            && ends.iter().all(|end| terrain.survey.world.margin(end.place) >= -0.5 * terrain.step);
        let tries = if country.settings.is_draft { &TRIES[TRIES.len() - 1..] } else { &TRIES };
        let path = is_searched.then(|| terrain.route(&starts, &ends[1], guide, tries)).flatten();
        let mut leg = match &path {
            Some(path) => path.iter().map(|arc| arc.place).collect(),
            None => geometry::resampled(&places(ends), terrain.step),
        };
        let (last, miss) = (leg.len() - 1, ends[1].place - leg[leg.len() - 1]);
        let first = (last as f32 - AIMING_ARCS).max(0.0);
        leg.iter_mut().enumerate().for_each(|(at, place)| *place += miss * smoothstep(first, last as f32, at as f32));
        let vertex = |at: usize| Vertex { place: leg[at], ..ends[0].towards(&ends[1], at as f32 / last as f32) };
        line.extend((1..last).map(vertex).chain([ends[1]]));
        anchors.push(line.len() - 1);
        let arrival = path.map(|path| path[last]);
        let heading = arrival.map_or((leg[last] - leg[last - 1]).to_angle(), |arc| arc.heading);
        starts = vec![start(
            &ends[1],
            heading,
            arrival.filter(|_| !ends[1].is_height_typed).map_or(ends[1].height, |arc| arc.height),
        )];
    }
    let mut line = smoothed(line, anchors, country.spacing(0.0), terrain.step);
    let Rect { min, max } =
        Rect::around(places(&points).into_iter().chain([terrain.survey.world.min, terrain.survey.world.max]));
    line.iter_mut().for_each(|vertex| vertex.place = vertex.place.clamp(min, max));
    line
}

/// Halves the line's segments until they are no longer than `spacing`, and rounds its corners. The vertices at the
/// `anchors` stay in place.
fn smoothed(mut line: Vec<Vertex>, mut anchors: Vec<usize>, spacing: f32, mut step: f32) -> Vec<Vertex> {
    let before: Vec<_> = anchors.iter().map(|anchor| line[*anchor].place).collect();
    loop {
        // Taubin's filter takes out the wobble between arcs and, unlike a blur, leaves a hairpin its size.
        for gain in [0.5, -0.52, 0.5, -0.52] {
            let old = places(&line);
            for (vertex, three) in line[1..].iter_mut().zip(old.windows(3)) {
                vertex.place += gain * (three[0].midpoint(three[2]) - three[1]);
            }
        }
        if step <= spacing || line.len() as f32 > 0.5 * super::MAX_VERTICES {
            break;
        }
        let middle = |index: usize| curving(&line, index, 0.5);
        line = (0..line.len() - 1).flat_map(|index| [line[index], middle(index)]).chain(line.last().copied()).collect();
        anchors.iter_mut().for_each(|anchor| *anchor *= 2);
        step *= 0.5;
    }
    let along = geometry::distances(&places(&line));
    for axis in 0..2 {
        let mut misses = vec![None; line.len()];
        anchors.iter().zip(&before).for_each(|(at, place)| misses[*at] = Some(place[axis] - line[*at].place[axis]));
        let misses = geometry::filled_in(&misses, &along).unwrap_or_default();
        line.iter_mut().zip(misses).for_each(|(vertex, miss)| vertex.place[axis] += miss);
    }
    line
}
