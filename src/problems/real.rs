//! Arithmetic on numbers and on the three rows of a block.
//!
//! [`Real`] is what the contact laws need, so that each is written once for plain numbers, SIMD
//! lanes and dual numbers.
//!
//! There is no fused multiply-add: every lane width and every processor rounds alike.

use std::ops::{Add, Div, Mul, Neg, Sub};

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

/// One number, plain or dual, so that a computation may branch and iterate on it.
pub(crate) trait Scalar: Real<Mask = bool> {
    #[inline(always)]
    fn magnitude(self) -> Self {
        Self::pick(self.below(self.constant(0.0)), -self, self)
    }

    /// The product with a number that depends on nothing.
    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        self * self.constant(factor)
    }

    #[inline(always)]
    fn is_positive(self) -> bool {
        self.constant(0.0).below(self)
    }
}

impl<R: Real<Mask = bool>> Scalar for R {}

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
pub(crate) fn componentwise<R: Real>(a: [R; 3], b: [R; 3]) -> [R; 3] {
    [a[0] * b[0], a[1] * b[1], a[2] * b[2]]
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
