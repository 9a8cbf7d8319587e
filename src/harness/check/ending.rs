//! The kinds of ending that the gate tells apart.

use crate::harness::results::Record;
use crate::solvers::Status;

/// An unsolved external program that used this share of its time limit may have stopped by its own
/// clock.
const SHARE_OF_A_SPENT_LIMIT: f64 = 0.5;

/// A run's status, by what it means for a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Solved,
    /// By an iteration limit, as every run of fixed work does.
    CutByIterations,
    /// By the clock, so that its number of iterations is chance.
    CutByTime,
    /// It stalled, or finished with an answer that the judge does not accept.
    GaveUp,
    Ray,
    Diverged,
    /// The solver refused the problem, as unsupported or too large.
    Declined,
    Crashed,
}

impl Ending {
    pub fn of(record: &Record) -> Self {
        let run = &record.run;
        let spent_its_time = record
            .time_limit
            .is_some_and(|limit| run.seconds >= SHARE_OF_A_SPENT_LIMIT * limit);
        let is_program = run.process.is_some();
        match run.status {
            Status::Solved if run.assessment.residual <= run.tolerance => Self::Solved,
            Status::IterationLimit => Self::CutByIterations,
            Status::TimeLimit => Self::CutByTime,
            Status::Inaccurate if is_program && spent_its_time => Self::CutByTime,
            Status::Solved | Status::Stalled | Status::Inaccurate => Self::GaveUp,
            Status::Ray => Self::Ray,
            Status::Diverged => Self::Diverged,
            Status::Unsupported | Status::TooLarge => Self::Declined,
            Status::Crashed => Self::Crashed,
        }
    }

    /// Whether a limit ended the run.
    pub fn is_cut(self) -> bool {
        matches!(self, Self::CutByIterations | Self::CutByTime)
    }

    /// Whether the run's residual and time describe an attempt at an answer.
    pub fn has_answer(self) -> bool {
        self.is_cut() || matches!(self, Self::Solved | Self::GaveUp)
    }
}

/// Whether the run's count of iterations only stands in for one that its program did not give.
pub(super) fn is_uncounted(record: &Record) -> bool {
    record
        .run
        .process
        .as_ref()
        .is_some_and(|process| process.uncounted)
}

/// Whether the run comes from version 1 of the judge, which took a solver's word for a ray or a
/// stall.
pub(super) fn has_unchecked_status(record: &Record) -> bool {
    record.run.measure_version == 1
}

/// Whether the run is a stall that version 1 may have declared while the solver still made
/// progress.
pub(super) fn may_have_stalled_early(record: &Record) -> bool {
    record.run.status == Status::Stalled && has_unchecked_status(record)
}
