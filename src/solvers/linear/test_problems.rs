//! Small problems, and dense versions of their matrices, for the tests of the scaled methods.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use rand::{RngExt, SeedableRng};

use super::padded::PaddedVector;
use super::scaled::ScaledProblem;
use crate::problems::slices::{difference, norm};
use crate::problems::{Block, BlockList, FrictionModel, Problem, SparseMatrix};
use crate::solvers::{Settings, Solve, Task};

/// The solution of [`sliding_contact`] on Coulomb's cone: μγ_n against the slip.
pub(crate) const SLIDING_IMPULSE: [f64; 3] = [1.0, -0.3, -0.4];

/// One contact with N = I, r = (−1, 3, 4) and μ = 0.5.
pub(crate) fn sliding_contact() -> Problem {
    let identity = SparseMatrix::assemble(3, 3, (0..3).map(|row| (row, row, 1.0)));
    Problem::assembled(vec![Block::Contact(0.5)], identity, vec![-1.0, 3.0, 4.0]).unwrap()
}

/// Two rigid bodies with a block of every plain kind.
pub(crate) fn two_bodies() -> Problem {
    on_two_bodies(BlockList::from(vec![
        Block::Contact(0.3),
        Block::Contact(0.6),
        Block::PlanarContact(0.4),
        Block::Unilateral,
        Block::Bilateral,
    ]))
}

/// [`two_bodies`], and the same bodies with compliance and the other kinds, each in both forms.
pub(crate) fn both_forms_of_two_bodies() -> Vec<Problem> {
    let mut blocks = BlockList::new();
    blocks.push(Block::Contact(0.3));
    blocks.push_contact(&[[0.5, 0.4], [0.1, 0.1]]);
    blocks.push_bounded(-0.1, 0.2);
    blocks.push_contact(&[[0.5, 0.2]]);
    blocks.push_contact(&[vec![0.5, 0.5], vec![0.2], vec![0.1, 0.1, 0.3]]);
    blocks.set_compliance(
        (0..blocks.rows())
            .map(|row| 0.1 * (row % 3) as f64)
            .collect(),
    );

    let mut problems = Vec::new();
    for problem in [two_bodies(), on_two_bodies(blocks)] {
        problems.push(problem.to_assembled().unwrap());
        problems.push(problem);
    }
    problems
}

/// These blocks on random Jacobians. The first three rows are on the ground, and the others join
/// the two bodies.
fn on_two_bodies(blocks: BlockList) -> Problem {
    let rows = blocks.rows();
    let mut generator = rand_pcg::Pcg64Mcg::seed_from_u64(11);
    let mut directions = Vec::new();
    for row in 0..rows {
        let dofs = if row < 3 { 6 } else { 12 };
        for dof in 0..dofs {
            directions.push((dof, row, generator.random_range(-1.0..1.0)));
        }
    }
    let masses = [2.0, 2.0, 2.0, 0.5, 0.6, 0.7, 5.0, 5.0, 5.0, 1.0, 2.0, 3.0];
    let mass = SparseMatrix::assemble(12, 12, (0..12).map(|dof| (dof, dof, masses[dof])));
    let bias = (0..rows)
        .map(|_| generator.random_range(-1.0..0.2))
        .collect();
    let directions = SparseMatrix::assemble(12, rows, directions);
    Problem::matrix_free_from(blocks, mass, &directions, vec![0.0; 12], bias).unwrap()
}

/// Ñ, with three rows and columns for every group.
pub(crate) fn scaled_delassus(problem: &Problem) -> DMatrix<f64> {
    let mut padded_rows = vec![0; problem.rows()];
    for group in problem.groups().iter() {
        for (offset, row) in group.rows.enumerate() {
            padded_rows[row] = 3 * group.index + offset;
        }
    }
    let scales = problem.row_scales();
    let size = 3 * problem.groups().count();
    let mut dense = DMatrix::zeros(size, size);
    for (row, column, value) in problem.delassus().triplets() {
        let scale = (scales[row] * scales[column]).sqrt();
        dense[(padded_rows[row], padded_rows[column])] = value / scale;
    }
    dense
}

pub(crate) fn flattened(vector: &PaddedVector) -> DVector<f64> {
    DVector::from_iterator(3 * vector.len(), vector.iter().flatten().copied())
}

/// What a [`Task`] borrows.
pub(crate) struct TestTask {
    pub problem: Problem,
    model: FrictionModel,
    settings: Settings,
}

impl TestTask {
    pub fn new(problem: Problem, model: FrictionModel) -> Self {
        Self {
            problem,
            model,
            settings: Settings::default(),
        }
    }

    pub fn task(&self) -> Task<'_> {
        Task {
            problem: &self.problem,
            model: self.model,
            guess: None,
            settings: &self.settings,
            deadline: None,
        }
    }

    pub fn scaled(&self) -> Arc<ScaledProblem<'_>> {
        Arc::new(ScaledProblem::new(&self.task()).unwrap())
    }

    /// How far a solve is from these impulses after up to so many iterations.
    pub fn distance_after(&self, solve: &mut dyn Solve, iterations: u64, expected: &[f64]) -> f64 {
        let mut impulses = vec![0.0; self.problem.rows()];
        solve.advance(iterations);
        solve.copy_impulses(&mut impulses);
        norm(&difference(&impulses, expected))
    }
}
