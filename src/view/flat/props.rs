//! Trees and rocks at points. The points are in Morton order, so those in a square of the quadtree are one run.

use std::ops::Range;

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use wgpu::{BufferUsages, TextureFormat, TextureUsages, TextureView};

use super::Scenery;
use super::square::{Sight, Square, distance};
use crate::Result;
use crate::gpu::{Arg, Args, Bindings, Drawing};
use crate::view::Subject;
use crate::view::quality::Settings;
use crate::view::renderer::{Kit, drawing};

/// The width of the texture that holds the points.
pub const COLUMNS: u32 = 2048;
const DEEPEST: u32 = 16;
/// A square is split until its side is this fraction of its distance, so that all its props need about as many triangles.
const WIDEST_SQUARE: f32 = 0.3;
/// The sun has no distance. Its squares are split until they are this many texels wide.
const WIDEST_IN_SHADOW: f32 = 400.0;
/// The most triangles of a rock, as in `props.wgsl`.
const MOST_FOR_ROCKS: u32 = 288;
/// A shadow map gets this many times fewer triangles than the picture.
const SHADOW_DIVISOR: u32 = 3;
const INSTANCE: &[wgpu::VertexAttribute] = &wgpu::vertex_attr_array![0 => Uint32x4, 1 => Float32x3];
pub(super) const SEEN: Drawing = Drawing { culls: false, ..drawing("prop_vertex", "thing_fragment", INSTANCE) };
pub(super) const CASTING: Drawing = Drawing { fragment: None, targets: &[], ..SEEN };

#[derive(Clone, Copy, PartialEq)]
pub enum Model {
    /// With the share of conifers among them.
    Trees(f32),
    Bushes,
    Rocks,
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Prop {
    /// In metres from the world's centre, until [`Props::new`] converts it for the shader.
    pub place: Vec2,
    pub height_m: f32,
    /// From 0 to 1. It decides the prop's shape.
    pub chance: f32,
}

pub struct Props {
    model: Model,
    /// Whether they stand only where the finest level has forest.
    need_forest: bool,
    list: Vec<Prop>,
    /// The Morton code of each.
    codes: Vec<u32>,
    tallest_m: f32,
}

/// `Run` in `props.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Run {
    first: u32,
    step: u32,
    triangles: u32,
    model: u32,
    settings: Vec3,
}

/// The points in one square, and the height in pixels that the tallest may have.
struct Group {
    range: Range<usize>,
    level: usize,
    away: f32,
    pixels: f32,
}

fn morton_code(place: Vec2) -> u32 {
    let spread = |share: f32| {
        let masks = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
        masks.into_iter().fold(u32::from((share * 65536.0) as u16), |bits, (shift, mask)| (bits | bits << shift) & mask)
    };
    spread(place.x) | spread(place.y) << 1
}

impl Props {
    pub fn new(subject: &Subject, model: Model, need_forest: bool, mut list: Vec<Prop>) -> Self {
        list.retain(|prop| prop.height_m > 0.0);
        list.iter_mut().for_each(|prop| prop.place = subject.place_from_corner(prop.place / subject.span_m()));
        list.par_sort_by_cached_key(|prop| morton_code(prop.place));
        let codes = list.par_iter().map(|prop| morton_code(prop.place)).collect();
        Self { model, need_forest, codes, tallest_m: list.iter().map(|prop| prop.height_m).fold(0.0, f32::max), list }
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub(super) fn upload(&self, kit: &Kit) -> TextureView {
        let rows = (self.list.len() as u32).div_ceil(COLUMNS).max(1);
        let view =
            kit.pipelines.texture([COLUMNS, rows, 1], TextureFormat::Rgba32Float, TextureUsages::COPY_DST, false);
        let mut padded = self.list.clone();
        padded.resize((COLUMNS * rows) as usize, bytemuck::Zeroable::zeroed());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(16 * COLUMNS), ..Default::default() };
        let texture = view.texture();
        kit.pipelines.queue.write_texture(
            texture.as_image_copy(),
            bytemuck::cast_slice(&padded),
            layout,
            texture.size(),
        );
        view
    }

    /// The points in each child of a square that has those in `range`.
    fn split(&self, square: Square, range: &Range<usize>) -> [(Square, Range<usize>); 4] {
        let quarter = |code: &u32| code >> (2 * (DEEPEST - 1 - square.depth)) & 3;
        let start = |child: usize| {
            range.start + self.codes[range.clone()].partition_point(|code| (quarter(code) as usize) < child)
        };
        let starts = [range.start, start(1), start(2), start(3), range.end];
        std::array::from_fn(|child| (square.children()[child], starts[child]..starts[child + 1]))
    }

