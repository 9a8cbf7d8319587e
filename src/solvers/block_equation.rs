//! One block's law as an equation F(γ, u) = 0, for semismooth Newton.
//!
//! `nsgs` solves it block by block, and `newton` for all blocks at once. F is generic over its
//! numbers, so dual numbers give its Jacobian.

use nalgebra::{DMatrix, DVector};

use super::dual::Dual;
use crate::problems::real::{Real, Scalar, sub, tangential_norm};
use crate::problems::{BlockLaw, BlockVector, SetLaw};

/// The function of Alart & Curnier (1991), which is zero exactly where Coulomb's law holds:
///
/// ```text
/// F_n = γ_n − p,     F_T = γ_T − Π_{disc(μp)}(γ_T − ρ_T u_T),     p = max(0, γ_n − ρ_n u_n).
/// ```
#[derive(Clone, Copy)]
pub(super) struct AlartCurnier {
    pub mu: f64,
    /// ρ_n > 0, which turns a velocity into an impulse.
    pub normal_rho: f64,
    /// ρ_T > 0.
    pub tangent_rho: f64,
}

impl AlartCurnier {
    /// Whether it states this law: Coulomb's, on a round cone or in the plane. The others take the
    /// natural map.
    #[inline(always)]
    pub fn applies_to(law: BlockLaw<'_>) -> bool {
        law.is_coulomb() && law.pyramid().is_none()
    }

    /// F(γ, u).
    #[inline(always)]
    fn at<R: Real>(self, impulse: [R; 3], velocity: [R; 3]) -> [R; 3] {
        let constant = |value: f64| impulse[0].constant(value);
        let step = [
            velocity[0] * constant(self.normal_rho),
            velocity[1] * constant(self.tangent_rho),
            velocity[2] * constant(self.tangent_rho),
        ];
        let trial = sub(impulse, step);
        let pressure = trial[0].positive_part();
        let radius = pressure * constant(self.mu);
        let friction = tangential_norm(trial);
        let shrink = R::pick(radius.below(friction), radius / friction, constant(1.0));
        sub(impulse, [pressure, shrink * trial[1], shrink * trial[2]])
    }
}

/// An F(γ, u) that is zero exactly where one block's law holds.
#[derive(Clone, Copy)]
pub(super) enum BlockEquation<'a> {
    AlartCurnier(AlartCurnier),
    NaturalMap { law: BlockLaw<'a>, mu: f64 },
}

impl BlockEquation<'_> {
    /// F(γ, u).
    #[inline(always)]
    pub fn at<R: Real>(self, impulse: [R; 3], velocity: [R; 3]) -> [R; 3] {
        match self {
            Self::AlartCurnier(function) => function.at(impulse, velocity),
            Self::NaturalMap { law, mu } => {
                let mu = impulse[0].constant(mu);
                law.natural_map(impulse, velocity, mu).error
            }
        }
    }
}

/// The F of a contact with friction sets, in coordinates where ρ = 1. As for a plain contact, it is
/// Alart and Curnier's function on round sets and the natural map on a pyramid.
#[derive(Clone, Copy)]
pub(super) struct SetEquation<'a>(pub SetLaw<'a>);

impl SetEquation<'_> {
    /// F(γ, u).
    pub fn at<R: Scalar>(self, impulse: &[R], velocity: &[R]) -> BlockVector<R> {
        if self.0.pyramid().is_some() {
            self.0.natural_map(impulse, velocity)
        } else {
            self.0.alart_curnier(impulse, velocity)
        }
    }

    /// The derivative of F(γ + Px, u + Qx) by x, at x = 0.
    pub fn derivative(
        self,
        impulse: &DVector<f64>,
        velocity: &DVector<f64>,
        impulse_rates: &DMatrix<f64>,
        velocity_rates: &DMatrix<f64>,
    ) -> DMatrix<f64> {
        let size = impulse.len();
        let mut derivative = DMatrix::zeros(size, size);
        for first in (0..size).step_by(Dual::VARIABLES) {
            let error = self.at(
                &moving(impulse, impulse_rates, first),
                &moving(velocity, velocity_rates, first),
            );
            for (row, entry) in error.iter().enumerate() {
                for (column, slope) in (first..size).zip(entry.slope) {
                    derivative[(row, column)] = slope;
                }
            }
        }
        derivative
    }
}

/// A vector whose slopes are the columns of `rates` from `first` on.
fn moving(values: &DVector<f64>, rates: &DMatrix<f64>, first: usize) -> BlockVector<Dual> {
    let mut vector = BlockVector::new();
    for (row, &value) in values.iter().enumerate() {
        let rate = |variable: usize| rates.get((row, first + variable)).copied().unwrap_or(0.0);
        let slope = std::array::from_fn(rate);
        vector.push(Dual { value, slope });
    }
    vector
}
