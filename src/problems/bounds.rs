//! The interval of a bounded row's impulse.

use super::real::Real;

/// lower ≤ γ ≤ upper, with u ≥ 0 at the lower bound, u ≤ 0 at the upper and u = 0 between.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least impulse; −∞ if there is none.
    pub lower: f64,
    /// The largest impulse; ∞ if there is none.
    pub upper: f64,
}

impl Bounds {
    /// Those of a bilateral row.
    pub(crate) const NONE: Self = Self {
        lower: f64::NEG_INFINITY,
        upper: f64::INFINITY,
    };
    /// Those of a unilateral row.
    pub(crate) const NOT_NEGATIVE: Self = Self {
        lower: 0.0,
        upper: f64::INFINITY,
    };

    /// The bounds of `factor`·γ, for a positive factor.
    #[inline(always)]
    pub(crate) fn times(self, factor: f64) -> Self {
        Self {
            lower: self.lower * factor,
            upper: self.upper * factor,
        }
    }

    /// The nearest impulse within the bounds.
    #[inline(always)]
    pub(crate) fn nearest(self, impulse: f64) -> f64 {
        clamp(impulse, self.lower, self.upper)
    }

    /// The directions in which the impulse can grow for ever.
    pub(crate) fn recession_cone(self) -> Self {
        let open_side = |bound: f64| if bound.is_finite() { 0.0 } else { bound };
        Self {
            lower: open_side(self.lower),
            upper: open_side(self.upper),
        }
    }
}

/// The nearest number from `lower` to `upper`. NaN stays NaN.
#[inline(always)]
pub(crate) fn clamp<R: Real>(value: R, lower: R, upper: R) -> R {
    let at_most_upper = R::pick(upper.below(value), upper, value);
    R::pick(value.below(lower), lower, at_most_upper)
}
