//! A device with its compiled shaders. It is made once for each adapter and precision.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::AdapterEntry;
use crate::common::{Result, ensure, invalid, named_enum};

named_enum! {
    pub(crate) enum Precision {
        Double = "f64",
        Single = "f32",
    }
}

impl Precision {
    pub fn bytes(self) -> usize {
        if self == Self::Double { 8 } else { 4 }
    }

    pub(super) fn encode(self, values: &[f64]) -> std::borrow::Cow<'_, [u8]> {
        match self {
            Self::Double => bytemuck::cast_slice(values).into(),
            Self::Single => values
                .iter()
                .flat_map(|&value| (value as f32).to_ne_bytes())
                .collect(),
        }
    }

    pub(super) fn decode(self, bytes: &[u8]) -> Vec<f64> {
        match self {
            Self::Double => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&number| f64::from_ne_bytes(number))
                .collect(),
            Self::Single => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&number| f32::from_ne_bytes(number).into())
                .collect(),
        }
    }
}

/// The entry points of `sweep.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kernel {
    Sweep,
    Load,
    Gather,
    Rest,
    Measure,
    Total,
}

impl Kernel {
    pub const ALL: [(Self, &str); 6] = [
        (Self::Sweep, "sweep"),
        (Self::Load, "load"),
        (Self::Gather, "gather"),
        (Self::Rest, "rest"),
        (Self::Measure, "measure"),
        (Self::Total, "total"),
    ];
}

pub(super) const STORAGE_BINDINGS: u32 = 7;

pub(crate) struct Context {
    pub adapter: &'static AdapterEntry,
    pub precision: Precision,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) pipelines: Vec<wgpu::ComputePipeline>,
}

impl Context {
    pub fn shared(adapter: &'static AdapterEntry, precision: Precision) -> Result<Arc<Self>> {
        type Cache = HashMap<(usize, Precision), Arc<Context>>;
        static CONTEXTS: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
        let mut contexts = CONTEXTS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(context) = contexts.get(&(adapter.index, precision)) {
            return Ok(Arc::clone(context));
        }
        let context = Arc::new(Self::new(adapter, precision)?);
        super::session::warm_up(&context);
        contexts.insert((adapter.index, precision), Arc::clone(&context));
        Ok(context)
    }

    fn new(adapter: &'static AdapterEntry, precision: Precision) -> Result<Self> {
        let double = precision == Precision::Double;
        ensure!(
            adapter.f64 || !double,
            "{} has no f64; use precision=f32",
            adapter.name
        );
        let (device, queue) =
            pollster::block_on(adapter.adapter.request_device(&wgpu::DeviceDescriptor {
                required_features: if double {
                    wgpu::Features::SHADER_F64
                } else {
                    wgpu::Features::empty()
                },
                required_limits: adapter.adapter.limits(),
                ..Default::default()
            }))
            .map_err(|error| invalid!("cannot open {}: {error}", adapter.name))?;

        let header = if double {
            "enable wgpu_f64;\nalias real = f64;"
        } else {
            "alias real = f32;"
        };
        let source = [
            header,
            include_str!("friction.wgsl"),
            include_str!("sweep.wgsl"),
        ]
        .join("\n");
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let entry = |binding: u32| {
            // The first three storage bindings never change during a solve; the last binding is the dispatch's own.
            let ty = if binding == STORAGE_BINDINGS {
                wgpu::BufferBindingType::Uniform
            } else {
                wgpu::BufferBindingType::Storage {
                    read_only: binding < 3,
                }
            };
            let ty = wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: binding == STORAGE_BINDINGS,
                min_binding_size: None,
            };
            wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            }
        };
        let entries: Vec<_> = (0..=STORAGE_BINDINGS).map(entry).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let pipeline = |(_, name): (Kernel, &str)| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some(name),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            })
        };
        let pipelines = Kernel::ALL.map(pipeline).into();
        Ok(Self {
            adapter,
            precision,
            device,
            queue,
            layout,
            pipelines,
        })
    }

    /// The most numbers in one binding. Shaders index with 32 bits.
    pub fn capacity(&self) -> usize {
        let limits = self.device.limits();
        limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size)
            .min(1 << 31) as usize
            / self.precision.bytes()
    }
}
