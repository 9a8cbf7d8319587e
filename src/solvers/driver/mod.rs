//! Runs a solver: keeps the clock, applies the limits, records the history and gives the verdict.

mod recorded;
mod schedule;
mod stall;
mod stepwise;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

pub(crate) use recorded::replays_so_far;

use super::{
    Contender, Details, HistoryPoint, Outcome, Run, Settings, Solver, Started, Status, Stop, Task,
    ray,
};
use crate::common::panic_message;
use crate::problems::real::norm;
use crate::problems::{Judge, MEASURE_VERSION, Problem, Residual};

/// A run has diverged when its residual is this many times max(1, the guess's residual).
const DIVERGENCE: f64 = 1e12;
/// Its error must also be this many times [`largest_speed`]. The divisor leaves out open gaps, and a method that
/// converges can pass through errors as large as the widest of them.
const DIVERGENCE_BEYOND_GAPS: f64 = 1e6;

pub(super) fn run(
    contender: &mut Contender,
    problem: &Problem,
    guess: Option<&[f64]>,
    settings: &Settings,
) -> Outcome {
    let solver = contender.solver.as_mut();
    let judgeable = settings
        .measure
        .check(problem)
        .map_err(|error| Stop::new(Status::Unsupported, error.cause()));
    let prepared = judgeable.and_then(|()| guarded(|| solver.prepare(settings)));
    let limit = settings
        .time_limit
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
    let mut driver = Driver::new(Task {
        problem,
        model: contender.model,
        guess,
        settings,
        deadline,
    });
    driver.on_replay = contender.on_replay.as_deref();
    let (Ok(stop) | Err(stop)) = prepared.and_then(|()| guarded(|| Ok(driver.drive(solver))));
    driver.conclude(contender, stop)
}

/// The outcome of a run that was lost before its first iteration.
pub(super) fn unstarted(contender: &Contender, problem: &Problem, settings: &Settings) -> Outcome {
    let task = Task {
        problem,
        model: contender.model,
        guess: None,
        settings,
        deadline: None,
    };
    Driver::new(task).conclude(
        contender,
        Stop::new(Status::Crashed, "the solver did not return"),
    )
}

/// Turns a panic into the status `crashed`.
fn guarded<T>(work: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        Err(Stop::new(
            Status::Crashed,
            format!("the solver panicked: {}", panic_message(payload.as_ref())),
        ))
    })
}

/// Impulses that the judge has seen.
struct Iterate {
    iteration: u64,
    /// Solver time up to here.
    seconds: f64,
    impulses: Vec<f64>,
    velocities: Vec<f64>,
    /// Cross-checked only if the first measure passes. What the driver does next follows from that alone.
    residual: Residual,
    increment: f64,
}

struct Driver<'a> {
    task: Task<'a>,
    judge: Judge<'a>,
    /// The answer so far: the latest finite iterate.
    kept: Iterate,
    first_residual: f64,
    /// The earliest iterate that only the cross-check failed.
    natural_pass: Option<HistoryPoint>,
    setup_seconds: f64,
    judge_seconds: f64,
    history: Vec<HistoryPoint>,
    details: Details,
    on_replay: Option<&'a (dyn Fn() + Send + Sync)>,
}

/// The result of `work`, whose time is added to `total`.
fn timed<T>(total: &mut f64, work: impl FnOnce() -> T) -> T {
    let begun = Instant::now();
    let result = work();
    *total += begun.elapsed().as_secs_f64();
    result
}

/// The speed that the lightest block would have, in its own units, with the energy of all of r: max √m_i·‖r/√m‖.
fn largest_speed(problem: &Problem) -> f64 {
    let mut root_energies = Vec::new();
    let mut largest_scale = 0.0_f64;
    for (block, &scale) in problem.block_scales().iter().enumerate() {
        root_energies
            .push(norm(&problem.free_velocities()[problem.block_rows(block)]) / scale.sqrt());
        largest_scale = largest_scale.max(scale);
    }
    largest_scale.sqrt() * norm(&root_energies)
}

