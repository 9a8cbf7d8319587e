//! Lets a new run be compared with a baseline that an earlier definition of its measure judged. A baseline is
//! never restated, since a weaker measure would then pass answers that its own rejects.

use std::borrow::Cow;

use crate::harness::results::Record;
use crate::problems::{Assessment, CROSS_CHECK_SLACK, Measure};
use crate::solvers::{Run, Status};

/// The run as `measure` would have judged it, where the record tells. Otherwise it is left as it is.
pub(super) fn restated(record: &Record, measure: Measure) -> Cow<'_, Record> {
    let own = record.run.measure;
    let is_known = own == Measure::Scaled || record.equals_version_1;
    if own == measure || own.as_of_version_1() != measure || !is_known {
        return Cow::Borrowed(record);
    }
    let mut record = record.clone();
    record.run.measure = measure;
    if own == Measure::Scaled {
        drop_cross_check(&mut record.run);
    }
    Cow::Owned(record)
}

fn drop_cross_check(run: &mut Run) {
    let to_natural = |assessment: &mut Assessment| {
        if assessment.cross_check / CROSS_CHECK_SLACK > assessment.natural {
            assessment.residual = assessment.natural;
        }
    };
    if let Some(pass) = run.natural_pass.filter(|_| run.status != Status::Crashed) {
        run.status = Status::Solved;
        run.reason = None;
        run.iterations = pass.iteration;
        run.seconds = pass.seconds;
        run.assessment = pass.assessment;
        run.history
            .retain(|point| point.iteration <= pass.iteration);
    }
    to_natural(&mut run.assessment);
    for point in &mut run.history {
        to_natural(&mut point.assessment);
    }
}
