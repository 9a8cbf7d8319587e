//! Uploads the islands of any number of problems, runs their workgroups and reads the answers back.

use super::island::ProblemIslands;
use super::segment::{IslandSegment, ResidentIsland, stage};
use crate::common::Result;
use crate::gpu::backend::buffers::BufferPool;
use crate::gpu::backend::encoding::{DeviceUnits, model_numbers};
use crate::gpu::backend::link::{DeviceLink, Launch};
use crate::gpu::backend::progress::SolveProgress;
use crate::gpu::interface::{
    DeviceAdvance, DevicePath, DeviceResult, DeviceStanding, DeviceSweeper, DeviceTask,
    DeviceTraffic, SubmissionReport, SweeperSummary,
};
use crate::problems::Problem;

/// Solves whose data lives on the device.
pub(crate) struct WorkgroupSession<'a> {
    link: DeviceLink,
    /// One for each task.
    problems: Vec<ResidentProblem<'a>>,
    segments: Vec<IslandSegment>,
    readback: wgpu::Buffer,
}

struct ResidentProblem<'a> {
    problem: &'a Problem,
    units: DeviceUnits,
    islands: Vec<ResidentIsland>,
    sweep_bytes: usize,
    /// Why it has no islands, if it could not be laid out.
    refusal: Option<String>,
}

impl<'a> WorkgroupSession<'a> {
    /// `plans` has each task's islands, or why it has none.
    pub fn upload(
        mut link: DeviceLink,
        pool: &mut BufferPool,
        tasks: &[DeviceTask<'a>],
        plans: Vec<Result<ProblemIslands>>,
    ) -> DeviceResult<Self> {
        let precision = link.context.precision;
        let capacity = link.capacity();
        let mut staged = Vec::new();
        let mut problems = Vec::new();
        for (task, plan) in tasks.iter().zip(plans) {
            let mut resident = ResidentProblem {
                problem: task.problem,
                units: DeviceUnits::of(task.problem),
                islands: Vec::new(),
                sweep_bytes: 0,
                refusal: plan.as_ref().err().map(ToString::to_string),
            };
            for island in plan.into_iter().flat_map(|plan| plan.islands) {
                resident.sweep_bytes += island.sweep_bytes(precision.bytes());
                resident.islands.push(stage(&mut staged, island, capacity));
            }
            problems.push(resident);
        }

        let model = model_numbers(&link.method, precision);
        let model = link.numbers_buffer(pool, &model)?;
        let mut segments = Vec::new();
        let mut read_bytes = 0;
        for segment in staged {
            let segment = segment.upload(&mut link, pool, &model)?;
            read_bytes = read_bytes
                .max(segment.impulse_count * precision.bytes())
                .max(segment.progress.len() * SolveProgress::bytes(precision));
            segments.push(segment);
        }
        let readback = pool.take(&link.context, wgpu::BufferUsages::MAP_READ, read_bytes)?;
        link.finish_upload()?;
        Ok(Self {
            link,
            problems,
            segments,
            readback,
        })
    }

    fn progress_of(&self, island: &ResidentIsland) -> &SolveProgress {
        &self.segments[island.segment].progress[island.workgroup]
    }

    fn running_islands(&self, problem: usize) -> impl Iterator<Item = &ResidentIsland> {
        let islands = self.problems[problem].islands.iter();
        islands.filter(|island| self.progress_of(island).standing() == DeviceStanding::Running)
    }

    /// The sweeps that each problem may do in the next dispatch. Its islands keep in step.
    fn allowances(&self, wanted: &[u64], work: f64) -> Vec<u32> {
        let mut work_per_sweep = 0.0;
        for problem in (0..wanted.len()).filter(|&problem| wanted[problem] > 0) {
            let islands = self.running_islands(problem);
            work_per_sweep += islands
                .map(|island| island.layout.work_per_sweep())
                .sum::<f64>();
        }
        let affordable = ((work / work_per_sweep) as u32).max(1);
        let mut allowances = Vec::with_capacity(wanted.len());
        for (problem, &wanted) in wanted.iter().enumerate() {
            let mut allowance = wanted.min(affordable.into()) as u32;
            for island in self.running_islands(problem) {
                let done = self.progress_of(island).counts.sweeps;
                allowance = allowance.min(island.layout.turns.most_sweeps(done, &self.link.method));
            }
            allowances.push(allowance);
        }
        allowances
    }

    /// Runs the segments in which an island has an allowance, and reads their progress back.
    fn run_segments(&mut self) -> DeviceResult<()> {
        let precision = self.link.context.precision;
        let has_work = |solve: &SolveProgress| solve.counts.allowance > 0;
        let segments = self.segments.iter_mut();
        let mut busy: Vec<_> = segments
            .filter(|segment| segment.progress.iter().any(has_work))
            .collect();
        self.link.inject_loss_if_due();
        for segment in &busy {
            let bytes = SolveProgress::encode_all(&segment.progress, precision);
            self.link.write_bytes(&segment.progress_buffer, &bytes)?;
            self.link.launch([Launch {
                kernel: segment.kernel,
                bindings: &segment.bindings,
                part: None,
                workgroups: segment.progress.len(),
            }]);
        }
        for segment in &mut busy {
            let length = segment.progress.len() * SolveProgress::bytes(precision);
            let bytes = self
                .link
                .read(&segment.progress_buffer, length, &self.readback)?;
            segment.progress = SolveProgress::decode_all(&bytes, precision);
        }
        Ok(())
    }

    /// A problem runs while any of its islands does, and is at its floor when all are.
    fn standing_of(&self, problem: &ResidentProblem<'_>) -> DeviceStanding {
        use DeviceStanding::{Arrived, AtFloor, RunAway, Running};

        let any_island_is = |&standing: &DeviceStanding| {
            let mut islands = problem.islands.iter();
            islands.any(|island| self.progress_of(island).standing() == standing)
        };
        [RunAway, Running, Arrived]
            .into_iter()
            .find(any_island_is)
            .unwrap_or(AtFloor)
    }
}

impl DeviceSweeper for WorkgroupSession<'_> {
    fn refusal(&self, problem: usize) -> Option<&str> {
        self.problems[problem].refusal.as_deref()
    }

