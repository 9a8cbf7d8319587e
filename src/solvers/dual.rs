//! Forward differentiation in three variables, so that a contact law also gives its own Jacobian.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::problems::real::{Real, add, scale, sub};

#[derive(Clone, Copy, Debug)]
pub(super) struct Dual {
    pub value: f64,
    pub slope: [f64; 3],
}

impl Dual {
    pub const IDENTITY: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

    #[inline(always)]
    pub fn fixed(value: f64) -> Self {
        Self { value, slope: [0.0; 3] }
    }

    /// A vector with the rows of its Jacobian.
    #[inline(always)]
    pub fn vector(values: [f64; 3], jacobian: [[f64; 3]; 3]) -> [Self; 3] {
        std::array::from_fn(|row| Self { value: values[row], slope: jacobian[row] })
    }
}

impl Add for Dual {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { value: self.value + other.value, slope: add(self.slope, other.slope) }
    }
}

impl Sub for Dual {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { value: self.value - other.value, slope: sub(self.slope, other.slope) }
    }
}

impl Mul for Dual {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            value: self.value * other.value,
            slope: add(scale(other.value, self.slope), scale(self.value, other.slope)),
        }
    }
}

impl Div for Dual {
    type Output = Self;
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let (value, inverse) = (self.value / other.value, 1.0 / other.value);
        Self { value, slope: scale(inverse, sub(self.slope, scale(value, other.slope))) }
    }
}

impl Neg for Dual {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { value: -self.value, slope: scale(-1.0, self.slope) }
    }
}

impl Real for Dual {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::fixed(value)
    }
    /// Roots are only taken of squared norms, for which zero is a subgradient at the origin.
    #[inline(always)]
    fn sqrt(self) -> Self {
        let value = self.value.sqrt();
        Self { value, slope: scale(if value > 0.0 { 0.5 / value } else { 0.0 }, self.slope) }
    }
    #[inline(always)]
    fn below(self, other: Self) -> bool {
        self.value < other.value
    }
    #[inline(always)]
    fn at_most(self, other: Self) -> bool {
        self.value <= other.value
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
