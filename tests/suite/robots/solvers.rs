//! The solvers against each other on random problems, and what each of them declines.

use conebench::commands::friction::Friction;
use conebench::{Bench, BlockList, FrictionModel, Judge, Measure, Problem, Status};

use crate::support::{
    AssertText, MODELS, TestDir, WiderKinds, assert_solver, distance, limits, norm, parse_problem,
    random_wider_problem, solve, solve_from, solve_with_all,
};

/// N is positive definite and the coefficients are small, so every model has one answer.
#[test]
fn every_solver_finds_the_same_impulses_in_both_forms_or_names_the_block_that_it_cannot_take() {
    for (seed, kinds) in [
        (1, WiderKinds::Bounds),
        (2, WiderKinds::All),
        (3, WiderKinds::All),
    ] {
        let problem = random_wider_problem(seed, 12, kinds);
        for model in MODELS {
            let expected = solve(&problem, &format!("auto:{model}")).impulses;
            for form in [&problem, &problem.to_assembled().unwrap()] {
                for outcome in solve_with_all(form, &[model], &limits(1e-7, 100_000)) {
                    let run = &outcome.run;
                    let takes_no_sets = run.solver == "lemke" || run.spec.contains("local=");
                    if run.spec.contains("local=sphere")
                        || (takes_no_sets && kinds == WiderKinds::All)
                    {
                        assert_eq!(run.status, Status::Unsupported, "{run:?}");
                        run.reason.as_ref().unwrap().assert_contains("block ");
                        continue;
                    }
                    let is_near = distance(&outcome.impulses, &expected) < 1e-4 * norm(&expected);
                    let is_right = is_near && run.status == Status::Solved;
                    assert_solver(&outcome, is_right, "agree with `auto`");
                }
            }
        }
    }
}

#[test]
fn compliance_acts_as_the_same_numbers_on_the_diagonal_of_n_do() {
    let problem = random_wider_problem(4, 12, WiderKinds::All);
    let mut blocks: BlockList = problem.block_list().clone();
    blocks.set_compliance(vec![0.0; problem.rows()]);
    let free_velocities = problem.free_velocities().to_vec();
    let rigid = Problem::assembled_from(blocks, problem.delassus().into_owned(), free_velocities);
    let rigid = rigid.unwrap();
    assert_eq!(rigid.compliance(), None);
    for spec in ["pgs:omega=0.5", "pgj", "nsgs", "apgd", "admm", "newton"] {
        let [found, expected] =
            [&problem, &rigid].map(|form| solve_from(form, spec, None, &limits(0.0, 4)).impulses);
        assert!(
            distance(&found, &expected) < 1e-10 * norm(&expected),
            "{spec}"
        );
    }
}

#[test]
fn a_bound_that_is_open_on_one_side_can_leave_no_solution_and_a_closed_one_cannot() {
    let row = |bounds: &str| {
        parse_problem(&format!(
            r#"{{"blocks": [{{"kind": "bounded", {bounds}}}], "N": [[0]], "r": [-1]}}"#
        ))
    };
    for spec in ["socp", "lemke"] {
        assert_eq!(
            solve(&row(r#""lower": -1"#), spec).run.status,
            Status::Ray,
            "{spec}"
        );
        let outcome = solve(&row(r#""lower": -1, "upper": 2"#), spec);
        assert!(distance(&outcome.impulses, &[2.0]) < 1e-7, "{spec}");
    }
}

#[test]
fn with_compliance_in_every_row_auto_ends_far_below_its_tolerance() {
    let dir = TestDir::new();
    let run = dir.run_ok("solve soft-tower -s auto --json").json();
    assert!(run["residual"].as_f64().unwrap() < 1e-12, "{run}");
    run["notes"][0].as_str().unwrap().assert_lacks("ipm");
}

#[test]
fn each_dataset_has_its_kind_and_is_solved_under_both_laws() {
    let dir = TestDir::new();
    for (name, key, count) in [
        ("soft-tower", "/compliance/rows", 96),
        ("robot-arm", "/bounded_rows", 12),
        ("spinning-pile", "/set_contacts", 29),
        ("rolling-pile", "/set_contacts", 29),
        ("brushed-floor", "/set_contacts", 32),
    ] {
        let info = dir.run_ok(&format!("info {name} --json")).json();
        assert_eq!(info.pointer(key).unwrap(), count, "{name}");
        dir.run_ok(&format!("solve {name} --law coulomb"));
        dir.run_ok(&format!("solve {name} --law relaxed"));
    }
}

#[test]
fn a_pyramid_says_which_contacts_it_leaves_round() {
    let dir = TestDir::new();
    let printed = dir.run_ok("solve rolling-pile --facets 4").stdout;
    printed.assert_contains("not to 29 contacts");
    dir.run_ok("solve brushed-floor --facets 4")
        .stdout
        .assert_lacks("not to");
}

#[test]
fn the_friction_study_never_takes_a_contact_that_stayed_round_for_a_pyramid() {
    let examine = |mut study: Friction| {
        study.facets = vec![4];
        study.rotations = Some(1);
        study.run(&Bench::default()).unwrap().problems.remove(0)
    };
    let refused = Friction::new(["rolling-pile"])
        .run(&Bench::default())
        .unwrap();
    assert!(refused.problems.is_empty());
    refused.skipped[0].assert_contains("no pyramid to compare");

    let anisotropic = examine(Friction::new(["brushed-floor"]));
    assert_eq!(anisotropic.frames, 1);
    anisotropic.problem_warnings[0].assert_contains("not turned");

    let errors = examine(Friction::new([random_wider_problem(
        7,
        10,
        WiderKinds::All,
    )]));
    errors.problem_warnings[0].assert_contains("leave out 3 of its 5 contacts");
}

#[test]
fn a_row_without_friction_is_judged_as_the_limit_of_one_with_very_little() {
    let residual = |torsion: &str, spin_impulse: f64| {
        let block = format!(r#"{{"kind": "contact", "friction": [[0.5, 0.5, {torsion}]]}}"#);
        let numbers =
            r#""N": [[1,0,0,0], [0,1,0,0], [0,0,1,0], [0,0,0,50]], "r": [-1, 0.1, 0, 100]"#;
        let problem = parse_problem(&format!(r#"{{"blocks": [{block}], {numbers}}}"#));
        let judge = Judge::new(&problem, FrictionModel::COULOMB, Measure::Scaled);
        judge.residual(&[0.5, -0.1, 0.0, spin_impulse])
    };
    assert!((residual("0", 0.0) - residual("1e-100", 0.0)).abs() < 1e-14);
    assert!(residual("0", 0.0) > 0.4);
    assert!(residual("0", 1.0) > residual("0", 0.0));
}