    /// Each island gets a share of ‖F‖² by its blocks, so that the sum passes when all do.
    fn aim_at(&mut self, problem: usize, error: f64) {
        let resident = &self.problems[problem];
        let square = (error * resident.units.velocity).powi(2);
        for island in &resident.islands {
            let share = island.layout.blocks.len() as f64 / resident.problem.blocks().len() as f64;
            self.segments[island.segment].progress[island.workgroup].aim_at(share * square);
        }
    }

    fn submit(&mut self, wanted: &[u64], work: f64) -> DeviceResult<SubmissionReport> {
        let allowances = self.allowances(wanted, work);
        let mut sweeps_before = Vec::new();
        for (resident, allowance) in self.problems.iter().zip(allowances) {
            for island in &resident.islands {
                let solve = &mut self.segments[island.segment].progress[island.workgroup];
                let is_running = solve.standing() == DeviceStanding::Running;
                solve.counts.allowance = if is_running { allowance } else { 0 };
                sweeps_before.push(solve.counts.sweeps);
            }
        }
        self.run_segments()?;

        let mut report = SubmissionReport {
            advances: Vec::with_capacity(wanted.len()),
            work: 0.0,
        };
        let mut sweeps_before = sweeps_before.into_iter();
        for resident in &self.problems {
            let mut most_sweeps = 0;
            let mut error_square = 0.0;
            for (island, before) in resident.islands.iter().zip(&mut sweeps_before) {
                let solve = self.progress_of(island);
                let sweeps = solve.counts.sweeps.wrapping_sub(before);
                if solve.standing() == DeviceStanding::Running && sweeps < solve.counts.allowance {
                    return Err(self.link.context.give_up("it cut a dispatch short"));
                }
                most_sweeps = most_sweeps.max(sweeps);
                error_square += solve.error_square();
                report.work += f64::from(sweeps) * island.layout.work_per_sweep();
            }
            report.advances.push(DeviceAdvance {
                sweeps: most_sweeps.into(),
                standing: self.standing_of(resident),
                error: error_square.sqrt() / resident.units.velocity,
            });
        }
        Ok(report)
    }

    fn impulses(&mut self) -> DeviceResult<Vec<Vec<f64>>> {
        let precision = self.link.context.precision;
        let mut packed = Vec::new();
        for segment in &self.segments {
            let length = segment.impulse_count * precision.bytes();
            let bytes = self.link.read(&segment.impulses, length, &self.readback)?;
            packed.push(precision.decode(&bytes));
        }
        let mut answers = Vec::with_capacity(self.problems.len());
        for resident in &self.problems {
            let mut impulses = vec![0.0; resident.problem.rows()];
            for island in &resident.islands {
                let own = &packed[island.segment][island.first_impulse..];
                island
                    .layout
                    .unpack(resident.problem, resident.units, own, &mut impulses);
            }
            answers.push(impulses);
        }
        Ok(answers)
    }

    fn summary(&self, problem: usize) -> SweeperSummary {
        let resident = &self.problems[problem];
        let solves = resident
            .islands
            .iter()
            .map(|island| self.progress_of(island));
        SweeperSummary {
            path: DevicePath::Workgroups,
            islands: resident.islands.len(),
            sweep_bytes: resident.sweep_bytes,
            split_blocks: 0,
            plain_periods: solves
                .map(|solve| solve.counts.plain_periods)
                .max()
                .unwrap_or(0),
        }
    }

    fn traffic(&self) -> DeviceTraffic {
        self.link.traffic
    }
}
