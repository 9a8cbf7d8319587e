//! The factors of A + BÑC, and solves with them.

use std::rc::Rc;

use nalgebra::Matrix3;

use super::coefficients::BlockCoefficients;
use super::frontal::FrontalLu;
use super::padded::PaddedVector;
use super::scaled::{ScaledProblem, SystemForm};

/// The most rounds of iterative refinement. Each costs a solve and a product with Ñ.
const MOST_REFINEMENTS: u32 = 3;
/// A round of refinement that leaves more than this share of the residual has met the factors' own
/// error, and is discarded.
const LEAST_REFINEMENT: f64 = 0.5;

/// The system that was last given to [`Self::factor`]. Its memory serves for the next one.
pub(crate) struct Factorization<'a> {
    scaled: Rc<ScaledProblem<'a>>,
    pub(super) coefficients: Vec<BlockCoefficients>,
    /// The blocks of A⁻¹, which only the form on the bodies needs.
    inverses: Vec<Matrix3<f64>>,
    pub(super) factors: FrontalLu,
}

impl<'a> Factorization<'a> {
    /// It holds no system until [`Self::factor`] is called.
    pub fn new(scaled: &Rc<ScaledProblem<'a>>) -> Self {
        Self {
            scaled: Rc::clone(scaled),
            coefficients: Vec::new(),
            inverses: Vec::new(),
            factors: FrontalLu::new(scaled.form.tree()),
        }
    }

    /// Factors A + BÑC. If that is singular, or the run is cancelled, solutions are not finite.
    pub fn factor(&mut self, coefficients: Vec<BlockCoefficients>) {
        self.assemble(coefficients);
        self.factors.factor(self.scaled.cancellation);
        self.scaled.problem.count_factorizations(1);
    }

    pub(super) fn assemble(&mut self, coefficients: Vec<BlockCoefficients>) {
        self.factors.clear();
        match &self.scaled.form {
            SystemForm::Blocks(form) => form.assemble(&coefficients, &mut self.factors),
            SystemForm::Bodies(form) => {
                self.inverses.clear();
                for block in &coefficients {
                    let inverse = block.own.lu().try_inverse();
                    self.inverses
                        .push(inverse.unwrap_or(Matrix3::repeat(f64::NAN)));
                }
                form.assemble(&coefficients, &self.inverses, &mut self.factors);
            }
        }
        self.coefficients = coefficients;
    }

    /// x, to the accuracy of the factors.
    pub fn solve(&self, right_side: &PaddedVector) -> PaddedVector {
        match &self.scaled.form {
            SystemForm::Blocks(form) => form.solve(&self.factors, right_side),
            SystemForm::Bodies(form) => form.solve(
                &self.coefficients,
                &self.inverses,
                &self.factors,
                right_side,
            ),
        }
    }

    /// x, refined until its residual is below `accuracy`·‖b‖ or stops falling.
    pub fn solve_refined(&self, right_side: &PaddedVector, accuracy: f64) -> PaddedVector {
        let mut solution = self.solve(right_side);
        let mut residual = self.residual(right_side, &solution);
        for _ in 0..MOST_REFINEMENTS {
            if residual.norm() <= accuracy * right_side.norm() {
                break;
            }
            let refined = &solution + &self.solve(&residual);
            let refined_residual = self.residual(right_side, &refined);
            let has_helped = refined_residual.norm() < LEAST_REFINEMENT * residual.norm();
            if !has_helped {
                break;
            }
            solution = refined;
            residual = refined_residual;
        }
        solution
    }

    /// b − (A + BÑC)x.
    fn residual(&self, right_side: &PaddedVector, solution: &PaddedVector) -> PaddedVector {
        let parts = self.coefficients.iter().zip(solution.iter());
        let impulses = parts.map(|(row, x)| row.scaling.component_mul(x)).collect();
        let response = self.scaled.response(&impulses);
        let mut residual = right_side.clone();
        for (block, row) in self.coefficients.iter().enumerate() {
            residual[block] -= row.own * solution[block];
            residual[block] -= row.response * response[block];
        }
        residual
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector, Vector3};
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;
    use crate::problems::{FrictionModel, Problem};
    use crate::solvers::linear::test_problems::{TestTask, flattened, scaled_delassus, two_bodies};

