//! Draws subjects into a texture.

use std::sync::mpsc;

use wgpu::{BufferUsages, TextureFormat, TextureUsages, TextureView};

use super::bake::Baker;
use super::shader::{Shader, texture};
use super::uniforms::{self, RAMP_COLORS, Uniforms};
use super::{Baked, Look, patches};
use crate::gpu::{Gpu, guarded, is_software, new_buffer};
use crate::{Error, Result};

/// The target is not an sRGB format: the shaders encode sRGB themselves, because egui expects that.
const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const SAMPLES: u32 = 4;

/// The vertex and fragment entry points of each pipeline.
const LAND: [&str; 2] = ["patch_vertex", "land"];
const BACKDROP: [&str; 2] = ["screen_vertex", "backdrop"];
const MAP: [&str; 2] = ["screen_vertex", "map"];

struct Target {
    size: [u32; 2],
    picture: TextureView,
    samples: TextureView,
    depth: TextureView,
}

pub struct Renderer {
    baker: Baker,
    queue: wgpu::Queue,
    pipelines: [([&'static str; 2], wgpu::RenderPipeline); 3],
    indices: wgpu::Buffer,
    target: Option<Target>,
    /// The target width of a quad in pixels. Shading is per pixel, so this only affects the accuracy of silhouettes.
    quad_pixels: f32,
}

fn pipeline(device: &wgpu::Device, shader: &Shader, [vertex, fragment]: [&str; 2]) -> wgpu::RenderPipeline {
    let patch = Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<patches::Patch>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Uint32x3],
    });
    let buffers = if vertex == LAND[0] { &[patch][..] } else { &[] };
    let (module, compilation_options) = (&shader.module, wgpu::PipelineCompilationOptions::default());
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(fragment),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers,
        },
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(reversed_depth()),
        multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options,
            targets: &[Some(COLOR.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// Reversed depth, from 1 at the near plane to 0 far away, where floats are most precise.
pub(crate) fn reversed_depth() -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(true),
        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

/// Creates a buffer with `contents`. wgpu's `create_buffer_init` is avoided because it panics on a lost device.
pub(crate) fn buffer_with(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    contents: &[u8],
    usage: BufferUsages,
) -> wgpu::Buffer {
    let buffer = new_buffer(device, contents.len() as u64, usage | BufferUsages::COPY_DST);
    queue.write_buffer(&buffer, 0, contents);
    buffer
}

impl Renderer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        guarded(device, || {
            let generated =
                format!("{} const QUADS = {}; const RAMP_COLORS = {RAMP_COLORS};", uniforms::WGSL, patches::QUADS);
            let (shader, software) =
                (Shader::new(device, &["shaders/view/"], &generated)?, is_software(&device.adapter_info()));
            Ok(Self {
                pipelines: [LAND, BACKDROP, MAP].map(|entries| (entries, pipeline(device, &shader, entries))),
                indices: buffer_with(device, queue, bytemuck::cast_slice(&patches::indices()), BufferUsages::INDEX),
                baker: Baker::new(device.clone(), shader, if software { 1 } else { 8 }),
                queue: queue.clone(),
                target: None,
                quad_pixels: if software { 6.0 } else { 3.0 },
            })
        })
    }

    /// Draws `subject`. `before` is a second subject to compare it with, drawn left of the given fraction of the width.
    /// The picture is valid until the next call.
    pub fn draw(
        &mut self,
        subject: &mut Baked,
        before: Option<(&mut Baked, f32)>,
        look: &Look,
        size: [u32; 2],
    ) -> Result<TextureView> {
        let device = self.baker.device.clone();
        check_size(&device, size)?;
        let reference = subject.subject.clone();
        let split = before.as_ref().map_or(0, |(_, share)| ((share * size[0] as f32) as u32).min(size[0]));
        let parts = before.map(|(before, _)| (before, 0..split)).into_iter().chain([(subject, split..size[0])]);
        let kept = self.target.take().filter(|target| target.size == size);
        let target = guarded(&device, || {
            let target = kept.unwrap_or_else(|| Target::new(&device, size));
            let mut encoder = device.create_command_encoder(&Default::default());
            let mut drawn = Vec::new();
            for (baked, columns) in parts.filter(|(_, columns)| !columns.is_empty()) {
                let textures = baked.textures.get_or_insert_with(|| self.baker.bake(&mut encoder, &baked.subject));
                let uniforms = Uniforms::new(&baked.subject, &reference, look, size);
                self.queue.write_buffer(&textures.uniforms, 0, bytemuck::bytes_of(&uniforms));
                if look.shadows && !look.flat {
                    self.baker.light(&mut encoder, textures, look.sun);
                }
                drawn.push((&*baked, columns));
            }
            let mut pass = target.begin(&mut encoder);
            for (baked, columns) in drawn {
                pass.set_scissor_rect(columns.start, 0, columns.end - columns.start, size[1]);
                self.draw_part(&mut pass, baked, look, size);
            }
            drop(pass);
            self.queue.submit([encoder.finish()]);
            Ok(target)
        })?;
        Ok(self.target.insert(target).picture.clone())
    }

    fn draw_part(&self, pass: &mut wgpu::RenderPass<'_>, baked: &Baked, look: &Look, size: [u32; 2]) {
        let Some(textures) = &baked.textures else { return };
        let (device, resources) = (&self.baker.device, self.baker.resources(textures));
        let choose = |pass: &mut wgpu::RenderPass<'_>, (entries, pipeline): &([&str; 2], wgpu::RenderPipeline)| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &self.baker.shader.bind(device, &pipeline.get_bind_group_layout(0), entries, &resources),
                &[],
            );
        };
        let [land, backdrop, map] = &self.pipelines;
        let patches =
            if look.flat { Vec::new() } else { patches::choose(&baked.subject, &look.camera, size, self.quad_pixels) };
        if !patches.is_empty() {
            choose(pass, land);
            pass.set_vertex_buffer(
                0,
                buffer_with(device, &self.queue, bytemuck::cast_slice(&patches), BufferUsages::VERTEX).slice(..),
            );
            pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
            pass.draw_indexed(0..self.indices.size() as u32 / 2, 0, 0..patches.len() as u32);
        }
        choose(pass, if look.flat { map } else { backdrop });
        pass.draw(0..3, 0..1);
    }
}

