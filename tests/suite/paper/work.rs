//! Work counters, budgets, and runs ended at another tolerance.

use super::counts;
use crate::support::{AssertText, TestDir};

/// 0 ≤ γ ⊥ 2γ − 1 ≥ 0, whose answer is 0.5.
const ONE_ROW: &str = r#"{"blocks": ["bilateral"], "N": [[2]], "r": [-1]}"#;

/// A program that gives this answer to every problem.
fn answering(dir: &TestDir, answer: &str) -> String {
    dir.write("answer.json", answer);
    "mine=sh -c 'cp answer.json $1' {arrays} {solution}".to_owned()
}

#[test]
fn pgs_counts_one_product_a_sweep_at_every_point_of_its_history() {
    let dir = TestDir::new();
    dir.run_ok("compare forklift soft-tower -s pgs -s pgs:order=colored --max-iter 300 --out a");
    for run in dir.runs("a") {
        assert_eq!(run["work"]["products"], run["iterations"]);
        assert_eq!(run["work"]["factorizations"], 0);
        let history = run["history"].as_array().unwrap();
        assert!(history.len() > 20);
        assert_eq!(
            counts(history, "/work/products"),
            counts(history, "/iteration")
        );
    }
}

#[test]
fn every_solver_that_iterates_holds_its_work_up_to_its_answer() {
    let dir = TestDir::new();
    dir.run_ok("compare table --max-iter 30 --out a");
    for run in dir.runs("a").iter().filter(|run| run["iterations"] != 0) {
        let history = run["history"].as_array().unwrap();
        assert_eq!(history.last().unwrap()["work"], run["work"]);
        assert!(counts(history, "/work/products").is_sorted(), "{run}");
        assert!(counts(history, "/work/factorizations").is_sorted(), "{run}");
    }
}

#[test]
fn a_program_reports_its_work_and_is_charged_up_to_the_iterate_that_passes() {
    let dir = TestDir::new();
    dir.write("p.json", ONE_ROW);
    let program = answering(
        &dir,
        r#"{"impulses": [0.5], "iterations": 9, "work": {"products": 90.0, "restarts": [3]},
            "history": [{"iteration": 1, "impulses": [0.1]},
                        {"iteration": 2, "impulses": [0.5],
                         "work": {"products": 20, "restarts": 1}}]}"#,
    );
    let output = dir.run_with_external(
        "compare p.json -s mine -s nsgs --cost restarts --out a",
        &program,
    );
    output.assert_status(0);
    output
        .stdout
        .assert_contains("do not count all their restarts: nsgs");
    let run = &dir.runs("a")[0];
    assert_eq!(
        run["work"],
        serde_json::json!({"products": 20, "factorizations": 0, "restarts": 1})
    );
    // An iterate that states no work has that of the next.
    assert_eq!(run["history"][0]["work"], run["work"]);
    dir.assert_refused("table a --cost restart", "restarts");
}

