//! One run against one of the baseline: its status, iterations, residual and answer.
//! `docs/regression-gate.md` has these rules as a table.

use super::ending::{Ending, has_unchecked_status, is_uncounted, may_have_stalled_early};
use super::finding::{Change, Finding, Thresholds};
use crate::common::words::scientific;
use crate::harness::results::Record;
use crate::problems::real::norm;
use crate::solvers::{HistoryPoint, Run, Settings, Status};

/// Residuals below this are rounding, and are not compared.
const NOISE: f64 = 1e-13;
/// The clock's noise on a shared machine is a factor of two each way, so an unchanged run can be this many times
/// slower than its baseline.
pub(super) const CLOCK_NOISE: u64 = 4;
/// Velocities can be this many residuals from the solution's, as on a pile some tens of bodies high.
const VELOCITY_ERROR_PER_RESIDUAL: f64 = 1000.0;
/// Velocities that move by less than this share of the load have not moved.
const LEAST_VELOCITY_CHANGE: f64 = 1e-4;
/// Two processors give one run the same residual to this share, and two different methods hardly ever do.
const SAME_RESIDUAL: f64 = 1e-3;

/// Two runs that were judged by one measure.
pub(super) fn differences(old: &Record, new: &Record, thresholds: Thresholds) -> Vec<Finding> {
    let task = |run: &Run| format!("{}, {:e} {}", run.model, run.tolerance, run.measure);
    if old.run.model != new.run.model || old.run.tolerance != new.run.tolerance {
        return vec![Change::OtherTask.finding(task(&old.run), task(&new.run))];
    }
    if old.run.measure != new.run.measure {
        return vec![Change::OtherMeasure.finding(task(&old.run), task(&new.run))];
    }
    let runs = Comparison {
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

struct Comparison<'a> {
    old: &'a Record,
    new: &'a Record,
    old_ending: Ending,
    new_ending: Ending,
    thresholds: Thresholds,
}

/// A residual, and the iteration that had it.
#[derive(Clone, Copy)]
struct Judged {
    iteration: u64,
    residual: f64,
}

impl Judged {
    fn of(point: &HistoryPoint) -> Self {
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

    /// The run's end, and then its history backwards.
    fn backwards(run: &Run) -> impl Iterator<Item = Self> {
        let earlier = run
            .history
            .iter()
            .rev()
            .filter(|point| point.iteration < run.iterations);
        std::iter::once(Self::end_of(run)).chain(earlier.map(Self::of))
    }
}

impl std::fmt::Display for Judged {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "{} at iteration {}",
            scientific(self.residual),
            self.iteration
        )
    }
}

