//! An open device, and whether it still works.

use std::sync::{Arc, OnceLock};

use super::adapter;
use super::pipelines::PipelineCache;
use crate::gpu::interface::{AdapterEntry, DeviceFault, DeviceResult, Precision};

/// Shaders index with 32 bits, so a binding holds at most this many bytes on any adapter.
const MOST_BINDING_BYTES: u64 = 1 << 31;
/// A buffer is a whole number of the shaders' largest elements, which are four f64.
pub(super) const ELEMENT_BYTES: usize = 32;

/// All that the solvers on one adapter and precision share.
pub(super) struct DeviceContext {
    pub adapter: &'static AdapterEntry,
    pub precision: Precision,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: PipelineCache,
    /// The first fault after which the device is of no more use.
    fault: Arc<OnceLock<DeviceFault>>,
}

impl DeviceContext {
    pub fn new(adapter: &'static AdapterEntry, precision: Precision) -> DeviceResult<Self> {
        let name = &adapter.name;
        if precision == Precision::Double && !adapter.f64 {
            let reason = format!("{name} has no f64; use precision=f32");
            return Err(DeviceFault::Unsuitable(reason));
        }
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
            .map_err(|error| DeviceFault::Lost(format!("cannot open {name}: {error}")))?;
        Ok(Self {
            adapter,
            precision,
            fault: watch(&device),
            pipelines: PipelineCache::new(&device, precision),
            device,
            queue,
        })
    }

    /// Fails if the device is of no more use.
    pub fn check(&self) -> DeviceResult<()> {
        match self.fault.get() {
            Some(fault) => Err(fault.clone()),
            None => Ok(()),
        }
    }

    /// Gives the device up, and returns the first fault that it had.
    pub fn give_up(&self, cause: &str) -> DeviceFault {
        self.fault.get_or_init(|| loss(cause)).clone()
    }

    /// The most bytes in one binding.
    pub fn binding_bytes(&self) -> usize {
        binding_bytes_within(&self.device.limits())
    }
}

/// A whole number of elements, so that no buffer is rounded up past the limits.
fn binding_bytes_within(limits: &wgpu::Limits) -> usize {
    let bytes = limits
        .max_storage_buffer_binding_size
        .min(limits.max_buffer_size)
        .min(MOST_BINDING_BYTES) as usize;
    bytes - bytes % ELEMENT_BYTES
}

/// Has the device report its faults to the returned cell. By default wgpu panics on them.
fn watch(device: &wgpu::Device) -> Arc<OnceLock<DeviceFault>> {
    let fault = Arc::new(OnceLock::new());
    let on_loss = Arc::clone(&fault);
    device.set_device_lost_callback(move |reason, message| {
        _ = on_loss.set(loss(&format!("{reason:?} {message}")));
    });
    let on_error = Arc::clone(&fault);
    device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
        _ = on_error.set(loss(&error.to_string()));
    }));
    fault
}

/// wgpu gives a device up when its own memory for uploads runs out. It says so only in words.
fn loss(cause: &str) -> DeviceFault {
    let cause = in_one_line(cause);
    let words = cause.to_lowercase();
    if words.contains("out of memory") || words.contains("not enough memory") {
        return DeviceFault::TooLarge("the adapter ran out of memory".to_owned());
    }
    DeviceFault::Lost(format!("the graphics device was lost: {cause}"))
}

/// wgpu's messages have several indented lines.
fn in_one_line(message: &str) -> String {
    Vec::from_iter(message.split_whitespace()).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_binding_stays_within_an_odd_limit_when_it_is_rounded_up() {
        // Drivers for NVIDIA's cards report the first.
        for limit in [(1 << 31) - 4, (1 << 27) + 1] {
            let limits = wgpu::Limits {
                max_storage_buffer_binding_size: limit,
                max_buffer_size: limit,
                ..wgpu::Limits::default()
            };
            let rounded = binding_bytes_within(&limits).next_multiple_of(ELEMENT_BYTES);
            assert!((limit - 32..=limit).contains(&(rounded as u64)));
        }
    }

    #[test]
    fn a_device_that_is_lost_for_want_of_memory_makes_the_problem_too_large() {
        assert!(matches!(
            loss("Unknown Out of memory"),
            DeviceFault::TooLarge(_)
        ));
        assert!(matches!(
            loss("Unknown Device is lost"),
            DeviceFault::Lost(_)
        ));
    }
}
