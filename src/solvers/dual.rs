//! Forward differentiation in three variables, so that a contact law also gives its own Jacobian.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::problems::real::{Real, add, scale, sub};

/// A number with its gradient. Arithmetic on it applies the chain rule.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dual {
    pub value: f64,
    /// The derivative by each of the three variables.
    pub slope: [f64; 3],
}

impl Dual {
    /// The number of variables. A function of more is evaluated once for each so many.
    pub const VARIABLES: usize = 3;
    /// The Jacobian of the variables themselves.
    pub const IDENTITY: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

    /// A number that does not depend on the variables.
    #[inline(always)]
    pub fn fixed(value: f64) -> Self {
        Self {
            value,
            slope: [0.0; 3],
        }
    }

    /// The three variables, at these values.
    #[inline(always)]
    pub fn variables(values: [f64; 3]) -> [Self; 3] {
        Self::vector(values, Self::IDENTITY)
    }

    /// A vector with the rows of its Jacobian.
    #[inline(always)]
    pub fn vector(values: [f64; 3], jacobian: [[f64; 3]; 3]) -> [Self; 3] {
        std::array::from_fn(|row| Self {
            value: values[row],
            slope: jacobian[row],
        })
    }
}

impl Add for Dual {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            slope: add(self.slope, other.slope),
        }
    }
}

impl Sub for Dual {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            value: self.value - other.value,
            slope: sub(self.slope, other.slope),
        }
    }
}

impl Mul for Dual {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let by_first = scale(other.value, self.slope);
        let by_second = scale(self.value, other.slope);
        Self {
            value: self.value * other.value,
            slope: add(by_first, by_second),
        }
    }
}

impl Div for Dual {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let value = self.value / other.value;
        let numerator = sub(self.slope, scale(value, other.slope));
        Self {
            value,
            slope: scale(1.0 / other.value, numerator),
        }
    }
}

impl Neg for Dual {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self {
            value: -self.value,
            slope: scale(-1.0, self.slope),
        }
    }
}

/// Comparisons look at the values alone, so at a kink the slope is that of the branch taken. That
/// is an element of the generalised Jacobian, as semismooth Newton needs.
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
        let derivative = if value > 0.0 { 0.5 / value } else { 0.0 };
        Self {
            value,
            slope: scale(derivative, self.slope),
        }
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

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::{Dual, Real};
    use crate::problems::{Fit, FrictionModel, Law, Laws};

    #[test]
    fn each_operation_has_its_derivative() {
        let [x, y, z] = Dual::variables([3.0, 4.0, 16.0]);
        let cases = [
            (x + y, 7.0, [1.0, 1.0, 0.0]),
            (x - y, -1.0, [1.0, -1.0, 0.0]),
            (x * y, 12.0, [4.0, 3.0, 0.0]),
            (x / y, 0.75, [0.25, -0.1875, 0.0]),
            (-x, -3.0, [-1.0, 0.0, 0.0]),
            (z.sqrt(), 4.0, [0.0, 0.0, 0.125]),
            ((x - x.constant(3.0)).sqrt(), 0.0, [0.0; 3]),
            ((x - y).positive_part(), 0.0, [0.0; 3]),
        ];
        for (found, value, slope) in cases {
            assert_eq!(found.value, value);
            assert_eq!(found.slope, slope);
        }
    }

    #[test]
    fn the_natural_maps_jacobian_matches_central_differences() {
        const STEP: f64 = 1e-7;
        const MU: f64 = 0.6;
        let mut generator = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let pyramid = FrictionModel::pyramid(Law::Coulomb, 5, Fit::Outer).unwrap();
        for model in [FrictionModel::COULOMB, FrictionModel::RELAXED, pyramid].repeat(100) {
            let laws = Laws::new(model);
            let law = laws.of_contact();
            let impulse: [f64; 3] = std::array::from_fn(|_| generator.random_range(-1.0..1.0));
            let velocity: [f64; 3] = std::array::from_fn(|_| generator.random_range(-1.0..1.0));
            let moved = |column: usize, step: f64| {
                let mut moved = velocity;
                moved[column] += step;
                law.natural_map(impulse, moved, MU).error
            };
            let variables = Dual::variables(velocity);
            let map = law.natural_map(impulse.map(Dual::fixed), variables, Dual::fixed(MU));
            for (row, found) in map.error.iter().enumerate() {
                for column in 0..3 {
                    let change = moved(column, STEP)[row] - moved(column, -STEP)[row];
                    let error = found.slope[column] - change / (2.0 * STEP);
                    assert!(error.abs() < 1e-6, "{model}");
                }
            }
        }
    }
}
