//! A shader that draws, with its render and compute pipelines. As for a kernel, everything is bound by name, and each
//! pipeline is compiled on first use, unless that was done early.

use std::borrow::Cow;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use naga::valid::ModuleInfo;
use once_cell::sync::OnceCell;
use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages, TextureView};

use super::kernel::{Slot, missing};
use super::{Args, SUBMISSIONS, Source, compilers, guarded, lavapipe, new_buffer};
use crate::Result;

/// Depth is reversed, from 1 at the near plane to 0 far away, where floats are most precise.
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const WORKGROUP_SIDE: u32 = 8;

#[derive(Clone)]
enum Resource {
    Texture(TextureView),
    Buffer(wgpu::Buffer),
    Sampler(wgpu::Sampler),
}

/// Resources by their names in the shader. A later one replaces an earlier one of the same name.
#[derive(Clone, Default)]
pub struct Bindings(Vec<(&'static str, Resource)>);

impl Bindings {
    pub fn texture(mut self, name: &'static str, view: &TextureView) -> Self {
        self.0.push((name, Resource::Texture(view.clone())));
        self
    }

    pub fn buffer(mut self, name: &'static str, buffer: &wgpu::Buffer) -> Self {
        self.0.push((name, Resource::Buffer(buffer.clone())));
        self
    }

    pub fn sampler(mut self, name: &'static str, sampler: wgpu::Sampler) -> Self {
        self.0.push((name, Resource::Sampler(sampler)));
        self
    }

    pub fn and(&self, more: &Self) -> Self {
        Self([&self.0[..], &more.0].concat())
    }

    fn get(&self, name: &str) -> Option<BindingResource<'_>> {
        Some(match &self.0.iter().rfind(|(known, _)| *known == name)?.1 {
            Resource::Texture(view) => BindingResource::TextureView(view),
            Resource::Buffer(buffer) => buffer.as_entire_binding(),
            Resource::Sampler(sampler) => BindingResource::Sampler(sampler),
        })
    }
}

/// Describes a render pipeline.
#[derive(Clone, Copy)]
pub struct Drawing {
    pub vertex: &'static str,
    /// With none, only depth is drawn.
    pub fragment: Option<&'static str>,
    /// The layout of the data for each instance.
    pub instance: &'static [wgpu::VertexAttribute],
    pub targets: &'static [TextureFormat],
    pub has_depth: bool,
    pub culls: bool,
}

type Cache<K, T> = Mutex<FxHashMap<K, Arc<OnceCell<T>>>>;

fn cell_of<K: Hash + Eq, T>(cache: &Cache<K, T>, key: K) -> Arc<OnceCell<T>> {
    cache.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone()
}

pub struct Pipelines {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    module: naga::Module,
    info: ModuleInfo,
    slots: Vec<Slot>,
    compiled: wgpu::ShaderModule,
    /// The same, but on lavapipe with its workaround.
    safe: wgpu::ShaderModule,
    compute: Cache<String, wgpu::ComputePipeline>,
    render: Cache<(&'static str, Option<&'static str>), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, source: &Source) -> Result<Self> {
        let (module, info) = source.compile()?;
        #[cfg(test)]
        super::portability::assert_portable(&module, &info);
        let compile = |module| {
            let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
            super::kernel::shader_module(device, wgpu::ShaderModuleDescriptor { label: Some("view"), source }, true)
        };
        let compiled = compile(module.clone());
        let is_lavapipe = lavapipe::is_driver_of(&device.adapter_info());
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            safe: if is_lavapipe { compile(lavapipe::with_stored_uniforms(&module)) } else { compiled.clone() },
            compiled,
            slots: Slot::all_of(&module),
            module,
            info,
            compute: Cache::default(),
            render: Cache::default(),
        })
    }

    /// Creates a buffer with `contents`. wgpu's `create_buffer_init` is avoided because it panics on a lost device.
    pub fn buffer<T: bytemuck::Pod>(&self, contents: &[T], usage: BufferUsages) -> wgpu::Buffer {
        let buffer = new_buffer(&self.device, size_of_val(contents) as u64, usage | BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(contents));
        buffer
    }

    fn uniform_words(&self, name: &str, args: &Args) -> Result<Vec<u32>> {
        let uniform = self.slots.iter().find(|slot| slot.name == name).and_then(|slot| slot.uniform.as_ref());
        let uniform = uniform.ok_or_else(|| missing(name))?;
        let mut words = vec![0; uniform.bytes as usize / 4];
        uniform.write(args, &mut words).map(|()| words)
    }

    /// A buffer for the uniform `name`, with its members from `args`.
    pub fn uniform(&self, name: &str, args: &Args) -> Result<wgpu::Buffer> {
        Ok(self.buffer(&self.uniform_words(name, args)?, BufferUsages::UNIFORM | BufferUsages::STORAGE))
    }

    /// A buffer for the uniform `name`, to be filled by [`rewrite`](Self::rewrite).
    pub fn blank_uniform(&self, name: &str) -> wgpu::Buffer {
        let uniform = self.slots.iter().find(|slot| slot.name == name).and_then(|slot| slot.uniform.as_ref());
        let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_DST;
        new_buffer(&self.device, uniform.map_or(0, |uniform| uniform.bytes.into()), usage)
    }

    /// Gives a uniform new members for all work that is submitted from now on.
    pub fn rewrite(&self, buffer: &wgpu::Buffer, name: &str, args: &Args) -> Result<()> {
        self.uniform_words(name, args).map(|words| self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&words)))
    }

    /// A texture with `size[2]` layers, which shaders can read. If it is mipmapped, its levels go down to one texel.
    pub fn texture(&self, size: [u32; 3], format: TextureFormat, usage: TextureUsages, mipmapped: bool) -> TextureView {
        let [width, height, depth_or_array_layers] = size;
        let descriptor = wgpu::TextureDescriptor {
            label: Some("view"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: if mipmapped { width.max(height).ilog2() + 1 } else { 1 },
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// The resources that these entry points use.
    fn used_by(&self, entries: &[Option<&str>]) -> impl Iterator<Item = &naga::GlobalVariable> {
        let points = self.module.entry_points.iter().enumerate();
        let points: Vec<_> = points
            .filter(|(_, point)| entries.contains(&Some(&point.name)))
            .map(|(index, _)| self.info.get_entry_point(index))
            .collect();
        let globals = self.module.global_variables.iter();
        globals
            .filter(move |(handle, _)| points.iter().any(|point| !point[*handle].is_empty()))
            .map(|(_, global)| global)
    }

    fn bind(&self, layout: &wgpu::BindGroupLayout, entries: &[Option<&str>], bindings: &Bindings) -> wgpu::BindGroup {
        let entry = |global: &naga::GlobalVariable| {
            let (binding, resource) = (global.binding.as_ref()?.binding, bindings.get(global.name.as_deref()?)?);
            Some(wgpu::BindGroupEntry { binding, resource })
        };
        let entries: Vec<_> = self.used_by(entries).filter_map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("view"), layout, entries: &entries })
    }

    /// Records the compute shader `entry`, with a thread for each texel of `size`.
    pub fn dispatch(
        &self,
        pass: &mut wgpu::ComputePass<'_>,
        entry: &'static str,
        bindings: &Bindings,
        size: wgpu::Extent3d,
    ) {
        let cell = cell_of(&self.compute, entry.to_owned());
        let pipeline = cell.get_or_init(|| self.compile_compute(entry));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.bind(&pipeline.get_bind_group_layout(0), &[Some(entry)], bindings), &[]);
        let [columns, rows] = [size.width, size.height].map(|side| side.div_ceil(WORKGROUP_SIDE));
        pass.dispatch_workgroups(columns, rows, size.depth_or_array_layers);
    }

    /// Records `entry` over each mip level of `view` after the first. It writes the texture `written`, and reads the
    /// level before as `finer`.
    pub fn fill_mip_levels(
        &self,
        pass: &mut wgpu::ComputePass<'_>,
        [entry, written, finer]: [&'static str; 3],
        bindings: &Bindings,
        view: &TextureView,
    ) {
        let (texture, mut before) = (view.texture(), view.clone());
        let is_gl = self.device.adapter_info().backend == wgpu::Backend::Gl;
        for index in 1..texture.mip_level_count() {
            let size = texture.size().mip_level_size(index, wgpu::TextureDimension::D2);
            let mut fill = |target: &TextureView, source: &TextureView| {
                self.dispatch(pass, entry, &bindings.clone().texture(written, target).texture(finer, source), size);
            };
            if is_gl {
                // Once OpenGL has read one mip level of a texture alone, it drops writes to the others.
                let sides = [size.width, size.height, size.depth_or_array_layers];
                let copy = self.texture(sides, texture.format(), TextureUsages::STORAGE_BINDING, false);
                fill(&copy, &before);
                fill(&mip_level(view, index), &copy);
                before = copy;
            } else {
                fill(&mip_level(view, index), &mip_level(view, index - 1));
            }
        }
    }

    pub fn pipeline(&self, drawing: &Drawing) -> wgpu::RenderPipeline {
        cell_of(&self.render, (drawing.vertex, drawing.fragment)).get_or_init(|| self.compile(drawing)).clone()
    }

    /// Compiles `drawings` and all compute shaders on all cores, for as long as `is_wanted`. A pipeline that fails is tried
    /// again when it is used.
    pub fn compile_early(&self, drawings: &[Drawing], is_wanted: &(dyn Fn() -> bool + Sync)) -> Result<()> {
        let render = |drawing: &Drawing| {
            let compile = || guarded(&self.device, || Ok(self.compile(drawing)));
            cell_of(&self.render, (drawing.vertex, drawing.fragment)).get_or_try_init(compile).map(drop)
        };
        let compute = |entry: &naga::EntryPoint| {
            let compile = || guarded(&self.device, || Ok(self.compile_compute(&entry.name)));
            cell_of(&self.compute, entry.name.clone()).get_or_try_init(compile).map(drop)
        };
        let entries = self.module.entry_points.iter().filter(|entry| entry.stage == naga::ShaderStage::Compute);
        let all = drawings.iter().map(Either::Left).chain(entries.map(Either::Right)).take_while(|_| is_wanted());
        compilers()
            .map_or(Ok(()), |pool| pool.install(|| all.par_bridge().try_for_each(|one| one.either(render, compute))))
    }

    fn compile_compute(&self, entry: &str) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module: &self.safe,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    pub fn bind_group(&self, drawing: &Drawing, bindings: &Bindings) -> wgpu::BindGroup {
        self.bind(&self.pipeline(drawing).get_bind_group_layout(0), &[Some(drawing.vertex), drawing.fragment], bindings)
    }

    /// Makes `drawing` and `bindings` those of the next draw calls.
    pub fn choose(&self, pass: &mut wgpu::RenderPass<'_>, drawing: &Drawing, bindings: &Bindings) {
        pass.set_pipeline(&self.pipeline(drawing));
        pass.set_bind_group(0, &self.bind_group(drawing, bindings), &[]);
    }

    fn compile(&self, drawing: &Drawing) -> wgpu::RenderPipeline {
        let instance = drawing.instance.last().map(|last| wgpu::VertexBufferLayout {
            array_stride: last.offset + last.format.size(),
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: drawing.instance,
        });
        let entries = [Some(drawing.vertex), drawing.fragment];
        let used = self.used_by(&entries);
        let uniforms = used.filter(|global| global.space == naga::AddressSpace::Uniform).count();
        let module = if uniforms > lavapipe::MOST_UNIFORMS { &self.safe } else { &self.compiled };
        let buffers = Vec::from_iter(instance.map(Some));
        let targets: Vec<_> = drawing.targets.iter().map(|format| Some((*format).into())).collect();
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(drawing.vertex),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(drawing.vertex),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: drawing.culls.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: drawing.has_depth.then(|| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: drawing.fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) {
        let _allowed = SUBMISSIONS.read();
        self.queue.submit([encoder.finish()]);
    }
}

pub fn mip_level(view: &TextureView, level: u32) -> TextureView {
    let descriptor =
        wgpu::TextureViewDescriptor { base_mip_level: level, mip_level_count: Some(1), ..Default::default() };
    view.texture().create_view(&descriptor)
}

/// Starts a render pass. Its depth is cleared, and so are its targets unless it `keeps` what they hold.
pub fn begin_drawing<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    targets: &[TextureView],
    depth: Option<&TextureView>,
    keeps: bool,
) -> wgpu::RenderPass<'a> {
    let load = if keeps { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) };
    let store = wgpu::StoreOp::Store;
    let attachment = |view| {
        let ops = wgpu::Operations { load, store };
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &targets.iter().map(attachment).collect::<Vec<_>>(),
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
