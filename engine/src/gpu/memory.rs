//! How much memory a graphics card has, which wgpu tells only through its back ends.

/// In bytes. `None` for an adapter that shares the system's memory, or does not say.
pub(super) fn own_memory(adapter: &wgpu::Adapter) -> Option<u64> {
    let is_card = adapter.get_info().device_type == wgpu::DeviceType::DiscreteGpu;
    local_memory(adapter).filter(|bytes| is_card && *bytes > 0)
}

#[allow(unsafe_code)]
#[cfg_attr(not(any(windows, target_os = "linux")), expect(unused_variables))]
fn local_memory(adapter: &wgpu::Adapter) -> Option<u64> {
    #[cfg(any(windows, target_os = "linux"))]
    // SAFETY: the handle is only read, and `adapter` keeps it alive.
    if let Some(vulkan) = unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() } {
        /// `VK_MEMORY_HEAP_DEVICE_LOCAL_BIT`.
        const DEVICE_LOCAL: u32 = 1;
        let instance = vulkan.shared_instance().raw_instance();
        // SAFETY: the physical device is one of this instance.
        let memory = unsafe { instance.get_physical_device_memory_properties(vulkan.raw_physical_device()) };
        let local =
            memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0);
        return local.map(|heap| heap.size).max();
    }
    #[cfg(windows)]
    // SAFETY: as above.
    if let Some(dx12) = unsafe { adapter.as_hal::<wgpu::hal::api::Dx12>() } {
        // SAFETY: the call only fills in a description.
        return unsafe { dx12.raw_adapter().GetDesc() }.ok().map(|about| about.DedicatedVideoMemory as u64);
    }
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn vulkan_tells_its_memory_but_only_a_card_has_its_own() {
        let Some(gpu) = crate::test_support::test_gpu(&Default::default()) else { return };
        assert!(local_memory(&gpu.adapter).is_some_and(|bytes| bytes >= 1 << 28));
        assert!(!gpu.is_software() || own_memory(&gpu.adapter).is_none());
    }
}
