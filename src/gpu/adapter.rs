//! Choosing an adapter and opening a device on it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use wgpu::{AdapterInfo, Backend, Backends, DeviceType};

use super::card::Card;
use super::{assignment, budget};
use crate::{Error, Result};

pub const NO_ADAPTER: &str = "no GPU was found, not even a software one; install your card's driver, or Mesa's \
    software driver (on Debian and Ubuntu, the package mesa-vulkan-drivers)";

/// An adapter, and the facts that the choice is based on. Tests replace the adapter with a label.
#[derive(Clone)]
pub struct Candidate<A = wgpu::Adapter> {
    pub adapter: A,
    pub info: AdapterInfo,
    pub card: Card,
}

/// Which adapters are acceptable.
#[derive(Debug, Clone, Default)]
pub struct Choice {
    /// Text that the description must contain, in any letter case.
    pub name: Option<String>,
    pub require_gpu: bool,
    /// Whether this is a job on a render farm, which uses a software adapter only if `name` asks for one.
    pub is_farm_job: bool,
    /// The value of `CUDA_VISIBLE_DEVICES`, if it is to be followed.
    pub assigned_cards: Option<String>,
}

/// An adapter that started.
pub struct Started<T, A = wgpu::Adapter> {
    pub candidate: Candidate<A>,
    pub value: T,
    /// Why each better adapter failed to start.
    pub failures: Vec<String>,
}

pub fn is_software(info: &AdapterInfo) -> bool {
    info.device_type == DeviceType::Cpu
}

/// The adapter, back end and driver in one line.
pub fn describe(info: &AdapterInfo) -> String {
    let software = if is_software(info) { ", software" } else { "" };
    let driver = format!("{} {}", info.driver, info.driver_info);
    format!("{} ({:?}{software}; {})", info.name, info.backend, driver.trim())
}

impl Candidate {
    pub fn of(adapter: &wgpu::Adapter) -> Self {
        Self { adapter: adapter.clone(), info: adapter.get_info(), card: Card::of_adapter(adapter) }
    }
}

impl<A> Candidate<A> {
    pub fn default_budget(&self) -> u64 {
        budget::default_bytes(self.info.device_type, self.card.memory_bytes)
    }
}

/// The adapters of `backends` that can run compute shaders, best first.
pub fn adapters(backends: Backends) -> Vec<Candidate> {
    let mut descriptor = instance_descriptor();
    descriptor.backends &= backends;
    candidates(&pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends)))
}

pub fn instance_descriptor() -> wgpu::InstanceDescriptor {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    wgpu::InstanceDescriptor { flags: wgpu::InstanceFlags::empty(), ..descriptor }.with_env()
}

/// The adapters in `found` that can run compute shaders, best first.
pub fn candidates(found: &[wgpu::Adapter]) -> Vec<Candidate> {
    let can_compute = |adapter: &&wgpu::Adapter| {
        // wgpu asks for OpenGL 3.3, and NVIDIA gives exactly that. wgpu then claims to support compute shaders, but
        // cannot write them in GLSL 3.30.
        let info = adapter.get_info();
        let is_old_gl = info.backend == Backend::Gl && info.driver_info.starts_with("3.");
        !is_old_gl && adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    };
    best_first(found.iter().filter(can_compute).map(Candidate::of).collect())
}

/// OpenGL comes last. Windows lists a card under DX12 and Vulkan, and DX12 is the one that every vendor supports well.
fn best_first<A>(mut found: Vec<Candidate<A>>) -> Vec<Candidate<A>> {
    found.sort_by_key(|Candidate { info, .. }| {
        let type_rank = match info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu => 2,
            DeviceType::Other => 3,
            DeviceType::Cpu => 4,
        };
        (info.backend == Backend::Gl, type_rank, info.backend != Backend::Dx12)
    });
    found
}

impl Choice {
    fn matches(&self, text: &str) -> bool {
        // The closing bracket is optional, so that `RTX 3050 (Dx12)` matches whatever the driver's version.
        let contains = |name: &String| text.to_lowercase().contains(name.trim_end_matches(')').to_lowercase().as_str());
        self.name.as_ref().is_none_or(contains)
    }

    /// Naming a back end does not count as asking for a software adapter, since real GPUs have that name too.
    fn allows_software(&self, info: &AdapterInfo) -> bool {
        let is_asked_for = self.name.as_ref().is_some_and(|name| !name.trim().is_empty())
            && (self.matches(&info.name) || self.matches("software"));
        !self.require_gpu && (!self.is_farm_job || is_asked_for)
    }

    /// Calls `start` on each acceptable adapter until one succeeds. A group is listed only if all earlier ones fail.
    pub fn start_first<T, A>(
        &self,
        groups: impl IntoIterator<Item = Vec<Candidate<A>>>,
        mut start: impl FnMut(&Candidate<A>) -> Result<T, String>,
    ) -> Result<Started<T, A>> {
        let (mut seen, mut failures, mut refusals) = (Vec::new(), Vec::new(), Vec::new());
        for group in groups {
            seen.extend(group.iter().map(|candidate| describe(&candidate.info)));
            let (software, mut gpus): (Vec<_>, Vec<_>) = group.into_iter().partition(|one| is_software(&one.info));
            if let Some(list) = self.assigned_cards.as_ref().filter(|_| !gpus.is_empty()) {
                gpus = assignment::assigned(gpus, list).map_err(|reason| refusals.push(reason)).unwrap_or_default();
            }
            let mut allowed = gpus;
            allowed.extend(software);
            for candidate in best_first(allowed) {
                let description = describe(&candidate.info);
                if !self.matches(&description) {
                    continue;
                }
                if is_software(&candidate.info) && !self.allows_software(&candidate.info) {
                    let hint =
                        if self.require_gpu { "" } else { "; to use it anyway, choose the adapter \"software\"" };
                    refusals.push(format!("a real GPU is required, but the adapter is {description}{hint}"));
                    continue;
                }
                match start(&candidate) {
                    Ok(value) => return Ok(Started { candidate, value, failures }),
                    Err(reason) => failures.push(format!("cannot start {description}: {reason}")),
                }
            }
        }
        Err(Error::Gpu(match (refusals.into_iter().next(), &self.name) {
            _ if !failures.is_empty() => failures.join("; "),
            (Some(refusal), _) => refusal,
            (None, Some(name)) if !seen.is_empty() => {
                let among = if self.assigned_cards.is_some() { " among those in CUDA_VISIBLE_DEVICES" } else { "" };
                format!("no adapter matches \"{name}\"{among}; there are: {}", seen.join("; "))
            }
            _ => NO_ADAPTER.to_owned(),
        }))
    }

    /// Opens a device on the best acceptable adapter that starts.
    pub fn open(&self) -> Result<Started<(wgpu::Device, wgpu::Queue)>> {
        // Starting OpenGL is slow, so it is tried only when no other back end works.
        self.start_first([Backends::PRIMARY, Backends::GL].into_iter().map(adapters), open_device)
    }
}

pub fn open_device(Candidate { adapter, .. }: &Candidate) -> Result<(wgpu::Device, wgpu::Queue), String> {
    // wgpu panics on some replies from a faulty driver.
    let open = AssertUnwindSafe(|| pollster::block_on(adapter.request_device(&device_descriptor(adapter))));
    catch_unwind(open).map_err(|_| "its driver failed")?.map_err(|error| error.to_string())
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

#[cfg(test)]
mod tests;
