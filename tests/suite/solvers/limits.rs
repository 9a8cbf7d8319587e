//! A time limit that runs out during set-up or a factorisation, and a mass matrix that is factored.

use conebench::{Block, Problem, SparseMatrix, Status};
use nalgebra::DMatrix;

use crate::support::{
    RELAXED_CONE, TestDir, assert_solver, dataset, is_finite, limits, shared, solve_with,
    solve_with_all,
};

const SIDE: usize = 12;

/// A membrane of nodes with three degrees of freedom, of which every third touches. `skew` makes M
/// unsymmetric.
fn membrane(skew: f64) -> Problem {
    let dofs = 3 * SIDE * SIDE;
    let mut mass = Vec::new();
    for dof in 0..dofs {
        mass.push((dof, dof, 7.0));
        for other in [dof + 1, dof + 3, dof + 3 * SIDE]
            .into_iter()
            .filter(|&other| other < dofs)
        {
            mass.extend([(dof, other, skew - 1.0), (other, dof, -1.0)]);
        }
    }
    let rows = dofs / 3;
    let loads = (0..rows).map(|row| (9 * (row / 3) + row % 3, row, 1.0 + (row % 4) as f64));
    Problem::matrix_free(
        vec![Block::Contact(0.3); rows / 3],
        SparseMatrix::from_triplets(dofs, dofs, mass).unwrap(),
        &SparseMatrix::from_triplets(dofs, rows, loads).unwrap(),
        (0..dofs).map(|dof| (dof as f64).sin() - 0.5).collect(),
        vec![0.0; rows],
    )
    .unwrap()
}

fn dense(matrix: &SparseMatrix) -> DMatrix<f64> {
    let mut dense = DMatrix::zeros(matrix.rows(), matrix.columns());
    for (row, column, value) in matrix.triplets() {
        dense[(row, column)] = value;
    }
    dense
}

#[test]
fn n_and_its_diagonal_come_from_either_factorisation_of_m_as_from_a_dense_inverse() {
    for skew in [0.0, 0.1] {
        let problem = membrane(skew);
        let directions = dense(&problem.directions().unwrap());
        let inverse = dense(&problem.mass().unwrap()).try_inverse().unwrap();
        let expected = directions.transpose() * inverse * &directions;
        assert!((dense(&problem.delassus()) - &expected).norm() < 1e-13 * expected.norm());
        for (block, scale) in problem.block_scales().iter().enumerate() {
            let mean = expected.fixed_view::<3, 3>(3 * block, 3 * block).trace() / 3.0;
            assert!((scale - mean).abs() < 1e-13 * mean);
        }
    }
}

#[test]
fn a_run_whose_time_is_up_in_its_set_up_says_so_and_keeps_finite_impulses() {
    let mut settings = limits(1e-8, 100_000);
    settings.time_limit = Some(1e-9);
    for problem in [membrane(0.0), dataset("sphere-stack")] {
        for outcome in solve_with_all(&problem, &[RELAXED_CONE], &settings) {
            let is_late = outcome.run.status == Status::TimeLimit;
            assert_solver(
                &outcome,
                is_late && is_finite(&outcome.impulses),
                "end at its time limit",
            );
        }
        for name in ["newton", "ipm", "admm"] {
            assert_eq!(
                solve_with(&problem, name, &settings).work.factorizations,
                0,
                "{name}"
            );
        }
    }
}

#[test]
fn a_sweep_that_meets_the_time_limit_is_undone() {
    let pile = dataset("sphere-stack");
    let spec = "nsgs:local=lemke,facets=64";
    let mut settings = limits(0.0, 100_000);
    settings.time_limit = Some(0.05);
    let cut = solve_with(&pile, spec, &settings);
    assert_eq!(cut.run.status, Status::TimeLimit);
    let counted = solve_with(&pile, spec, &limits(0.0, cut.run.iterations));
    assert_eq!(cut.impulses, counted.impulses);
}

#[test]
#[ignore = "needs ../shared"]
fn in_a_campaign_clarabels_long_step_on_a_corpus_pile_costs_the_next_run_nothing() {
    let dir = TestDir::new();
    let pile = shared("stacks/large-pile.hdf5");
    let solvers = "['socp', { spec = 'pgs', max_iter = 2 }]";
    dir.write(
        "suite.toml",
        format!("problems = [{pile:?}]\nsolvers = {solvers}\ntime_limit = 2\n"),
    );
    dir.run("run suite.toml --jobs 1 --out campaign");
    let runs = dir.runs("campaign");
    assert_eq!(runs[0]["status"], "time-limit");
    assert_eq!(runs[1]["status"], "iteration-limit");
}
