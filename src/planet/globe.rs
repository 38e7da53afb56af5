//! Draws a planet's patches for the view's renderer.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;
use wgpu::{BufferUsages, TextureView};

use super::{Patch, Pose, Scene};
use crate::formats::mesh::grid_triangles;
use crate::gpu::{Arg, Args, Bindings};
use crate::view::renderer::{Frame, GLOBE, Kit, Terrain};
use crate::view::{Look, Renderer, Surface};
use crate::{Grid, Result, Viewpoint};

pub const NEAR_M: f32 = 0.05;

/// A planet's lighting and background.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sky {
    sun: DVec3,
    haze: f32,
    space: [f32; 3],
    pub(crate) surface: Surface,
    pub(crate) shadows: bool,
    /// The position of a figure's feet.
    pub(crate) figure: Option<DVec3>,
    seconds: f32,
}

impl Sky {
    /// Places the sun relative to the camera's horizon, so that it is day wherever the camera goes.
    pub(crate) fn of(look: &Look, pose: &Pose) -> Sky {
        let mut sky = Sky::new(pose.towards(look.sun.bearing.into(), look.sun.elevation.into()).into()).haze(look.haze);
        (sky.surface, sky.shadows, sky.seconds) = (look.surface, look.shadows, look.seconds);
        sky
    }

    /// `sun` is the direction towards the sun, in the planet's axes.
    pub fn new(sun: [f64; 3]) -> Self {
        Self {
            sun: DVec3::from(sun).normalize_or(DVec3::X),
            haze: 0.3,
            space: [0.0; 3],
            surface: Surface::Natural,
            shadows: true,
            figure: None,
            seconds: 0.0,
        }
    }

    /// Sets the haze: 0 is no atmosphere, 0.3 the default, and 1 a hazy day.
    pub fn haze(self, haze: f32) -> Self {
        Self { haze: if haze > 0.0 { haze.min(1.0) } else { 0.0 }, ..self }
    }

    /// Sets the colour of empty space, in linear light. The default is black.
    pub fn space(self, color: [f32; 3]) -> Self {
        Self { space: color, ..self }
    }
}

/// A picture of a planet.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PlanetFrame {
    /// `rgba8unorm`, holding sRGB values.
    pub color: wgpu::Texture,
    /// `depth32float`, reversed: `near` divided by the metres ahead of the eye, and 0 for the sky.
    pub depth: wgpu::Texture,
    /// The distance of the near plane, in metres.
    pub near: f32,
}

/// What is kept from frame to frame. It belongs to the renderer that it is first drawn with.
#[derive(Default)]
pub struct Globe {
    uniform: Option<wgpu::Buffer>,
    /// The index buffer, and the number of quads along a patch's side that it was made for.
    indices: Option<(i64, wgpu::Buffer)>,
    /// The bind groups of the tiles in the last frame, by tile id.
    tile_bind_groups: FxHashMap<u64, wgpu::BindGroup>,
}

struct Shown<'a> {
    globe: &'a mut Globe,
    scene: &'a Scene,
}

/// A patch's instance data, laid out as `Patch` in `globe.wgsl`.
fn instance(patch: &Patch) -> [u32; 12] {
    let (square, cells) = (patch.square, patch.land.tile_cells << patch.tile.key.depth);
    let first = square.at * i64::from(patch.land.tile_cells / 2);
    let [column, row] = Grid::on_face(cells, square.face, first, first).origin;
    let [own, inherited] = [square, patch.tile.key].map(|key| key.quarter().0.as_uvec2());
    let [a, b, c, d] = patch.weights;
    [column, row, cells, 0, own.x, own.y, inherited.x, inherited.y, a, b, c, d]
}

fn textures(patch: &Patch) -> Bindings {
    let (own, parent) = (&patch.tile, patch.tile.parent.as_ref().unwrap_or(&patch.tile));
    let views = [
        ("tile_heights", own.vertex_heights.view()),
        ("tile_colors", own.colors.view()),
        ("tile_shapes", own.shapes.view()),
        ("tile_mixes", own.mixes.view()),
        ("parent_heights", parent.vertex_heights.view()),
        ("parent_colors", parent.colors.view()),
        ("parent_shapes", parent.shapes.view()),
        ("parent_mixes", parent.mixes.view()),
    ];
    views.iter().fold(Bindings::default(), |bindings, (name, view)| bindings.texture(name, view))
}

