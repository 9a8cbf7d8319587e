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
        Self {
            value,
            slope: [0.0; 3],
        }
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
        Self {
            value: self.value * other.value,
            slope: add(
                scale(other.value, self.slope),
                scale(self.value, other.slope),
            ),
        }
    }
}

impl Div for Dual {
    type Output = Self;
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let (value, inverse) = (self.value / other.value, 1.0 / other.value);
        Self {
            value,
            slope: scale(inverse, sub(self.slope, scale(value, other.slope))),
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
        Self {
            value,
            slope: scale(if value > 0.0 { 0.5 / value } else { 0.0 }, self.slope),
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
    use crate::problems::friction::Friction;
    use crate::problems::{Block, Fit, FrictionModel, Law};

    #[test]
    fn each_operation_has_its_derivative() {
        let [x, y, z] = Dual::vector([3.0, 4.0, 16.0], Dual::IDENTITY);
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
            assert_eq!((found.value, found.slope), (value, slope));
        }
    }

    #[test]
    fn the_natural_maps_jacobian_matches_central_differences() {
        const STEP: f64 = 1e-7;
        let mut generator = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        let pyramid = FrictionModel::pyramid(Law::Coulomb, 5, Fit::Outer).unwrap();
        for model in [FrictionModel::COULOMB, FrictionModel::RELAXED, pyramid].repeat(100) {
            let friction = Friction::new(model);
            let law = friction.law_of(Block::Contact(0.6));
            let [impulse, velocity] =
                [(); 2].map(|()| [(); 3].map(|()| generator.random_range(-1.0..1.0)));
            let (found, _) = law.natural_map(
                impulse.map(Dual::fixed),
                Dual::vector(velocity, Dual::IDENTITY),
                Dual::fixed(0.6),
            );
            for column in 0..3 {
                let [ahead, behind] = [STEP, -STEP].map(|step| {
                    let mut moved = velocity;
                    moved[column] += step;
                    law.natural_map(impulse, moved, 0.6).0
                });
                for row in 0..3 {
                    assert!(
                        (found[row].slope[column] - (ahead[row] - behind[row]) / (2.0 * STEP))
                            .abs()
                            < 1e-6,
                        "{model}"
                    );
                }
            }
        }
    }
}
