//! A stored run as it would have ended under another tolerance.

use std::collections::BTreeSet;

use super::record::Record;
use crate::common::{Result, ensure};
use crate::harness::sequence::Warm;
use crate::solvers::{HistoryPoint, Status};

/// A history of sweeps goes on by an eighth, and a peer's by a quarter. One that skips more than
/// one in this many of the iterations so far is coarse.
const COARSE_DIVISOR: u64 = 4;

/// Ends each run at the first point of its history that is within this tolerance, and returns what
/// a reader should know of that.
pub(crate) fn end_all_at(records: &mut [Record], tolerance: f64) -> Result<Vec<String>> {
    ensure!(
        tolerance > 0.0 && tolerance.is_finite(),
        "the tolerance is {tolerance}; give a finite number above 0, such as 1e-4"
    );
    if let Some(exact) = records
        .iter()
        .find(|record| record.run.tolerance == tolerance)
    {
        ensure!(
            records
                .iter()
                .all(|record| record.run.tolerance >= tolerance),
            "{} was stopped exactly at {tolerance:e}, which would favour it over runs that are \
             ended at a point of their history; run it with their tighter --tol",
            exact.run.label
        );
    }
    let mut coarse = BTreeSet::new();
    let mut has_ended_any = false;
    for record in records
        .iter_mut()
        .filter(|record| record.run.tolerance != tolerance)
    {
        record.end_at(tolerance)?;
        has_ended_any = true;
        if record.run.status == Status::Solved && ends_after_gap(&record.run.history) {
            coarse.insert(record.run.label.clone());
        }
    }
    let mut remarks = Vec::new();
    if has_ended_any {
        remarks.push(format!(
            "Each run ends at the first point of its history within {tolerance:e}. For sweeps \
             that may be 12% late, and more where the residual does not fall steadily."
        ));
    }
    if !coarse.is_empty() {
        let labels = Vec::from_iter(coarse).join(", ");
        remarks.push(format!(
            "The history of {labels} is too coarse for that, so its costs are only upper bounds."
        ));
    }
    Ok(remarks)
}

fn ends_after_gap(history: &[HistoryPoint]) -> bool {
    let mut iterations = history.iter().rev().map(|point| point.iteration);
    let last = iterations.next().unwrap_or(0);
    let before = iterations.next().unwrap_or(0);
    last - before > 1 + before / COARSE_DIVISOR
}

impl Record {
    /// It fails where the record cannot tell what the solver would have done.
    fn end_at(&mut self, tolerance: f64) -> Result<()> {
        let run = &mut self.run;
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
        let is_earlier = last + 1 < run.history.len();
        run.history.truncate(last + 1);
        let point = run.history[last];
        run.status = Status::Solved;
        run.reason = None;
        run.iterations = point.iteration;
        run.seconds = point.seconds;
        run.assessment = point.assessment;
        run.increment = point.increment;
        if is_earlier {
            run.work = point.work;
        }
        Ok(())
    }
}
