//! Choosing an adapter and opening a device on it.

use wgpu::{AdapterInfo, Backends, DeviceType};

use crate::{Error, Result};

pub const NO_ADAPTER: &str = "no GPU was found, not even a software one; install your card's driver, or Mesa's \
    software driver (on Debian and Ubuntu, the package mesa-vulkan-drivers)";

pub fn is_software(info: &AdapterInfo) -> bool {
    info.device_type == DeviceType::Cpu
}

/// The adapter, back end and driver in one line.
pub fn describe(info: &AdapterInfo) -> String {
    let software = if is_software(info) { ", software" } else { "" };
    let driver = format!("{} {}", info.driver, info.driver_info);
    format!("{} ({:?}{software}; {})", info.name, info.backend, driver.trim())
}

/// The adapters of `backends` that can run compute shaders, best first.
pub fn adapters(backends: Backends) -> Vec<wgpu::Adapter> {
    let mut descriptor = instance_descriptor();
    descriptor.backends &= backends;
    best_first(pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends)))
}

pub fn instance_descriptor() -> wgpu::InstanceDescriptor {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), ..descriptor }.with_env()
}

/// Those of `found` that can run compute shaders, best first.
pub fn best_first(mut found: Vec<wgpu::Adapter>) -> Vec<wgpu::Adapter> {
    found.retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    // wgpu asks for OpenGL 3.3, and NVIDIA gives just that. It then claims compute shaders, but cannot write them in GLSL 3.30.
    let is_old_gl = |info: AdapterInfo| info.backend == wgpu::Backend::Gl && info.driver_info.starts_with("3.");
    found.retain(|adapter| !is_old_gl(adapter.get_info()));
    let order = [
        DeviceType::DiscreteGpu,
        DeviceType::IntegratedGpu,
        DeviceType::VirtualGpu,
        DeviceType::Other,
        DeviceType::Cpu,
    ];
    found.sort_by_key(|adapter| order.iter().position(|rank| *rank == adapter.get_info().device_type));
    found
}

/// The best adapter whose description holds `name`.
fn choose(name: Option<&str>) -> Result<wgpu::Adapter> {
    let wanted = name.unwrap_or_default().to_lowercase();
    let mut seen = Vec::new();
    // Starting OpenGL is slow, so it is tried only when nothing else will do.
    for backends in [Backends::PRIMARY, Backends::GL] {
        for adapter in adapters(backends) {
            let description = describe(&adapter.get_info());
            if description.to_lowercase().contains(&wanted) {
                return Ok(adapter);
            }
            seen.push(description);
        }
    }
    Err(Error::Gpu(match name {
        Some(name) if !seen.is_empty() => format!("no adapter matches \"{name}\"; there are: {}", seen.join("; ")),
        _ => NO_ADAPTER.to_owned(),
    }))
}

pub fn open(name: Option<&str>, require_gpu: bool) -> Result<(wgpu::Device, wgpu::Queue)> {
    let adapter = choose(name)?;
    let info = adapter.get_info();
    if require_gpu && is_software(&info) {
        return Err(Error::Gpu(format!("a real GPU is required, but the adapter is {}", describe(&info))));
    }
    pollster::block_on(adapter.request_device(&device_descriptor(&adapter)))
        .map_err(|error| Error::Gpu(format!("cannot start {}: {error}", info.name)))
}

/// Asks for the adapter's own limits, since wgpu's defaults stop at 8192 samples a side.
pub fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    let (mut limits, baseline) = (adapter.limits(), wgpu::Limits::default());
    // A shader that binds more than every adapter allows should fail on all of them.
    limits.max_storage_buffers_per_shader_stage =
        limits.max_storage_buffers_per_shader_stage.min(baseline.max_storage_buffers_per_shader_stage);
    limits.max_storage_textures_per_shader_stage =
        limits.max_storage_textures_per_shader_stage.min(baseline.max_storage_textures_per_shader_stage);
    wgpu::DeviceDescriptor {
        label: Some("cuesta"),
        required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
        required_limits: limits,
        ..Default::default()
    }
}
