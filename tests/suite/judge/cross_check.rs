//! Problems that fool the natural residual, against their closed forms.

use conebench::{Block, Fit, FrictionModel, Judge, Law, Measure, Problem, Status};

use crate::support::{
    AssertText, COULOMB_CONE, assert_solver, diagonal_problem, distance, limits, norm, solve_with,
    solve_with_all,
};

/// A problem with a wrong answer that the natural residual accepts at this tolerance.
struct Counterexample {
    problem: Problem,
    tolerance: f64,
    wrong: Vec<f64>,
    right: Vec<f64>,
}

fn huge_friction() -> Counterexample {
    Counterexample {
        problem: diagonal_problem(vec![Block::Contact(1e8)], &[1.0; 3], vec![-1.0, 1.0, 0.0]),
        tolerance: 1e-8,
        wrong: vec![0.0; 3],
        right: vec![1.0, -1.0, 0.0],
    }
}

/// A body rests under its weight while another flies past, with this μ and these normal and
/// tangential speeds.
fn fly_by(weight: f64, mu: f64, speeds: [f64; 2], tolerance: f64) -> Counterexample {
    let blocks = vec![Block::Contact(0.5), Block::Contact(mu)];
    let free_velocities = vec![-weight, 0.0, 0.0, speeds[0], speeds[1], 0.0];
    Counterexample {
        problem: diagonal_problem(blocks, &[1.0; 6], free_velocities),
        tolerance,
        wrong: vec![0.0; 6],
        right: vec![weight, 0.0, 0.0, 0.0, 0.0, 0.0],
    }
}

fn joint_in_other_units() -> Counterexample {
    let blocks = vec![Block::Contact(0.5), Block::Bilateral];
    let free_velocities = vec![-9.81e-3, 0.0, 0.0, 1e6];
    Counterexample {
        problem: diagonal_problem(blocks, &[1.0, 1.0, 1.0, 1e12], free_velocities),
        tolerance: 1e-8,
        wrong: vec![0.0, 0.0, 0.0, -1e-6],
        right: vec![9.81e-3, 0.0, 0.0, -1e-6],
    }
}

fn counterexamples() -> [Counterexample; 4] {
    [
        huge_friction(),
        fly_by(9.81e-4, 0.5, [4.0, 10.0], 1e-4),
        fly_by(9.81e-6, 1e6, [1e4, 0.02], 1e-8),
        joint_in_other_units(),
    ]
}

#[test]
fn the_cross_check_rejects_what_the_natural_residual_accepts() {
    for case in counterexamples() {
        let natural = Judge::new(&case.problem, FrictionModel::COULOMB, Measure::Natural);
        let scaled = Judge::new(&case.problem, FrictionModel::COULOMB, Measure::Scaled);
        assert!(natural.residual(&case.wrong) <= case.tolerance);
        assert!(scaled.residual(&case.wrong) > case.tolerance);
        assert!(scaled.residual(&case.right) < 1e-15);
    }
}

#[test]
fn no_solver_is_credited_with_a_wrong_answer_to_a_counterexample() {
    for case in counterexamples() {
        // The cross-check may be 100 tolerances of the whole load, of which the contact's is a
        // hundredth at least.
        let allowed = (2e4 * case.tolerance).min(0.02) * norm(&case.right);
        let duty = format!("be near {:?} if it is called solved", case.right);
        let settings = limits(case.tolerance, 3000);
        let mut solved = 0;
        for outcome in solve_with_all(&case.problem, &[COULOMB_CONE], &settings) {
            if outcome.run.status == Status::Solved {
                let is_right = distance(&outcome.impulses, &case.right) <= allowed;
                assert_solver(&outcome, is_right, &duty);
                solved += 1;
            }
        }
        assert!(solved >= 5, "{solved}");
    }
}

#[test]
fn a_body_that_flies_past_hides_nothing_on_a_pyramid_whichever_way_it_flies() {
    for facets in [3, 4, 6, 8, 16] {
        for fit in [Fit::Inner, Fit::Outer] {
            let model = FrictionModel::pyramid(Law::Coulomb, facets, fit).unwrap();
            for x in [-1e7, 0.0, 1e7] {
                for y in [-1e7, 0.0, 1e7] {
                    let free_velocities = vec![-1e-6, 0.0, 0.0, 1.0, x, y];
                    let problem =
                        diagonal_problem(vec![Block::Contact(0.5); 2], &[1.0; 6], free_velocities);
                    // No impulse leaves the whole of the load as the error.
                    let found = Judge::new(&problem, model, Measure::Scaled)
                        .assess(&[0.0; 6])
                        .unwrap();
                    assert!(
                        (found.cross_check - 1.0).abs() < 1e-12,
                        "{model}, {x}, {y}: {found:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_run_that_only_the_cross_check_fails_says_so_and_where() {
    let problem = huge_friction().problem;
    let run = solve_with(&problem, "pgs:law=coulomb,omega=1e-9", &limits(1e-8, 5)).run;
    assert_eq!(run.status, Status::IterationLimit);
    run.reason.unwrap().assert_contains("cross-check");
    assert_eq!(run.natural_pass.unwrap().iteration, 0);
    assert_eq!(run.measure_version, 2);
}
