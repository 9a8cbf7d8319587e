//! All that passes between the host and the device in one solve, counted and checked for faults.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use super::buffers::{BufferPool, STORAGE};
use super::context::DeviceContext;
use super::injection::InjectedFault;
use super::part::PartUniform;
use super::pipelines::{Kernel, PART_BINDING, PipelineKey};
use crate::common::panic_message;
use crate::gpu::interface::{DeviceMethod, DeviceResult, DeviceTraffic};

/// Uploads are sent off in pieces of about this many bytes. wgpu stages each in memory of its own,
/// and gives the whole device up if that runs out.
const MOST_STAGED_BYTES: usize = 8 << 20;

/// One launch of a shader.
pub(super) struct Launch<'a> {
    pub kernel: Kernel,
    pub bindings: &'a wgpu::BindGroup,
    /// On the grid, the index of its [`PartUniform`].
    pub part: Option<usize>,
    pub workgroups: usize,
}

pub(super) struct DeviceLink {
    pub context: Arc<DeviceContext>,
    pub method: DeviceMethod,
    pub traffic: DeviceTraffic,
    /// What has been written since the last wait.
    staged_bytes: usize,
    /// When the first byte was written.
    upload_begun: Option<Instant>,
}

impl DeviceLink {
    pub fn new(context: &Arc<DeviceContext>, method: DeviceMethod) -> Self {
        Self {
            context: Arc::clone(context),
            method,
            traffic: DeviceTraffic::default(),
            staged_bytes: 0,
            upload_begun: None,
        }
    }

    /// The most numbers in one binding.
    pub fn capacity(&self) -> usize {
        let mut bytes = self.context.binding_bytes();
        if let Some(asked) = self.method.binding_bytes {
            bytes = bytes.min(asked as usize);
        }
        bytes / self.context.precision.bytes()
    }

    /// Queues these bytes for the start of a buffer.
    pub fn write_bytes(&mut self, buffer: &wgpu::Buffer, bytes: &[u8]) -> DeviceResult<()> {
        for (index, piece) in bytes.chunks(MOST_STAGED_BYTES).enumerate() {
            self.write_piece(buffer, index * MOST_STAGED_BYTES, piece)?;
        }
        Ok(())
    }

    /// A storage buffer with these numbers, in the device's precision.
    pub fn numbers_buffer(
        &mut self,
        pool: &mut BufferPool,
        numbers: &[f64],
    ) -> DeviceResult<wgpu::Buffer> {
        let precision = self.context.precision;
        let buffer = pool.take(&self.context, STORAGE, numbers.len() * precision.bytes())?;
        let pieces = numbers.chunks(MOST_STAGED_BYTES / precision.bytes());
        for (index, piece) in pieces.enumerate() {
            self.write_piece(&buffer, index * MOST_STAGED_BYTES, &precision.encode(piece))?;
        }
        Ok(buffer)
    }

    /// A storage buffer with these words.
    pub fn words_buffer(
        &mut self,
        pool: &mut BufferPool,
        words: &[u32],
    ) -> DeviceResult<wgpu::Buffer> {
        let buffer = pool.take(&self.context, STORAGE, size_of_val(words))?;
        self.write_bytes(&buffer, bytemuck::cast_slice(words))?;
        Ok(buffer)
    }

    fn write_piece(
        &mut self,
        buffer: &wgpu::Buffer,
        offset: usize,
        piece: &[u8],
    ) -> DeviceResult<()> {
        self.upload_begun.get_or_insert_with(Instant::now);
        self.context
            .queue
            .write_buffer(buffer, offset as u64, piece);
        self.traffic.uploaded_bytes += piece.len() as u64;
        self.staged_bytes += piece.len();
        if self.staged_bytes >= MOST_STAGED_BYTES {
            return self.finish_writing();
        }
        self.context.check()
    }

