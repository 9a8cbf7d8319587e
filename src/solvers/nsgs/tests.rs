//! Each local solver against closed forms, and against problems that are made from their answers.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::local_problem::{LocalBlock, LocalProblem};
use super::local_solver::{LocalMethod, LocalSolver};
use super::{slip, sphere};
use crate::kernels::matrix3x3::{Matrix3x3, times};
use crate::problems::real::sub;
use crate::problems::slices::max_abs;
use crate::problems::{Block, Fit, FrictionModel, Law, Laws};

const MU: f64 = 0.5;
/// A sphere's block, diag(a, b, b).
const SPHERE: Matrix3x3 = [[1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 2.0]];
/// Positive definite, with every row coupled to the others.
const COUPLED: Matrix3x3 = [[1.0, 0.2, -0.1], [0.2, 1.5, 0.3], [-0.1, 0.3, 0.8]];

const ALL_METHODS: [LocalMethod; 4] = [
    LocalMethod::Newton,
    LocalMethod::Sphere,
    LocalMethod::Lemke,
    LocalMethod::Qp,
];

/// Its edges lie on the axes of the tangent plane.
fn diamond(law: Law) -> FrictionModel {
    FrictionModel::pyramid(law, 4, Fit::Inner).unwrap()
}

/// The impulse of one block with u = Wγ + q, from a cold start. No fallback may have helped.
#[track_caller]
fn solved(
    method: LocalMethod,
    model: FrictionModel,
    block: Block,
    matrix: Matrix3x3,
    free_velocity: [f64; 3],
) -> [f64; 3] {
    let laws = Laws::new(model);
    let law = laws.of_plain(block).law;
    let block = LocalBlock::new(block, matrix, 2.0);
    let local = LocalProblem::new(&block, law, [0.0; 3], free_velocity);
    let mut solver = LocalSolver::new(method, 1);
    let impulse = solver.solve(0, &local);
    assert_eq!(solver.note(), None);
    impulse
}

fn is_near(found: [f64; 3], expected: [f64; 3]) -> bool {
    max_abs(&sub(found, expected)) < 1e-10
}

#[test]
fn every_method_finds_a_spheres_take_off_sticking_and_sliding() {
    for method in ALL_METHODS {
        for (free_velocity, expected) in [
            ([1.0, 5.0, 0.0], [0.0, 0.0, 0.0]),
            ([-2.0, 0.4, -0.6], [2.0, -0.2, 0.3]),
            ([-2.0, 6.0, 0.0], [2.0, -1.0, 0.0]),
            // Towards the middle of a facet.
            ([-2.0, 6.0, 6.0], [2.0, -0.5, -0.5]),
        ] {
            let model = diamond(Law::Coulomb);
            let found = solved(method, model, Block::Contact(MU), SPHERE, free_velocity);
            assert!(is_near(found, expected), "{method}: {found:?}");
        }
    }
}

#[test]
fn under_the_relaxed_law_a_sliding_sphere_lifts_off() {
    // On the edge γ = p(1, −μ, 0), γ ⊥ u gives p = (μq_t − q_n)/(a + μ²b) = 5/1.5.
    let pressure = 5.0 / 1.5;
    let expected = [pressure, -MU * pressure, 0.0];
    let planar = [[1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0; 3]];
    for method in ALL_METHODS {
        for (block, matrix) in [
            (Block::Contact(MU), SPHERE),
            (Block::PlanarContact(MU), planar),
        ] {
            let model = diamond(Law::Relaxed);
            let found = solved(method, model, block, matrix, [-2.0, 6.0, 0.0]);
            assert!(is_near(found, expected), "{method}, {block:?}: {found:?}");
        }
    }
}

#[test]
fn only_a_joint_can_pull() {
    let matrix = [[4.0, 0.0, 0.0], [0.0; 3], [0.0; 3]];
    for method in ALL_METHODS {
        for (block, free, expected) in [
            (Block::Bilateral, 2.0, -0.5),
            (Block::Unilateral, 2.0, 0.0),
            (Block::Unilateral, -2.0, 0.5),
        ] {
            let model = diamond(Law::Coulomb);
            let found = solved(method, model, block, matrix, [free, 0.0, 0.0]);
            assert_eq!(found, [expected, 0.0, 0.0], "{method}, {block:?}");
        }
    }
}

#[test]
fn newton_and_the_slip_search_recover_a_planted_slide_on_the_cone() {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    for model in [FrictionModel::COULOMB, FrictionModel::RELAXED] {
        for _ in 0..20 {
            let (sin, cos) = random.random_range(0.0..std::f64::consts::TAU).sin_cos();
            let speed = random.random_range(0.1..3.0);
            let lift_off = match model.law() {
                Law::Coulomb => 0.0,
                Law::Relaxed => MU * speed,
            };
            let impulse = [1.0, -MU * cos, -MU * sin];
            let velocity = [lift_off, speed * cos, speed * sin];
            let free_velocity = sub(velocity, times(&COUPLED, impulse));

            let laws = Laws::new(model);
            let block = LocalBlock::new(Block::Contact(MU), COUPLED, 1.1);
            let local = LocalProblem::new(&block, laws.of_contact(), [0.0; 3], free_velocity);
            let by_newton = super::newton::solve(&local, [0.9, -0.4 * cos, -0.4 * sin]);
            assert!(is_near(by_newton.unwrap(), impulse), "{model}");
            let candidates = slip::candidates_on_cone(&local);
            assert!(candidates.iter().any(|&found| is_near(found, impulse)));
        }
    }
}

#[test]
fn the_methods_for_any_block_recover_a_planted_slide_on_a_pyramid() {
    // The slip is nearest to the first tangent, so friction lies on the opposite edge.
    let impulse = [1.0, -MU, 0.0];
    for (law, lift_off) in [(Law::Coulomb, 0.0), (Law::Relaxed, 2.0 * MU)] {
        let free_velocity = sub([lift_off, 2.0, 0.5], times(&COUPLED, impulse));
        for method in [LocalMethod::Newton, LocalMethod::Lemke, LocalMethod::Qp] {
            let block = Block::Contact(MU);
            let found = solved(method, diamond(law), block, COUPLED, free_velocity);
            assert!(is_near(found, impulse), "{method}, {law}: {found:?}");
        }
    }
}

#[test]
fn the_closed_form_is_kept_from_blocks_that_it_does_not_solve() {
    let applies = |matrix| sphere::applies(&LocalBlock::new(Block::Contact(MU), matrix, 1.0));
    let unequal_tangents = [[1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];
    assert!(applies(SPHERE));
    assert!(!applies(COUPLED));
    assert!(!applies(unequal_tangents));
}

#[test]
fn a_block_without_a_solution_takes_a_projection_step_and_is_counted() {
    let laws = Laws::new(FrictionModel::COULOMB);
    let block = LocalBlock::new(Block::Contact(MU), [[0.0; 3]; 3], 1.0);
    let local = LocalProblem::new(&block, laws.of_contact(), [0.0; 3], [-1.0, 0.0, 0.0]);
    let mut solver = LocalSolver::new(LocalMethod::Newton, 1);
    assert_eq!(solver.solve(0, &local), [1.0, 0.0, 0.0]);
    let note = solver.note().unwrap();
    assert!(note.ends_with("a fallback solved 0, and 1 took a projection step"));
}
