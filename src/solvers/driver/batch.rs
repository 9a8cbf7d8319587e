//! Drives many solves that one solver advances together.
//!
//! Each problem is judged as it would be alone: when its solve pauses, and at the same checks. The
//! clock is the whole batch's, and so is the time limit: that of one run, times the problems.

use std::time::Instant;

use rayon::prelude::*;

use super::conclusion::Conclusion;
use super::preparation::{catch_panic, check_measure, deadline_from_now};
use super::schedule::next_check_beside_own_test;
use super::stall::StallWatch;
use super::state::RunState;
use crate::problems::Problem;
use crate::solvers::interface::{BatchSolve, BatchSolver};
use crate::solvers::{Progress, Solver, Spending, Status, Stop, Task};

/// All that the driver has to say of a batch.
pub(in crate::solvers) struct BatchConclusion {
    /// One for each task. Their times are not set.
    pub conclusions: Vec<Conclusion>,
    pub clock: BatchClock,
}

/// The solver's time for all the problems.
#[derive(Clone, Copy, Default)]
pub(in crate::solvers) struct BatchClock {
    pub seconds: f64,
    pub setup_seconds: f64,
    /// Of fetching the impulses, which counts as judging.
    pub fetch_seconds: f64,
}

/// One problem's run.
struct BatchedRun<'a> {
    state: RunState<'a>,
    /// The solver's copy of the problem, which counts its work.
    solved_problem: &'a Problem,
    iterations: u64,
    stall_watch: StallWatch,
    /// `None` while it goes on.
    stop: Option<Stop>,
}

/// Runs a solver that has a [`BatchSolver`] on tasks with one model and one set of settings.
pub(in crate::solvers) fn run_batch(
    solver: &mut dyn Solver,
    tasks: &[Task<'_>],
) -> BatchConclusion {
    let own_counts = || -> Vec<Problem> {
        tasks
            .iter()
            .map(|task| task.problem.with_own_count())
            .collect()
    };
    let (judged_problems, solved_problems) = (own_counts(), own_counts());
    let begin_run = |index: usize| BatchedRun {
        state: RunState::new(Task {
            problem: &judged_problems[index],
            ..tasks[index]
        }),
        solved_problem: &solved_problems[index],
        iterations: 0,
        stall_watch: StallWatch::default(),
        stop: check_measure(&tasks[index]).err(),
    };
    let mut runs: Vec<BatchedRun<'_>> = (0..tasks.len()).into_par_iter().map(begin_run).collect();

    let mut clock = BatchClock::default();
    let ending = catch_panic(|| drive(solver, &mut runs, &mut clock)).flatten();
    let shared_stop = ending.err().unwrap_or_else(Stop::cancelled);
    let conclude = |run: BatchedRun<'_>| {
        Conclusion::of(run.state, run.stop.unwrap_or_else(|| shared_stop.clone()))
    };
    BatchConclusion {
        conclusions: runs.into_par_iter().map(conclude).collect(),
        clock,
    }
}

