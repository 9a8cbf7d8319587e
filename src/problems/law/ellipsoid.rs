//! Friction sets that are ellipsoids, Σ_j (γ_j/μ_j)² ≤ γ_n², and the cone that they make together.
//!
//! The nearest point to z of one set's section at the height t is
//!
//!   p_j = μ_j t q_j,   q_j = μ_j z_j/(μ_j² t + s),
//!
//! with the least s ≥ 0 for which ‖q‖ ≤ 1. The nearest point of the cone has the height at which
//!
//!   t = z_n + Σ_sets s(t).
//!
//! 1/‖q‖ is concave in s, and s is convex in t. Newton's method therefore climbs to each of the two
//! roots from below and never overshoots (as in Moré & Sorensen 1983). On round sets both
//! functions are piecewise linear, and it ends at the closed form.
//!
//! Each iteration ends with a step from the root, which gives dual numbers the root's derivative.

use crate::problems::FrictionSets;
use crate::problems::real::Scalar;

/// An iteration has converged when its equation holds to this share of its terms: a few roundings.
const ROOT_TOLERANCE: f64 = 8.0 * f64::EPSILON;
/// Ends an iteration on numbers that are not finite. `set_tests.rs` checks that it is enough for
/// coefficients from 10⁻⁸ to 10⁴.
const MOST_STEPS: usize = 100;

/// One set's s at some height.
struct SectionMultiplier<R> {
    /// s. It is 0 if z lies in the section.
    value: R,
    /// −ds/dt.
    fall: R,
}

/// Sums over the rows of a set, with the denominators d_j = μ_j² t + s.
struct SecularSums<R> {
    /// ‖q‖².
    square: R,
    /// Σ q_j²/d_j, which is −½ ∂‖q‖²/∂s.
    by_multiplier: R,
    /// Σ μ_j² q_j²/d_j, which is −½ ∂‖q‖²/∂t.
    by_height: R,
}

impl<R: Scalar> SecularSums<R> {
    fn at(z: &[R], coefficients: &[f64], height: R, multiplier: R) -> Self {
        let zero = height.constant(0.0);
        let mut sums = Self {
            square: zero,
            by_multiplier: zero,
            by_height: zero,
        };
        for (&part, &mu) in z.iter().zip(coefficients) {
            let denominator = height.times(mu * mu) + multiplier;
            if denominator.is_positive() {
                let q = part.times(mu) / denominator;
                let rate = q * q / denominator;
                sums.square = sums.square + q * q;
                sums.by_multiplier = sums.by_multiplier + rate;
                sums.by_height = sums.by_height + rate.times(mu * mu);
            }
        }
        sums
    }
}

impl<R: Scalar> SectionMultiplier<R> {
    fn of(z: &[R], coefficients: &[f64], height: R) -> Self {
        let zero = height.constant(0.0);
        // The least s for which every |q_j| ≤ 1.
        let mut value = zero;
        for (&part, &mu) in z.iter().zip(coefficients) {
            let needed = (part.magnitude() - height.times(mu)).times(mu);
            value = R::pick(value.below(needed), needed, value);
        }
        let mut fall = zero;
        for _ in 0..MOST_STEPS {
            let sums = SecularSums::at(z, coefficients, height, value);
            let excess = sums.square.sqrt() - height.constant(1.0);
            if !value.is_positive() && !excess.is_positive() {
                return Self {
                    value: zero,
                    fall: zero,
                };
            }
            value = (value + excess * sums.square / sums.by_multiplier).positive_part();
            fall = sums.by_height / sums.by_multiplier;
            if !height.constant(ROOT_TOLERANCE).below(excess) {
                break;
            }
        }
        Self { value, fall }
    }
}

/// Replaces one set's rows by the nearest point of its section at this height. Returns whether
/// the rows that have friction lay in it, and so keep their bits.
pub(super) fn project_on_section<R: Scalar>(z: &mut [R], coefficients: &[f64], height: R) -> bool {
    let multiplier = SectionMultiplier::of(z, coefficients, height).value;
    let is_inside = !multiplier.is_positive();
    for (part, &mu) in z.iter_mut().zip(coefficients) {
        if mu == 0.0 || !height.is_positive() {
            *part = part.times(0.0);
        } else if !is_inside {
            let q = part.times(mu) / (height.times(mu * mu) + multiplier);
            *part = height.times(mu) * q;
        }
    }
    is_inside && height.is_positive()
}

/// Replaces z by Π_K(z). Returns whether the rows that have friction lay in K, and so keep their
/// bits.
pub(super) fn project<R: Scalar>(z: &mut [R], sets: &FrictionSets) -> bool {
    let height = height_of_nearest(z, sets);
    let mut is_inside = height.at_most(z[0]);
    z[0] = height;
    for rows in sets.spans() {
        let coefficients = &sets.coefficients()[rows.clone()];
        is_inside &= project_on_section(&mut z[rows], coefficients, height);
    }
    is_inside
}

/// The normal part t of Π_K(z).
fn height_of_nearest<R: Scalar>(z: &[R], sets: &FrictionSets) -> R {
    let zero = z[0].constant(0.0);
    let mut height = z[0].positive_part();
    for _ in 0..MOST_STEPS {
        let mut lift = zero;
        let mut slope = zero.constant(1.0);
        for rows in sets.spans() {
            let coefficients = &sets.coefficients()[rows.clone()];
            let multiplier = SectionMultiplier::of(&z[rows], coefficients, height);
            lift = lift + multiplier.value;
            slope = slope + multiplier.fall;
        }
        let defect = z[0] - height + lift;
        // Only rounding carries the height past the root, and the slope there may be another.
        if defect.below(zero) {
            break;
        }
        let has_converged = !(height + lift).times(ROOT_TOLERANCE).below(defect);
        let step = defect / slope;
        height = height + step;
        // With a huge μ the defect is steep, and a step can be lost in the height's rounding.
        if has_converged || !height.times(ROOT_TOLERANCE).below(step) {
            break;
        }
    }
    height
}

/// ‖μ∘u‖ of one set: the most that its friction at a unit pressure can do against u.
pub(super) fn support<R: Scalar>(velocity: &[R], coefficients: &[f64]) -> R {
    let mut square = velocity[0].constant(0.0);
    for (&part, &mu) in velocity.iter().zip(coefficients) {
        square = square + part.times(mu) * part.times(mu);
    }
    square.sqrt()
}
