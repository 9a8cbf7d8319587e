//! Attempts to fool the judge.

use conebench::{FrictionModel, Judge, Measure, Problem};

use crate::support::{contact, parse};

fn residual(problem: &Problem, measure: Measure, impulses: &[f64]) -> f64 {
    Judge::new(problem, FrictionModel::COULOMB, measure).residual(impulses)
}

#[test]
fn a_huge_impulse_cannot_round_its_error_away() {
    let infeasible = parse(r#"{"N": [[0,0,0],[0,1,0],[0,0,1]], "r": [-1,0,0], "mu": 0.5}"#);
    for size in [1e9, 1e17, 1e150, 1e300] {
        assert!(residual(&infeasible, Measure::Scaled, &[size, 0.0, 0.0]) >= 1.0);
    }
    assert!(residual(&infeasible, Measure::Siconos, &[1e9, 0.0, 0.0]) < 1e-8);
}

#[test]
fn a_wide_open_gap_cannot_hide_an_error() {
    let problem =
        parse(r#"{"blocks": ["unilateral", "unilateral"], "N": [[1,0],[0,1]], "r": [-1,1e12]}"#);
    assert_eq!(residual(&problem, Measure::Scaled, &[0.5, 0.0]), 0.5);
    assert!(residual(&problem, Measure::Faf, &[0.5, 0.0]) < 1e-8);
}

#[test]
fn a_tiny_load_is_still_a_load() {
    for size in [1e-20, 1e-170, 1e-300] {
        let problem = contact(0.5, [-size, 0.0, 0.0]);
        assert!((residual(&problem, Measure::Scaled, &[0.0; 3]) - 1.0).abs() < 1e-15);
        assert!(residual(&problem, Measure::Scaled, &[size, 0.0, 0.0]) < 1e-15);
    }
}

#[test]
fn what_is_not_a_finite_answer_has_an_infinite_residual() {
    for impulses in [
        &[f64::NAN, 0.0, 0.0][..],
        &[0.0, f64::NEG_INFINITY, 0.0],
        &[0.0],
        &[],
    ] {
        for measure in [
            Measure::Scaled,
            Measure::Faf,
            Measure::Siconos,
            Measure::Fclib,
        ] {
            assert_eq!(
                residual(&contact(0.5, [1.0, 0.0, 0.0]), measure, impulses),
                f64::INFINITY
            );
        }
    }
}

#[test]
fn the_physical_errors_have_their_closed_forms() {
    let problem = parse(
        r#"{"blocks": ["contact", "bilateral"], "mu": 1,
            "N": [[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]], "r": [-3,0,0,5]}"#,
    );
    let found = Judge::new(&problem, FrictionModel::COULOMB, Measure::Scaled)
        .assess(&[1.0, 3.0, 0.0, -1.0])
        .unwrap();
    assert_eq!(found.objective, 5.5 - 8.0);
    assert_eq!(found.approach_speed, 2.0);
    assert_eq!(found.joint_violation, 4.0);
    assert!((found.cone_violation - std::f64::consts::SQRT_2).abs() < 1e-15);
}
