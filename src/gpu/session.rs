//! A solve whose data lives on the device.

use std::time::Instant;

use super::context::{Context, Kernel, STORAGE_BINDINGS};
use super::plan::{Batch, Dispatch, GROUP, Plan, Schedule};
use crate::common::{Result, invalid};
use crate::kernels::Relaxation;
use crate::problems::friction::Friction;
use crate::problems::{Block, FrictionModel, Problem, SparseMatrix};

/// A submission ends after this many dispatches or invocations, so that a display's watchdog stays calm.
const MOST_DISPATCHES: usize = 4096;
const MOST_INVOCATIONS: usize = 1 << 27;

/// The device's buffers. They outlive a solve, so the steps of a simulation reuse them.
#[derive(Default)]
pub(crate) struct Buffers(Vec<wgpu::Buffer>);

/// Places in [`Buffers`]. Each segment's constants, links, impulses and momenta follow these.
const MODEL: usize = 0;
const STATE: usize = 1;
const SUMS: usize = 2;
const BATCHES: usize = 3;
const READBACK: usize = 4;
const SEGMENTS: usize = 5;

impl Buffers {
    fn reserve(&mut self, context: &Context, place: usize, bytes: usize) {
        use wgpu::BufferUsages as Usage;
        if self
            .0
            .get(place)
            .is_some_and(|buffer| buffer.size() >= bytes as u64)
        {
            return;
        }
        let usage = match place {
            BATCHES => Usage::UNIFORM,
            READBACK => Usage::MAP_READ,
            _ => Usage::STORAGE | Usage::COPY_SRC,
        };
        // Contacts come and go from step to step, so some room is left.
        let size = (bytes + bytes / 8)
            .min(context.capacity() * context.precision.bytes())
            .max(bytes)
            .max(256)
            .next_multiple_of(32);
        let buffer = context.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size as u64,
            usage: usage | Usage::COPY_DST,
            mapped_at_creation: false,
        });
        self.0.splice(place..self.0.len().min(place + 1), [buffer]);
    }
}

pub(crate) struct Session<'a> {
    context: &'a Context,
    buffers: &'a Buffers,
    problem: &'a Problem,
    plan: Plan,
    bind_groups: Vec<wgpu::BindGroup>,
    pub upload_seconds: f64,
    /// The bytes that a sweep must read and write if each body is moved once.
    pub sweep_bytes: usize,
}

impl<'a> Session<'a> {
    /// Uploads the problem. Fails if the device's memory does not hold it.
    pub fn new(
        context: &'a Context,
        buffers: &'a mut Buffers,
        problem: &'a Problem,
        mut plan: Plan,
        (model, relaxation): (FrictionModel, Relaxation),
        guess: Option<&[f64]>,
    ) -> Result<Self> {
        let (begun, precision) = (Instant::now(), context.precision);
        let numbers = model_numbers(model, relaxation);
        let largest_read = plan
            .segments
            .iter()
            .map(|segment| segment.impulses)
            .fold(2, usize::max);
        let mut sizes = [
            numbers.len(),
            plan.state.len(),
            2 * plan.sums,
            0,
            largest_read,
        ]
        .map(|count| count * precision.bytes())
        .to_vec();
        sizes[BATCHES] = size_of_val(plan.batches.as_slice());
        let mut sweep_bytes = 2 * sizes[STATE];
        for segment in &plan.segments {
            let [constants, impulses, momenta] =
                [segment.constants.len(), segment.impulses, segment.momenta]
                    .map(|count| count * precision.bytes());
            sizes.extend([constants, 4 * segment.links.len(), impulses, momenta]);
            sweep_bytes += constants + 4 * segment.links.len() + 2 * (impulses + momenta);
        }
        let scope = context
            .device
            .push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        sizes
            .iter()
            .enumerate()
            .for_each(|(place, &bytes)| buffers.reserve(context, place, bytes));
        if pollster::block_on(scope.pop()).is_some() {
            buffers.0.clear();
            return Err(invalid!(
                "the adapter's memory does not hold {} MiB",
                sizes.iter().sum::<usize>() >> 20
            ));
        }

        let write =
            |place: usize, bytes: &[u8]| context.queue.write_buffer(&buffers.0[place], 0, bytes);
        write(MODEL, &precision.encode(&numbers));
        write(STATE, &precision.encode(&std::mem::take(&mut plan.state)));
        write(BATCHES, bytemuck::cast_slice(&plan.batches));
        let (mut bind_groups, unit) = (Vec::new(), plan.velocity_unit / plan.mobility_unit);
        for (first, segment) in (SEGMENTS..).step_by(4).zip(&mut plan.segments) {
            let mut impulses = vec![0.0; segment.impulses];
            guess.inspect(|guess| {
                for_each_row(problem, &segment.members, |row, place| {
                    impulses[place] = guess[row] * unit
                })
            });
            write(
                first,
                &precision.encode(&std::mem::take(&mut segment.constants)),
            );
            write(
                first + 1,
                bytemuck::cast_slice(&std::mem::take(&mut segment.links)),
            );
            write(first + 2, &precision.encode(&impulses));
            // Submitting frees the staging memory, of which there would else be a whole second copy.
            context.queue.submit([]);
            bind_groups.push(bind_group(
                context,
                [
                    MODEL,
                    first,
                    first + 1,
                    first + 2,
                    STATE,
                    first + 3,
                    SUMS,
                    BATCHES,
                ]
                .map(|place| &buffers.0[place]),
            ));
        }
        let mut session = Self {
            context,
            buffers,
            problem,
            plan,
            bind_groups,
            upload_seconds: 0.0,
            sweep_bytes,
        };
        session.wait();
        session.upload_seconds = begun.elapsed().as_secs_f64();
        if guess.is_some() {
            session.run(session.plan.load.iter());
        }
        Ok(session)
    }

