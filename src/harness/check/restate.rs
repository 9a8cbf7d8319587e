//! Lets a new run be compared with a baseline that an earlier definition of its measure judged.
//!
//! A baseline is never restated, since a weaker measure would then pass answers that its own
//! rejects.

use std::borrow::Cow;

use crate::harness::results::Record;
use crate::problems::{Assessment, CROSS_CHECK_SLACK, Measure};
use crate::solvers::{Run, Status};

/// The run as `measure` would have judged it, where the record tells, and otherwise as it is.
pub(super) fn restated(record: &Record, measure: Measure) -> Cow<'_, Record> {
    let own = record.run.measure;
    let is_earlier_definition = own != measure && own.as_of_version_1() == measure;
    let record_tells = own == Measure::Scaled || record.equals_version_1;
    if !is_earlier_definition || !record_tells {
        return Cow::Borrowed(record);
    }
    let mut record = record.clone();
    record.run.measure = measure;
    if own == Measure::Scaled {
        end_at_natural_pass(&mut record.run);
        drop_cross_check(&mut record.run.assessment);
        for point in &mut record.run.history {
            drop_cross_check(&mut point.assessment);
        }
    }
    Cow::Owned(record)
}

/// Without the cross-check, the run would have ended where its natural residual first passed.
fn end_at_natural_pass(run: &mut Run) {
    if let Some(pass) = run.natural_pass
        && run.status != Status::Crashed
    {
        run.status = Status::Solved;
        run.reason = None;
        run.iterations = pass.iteration;
        run.seconds = pass.seconds;
        run.assessment = pass.assessment;
        run.history
            .retain(|point| point.iteration <= pass.iteration);
    }
}

fn drop_cross_check(assessment: &mut Assessment) {
    if assessment.cross_check / CROSS_CHECK_SLACK > assessment.natural {
        assessment.residual = assessment.natural;
    }
}
