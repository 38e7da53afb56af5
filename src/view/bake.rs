//! Bakes textures once for each subject, and shadows once for each sun position, so that a frame only samples them.

use std::sync::Arc;

use wgpu::{BindingResource, BufferUsages, TextureUsages, TextureView};

use super::shader::{Shader, texture};
use super::uniforms::Uniforms;
use super::{Subject, Sun};
use crate::Field;
use crate::gpu::new_buffer;

/// The largest side of the shadow map. Shadows are soft, so a finer map would take longer and look the same.
const LIGHT_SAMPLES: u32 = 2049;
const ENTRIES: [&str; 5] = ["bake_surface", "bake_drape", "bake_light", "bake_cover", "halve"];

/// A subject, and its textures once it has been drawn.
pub struct Baked {
    pub subject: Arc<Subject>,
    pub(super) textures: Option<Textures>,
}

pub(super) struct Textures {
    pub uniforms: wgpu::Buffer,
    heights: TextureView,
    /// The first of the cover's fields, which is its depth.
    depths: TextureView,
    cover: Option<TextureView>,
    surface: TextureView,
    drape: Option<TextureView>,
    light: TextureView,
    sun: Option<Sun>,
}

impl Baked {
    pub fn new(subject: Arc<Subject>) -> Self {
        Self { subject, textures: None }
    }
}

pub(super) struct Baker {
    pub device: wgpu::Device,
    pub shader: Shader,
    pipelines: [wgpu::ComputePipeline; ENTRIES.len()],
    sampler: wgpu::Sampler,
}

fn level(view: &TextureView, level: u32) -> TextureView {
    view.texture().create_view(&wgpu::TextureViewDescriptor {
        base_mip_level: level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

impl Baker {
    pub fn new(device: wgpu::Device, shader: Shader, anisotropy_clamp: u16) -> Self {
        let pipelines = ENTRIES.map(|entry| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &shader.module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp,
            ..Default::default()
        });
        Self { device, shader, pipelines, sampler }
    }

    /// The resources that the shaders read, by their names in WGSL.
    pub fn resources<'a>(&'a self, textures: &'a Textures) -> Vec<(&'static str, BindingResource<'a>)> {
        vec![
            ("view", textures.uniforms.as_entire_binding()),
            ("blend", BindingResource::Sampler(&self.sampler)),
            ("heights", BindingResource::TextureView(&textures.heights)),
            ("depths", BindingResource::TextureView(&textures.depths)),
            ("cover", BindingResource::TextureView(textures.cover.as_ref().unwrap_or(&textures.surface))),
            ("surface", BindingResource::TextureView(&textures.surface)),
            ("light", BindingResource::TextureView(&textures.light)),
            ("drape", BindingResource::TextureView(textures.drape.as_ref().unwrap_or(&textures.surface))),
        ]
    }

    /// Records the baking of a new subject. The passes read the uniforms, so write those before submitting.
    pub fn bake(&self, encoder: &mut wgpu::CommandEncoder, subject: &Subject) -> Textures {
        let size = subject.shown().field.grid().size;
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING;
        let new = |size| texture(&self.device, size, wgpu::TextureFormat::Rgba16Float, usage, true, 1);
        let view_of = |field: &Field| field.texture().create_view(&Default::default());
        let heights = &subject.land.as_ref().unwrap_or(subject.shown()).field;
        let covering: Vec<_> = subject.cover.iter().flat_map(|(_, fields)| fields).map(view_of).collect();
        let draped: Vec<_> =
            subject.drape.iter().flat_map(|drape| &drape.planes).map(|plane| view_of(&plane.field)).collect();
        let shrink = size[0].max(size[1]).div_ceil(LIGHT_SAMPLES);
        let textures = Textures {
            uniforms: new_buffer(
                &self.device,
                size_of::<Uniforms>().next_multiple_of(16) as u64,
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            ),
            heights: view_of(heights),
            depths: covering.first().cloned().unwrap_or_else(|| view_of(heights)),
            cover: subject.cover.as_ref().map(|_| new(size)),
            surface: new(size),
            drape: subject.drape.as_ref().map(|_| new(size)),
            light: new(size.map(|side| (side - 1).div_ceil(shrink) + 1)),
            sun: None,
        };
        self.fill(encoder, 0, self.resources(&textures), &textures.surface);
        let zero = new([1, 1]);
        for (entry, planes, target) in [(1, draped, &textures.drape), (3, covering, &textures.cover)] {
            let Some(target) = target else { continue };
            let mut resources = self.resources(&textures);
            // A drape with one plane is grey. The planes that a cover lacks are 0.
            let rest = planes.first().filter(|_| entry == 1).unwrap_or(&zero);
            let planes = planes.iter().chain([rest; 3]).map(BindingResource::TextureView);
            resources.extend(["red", "green", "blue", "alpha"].into_iter().zip(planes));
            self.fill(encoder, entry, resources, target);
        }
        textures
    }

    /// Records the baking of shadows, unless they are already baked for this sun.
    pub fn light(&self, encoder: &mut wgpu::CommandEncoder, textures: &mut Textures, sun: Sun) {
        if textures.sun.replace(sun) != Some(sun) {
            self.fill(encoder, 2, self.resources(textures), &textures.light);
        }
    }

    /// Runs one of [`ENTRIES`] over mip level 0 of `target`, then makes each further level from the one before.
    fn fill(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        entry: usize,
        resources: Vec<(&str, BindingResource<'_>)>,
        target: &TextureView,
    ) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for index in 0..target.texture().mip_level_count() {
            let (baked, finer) = (level(target, index), level(target, index.saturating_sub(1)));
            let mut resources = resources.clone();
            resources.extend([
                ("baked", BindingResource::TextureView(&baked)),
                ("finer", BindingResource::TextureView(&finer)),
            ]);
            let entry = if index == 0 { entry } else { ENTRIES.len() - 1 };
            let (pipeline, size) =
                (&self.pipelines[entry], target.texture().size().mip_level_size(index, wgpu::TextureDimension::D2));
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &self.shader.bind(&self.device, &pipeline.get_bind_group_layout(0), &[ENTRIES[entry]], &resources),
                &[],
            );
            pass.dispatch_workgroups(size.width.div_ceil(8), size.height.div_ceil(8), 1);
        }
    }
}
