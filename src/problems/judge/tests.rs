//! The judge against closed forms.

use super::{Judge, Measure, RayProof};
use crate::problems::{Block, ContactState, FrictionModel, Problem, SparseMatrix};

/// The problem with N = `mobility`·I.
fn uncoupled(blocks: Vec<Block>, mobility: f64, free_velocities: Vec<f64>) -> Problem {
    let rows = free_velocities.len();
    let diagonal = (0..rows).map(|row| (row, row, mobility));
    let delassus = SparseMatrix::from_triplets(rows, rows, diagonal).unwrap();
    Problem::assembled(blocks, delassus, free_velocities).unwrap()
}

fn coulomb_judge(problem: &Problem) -> Judge<'_> {
    Judge::new(problem, FrictionModel::COULOMB, Measure::Scaled)
}

#[test]
fn each_contact_has_a_state_and_other_blocks_have_none() {
    let blocks = vec![
        Block::Contact(0.5),
        Block::Unilateral,
        Block::PlanarContact(0.5),
        Block::Bilateral,
        Block::Contact(0.5),
    ];
    let free_velocities = vec![1.0, 3.0, 0.0, -1.0, -2.0, 0.5, 1.0, -2.0, 0.0, 4.0];
    let solution = [0.0, 0.0, 0.0, 1.0, 2.0, -0.5, -1.0, 2.0, 0.0, -1.0];
    let problem = uncoupled(blocks, 1.0, free_velocities);
    let judge = coulomb_judge(&problem);
    assert!(judge.residual(&solution) < 1e-15);
    let states = judge.states(&solution, &problem.velocities_at(&solution));
    let expected = [
        ContactState::Open,
        ContactState::Sticking,
        ContactState::Sliding,
    ];
    assert_eq!(states, expected);
}

#[test]
fn the_residual_does_not_depend_on_the_unit_of_mass() {
    let residual = |mass: f64| {
        let problem = uncoupled(vec![Block::Contact(0.5)], 1.0 / mass, vec![-1.0, 2.0, 0.0]);
        coulomb_judge(&problem).residual(&[0.75 * mass, -0.25 * mass, 0.0])
    };
    assert!(residual(1.0) > 0.01);
    assert_eq!(residual(1.0), residual(2.0_f64.powi(40)));
}

#[test]
fn the_cross_check_divides_by_the_approach_and_not_by_the_slide() {
    let problem = uncoupled(vec![Block::Contact(0.5)], 4.0, vec![-3.0, 100.0, 0.0]);
    // G(0) = (r_n, ±μr_n, 0).
    let error = 3.0_f64.hypot(1.5);
    let divisor = coulomb_judge(&problem).cross_check_divisor().unwrap();
    assert!((divisor.plain - error).abs() < 1e-14);
    assert!((divisor.weighted - error / 2.0).abs() < 1e-14);
}

#[test]
fn a_ray_proves_only_what_is_true() {
    let proof = |mobility: f64, free_velocity: f64| {
        let problem = uncoupled(vec![Block::Unilateral], mobility, vec![free_velocity]);
        coulomb_judge(&problem).ray_proof(&[1.0])
    };
    assert_eq!(proof(0.0, -1.0), RayProof::NoSolution);
    assert_eq!(proof(-1.0, 1.0), RayProof::Unbounded);
    assert_eq!(proof(1.0, -1.0), RayProof::Nothing);
    assert_eq!(proof(0.0, 1.0), RayProof::Nothing);
}
