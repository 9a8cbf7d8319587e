//! Runs a solver: keeps the clock, applies the limits, records the history and gives the verdict.
//!
//! Nothing but the time limit depends on the clock. When to judge, what to record and whether a
//! solve has stalled follow from iteration counts and residuals alone.

mod batch;
mod conclusion;
mod divergence;
mod preparation;
mod recorded;
mod schedule;
mod stall;
mod state;
mod stepwise;
#[cfg(test)]
mod tests;

use std::time::Instant;

pub(super) use batch::run_batch;
pub(super) use conclusion::Conclusion;
pub(super) use divergence::has_diverged;
use preparation::{catch_panic, deadline_from_now, prepare};
pub(super) use recorded::ReplayListener;
use state::RunState;

use super::{Solver, Started, Status, Stop, Task, leftovers};

/// Runs `solver` on the task, whose deadline is set here, once the solver is prepared.
pub(super) fn run(
    solver: &mut dyn Solver,
    task: Task<'_>,
    on_replay: Option<&ReplayListener>,
) -> Conclusion {
    let prepared = prepare(solver, &task);
    leftovers::wait_for_all(&task.settings.cancellation);
    let deadline = deadline_from_now(task.settings.time_limit);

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
