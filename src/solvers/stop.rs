//! Why a solve ended, in the solver's own words.

use super::{Budget, Cost, Process, Settings, Status};
use crate::problems::BlockPart;

/// Why a solve ended. The run is `solved` exactly if the judge agrees, whatever this says.
#[derive(Clone, Debug)]
pub struct Stop {
    pub(super) status: Status,
    pub(super) reason: String,
    /// The external program that failed.
    pub(super) process: Option<Process>,
    /// The certificate of a ray.
    pub(super) direction: Option<Vec<f64>>,
    /// See [`Run::machine_fault`](super::Run::machine_fault).
    pub(super) is_machine_fault: bool,
}

impl Stop {
    /// The status that the run gets if the judge does not accept its answer, and the reason.
    pub fn new(status: Status, reason: impl Into<String>) -> Self {
        let status = match status {
            Status::Solved => Status::Inaccurate,
            failure => failure,
        };
        Self {
            status,
            reason: reason.into(),
            process: None,
            direction: None,
            is_machine_fault: false,
        }
    }

    /// The method holds its answer to be a solution. If the judge disagrees, the run is
    /// `inaccurate`.
    pub fn finished(reason: impl Into<String>) -> Self {
        Self::new(Status::Inaccurate, reason)
    }

    /// The impulses can grow for ever along `direction`, which has an entry for each row. The run
    /// ends as `ray` only if the judge confirms that. Otherwise, as for a [`Status::Ray`] with no
    /// direction, it is `inaccurate`.
    pub fn ray(direction: Vec<f64>, reason: impl Into<String>) -> Self {
        Self {
            direction: Some(direction),
            ..Self::new(Status::Ray, reason)
        }
    }

    /// `method` cannot take this block, and `alternative` can.
    pub(super) fn unsupported_block(part: &BlockPart<'_>, method: &str, alternative: &str) -> Self {
        let block = part.description();
        let reason = format!("{method} cannot take {block}; use {alternative}");
        Self::new(Status::Unsupported, reason)
    }

    /// For a solver that itself keeps to [`Settings::max_iterations`].
    pub fn iteration_limit(settings: &Settings) -> Self {
        let reason = format!("not solved within {} iterations", settings.max_iterations);
        Self::new(Status::IterationLimit, reason)
    }

    /// For a solver that itself keeps to [`Settings::time_limit`].
    pub fn time_limit(settings: &Settings) -> Self {
        let seconds = settings.time_limit.unwrap_or(f64::INFINITY);
        Self::new(Status::TimeLimit, format!("not solved within {seconds} s"))
    }

    /// The next iterate would cost more than the budget.
    pub(super) fn budget_spent(budget: &Budget) -> Self {
        let status = match budget.cost {
            Cost::Seconds => Status::TimeLimit,
            Cost::Iterations | Cost::Counter(_) => Status::IterationLimit,
        };
        Self::new(status, format!("it has spent its budget of {budget}"))
    }

    /// Its answer is then the guess.
    pub(super) fn budget_spent_on_setup(budget: &Budget) -> Self {
        Self {
            reason: format!("its set-up alone costs more than the budget of {budget}"),
            ..Self::budget_spent(budget)
        }
    }

    /// A budget cannot hold a solver that does not count what it spends.
    pub(super) fn budget_uncounted(budget: &Budget) -> Self {
        let cost = &budget.cost;
        let reason =
            format!("it does not count its {cost} as it goes, so a budget of them cannot hold it");
        Self::new(Status::Unsupported, reason)
    }

    /// The same stop, caused by the machine and not by the method.
    pub(super) fn by_machine(self) -> Self {
        Self {
            is_machine_fault: true,
            ..self
        }
    }

    /// No result ever holds this stop, since a cancelled run returns an error in place of one.
    pub(super) fn cancelled() -> Self {
        Self::new(Status::Crashed, "the run was cancelled")
    }

    /// Ends the run from within any call to its solve. The driver catches this, and keeps the last
    /// iterate that it judged.
    pub(super) fn abandon(self) -> ! {
        std::panic::resume_unwind(Box::new(self))
    }

    pub(super) fn with_process(self, process: Process) -> Self {
        Self {
            process: Some(process),
            ..self
        }
    }
}
