//! Runs a solver: keeps the clock, applies the limits, records the history and gives the verdict.
//!
//! Nothing but the time limit depends on the clock. When to judge, what to record and whether a
//! solve has stalled follow from iteration counts and residuals alone.

mod conclusion;
mod divergence;
mod recorded;
mod schedule;
mod stall;
mod state;
mod stepwise;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

pub(super) use conclusion::Conclusion;
pub(super) use divergence::has_diverged;
pub(super) use recorded::ReplayListener;
use state::RunState;

use super::{Settings, Solver, Started, Status, Stop, Task, leftovers};
use crate::common::panic_message;

/// Runs `solver` on the task, whose deadline is set here, once the solver is prepared.
pub(super) fn run(
    solver: &mut dyn Solver,
    task: Task<'_>,
    on_replay: Option<&ReplayListener>,
) -> Conclusion {
    let prepared = prepare(solver, &task);
    leftovers::wait_for_all(&task.settings.cancellation);
    let deadline = deadline_from_now(task.settings);

    // Each side counts on its own, so the judge's products are never taken for the solver's.
    let judged_problem = task.problem.with_own_count();
    let solved_problem = task.problem.with_own_count();
    let mut state = RunState::new(Task {
        problem: &judged_problem,
        deadline,
        ..task
    });
    let solver_task = Task {
        problem: &solved_problem,
        deadline,
        ..task
    };

    let stop = match prepared {
        Ok(()) => catch_panic(|| drive(solver, &solver_task, &mut state, on_replay))
            .unwrap_or_else(|crash| crash),
        Err(refusal) => refusal,
    };
    Conclusion::of(state, stop)
}

/// The conclusion of a run that was lost before its first iteration.
pub(super) fn unstarted(task: Task<'_>) -> Conclusion {
    let stop = Stop::new(Status::Crashed, "the solver did not return");
    Conclusion::of(RunState::new(task), stop)
}

fn prepare(solver: &mut dyn Solver, task: &Task<'_>) -> Result<(), Stop> {
    if let Err(error) = task.settings.measure.check(task.problem) {
        return Err(Stop::new(Status::Unsupported, error.cause()));
    }
    catch_panic(|| solver.prepare(task.settings))?
}

/// `None` if there is no time limit, or one beyond what the clock can hold.
fn deadline_from_now(settings: &Settings) -> Option<Instant> {
    let limit = Duration::try_from_secs_f64(settings.time_limit?).ok()?;
    Instant::now().checked_add(limit)
}

/// Sets the solve up, and takes it to its end.
fn drive(
    solver: &mut dyn Solver,
    task: &Task<'_>,
    state: &mut RunState<'_>,
    on_replay: Option<&ReplayListener>,
) -> Stop {
    if task.problem.rows() == 0 {
        return Stop::finished("the problem is empty");
    }
    let begun = Instant::now();
    let started = solver.start(task);
    state.setup_seconds = begun.elapsed().as_secs_f64();
    state.work = task.problem.work();
    match started {
        Ok(Started::Stepwise(mut solve)) => {
            let stop = stepwise::follow(solve.as_mut(), task.problem, state);
            solve.describe(&mut state.details);
            state.work_is_partial = solve.has_uncounted_work();
            stop
        }
        Ok(Started::Recorded(mut recording)) => {
            recording.describe(&mut state.details);
            recorded::review(recording.as_mut(), state, on_replay)
        }
        Err(stop) => {
            state.answer.seconds = state.setup_seconds;
            stop
        }
    }
}

/// Turns a panic into the status `crashed`.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Stop> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let message = panic_message(payload.as_ref());
        Stop::new(Status::Crashed, format!("the solver panicked: {message}"))
    })
}
