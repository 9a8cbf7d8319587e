//! The graphics adapters of this machine.

use std::sync::LazyLock;

use crate::gpu::interface::AdapterEntry;

/// Why [`adapters`] is empty, and what to do about it.
pub(in crate::gpu) const NO_ADAPTER: &str = "there is no graphics adapter; install the card's \
    Vulkan driver, or mesa-vulkan-drivers to run on the processor";

static HANDLES: LazyLock<Vec<wgpu::Adapter>> = LazyLock::new(find_adapters);
static ENTRIES: LazyLock<Vec<AdapterEntry>> = LazyLock::new(describe_adapters);

/// From the best, by [`AdapterRank`]. The drivers are loaded on the first call.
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
    found.sort_by_key(|adapter| {
        let has_f64 = adapter.features().contains(wgpu::Features::SHADER_F64);
        AdapterRank::of(&adapter.get_info(), has_f64)
    });
    found
}

/// Sorts adapters from the best. The drivers' own order follows the display and the environment.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct AdapterRank {
    /// Discrete cards come first, and software last.
    class: u8,
    /// One card can appear under two interfaces, of which only one has f64.
    lacks_f64: bool,
    /// Equal cards come in the order of `nvidia-smi` and `lspci`, the same in every process.
    pci_address: String,
}

impl AdapterRank {
    fn of(info: &wgpu::AdapterInfo, has_f64: bool) -> Self {
        Self {
            class: match info.device_type {
                wgpu::DeviceType::DiscreteGpu => 0,
                wgpu::DeviceType::IntegratedGpu => 1,
                wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
                wgpu::DeviceType::Cpu => 3,
            },
            lacks_f64: !has_f64,
            pci_address: info.device_pci_bus_id.clone(),
        }
    }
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

#[cfg(test)]
mod tests {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other};

    use super::*;

    #[test]
    fn a_card_with_f64_comes_first_and_equal_ones_by_their_address() {
        let rank = |device_type, has_f64, address: &str| {
            let mut info = wgpu::AdapterInfo::new(device_type, wgpu::Backend::Vulkan);
            info.device_pci_bus_id = address.to_owned();
            AdapterRank::of(&info, has_f64)
        };
        let from_the_best = [
            rank(DiscreteGpu, true, "0000:17:00.0"),
            rank(DiscreteGpu, true, "0000:65:00.0"),
            rank(DiscreteGpu, false, "0000:03:00.0"),
            rank(IntegratedGpu, true, "0000:00:02.0"),
            rank(Other, true, ""),
            rank(Cpu, true, ""),
        ];
        assert!(from_the_best.is_sorted_by(|better, worse| better < worse));
    }
}