/// Gives every run its stop, or fails with the stop of those that have none.
fn drive(
    solver: &mut dyn Solver,
    runs: &mut [BatchedRun<'_>],
    clock: &mut BatchClock,
) -> Result<(), Stop> {
    let Some(settings) = runs.first().map(|run| run.state.task.settings) else {
        return Ok(());
    };
    solver.prepare(settings)?;
    let Some(solver) = solver.as_batch_solver() else {
        return Err(Stop::new(
            Status::Unsupported,
            "it takes one problem at a time",
        ));
    };
    let mut members = admitted(solver, runs);
    let mut tasks: Vec<Task<'_>> = members.iter().map(|run| run.solver_task()).collect();
    if tasks.is_empty() {
        return Ok(());
    }
    solver.prepare_for(&tasks)?;

    let time_limit = settings
        .time_limit
        .map(|seconds| seconds * tasks.len() as f64);
    let deadline = deadline_from_now(time_limit);
    for (task, run) in tasks.iter_mut().zip(&mut members) {
        task.deadline = deadline;
        run.state.task.deadline = deadline;
    }
    let begun = Instant::now();
    let mut solve = solver.start_batch(&tasks)?;
    clock.setup_seconds = begun.elapsed().as_secs_f64();
    clock.seconds = clock.setup_seconds;
    for (index, run) in members.iter_mut().enumerate() {
        run.state.work = run.solved_problem.work();
        run.state.record_guess();
        run.stop = solve.refusal(index).or_else(|| run.reason_to_stop());
    }

    let ending = follow(solve.as_mut(), &mut members, clock);
    for (index, run) in members.iter_mut().enumerate() {
        solve.describe_one(index, &run.state.answer.impulses, &mut run.state.details);
    }
    ending
}

/// The runs that the solver takes. The others get their stops.
fn admitted<'r, 'a>(
    solver: &dyn BatchSolver,
    runs: &'r mut [BatchedRun<'a>],
) -> Vec<&'r mut BatchedRun<'a>> {
    for run in runs.iter_mut().filter(|run| run.stop.is_none()) {
        run.stop = if run.solved_problem.rows() == 0 {
            Some(Stop::finished("the problem is empty"))
        } else {
            solver.refusal(&run.state.task)
        };
    }
    runs.iter_mut().filter(|run| run.stop.is_none()).collect()
}

/// Advances the runs from check to check until all have ended.
fn follow(
    solve: &mut dyn BatchSolve,
    runs: &mut [&mut BatchedRun<'_>],
    clock: &mut BatchClock,
) -> Result<(), Stop> {
    while runs.iter().any(|run| run.stop.is_none()) {
        if runs[0].state.is_cancelled() {
            return Err(Stop::cancelled());
        }
        let asked: Vec<u64> = runs.iter().map(|run| run.iterations_to_check()).collect();
        let begun = Instant::now();
        let progress = solve.advance_all(&asked)?;
        clock.seconds += begun.elapsed().as_secs_f64();

        let begun = Instant::now();
        let impulses = solve.all_impulses()?;
        clock.fetch_seconds += begun.elapsed().as_secs_f64();

        let checks = runs.par_iter_mut().zip(&asked).zip(&progress).zip(impulses);
        checks.for_each(|(((run, &asked), progress), impulses)| {
            if run.stop.is_none() {
                run.check(asked, progress, impulses);
            }
        });
        for (index, run) in runs.iter().enumerate() {
            if run.stop.is_none() && matches!(progress[index], Progress::Paused { .. }) {
                let tolerance = run.state.task.settings.tolerance;
                solve.resume_one(index, run.state.answer.residual.value() / tolerance);
            }
        }
    }
    Ok(())
}

impl<'a> BatchedRun<'a> {
    fn solver_task(&self) -> Task<'a> {
        Task {
            problem: self.solved_problem,
            ..self.state.task
        }
    }

    fn iterations_to_check(&self) -> u64 {
        if self.stop.is_some() {
            return 0;
        }
        let most = self.state.task.settings.max_iterations;
        next_check_beside_own_test(self.iterations).min(most) - self.iterations
    }

    /// Judges the impulses that a call for `asked` iterations has led to.
    fn check(&mut self, asked: u64, progress: &Progress, impulses: Vec<f64>) {
        let (iterations, ending) = match progress {
            Progress::Continuing => (asked, None),
            Progress::Paused { iterations } => (*iterations, None),
            Progress::Ended { iterations, stop } => (*iterations, Some(stop.clone())),
        };
        self.iterations += iterations;
        self.state.work = self.solved_problem.work();
        let spending = Spending {
            iterations: self.iterations,
            seconds: 0.0,
            work: Some(self.state.work),
        };
        let iterate = self.state.judge_iterate(spending, impulses);
        let divergence = self.state.accept(iterate).err();
        self.stop = divergence.or(ending).or_else(|| self.reason_to_stop());
    }

    fn reason_to_stop(&mut self) -> Option<Stop> {
        let state = &self.state;
        if let Some(stop) = state.verdict_or_limit(self.iterations) {
            return Some(stop);
        }
        if state.task.settings.tolerance == 0.0 {
            return None;
        }
        self.stall_watch
            .check(state.task.problem, &state.answer, Vec::new)
    }
}
