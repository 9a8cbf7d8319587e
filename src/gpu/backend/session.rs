//! Uploads a plan, runs its dispatches and reads the answers back.

use std::mem::take;
use std::ops::Range;
use std::time::Instant;

use super::batch::{BatchUniform, Dispatch, GROUP};
use super::buffers::{DeviceBuffers, GrowingBuffer, NUMBERS_PER_SUM};
use super::context::DeviceContext;
use super::plan::DevicePlan;
use crate::common::Result;
use crate::gpu::interface::{DeviceNorms, DeviceSweeper, UploadSummary};
use crate::problems::Problem;

/// A submission ends after this many dispatches, so that a display's watchdog stays calm.
const MOST_DISPATCHES: usize = 4096;
/// For the same reason, it ends with the dispatch that brings it to this many invocations.
const MOST_INVOCATIONS: usize = 1 << 27;

/// A solve whose data lives on the device.
pub(super) struct DeviceSession<'a> {
    context: &'a DeviceContext,
    buffers: &'a DeviceBuffers,
    problem: &'a Problem,
    /// Without its large arrays, which only the device needs.
    plan: DevicePlan,
    /// One for each segment.
    bind_groups: Vec<wgpu::BindGroup>,
    summary: UploadSummary,
}

impl<'a> DeviceSession<'a> {
    /// Moves the plan and the guess to the device. Fails if its memory does not hold them.
    pub fn upload(
        context: &'a DeviceContext,
        buffers: &'a mut DeviceBuffers,
        problem: &'a Problem,
        mut plan: DevicePlan,
        guess: Option<&[f64]>,
    ) -> Result<Self> {
        let begun = Instant::now();
        let sweep_bytes = plan.sweep_bytes(context.precision.bytes());
        buffers.reserve(context, &plan)?;
        buffers.model.write_numbers(context, &plan.model);
        buffers.state.write_numbers(context, &take(&mut plan.state));
        let batches = bytemuck::cast_slice(&plan.batches);
        buffers.batches.write_bytes(context, batches);

        let mut bind_groups = Vec::new();
        for (segment, own) in plan.segments.iter_mut().zip(&buffers.segments) {
            let impulses = match guess {
                Some(guess) => segment.pack_impulses(problem, plan.units, guess),
                None => vec![0.0; segment.impulses],
            };
            let links = take(&mut segment.links);
            own.constants
                .write_numbers(context, &take(&mut segment.constants));
            own.links.write_bytes(context, bytemuck::cast_slice(&links));
            own.impulses.write_numbers(context, &impulses);
            // Submitting frees the staging memory, which would else hold a whole second copy.
            context.queue.submit([]);
            bind_groups.push(buffers.bind_group(context, own));
        }
        wait_for(context, None);

        let summary = UploadSummary {
            seconds: begun.elapsed().as_secs_f64(),
            sweep_bytes,
            split_blocks: plan.split_blocks,
        };
        let session = Self {
            context,
            buffers,
            problem,
            plan,
            bind_groups,
            summary,
        };
        if guess.is_some() {
            session.run(&session.plan.load);
        }
        Ok(session)
    }

    /// Runs the dispatches in few submissions, and waits for the last.
    pub fn run<'d>(&self, dispatches: impl IntoIterator<Item = &'d Dispatch>) {
        let mut dispatches = dispatches.into_iter().peekable();
        let mut in_flight = None;
        while dispatches.peek().is_some() {
            let commands = self.encode_submission(&mut dispatches);
            let submission = self.context.queue.submit([commands]);
            // The next submission is encoded while this one runs, and no more than that is queued.
            if let Some(earlier) = in_flight.replace(submission) {
                wait_for(self.context, earlier);
            }
        }
        wait_for(self.context, None);
    }

    /// Takes as many of the dispatches as one submission may hold.
    fn encode_submission<'d>(
        &self,
        dispatches: &mut impl Iterator<Item = &'d Dispatch>,
    ) -> wgpu::CommandBuffer {
        let mut encoder = self.new_encoder();
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        let mut invocations = 0;
        for dispatch in dispatches.take(MOST_DISPATCHES) {
            let batch_offset = (dispatch.batch * size_of::<BatchUniform>()) as u32;
            let workgroups = dispatch.invocations.div_ceil(GROUP) as u32;
            pass.set_pipeline(self.context.pipelines.of(dispatch.entry_point));
            pass.set_bind_group(0, &self.bind_groups[dispatch.segment], &[batch_offset]);
            pass.dispatch_workgroups(workgroups, 1, 1);
            invocations += dispatch.invocations;
            if invocations >= MOST_INVOCATIONS {
                break;
            }
        }
        drop(pass);
        encoder.finish()
    }

    fn new_encoder(&self) -> wgpu::CommandEncoder {
        let descriptor = wgpu::CommandEncoderDescriptor::default();
        self.context.device.create_command_encoder(&descriptor)
    }

    /// The first `count` numbers of a buffer.
    fn read(&self, source: &GrowingBuffer, count: usize) -> Vec<f64> {
        const UNREADABLE: &str = "the device's answer cannot be read";
        let precision = self.context.precision;
        let readback = self.buffers.readback.buffer();
        let bytes = (count * precision.bytes()) as u64;
        let mut encoder = self.new_encoder();
        encoder.copy_buffer_to_buffer(source.buffer(), 0, readback, 0, bytes);
        self.context.queue.submit([encoder.finish()]);

        // Another thread's poll may be the one that completes the mapping, so a channel tells.
        let (sender, receiver) = std::sync::mpsc::channel();
        readback.map_async(wgpu::MapMode::Read, ..bytes, move |result| {
            _ = sender.send(result);
        });
        wait_for(self.context, None);
        assert!(matches!(receiver.recv(), Ok(Ok(()))), "{UNREADABLE}");
        let Ok(mapped) = readback.get_mapped_range(..bytes) else {
            panic!("{UNREADABLE}");
        };
        let numbers = precision.decode(&mapped);
        drop(mapped);
        readback.unmap();
        numbers
    }
}

impl DeviceSweeper for DeviceSession<'_> {
    fn sweep(&self, numbers: Range<u64>, refresh_period: u64) {
        let dispatches_of_sweep = |number: u64| {
            let refresh: &[Dispatch] = if (number + 1).is_multiple_of(refresh_period) {
                &self.plan.load
            } else {
                &[]
            };
            self.plan.sweep.iter().chain(refresh)
        };
        self.run(numbers.flat_map(dispatches_of_sweep));
    }

    fn norms(&self) -> DeviceNorms {
        self.run(&self.plan.measure);
        let squares = self.read(&self.buffers.sums, NUMBERS_PER_SUM);
        DeviceNorms {
            error: squares[0].sqrt() / self.plan.units.velocity,
            scaled_impulses: squares[1].sqrt() / self.plan.units.velocity,
        }
    }

    fn copy_impulses(&self, impulses: &mut [f64]) {
        for (segment, own) in self.plan.segments.iter().zip(&self.buffers.segments) {
            let packed = self.read(&own.impulses, segment.impulses);
            segment.unpack_impulses(self.problem, self.plan.units, &packed, impulses);
        }
    }

    fn upload_summary(&self) -> UploadSummary {
        self.summary
    }
}

/// Waits for one submission, or for all. A lost device is a panic, and so the status `crashed`.
fn wait_for(context: &DeviceContext, submission_index: Option<wgpu::SubmissionIndex>) {
    let wait = wgpu::PollType::Wait {
        submission_index,
        timeout: None,
    };
    let polled = context.device.poll(wait);
    polled.expect("the device stopped answering");
}
