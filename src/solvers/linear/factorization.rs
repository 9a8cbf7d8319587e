//! The factors of A + BÑC, and solves with them.

use std::sync::Arc;

use super::block_diagonal::BlockDiagonal;
use super::coefficients::Coefficients;
use super::frontal::FrontalLu;
use super::padded::PaddedVector;
use super::scaled::{ScaledProblem, SystemForm};
use crate::solvers::Stop;

/// The most rounds of iterative refinement. Each costs a solve and a product with Ñ.
const MOST_REFINEMENTS: u32 = 3;
/// A round of refinement that leaves more than this share of the residual has met the factors' own
/// error, and is discarded.
const LEAST_REFINEMENT: f64 = 0.5;

/// The system that was last given to [`Self::factor`]. Its memory serves for the next one.
pub(crate) struct Factorization<'a> {
    scaled: Arc<ScaledProblem<'a>>,
    pub(super) coefficients: Coefficients,
    /// What the form on the bodies has inverted.
    inverse: BlockDiagonal,
    pub(super) factors: FrontalLu,
}

impl<'a> Factorization<'a> {
    /// It holds no system until [`Self::factor`] is called.
    pub fn new(scaled: &Arc<ScaledProblem<'a>>) -> Self {
        Self {
            scaled: Arc::clone(scaled),
            coefficients: Coefficients::unset(0),
            inverse: BlockDiagonal::default(),
            factors: FrontalLu::new(scaled.form.tree()),
        }
    }

    /// Factors A + BÑC. If that is singular, solutions are not finite. It fails if the run is out
    /// of time or cancelled, and then nothing can be solved.
    pub fn factor(&mut self, coefficients: Coefficients) -> Result<(), Stop> {
        let task = self.scaled.task;
        if task.interruption().is_due() {
            return Err(task.stop_for_interruption());
        }
        self.assemble(coefficients);
        if !self.factors.factor(task.interruption()) {
            return Err(task.stop_for_interruption());
        }
        task.problem.count_factorizations(1);
        Ok(())
    }

    pub(super) fn assemble(&mut self, coefficients: Coefficients) {
        self.factors.clear();
        match &self.scaled.form {
            SystemForm::Blocks(form) => {
                form.assemble(self.scaled.groups(), &coefficients, &mut self.factors);
            }
            SystemForm::Bodies(form) => {
                self.inverse = form.inverse(&coefficients);
                form.assemble(&coefficients, &self.inverse, &mut self.factors);
            }
        }
        self.coefficients = coefficients;
    }

    /// x, to the accuracy of the factors.
    pub fn solve(&self, right_side: &PaddedVector) -> PaddedVector {
        match &self.scaled.form {
            SystemForm::Blocks(form) => form.solve(&self.factors, right_side),
            SystemForm::Bodies(form) => {
                form.solve(&self.coefficients, &self.inverse, &self.factors, right_side)
            }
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
        let Coefficients {
            own,
            response,
            scaling,
        } = &self.coefficients;
        let velocities = self.scaled.response(&scaling.component_mul(solution));
        let rest = right_side - &own.times(solution);
        &rest - &response.times(&velocities)
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector, Matrix3, Vector3};
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;
    use crate::problems::{FrictionModel, Problem};
    use crate::solvers::linear::test_problems::{
        TestTask, both_forms_of_two_bodies, flattened, scaled_delassus, two_bodies,
    };
    use crate::solvers::linear::{DenseCoefficients, GroupCoefficients};

    /// Unsymmetric A and B, with the identity and zeros on the rows that a group lacks.
    fn random_coefficients(problem: &Problem, generator: &mut Pcg64Mcg) -> Coefficients {
        let mut coefficients = Coefficients::unset(problem.groups().count());
        for (index, block) in problem.blocks().iter().enumerate() {
            let rows = block.rows();
            let mut entry = |i: usize, j: usize| {
                let is_padding = i >= rows || j >= rows;
                if is_padding {
                    0.0
                } else {
                    generator.random_range(-0.2..0.2)
                }
            };
            if block.has_friction_sets() {
                let dense = DenseCoefficients {
                    own: DMatrix::identity(rows, rows) + DMatrix::from_fn(rows, rows, &mut entry),
                    response: DMatrix::from_fn(rows, rows, &mut entry),
                    scaling: DVector::from_fn(rows, |_, _| generator.random_range(0.5..1.5)),
                };
                coefficients.set_block(problem.groups(), index, dense);
                continue;
            }
            let group = GroupCoefficients {
                own: Matrix3::identity() + Matrix3::from_fn(&mut entry),
                response: Matrix3::from_fn(&mut entry),
                scaling: Vector3::from_fn(|_, _| generator.random_range(0.5..1.5)),
            };
            coefficients.set_group(index, group);
        }
        coefficients
    }

    fn dense_system(problem: &Problem, coefficients: &Coefficients) -> DMatrix<f64> {
        let size = 3 * problem.groups().count();
        let dense = |matrix: &BlockDiagonal| {
            let mut dense = DMatrix::zeros(size, size);
            matrix.for_each_tile(|tile| {
                let mut view =
                    dense.fixed_view_mut::<3, 3>(3 * tile.row_group, 3 * tile.column_group);
                view += tile.entries;
            });
            dense
        };
        let mut own = dense(&coefficients.own);
        for row in 0..size {
            let is_padding = own[(row, row)] == 0.0;
            if is_padding {
                own[(row, row)] = 1.0;
            }
        }
        let scaling = DMatrix::from_diagonal(&flattened(&coefficients.scaling));
        own + dense(&coefficients.response) * scaled_delassus(problem) * scaling
    }

    #[test]
    fn both_forms_solve_what_dense_algebra_solves_and_two_factorisations_can_coexist() {
        let mut generator = Pcg64Mcg::seed_from_u64(5);
        for problem in both_forms_of_two_bodies() {
            let task = TestTask::new(problem, FrictionModel::COULOMB);
            let scaled = task.scaled();
            let is_on_bodies = matches!(scaled.form, SystemForm::Bodies(_));
            assert_eq!(is_on_bodies, task.problem.degrees_of_freedom().is_some());

            let mut systems = [Factorization::new(&scaled), Factorization::new(&scaled)];
            for system in &mut systems {
                system
                    .factor(random_coefficients(&task.problem, &mut generator))
                    .unwrap();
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
            let each = GroupCoefficients::on_impulses(identity * shift, identity);
            Coefficients::repeated(each, scaled.groups().count())
        };
        let mut system = Factorization::new(&scaled);
        system.factor(shifted_by(1.001)).unwrap();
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