impl<'a> Driver<'a> {
    fn new(task: Task<'a>) -> Self {
        let (begun, problem) = (Instant::now(), task.problem);
        let judge = Judge::new(problem, task.model, task.settings.measure);
        let (impulses, velocities) = match task.guess {
            Some(guess) => (guess.to_vec(), problem.velocities_at(guess)),
            None => (
                vec![0.0; problem.rows()],
                problem.free_velocities().to_vec(),
            ),
        };
        let residual = judge.screen(&impulses, &velocities, task.settings.tolerance);
        Self {
            task,
            judge,
            kept: Iterate {
                iteration: 0,
                seconds: 0.0,
                impulses,
                velocities,
                residual,
                increment: f64::NAN,
            },
            first_residual: residual.first,
            natural_pass: None,
            setup_seconds: 0.0,
            judge_seconds: begun.elapsed().as_secs_f64(),
            history: Vec::new(),
            details: Details::default(),
            on_replay: None,
        }
    }

    fn drive(&mut self, solver: &mut dyn Solver) -> Stop {
        if self.task.problem.rows() == 0 {
            return Stop::finished("the problem is empty");
        }
        let task = self.task;
        match timed(&mut self.setup_seconds, || solver.start(&task)) {
            Err(stop) => {
                self.kept.seconds = self.setup_seconds;
                stop
            }
            Ok(Started::Stepwise(mut solve)) => {
                let stop = self.follow(solve.as_mut());
                solve.describe(&mut self.details);
                stop
            }
            Ok(Started::Recorded(mut recording)) => {
                recording.describe(&mut self.details);
                self.review(recording.as_mut())
            }
        }
    }

    fn judged(&mut self, iteration: u64, seconds: f64, impulses: Vec<f64>) -> Iterate {
        let velocities = timed(&mut self.judge_seconds, || {
            self.task.problem.velocities_at(&impulses)
        });
        let tolerance = self.task.settings.tolerance;
        let residual = timed(&mut self.judge_seconds, || {
            self.judge.screen(&impulses, &velocities, tolerance)
        });
        Iterate {
            iteration,
            seconds,
            impulses,
            velocities,
            residual,
            increment: f64::NAN,
        }
    }

    fn point(&self, iterate: &Iterate) -> HistoryPoint {
        let assessment =
            self.judge
                .assessment_with(&iterate.impulses, &iterate.velocities, iterate.residual);
        HistoryPoint {
            iteration: iterate.iteration,
            seconds: iterate.seconds,
            assessment,
            increment: iterate.increment,
        }
    }

    /// Adds an iterate to the history, if one is wanted; `None` stands for the kept one.
    fn record(&mut self, iterate: Option<&Iterate>) {
        let (begun, iterate) = (Instant::now(), iterate.unwrap_or(&self.kept));
        if self.task.settings.history && iterate.residual.value().is_finite() {
            self.history.push(self.point(iterate));
            self.judge_seconds += begun.elapsed().as_secs_f64();
        }
    }

    fn passes(&self, iterate: &Iterate) -> bool {
        iterate.residual.value() <= self.task.settings.tolerance
    }

    /// The earliest iterate that only the cross-check failed, of this one and those before.
    fn natural_pass_with(&self, iterate: &Iterate) -> Option<HistoryPoint> {
        let is_earlier = self
            .natural_pass
            .is_none_or(|known| iterate.iteration < known.iteration);
        if is_earlier
            && iterate.residual.first <= self.task.settings.tolerance
            && !self.passes(iterate)
        {
            Some(self.point(iterate))
        } else {
            self.natural_pass
        }
    }

