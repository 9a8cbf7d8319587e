//! MuJoCo's problems and Siconos' rolling ones, and the independent judge on every kind of block.

use std::path::PathBuf;

use conebench::{Problem, ProblemFile, Solution, Status};
use serde_json::json;

use crate::support::{
    TestDir, WiderKinds, assert_second_opinion_agrees, corpus_files, distance, limits, norm,
    quoted, random_wider_problem, shared, solve, solve_with,
};

fn robot_files() -> Vec<PathBuf> {
    let pattern = shared("robots/*.json");
    let paths = glob::glob(pattern.to_str().unwrap()).unwrap();
    let paths: Vec<PathBuf> = paths.map(Result::unwrap).collect();
    assert!(!paths.is_empty());
    paths
}

#[test]
#[ignore = "needs ../shared"]
fn auto_solves_each_and_finds_mujocos_impulses() {
    let dir = TestDir::new();
    let robots = robot_files();
    let mut answers = Vec::new();
    for path in robots.iter().chain(&corpus_files(&["rolling"])) {
        let saved = dir.path(&format!("{}.json", answers.len()));
        let line = format!(
            "solve {} -s auto --json --save {}",
            quoted(path),
            quoted(&saved)
        );
        let printed = dir.run_ok(&line).json();
        if robots.contains(path) {
            let expected = Solution::read(path).unwrap().impulses;
            let error = distance(&Solution::read(&saved).unwrap().impulses, &expected);
            assert!(error <= 1e-6 * norm(&expected), "{path:?}: {error}");
        }
        answers.push(json!({"files": [path], "answer": saved, "printed": printed}));
    }
    assert_second_opinion_agrees(&dir, answers);
}

#[test]
#[ignore = "needs ../shared"]
fn the_residuals_of_early_iterates_agree_with_the_independent_judge() {
    let dir = TestDir::new();
    let mut paths = corpus_files(&["rolling"]);
    paths.extend(["every-row", "humanoid"].map(|name| shared(&format!("robots/{name}.json"))));
    for seed in 0..4 {
        let path = dir.path(&format!("random-{seed}.json"));
        let problem = random_wider_problem(seed, 12, WiderKinds::All);
        ProblemFile::from(problem).write(&path).unwrap();
        paths.push(path);
    }
    let mut answers = Vec::new();
    for path in &paths {
        for model in ["--law coulomb", "--law relaxed", "--law coulomb --facets 5"] {
            // On a pyramid, the other judge's natural map takes an ellipse's first coefficient for
            // its largest, which it is not in this file.
            if model.contains("facets") && path.ends_with("every-row.json") {
                continue;
            }
            let saved = format!("{}.json", answers.len());
            let flags = format!("-s pgs:omega=0.5 --max-iter 4 --json --save {saved} {model}");
            let printed = dir.run(&format!("solve {} {flags}", quoted(path))).json();
            answers.push(json!({"files": [path], "answer": dir.path(&saved), "printed": printed}));
        }
    }
    assert_second_opinion_agrees(&dir, answers);
}

#[test]
#[ignore = "needs ../shared"]
fn a_rolling_problem_is_written_as_fclibs_own_where_it_is_global() {
    let dir = TestDir::new();
    let original = shared("corpus/rolling/Chute-ndof-768-nc-4-3.hdf5");
    dir.run_ok(&format!("convert {} copy.hdf5", quoted(&original)));
    assert_eq!(
        dir.problem_hash("copy.hdf5"),
        dir.problem_hash(&quoted(&original))
    );
    let printed = dir
        .run_ok("solve copy.hdf5 --json --save answer.json")
        .json();
    let files = [dir.path("copy.hdf5")];
    let answer = json!({"files": files, "answer": dir.path("answer.json"), "printed": printed});
    assert_second_opinion_agrees(&dir, vec![answer]);
}

#[test]
#[ignore = "needs ../shared"]
fn every_family_solves_robot_problems_in_the_default_comparison() {
    let dir = TestDir::new();
    let files =
        ["every-row", "humanoid"].map(|name| quoted(shared(&format!("robots/{name}.json"))));
    dir.run_ok(&format!("compare {} --out report", files.join(" ")));
    let runs = dir.runs("report");
    let mut families = vec![
        "pgs", "pgj", "nsgs", "apgd", "admm", "newton", "socp", "auto", "ipm", "lemke",
    ];
    if std::env::var_os("CONEBENCH_REQUIRE_GPU").is_some() {
        families.extend(["pgs-gpu", "pgj-gpu"]);
    }
    for family in families {
        let mut of_family = runs.iter().filter(|run| run["solver"] == family);
        assert!(of_family.any(|run| run["status"] == "solved"), "{family}");
    }
    assert!(
        runs.iter()
            .all(|run| run["law"] == "relaxed" && run["status"] != "crashed")
    );
}

fn stonehenge() -> Problem {
    let file = ProblemFile::read(shared("robots/stonehenge.json"));
    file.unwrap().problem
}

#[test]
#[ignore = "needs ../shared"]
fn on_stacked_boxes_momentum_takes_fewer_sweeps_than_plain_ones() {
    let problem = stonehenge();
    let plain = solve(&problem, "nsgs:law=relaxed").run.iterations;
    for spec in ["ansgs:law=relaxed", "nncg:law=relaxed"] {
        let run = solve_with(&problem, spec, &limits(1e-8, plain)).run;
        assert_eq!(run.status, Status::Solved, "{run:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_method_that_converges_suddenly_is_not_charged_for_a_late_check() {
    let problem = stonehenge();
    for spec in ["primal-cg", "admm:law=relaxed"] {
        let charged = solve(&problem, spec).run.iterations;
        let sooner = solve_with(&problem, spec, &limits(1e-8, charged * 9 / 10)).run;
        assert_eq!(sooner.status, Status::IterationLimit, "{spec}");
    }
}
