//! Gives way to plain sweeps where momentum would do worse than they do.
//!
//! - The first sweeps are plain, for as long as each cuts the step well. Momentum only overshoots
//!   on such a problem.
//! - After that the run is cut into periods. If momentum restarts in a period and yet the step sets
//!   no record, the next period is plain. Periods grow with the run, so plain sweeps that converge
//!   get as long as they need.
//!
//! A period without restarts is no failure. Under a large mass ratio the step stands still while
//! the impulses grow, and only momentum gets them there.

use super::step::StepReport;

/// The first sweeps are plain while each leaves at most this share of the squared step.
const QUICK_FALL: f64 = 0.5;
/// A squared step is a record if it is below this share of the last record.
const RECORD_SHARE: f64 = 0.9;
/// A period has this many steps at least, which is a few restarts on a pile.
const SHORTEST_PERIOD: u64 = 256;
/// It is otherwise the steps so far divided by this.
const STEPS_DONE_PER_PERIOD_STEP: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Regime {
    FirstSweeps,
    Momentum,
    Plain,
}

pub(super) struct Safeguard {
    regime: Regime,
    /// The squared step of the last record.
    record: f64,
    period_end: u64,
    has_record_in_period: bool,
    has_restart_in_period: bool,
    /// The periods that were plain.
    plain_periods: u32,
}

impl Default for Safeguard {
    fn default() -> Self {
        Self {
            regime: Regime::FirstSweeps,
            record: f64::INFINITY,
            period_end: SHORTEST_PERIOD,
            has_record_in_period: false,
            has_restart_in_period: false,
            plain_periods: 0,
        }
    }
}

impl Safeguard {
    pub fn allows_momentum(&self) -> bool {
        self.regime == Regime::Momentum
    }

    /// Takes a measured step, after so many steps in all.
    pub fn observe(&mut self, report: StepReport, steps: u64) {
        let falls_quickly = report.square <= QUICK_FALL * self.record;
        if self.regime == Regime::FirstSweeps && !falls_quickly {
            self.regime = Regime::Momentum;
        }
        if report.square < RECORD_SHARE * self.record {
            self.record = report.square;
            self.has_record_in_period = true;
        }
        self.has_restart_in_period |= report.restarts;
        if steps >= self.period_end {
            self.begin_period(steps);
        }
    }

    fn begin_period(&mut self, steps: u64) {
        let has_failed = self.has_restart_in_period && !self.has_record_in_period;
        if self.regime == Regime::Momentum && has_failed {
            self.regime = Regime::Plain;
            self.plain_periods += 1;
        } else {
            self.regime = Regime::Momentum;
        }
        self.period_end = steps + SHORTEST_PERIOD.max(steps / STEPS_DONE_PER_PERIOD_STEP);
        self.has_record_in_period = false;
        self.has_restart_in_period = false;
    }

    /// What a reader of the result should know.
    pub fn note(&self) -> Option<String> {
        plain_periods_note(self.plain_periods)
    }
}

pub(in crate::solvers) fn plain_periods_note(periods: u32) -> Option<String> {
    (periods > 0)
        .then(|| format!("periods of plain sweeps, where momentum gained nothing: {periods}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The steps, of the first 2,000, after which momentum is not allowed.
    fn plain_steps(square_at: impl Fn(u64) -> f64, restarts: bool) -> Vec<u64> {
        let mut safeguard = Safeguard::default();
        let is_plain_after = |&step: &u64| {
            let square = square_at(step);
            safeguard.observe(StepReport { square, restarts }, step);
            !safeguard.allows_momentum()
        };
        (1..=2000).filter(is_plain_after).collect()
    }

    #[test]
    fn momentum_waits_while_plain_sweeps_are_quick() {
        let quick_then_slow =
            |step: u64| 0.25_f64.powi(step.min(5) as i32) * 0.99_f64.powi(step as i32);
        assert_eq!(plain_steps(quick_then_slow, true), [1, 2, 3, 4, 5]);
    }

    #[test]
    fn restarts_that_gain_nothing_bring_ever_longer_plain_periods_and_a_plateau_does_not() {
        let periods = [1..2, 512..768, 1152..1728];
        assert_eq!(
            plain_steps(|_| 1.0, true),
            periods.into_iter().flatten().collect::<Vec<_>>()
        );
        assert_eq!(plain_steps(|_| 1.0, false), [1]);
    }
}
