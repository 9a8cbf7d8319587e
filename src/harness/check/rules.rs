//! One run against one of the baseline: its status, iterations, residual and answer.
//! `docs/regression-gate.md` has these rules as a table.

use super::curves::{CurvePoint, PointPair, has_history};
use super::ending::{Ending, has_unchecked_status, is_uncounted, may_have_stalled_early};
use super::finding::{Change, Finding, Thresholds};
use crate::common::words::scientific;
use crate::harness::report::groups::SuccessCriterion;
use crate::harness::results::Record;
use crate::problems::slices::norm;
use crate::solvers::{Run, Settings, Status};

/// Residuals below this are rounding, and are not compared.
const ROUNDING_RESIDUAL: f64 = 1e-13;
/// The clock's noise on a shared machine is a factor of two each way, so an unchanged run can be
/// this many times slower than its baseline.
pub(super) const CLOCK_NOISE: u64 = 4;
/// Velocities can be this many residuals from the solution's, as on a pile tens of bodies high.
const VELOCITY_ERROR_PER_RESIDUAL: f64 = 1000.0;
/// Velocities that move by less than this share of the load have not moved.
const LEAST_VELOCITY_CHANGE: f64 = 1e-4;
/// Two processors give one run the same residual to this share, and two different methods hardly
/// ever do.
const SAME_RESIDUAL: f64 = 1e-3;

/// Every way in which `new` differs from `old`.
pub(super) fn differences(old: &Record, new: &Record, thresholds: Thresholds) -> Vec<Finding> {
    let criterion = |run: &Run| SuccessCriterion::of(run).title();
    if old.run.model != new.run.model || old.run.tolerance != new.run.tolerance {
        return vec![Change::OtherTask.finding(criterion(&old.run), criterion(&new.run))];
    }
    if old.run.measure != new.run.measure {
        return vec![Change::OtherMeasure.finding(criterion(&old.run), criterion(&new.run))];
    }
    let runs = OldAndNew {
        old,
        new,
        old_ending: Ending::of(old),
        new_ending: Ending::of(new),
        thresholds,
    };
    let mut findings = Vec::new();
    if let Some(change) = runs.changed_status() {
        findings.push(change.finding(old.run.status, new.run.status));
    }
    findings.extend(runs.changed_iterations());
    findings.extend(runs.later_convergence());
    findings.extend(runs.changed_residual());
    findings.extend(runs.moved_velocities());
    findings
}

/// Two runs that were judged by one criterion.
struct OldAndNew<'a> {
    old: &'a Record,
    new: &'a Record,
    old_ending: Ending,
    new_ending: Ending,
    thresholds: Thresholds,
}

/// What several rules ask.
impl OldAndNew<'_> {
    /// Whether one residual is above another by more than the threshold.
    fn exceeds(&self, high: f64, low: f64) -> bool {
        high > (1.0 + self.thresholds.residual) * low.max(ROUNDING_RESIDUAL)
    }

    /// Whether one count of iterations is above another by more than the threshold.
    fn are_many_more(&self, before: u64, after: u64) -> bool {
        let allowed = (1.0 + self.thresholds.iterations) * before as f64;
        after.saturating_sub(before) > 1 && after as f64 > allowed
    }

    fn are_both_solved(&self) -> bool {
        self.old_ending == Ending::Solved && self.new_ending == Ending::Solved
    }

    fn ends_better(&self) -> bool {
        self.exceeds(
            self.old.run.assessment.residual,
            self.new.run.assessment.residual,
        )
    }

    /// Whether the clock stopped the baseline before whatever ended the new run could show.
    fn goes_beyond_the_baseline(&self) -> bool {
        let baseline_ended_sooner = (1..self.new.run.iterations).contains(&self.old.run.iterations);
        self.old_ending == Ending::CutByTime && baseline_ended_sooner
    }

    fn has_no_answer_in_time(&self) -> bool {
        self.new.run.status == Status::TimeLimit && self.new.run.iterations == 0
    }
}