/// Reads a texture back as rows of RGB bytes.
pub fn read_picture(Gpu { device, queue, .. }: &Gpu, texture: &wgpu::Texture) -> Result<Vec<Vec<u8>>> {
    let row_bytes = (texture.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let failed = |cause: &dyn std::fmt::Display| Error::Gpu(format!("cannot read the picture back: {cause}"));
    let buffer = guarded(device, || {
        let bytes = u64::from(row_bytes) * u64::from(texture.height());
        let buffer = new_buffer(device, bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        queue.submit([encoder.finish()]);
        Ok(buffer)
    })?;
    let (sender, receiver) = mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
    device.poll(wgpu::PollType::wait_indefinitely()).map_err(|error| failed(&error))?;
    receiver.recv().map_err(|error| failed(&error))?.map_err(|error| failed(&error))?;
    let bytes = buffer.get_mapped_range(..).map_err(|error| failed(&error))?;
    let row =
        |row: &[u8]| row.chunks(4).take(texture.width() as usize).flat_map(|pixel| &pixel[..3]).copied().collect();
    Ok(bytes.chunks(row_bytes as usize).map(row).collect())
}

pub(crate) fn check_size(device: &wgpu::Device, size: [u32; 2]) -> Result<()> {
    let limit = device.limits().max_texture_dimension_2d;
    if size.iter().any(|side| !(1..=limit).contains(side)) {
        return Err(Error::Gpu(format!("a picture's sides must be from 1 to {limit} pixels on this adapter")));
    }
    Ok(())
}

impl Target {
    fn new(device: &wgpu::Device, size: [u32; 2]) -> Self {
        let drawn = TextureUsages::RENDER_ATTACHMENT;
        Self {
            size,
            picture: texture(
                device,
                size,
                COLOR,
                drawn | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
                false,
                1,
            ),
            samples: texture(device, size, COLOR, drawn, false, SAMPLES),
            depth: texture(device, size, DEPTH, drawn, false, SAMPLES),
        }
    }

    fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let store = wgpu::StoreOp::Discard;
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.samples,
                depth_slice: None,
                resolve_target: Some(&self.picture),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }
}
