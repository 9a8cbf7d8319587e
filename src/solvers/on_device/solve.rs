//! The solves of one problem or of many on a device, as the driver sees them.

use std::time::Instant;

use super::pacing::SubmissionPacing;
use crate::gpu::{
    AdapterEntry, DeviceAdvance, DeviceFault, DeviceMethod, DeviceSchedule, DeviceStanding,
    DeviceSweeper, DeviceTask, OpenDevice, Precision, SINGLE_FLOOR,
};
use crate::problems::slices::norm;
use crate::problems::{Judge, Measure};
use crate::solvers::interface::BatchSolve;
use crate::solvers::momentum::plain_periods_note;
use crate::solvers::{Cadence, Details, Device, Progress, Solve, Status, Stop, Task};

/// When the judge refuses an iterate that the device's test passed, the goal falls as far as the
/// residual must, within these bounds. The upper one sees to it that the solve moves on.
const LEAST_GOAL_FACTOR: f64 = 1e-3;
const LARGEST_GOAL_FACTOR: f64 = 0.9;

pub(super) fn device_task<'a>(task: &Task<'a>) -> DeviceTask<'a> {
    DeviceTask {
        problem: task.problem,
        guess: task.guess,
    }
}

pub(super) fn stop_for(fault: DeviceFault) -> Stop {
    match fault {
        // Another process may hold the memory, and another node may have more.
        DeviceFault::TooLarge(cause) => {
            let reason = format!("{cause}; use precision=f32, or a solver on the processor");
            Stop::new(Status::TooLarge, reason).by_machine()
        }
        DeviceFault::Unsuitable(reason) => Stop::new(Status::Unsupported, reason),
        DeviceFault::Lost(reason) => Stop::new(Status::Crashed, reason).by_machine(),
    }
}

pub(super) struct DeviceSolve<'a> {
    sweeper: Box<dyn DeviceSweeper + 'a>,
    /// At least one. All have the same settings and deadline.
    runs: Vec<DeviceRun<'a>>,
    pacing: SubmissionPacing,
    adapter: &'static AdapterEntry,
    precision: Precision,
    is_racy: bool,
    has_momentum: bool,
    /// For a solve alone: the impulses that were fetched last.
    last_impulses: Vec<f64>,
}

struct DeviceRun<'a> {
    task: Task<'a>,
    /// The ‖F‖ at which the device stops; `None` if it makes no test.
    goal: Option<f64>,
    /// What the last submission that it took part in found.
    latest: DeviceAdvance,
}

impl<'a> DeviceSolve<'a> {
    pub fn upload(
        device: &mut dyn OpenDevice,
        method: &DeviceMethod,
        tasks: &[Task<'a>],
    ) -> Result<Self, Stop> {
        let device_tasks: Vec<_> = tasks.iter().map(device_task).collect();
        let mut sweeper = device.upload(&device_tasks).map_err(stop_for)?;
        let mut runs = Vec::with_capacity(tasks.len());
        for (index, &task) in tasks.iter().enumerate() {
            let goal = goal_of(&task);
            if let Some(goal) = goal {
                sweeper.aim_at(index, goal);
            }
            let latest = DeviceAdvance::default();
            runs.push(DeviceRun { task, goal, latest });
        }
        Ok(Self {
            sweeper,
            runs,
            pacing: SubmissionPacing::new(device.adapter().software),
            adapter: device.adapter(),
            precision: device.precision(),
            is_racy: method.schedule == DeviceSchedule::Racy,
            has_momentum: method.has_momentum(),
            last_impulses: tasks[0].initial_impulses(),
        })
    }

    /// One submission. It takes what it did off `wanted`, and adds it to `done`.
    fn submit(&mut self, wanted: &mut [u64], done: &mut [u64]) -> Result<(), Stop> {
        let work = self.pacing.next_work(self.runs[0].task.deadline);
        let begun = Instant::now();
        let report = self.sweeper.submit(wanted, work).map_err(stop_for)?;
        self.pacing
            .observe(report.work, begun.elapsed().as_secs_f64());
        for (index, advance) in report.advances.into_iter().enumerate() {
            if wanted[index] == 0 {
                continue;
            }
            let run = &mut self.runs[index];
            run.latest = advance;
            run.task.problem.count_products(advance.sweeps);
            done[index] += advance.sweeps;
            wanted[index] = match advance.standing {
                DeviceStanding::Running => wanted[index] - advance.sweeps,
                DeviceStanding::Arrived | DeviceStanding::AtFloor | DeviceStanding::RunAway => 0,
            };
        }
        Ok(())
    }
}

/// The ‖F‖ at which the natural residual meets the tolerance; `None` if the run has no tolerance,
/// or another measure.
fn goal_of(task: &Task<'_>) -> Option<f64> {
    let settings = task.settings;
    if settings.tolerance == 0.0 {
        return None;
    }
    let judge = Judge::new(task.problem, task.model, settings.measure);
    Some(settings.tolerance * judge.scaled_divisor()?)
}

/// Says where the accuracy of f32 ends on a problem whose answer is about `impulses`.
fn floor_note(task: &Task<'_>, impulses: &[f64]) -> String {
    let mut velocities = task.problem.row_scales();
    for (scale, impulse) in velocities.iter_mut().zip(impulses) {
        *scale *= impulse;
    }
    let judge = Judge::new(task.problem, task.model, Measure::Scaled);
    let floor = SINGLE_FLOOR * norm(&velocities) / judge.scaled_divisor().unwrap_or(1.0);
    let place = if floor > 0.0 && floor < 1.0 {
        format!("about {floor:.0e}")
    } else {
        "1e-7·‖mγ‖/‖r̃‖".to_owned()
    };
    format!("in f32 the scaled residual cannot go below {place}")
}

impl BatchSolve for DeviceSolve<'_> {
    fn refusal(&self, problem: usize) -> Option<Stop> {
        let cause = self.sweeper.refusal(problem)?;
        let reason = format!("{cause}; solve it alone, with path=auto");
        Some(Stop::new(Status::TooLarge, reason))
    }

