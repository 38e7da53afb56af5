//! Gives side channels to the steep reaches of a loaded river, where its valley has room for them.

use super::{Course, Mouth, Valley, lefts, resampled, runs, slopes};
use crate::drawing::Role;
use crate::shapes::{Vertex, smoothstep};

/// At a load of 0.5, a river that drains a square kilometre braids above this slope. The slope falls as this power of
/// the catchment, and by this factor as the load goes from 0 to 1.
const BRAIDING_SLOPE: f32 = 0.014;
const CATCHMENT_POWER: f32 = -0.35;
const LOAD_EFFECT: f32 = 400.0;
/// A river that is steeper than this, or drains fewer square kilometres than this, stays in one channel.
const STEEPEST: f32 = 0.1;
const LEAST_KM2: f32 = 0.4;
/// In widths: the least length of a braided reach, the spacing of its vertices, and the half-width of its belt.
const LEAST_REACH: f32 = 10.0;
const SPACING: f32 = 0.5;
const BELT: f32 = 2.6;
/// The width of each side channel as a fraction of the river's, and the length of its bends in the river's widths.
const STRANDS: [[f32; 2]; 6] = [[0.5, 11.0], [0.4, 9.5], [0.32, 8.0], [0.24, 7.0], [0.18, 6.0], [0.14, 5.0]];

/// Whether the river braids at each vertex.
pub fn where_braided(vertices: &[Vertex], valley: &Valley<'_>) -> Vec<bool> {
    let (settings, slopes, lefts) = (valley.settings, slopes(vertices, 6.0 * valley.survey.cell), lefts(vertices));
    let is_braided = |index: usize| {
        let (vertex, aside) = (&vertices[index], 1.3 * vertices[index].width * lefts[index]);
        let km2 = (vertex.width / settings.width.max(1e-9)).powi(2);
        let least_slope = BRAIDING_SLOPE * km2.powf(CATCHMENT_POWER) * LOAD_EFFECT.powf(0.5 - settings.load);
        let is_steep = settings.load > 0.0 && km2 > LEAST_KM2 && (least_slope..STEEPEST).contains(&slopes[index]);
        is_steep && valley.is_free(vertex) && valley.room(vertex, aside) + valley.room(vertex, -aside) > 0.8
    };
    let (own, mut braided): (Vec<_>, _) = ((0..vertices.len()).map(is_braided).collect(), vec![false; vertices.len()]);
    runs(vertices, &own, LEAST_REACH).into_iter().for_each(|run| braided[run].fill(true));
    braided
}

/// How many widths a channel can lie to the left and to the right of each vertex.
fn belt(line: &[Vertex], valley: &Valley<'_>) -> Vec<[f32; 2]> {
    let sides = |(vertex, left): (&Vertex, glam::Vec2)| {
        [left, -left].map(|way| {
            let rooms = (1..=6).map(|step| valley.room(vertex, way * vertex.width * BELT * step as f32 / 6.0));
            rooms.take_while(|room| *room > 0.0).sum::<f32>() * BELT / 6.0
        })
    };
    let rooms: Vec<_> = line.iter().zip(lefts(line)).map(sides).collect();
    let mean = |index: usize| {
        let near = &rooms[index.saturating_sub(3)..rooms.len().min(index + 4)];
        let fade = smoothstep(0.0, 5.0, SPACING * index.min(line.len() - 1 - index) as f32);
        [0, 1].map(|side| fade * near.iter().map(|room| room[side]).sum::<f32>() / near.len() as f32)
    };
    (0..line.len()).map(mean).collect()
}

pub fn of(river: &Course, valley: &Valley<'_>) -> Vec<Course> {
    let mut strands = Vec::new();
    for reach in runs(&river.vertices, &where_braided(&river.vertices, valley), LEAST_REACH) {
        let line = resampled(&river.vertices[reach], SPACING);
        let (belt, lefts, width) = (belt(&line, valley), lefts(&line), line[line.len() / 2].width);
        for ([size, bend], pattern) in STRANDS.into_iter().zip(3..) {
            let vertex = |index: usize| {
                let own = line[index];
                let aside = (1.3 * valley.wave(own.place, bend * width, pattern)).tanh();
                let offset = aside * belt[index][usize::from(aside < 0.0)] * own.width * lefts[index];
                Vertex { place: own.place + offset, width: size * own.width, depth: size.sqrt() * own.depth, ..own }
            };
            let vertices = (0..line.len()).map(vertex).collect();
            strands.push(Course {
                role: Role::Braid,
                name: String::new(),
                vertices,
                mouth: Mouth::River,
                catchment: 0.0,
            });
        }
    }
    strands
}