/// The status.
impl OldAndNew<'_> {
    fn changed_status(&self) -> Option<Change> {
        match (self.old_ending, self.new_ending) {
            // A run that the clock had cut may be solved by luck alone.
            (Ending::Solved | Ending::CutByTime, Ending::Solved) => None,
            (Ending::Solved, _) => Some(Change::LostSolve),
            (_, Ending::Solved) => Some(Change::NewSolve),
            (old, new) if old.has_answer() && new.has_answer() => self.changed_unsolved_ending(),
            (old, new) if old == new => None,
            _ => self.changed_failure(),
        }
    }

    /// For two unsolved runs that both have an answer.
    fn changed_unsolved_ending(&self) -> Option<Change> {
        let old = &self.old.run;
        let new = &self.new.run;
        let baseline_had_time = self.old_ending != Ending::CutByTime;
        if self.has_no_answer_in_time() && old.iterations > 0 {
            return Some(Change::NoAnswerInTime);
        }
        if new.status == Status::TimeLimit && new.iterations <= old.iterations && baseline_had_time
        {
            return Some(Change::OutOfTime);
        }
        // Beyond where the clock cut it, the baseline might have given up too.
        let ends_within_baseline = baseline_had_time || new.iterations < old.iterations;
        let gives_up = self.old_ending.is_cut() && self.new_ending == Ending::GaveUp;
        let had_more_to_gain = new.assessment.residual > ROUNDING_RESIDUAL;
        if gives_up && ends_within_baseline && had_more_to_gain && !self.ends_better() {
            return Some(Change::GivesUp);
        }
        None
    }

    /// For two unsolved runs with different endings, of which one at least has no answer.
    fn changed_failure(&self) -> Option<Change> {
        use Ending::{Crashed, CutByTime, Declined, Diverged, GaveUp, Ray};

        let is_unchecked = has_unchecked_status(self.old);
        let is_cut_sooner =
            self.new_ending.is_cut() && self.new.run.iterations < self.old.run.iterations;
        match (self.old_ending, self.new_ending) {
            // Nothing is worse than a crash, and only a crash is worse than no attempt.
            (Crashed, _) if self.has_no_answer_in_time() => None,
            (Crashed, _) => Some(Change::MendedFailure),
            (Diverged, _) if self.has_no_answer_in_time() => Some(Change::NoAnswerInTime),
            (Declined, _) if self.has_no_answer_in_time() => None,
            (_, Crashed | Declined) => Some(Change::NewFailure),
            // Version 1 had false rays, and missed true ones.
            (Ray, _) if is_unchecked => Some(Change::WithdrawnRay),
            (GaveUp, Ray) if is_unchecked => None,
            // The residuals decide, at an iteration that both reached.
            (_, Diverged | Ray) if self.goes_beyond_the_baseline() => None,
            (Diverged | Declined, Ray) => Some(Change::MendedFailure),
            (_, Diverged | Ray) => Some(Change::NewFailure),
            (Ray, _) => Some(Change::LostRay),
            // It was stopped before it could diverge.
            (Diverged, CutByTime) if is_cut_sooner => Some(Change::OutOfTime),
            (Diverged, _) if is_cut_sooner => Some(Change::LowerLimit),
            // It is as far from an answer as before, under another name.
            (Diverged, _) if !self.ends_better() => None,
            _ => Some(Change::MendedFailure),
        }
    }
}

/// The iterations.
impl OldAndNew<'_> {
    fn changed_iterations(&self) -> Option<Finding> {
        let old = self.old.run.iterations;
        let new = self.new.run.iterations;
        if is_uncounted(self.old) && new > 1 {
            return Some(Change::NoCount.finding("none", new));
        }
        if is_uncounted(self.new) && old > 1 {
            return Some(Change::NoCount.finding(old, "none"));
        }
        let change = self.changed_count(old, new)?;
        Some(change.finding(old, new))
    }

    fn changed_count(&self, old: u64, new: u64) -> Option<Change> {
        use Ending::{CutByIterations, CutByTime, GaveUp, Ray, Solved};

        let takes_more = self.are_many_more(old, new);
        let takes_fewer = self.are_many_more(new, old);
        let is_far_short = new.saturating_mul(CLOCK_NOISE) < old;
        let was_checked = !has_unchecked_status(self.old);
        match (self.old_ending, self.new_ending) {
            (Ray, Ray) if takes_more && was_checked => Some(Change::MoreIterations),
            (Solved, Solved) if takes_more => Some(Change::MoreIterations),
            (Solved, Solved) if takes_fewer => Some(Change::FewerIterations),
            (CutByTime, CutByTime) if is_far_short => Some(Change::CutShort),
            (CutByTime, CutByIterations) if is_far_short => Some(Change::LowerLimit),
            (CutByIterations | GaveUp, CutByIterations) if new < old => Some(Change::LowerLimit),
            (CutByIterations | GaveUp, _) if takes_more && self.gains_nothing() => {
                Some(Change::MoreIterations)
            }
            _ => None,
        }
    }

    /// Whether an unsolved run's extra iterations bought nothing, and no higher limit asked for
    /// them.
    fn gains_nothing(&self) -> bool {
        self.new_ending.has_answer()
            && self.new_ending != Ending::Solved
            && self.new.max_iterations == self.old.max_iterations
            && self.old.run.assessment.residual > ROUNDING_RESIDUAL
            && !self.ends_better()
            && !may_have_stalled_early(self.old)
    }

    /// Runs of fixed work, or to a tolerance that they cannot reach, can both end at rounding,
    /// however slowly one got there. So they are also compared where they pass the usual
    /// tolerance. A history has gaps, and each counts in the new run's favour.
    fn later_convergence(&self) -> Option<Finding> {
        let old = &self.old.run;
        let new = &self.new.run;
        let level = Settings::default().tolerance;
        let stopped_at_tolerance = old.tolerance > 0.0 && self.old_ending == Ending::Solved;
        if old.tolerance >= level || stopped_at_tolerance || !self.new_ending.has_answer() {
            return None;
        }
        let mut old_curve = old.history.iter().map(CurvePoint::of);
        let first_below = old_curve.find(|point| point.residual <= level)?;
        let lost_history = has_history(old) && !has_history(new);
        if lost_history && self.are_many_more(first_below.iteration, new.iterations) {
            return Some(Change::NoHistory.finding(first_below, "no history"));
        }
        let new_curve = new.history.iter().map(CurvePoint::of);
        let last_above = new_curve
            .take_while(|point| point.residual > level)
            .last()?;
        if self.are_many_more(first_below.iteration, last_above.iteration) {
            return Some(Change::MoreIterations.finding(first_below, last_above));
        }
        None
    }
}