    /// Unsymmetric A and B, with the identity and zeros on the rows that the block lacks.
    fn random_coefficients(rows: usize, generator: &mut Pcg64Mcg) -> BlockCoefficients {
        let mut entry = |i: usize, j: usize| {
            let is_padding = i >= rows || j >= rows;
            if is_padding {
                0.0
            } else {
                generator.random_range(-0.2..0.2)
            }
        };
        BlockCoefficients {
            own: Matrix3::identity() + Matrix3::from_fn(&mut entry),
            response: Matrix3::from_fn(&mut entry),
            scaling: Vector3::from_fn(|_, _| generator.random_range(0.5..1.5)),
        }
    }

    fn dense_system(problem: &Problem, coefficients: &[BlockCoefficients]) -> DMatrix<f64> {
        let size = 3 * coefficients.len();
        let mut a = DMatrix::zeros(size, size);
        let mut b = DMatrix::zeros(size, size);
        for (block, row) in coefficients.iter().enumerate() {
            a.fixed_view_mut::<3, 3>(3 * block, 3 * block)
                .copy_from(&row.own);
            b.fixed_view_mut::<3, 3>(3 * block, 3 * block)
                .copy_from(&row.response);
        }
        let c = DVector::from_fn(size, |row, _| coefficients[row / 3].scaling[row % 3]);
        a + b * scaled_delassus(problem) * DMatrix::from_diagonal(&c)
    }

    #[test]
    fn both_forms_solve_what_dense_algebra_solves_and_two_factorisations_can_coexist() {
        let mut generator = Pcg64Mcg::seed_from_u64(5);
        for problem in [two_bodies(), two_bodies().to_assembled().unwrap()] {
            let task = TestTask::new(problem, FrictionModel::COULOMB);
            let scaled = task.scaled();
            let is_on_bodies = matches!(scaled.form, SystemForm::Bodies(_));
            assert_eq!(is_on_bodies, task.problem.degrees_of_freedom().is_some());

            let mut systems = [Factorization::new(&scaled), Factorization::new(&scaled)];
            for system in &mut systems {
                let blocks = scaled.blocks().iter();
                let random = blocks.map(|block| random_coefficients(block.rows(), &mut generator));
                system.factor(random.collect());
            }
            assert_eq!(task.problem.work().factorizations, 2);

            let right_side = scaled.free_velocities();
            for system in &systems {
                let dense = dense_system(&task.problem, &system.coefficients);
                let expected = dense.lu().solve(&flattened(right_side)).unwrap();
                for found in [
                    system.solve(right_side),
                    system.solve_refined(right_side, 0.0),
                ] {
                    assert!((flattened(&found) - &expected).norm() < 1e-13 * expected.norm());
                }
            }
        }
    }

    #[test]
    fn refinement_makes_up_for_inexact_factors() {
        let task = TestTask::new(two_bodies().to_assembled().unwrap(), FrictionModel::COULOMB);
        let scaled = task.scaled();
        let shifted_by = |shift: f64| {
            let identity = Matrix3::identity();
            vec![BlockCoefficients::on_impulses(identity * shift, identity); scaled.blocks().len()]
        };
        let mut system = Factorization::new(&scaled);
        system.factor(shifted_by(1.001));
        system.coefficients = shifted_by(1.0);

        let right_side = scaled.free_velocities();
        let dense = dense_system(&task.problem, &system.coefficients);
        let expected = dense.lu().solve(&flattened(right_side)).unwrap();
        let error = |found: PaddedVector| (flattened(&found) - &expected).norm() / expected.norm();
        assert!(error(system.solve(right_side)) > 1e-4);
        // Each of the four solves gains the three digits that the factors have right.
        assert!(error(system.solve_refined(right_side, 1e-14)) < 2e-12);
    }
}