    pub fn split_blocks(&self) -> usize {
        self.plan.split_blocks
    }

    /// Does the sweeps with these numbers. After each `refresh`, the bodies are recomputed from the impulses.
    pub fn sweep(&self, numbers: std::ops::Range<u64>, refresh: u64) {
        let reload = |number: u64| {
            if (number + 1).is_multiple_of(refresh) {
                self.plan.load.as_slice()
            } else {
                &[]
            }
        };
        self.run(numbers.flat_map(|number| self.plan.sweep.iter().chain(reload(number))));
    }

    /// ‖F‖ and ‖mγ‖, reduced on the device.
    pub fn norms(&self) -> [f64; 2] {
        self.run(self.plan.measure.iter());
        let squares = self.read(SUMS, 2);
        [0, 1].map(|at| squares[at].sqrt() / self.plan.velocity_unit)
    }

    pub fn copy_impulses(&self, impulses: &mut [f64]) {
        let unit = self.plan.mobility_unit / self.plan.velocity_unit;
        for (first, segment) in (SEGMENTS..).step_by(4).zip(&self.plan.segments) {
            let stored = self.read(first + 2, segment.impulses);
            for_each_row(self.problem, &segment.members, |row, place| {
                impulses[row] = stored[place] * unit
            });
        }
    }

