//! Public problems from other simulators, and a judge that shares no code with this crate.

use conebench::{ProblemFile, Settings, Status};
use serde_json::{Value, json};

use crate::support::{
    Desk, MODELS, distance, limits, norm, project_file, read, shared, shared_files, small_stacks,
    solve, solve_with, specs_for, with,
};

fn shared_json(relative: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(shared(relative)).unwrap()).unwrap()
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|value| value.as_f64().unwrap())
        .collect()
}

#[test]
#[ignore = "needs ../shared"]
fn printed_residuals_agree_with_the_independent_judge() {
    let desk = Desk::new();
    let mut answers = Vec::new();
    let models = [
        "--law coulomb",
        "--law relaxed --measure faf",
        "--law coulomb --facets 5 --measure siconos-local",
        "--law relaxed --facets 8",
        "--law coulomb --measure natural",
        "--law coulomb --facets 4 --fit outer",
        "--law relaxed --facets 3 --fit outer --measure fclib-pooled",
    ];
    for (index, path) in ["corpus/3d", "corpus/2d", "corpus/lcp", "corpus/mixed"]
        .into_iter()
        .flat_map(shared_files)
        .chain(small_stacks())
        .enumerate()
    {
        let path = path.to_str().unwrap();
        let copy = format!("{index}.hdf5");
        assert_eq!(desk.run_words(&["convert", path, &copy]).status, 0);
        // The other judge cannot read Siconos' mixed format, so it gets only those files' copies.
        let files = if path.contains("GMP") {
            json!([desk.path(&copy)])
        } else {
            json!([path, desk.path(&copy)])
        };
        for (number, model) in models.iter().enumerate() {
            let saved = format!("{index}-{number}.json");
            let flags = format!("-s pgs:omega=0.5 --max-iter 4 --json --save {saved} {model}");
            let printed = desk
                .run_words(
                    &["solve", path]
                        .into_iter()
                        .chain(flags.split(' '))
                        .collect::<Vec<_>>(),
                )
                .json();
            answers
                .push(json!({ "files": files, "answer": desk.path(&saved), "printed": printed }));
        }
    }
    assert_second_opinion_agrees(&desk, answers);
}