#[test]
fn work_that_is_no_count_makes_the_run_crash() {
    let dir = TestDir::new();
    dir.write("p.json", ONE_ROW);
    for (work, words) in [
        (r#"{"products": 1.5}"#, "whole number"),
        (r#"{"seconds": 1}"#, "cannot name a counter"),
        ("12", "object of counts"),
    ] {
        let program = answering(&dir, &format!(r#"{{"impulses": [0.5], "work": {work}}}"#));
        let run = dir
            .run_with_external("solve p.json -s mine --json", &program)
            .json();
        assert_eq!(run["status"], "crashed");
        run["reason"].as_str().unwrap().assert_contains(words);
    }
}

#[test]
fn a_programs_stand_in_count_is_no_cost_and_its_lone_answer_only_a_bound() {
    let dir = TestDir::new();
    dir.write("p.json", ONE_ROW);
    let program = answering(&dir, r#"{"impulses": [0.5]}"#);
    dir.run_with_external("compare p.json -s mine -s nsgs --out a", &program)
        .assert_status(0);
    dir.run_ok("table a --cost iterations")
        .stderr
        .assert_contains("their iterations: mine");

    let program = answering(&dir, r#"{"impulses": [0.5], "iterations": 900}"#);
    dir.run_with_external("compare p.json -s mine --out b", &program)
        .assert_status(0);
    dir.run_ok("table b --tol 0.1")
        .stderr
        .assert_contains("only upper bounds");

    let program = answering(&dir, r#"{"status": "unsupported", "reason": "no joints"}"#);
    let run = dir
        .run_with_external("solve p.json -s mine --json", &program)
        .json();
    assert_eq!(
        [&run["status"], &run["reason"]],
        ["unsupported", "no joints"]
    );
}

#[test]
fn runs_under_other_conditions_say_so_or_are_refused() {
    let dir = TestDir::new();
    dir.run_ok("compare tower chain -s pgs --budget 50 --cost products --out short");
    dir.run_ok("compare tower chain -s apgd --out long");
    let output = dir.run_ok("table short long");
    output.stdout.assert_contains("products, relaxed cone");
    output
        .stderr
        .assert_contains("pgs: at most 100000 iterations, a budget of 50 products; apgd:");
    dir.run_ok("compare tower chain -s pgj --tol 1e-3 --out exact");
    dir.assert_refused("table exact long --tol 1e-3", "would favour it");
}

#[test]
fn a_solver_that_counts_no_products_is_never_ranked_by_them() {
    let dir = TestDir::new();
    dir.run_ok("compare tower table -s socp -s apgd --out a");
    let output = dir.run_ok("table a --cost products");
    output.stdout.assert_lacks("socp");
    output
        .stderr
        .assert_contains("do not count all their products: socp");
}

#[test]
fn a_budget_ends_a_run_at_its_last_iterate_within_it() {
    let dir = TestDir::new();
    dir.run_ok("compare forklift -s pgs -s apgd -s socp --budget 40 --cost products --out b");
    let runs = dir.runs("b");
    assert_eq!(counts(&runs[..2], "/work/products"), [40, 40]);
    assert_eq!(runs[2]["status"], "unsupported");
    for run in &runs[..2] {
        assert_eq!(run["status"], "iteration-limit");
        let line = format!(
            "solve forklift -s {} --max-iter {} --json",
            run["solver"], run["iterations"]
        );
        assert_eq!(dir.run_failing(&line).json()["residual"], run["residual"]);
    }
    dir.run_ok("check b/results.json");

    dir.run_ok("compare forklift -s socp --budget 5 --cost factorizations --out c");
    assert_eq!(dir.runs("c")[0]["iterations"], 4);
    dir.run_ok("compare sphere-stack -s pgs --budget 0.002 --out d");
    let timed = &dir.runs("d")[0];
    assert_eq!(timed["status"], "time-limit");
    assert!(timed["iterations"] == 0 || timed["seconds"].as_f64().unwrap() <= 0.002);
    dir.assert_refused("compare forklift --budget 0 --out e", "above 0");
}

#[test]
fn a_looser_tolerance_from_the_history_is_within_an_eighth_of_solving_again() {
    let dir = TestDir::new();
    let problems = "tower chain -s pgs -s pgj";
    dir.run_ok(&format!("compare {problems} --out tight"));
    dir.run_ok(&format!("compare {problems} --tol 1e-3 --out loose"));
    dir.run_ok("table tight --tol 1e-3 --cost products --out t.csv");
    let table = dir.read_text("t.csv");
    let rows = table.lines().skip(1).take(2);
    let recalled: Vec<f64> = rows
        .flat_map(|row| row.split(',').skip(1))
        .map(|cell| cell.parse().unwrap())
        .collect();
    let solved = counts(&dir.runs("loose"), "/work/products");
    assert_eq!(recalled.len(), solved.len());
    for (recalled, solved) in recalled.into_iter().zip(solved) {
        assert!(
            (0.98..=1.13).contains(&(recalled / solved as f64)),
            "{recalled} {solved}"
        );
    }
    dir.assert_refused(
        "plot loose --profile --tol 1e-6",
        "nothing is known of 1e-6",
    );
}

#[test]
fn problems_are_picked_by_size_and_kind() {
    let dir = TestDir::new();
    dir.run_ok("compare tower chain soft-tower sphere-stack -s pgs -s pgj --max-iter 5 --out a");
    let names = |flags: &str| {
        dir.run_ok(&format!("plot a {flags} --out f.svg"));
        let data = dir.read_text("f.csv");
        let mut names: Vec<String> = data
            .lines()
            .skip(1)
            .map(|line| line.split(':').next().unwrap().to_owned())
            .collect();
        names.dedup();
        names
    };
    assert_eq!(names("--kind joints"), ["chain"]);
    assert_eq!(
        names("--kind 3d --not-kind compliant"),
        ["tower", "sphere-stack"]
    );
    assert_eq!(
        names("--min-contacts 11 --max-contacts 100"),
        ["soft-tower"]
    );
    assert_eq!(names("--max-rows 30"), ["tower", "chain"]);
    dir.assert_refused("plot a --kind 2d", "no problem is of that size and kind");
}
