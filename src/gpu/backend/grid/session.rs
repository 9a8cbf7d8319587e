//! Uploads a grid's plan, runs its sweeps and reads the answers back.

use std::mem::take;

use super::plan::{Dispatch, GridPlan};
use crate::gpu::backend::buffers::{BufferPool, STORAGE};
use crate::gpu::backend::encoding::model_numbers;
use crate::gpu::backend::link::{DeviceLink, Launch};
use crate::gpu::backend::part::{GRID_LANES, GridEntry};
use crate::gpu::backend::pipelines::Kernel;
use crate::gpu::backend::progress::{SolveProgress, is_refresh_due, is_test_due};
use crate::gpu::interface::{
    DeviceAdvance, DevicePath, DeviceResult, DeviceStanding, DeviceSweeper, DeviceTask,
    DeviceTraffic, SubmissionReport, SweeperSummary,
};
use crate::problems::Problem;

/// An entry of `sums` has two numbers.
const NUMBERS_PER_SUM: usize = 2;
/// Dispatches are sent off this many at a time, so that the device works while more are encoded.
const DISPATCHES_PER_LAUNCH: usize = 1024;
/// A dispatch costs about as much as this many updates, however few it does.
const WORK_PER_DISPATCH: usize = 4096;
/// The dispatches after a solve has stopped are idle, but not free. So a submission with tests has
/// at most this many sweeps, or a quarter of those before it.
const LONGEST_EARLY_SUBMISSION: u32 = 64;
const SWEEPS_DONE_PER_SUBMITTED_SWEEP: u32 = 4;

/// A solve whose data lives on the device.
pub(crate) struct GridSession<'a> {
    link: DeviceLink,
    problem: &'a Problem,
    /// Without its large arrays, which only the device needs.
    plan: GridPlan,
    /// One for each of the plan's.
    segments: Vec<BoundSegment>,
    progress: SolveProgress,
    progress_buffer: wgpu::Buffer,
    readback: wgpu::Buffer,
    sweep_bytes: usize,
}

struct BoundSegment {
    bindings: wgpu::BindGroup,
    impulses: wgpu::Buffer,
}

impl<'a> GridSession<'a> {
    pub fn upload(
        mut link: DeviceLink,
        pool: &mut BufferPool,
        task: DeviceTask<'a>,
        mut plan: GridPlan,
    ) -> DeviceResult<Self> {
        let precision = link.context.precision;
        let real = precision.bytes();
        let sweep_bytes = plan.sweep_bytes(real);
        let model = model_numbers(&link.method, precision);
        let model = link.numbers_buffer(pool, &model)?;
        let state = link.numbers_buffer(pool, &take(&mut plan.state))?;
        let parts: &[u8] = bytemuck::cast_slice(&plan.parts);
        let uniforms = pool.take(&link.context, wgpu::BufferUsages::UNIFORM, parts.len())?;
        link.write_bytes(&uniforms, parts)?;
        let sums = pool.take(&link.context, STORAGE, real * NUMBERS_PER_SUM * plan.sums)?;
        let mut read_bytes = SolveProgress::bytes(precision);
        let progress = pool.take(&link.context, STORAGE, read_bytes)?;

        let mut segments = Vec::new();
        for segment in &mut plan.segments {
            let impulses = match task.guess {
                Some(guess) => segment.pack_impulses(task.problem, plan.units, guess),
                None => vec![0.0; segment.impulses],
            };
            let constants = link.numbers_buffer(pool, &take(&mut segment.constants))?;
            let links = link.words_buffer(pool, &take(&mut segment.links))?;
            let impulses = link.numbers_buffer(pool, &impulses)?;
            let momenta = pool.take(&link.context, STORAGE, real * segment.momenta)?;
            let buffers = [
                &model, &constants, &links, &impulses, &state, &progress, &momenta, &sums,
                &uniforms,
            ];
            let bindings = link.bind(Kernel::Grid(GridEntry::Sweep), &buffers);
            segments.push(BoundSegment { bindings, impulses });
            read_bytes = read_bytes.max(real * segment.impulses);
        }
        let readback = pool.take(&link.context, wgpu::BufferUsages::MAP_READ, read_bytes)?;
        link.finish_upload()?;
        Ok(Self {
            link,
            problem: task.problem,
            plan,
            segments,
            progress: SolveProgress::default(),
            progress_buffer: progress,
            readback,
            sweep_bytes,
        })
    }

