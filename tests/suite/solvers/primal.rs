//! `primal-newton` and `primal-cg`, against the solvers on the impulses.

use conebench::{Problem, Status};

use crate::support::{
    AssertText, RELAXED_BOX, RELAXED_CONE, TestDir, WiderKinds, dataset, distance, limits, norm,
    parse_problem, random_problem, random_wider_problem, solve, solve_from, solve_with,
    with_compliance,
};

const PRIMAL: [&str; 2] = ["primal-newton", "primal-cg"];

/// With one R for all rows the round cones stay round, and otherwise they become ellipses.
fn compliant_problems() -> Vec<Problem> {
    let mut problems = Vec::new();
    for seed in 0..6 {
        for given in [
            random_problem(seed, 25),
            random_wider_problem(seed, 20, WiderKinds::All),
        ] {
            problems.push(with_compliance(&given, |_| 0.3));
            problems.push(with_compliance(&given, |row| 0.05 + 0.1 * (row % 5) as f64));
        }
    }
    problems
}

#[test]
fn both_find_the_impulses_that_newtons_method_on_the_impulses_finds() {
    for (index, problem) in compliant_problems().iter().enumerate() {
        for model in [RELAXED_CONE, RELAXED_BOX] {
            let expected = solve_with(problem, &format!("newton:{model}"), &limits(1e-11, 200));
            assert_eq!(expected.run.status, Status::Solved);
            for name in PRIMAL.into_iter().chain(["auto"]) {
                let found = solve(problem, &format!("{name}:{model}"));
                assert_eq!(found.run.status, Status::Solved, "{index}: {:?}", found.run);
                let error = distance(&found.impulses, &expected.impulses);
                assert!(
                    error < 1e-6 * norm(&expected.impulses),
                    "{index}, {name}, {model}: {error}"
                );
            }
        }
    }
}

#[test]
fn newtons_method_needs_few_steps_and_none_from_its_own_answer() {
    for problem in compliant_problems() {
        let cold = solve(&problem, "primal-newton");
        assert!(cold.run.iterations <= 20, "{:?}", cold.run);
        assert_eq!(cold.work.factorizations, cold.run.iterations);
        let near: Vec<f64> = cold
            .impulses
            .iter()
            .map(|impulse| impulse * (1.0 + 1e-7))
            .collect();
        let warm = solve_from(&problem, "primal-newton", Some(&near), &limits(1e-8, 2));
        assert_eq!(warm.run.status, Status::Solved);
    }
}

/// A mass m that falls at speed 1 on a spring of compliance R takes γ = 1/(1/m + R).
#[test]
fn a_spring_has_its_closed_form_however_stiff_and_a_row_may_move_nothing() {
    for compliance in [1e3, 1.0, 1e-6, 1e-13] {
        let problem = parse_problem(&format!(
            r#"{{"blocks": ["unilateral", "bilateral"], "compliance": {compliance:e},
                "M": [[2]], "D": [[1, 0]], "k": [-2], "b": [0, {compliance:e}]}}"#
        ));
        for name in PRIMAL {
            let outcome = solve_with(&problem, name, &limits(1e-12, 50));
            assert_eq!(outcome.run.status, Status::Solved, "{name}, {compliance}");
            assert!(distance(&outcome.impulses, &[1.0 / (0.5 + compliance), -1.0]) < 1e-11);
        }
    }
}

#[test]
fn auto_takes_conjugate_gradients_on_an_island_that_is_costly_to_factor() {
    let pile = with_compliance(&dataset("brazil-nut"), |_| 100.0);
    let run = solve(&pile, "auto:law=relaxed").run;
    assert_eq!(run.status, Status::Solved);
    run.notes[0].assert_contains("primal-cg");
}

#[test]
fn each_names_what_a_problem_lacks() {
    let compliant = with_compliance(&random_problem(1, 4), |_| 0.1);
    let with_mass = |mass: &str| {
        parse_problem(&format!(
            r#"{{"blocks": ["bilateral"], "compliance": 1, "M": {mass}, "D": [[1], [0]],
                "k": [1, 1], "b": [0]}}"#
        ))
    };
    for (problem, reason) in [
        (random_problem(1, 4), "compliance in every row"),
        (
            random_wider_problem(1, 4, WiderKinds::All),
            "compliance in every row",
        ),
        (compliant.to_assembled().unwrap(), "has only N"),
        (with_mass("[[2, 1], [0.5, 2]]"), "symmetric M"),
        (with_mass("[[1, 3], [3, 1]]"), "not positive definite"),
    ] {
        for name in PRIMAL {
            let run = solve(&problem, name).run;
            assert_eq!(run.status, Status::Unsupported, "{name}, {reason}");
            run.reason.unwrap().assert_contains(reason);
        }
        assert_eq!(
            solve(&problem, "auto:law=relaxed").run.status,
            Status::Solved,
            "{reason}"
        );
    }
}

#[test]
fn the_default_line_up_has_them_only_where_they_can_run() {
    let dir = TestDir::new();
    let results = dir
        .run_ok("compare soft-tower forklift --max-iter 30 --json")
        .json();
    let runs = results["runs"].as_array().unwrap().iter();
    let of_newton = runs.filter(|run| run["solver"] == "primal-newton");
    let problems: Vec<_> = of_newton
        .map(|run| run["problem"].as_str().unwrap())
        .collect();
    assert_eq!(problems, ["soft-tower"]);
}
