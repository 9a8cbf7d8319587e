//! Arithmetic on numbers and vectors.
//!
//! [`Real`] is what the contact laws need, so that each is written once for plain numbers, SIMD
//! lanes and dual numbers. The functions on slices serve vectors of a whole problem.
//!
//! There is no fused multiply-add: every lane width and every processor rounds alike.

use std::ops::{Add, Div, Mul, Neg, Range, Sub};

/// A sum of squares in this range has lost nothing that matters to overflow or underflow.
const SAFE_SQUARES: Range<f64> = 1e-280..1e280;
/// Powers of two up to this exponent, and their reciprocals, are normal doubles.
const LARGEST_EXPONENT: f64 = 1000.0;

/// A real number, or several of them side by side.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// One truth value for each number.
    type Mask: Copy;

    /// `value` in the shape of `self`, which carries the proof that its instructions exist.
    fn constant(self, value: f64) -> Self;
    fn sqrt(self) -> Self;
    /// x < y.
    fn below(self, other: Self) -> Self::Mask;
    /// x ≤ y.
    fn at_most(self, other: Self) -> Self::Mask;
    fn both(first: Self::Mask, second: Self::Mask) -> Self::Mask;
    /// Whether to skip work that matters only where the mask is false. It may always say no.
    fn shortcut(mask: Self::Mask) -> bool;
    fn pick(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;

    /// True for each number, in the shape of `self`, which must not be NaN.
    #[inline(always)]
    fn true_mask(self) -> Self::Mask {
        self.at_most(self)
    }

    /// max(x, 0). NaN stays NaN, so that a diverged solve cannot come back to life.
    #[inline(always)]
    fn positive_part(self) -> Self {
        let zero = self.constant(0.0);
        Self::pick(self.below(zero), zero, self)
    }
}

impl Real for f64 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }
    #[inline(always)]
    fn below(self, other: Self) -> bool {
        self < other
    }
    #[inline(always)]
    fn at_most(self, other: Self) -> bool {
        self <= other
    }
    #[inline(always)]
    fn both(first: bool, second: bool) -> bool {
        first & second
    }
    #[inline(always)]
    fn shortcut(mask: bool) -> bool {
        mask
    }
    #[inline(always)]
    fn pick(mask: bool, if_true: Self, if_false: Self) -> Self {
        if mask { if_true } else { if_false }
    }
}

// These helpers spell out their three components: a closure would not inherit the SIMD features
// of the kernel that it is inlined into.

#[inline(always)]
pub(crate) fn dot<R: Real>(a: [R; 3], b: [R; 3]) -> R {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(crate) fn cross<R: Real>(a: [R; 3], b: [R; 3]) -> [R; 3] {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

#[inline(always)]
pub(crate) fn add<R: Real>(a: [R; 3], b: [R; 3]) -> [R; 3] {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub(crate) fn sub<R: Real>(a: [R; 3], b: [R; 3]) -> [R; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(crate) fn scale<R: Real>(factor: R, a: [R; 3]) -> [R; 3] {
    [factor * a[0], factor * a[1], factor * a[2]]
}

#[inline(always)]
pub(crate) fn pick3<R: Real>(mask: R::Mask, a: [R; 3], b: [R; 3]) -> [R; 3] {
    [
        R::pick(mask, a[0], b[0]),
        R::pick(mask, a[1], b[1]),
        R::pick(mask, a[2], b[2]),
    ]
}

/// ‖z_T‖ of a vector ordered normal, tangent 1, tangent 2.
#[inline(always)]
pub(crate) fn tangential_norm<R: Real>(z: [R; 3]) -> R {
    (z[1] * z[1] + z[2] * z[2]).sqrt()
}

/// The largest magnitude in a vector; NaN if it holds one.
pub(crate) fn max_abs(values: &[f64]) -> f64 {
    // The bits of a non-negative double order as it does, with NaN above infinity.
    let largest = values.iter().map(|value| value.abs().to_bits()).max();
    f64::from_bits(largest.unwrap_or(0))
}

/// A power of two that brings `size` near 1. Multiplying by it is exact.
pub(crate) fn unit_scale(size: f64) -> f64 {
    if size > 0.0 && size.is_finite() {
        let exponent = size.log2().clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT) as i32;
        2.0_f64.powi(-exponent)
    } else {
        1.0
    }
}

/// The Euclidean norm, free of overflow and underflow in the squares.
pub(crate) fn norm(values: &[f64]) -> f64 {
    let square = inner(values, values);
    if SAFE_SQUARES.contains(&square) {
        return square.sqrt();
    }
    let factor = unit_scale(max_abs(values));
    let mut scaled_square = 0.0;
    for value in values {
        scaled_square += (value * factor).powi(2);
    }
    scaled_square.sqrt() / factor
}

/// a − b.
pub(crate) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// a ← a + b.
pub(super) fn add_to(sum: &mut [f64], addend: &[f64]) {
    for (sum, addend) in sum.iter_mut().zip(addend) {
        *sum += addend;
    }
}

/// aᵀb.
pub(crate) fn inner(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}
