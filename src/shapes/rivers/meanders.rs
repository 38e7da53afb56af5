//! Makes a river wind, by letting its bends migrate (after Howard and Knutson 1984). Each point moves sideways at
//!
//! ```text
//! speed = 2.5 × the mean curvature upstream − its own curvature
//! ```
//!
//! Lengths are in widths of the river, so every river is the same problem.

use std::f32::consts::TAU;

use super::{Course, INCISION, Mouth, Valley, braids, lefts, resampled, runs, slopes};
use crate::drawing::{Role, geometry};
use crate::shapes::{Vertex, places, smoothstep};

const SPACING: f32 = 0.75;
/// The length over which curvature upstream counts. It sets the wavelength that grows fastest.
const MEMORY: f32 = 1.45;
const UPSTREAM_GAIN: f32 = 2.5;
/// The time of one step, which is the longest that is stable at this spacing, and the farthest that a step moves.
const STEP: f32 = 0.2;
const GREATEST_MOVE: f32 = 0.4;
/// The line is resampled after this many steps. At `meander` 1 that happens this often.
const STEPS_A_ROUND: u32 = 3;
const ROUNDS: f32 = 34.0;
/// The first bends: their wavelength, how much that varies, and their amplitude at `meander` 1.
const FIRST_WAVELENGTH: f32 = 11.5;
const FIRST_VARIATION: f32 = 0.3;
const FIRST_AMPLITUDE: f32 = 1.1;
/// Bends fade out over this length at each end of a reach, and a shorter reach than this has none.
const END_FADE: f32 = 4.0;
const LEAST_REACH: f32 = 10.0;
/// A river stops winding over this range of slopes.
const SLOPE_RANGE: [f32; 2] = [0.03, 0.1];
/// A bend feels the side of its valley from this far away.
const PROBE: f32 = 1.2;
/// A loop of at least this many points, and at most this many, is cut off where its neck is this narrow.
const LOOP_POINTS: [usize; 2] = [11, 160];
const NECK: f32 = 1.6;
/// While a reach is more sinuous than this, floods cut across a neck that is this much wider each round.
const GREATEST_SINUOSITY: f32 = 2.25;
const NECK_GROWTH: f32 = 0.7;

/// Makes the free reaches of `course` wind, and returns the loops that they cut off.
pub fn wind(course: &mut Course, valley: &Valley<'_>) -> Vec<Course> {
    if valley.settings.meander == 0.0 {
        return Vec::new();
    }
    let vertices = &mut course.vertices;
    let (slopes, is_braided) = (slopes(vertices, 2.0 * valley.survey.cell), braids::where_braided(vertices, valley));
    let can_wind = |at: usize| valley.is_free(&vertices[at]) && slopes[at] < SLOPE_RANGE[1] && !is_braided[at];
    let can_wind: Vec<_> = (0..vertices.len()).map(can_wind).collect();
    let mut loops = Vec::new();
    for reach in runs(vertices, &can_wind, LEAST_REACH).into_iter().rev() {
        let wound = migrated(&vertices[reach.clone()], valley, &mut loops);
        vertices.splice(reach, wound);
    }
    let oxbow =
        |vertices| Course { role: Role::Oxbow, name: String::new(), vertices, mouth: Mouth::River, catchment: 0.0 };
    loops.into_iter().rev().map(oxbow).collect()
}

/// How freely each point moves to its left and to its right.
fn freedoms(line: &[Vertex], valley: &Valley<'_>) -> Vec<[f32; 2]> {
    let (last, slopes) = (line.len() - 1, slopes(line, 0.0));
    let freedom = |(index, left): (usize, glam::Vec2)| {
        let fade = smoothstep(0.0, END_FADE, SPACING * index.min(last - index) as f32)
            * (1.0 - smoothstep(SLOPE_RANGE[0], SLOPE_RANGE[1], slopes[index]));
        [1.0, -1.0].map(|side| fade * valley.room(&line[index], side * PROBE * line[index].width * left))
    };
    lefts(line).into_iter().enumerate().map(freedom).collect()
}

/// Moves each point by its number of widths to the left.
fn shift(line: &mut [Vertex], freedoms: &[[f32; 2]], moves: &[f32]) {
    for (index, left) in lefts(line).into_iter().enumerate() {
        line[index].place += left * moves[index] * line[index].width * freedoms[index][usize::from(moves[index] < 0.0)];
    }
}

