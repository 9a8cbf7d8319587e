//! The minimum of a convex cost along a line, by Newton's method on its slope within a bracket.

use super::contact::LineDerivatives;

/// The search ends when the slope is this share of the first. A closer search saves no steps.
const SLOPE_LEFT: f64 = 1e-3;
/// It also ends after this many points, which only rounding can make it need.
const MOST_POINTS: usize = 60;

/// The α > 0 at which the slope vanishes. It is `first_slope` < 0 at α = 0, and the search starts
/// from `first_trial`.
pub(super) fn minimum(
    first_slope: f64,
    first_trial: f64,
    derivatives_at: impl Fn(f64) -> LineDerivatives,
) -> f64 {
    let mut below = 0.0;
    let mut above = f64::INFINITY;
    let mut alpha = first_trial;
    for _ in 0..MOST_POINTS {
        let LineDerivatives { slope, curvature } = derivatives_at(alpha);
        if slope.abs() <= -SLOPE_LEFT * first_slope {
            return alpha;
        }
        if slope < 0.0 {
            below = alpha;
        } else {
            above = alpha;
        }
        let newton = alpha - slope / curvature;
        if newton == alpha {
            return alpha;
        }
        let is_bracketed = below < newton && newton < above;
        alpha = if is_bracketed {
            newton
        } else {
            below.midpoint(above)
        };
    }
    // The cost falls all the way to here.
    below
}
