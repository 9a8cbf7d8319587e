//! What comes before the clock starts, for one run and for a batch.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::common::panic_message;
use crate::solvers::{Solver, Status, Stop, Task};

pub(super) fn prepare(solver: &mut dyn Solver, task: &Task<'_>) -> Result<(), Stop> {
    check_measure(task)?;
    catch_panic(|| {
        solver.prepare(task.settings)?;
        match solver.as_batch_solver() {
            Some(batch_solver) => batch_solver.prepare_for(std::slice::from_ref(task)),
            None => Ok(()),
        }
    })?
}

pub(super) fn check_measure(task: &Task<'_>) -> Result<(), Stop> {
    let checked = task.settings.measure.check(task.problem);
    checked.map_err(|error| Stop::new(Status::Unsupported, error.cause()))
}

/// `None` if there is no time limit, or one beyond what the clock can hold.
pub(super) fn deadline_from_now(seconds: Option<f64>) -> Option<Instant> {
    let limit = Duration::try_from_secs_f64(seconds?).ok()?;
    Instant::now().checked_add(limit)
}

/// Turns a panic into the status `crashed`, and [an abandoned solve](Stop::abandon) into its stop.
pub(super) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Stop> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        if let Some(stop) = payload.downcast_ref::<Stop>() {
            return stop.clone();
        }
        let message = panic_message(payload.as_ref());
        Stop::new(Status::Crashed, format!("the solver panicked: {message}"))
    })
}
