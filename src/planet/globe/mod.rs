//! Draws a planet with deferred shading. A render pass writes the patches' unlit colours and normals to a G-buffer. A
//! compute pass then adds detail textures, lighting, the sea and the atmosphere, once for each pixel.

mod uniforms;

use glam::DVec3;
use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages, TextureView};

use self::uniforms::{TEXTURE_PERIOD_M, Uniforms};
use super::{FULL, Patch, Pose, Scene, Viewpoint};
use crate::formats::mesh::grid_triangles;
use crate::gpu::{SUBMISSIONS, guarded, is_software};
use crate::view::renderer::{buffer_with, check_size, reversed_depth};
use crate::view::shader::{Shader, texture};
use crate::view::{Look, Surface};
use crate::{Grid, Result};

const NEAR_M: f32 = 0.05;
/// The G-buffer's formats: one for colours, and one for normals and heights.
const FORMATS: [TextureFormat; 2] = [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba16Float];

/// A planet's lighting and background.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sky {
    sun: DVec3,
    haze: f32,
    space: [f32; 3],
    pub(crate) surface: Surface,
    pub(crate) shadows: bool,
}

impl Sky {
    /// Places the sun relative to the camera's horizon, so that it is day wherever the camera goes.
    pub(crate) fn of(look: &Look, pose: &Pose) -> Sky {
        let mut sky = Sky::new(pose.towards(look.sun.bearing.into(), look.sun.elevation.into()).into()).haze(look.haze);
        (sky.surface, sky.shadows) = (look.surface, look.shadows);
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

struct Target {
    size: [u32; 2],
    g_buffer: [TextureView; 2],
    depth: TextureView,
    picture: TextureView,
    bind_group: wgpu::BindGroup,
}

pub struct Globe {
    device: wgpu::Device,
    queue: wgpu::Queue,
    shader: Shader,
    ground: wgpu::RenderPipeline,
    shade: wgpu::ComputePipeline,
    uniforms: wgpu::Buffer,
    blend: wgpu::Sampler,
    /// The index buffer, and the number of quads along a patch's side that it was made for.
    indices: Option<(i64, wgpu::Buffer)>,
    /// The bind groups of the tiles in the last frame, by tile id.
    tile_bind_groups: FxHashMap<u64, wgpu::BindGroup>,
    target: Option<Target>,
}

/// A patch's instance data, laid out as `Patch` in `ground.wgsl`.
fn instance(patch: &Patch) -> [u32; 12] {
    let (square, cells) = (patch.square, patch.land.tile_cells << patch.tile.key.depth);
    let first = square.at * i64::from(patch.land.tile_cells / 2);
    let [column, row] = Grid::on_face(cells, square.face, first, first).origin;
    let [own, inherited] = [square, patch.tile.key].map(|key| key.quarter().0.as_uvec2());
    let [a, b, c, d] = patch.weights;
    [column, row, cells, 0, own.x, own.y, inherited.x, inherited.y, a, b, c, d]
}

impl Globe {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        guarded(device, || {
            let generated = format!(
                "{} const NEAR = {NEAR_M:?}; const FULL = {}u; const TEXTURE_PERIOD = {TEXTURE_PERIOD_M:?};",
                uniforms::WGSL,
                FULL
            );
            let shader = Shader::new(device, &["shaders/globe/", "shaders/lib/cube.wgsl"], &generated)?;
            let (module, is_gl) = (&shader.module, device.adapter_info().backend == wgpu::Backend::Gl);
            let buffers = [Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<[u32; 12]>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Sint32x4, 1 => Sint32x4, 2 => Uint32x4],
            })];
            let ground = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("ground"),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &buffers,
                },
                primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
                depth_stencil: Some(reversed_depth()),
                multisample: Default::default(),
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(if is_gl { "paint_with_depth" } else { "paint" }),
                    compilation_options: Default::default(),
                    targets: &FORMATS.map(|format| Some(format.into())),
                }),
                multiview_mask: None,
                cache: None,
            });
            let shade = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("shade"),
                layout: None,
                module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            let blend = device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                anisotropy_clamp: if is_software(&device.adapter_info()) { 1 } else { 8 },
                ..Default::default()
            });
            let uniforms = buffer_with(device, queue, &[0; size_of::<Uniforms>()], BufferUsages::UNIFORM);
            let (device, queue, tile_bind_groups) = (device.clone(), queue.clone(), FxHashMap::default());
            Ok(Self {
                device,
                queue,
                shader,
                ground,
                shade,
                uniforms,
                blend,
                indices: None,
                tile_bind_groups,
                target: None,
            })
        })
    }

    /// The GPU memory that a picture of `size` takes.
    pub fn bytes(size: [u32; 2]) -> u64 {
        20 * u64::from(size[0]) * u64::from(size[1])
    }

    fn new_target(&self, size: [u32; 2]) -> Target {
        let new_texture = |format, usage| {
            texture(
                &self.device,
                size,
                format,
                usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
                false,
                1,
            )
        };
        let g_buffer = FORMATS.map(|format| new_texture(format, TextureUsages::RENDER_ATTACHMENT));
        let depth = new_texture(reversed_depth().format, TextureUsages::RENDER_ATTACHMENT);
        let picture = new_texture(TextureFormat::Rgba8Unorm, TextureUsages::STORAGE_BINDING);
        let views =
            [("bare_colors", &g_buffer[0]), ("bare_shapes", &g_buffer[1]), ("depths", &depth), ("picture", &picture)];
        let views = views.into_iter().map(|(name, view)| (name, BindingResource::TextureView(view)));
        let resources: Vec<_> = views.chain([("view", self.uniforms.as_entire_binding())]).collect();
        let bind_group = self.shader.bind(&self.device, &self.shade.get_bind_group_layout(0), &["shade"], &resources);
        Target { size, g_buffer, depth, picture, bind_group }
    }

    fn bind(&self, patch: &Patch) -> wgpu::BindGroup {
        let (own, parent) = (&patch.tile, patch.tile.parent.as_ref().unwrap_or(&patch.tile));
        let resources = [
            ("view", self.uniforms.as_entire_binding()),
            ("blend", BindingResource::Sampler(&self.blend)),
            ("heights", own.vertex_heights.binding()),
            ("colors", own.colors.binding()),
            ("shapes", own.shapes.binding()),
            ("parent_heights", parent.vertex_heights.binding()),
            ("parent_colors", parent.colors.binding()),
            ("parent_shapes", parent.shapes.binding()),
        ];
        self.shader.bind(&self.device, &self.ground.get_bind_group_layout(0), &["place", "paint"], &resources)
    }

    /// Draws one frame. Its textures are valid until the next call.
    pub fn draw(&mut self, scene: &Scene, view: &Viewpoint, sky: &Sky) -> Result<PlanetFrame> {
        let device = self.device.clone();
        check_size(&device, view.size)?;
        let kept = self.target.take().filter(|target| target.size == view.size);
        let target = guarded(&device, || {
            let target = kept.unwrap_or_else(|| self.new_target(view.size));
            let mut encoder = device.create_command_encoder(&Default::default());
            self.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&Uniforms::new(&scene.land, view, sky)));
            self.draw_ground(&mut encoder, &target, &scene.in_sight(view));
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.shade);
            pass.set_bind_group(0, &target.bind_group, &[]);
            pass.dispatch_workgroups(view.size[0].div_ceil(8), view.size[1].div_ceil(8), 1);
            drop(pass);
            let _allowed = SUBMISSIONS.read();
            self.queue.submit([encoder.finish()]);
            Ok(target)
        })?;
        let target = self.target.insert(target);
        Ok(PlanetFrame { color: target.picture.texture().clone(), depth: target.depth.texture().clone(), near: NEAR_M })
    }

    fn draw_ground(&mut self, encoder: &mut wgpu::CommandEncoder, target: &Target, patches: &[&Patch]) {
        let store = wgpu::StoreOp::Store;
        let attachment = |view| {
            let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store };
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &target.g_buffer.each_ref().map(attachment),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &target.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let mut earlier = std::mem::take(&mut self.tile_bind_groups);
        let Some(quads) = patches.first().map(|patch| patch.land.quads()) else { return };
        let indices = self.indices.take().filter(|(made_for, _)| *made_for == quads).map_or_else(
            || {
                buffer_with(
                    &self.device,
                    &self.queue,
                    bytemuck::cast_slice(&grid_triangles(quads as u32)),
                    BufferUsages::INDEX,
                )
            },
            |(_, indices)| indices,
        );
        let instances: Vec<_> = patches.iter().copied().map(instance).collect();
        pass.set_pipeline(&self.ground);
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.set_vertex_buffer(
            0,
            buffer_with(&self.device, &self.queue, bytemuck::cast_slice(&instances), BufferUsages::VERTEX).slice(..),
        );
        let mut first = 0;
        for of_tile in patches.chunk_by(|one, other| one.tile.id == other.tile.id) {
            let (id, end) = (of_tile[0].tile.id, first + of_tile.len() as u32);
            let bind_group = earlier.remove(&id).unwrap_or_else(|| self.bind(of_tile[0]));
            pass.set_bind_group(0, &bind_group, &[]);
            pass.draw_indexed(0..indices.size() as u32 / 4, 0, first..end);
            self.tile_bind_groups.insert(id, bind_group);
            first = end;
        }
        self.indices = Some((quads, indices));
    }
}
