//! The shaders, compiled for one method and one shape of workgroup when they are first needed.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::part::{GRID_LANES, GridEntry};
use crate::gpu::interface::{DeviceMethod, Precision};

/// The `@binding`s that all shaders have: `model`, `constants` and `links`, which they only read,
/// and then `impulses`, `state` and `progress`.
const READ_ONLY_BINDINGS: u32 = 3;
pub(super) const WORKGROUP_BINDINGS: u32 = 6;
/// The grid's go on with `momenta` and `sums`, and then the uniform `dispatched_part`.
pub(super) const PART_BINDING: u32 = 8;

/// A workgroup of `workgroup.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct WorkgroupShape {
    pub lanes: usize,
    /// The entries of `state` that its own memory holds; 0 leaves them in the buffer.
    pub shared_entries: usize,
    pub is_matrix: bool,
}

/// An entry point, with what it is specialised for besides the method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    Grid(GridEntry),
    Workgroup(WorkgroupShape),
}

/// All that a pipeline depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub kernel: Kernel,
    is_pyramid: bool,
    has_momentum: bool,
}

impl PipelineKey {
    pub fn new(kernel: Kernel, method: &DeviceMethod) -> Self {
        Self {
            kernel,
            is_pyramid: method.model.facets().is_some(),
            has_momentum: method.has_momentum(),
        }
    }

    /// The values of the shaders' `override`s.
    fn constants(self) -> Vec<(&'static str, f64)> {
        let mut constants = vec![
            ("IS_PYRAMID", f64::from(self.is_pyramid)),
            ("HAS_MOMENTUM", f64::from(self.has_momentum)),
        ];
        match self.kernel {
            Kernel::Grid(_) => constants.extend([
                ("LANES", GRID_LANES as f64),
                ("TAKES_BODIES", 1.0),
                ("TAKES_MATRIX", 1.0),
            ]),
            Kernel::Workgroup(shape) => constants.extend([
                ("LANES", shape.lanes as f64),
                ("TAKES_BODIES", f64::from(!shape.is_matrix)),
                ("TAKES_MATRIX", f64::from(shape.is_matrix)),
                ("SHARED_ENTRIES", shape.shared_entries as f64),
            ]),
        }
        constants
    }
}

/// The shaders of one path.
struct PathShaders {
    module: wgpu::ShaderModule,
    bindings: wgpu::BindGroupLayout,
}

pub(super) struct PipelineCache {
    grid: PathShaders,
    workgroup: PathShaders,
    compiled: Mutex<HashMap<PipelineKey, wgpu::ComputePipeline>>,
}

impl PipelineCache {
    pub fn new(device: &wgpu::Device, precision: Precision) -> Self {
        let shaders = |own_source: &str, binding_count: u32| PathShaders {
            module: shader_module(device, precision, own_source),
            bindings: binding_layout(device, binding_count),
        };
        Self {
            grid: shaders(include_str!("shaders/grid.wgsl"), PART_BINDING + 1),
            workgroup: shaders(include_str!("shaders/workgroup.wgsl"), WORKGROUP_BINDINGS),
            compiled: Mutex::default(),
        }
    }

    pub fn bindings_of(&self, kernel: Kernel) -> &wgpu::BindGroupLayout {
        &self.shaders_of(kernel).bindings
    }

    pub fn has(&self, key: PipelineKey) -> bool {
        let compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        compiled.contains_key(&key)
    }

    pub fn get(&self, device: &wgpu::Device, key: PipelineKey) -> wgpu::ComputePipeline {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let pipeline = compiled.entry(key);
        pipeline
            .or_insert_with(|| self.compile(device, key))
            .clone()
    }

    fn shaders_of(&self, kernel: Kernel) -> &PathShaders {
        match kernel {
            Kernel::Grid(_) => &self.grid,
            Kernel::Workgroup(_) => &self.workgroup,
        }
    }

    fn compile(&self, device: &wgpu::Device, key: PipelineKey) -> wgpu::ComputePipeline {
        let shaders = self.shaders_of(key.kernel);
        let name = match key.kernel {
            Kernel::Grid(entry) => entry.name(),
            Kernel::Workgroup(_) => "solve_island",
        };
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&shaders.bindings)],
            ..Default::default()
        });
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout: Some(&layout),
            module: &shaders.module,
            entry_point: Some(name),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &key.constants(),
                // The shaders write each entry before they read it.
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}

/// The shared shaders and a path's own, after a header that says what `real` is.
fn shader_module(
    device: &wgpu::Device,
    precision: Precision,
    own_source: &str,
) -> wgpu::ShaderModule {
    let header = match precision {
        Precision::Double => "enable wgpu_f64;\nalias real = f64;",
        Precision::Single => "alias real = f32;",
    };
    let parts = [
        header,
        include_str!("shaders/friction.wgsl"),
        include_str!("shaders/blocks.wgsl"),
        include_str!("shaders/steering.wgsl"),
        own_source,
    ];
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(parts.join("\n").into()),
    })
}

fn binding_layout(device: &wgpu::Device, count: u32) -> wgpu::BindGroupLayout {
    let mut entries = Vec::new();
    for binding in 0..count {
        let is_part = binding == PART_BINDING;
        let storage = wgpu::BufferBindingType::Storage {
            read_only: binding < READ_ONLY_BINDINGS,
        };
        entries.push(wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: if is_part {
                    wgpu::BufferBindingType::Uniform
                } else {
                    storage
                },
                // Each dispatch picks its own part by an offset.
                has_dynamic_offset: is_part,
                min_binding_size: None,
            },
            count: None,
        });
    }
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}
