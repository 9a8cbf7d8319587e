//! When to judge and what to record. Only iteration counts and residuals decide, never the clock.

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
            let remaining = if rate > 0.0 {
                (residual / tolerance).ln() / rate
            } else {
                f64::INFINITY
            };
            ((0.5 * remaining) as u64)
                .clamp(iteration / 100, iteration / 16)
                .max(1)
        }
    };
    iteration.saturating_add(step)
}

/// The history's next iteration: each at first, then about 20 to a decade, with every power of ten.
pub(super) fn next_point(cadence: Cadence, iteration: u64) -> u64 {
    let thinning = if cadence == Cadence::Sweeps { 8 } else { 32 };
    let next_decade =
        10_u64.saturating_pow(iteration.checked_ilog10().map_or(0, |digits| digits + 1));
    iteration
        .saturating_add((iteration / thinning).max(1))
        .min(next_decade)
}
