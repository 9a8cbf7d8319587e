//! The graphics adapters of this machine.

use std::sync::LazyLock;

use serde::Serialize;

use crate::common::{Result, invalid};

#[derive(Serialize)]
pub(crate) struct AdapterEntry {
    pub index: usize,
    pub name: String,
    pub backend: String,
    /// It runs on the processor, so its times say nothing about a card.
    pub software: bool,
    pub f64: bool,
    #[serde(skip)]
    pub(super) adapter: wgpu::Adapter,
}

impl AdapterEntry {
    pub fn description(&self) -> String {
        format!(
            "{} on {}{}",
            self.name,
            self.backend,
            if self.software {
                ", a software adapter"
            } else {
                ""
            }
        )
    }
}

/// Discrete cards first and software last. The drivers are loaded on the first call.
pub(crate) fn adapters() -> &'static [AdapterEntry] {
    static ADAPTERS: LazyLock<Vec<AdapterEntry>> = LazyLock::new(|| {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        let mut found = pollster::block_on(
            wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::PRIMARY),
        );
        found.sort_by_key(|adapter| match adapter.get_info().device_type {
            wgpu::DeviceType::DiscreteGpu => 0,
            wgpu::DeviceType::Cpu => 2,
            _ => 1,
        });
        let entry = |(index, adapter): (usize, wgpu::Adapter)| {
            let info = adapter.get_info();
            AdapterEntry {
                index,
                name: info.name,
                backend: format!("{:?}", info.backend),
                software: info.device_type == wgpu::DeviceType::Cpu,
                f64: adapter.features().contains(wgpu::Features::SHADER_F64),
                adapter,
            }
        };
        found.into_iter().enumerate().map(entry).collect()
    });
    &ADAPTERS
}

/// The adapter with this index or with this in its name; by default the first.
pub(crate) fn choose(wanted: Option<&str>) -> Result<&'static AdapterEntry> {
    let first = adapters().first().ok_or_else(|| {
        invalid!("there is no graphics adapter; install the card's Vulkan driver, or mesa-vulkan-drivers to run on the processor")
    })?;
    let Some(wanted) = wanted else {
        return Ok(first);
    };
    let matches = |entry: &&AdapterEntry| match wanted.parse::<usize>() {
        Ok(index) if index < 100 => index == entry.index,
        _ => entry.name.to_lowercase().contains(&wanted.to_lowercase()),
    };
    adapters().iter().find(matches).ok_or_else(|| {
        let names: Vec<String> = adapters()
            .iter()
            .map(|entry| format!("{} ({})", entry.index, entry.name))
            .collect();
        invalid!(
            "there is no adapter `{wanted}`; choose from {}",
            names.join(", ")
        )
    })
}
