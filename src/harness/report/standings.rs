//! Deprecated names for [`super::groups`].

use super::groups::{RepeatedRun, SuccessCriterion, repeated_runs};
use crate::harness::results::Record;
use crate::solvers::Run;

#[deprecated(note = "use report::groups::RepeatedRun")]
pub(crate) type Entry<'a> = RepeatedRun<'a>;

#[deprecated(note = "use report::groups::SuccessCriterion::of")]
pub(crate) fn task_of(run: &Run) -> SuccessCriterion {
    SuccessCriterion::of(run)
}

pub(crate) struct Heat<'a> {
    pub entries: Vec<RepeatedRun<'a>>,
}

pub(crate) struct Standing<'a> {
    pub heats: Vec<Heat<'a>>,
}

#[deprecated(note = "use report::groups::repeated_runs, which is already flat")]
pub(crate) fn standings(records: &[Record]) -> Vec<Standing<'_>> {
    let entries = repeated_runs(records);
    vec![Standing {
        heats: vec![Heat { entries }],
    }]
}