    fn out_of_time(&self) -> bool {
        self.task
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Makes an iterate the answer so far if it is finite, and says whether the run has diverged.
    fn keep(&mut self, iterate: Iterate) -> Option<Stop> {
        let residual = iterate.residual.first;
        if !residual.is_finite() {
            let iteration = iterate.iteration;
            let kept = self.kept.iteration;
            let reason = format!(
                "the impulses were not finite by iteration {iteration}; these are from iteration {kept}"
            );
            return Some(Stop::new(Status::Diverged, reason));
        }
        self.natural_pass = self.natural_pass_with(&iterate);
        self.kept = iterate;
        self.has_diverged(residual).then(|| {
            Stop::new(
                Status::Diverged,
                format!(
                    "the residual grew from {:.1e} to {residual:.1e}",
                    self.first_residual
                ),
            )
        })
    }

    fn has_diverged(&self, residual: f64) -> bool {
        if residual <= DIVERGENCE * self.first_residual.max(1.0) {
            return false;
        }
        let Some(divisor) = self.judge.fixed_divisor() else {
            return true;
        };
        residual > DIVERGENCE_BEYOND_GAPS * (largest_speed(self.task.problem) / divisor)
    }

    /// Why the run ended, and what keeps its answer from passing if that is not plain from the residual.
    fn reason(&self, stop: &Stop) -> String {
        let has_answer = !stop.status.declined()
            && !matches!(
                stop.status,
                Status::Diverged | Status::Crashed | Status::Ray
            );
        match self.kept.residual.obstacle(self.task.settings.tolerance) {
            Some(obstacle) if has_answer => format!("{}; {obstacle}", stop.reason),
            _ => stop.reason.clone(),
        }
    }

    fn conclude(mut self, contender: &Contender, stop: Stop) -> Outcome {
        let (begun, settings) = (Instant::now(), self.task.settings);
        let stop = ray::checked(stop, &self.task);
        let last = self.point(&self.kept);
        if settings.history && !stop.status.declined() {
            self.history
                .retain(|point| point.iteration < last.iteration);
            self.history.push(last);
        }
        // A solver that refused or crashed earns no credit for a guess that happens to pass.
        let solved =
            self.passes(&self.kept) && !stop.status.declined() && stop.status != Status::Crashed;
        self.details.notes.extend_from_slice(&contender.notes);
        self.details
            .notes
            .extend(settings.measure.caveat(self.task.problem, self.task.model));
        let run = Run {
            solver: contender.name.clone(),
            spec: contender.spec.clone(),
            label: contender.label.clone(),
            options: contender
                .options
                .iter()
                .map(|option| (option.key.clone(), option.value.clone()))
                .collect(),
            model: contender.model,
            status: if solved { Status::Solved } else { stop.status },
            reason: (!solved).then(|| self.reason(&stop)),
            iterations: last.iteration,
            iteration_unit: contender.solver.iteration().to_owned(),
            assessment: last.assessment,
            increment: last.increment,
            measure: settings.measure,
            measure_version: MEASURE_VERSION,
            natural_pass: self.natural_pass,
            tolerance: settings.tolerance,
            contacts: self.task.problem.contacts(),
            threads: settings.threads,
            seconds: last.seconds,
            setup_seconds: self.setup_seconds.min(last.seconds),
            judge_seconds: self.judge_seconds + begun.elapsed().as_secs_f64(),
            notes: self.details.notes,
            device: self.details.device,
            process: self.details.process.or(stop.process),
            history: self.history,
        };
        Outcome {
            run,
            impulses: self.kept.impulses,
            velocities: self.kept.velocities,
        }
    }
}

impl Stop {
    pub(super) fn iteration_limit(settings: &Settings) -> Self {
        Self::new(
            Status::IterationLimit,
            format!("not solved within {} iterations", settings.max_iterations),
        )
    }

    pub(super) fn time_limit(settings: &Settings) -> Self {
        Self::new(
            Status::TimeLimit,
            format!(
                "not solved within {} s",
                settings.time_limit.unwrap_or(f64::INFINITY)
            ),
        )
    }
}
