//! A view's shaders as one module, with resources bound by name.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgpu::BindingResource;

use crate::base::embedded;
use crate::{Error, Result};

pub struct Shader {
    pub module: wgpu::ShaderModule,
    parsed: naga::Module,
    info: ModuleInfo,
}

impl Shader {
    /// The embedded files whose paths start with one of `prefixes`, and `generated`.
    pub fn new(device: &wgpu::Device, prefixes: &[&str], generated: &str) -> Result<Self> {
        let files = prefixes.iter().chain(&["shaders/lib/pixel.wgsl"]).flat_map(|prefix| embedded::below(prefix));
        let text: String = files.map(|(_, text)| text).chain([generated]).collect();
        let parsed = naga::front::wgsl::parse_str(&text).map_err(|error| Error::Gpu(error.emit_to_string(&text)))?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&parsed);
        let info = info.map_err(|error| Error::Gpu(error.emit_to_string(&text)))?;
        #[cfg(test)]
        crate::gpu::portability::assert_portable(&parsed, &info);
        let source = wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(parsed.clone()));
        Ok(Self {
            module: device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("view"), source }),
            parsed,
            info,
        })
    }

    /// Binds those of `resources` that the entry points `entries` use.
    pub fn bind(
        &self,
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
        entries: &[&str],
        resources: &[(&str, BindingResource<'_>)],
    ) -> wgpu::BindGroup {
        let points =
            || self.parsed.entry_points.iter().enumerate().filter(|(_, point)| entries.contains(&&*point.name));
        let used = |global: naga::Handle<naga::GlobalVariable>| {
            points().any(|(index, _)| !self.info.get_entry_point(index)[global].is_empty())
        };
        let entry = |global: &naga::GlobalVariable| {
            let (_, resource) = resources.iter().find(|(name, _)| Some(*name) == global.name.as_deref())?;
            Some(wgpu::BindGroupEntry { binding: global.binding.as_ref()?.binding, resource: resource.clone() })
        };
        let globals = self.parsed.global_variables.iter().filter(|(handle, _)| used(*handle));
        let entries: Vec<_> = globals.filter_map(|(_, global)| entry(global)).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("view"), layout, entries: &entries })
    }
}

/// A 2D texture. One with several levels has them all, down to a single texel.
pub fn texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
    mipmapped: bool,
    sample_count: u32,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("view"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: if mipmapped { width.max(height).ilog2() + 1 } else { 1 },
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}