/// The residual and the answer.
impl OldAndNew<'_> {
    fn changed_residual(&self) -> Option<Finding> {
        if !self.have_residuals_to_compare() {
            return None;
        }
        let old = &self.old.run;
        let new = &self.new.run;
        // The baseline would have needed more iterations than it had, so this run is no slower.
        let is_solved_as_soon = self.new_ending == Ending::Solved
            && !self.are_many_more(old.iterations, new.iterations);
        let Some(points) = self.compared_points() else {
            // A run that has lost its solve has its verdict from that.
            if self.old_ending == Ending::Solved || is_solved_as_soon {
                return None;
            }
            return Some(Change::NoCommonIteration.finding(old.iterations, new.iterations));
        };
        if self.exceeds(points.new.residual, points.old.residual) && !is_solved_as_soon {
            // Where the clock stops a program that gives no count, its residual is chance.
            let is_chance = self.old_ending == Ending::CutByTime && is_uncounted(self.old);
            let change = if is_chance {
                Change::NoCount
            } else {
                Change::WorseResidual
            };
            Some(change.finding(points.old, points.new))
        } else if self.exceeds(points.old.residual, points.new.residual) {
            Some(Change::BetterResidual.finding(points.old, points.new))
        } else {
            None
        }
    }

    fn have_residuals_to_compare(&self) -> bool {
        let baseline_never_began =
            self.old_ending == Ending::CutByTime && self.old.run.iterations == 0;
        let old_has_residuals = self.old_ending.has_answer() && !baseline_never_began;
        let fails_later = self.goes_beyond_the_baseline()
            && matches!(self.new_ending, Ending::Diverged | Ending::Ray);
        let new_has_residuals = self.new_ending.has_answer() || fails_later;
        old_has_residuals && new_has_residuals && !self.are_both_solved()
    }

    /// The runs' ends, unless a limit cut one before the other ended.
    fn compared_points(&self) -> Option<PointPair> {
        let old = &self.old.run;
        let new = &self.new.run;
        let old_is_cut_early = self.old_ending.is_cut() && old.iterations < new.iterations;
        let new_is_cut_early = self.new_ending.is_cut() && new.iterations < old.iterations;
        if old_is_cut_early || new_is_cut_early {
            PointPair::last_in_common(old, new)
        } else {
            Some(PointPair::at_ends(old, new))
        }
    }

    fn moved_velocities(&self) -> Option<Finding> {
        let both_have_answers = self.old_ending.has_answer() && self.new_ending.has_answer();
        if !self.old.unique_velocities || !both_have_answers {
            return None;
        }
        let allowed = self.allowed_velocity_change();
        if !allowed.is_finite() {
            return None;
        }
        let Some(change) = fingerprint_distance(self.old, self.new) else {
            return Some(Change::NoFingerprint.finding(self.old.run.status, self.new.run.status));
        };
        if change > allowed {
            let limit = format!("within {}", scientific(allowed));
            let found = format!("{} of the load", scientific(change));
            return Some(Change::MovedVelocities.finding(limit, found));
        }
        None
    }

    /// As a share of the load.
    fn allowed_velocity_change(&self) -> f64 {
        let old = &self.old.run;
        let new = &self.new.run;
        let old_residual = old.assessment.residual;
        let new_residual = new.assessment.residual;
        // Two methods' iterates differ by as much as their errors. But the same residual at the
        // same iteration belongs to the same iterate.
        let is_same_residual = (new_residual - old_residual).abs() <= SAME_RESIDUAL * old_residual;
        let is_same_iterate = old.iterations == new.iterations && is_same_residual;
        let error = if is_same_iterate || self.are_both_solved() {
            0.0
        } else {
            old_residual.max(new_residual)
        };
        let usual = (VELOCITY_ERROR_PER_RESIDUAL * old.tolerance).max(LEAST_VELOCITY_CHANGE);
        let threshold = self.thresholds.velocities.unwrap_or(usual);
        threshold.max(VELOCITY_ERROR_PER_RESIDUAL * error)
    }
}

/// An estimate of ‖Δu‖/‖r̃‖; `None` if a fingerprint is missing or not finite.
fn fingerprint_distance(old: &Record, new: &Record) -> Option<f64> {
    if old.fingerprint.is_empty() || old.fingerprint.len() != new.fingerprint.len() {
        return None;
    }
    let mut changes = Vec::new();
    for (&before, &after) in old.fingerprint.iter().zip(&new.fingerprint) {
        changes.push(after? - before?);
    }
    let distance = norm(&changes) / old.load_norm;
    if distance.is_nan() {
        None
    } else {
        Some(distance)
    }
}
