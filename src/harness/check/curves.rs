//! Points of two runs' convergence curves at which they can be compared.

use crate::common::words::scientific;
use crate::solvers::{HistoryPoint, Run};

/// A residual, and the iteration that had it.
#[derive(Clone, Copy)]
pub(super) struct CurvePoint {
    pub iteration: u64,
    pub residual: f64,
}

impl CurvePoint {
    pub fn of(point: &HistoryPoint) -> Self {
        Self {
            iteration: point.iteration,
            residual: point.assessment.residual,
        }
    }

    fn end_of(run: &Run) -> Self {
        Self {
            iteration: run.iterations,
            residual: run.assessment.residual,
        }
    }
}

impl std::fmt::Display for CurvePoint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let residual = scientific(self.residual);
        write!(formatter, "{residual} at iteration {}", self.iteration)
    }
}

/// A point of the baseline's curve and one of the new run's.
#[derive(Clone, Copy)]
pub(super) struct PointPair {
    pub old: CurvePoint,
    pub new: CurvePoint,
}

impl PointPair {
    pub fn at_ends(old: &Run, new: &Run) -> Self {
        Self {
            old: CurvePoint::end_of(old),
            new: CurvePoint::end_of(new),
        }
    }

    /// At the last iteration that both judged, if that is past the middle of the shorter run.
    pub fn last_in_common(old: &Run, new: &Run) -> Option<Self> {
        let earliest = old.iterations.min(new.iterations).div_ceil(2).max(1);
        for old_point in backwards(old).take_while(|point| point.iteration >= earliest) {
            let same_iteration =
                backwards(new).find(|point| point.iteration == old_point.iteration);
            if let Some(new_point) = same_iteration {
                return Some(Self {
                    old: old_point,
                    new: new_point,
                });
            }
        }
        None
    }
}

/// Whether the run's history has a point before its end.
pub(super) fn has_history(run: &Run) -> bool {
    run.history
        .iter()
        .any(|point| point.iteration < run.iterations)
}

/// The run's end, and then its history backwards.
fn backwards(run: &Run) -> impl Iterator<Item = CurvePoint> {
    let history = run.history.iter().rev().map(CurvePoint::of);
    let earlier = history.filter(|point| point.iteration < run.iterations);
    std::iter::once(CurvePoint::end_of(run)).chain(earlier)
}