impl Comparison<'_> {
    fn exceeds(&self, high: f64, low: f64) -> bool {
        high > (1.0 + self.thresholds.residual) * low.max(NOISE)
    }

    fn ends_better(&self) -> bool {
        self.exceeds(
            self.old.run.assessment.residual,
            self.new.run.assessment.residual,
        )
    }

    /// Whether the clock stopped the baseline before whatever ended the new run could show.
    fn goes_beyond_the_baseline(&self) -> bool {
        let (old, new) = (self.old.run.iterations, self.new.run.iterations);
        self.old_ending == Ending::CutByTime && (1..new).contains(&old)
    }

    fn has_no_answer_in_time(&self) -> bool {
        self.new.run.status == Status::TimeLimit && self.new.run.iterations == 0
    }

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
        let (old, new) = (&self.old.run, &self.new.run);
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
        let gives_up =
            self.old_ending.is_cut() && self.new_ending == Ending::GaveUp && ends_within_baseline;
        let had_more_to_gain = new.assessment.residual > NOISE;
        (gives_up && had_more_to_gain && !self.ends_better()).then_some(Change::GivesUp)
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

    fn are_many_more(&self, before: u64, after: u64) -> bool {
        after.saturating_sub(before) > 1
            && after as f64 > (1.0 + self.thresholds.iterations) * before as f64
    }

    fn changed_iterations(&self) -> Option<Finding> {
        let (old, new) = (self.old.run.iterations, self.new.run.iterations);
        let many_more = |before: u64, after: u64| self.are_many_more(before, after);
        if is_uncounted(self.old) && new > 1 {
            return Some(Change::NoCount.finding("none", new));
        }
        if is_uncounted(self.new) && old > 1 {
            return Some(Change::NoCount.finding(old, "none"));
        }
        let change = match (self.old_ending, self.new_ending) {
            (Ending::Ray, Ending::Ray)
                if many_more(old, new) && !has_unchecked_status(self.old) =>
            {
                Change::MoreIterations
            }
            (Ending::Solved, Ending::Solved) if many_more(old, new) => Change::MoreIterations,
            (Ending::Solved, Ending::Solved) if many_more(new, old) => Change::FewerIterations,
            (Ending::CutByTime, Ending::CutByTime) if new.saturating_mul(CLOCK_NOISE) < old => {
                Change::CutShort
            }
            (Ending::CutByTime, Ending::CutByIterations)
                if new.saturating_mul(CLOCK_NOISE) < old =>
            {
                Change::LowerLimit
            }
            (Ending::CutByIterations | Ending::GaveUp, Ending::CutByIterations) if new < old => {
                Change::LowerLimit
            }
            (Ending::CutByIterations | Ending::GaveUp, ending)
                if ending.has_answer() && many_more(old, new) && self.works_longer_in_vain() =>
            {
                Change::MoreIterations
            }
            _ => return None,
        };
        Some(change.finding(old, new))
    }

    /// Runs of fixed work, or to a tolerance that they cannot reach, can both end at rounding, however slowly one
    /// got there. So they are also compared where they pass the usual tolerance. A history has gaps, and each
    /// counts in the new run's favour.
    fn later_convergence(&self) -> Option<Finding> {
        let (old, new) = (&self.old.run, &self.new.run);
        let level = Settings::default().tolerance;
        let stopped_at_tolerance = old.tolerance > 0.0 && self.old_ending == Ending::Solved;
        if old.tolerance >= level || stopped_at_tolerance || !self.new_ending.has_answer() {
            return None;
        }
        let passed = old
            .history
            .iter()
            .find(|point| point.assessment.residual <= level)?;
        let has_history = |run: &Run| {
            run.history
                .iter()
                .any(|point| point.iteration < run.iterations)
        };
        if has_history(old)
            && !has_history(new)
            && self.are_many_more(passed.iteration, new.iterations)
        {
            return Some(Change::NoHistory.finding(Judged::of(passed), "no history"));
        }
        let still_above = new
            .history
            .iter()
            .take_while(|point| point.assessment.residual > level)
            .last()?;
        let before = Judged::of(passed);
        let after = Judged::of(still_above);
        self.are_many_more(before.iteration, after.iteration)
            .then(|| Change::MoreIterations.finding(before, after))
    }

    /// Whether an unsolved run's extra iterations bought nothing, and were not asked for by a higher limit.
    fn works_longer_in_vain(&self) -> bool {
        self.new_ending != Ending::Solved
            && self.new.max_iterations == self.old.max_iterations
            && self.old.run.assessment.residual > NOISE
            && !self.ends_better()
            && !may_have_stalled_early(self.old)
    }

    /// Compares at their ends unless a limit cut one run before the other ended, and then at the last
    /// iteration that both judged.
    fn changed_residual(&self) -> Option<Finding> {
        let (old, new) = (&self.old.run, &self.new.run);
        let both_solved = self.old_ending == Ending::Solved && self.new_ending == Ending::Solved;
        let baseline_never_began = self.old_ending == Ending::CutByTime && old.iterations == 0;
        let new_has_residuals = self.new_ending.has_answer()
            || (self.goes_beyond_the_baseline()
                && matches!(self.new_ending, Ending::Diverged | Ending::Ray));
        if both_solved
            || baseline_never_began
            || !self.old_ending.has_answer()
            || !new_has_residuals
        {
            return None;
        }
        // The baseline would have needed more iterations than it was given, so this run is no slower.
        let is_solved_as_soon = self.new_ending == Ending::Solved
            && !self.are_many_more(old.iterations, new.iterations);
        let is_cut_early = (self.old_ending.is_cut() && old.iterations < new.iterations)
            || (self.new_ending.is_cut() && new.iterations < old.iterations);
        let points = if is_cut_early {
            last_in_common(old, new)
        } else {
            Some([old, new].map(Judged::end_of))
        };
        let Some([before, after]) = points else {
            // A run that has lost its solve has its verdict from that.
            let needs_residuals = self.old_ending != Ending::Solved && !is_solved_as_soon;
            return needs_residuals
                .then(|| Change::NoCommonIteration.finding(old.iterations, new.iterations));
        };
        if self.exceeds(after.residual, before.residual) && !is_solved_as_soon {
            // Where the clock stops a program that gives no count, its residual is chance.
            let is_chance = self.old_ending == Ending::CutByTime && is_uncounted(self.old);
            let change = if is_chance {
                Change::NoCount
            } else {
                Change::WorseResidual
            };
            Some(change.finding(before, after))
        } else if self.exceeds(before.residual, after.residual) {
            Some(Change::BetterResidual.finding(before, after))
        } else {
            None
        }
    }

    fn moved_velocities(&self) -> Option<Finding> {
        let (old, new) = (self.old, self.new);
        if !old.unique_velocities || !self.old_ending.has_answer() || !self.new_ending.has_answer()
        {
            return None;
        }
        let [before, after] = [old, new].map(|record| record.run.assessment.residual);
        // Two methods' iterates differ by as much as their errors. But the same residual at the same
        // iteration belongs to the same iterate.
        let is_same_iterate = old.run.iterations == new.run.iterations
            && (after - before).abs() <= SAME_RESIDUAL * before;
        let both_solved = self.old_ending == Ending::Solved && self.new_ending == Ending::Solved;
        let unexplained = if is_same_iterate || both_solved {
            0.0
        } else {
            before.max(after)
        };
        let usual = (VELOCITY_ERROR_PER_RESIDUAL * old.run.tolerance).max(LEAST_VELOCITY_CHANGE);
        let allowed = self
            .thresholds
            .velocities
            .unwrap_or(usual)
            .max(VELOCITY_ERROR_PER_RESIDUAL * unexplained);
        if !allowed.is_finite() {
            return None;
        }
        let Some(change) = fingerprint_distance(old, new) else {
            return Some(Change::NoFingerprint.finding(old.run.status, new.run.status));
        };
        let shown = || {
            (
                format!("within {}", scientific(allowed)),
                format!("{} of the load", scientific(change)),
            )
        };
        (change > allowed)
            .then(shown)
            .map(|(limit, found)| Change::MovedVelocities.finding(limit, found))
    }
}

/// The runs' residuals at the last iteration that both judged, if that is past the middle of the shorter.
fn last_in_common(old: &Run, new: &Run) -> Option<[Judged; 2]> {
    let earliest = old.iterations.min(new.iterations).div_ceil(2).max(1);
    for before in Judged::backwards(old).take_while(|point| point.iteration >= earliest) {
        if let Some(after) =
            Judged::backwards(new).find(|point| point.iteration == before.iteration)
        {
            return Some([before, after]);
        }
    }
    None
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
    Some(norm(&changes) / old.load_norm).filter(|distance| !distance.is_nan())
}