    fn work_per_sweep(&self) -> f64 {
        let dispatches = self.plan.sweep.iter();
        let work = dispatches.map(|dispatch| dispatch.invocations + WORK_PER_DISPATCH);
        work.sum::<usize>() as f64
    }

    /// Submits so many sweeps, with their refreshes and tests.
    fn launch_sweeps(&mut self, count: u32) {
        let mut queued: Vec<&Dispatch> = Vec::new();
        for done in 0..count {
            let number = self.progress.counts.sweeps.wrapping_add(done);
            if is_refresh_due(number, &self.link.method) {
                queued.extend(&self.plan.load);
            }
            queued.extend(&self.plan.sweep);
            if self.progress.is_tested() && is_test_due(number) {
                queued.extend(&self.plan.measure);
            }
            if queued.len() >= DISPATCHES_PER_LAUNCH || done + 1 == count {
                self.link.launch(queued.drain(..).map(|dispatch| Launch {
                    kernel: Kernel::Grid(dispatch.entry_point),
                    bindings: &self.segments[dispatch.segment].bindings,
                    part: Some(dispatch.part),
                    workgroups: dispatch.invocations.div_ceil(GRID_LANES),
                }));
            }
        }
    }
}

impl DeviceSweeper for GridSession<'_> {
    fn refusal(&self, _problem: usize) -> Option<&str> {
        None
    }

    fn aim_at(&mut self, _problem: usize, error: f64) {
        self.progress
            .aim_at((error * self.plan.units.velocity).powi(2));
    }

    fn submit(&mut self, wanted: &[u64], work: f64) -> DeviceResult<SubmissionReport> {
        let precision = self.link.context.precision;
        let before = self.progress.counts.sweeps;
        let affordable = ((work / self.work_per_sweep()) as u32).max(1);
        let mut count = wanted[0].min(affordable.into()) as u32;
        if self.progress.is_tested() {
            let share_of_done = before / SWEEPS_DONE_PER_SUBMITTED_SWEEP;
            count = count.min(share_of_done.max(LONGEST_EARLY_SUBMISSION));
        }

        self.link.inject_loss_if_due();
        let bytes = SolveProgress::encode_all(&[self.progress], precision);
        self.link.write_bytes(&self.progress_buffer, &bytes)?;
        self.launch_sweeps(count);
        let bytes = self
            .link
            .read(&self.progress_buffer, bytes.len(), &self.readback)?;
        self.progress = SolveProgress::decode_all(&bytes, precision)[0];
        // The device counts only up to its last test.
        if self.progress.standing() == DeviceStanding::Running {
            self.progress.counts.sweeps = before.wrapping_add(count);
        }

        let advance = DeviceAdvance {
            sweeps: self.progress.counts.sweeps.wrapping_sub(before).into(),
            standing: self.progress.standing(),
            error: self.progress.error_square().sqrt() / self.plan.units.velocity,
        };
        Ok(SubmissionReport {
            work: advance.sweeps as f64 * self.work_per_sweep(),
            advances: vec![advance],
        })
    }

    fn impulses(&mut self) -> DeviceResult<Vec<Vec<f64>>> {
        let precision = self.link.context.precision;
        let mut impulses = vec![0.0; self.problem.rows()];
        for (segment, bound) in self.plan.segments.iter().zip(&self.segments) {
            let bytes = segment.impulses * precision.bytes();
            let packed =
                precision.decode(&self.link.read(&bound.impulses, bytes, &self.readback)?);
            segment.unpack_impulses(self.problem, self.plan.units, &packed, &mut impulses);
        }
        Ok(vec![impulses])
    }

    fn summary(&self, _problem: usize) -> SweeperSummary {
        SweeperSummary {
            path: DevicePath::Grid,
            islands: 0,
            sweep_bytes: self.sweep_bytes,
            split_blocks: self.plan.split_blocks,
            plain_periods: self.progress.counts.plain_periods,
        }
    }

    fn traffic(&self) -> DeviceTraffic {
        self.link.traffic
    }
}
