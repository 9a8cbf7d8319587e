//! A device with its compiled shaders.

use super::adapter;
use super::batch::EntryPoint;
use crate::common::{Result, ensure, invalid};
use crate::gpu::interface::{AdapterEntry, Precision};

/// Shaders index with 32 bits, so a binding holds at most this many bytes on any adapter.
const MOST_BINDING_BYTES: u64 = 1 << 31;

/// The numbers of the shaders' `@binding`s.
pub(super) mod binding {
    pub const MODEL: u32 = 0;
    pub const CONSTANTS: u32 = 1;
    pub const LINKS: u32 = 2;
    pub const IMPULSES: u32 = 3;
    pub const STATE: u32 = 4;
    pub const MOMENTA: u32 = 5;
    pub const SUMS: u32 = 6;
    pub const BATCH: u32 = 7;
}

/// All that can be made ready for one adapter and precision before there is a problem.
pub(super) struct DeviceContext {
    pub adapter: &'static AdapterEntry,
    pub precision: Precision,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub bind_group_layout: wgpu::BindGroupLayout,
    pub pipelines: Pipelines,
}

impl DeviceContext {
    /// Opens the device and compiles the shaders.
    pub fn new(adapter: &'static AdapterEntry, precision: Precision) -> Result<Self> {
        ensure!(
            adapter.f64 || precision == Precision::Single,
            "{} has no f64; use precision=f32",
            adapter.name
        );
        let handle = adapter::handle(adapter);
        let request = wgpu::DeviceDescriptor {
            required_features: match precision {
                Precision::Double => wgpu::Features::SHADER_F64,
                Precision::Single => wgpu::Features::empty(),
            },
            required_limits: handle.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(handle.request_device(&request))
            .map_err(|error| invalid!("cannot open {}: {error}", adapter.name))?;
        let bind_group_layout = bind_group_layout(&device);
        let pipelines = Pipelines::compile(&device, &bind_group_layout, precision);
        Ok(Self {
            adapter,
            precision,
            device,
            queue,
            bind_group_layout,
            pipelines,
        })
    }

    /// The most numbers in one binding.
    pub fn capacity(&self) -> usize {
        let limits = self.device.limits();
        let bytes = limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size)
            .min(MOST_BINDING_BYTES);
        bytes as usize / self.precision.bytes()
    }
}

/// One compiled pipeline for each [`EntryPoint`].
pub(super) struct Pipelines {
    sweep: wgpu::ComputePipeline,
    load: wgpu::ComputePipeline,
    gather: wgpu::ComputePipeline,
    rest: wgpu::ComputePipeline,
    measure: wgpu::ComputePipeline,
    total: wgpu::ComputePipeline,
}

impl Pipelines {
    fn compile(
        device: &wgpu::Device,
        bind_group_layout: &wgpu::BindGroupLayout,
        precision: Precision,
    ) -> Self {
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(shader_source(precision).into()),
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(bind_group_layout)],
            ..Default::default()
        });
        let compile = |name: &str| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: Some(&layout),
                module: &module,
                entry_point: Some(name),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            })
        };
        Self {
            sweep: compile("sweep"),
            load: compile("load"),
            gather: compile("gather"),
            rest: compile("rest"),
            measure: compile("measure"),
            total: compile("total"),
        }
    }

    pub fn of(&self, entry_point: EntryPoint) -> &wgpu::ComputePipeline {
        match entry_point {
            EntryPoint::Sweep => &self.sweep,
            EntryPoint::Load => &self.load,
            EntryPoint::Gather => &self.gather,
            EntryPoint::Rest => &self.rest,
            EntryPoint::Measure => &self.measure,
            EntryPoint::Total => &self.total,
        }
    }
}

/// The shaders as one module, after a header that says what `real` is.
fn shader_source(precision: Precision) -> String {
    let header = match precision {
        Precision::Double => "enable wgpu_f64;\nalias real = f64;",
        Precision::Single => "alias real = f32;",
    };
    let parts = [
        header,
        include_str!("friction.wgsl"),
        include_str!("sweep.wgsl"),
    ];
    parts.join("\n")
}

fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    const READ_ONLY: wgpu::BufferBindingType = wgpu::BufferBindingType::Storage { read_only: true };
    const WRITABLE: wgpu::BufferBindingType = wgpu::BufferBindingType::Storage { read_only: false };
    let entry = |number: u32, ty: wgpu::BufferBindingType| wgpu::BindGroupLayoutEntry {
        binding: number,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty,
            // Each dispatch picks its own batch by an offset.
            has_dynamic_offset: number == binding::BATCH,
            min_binding_size: None,
        },
        count: None,
    };
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[
            entry(binding::MODEL, READ_ONLY),
            entry(binding::CONSTANTS, READ_ONLY),
            entry(binding::LINKS, READ_ONLY),
            entry(binding::IMPULSES, WRITABLE),
            entry(binding::STATE, WRITABLE),
            entry(binding::MOMENTA, WRITABLE),
            entry(binding::SUMS, WRITABLE),
            entry(binding::BATCH, wgpu::BufferBindingType::Uniform),
        ],
    })
}
