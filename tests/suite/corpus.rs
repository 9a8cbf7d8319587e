//! Public problems from other simulators, and a judge that shares no code with this crate.

use conebench::{Problem, ProblemFile, Registry, Settings, Status};
use serde_json::{Value, json};

use crate::support::{
    MODELS, TestDir, assert_second_opinion_agrees, corpus_files, distance, limits, norm, quoted,
    read_problem, shared, small_stacks, solve, solve_with, specs_for,
};

fn shared_json(relative: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(shared(relative)).unwrap()).unwrap()
}

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

fn relative_error(found: f64, expected: &Value) -> f64 {
    (found / expected.as_f64().unwrap() - 1.0).abs()
}

#[test]
#[ignore = "needs ../shared"]
fn printed_residuals_agree_with_the_independent_judge() {
    let dir = TestDir::new();
    let models = [
        "--law coulomb",
        "--law relaxed --measure faf",
        "--law coulomb --facets 5 --measure siconos-local",
        "--law relaxed --facets 8",
        "--law coulomb --measure natural",
        "--law coulomb --facets 4 --fit outer",
        "--law relaxed --facets 3 --fit outer --measure fclib-pooled",
    ];
    let paths = [corpus_files(&["3d", "2d", "lcp", "mixed"]), small_stacks()].concat();
    let mut answers = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        let problem = quoted(path);
        let copy = format!("{index}.hdf5");
        dir.run_ok(&format!("convert {problem} {copy}"));
        // The other judge cannot read Siconos' mixed format, so it gets only those files' copies.
        let files = if problem.contains("GMP") {
            json!([dir.path(&copy)])
        } else {
            json!([path, dir.path(&copy)])
        };
        for model in models {
            let saved = format!("{}.json", answers.len());
            let flags = format!("-s pgs:omega=0.5 --max-iter 4 --json --save {saved} {model}");
            let printed = dir.run(&format!("solve {problem} {flags}")).json();
            answers.push(json!({"files": files, "answer": dir.path(&saved), "printed": printed}));
        }
    }
    assert_second_opinion_agrees(&dir, answers);
}