    /// Runs the dispatches in few submissions, and waits for the last.
    fn run<'d>(&self, dispatches: impl Iterator<Item = &'d Dispatch>) {
        let (mut dispatches, mut in_flight) = (dispatches.peekable(), None);
        while dispatches.peek().is_some() {
            let mut encoder = self
                .context
                .device
                .create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            let (mut pass, mut invocations) = (
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default()),
                0,
            );
            for dispatch in dispatches.by_ref().take(MOST_DISPATCHES) {
                let count = self.plan.batches[dispatch.batch].count as usize;
                pass.set_pipeline(&self.context.pipelines[dispatch.kernel as usize]);
                pass.set_bind_group(
                    0,
                    &self.bind_groups[dispatch.segment],
                    &[(dispatch.batch * size_of::<Batch>()) as u32],
                );
                pass.dispatch_workgroups(count.div_ceil(GROUP) as u32, 1, 1);
                invocations += count;
                if invocations >= MOST_INVOCATIONS {
                    break;
                }
            }
            drop(pass);
            // The next submission is encoded while this one runs, and no more than that is queued.
            if let Some(earlier) = in_flight.replace(self.context.queue.submit([encoder.finish()]))
            {
                self.poll(earlier);
            }
        }
        self.wait();
    }

    fn wait(&self) {
        self.poll(None);
    }

    /// A lost device becomes a panic, and so the status `crashed`.
    fn poll(&self, submission_index: Option<wgpu::SubmissionIndex>) {
        self.context
            .device
            .poll(wgpu::PollType::Wait {
                submission_index,
                timeout: None,
            })
            .expect("the device stopped answering");
    }

    fn read(&self, place: usize, count: usize) -> Vec<f64> {
        let (readback, bytes) = (
            &self.buffers.0[READBACK],
            (count * self.context.precision.bytes()) as u64,
        );
        let mut encoder = self
            .context
            .device
            .create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        encoder.copy_buffer_to_buffer(&self.buffers.0[place], 0, readback, 0, bytes);
        self.context.queue.submit([encoder.finish()]);
        // Another thread's poll may be the one that completes the mapping.
        let (sender, receiver) = std::sync::mpsc::channel();
        readback.map_async(wgpu::MapMode::Read, ..bytes, move |result| {
            _ = sender.send(result)
        });
        self.wait();
        let mapped = receiver
            .recv()
            .ok()
            .and_then(|result| result.ok())
            .and_then(|()| readback.get_mapped_range(..bytes).ok());
        let values = self
            .context
            .precision
            .decode(&mapped.expect("the device's answer cannot be read"));
        readback.unmap();
        values
    }
}

/// Calls `visit` with each row of a segment's blocks and its place among the segment's impulses.
fn for_each_row(
    problem: &Problem,
    members: &[(usize, usize, Vec<u32>)],
    mut visit: impl FnMut(usize, usize),
) {
    for (first, stride, blocks) in members {
        for (item, &block) in blocks.iter().enumerate() {
            problem
                .block_rows(block as usize)
                .enumerate()
                .for_each(|(offset, row)| visit(row, first + offset * stride + item));
        }
    }
}

/// `model` of `friction.wgsl`.
fn model_numbers(model: FrictionModel, Relaxation { omega, lambda }: Relaxation) -> Vec<f64> {
    let friction = Friction::new(model);
    let law = friction.law_of(Block::Contact(0.0));
    let shape = law
        .pyramid
        .map_or(vec![0.0; 4], |pyramid| pyramid.numbers());
    [vec![omega, lambda, law.coulomb.into()], shape].concat()
}

fn bind_group(
    context: &Context,
    buffers: [&wgpu::Buffer; STORAGE_BINDINGS as usize + 1],
) -> wgpu::BindGroup {
    let entry = |(binding, buffer)| {
        let size = if binding == STORAGE_BINDINGS {
            wgpu::BufferSize::new(size_of::<Batch>() as u64)
        } else {
            None
        };
        wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: 0,
                size,
            }),
        }
    };
    let entries: Vec<_> = (0..).zip(buffers).map(entry).collect();
    context
        .device
        .create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &context.layout,
            entries: &entries,
        })
}

/// Runs each kernel once on an empty batch. Some drivers finish compiling only then, and that must
/// not count as a solver's time.
pub(super) fn warm_up(context: &Context) {
    let attempt = || -> Result<()> {
        let problem = Problem::assembled(
            vec![Block::Unilateral],
            SparseMatrix::from_rows(&[[1.0]])?,
            vec![-1.0],
        )?;
        let (mut buffers, mut plan) = (
            Buffers::default(),
            Plan::new(&problem, Schedule::Jacobi, context.capacity())?,
        );
        let idle = plan.batches.len();
        plan.batches.push(bytemuck::Zeroable::zeroed());
        let mut session = Session::new(
            context,
            &mut buffers,
            &problem,
            plan,
            (
                FrictionModel::COULOMB,
                Relaxation {
                    omega: 1.0,
                    lambda: 1.0,
                },
            ),
            None,
        )?;
        // The device's copy of the batch still has no blocks; this count only launches one workgroup.
        session.plan.batches[idle].count = 1;
        session.run(
            Kernel::ALL
                .map(|(kernel, _)| Dispatch {
                    kernel,
                    segment: 0,
                    batch: idle,
                })
                .iter(),
        );
        Ok(())
    };
    // A real solve would meet the same failure, and report it.
    _ = attempt();
}
