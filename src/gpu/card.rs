//! Facts about a card that the driver knows but wgpu does not expose: its memory, UUID and PCI address.
//!
//! This is the only module that reaches below wgpu. Every `unsafe` block here reads properties through a handle that
//! wgpu keeps alive meanwhile, and none creates, changes or destroys anything.

#![allow(unsafe_code)]

use wgpu::Backend;

/// Each fact is absent where the back end does not report it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Card {
    pub memory_bytes: Option<u64>,
    /// On NVIDIA's cards, the one that CUDA and `nvidia-smi` show.
    pub uuid: Option<[u8; 16]>,
    /// Domain, bus, device and function.
    pub pci_address: Option<[u32; 4]>,
}

impl Card {
    pub fn of_adapter(adapter: &wgpu::Adapter) -> Self {
        match adapter.get_info().backend {
            #[cfg(any(windows, target_os = "linux"))]
            Backend::Vulkan => vulkan::of_adapter(adapter).unwrap_or_default(),
            #[cfg(windows)]
            Backend::Dx12 => Self { memory_bytes: dx12_memory(adapter), ..Self::default() },
            #[cfg(target_os = "macos")]
            Backend::Metal => Self { memory_bytes: metal_memory(adapter), ..Self::default() },
            _ => Self::default(),
        }
    }
}

/// The memory of the card behind a device when its adapter is not available.
pub fn memory_of_device(device: &wgpu::Device) -> Option<u64> {
    let info = device.adapter_info();
    match info.backend {
        #[cfg(any(windows, target_os = "linux"))]
        Backend::Vulkan => vulkan::memory_of_device(device),
        // A DX12 device does not lead back to its adapter, so the adapter is found again by its name.
        Backend::Dx12 | Backend::Metal => {
            super::adapters(info.backend.into()).iter().find(|found| found.info.name == info.name)?.card.memory_bytes
        }
        _ => None,
    }
}

/// The memory that Windows lets this process use before it pages.
#[cfg(windows)]
fn dx12_memory(adapter: &wgpu::Adapter) -> Option<u64> {
    // SAFETY: see the module's comment.
    let adapter = unsafe { adapter.as_hal::<wgpu::hal::api::Dx12>() }?;
    // The default segment group is 0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL.
    let memory = adapter.raw_adapter().query_video_memory_info(Default::default()).ok()?;
    Some(memory.Budget)
}

/// The memory that macOS lets this process use before it pages.
#[cfg(target_os = "macos")]
fn metal_memory(adapter: &wgpu::Adapter) -> Option<u64> {
    use objc2_metal::MTLDevice as _;
    // SAFETY: see the module's comment.
    let adapter = unsafe { adapter.as_hal::<wgpu::hal::api::Metal>() }?;
    Some(adapter.raw_device().recommendedMaxWorkingSetSize())
}

#[cfg(any(windows, target_os = "linux"))]
mod vulkan {
    use ash::vk;
    use wgpu::hal::api::Vulkan;

    use super::Card;

    pub fn of_adapter(adapter: &wgpu::Adapter) -> Option<Card> {
        // SAFETY: see the module's comment.
        let adapter = unsafe { adapter.as_hal::<Vulkan>() }?;
        let (instance, physical) = (adapter.shared_instance(), adapter.raw_physical_device());
        let capabilities = adapter.physical_device_capabilities();
        let memory_bytes = largest_local_heap(instance.raw_instance(), physical);
        if instance.instance_api_version().min(capabilities.properties().api_version) < vk::API_VERSION_1_1 {
            return Some(Card { memory_bytes, ..Card::default() });
        }
        // wgpu's own PCI address is empty on bus 0, where some virtual machines put every card.
        let has_address = capabilities.supports_extension(ash::ext::pci_bus_info::NAME);
        let mut ids = vk::PhysicalDeviceIDProperties::default();
        let mut pci = vk::PhysicalDevicePCIBusInfoPropertiesEXT::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
        if has_address {
            properties = properties.push_next(&mut pci);
        }
        // SAFETY: the call and the identifiers are part of Vulkan 1.1, and the address is asked for only if it is
        // there.
        unsafe { instance.raw_instance().get_physical_device_properties2(physical, &mut properties) };
        let pci_address = has_address.then_some([pci.pci_domain, pci.pci_bus, pci.pci_device, pci.pci_function]);
        Some(Card { memory_bytes, uuid: Some(ids.device_uuid), pci_address })
    }

    pub fn memory_of_device(device: &wgpu::Device) -> Option<u64> {
        // SAFETY: see the module's comment.
        let device = unsafe { device.as_hal::<Vulkan>() }?;
        largest_local_heap(device.shared_instance().raw_instance(), device.raw_physical_device())
    }

    /// A second, small heap is a window on the first, so the heaps are not added up.
    fn largest_local_heap(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Option<u64> {
        // SAFETY: `physical` belongs to `instance`, and the call is part of Vulkan 1.0.
        let memory = unsafe { instance.get_physical_device_memory_properties(physical) };
        let is_local = |heap: &&vk::MemoryHeap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
        memory.memory_heaps_as_slice().iter().filter(is_local).map(|heap| heap.size).max()
    }
}
