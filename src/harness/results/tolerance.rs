//! A stored run as it would have ended under another tolerance.

use super::record::Record;
use crate::common::{Result, ensure};
use crate::harness::sequence::Warm;
use crate::solvers::Status;

impl Record {
    /// Ends the run at the first point of its history that is within this tolerance. It fails
    /// where the record cannot tell what the solver would have done.
    pub(crate) fn end_at(&mut self, tolerance: f64) -> Result<()> {
        ensure!(
            tolerance > 0.0 && tolerance.is_finite(),
            "the tolerance is {tolerance}; give a finite number above 0, such as 1e-4"
        );
        let run = &mut self.run;
        if run.tolerance == tolerance {
            return Ok(());
        }
        ensure!(
            run.tolerance < tolerance,
            "{} was stopped at {:e}, so nothing is known of {tolerance:e}; run it again with a \
             tighter --tol",
            run.label,
            run.tolerance
        );
        ensure!(
            self.start != Some(Warm::Own),
            "each step of a sequence started from an answer to {:e}, which is a better start than \
             one to {tolerance:e}; run it again with that --tol",
            run.tolerance
        );
        run.tolerance = tolerance;
        if run.status.declined() {
            return Ok(());
        }
        ensure!(
            !run.history.is_empty(),
            "{} has no history on {}, so it cannot be ended at another tolerance; run it again \
             with one",
            run.label,
            self.problem
        );
        let passes = run
            .history
            .iter()
            .position(|point| point.assessment.residual <= tolerance);
        // A solver that crashed earns no credit for a guess that happens to pass.
        let Some(last) = passes.filter(|_| run.status != Status::Crashed || run.iterations > 0)
        else {
            return Ok(());
        };
        run.history.truncate(last + 1);
        let point = run.history[last];
        run.status = Status::Solved;
        run.reason = None;
        run.iterations = point.iteration;
        run.seconds = point.seconds;
        run.assessment = point.assessment;
        run.increment = point.increment;
        // Where only the whole run's work is known, that is what the point is charged.
        run.work = point.work.or(run.work);
        Ok(())
    }
}
