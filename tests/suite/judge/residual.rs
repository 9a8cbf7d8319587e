//! The residual at the ends of the range of numbers, and what reports add to it.

use conebench::{FrictionModel, Judge, Measure, Problem};

use crate::support::{AssertText, TestDir, infeasible_contact, one_contact, parse_problem};

fn residual(problem: &Problem, measure: Measure, impulses: &[f64]) -> f64 {
    Judge::new(problem, FrictionModel::COULOMB, measure).residual(impulses)
}

#[test]
fn a_huge_impulse_cannot_round_its_error_away() {
    let infeasible = infeasible_contact();
    for size in [1e9, 1e17, 1e150, 1e300] {
        assert!(residual(&infeasible, Measure::Scaled, &[size, 0.0, 0.0]) >= 1.0);
    }
    assert!(residual(&infeasible, Measure::Siconos, &[1e9, 0.0, 0.0]) < 1e-8);
}

#[test]
fn a_wide_open_gap_cannot_hide_an_error() {
    let problem = parse_problem(
        r#"{"blocks": ["unilateral", "unilateral"], "N": [[1,0],[0,1]], "r": [-1,1e12]}"#,
    );
    assert_eq!(residual(&problem, Measure::Scaled, &[0.5, 0.0]), 0.5);
    assert!(residual(&problem, Measure::Faf, &[0.5, 0.0]) < 1e-8);
}

#[test]
fn a_tiny_load_is_still_a_load() {
    for size in [1e-20, 1e-170, 1e-300] {
        let problem = one_contact(0.5, [-size, 0.0, 0.0]);
        assert!((residual(&problem, Measure::Scaled, &[0.0; 3]) - 1.0).abs() < 1e-15);
        assert!(residual(&problem, Measure::Scaled, &[size, 0.0, 0.0]) < 1e-15);
    }
}

#[test]
fn what_is_not_a_finite_answer_has_an_infinite_residual() {
    let problem = one_contact(0.5, [1.0, 0.0, 0.0]);
    let answers: [&[f64]; 4] = [
        &[f64::NAN, 0.0, 0.0],
        &[0.0, f64::NEG_INFINITY, 0.0],
        &[0.0],
        &[],
    ];
    for impulses in answers {
        for measure in [
            Measure::Scaled,
            Measure::Faf,
            Measure::Siconos,
            Measure::Fclib,
        ] {
            assert_eq!(residual(&problem, measure, impulses), f64::INFINITY);
        }
    }
}

#[test]
fn the_physical_errors_have_their_closed_forms() {
    let problem = parse_problem(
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

#[test]
fn a_verdict_that_depends_on_the_unit_of_mass_says_so() {
    let dir = TestDir::new();
    dir.write(
        "p.json",
        r#"{"N": [[0,-1e9],[-1e9,0]], "r": [-1,-1], "blocks": ["unilateral", "unilateral"]}"#,
    );
    dir.write("answer.txt", "-1e-9 -1e-9");
    for line in ["verify p.json answer.txt", "solve p.json -s newton"] {
        assert!(dir.run(line).stdout.contains("unit of mass"), "{line}");
    }
    dir.run("solve forklift --max-iter 1")
        .stdout
        .assert_lacks("unit of mass");
}

#[test]
fn an_exact_answer_beyond_double_precision_is_told_the_tolerance_that_it_can_have() {
    let dir = TestDir::new();
    dir.write(
        "p.json",
        r#"{"blocks": ["unilateral", "unilateral"],
            "N": [[1, -1], [-1, 1.0000000074505806]], "r": [-1, 0]}"#,
    );
    // The masses are 1 and 2²⁷, so the floor is ε·2²⁷·√2 = 4.21e-8.
    dir.write("exact.txt", "134217729 134217728");
    for line in [
        "verify p.json exact.txt --json",
        "solve p.json -s lemke --json",
    ] {
        let reason = dir.run(line).json()["reason"].to_string();
        reason.assert_contains("rounding");
        reason.assert_contains("4.3e-8");
    }
    dir.run_ok("verify p.json exact.txt --tol 4.3e-8");
}