#[test]
#[ignore = "needs ../shared"]
fn the_shared_verdicts_hold() {
    let dir = TestDir::new();
    for (name, case) in shared_json("verdicts/expected.json").as_object().unwrap() {
        let problem = quoted(shared(&format!("verdicts/{name}")));
        for answer in case["answers"].as_array().unwrap() {
            dir.write("answer.json", answer.to_string());
            let output = dir.run(&format!(
                "verify {problem} answer.json --tol {}",
                answer["tol"]
            ));
            let expected = if answer["solved"] == false { 1 } else { 0 };
            assert_eq!(output.status, expected, "{name}: {answer}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_solvers_success_on_the_shared_verdicts_is_confirmed_by_the_independent_judge() {
    let mut problems = vec![(shared("corpus/3d/GFC3D_TwoRods1.dat"), 1e-8)];
    for (name, case) in shared_json("verdicts/expected.json").as_object().unwrap() {
        let tolerance = case["answers"][0]["tol"].as_f64().unwrap();
        problems.push((shared(&format!("verdicts/{name}")), tolerance));
    }
    let mut specs = vec![
        "pgs-gpu:law=coulomb".to_owned(),
        "pgj-gpu:law=coulomb".to_owned(),
    ];
    for model in MODELS {
        specs.extend(specs_for(&Registry::standard(), model));
    }

    let dir = TestDir::new();
    let mut answers = Vec::new();
    for (path, tolerance) in problems {
        for spec in &specs {
            let saved = format!("{}.json", answers.len());
            let flags = format!("--tol {tolerance:e} --max-iter 3000 --json --save {saved}");
            let line = format!("solve {} -s {spec} {flags}", quoted(&path));
            let printed = dir.run(&line).json();
            if printed["status"] == "solved" {
                assert!(printed["residual"].as_f64().unwrap() <= tolerance, "{line}");
                let answer = dir.path(&saved);
                answers.push(json!({"files": [path], "answer": answer, "printed": printed}));
            }
        }
    }
    assert!(answers.len() > 150, "{}", answers.len());
    assert_second_opinion_agrees(&dir, answers);
}

#[test]
#[ignore = "needs ../shared"]
fn the_iterates_and_the_optimum_match_the_reference() {
    let reference = shared_json("stacks/stack220_iterates.json");
    let problem = read_problem(&shared("stacks/stack220.hdf5"));
    for form in [&problem, &problem.to_assembled().unwrap()] {
        for run in reference["runs"].as_array().unwrap() {
            let method = run["solver"].as_str().unwrap();
            let spec = format!("{method}:omega={},lambda={}", run["omega"], run["lambda"]);
            for point in run["after"].as_array().unwrap() {
                let sweeps = point["iterations"].as_u64().unwrap();
                let found = solve_with(form, &spec, &limits(0.0, sweeps));
                let objective = found.run.assessment.objective;
                let size = norm(&found.impulses);
                assert!(
                    relative_error(objective, &point["objective"]) < 1e-10,
                    "{spec}"
                );
                assert!(
                    relative_error(size, &point["impulse_norm"]) < 1e-10,
                    "{spec}"
                );
            }
        }
    }
    for spec in ["pgs", "socp"] {
        let objective = solve(&problem, spec).run.assessment.objective;
        let error = relative_error(objective, &reference["optimal_objective"]);
        assert!(error < 1e-6, "{spec}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn sweeps_and_the_interior_point_agree_wherever_both_converge() {
    let mut compared = 0;
    for path in corpus_files(&["3d", "2d"]) {
        let problem = read_problem(&path);
        let settings = limits(1e-9, 20_000);
        let pgs = solve_with(&problem, "pgs:omega=0.8", &settings);
        let socp = solve_with(&problem, "socp", &settings);
        if pgs.run.status == Status::Solved
            && socp.run.status == Status::Solved
            && socp.run.notes.is_empty()
        {
            let allowed = 1e-5 * norm(problem.free_velocities());
            assert!(
                distance(&pgs.velocities, &socp.velocities) < allowed,
                "{path:?}"
            );
            compared += 1;
        }
    }
    assert!(compared >= 15, "{compared}");
}

#[test]
#[ignore = "needs ../shared"]
fn nsgs_solves_most_of_the_corpus() {
    let budget = 100_000;
    let mut by_natural_residual = 0;
    let mut by_both_measures = 0;
    for path in corpus_files(&["3d"]) {
        // The cross-check holds Capsules-i101-404 back from sweep 8,485 to sweep 101,804.
        let run = solve_with(&read_problem(&path), "nsgs", &limits(1e-8, 110_000)).run;
        if run.status != Status::Solved {
            continue;
        }
        let natural_sweeps = run
            .natural_pass
            .map_or(run.iterations, |point| point.iteration);
        if natural_sweeps <= budget {
            by_natural_residual += 1;
        }
        if run.iterations <= budget {
            by_both_measures += 1;
        }
    }
    assert!(by_natural_residual >= 35, "{by_natural_residual}");
    assert!(by_both_measures >= 34, "{by_both_measures}");
}

#[test]
#[ignore = "needs ../shared"]
fn lemke_solves_the_lcps_the_mixed_problems_and_the_small_frictional_ones() {
    for path in corpus_files(&["lcp", "mixed", "2d"]) {
        let expected = if path.ends_with("lcp_CPS_3.dat") {
            Status::Ray
        } else {
            Status::Solved
        };
        let run = solve(&read_problem(&path), "lemke").run;
        assert_eq!(run.status, expected, "{path:?}");
    }
    let specs = [
        "lemke:facets=4",
        "lemke:facets=8",
        "lemke:facets=5,fit=outer,law=relaxed",
        "lemke:facets=3,law=relaxed",
    ];
    for path in corpus_files(&["3d"]) {
        let problem = read_problem(&path);
        if problem.contacts() > 100 {
            continue;
        }
        for spec in specs {
            let run = solve(&problem, spec).run;
            assert_eq!(run.status, Status::Solved, "{path:?}, {spec}");
        }
    }
    let pile = read_problem(&shared("stacks/stack220.hdf5"));
    assert_eq!(solve(&pile, "lemke:facets=4").run.status, Status::Solved);
}

/// `key` and `expected` are one entry of a case in `cases/expected.json`.
fn meets_expectation(problem: &Problem, method: &str, key: &str, expected: &Value) -> bool {
    match key {
        // The case's description.
        "shows" => true,
        // Only a case with no solution states an outcome.
        "outcome" => solve(problem, method).run.status != Status::Solved,
        "velocities" => distance(&solve(problem, method).velocities, &numbers(expected)) < 1e-6,
        // Any other key is a model, with its impulses.
        model => {
            let settings = limits(1e-10, Settings::default().max_iterations);
            let found = solve_with(problem, &format!("{method}:law={model}"), &settings);
            let impulses = numbers(expected);
            distance(&found.impulses, &impulses) <= 1e-6 * norm(&impulses)
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_shared_cases_end_as_expected() {
    for (name, case) in shared_json("cases/expected.json").as_object().unwrap() {
        let file = ProblemFile::read(shared(&format!("cases/{name}")));
        assert_eq!(file.is_err(), case["outcome"] == "input error", "{name}");
        let Ok(file) = file else {
            continue;
        };
        for (key, expected) in case.as_object().unwrap() {
            for method in ["pgs", "nsgs"] {
                let is_met = meets_expectation(&file.problem, method, key, expected);
                assert!(is_met, "{name}, {method}, {key}");
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn quirks_load() {
    for path in corpus_files(&["quirks"]) {
        let run = solve(&read_problem(&path), "nsgs").run;
        assert_eq!(run.status, Status::Solved, "{path:?}");
    }
}