/// Small bends to start from. From noise alone, the first bends would take most of the time to appear.
fn first_bends(line: &[Vertex], valley: &Valley<'_>) -> Vec<f32> {
    let (size, amplitude) =
        (FIRST_WAVELENGTH * line[line.len() / 2].width, FIRST_AMPLITUDE * valley.settings.meander.sqrt());
    let mut phase = TAU * valley.wave(line[0].place, size, 0);
    let bend = |vertex: &Vertex| {
        phase += TAU * SPACING / FIRST_WAVELENGTH * (1.0 + FIRST_VARIATION * valley.wave(vertex.place, 0.7 * size, 1));
        amplitude * (1.0 + 0.6 * valley.wave(vertex.place, size, 2)) * phase.sin()
    };
    line.iter().map(bend).collect()
}

fn migrate(line: &mut [Vertex], freedoms: &[[f32; 2]], pace: f32) {
    let (mut moves, mut upstream, mut before) = (vec![0.0; line.len()], 0.0, 0.0);
    let kept = (-SPACING / MEMORY).exp();
    for (three, sideways) in line.windows(3).zip(&mut moves[1..]) {
        let (back, on) = (three[1].place - three[0].place, three[2].place - three[1].place);
        let lengths = back.length() * on.length() * (back + on).length();
        let curvature = 2.0 * back.perp_dot(on) / lengths.max(1e-20) * three[1].width;
        upstream = kept * upstream + (1.0 - kept) * 0.5 * (curvature + before);
        before = curvature;
        // A line that turns left has its outer bank on the right.
        *sideways = (pace * (curvature - UPSTREAM_GAIN * upstream)).clamp(-GREATEST_MOVE, GREATEST_MOVE);
    }
    shift(line, freedoms, &moves);
}

fn cut_loops(line: &mut Vec<Vertex>, neck: f32, loops: &mut Vec<Vec<Vertex>>) {
    let mut first = 0;
    while first + LOOP_POINTS[0] < line.len() {
        let mut last = first + LOOP_POINTS[0];
        while last < line.len().min(first + LOOP_POINTS[1]) {
            let gap = line[first].place.distance(line[last].place) / line[first].width - neck;
            if gap < 0.0 && SPACING * (last - first) as f32 > 3.0 * neck {
                loops.push(line.drain(first + 1..last).collect());
                break;
            }
            last += (0.7 * gap / SPACING).max(1.0) as usize;
        }
        first += 1;
    }
}

fn migrated(reach: &[Vertex], valley: &Valley<'_>, loops: &mut Vec<Vec<Vertex>>) -> Vec<Vertex> {
    let mut line = resampled(reach, SPACING);
    let (points, bends) = (line.len(), first_bends(&line, valley));
    let free = freedoms(&line, valley);
    shift(&mut line, &free, &bends);
    let mut neck = NECK;
    for _ in 0..(ROUNDS * valley.settings.meander).round() as u32 {
        neck = if line.len() as f32 > GREATEST_SINUOSITY * points as f32 { neck + NECK_GROWTH } else { NECK };
        cut_loops(&mut line, neck, loops);
        line = resampled(&line, SPACING);
        // A longer river is gentler, and so slower.
        let (free, pace) =
            (freedoms(&line, valley), STEP * (line.len() as f32 / points as f32).powf(-2.0 / 3.0).min(1.0));
        (0..STEPS_A_ROUND).for_each(|_| migrate(&mut line, &free, pace));
    }
    cut_loops(&mut line, NECK, loops);
    let mut line = resampled(&line, 0.5 * SPACING);
    settle(&mut line, valley);
    line
}

/// Evens out the fall along the new line, and keeps the water below the ground that the line has moved to.
fn settle(line: &mut [Vertex], valley: &Valley<'_>) {
    let (slopes, along, last) = (slopes(line, 0.0), geometry::distances(&places(line)), line.len() - 1);
    let (mut level, lowest) = (line[0].height, line[last].height);
    for index in 1..last {
        let ground = valley.survey.height(line[index].place) - INCISION * line[index].depth;
        let eased = level - 0.3 * slopes[index] * (along[index] - along[index - 1]);
        level = line[index].height.min(ground).min(eased).max(lowest);
        line[index].height = level;
    }
}
