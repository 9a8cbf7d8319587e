//! The graphics adapters of this machine.

use std::sync::LazyLock;

use crate::gpu::interface::AdapterEntry;

/// Why [`adapters`] is empty, and what to do about it.
pub(in crate::gpu) const NO_ADAPTER: &str = "there is no graphics adapter; install the card's \
    Vulkan driver, or mesa-vulkan-drivers to run on the processor";

static HANDLES: LazyLock<Vec<wgpu::Adapter>> = LazyLock::new(find_adapters);
static ENTRIES: LazyLock<Vec<AdapterEntry>> = LazyLock::new(describe_adapters);

/// Discrete cards first and software last. The drivers are loaded on the first call.
pub(crate) fn adapters() -> &'static [AdapterEntry] {
    &ENTRIES
}

/// wgpu's handle for one of [`adapters`].
pub(super) fn handle(entry: &AdapterEntry) -> &'static wgpu::Adapter {
    &HANDLES[entry.index]
}

fn find_adapters() -> Vec<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(descriptor);
    let mut found = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    found.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::Cpu => 2,
        _ => 1,
    });
    found
}

fn describe_adapters() -> Vec<AdapterEntry> {
    let mut entries = Vec::new();
    for (index, adapter) in HANDLES.iter().enumerate() {
        let info = adapter.get_info();
        entries.push(AdapterEntry {
            index,
            name: info.name,
            backend: format!("{:?}", info.backend),
            software: info.device_type == wgpu::DeviceType::Cpu,
            f64: adapter.features().contains(wgpu::Features::SHADER_F64),
        });
    }
    entries
}
