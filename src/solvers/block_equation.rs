//! One block's law as an equation F(γ, u) = 0, for semismooth Newton.
//!
//! `nsgs` solves it block by block, and `newton` for all blocks at once. F is generic over its
//! numbers, so dual numbers give its Jacobian.

use nalgebra::{DMatrix, DVector};

use super::dual::Dual;
use crate::problems::real::{Real, Scalar, sub};
use crate::problems::{BlockLaw, BlockVector, SetLaw};

/// The function of Alart & Curnier (1991), which is zero exactly where Coulomb's law holds:
///
/// ```text
/// F_n = γ_n − p,     F_T = γ_T − Π(γ_T − ρ_T u_T),     p = max(0, γ_n − ρ_n u_n),
/// ```
///
/// where Π projects on the disc or the polygon of size μp.
#[derive(Clone, Copy)]
pub(super) struct AlartCurnier<'a> {
    /// A contact's, under Coulomb's law.
    pub law: BlockLaw<'a>,
    pub mu: f64,
    /// ρ_n > 0, which turns a velocity into an impulse.
    pub normal_rho: f64,
    /// ρ_T > 0.
    pub tangent_rho: f64,
}

impl AlartCurnier<'_> {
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
        let size = pressure * constant(self.mu);
        let friction = self.law.project_on_section([trial[1], trial[2]], size);
        sub(impulse, [pressure, friction[0], friction[1]])
    }
}

/// An F(γ, u) that is zero exactly where one block's law holds.
#[derive(Clone, Copy)]
pub(super) enum BlockEquation<'a> {
    AlartCurnier(AlartCurnier<'a>),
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
/// Alart and Curnier's function under Coulomb's law and the natural map under the relaxed one.
#[derive(Clone, Copy)]
pub(super) struct SetEquation<'a>(pub SetLaw<'a>);

impl SetEquation<'_> {
    /// F(γ, u).
    pub fn at<R: Scalar>(self, impulse: &[R], velocity: &[R]) -> BlockVector<R> {
        self.0.alart_curnier(impulse, velocity)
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

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;
    use crate::problems::{
        BlockList, Bounds, Constraint, Fit, FrictionModel, Law, Laws, Problem, SparseMatrix,
    };

    const STEP: f64 = 1e-7;
    const TRIALS: usize = 100;

    fn contact(sets: &[&[f64]]) -> Problem {
        let mut blocks = BlockList::new();
        blocks.push_contact(sets);
        let rows = blocks.rows();
        let identity = SparseMatrix::diagonal(&vec![1.0; rows]);
        Problem::assembled_from(blocks, identity, vec![0.0; rows]).unwrap()
    }

    /// Under the relaxed law F is γ − Π_K(γ − u), so this covers each projection's own derivative.
    #[test]
    fn the_derivative_on_friction_sets_matches_central_differences() {
        let problems = [
            contact(&[&[0.8, 0.3]]),
            contact(&[&[0.7, 0.7, 0.1]]),
            contact(&[&[1.0, 0.6, 0.05, 0.2, 0.0]]),
            contact(&[&[0.5, 0.5], &[0.1, 0.1]]),
            contact(&[&[0.9, 0.4], &[0.3], &[0.2, 0.05, 0.6]]),
        ];
        let mut models = vec![FrictionModel::COULOMB, FrictionModel::RELAXED];
        models.push(FrictionModel::pyramid(Law::Coulomb, 5, Fit::Outer).unwrap());
        models.push(FrictionModel::pyramid(Law::Relaxed, 4, Fit::Inner).unwrap());
        let mut random = Pcg64Mcg::seed_from_u64(1);
        for problem in &problems {
            for &model in models.iter().cycle().take(models.len() * TRIALS) {
                let laws = Laws::new(model);
                let Constraint::Sets(sets) = laws.constraint(&problem.part(0)) else {
                    panic!("the contact has friction sets");
                };
                let error =
                    derivative_error(SetEquation(sets.given()), problem.rows(), &mut random);
                assert!(
                    error < 1e-6,
                    "{model}, {:?}: {error}",
                    problem.friction_sets(0)
                );
            }
        }
    }

    /// At a random point, along random directions. A high pressure makes some sets stick.
    fn derivative_error(equation: SetEquation<'_>, rows: usize, random: &mut Pcg64Mcg) -> f64 {
        let mut entry = |_: usize, _: usize| random.random_range(-1.0..1.0);
        let mut impulse = DVector::from_fn(rows, &mut entry);
        impulse[0] *= 10.0;
        let velocity = DVector::from_fn(rows, &mut entry);
        let impulse_rates = DMatrix::from_fn(rows, rows, &mut entry);
        let velocity_rates = DMatrix::from_fn(rows, rows, &mut entry);
        let mut error = equation.derivative(&impulse, &velocity, &impulse_rates, &velocity_rates);
        for column in 0..rows {
            let at = |step: f64| {
                let impulse = &impulse + impulse_rates.column(column) * step;
                let velocity = &velocity + velocity_rates.column(column) * step;
                DVector::from_column_slice(&equation.at(impulse.as_slice(), velocity.as_slice()))
            };
            let mut slopes = error.column_mut(column);
            slopes -= (at(STEP) - at(-STEP)) / (2.0 * STEP);
        }
        error.amax()
    }

    #[test]
    fn the_derivative_on_bounds_matches_central_differences() {
        let mut random = Pcg64Mcg::seed_from_u64(2);
        for upper in [0.4, f64::INFINITY].repeat(TRIALS) {
            let law = BlockLaw::Bounded(Bounds { lower: -0.3, upper });
            let z = random.random_range(-1.0..1.0);
            let at = |z: f64| law.project([z, 0.0, 0.0], 0.0).point[0];
            let found = law.project(Dual::variables([z, 0.0, 0.0]), Dual::fixed(0.0));
            let expected = (at(z + STEP) - at(z - STEP)) / (2.0 * STEP);
            assert!((found.point[0].slope[0] - expected).abs() < 1e-6);
        }
    }
}