    fn advance_all(&mut self, iterations: &[u64]) -> Result<Vec<Progress>, Stop> {
        let mut wanted = iterations.to_vec();
        let mut done = vec![0; wanted.len()];
        while wanted.iter().any(|&sweeps| sweeps > 0) {
            self.submit(&mut wanted, &mut done)?;
            if self.runs[0].task.interruption().is_due() {
                break;
            }
        }
        let mut progress = Vec::with_capacity(done.len());
        for ((run, iterations), unfinished) in self.runs.iter().zip(done).zip(wanted) {
            progress.push(match run.latest.standing {
                DeviceStanding::Running if unfinished == 0 => Progress::Continuing,
                DeviceStanding::AtFloor => Progress::Ended {
                    iterations,
                    stop: Stop::finished(
                        "the accuracy or the range of f32 ends here; use precision=f64",
                    ),
                },
                DeviceStanding::Running | DeviceStanding::Arrived | DeviceStanding::RunAway => {
                    Progress::Paused { iterations }
                }
            });
        }
        Ok(progress)
    }

    fn all_impulses(&mut self) -> Result<Vec<Vec<f64>>, Stop> {
        self.sweeper.impulses().map_err(stop_for)
    }

    fn resume_one(&mut self, problem: usize, excess: f64) {
        let run = &mut self.runs[problem];
        let Some(goal) = &mut run.goal else {
            return;
        };
        if run.latest.standing == DeviceStanding::Arrived {
            let factor = excess.recip().clamp(LEAST_GOAL_FACTOR, LARGEST_GOAL_FACTOR);
            *goal = factor * goal.min(run.latest.error);
        }
        self.sweeper.aim_at(problem, *goal);
    }

    fn describe_one(&self, problem: usize, impulses: &[f64], details: &mut Details) {
        let run = &self.runs[problem];
        let summary = self.sweeper.summary(problem);
        let traffic = self.sweeper.traffic();
        details.device = Some(Device {
            name: self.adapter.description(),
            software: self.adapter.software,
            precision: self.precision.to_string(),
            upload_seconds: traffic.upload_seconds / self.runs.len() as f64,
            sweep_bytes: summary.sweep_bytes,
            path: summary.path.to_string(),
            dispatches: traffic.dispatches,
            uploaded_bytes: traffic.uploaded_bytes,
            read_backs: traffic.read_backs,
            read_bytes: traffic.read_bytes,
        });
        let notes = &mut details.notes;
        if self.precision == Precision::Single {
            notes.push(floor_note(&run.task, impulses));
        }
        if self.is_racy {
            let note =
                "order=racy loses updates where blocks share a body, so its runs do not repeat";
            notes.push(note.to_owned());
        }
        if summary.split_blocks > 0 {
            notes.push(format!(
                "{} blocks on crowded bodies are updated together with split masses, unlike on the \
                 processor",
                summary.split_blocks
            ));
        }
        if summary.islands > 1 {
            notes.push(format!(
                "{} groups of islands were solved apart, each to its share of the tolerance{}; the \
                 iterations are the slowest's",
                summary.islands,
                if self.has_momentum {
                    " and with its own momentum"
                } else {
                    ""
                }
            ));
        }
        notes.extend(plain_periods_note(summary.plain_periods));
    }
}

/// A batch of one. After a fault there are no impulses to copy out, so the solve is abandoned.
impl Solve for DeviceSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        match self.advance_all(&[iterations]) {
            Ok(mut progress) => progress.remove(0),
            Err(stop) => stop.abandon(),
        }
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        match self.all_impulses() {
            Ok(mut all) => self.last_impulses = all.remove(0),
            Err(stop) => stop.abandon(),
        }
        impulses.copy_from_slice(&self.last_impulses);
    }

    fn resume(&mut self, excess: f64) {
        self.resume_one(0, excess);
    }

    /// Under another measure only the judge can tell when to stop.
    fn cadence(&self) -> Cadence {
        let run = &self.runs[0];
        if run.goal.is_none() && run.task.settings.tolerance > 0.0 {
            Cadence::Sweeps
        } else {
            Cadence::OwnTest
        }
    }

    fn describe(&self, details: &mut Details) {
        self.describe_one(0, &self.last_impulses, details);
    }
}