    /// Waits until the problems are on the device, and notes how long that took.
    pub fn finish_upload(&mut self) -> DeviceResult<()> {
        self.finish_writing()?;
        if let Some(begun) = self.upload_begun {
            self.traffic.upload_seconds = begun.elapsed().as_secs_f64();
        }
        Ok(())
    }

    fn finish_writing(&mut self) -> DeviceResult<()> {
        self.context.queue.submit([]);
        self.wait()
    }

    /// Gives a kernel these buffers, in the order of its `@binding`s.
    pub fn bind(&self, kernel: Kernel, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        let mut entries = Vec::new();
        for (binding, buffer) in (0..).zip(buffers) {
            let one_part = wgpu::BufferSize::new(size_of::<PartUniform>() as u64);
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: 0,
                size: one_part.filter(|_| binding == PART_BINDING),
            });
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        self.context
            .device
            .create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: self.context.pipelines.bindings_of(kernel),
                entries: &entries,
            })
    }

    /// Submits these launches, and does not wait for them.
    pub fn launch<'a>(&mut self, launches: impl IntoIterator<Item = Launch<'a>>) {
        let context = &self.context;
        let mut encoder = self.new_encoder();
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        let mut bound_kernel = None;
        for launch in launches {
            if bound_kernel.replace(launch.kernel) != Some(launch.kernel) {
                let key = PipelineKey::new(launch.kernel, &self.method);
                pass.set_pipeline(&context.pipelines.get(&context.device, key));
            }
            let offset = launch
                .part
                .map(|part| (part * size_of::<PartUniform>()) as u32);
            pass.set_bind_group(0, launch.bindings, offset.as_slice());
            pass.dispatch_workgroups(launch.workgroups as u32, 1, 1);
            self.traffic.dispatches += 1;
        }
        drop(pass);
        context.queue.submit([encoder.finish()]);
    }

    /// Destroys the device, if that fault has been asked for.
    pub fn inject_loss_if_due(&self) {
        if InjectedFault::DeviceLoss.is_due() {
            self.context.device.destroy();
        }
    }

    /// The first bytes of a buffer, once all that was submitted is done. They pass through
    /// `readback`.
    pub fn read(
        &mut self,
        source: &wgpu::Buffer,
        bytes: usize,
        readback: &wgpu::Buffer,
    ) -> DeviceResult<Vec<u8>> {
        let bytes = bytes as u64;
        self.traffic.read_backs += 1;
        self.traffic.read_bytes += bytes;
        let mut encoder = self.new_encoder();
        encoder.copy_buffer_to_buffer(source, 0, readback, 0, bytes);
        self.context.queue.submit([encoder.finish()]);

        // Another thread's poll may be the one that completes the mapping, so a channel tells.
        let (sender, receiver) = std::sync::mpsc::channel();
        readback.map_async(wgpu::MapMode::Read, ..bytes, move |result| {
            _ = sender.send(result);
        });
        self.wait()?;
        if let Ok(Ok(())) = receiver.recv()
            && let Ok(mapped) = readback.get_mapped_range(..bytes)
        {
            let copy = mapped.to_vec();
            drop(mapped);
            readback.unmap();
            return Ok(copy);
        }
        Err(self.context.give_up("its answer cannot be read"))
    }

    /// Waits for all submissions.
    pub fn wait(&mut self) -> DeviceResult<()> {
        self.staged_bytes = 0;
        let context = &self.context;
        context.check()?;
        // wgpu panics if the device is lost during the wait.
        let poll = AssertUnwindSafe(|| context.device.poll(wgpu::PollType::wait_indefinitely()));
        match catch_unwind(poll) {
            Ok(Ok(_)) => context.check(),
            Ok(Err(error)) => Err(context.give_up(&error.to_string())),
            Err(payload) => Err(context.give_up(panic_message(payload.as_ref()))),
        }
    }

    fn new_encoder(&self) -> wgpu::CommandEncoder {
        let descriptor = wgpu::CommandEncoderDescriptor::default();
        self.context.device.create_command_encoder(&descriptor)
    }
}