fn assert_second_opinion_agrees(desk: &Desk, answers: Vec<Value>) {
    desk.write("answers.json", Value::from(answers).to_string());
    let mut judge = std::process::Command::new("python3");
    let output = judge
        .arg(project_file("tests/second_opinion.py"))
        .arg(desk.path("answers.json"))
        .env("PYTHONPATH", shared("tools"))
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_shared_verdicts_hold_and_every_solvers_verdict_on_them_is_the_independent_judges() {
    let desk = Desk::new();
    let mut answers = Vec::new();
    let mut problems = vec![(shared("corpus/3d/GFC3D_TwoRods1.dat"), "1e-8".to_owned())];
    for (name, case) in shared_json("verdicts/expected.json").as_object().unwrap() {
        let path = shared(&format!("verdicts/{name}"));
        for answer in case["answers"].as_array().unwrap() {
            desk.write("answer.json", answer.to_string());
            let reply = desk.run_words(&[
                "verify",
                path.to_str().unwrap(),
                "answer.json",
                "--tol",
                &answer["tol"].to_string(),
            ]);
            assert_eq!(
                reply.status,
                i32::from(answer["solved"] == false),
                "{name}: {answer}"
            );
        }
        problems.push((path, case["answers"][0]["tol"].to_string()));
    }
    for (path, tolerance) in problems {
        let on_device = ["pgs-gpu:law=coulomb", "pgj-gpu:law=coulomb"].map(str::to_owned);
        for spec in MODELS.into_iter().flat_map(specs_for).chain(on_device) {
            let saved = format!("{}.json", answers.len());
            let flags = [
                "-s",
                &spec,
                "--tol",
                &tolerance,
                "--max-iter",
                "3000",
                "--json",
                "--save",
                &saved,
            ];
            let printed = desk
                .run_words(&[&["solve", path.to_str().unwrap()], &flags[..]].concat())
                .json();
            if printed["status"] == "solved" {
                assert!(printed["residual"].as_f64() <= tolerance.parse().ok());
                answers.push(
                    json!({ "files": [path], "answer": desk.path(&saved), "printed": printed }),
                );
            }
        }
    }
    assert!(answers.len() > 150, "{}", answers.len());
    assert_second_opinion_agrees(&desk, answers);
}

#[test]
#[ignore = "needs ../shared"]
fn the_iterates_and_the_optimum_match_the_reference() {
    let reference = shared_json("stacks/stack220_iterates.json");
    let problem = read(&shared("stacks/stack220.hdf5"));
    let relative = |found: f64, expected: &Value| (found / expected.as_f64().unwrap() - 1.0).abs();
    for form in [&problem, &problem.to_assembled().unwrap()] {
        for run in reference["runs"].as_array().unwrap() {
            let spec = format!(
                "{}:omega={},lambda={}",
                run["solver"].as_str().unwrap(),
                run["omega"],
                run["lambda"]
            );
            for point in run["after"].as_array().unwrap() {
                let found = solve_with(
                    form,
                    &spec,
                    &limits(0.0, point["iterations"].as_u64().unwrap()),
                );
                assert!(
                    relative(found.run.assessment.objective, &point["objective"]) < 1e-10,
                    "{spec}"
                );
                assert!(
                    relative(norm(&found.impulses), &point["impulse_norm"]) < 1e-10,
                    "{spec}"
                );
            }
        }
    }
    for spec in ["pgs", "socp"] {
        assert!(
            relative(
                solve(&problem, spec).run.assessment.objective,
                &reference["optimal_objective"]
            ) < 1e-6,
            "{spec}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn sweeps_and_the_interior_point_agree_wherever_both_converge() {
    let mut compared = 0;
    for path in ["corpus/3d", "corpus/2d"]
        .into_iter()
        .flat_map(shared_files)
    {
        let problem = read(&path);
        let settings = limits(1e-9, 20_000);
        let pgs = solve_with(&problem, "pgs:omega=0.8", &settings);
        let socp = solve_with(&problem, "socp", &settings);
        if pgs.run.status == Status::Solved
            && socp.run.status == Status::Solved
            && socp.run.notes.is_empty()
        {
            assert!(
                distance(&pgs.velocities, &socp.velocities)
                    < 1e-5 * norm(problem.free_velocities()),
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
    // The cross-check holds Capsules-i101-404 back from sweep 8,485 to sweep 101,804.
    let runs: Vec<_> = shared_files("corpus/3d")
        .iter()
        .map(|path| solve_with(&read(path), "nsgs", &limits(1e-8, 110_000)).run)
        .collect();
    let solved = runs.iter().filter(|run| run.status == Status::Solved);
    let natural_sweeps = solved.clone().map(|run| {
        run.natural_pass
            .map_or(run.iterations, |point| point.iteration)
    });
    assert!(natural_sweeps.filter(|&sweeps| sweeps <= 100_000).count() >= 35);
    assert!(solved.filter(|run| run.iterations <= 100_000).count() >= 34);
}

#[test]
#[ignore = "needs ../shared"]
fn lemke_solves_the_lcps_the_mixed_problems_and_the_small_frictional_ones() {
    for path in ["corpus/lcp", "corpus/mixed", "corpus/2d"]
        .into_iter()
        .flat_map(shared_files)
    {
        let expected = if path.ends_with("lcp_CPS_3.dat") {
            Status::Ray
        } else {
            Status::Solved
        };
        assert_eq!(
            solve(&read(&path), "lemke").run.status,
            expected,
            "{path:?}"
        );
    }
    for path in shared_files("corpus/3d")
        .into_iter()
        .filter(|path| read(path).contacts() <= 100)
    {
        for model in [
            "facets=4",
            "facets=8",
            "facets=5,fit=outer,law=relaxed",
            "facets=3,law=relaxed",
        ] {
            assert_eq!(
                solve(&read(&path), &with("lemke", model)).run.status,
                Status::Solved,
                "{path:?}, {model}"
            );
        }
    }
    assert_eq!(
        solve(&read(&shared("stacks/stack220.hdf5")), "lemke:facets=4")
            .run
            .status,
        Status::Solved
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_shared_cases_end_as_expected() {
    let settings = limits(1e-10, Settings::default().max_iterations);
    for (name, case) in shared_json("cases/expected.json").as_object().unwrap() {
        let file = ProblemFile::read(shared(&format!("cases/{name}")));
        assert_eq!(file.is_err(), case["outcome"] == "input error", "{name}");
        let Ok(ProblemFile { problem, .. }) = file else {
            continue;
        };
        for (key, expected) in case.as_object().unwrap() {
            for method in ["pgs", "nsgs"] {
                match key.as_str() {
                    "shows" => {}
                    "outcome" => assert_ne!(solve(&problem, method).run.status, Status::Solved),
                    "velocities" => assert!(
                        distance(&solve(&problem, method).velocities, &numbers(expected)) < 1e-6
                    ),
                    model => {
                        let spec = format!("{method}:law={model}");
                        let found = solve_with(&problem, &spec, &settings);
                        let expected = numbers(expected);
                        assert!(
                            distance(&found.impulses, &expected) <= 1e-6 * norm(&expected),
                            "{name}, {method}, {model}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn quirks_load_and_rolling_friction_is_refused() {
    assert!(
        shared_files("corpus/quirks")
            .iter()
            .all(|path| solve(&read(path), "nsgs").run.status == Status::Solved)
    );
    assert!(shared_files("corpus/rolling").iter().all(|path| {
        ProblemFile::read(path)
            .unwrap_err()
            .to_string()
            .contains("not supported")
    }));
}