    /// The squares in sight, by level and nearest first.
    fn in_sight(&self, scenery: &Scenery, sight: &Sight) -> Vec<Group> {
        let is_sun = sight.scale.y == 0.0;
        let (mut open, mut groups) = (vec![(Square::default(), 0..self.list.len())], Vec::new());
        while let Some((square, range)) = open.pop().filter(|_| !self.list.is_empty()) {
            let ([low, high], side_m) = (sight.likely_box(scenery, square), square.side() * scenery.subject.span_m());
            let crown = Vec3::splat(0.5 * self.tallest_m);
            if !sight.sees([low - crown - Vec3::Z * side_m, high + crown + Vec3::Z * (side_m + self.tallest_m)]) {
                continue;
            }
            let away = distance([low, high + Vec3::Z * crown]);
            let is_wide =
                if is_sun { sight.pixels(side_m, 1.0) > WIDEST_IN_SHADOW } else { side_m > WIDEST_SQUARE * away };
            if is_wide && square.depth < DEEPEST && (range.len() > 1 || side_m > self.tallest_m) {
                open.extend(self.split(square, &range).into_iter().filter(|(_, range)| !range.is_empty()));
                continue;
            }
            groups.push(Group {
                level: scenery.level_with(square),
                away,
                pixels: sight.pixels(self.tallest_m, away),
                range,
            });
        }
        groups.sort_by(|a, b| b.level.cmp(&a.level).then(a.away.total_cmp(&b.away)));
        groups
    }

    /// How to draw a group, and how many of its points. `coarseness` scales the sizes in pixels that `settings` aims for.
    fn run(&self, group: &Group, settings: &Settings, coarseness: f32) -> (Run, u32) {
        let (model, conifers, [least, most]) = match self.model {
            Model::Trees(conifers) => (0, conifers, [1, settings.most_leaves]),
            Model::Bushes => (1, 0.0, [1, settings.most_leaves / 2]),
            Model::Rocks => (2, 0.0, [8, MOST_FOR_ROCKS]),
        };
        let pixels = group.pixels / coarseness;
        let triangles = ((pixels / settings.leaf_pixels).powi(2).ceil() as u32).clamp(least, most);
        // A power of two, so that the points that remain are among those that were there.
        let step = 1 << ((settings.least_tree_pixels / pixels).powi(2).max(1.0) as u32).ilog2().min(12);
        let first = (group.range.start as u32).next_multiple_of(step);
        let extras = Vec3::new(conifers, (step as f32).powf(0.35), if self.need_forest { 0.15 } else { -1.0 });
        (
            Run { first, step, triangles, model, settings: extras },
            (group.range.end as u32).saturating_sub(first).div_ceil(step),
        )
    }

    /// The least coarseness at which the groups have no more than `most` triangles.
    fn coarseness(&self, groups: &[Group], settings: &Settings, most: u32) -> f32 {
        let triangles = |coarseness| {
            let runs = groups.iter().map(|group| self.run(group, settings, coarseness));
            runs.map(|(run, count)| u64::from(run.triangles) * u64::from(count)).sum::<u64>()
        };
        let choices: Vec<_> = (0..64).map(|step| 1.06f32.powi(step)).collect();
        choices[choices.partition_point(|coarseness| triangles(*coarseness) > most.into()).min(choices.len() - 1)]
    }
}

/// Draws the scenery's props as the eye sees them, or only their depth as the sun does.
pub fn draw(
    scenery: &Scenery,
    kit: &Kit,
    pass: &mut wgpu::RenderPass<'_>,
    sight: &Sight,
    bindings: &Bindings,
) -> Result<()> {
    let (settings, mut args) = (kit.quality.settings(), Args::default());
    let (drawing, divisor) = if sight.scale.y == 0.0 { (&CASTING, SHADOW_DIVISOR) } else { (&SEEN, 1) };
    args.set("lens.to_clip", Arg::words(&[sight.to_clip]));
    args.set("lens.right", sight.right);
    args.set("lens.up", sight.up);
    for (props, points) in scenery.dressing.props.iter().zip(&scenery.points) {
        let groups = props.in_sight(scenery, sight);
        if groups.is_empty() {
            continue;
        }
        let coarseness = props.coarseness(&groups, &settings, settings.most_triangles / divisor);
        let runs: Vec<_> = groups.iter().map(|group| props.run(group, &settings, coarseness)).collect();
        args.set("lens.scale", sight.scale / (coarseness * settings.leaf_pixels));
        let bindings =
            bindings.clone().buffer("lens", &kit.pipelines.uniform("lens", &args)?).texture("points", points);
        let instances: Vec<_> = runs.iter().map(|(run, _)| *run).collect();
        pass.set_vertex_buffer(0, kit.pipelines.buffer(&instances, BufferUsages::VERTEX).slice(..));
        let mut bound = None;
        for (((run, count), Group { level, .. }), number) in runs.into_iter().zip(groups).zip(0..) {
            if bound.replace(level) != Some(level) {
                kit.pipelines.choose(pass, drawing, &bindings.and(&scenery.levels[level].bindings));
            }
            pass.draw(0..count.saturating_mul(3 * run.triangles), number..number + 1);
        }
    }
    Ok(())
}
