//! The device's buffers. They outlive a solve, so the steps of a simulation reuse them.

use wgpu::BufferUsages;

use super::batch::BatchUniform;
use super::context::{DeviceContext, binding};
use super::plan::DevicePlan;
use crate::common::{Result, invalid};

/// Contacts come and go from step to step, so a new buffer is larger by one part in this many.
const HEADROOM_DIVISOR: usize = 8;
/// A binding may not be empty, so no buffer has fewer bytes.
const FEWEST_BYTES: usize = 256;
/// A buffer is a whole number of the shaders' largest elements, which are four f64.
const ELEMENT_BYTES: usize = 32;
/// An entry of `sums` has two numbers: Σ‖F‖² and Σ‖mγ‖².
pub(super) const NUMBERS_PER_SUM: usize = 2;

const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC);

/// The buffers behind the shaders' bindings of the same names.
#[derive(Default)]
pub(super) struct DeviceBuffers {
    pub model: GrowingBuffer,
    pub state: GrowingBuffer,
    pub sums: GrowingBuffer,
    pub batches: GrowingBuffer,
    /// What the host reads goes through this one.
    pub readback: GrowingBuffer,
    /// At least one for each segment of the plan.
    pub segments: Vec<SegmentBuffers>,
}

/// The buffers that each segment has to itself.
#[derive(Default)]
pub(super) struct SegmentBuffers {
    pub constants: GrowingBuffer,
    pub links: GrowingBuffer,
    pub impulses: GrowingBuffer,
    pub momenta: GrowingBuffer,
}

impl DeviceBuffers {
    /// Makes the buffers large enough for a plan. If the device's memory does not hold them, all
    /// are freed.
    pub fn reserve(&mut self, context: &DeviceContext, plan: &DevicePlan) -> Result<()> {
        let out_of_memory = wgpu::ErrorFilter::OutOfMemory;
        let scope = context.device.push_error_scope(out_of_memory);
        let needed_bytes = self.grow(context, plan);
        if pollster::block_on(scope.pop()).is_some() {
            *self = Self::default();
            let mebibytes = needed_bytes >> 20;
            return Err(invalid!(
                "the adapter's memory does not hold {mebibytes} MiB"
            ));
        }
        Ok(())
    }

    /// Returns the bytes that the plan needs in all.
    fn grow(&mut self, context: &DeviceContext, plan: &DevicePlan) -> usize {
        let mut needed_bytes = 0;
        let mut reserve = |buffer: &mut GrowingBuffer, usage: BufferUsages, bytes: usize| {
            buffer.reserve(context, usage, bytes);
            needed_bytes += bytes;
        };
        let real = context.precision.bytes();
        let batch_bytes = size_of_val(plan.batches.as_slice());
        let impulse_counts = plan.segments.iter().map(|segment| segment.impulses);
        let read_bytes = real * impulse_counts.fold(NUMBERS_PER_SUM, usize::max);
        reserve(&mut self.model, STORAGE, real * plan.model.len());
        reserve(&mut self.state, STORAGE, real * plan.state.len());
        reserve(&mut self.sums, STORAGE, real * NUMBERS_PER_SUM * plan.sums);
        reserve(&mut self.batches, BufferUsages::UNIFORM, batch_bytes);
        reserve(&mut self.readback, BufferUsages::MAP_READ, read_bytes);

        let segment_count = self.segments.len().max(plan.segments.len());
        self.segments.resize_with(segment_count, Default::default);
        for (buffers, segment) in self.segments.iter_mut().zip(&plan.segments) {
            let constant_bytes = real * segment.constants.len();
            let link_bytes = size_of_val(segment.links.as_slice());
            reserve(&mut buffers.constants, STORAGE, constant_bytes);
            reserve(&mut buffers.links, STORAGE, link_bytes);
            reserve(&mut buffers.impulses, STORAGE, real * segment.impulses);
            reserve(&mut buffers.momenta, STORAGE, real * segment.momenta);
        }
        needed_bytes
    }

    /// The bindings of the dispatches that work on one segment.
    pub fn bind_group(&self, context: &DeviceContext, segment: &SegmentBuffers) -> wgpu::BindGroup {
        let one_batch = wgpu::BindGroupEntry {
            binding: binding::BATCH,
            resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: self.batches.buffer(),
                offset: 0,
                size: wgpu::BufferSize::new(size_of::<BatchUniform>() as u64),
            }),
        };
        let descriptor = wgpu::BindGroupDescriptor {
            label: None,
            layout: &context.bind_group_layout,
            entries: &[
                self.model.bound_to(binding::MODEL),
                segment.constants.bound_to(binding::CONSTANTS),
                segment.links.bound_to(binding::LINKS),
                segment.impulses.bound_to(binding::IMPULSES),
                self.state.bound_to(binding::STATE),
                segment.momenta.bound_to(binding::MOMENTA),
                self.sums.bound_to(binding::SUMS),
                one_batch,
            ],
        };
        context.device.create_bind_group(&descriptor)
    }
}

/// A buffer that is made when it is first needed, and made anew when it has become too small.
#[derive(Default)]
pub(super) struct GrowingBuffer(Option<wgpu::Buffer>);

impl GrowingBuffer {
    fn reserve(&mut self, context: &DeviceContext, usage: BufferUsages, bytes: usize) {
        if let Some(buffer) = &self.0
            && buffer.size() >= bytes as u64
        {
            return;
        }
        let binding_bytes = context.capacity() * context.precision.bytes();
        let with_headroom = binding_bytes.min(bytes + bytes / HEADROOM_DIVISOR);
        let size = with_headroom.max(bytes).max(FEWEST_BYTES);
        self.0 = Some(context.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size.next_multiple_of(ELEMENT_BYTES) as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        }));
    }

    pub fn buffer(&self) -> &wgpu::Buffer {
        self.0
            .as_ref()
            .expect("a buffer is reserved before its use")
    }

    /// Queues these bytes for the start of the buffer.
    pub fn write_bytes(&self, context: &DeviceContext, bytes: &[u8]) {
        context.queue.write_buffer(self.buffer(), 0, bytes);
    }

    /// Queues these numbers, in the device's precision, for the start of the buffer.
    pub fn write_numbers(&self, context: &DeviceContext, numbers: &[f64]) {
        self.write_bytes(context, &context.precision.encode(numbers));
    }

    fn bound_to(&self, binding: u32) -> wgpu::BindGroupEntry<'_> {
        wgpu::BindGroupEntry {
            binding,
            resource: self.buffer().as_entire_binding(),
        }
    }
}
