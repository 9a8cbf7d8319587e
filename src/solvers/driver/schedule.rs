//! When to judge and what to record. Only iteration counts and residuals decide, never the clock.

use crate::problems::real::{difference, norm};
use crate::solvers::Cadence;

/// With no tolerance to meet, sweeps are judged only to catch a divergence: here, then at each doubling.
const FIRST_WATCH: u64 = 128;

/// The iteration at which to judge next, from the last two (iteration, residual).
///
/// Sweeps aim half-way to where the residual's trend meets the tolerance, but at least 1% and at
/// most 6% further. A steadily converging run thus stops about 1% late.
pub(super) fn next_check(
    cadence: Cadence,
    tolerance: f64,
    earlier: (u64, f64),
    (iteration, residual): (u64, f64),
) -> u64 {
    let step = match cadence {
        Cadence::EveryIteration => 1,
        Cadence::AtEnd => u64::MAX,
        Cadence::Sweeps if tolerance == 0.0 => iteration.max(FIRST_WATCH),
        Cadence::Sweeps => {
            let rate = (earlier.1 / residual).ln() / (iteration - earlier.0) as f64;
            let remaining = if rate > 0.0 { (residual / tolerance).ln() / rate } else { f64::INFINITY };
            ((0.5 * remaining) as u64).clamp(iteration / 100, iteration / 16).max(1)
        }
    };
    iteration.saturating_add(step)
}

/// The history's next iteration: each at first, then about 20 to a decade, with every power of ten.
pub(super) fn next_point(cadence: Cadence, iteration: u64) -> u64 {
    let thinning = if cadence == Cadence::Sweeps { 8 } else { 32 };
    let next_decade = 10_u64.saturating_pow(iteration.checked_ilog10().map_or(0, |digits| digits + 1));
    iteration.saturating_add((iteration / thinning).max(1)).min(next_decade)
}

/// Detects impulses that no longer move. A residual that stands still is no proof: under a large
/// mass ratio it does so for thousands of sweeps while the impulses grow towards the answer.
#[derive(Default)]
pub(super) struct StallWatch {
    anchor: Option<(u64, Vec<f64>)>,
}

impl StallWatch {
    /// The iteration since which the impulses have moved by no more than rounding, if that is long.
    pub fn stalled_since(&mut self, iteration: u64, impulses: &[f64]) -> Option<u64> {
        if let Some((since, anchor)) = &self.anchor {
            if iteration - since < (iteration / 8).max(16) {
                return None;
            }
            if norm(&difference(impulses, anchor)) <= 64.0 * f64::EPSILON * norm(impulses) {
                return Some(*since);
            }
        }
        self.anchor = Some((iteration, impulses.to_vec()));
        None
    }
}