impl Globe {
    /// Draws one frame. The picture is valid until the renderer draws again.
    pub fn draw(&mut self, renderer: &mut Renderer, scene: &Scene, view: &Viewpoint, sky: &Sky) -> Result<TextureView> {
        let (land, sea) = (&scene.land, scene.land.program.world.sea_level.unwrap_or(0.0));
        let frame = Frame {
            viewpoint: *view,
            near: NEAR_M,
            jitter: DVec2::ZERO,
            sun: sky.sun,
            haze: sky.haze,
            space: sky.space,
            surface: sky.surface,
            shadows: sky.shadows,
            figure: sky.figure,
            seconds: sky.seconds,
            on_planet: true,
            has_sea: land.sea.is_some(),
            air: [land.planet.radii() + sea, view.eye],
            land_m: land.heights_m.map(|height| (land.surface(height.into()) - sea) as f32),
        };
        renderer.draw(&frame, &mut [(&mut Shown { globe: self, scene }, 0)])
    }
}

impl Terrain for Shown<'_> {
    fn prepare(&mut self, kit: &Kit, _: &mut wgpu::CommandEncoder, frame: &Frame, _: &mut Args) -> Result<Bindings> {
        let (land, mut args) = (&self.scene.land, Args::default());
        let (below, height) = land.planet.below(frame.viewpoint.eye);
        let anchor = (below * 4096.0).round();
        args.set("globe.radii", land.planet.radii());
        args.set("globe.eye_anchor", anchor);
        args.set("globe.eye_offset", below * 4096.0 - anchor);
        args.set("globe.eye_up", Arg::Numbers(land.planet.up(below).extend(height).into()));
        args.set("globe.floor", land.sea.unwrap_or(f32::MIN.into()));
        args.set("globe.quads", land.quads() as u32);
        args.set("globe.step", land.vertex_cells());
        args.set("globe.has_drape", u32::from(land.drape.is_some()));
        args.set("globe.drape_is_color", u32::from(land.is_color()));
        let uniform = self.globe.uniform.get_or_insert_with(|| kit.pipelines.blank_uniform("globe"));
        kit.pipelines.rewrite(uniform, "globe", &args)?;
        Ok(Bindings::default().buffer("globe", uniform))
    }

    fn draw(&mut self, kit: &Kit, pass: &mut wgpu::RenderPass<'_>, frame: &Frame, bindings: &Bindings) -> Result<()> {
        let (globe, pipelines, patches) = (&mut *self.globe, &kit.pipelines, self.scene.in_sight(&frame.viewpoint));
        let mut earlier = std::mem::take(&mut globe.tile_bind_groups);
        let Some(quads) = patches.first().map(|patch| patch.land.quads()) else { return Ok(()) };
        globe.indices.take_if(|(made_for, _)| *made_for != quads);
        let (_, indices) = globe
            .indices
            .get_or_insert_with(|| (quads, pipelines.buffer(&grid_triangles(quads as u32), BufferUsages::INDEX)));
        let instances: Vec<_> = patches.iter().copied().map(instance).collect();
        pass.set_pipeline(&pipelines.pipeline(&GLOBE));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.set_vertex_buffer(0, pipelines.buffer(&instances, BufferUsages::VERTEX).slice(..));
        let mut first = 0;
        for of_tile in patches.chunk_by(|one, other| one.tile.id == other.tile.id) {
            let (id, end) = (of_tile[0].tile.id, first + of_tile.len() as u32);
            let bind_group = earlier
                .remove(&id)
                .unwrap_or_else(|| pipelines.bind_group(&GLOBE, &bindings.and(&textures(of_tile[0]))));
            pass.set_bind_group(0, &bind_group, &[]);
            pass.draw_indexed(0..indices.size() as u32 / 4, 0, first..end);
            globe.tile_bind_groups.insert(id, bind_group);
            first = end;
        }
        Ok(())
    }
}
