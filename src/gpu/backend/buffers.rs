//! The device's buffers. They outlive a solve, so the steps of a simulation reuse them.

use wgpu::BufferUsages;

use super::context::{DeviceContext, ELEMENT_BYTES};
use super::injection::InjectedFault;
use crate::gpu::interface::{DeviceFault, DeviceResult};

/// Contacts come and go from step to step, so a new buffer is larger by one part in this many.
const HEADROOM_DIVISOR: usize = 8;
/// A binding may not be empty, so no buffer has fewer bytes.
const FEWEST_BYTES: usize = 256;

pub(super) const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC);

/// Hands out the buffers of the last solve in the order in which that took them, and makes a new
/// one where the old does not do.
#[derive(Default)]
pub(super) struct BufferPool {
    /// `None` while one is being replaced.
    buffers: Vec<Option<wgpu::Buffer>>,
    taken: usize,
}

impl BufferPool {
    /// Makes all buffers free for the next solve.
    pub fn begin_solve(&mut self) {
        self.taken = 0;
    }

    /// Frees those that this solve has not taken.
    pub fn drop_unused(&mut self) {
        self.buffers.truncate(self.taken);
    }

    /// A buffer of at least this many bytes, with any content.
    pub fn take(
        &mut self,
        context: &DeviceContext,
        usage: BufferUsages,
        bytes: usize,
    ) -> DeviceResult<wgpu::Buffer> {
        let usage = usage | BufferUsages::COPY_DST;
        if self.taken == self.buffers.len() {
            self.buffers.push(None);
        }
        let slot = &mut self.buffers[self.taken];
        self.taken += 1;
        // The old one is freed before the new one is made, since both may not fit.
        let old = slot.take();
        let buffer = match old.filter(|old| old.usage() == usage && old.size() >= bytes as u64) {
            Some(old) => old,
            None => new_buffer(context, usage, bytes)?,
        };
        Ok(slot.insert(buffer).clone())
    }
}

fn new_buffer(
    context: &DeviceContext,
    usage: BufferUsages,
    bytes: usize,
) -> DeviceResult<wgpu::Buffer> {
    let device = &context.device;
    let with_headroom = context
        .binding_bytes()
        .min(bytes + bytes / HEADROOM_DIVISOR);
    let size = with_headroom.max(bytes).max(FEWEST_BYTES);
    let mut size = size.next_multiple_of(ELEMENT_BYTES) as u64;
    if InjectedFault::OversizedBuffer.is_due() {
        size = device.limits().max_buffer_size.saturating_add(1);
    }
    let refusals = device.push_error_scope(wgpu::ErrorFilter::Validation);
    let shortages = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    });
    let shortage = pollster::block_on(shortages.pop());
    let refusal = pollster::block_on(refusals.pop());
    context.check()?;

    let mebibytes = size.div_ceil(1 << 20);
    if shortage.is_some() {
        let reason = format!("the adapter's memory does not hold another {mebibytes} MiB");
        return Err(DeviceFault::TooLarge(reason));
    }
    if refusal.is_some() || bytes > context.binding_bytes() {
        let reason = format!("the adapter allows no buffer of {mebibytes} MiB");
        return Err(DeviceFault::TooLarge(reason));
    }
    Ok(buffer)
}
