//! Sorts the segments of roads and lines into a grid, so that a pixel finds those near it.

use glam::{IVec2, Vec2};
use wgpu::BufferUsages;

use crate::drawing::Role;
use crate::gpu::Bindings;
use crate::shapes::{Shape, Shapes};
use crate::view::Subject;
use crate::view::renderer::Kit;

/// The cells along the world's longer side.
pub const CELLS: u32 = 256;
/// A segment is listed in the cells that are this many cells beyond its edge, since a line is some pixels wide.
const MARGIN: f32 = 0.5;
/// Segments are left out once the lists have this many entries, which take 16 MiB.
const MOST_ENTRIES: usize = 1 << 22;

/// As in `marks.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Mark {
    ends: [Vec2; 2],
    half_width: f32,
    color: [u8; 4],
}

/// The segments of a road that lie on the ground, with their ends in metres.
fn road(shape: &Shape) -> impl Iterator<Item = Mark> {
    let grounded = shape.vertices.windows(2).filter(|ends| !(ends[0].is_aloft && ends[1].is_aloft));
    grounded.map(|ends| Mark { ends: [ends[0].place, ends[1].place], half_width: ends[0].width / 2.0, color: [0; 4] })
}

fn lines(shape: &Shape) -> Vec<Mark> {
    let [red, green, blue] = shape.role.color();
    let mark = |ends| Mark { ends, half_width: 0.0, color: [red, green, blue, 255] };
    let segments = |ring: &Vec<Vec2>| match ring[..] {
        [only] => vec![mark([only; 2])],
        _ => ring.windows(2).filter(|ends| ends[0] != ends[1]).map(|ends| mark([ends[0], ends[1]])).collect(),
    };
    [shape.line()].iter().chain(&shape.holes).flat_map(segments).collect()
}

/// The cells that a mark may show in.
fn cells(mark: &Mark, span_m: f32) -> impl Iterator<Item = usize> {
    let ([start, end], reach) =
        (mark.ends.map(|end| end * CELLS as f32), mark.half_width / span_m * CELLS as f32 + MARGIN);
    let [low, high] = [start.min(end) - reach, start.max(end) + reach].map(|corner| corner.floor().as_ivec2());
    let (low, high) = (low.max(IVec2::ZERO), high.min(IVec2::splat(CELLS as i32 - 1)));
    let is_near = move |cell: &IVec2| {
        let (offset, along) = (cell.as_vec2() + 0.5 - start, end - start);
        let share = (offset.dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0);
        offset.distance(along * share) < reach + 0.71
    };
    let all = (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)));
    all.filter(is_near).map(|cell| cell.y as usize * CELLS as usize + cell.x as usize)
}

/// The buffers for the roads among `built`, and for all of `outlined` as lines.
pub fn upload(kit: &Kit, subject: &Subject, built: Option<&Shapes>, outlined: Option<&Shapes>) -> Bindings {
    let roads = built.into_iter().flat_map(|shapes| shapes.with_role(Role::Road)).filter(|shape| shape.is_built());
    let mut marks: Vec<_> =
        roads.flat_map(road).chain(outlined.into_iter().flat_map(|shapes| &shapes.list).flat_map(lines)).collect();
    if marks.is_empty() {
        return Bindings::default();
    }
    let (span_m, mut lists) = (subject.span_m(), vec![Vec::new(); CELLS.pow(2) as usize]);
    marks.iter_mut().for_each(|mark| mark.ends = mark.ends.map(|end| subject.place_from_corner(end / span_m)));
    let entries =
        marks.iter().zip(0u32..).flat_map(|(mark, number)| cells(mark, span_m).map(move |cell| (cell, number)));
    entries.take(MOST_ENTRIES).for_each(|(cell, number)| lists[cell].push(number));
    let starts = lists
        .iter()
        .chain([&Vec::new()])
        .map(Vec::len)
        .collect::<Vec<_>>()
        .into_iter()
        .scan(lists.len() + 1, |start, count| Some(std::mem::replace(start, *start + count) as u32));
    let words: Vec<_> = starts.chain(lists.iter().flatten().copied()).collect();
    marks.truncate(MOST_ENTRIES);
    Bindings::default()
        .buffer("marks", &kit.pipelines.buffer(&marks, BufferUsages::STORAGE))
        .buffer("mark_lists", &kit.pipelines.buffer(&words, BufferUsages::STORAGE))
}
