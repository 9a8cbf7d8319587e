//! Block Gauss-Seidel with each of Renouf & Acary's local solvers, and how their times are
//! compared.

use crate::studies::reproduce::figures::prelude::*;

pub(crate) const SPHERE_FORMULA: &str = "nsgs:local=sphere,label=sphere formula";
pub(crate) const NEWTON: &str = "nsgs:label=Newton";
/// Newton runs on both friction sets, so that each of the others has its peer.
pub(crate) const NEWTON_ON_PYRAMID: &str = "nsgs:facets=8,label=Newton on the pyramid";
pub(crate) const LEMKE: &str = "nsgs:local=lemke,label=Lemke";
pub(crate) const QP: &str = "nsgs:local=qp,label=QP";

pub(crate) const PYRAMID_NOTE: &str = "Lemke and QP need a pyramid, here of 8 facets, so their \
    times are compared with Newton's on that pyramid.";

/// For a [`slowdown`]. A smaller ratio of two times could be noise.
pub(crate) const CLEARLY_SLOWER: Criterion = Above(1.2);

/// The solver's time so far, against the simulated time.
pub(crate) fn solver_time_panels<M>(records: &[TrialRecord<M>]) -> Vec<Panel> {
    let y = Axis::linear("solver time so far (s)");
    over_time(records, &y, |record| {
        record.accumulated(|step| step.solve_seconds)
    })
}

/// One simulation's solver time over another's.
pub(crate) fn slowdown<M>(record: &TrialRecord<M>, peer: &TrialRecord<M>) -> f64 {
    record.mean(|step| step.solve_seconds) / peer.mean(|step| step.solve_seconds)
}

/// What stands beside a [`slowdown`].
pub(crate) const LOCAL_SOLVES: &str = "the same ratio for the number of local solves";

/// One simulation's number of local solves over another's.
pub(crate) fn relative_work<M>(record: &TrialRecord<M>, peer: &TrialRecord<M>) -> f64 {
    record.block_updates() / peer.block_updates()
}
