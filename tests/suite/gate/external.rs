//! External solvers, which report their own times and counts.

use serde_json::{Value, json};

use crate::support::{AssertText, ONE_JOINT_JSON, Output, TestDir, numpy_solver};

/// Runs a command with the solver `mine`, which writes this answer to the problem `p.json`.
fn run_with_answer(dir: &TestDir, line: &str, answer: &Value) -> Output {
    dir.write("p.json", ONE_JOINT_JSON);
    dir.write("answer.json", answer.to_string());
    dir.run_with_external(line, "mine=cp answer.json {solution}")
}

#[test]
fn a_rerun_far_beyond_the_baselines_time_limit_is_held_to_it() {
    let dir = TestDir::new();
    let taking = |seconds: f64| json!({"impulses": [-1], "iterations": 7, "seconds": seconds});
    let line = "compare p.json -s mine --time-limit 1 --out old";
    run_with_answer(&dir, line, &taking(0.5));
    run_with_answer(&dir, "check old", &taking(1.5)).assert_status(0);
    let output = run_with_answer(&dir, "check old", &taking(2.5));
    output.assert_status(1);
    output.stdout.assert_contains("lost solve");
    output.stdout.assert_contains("time-limit");
}

#[test]
fn a_missing_count_of_iterations_is_never_taken_for_one() {
    let dir = TestDir::new();
    let counted = json!({"impulses": [-1], "iterations": 28});
    run_with_answer(&dir, "compare p.json -s mine --out counted", &counted);
    let output = run_with_answer(&dir, "check counted", &json!({"impulses": [-1]}));
    output.stdout.assert_contains("1 undecided");
    output.stdout.assert_contains("no count");

    let cut_at =
        |impulse: f64| json!({"impulses": [impulse], "seconds": 0.9, "status": "time-limit"});
    let line = "compare p.json -s mine --time-limit 1 --out cut";
    run_with_answer(&dir, line, &cut_at(-0.9));
    let same = run_with_answer(&dir, "check cut", &cut_at(-0.9));
    same.stdout.assert_contains("1 unchanged");
    let worse = run_with_answer(&dir, "check cut", &cut_at(-0.8));
    worse.stdout.assert_contains("1 undecided");
}

#[test]
fn a_program_cut_at_its_first_iteration_is_rerun_to_that_iteration() {
    let dir = TestDir::new();
    let taking = |seconds: f64| {
        let mut answer = json!({"impulses": [-0.9], "iterations": 1, "status": "time-limit"});
        answer["seconds"] = seconds.into();
        answer
    };
    run_with_answer(
        &dir,
        "compare p.json -s mine --time-limit 1 --out old",
        &taking(0.99),
    );
    let output = run_with_answer(&dir, "check old", &taking(1.01));
    output.assert_status(0);
    output.stdout.assert_contains("1 unchanged");
}

#[test]
fn a_programs_status_does_not_depend_on_how_long_it_takes_to_start() {
    let dir = TestDir::new();
    dir.write("p.json", ONE_JOINT_JSON);
    dir.write(
        "solver.sh",
        r#"sleep $2; echo '{"impulses": [-0.9], "iterations": 7, "seconds": 0.001}' > $1"#,
    );
    let quick = "mine=sh solver.sh {solution} 0";
    let slow = "mine=sh solver.sh {solution} 1.5";
    for (solver, folder) in [(quick, "quick"), (slow, "slow")] {
        let line = format!("compare p.json -s mine --time-limit 0.02 --out {folder}");
        dir.run_with_external(&line, solver);
        assert_eq!(dir.runs(folder)[0]["status"], "inaccurate");
    }
    for (solver, baseline) in [(slow, "quick"), (quick, "slow")] {
        let output = dir.run_with_external(&format!("check {baseline}/results.json"), solver);
        output
            .stdout
            .assert_contains("Passed: of 1 run, 1 unchanged");
    }
}

#[test]
#[ignore = "needs NumPy, SciPy and h5py"]
fn twenty_unchanged_reruns_with_a_python_solver_pass() {
    let dir = TestDir::new();
    dir.write(
        "p.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,2,0], "mu": 0.5}"#,
    );
    // The time limit is shorter than Python's start. It cuts the program and the sweeps on the
    // pile, but well after the 0.1 s that the program needs to form N.
    let line = "compare p.json sphere-stack -s mine -s pgs -s pgj:omega=1 -s nsgs -s ipm \
                --time-limit 0.3 --out old";
    let solver = numpy_solver();
    dir.run_with_external(line, &solver).assert_status(0);
    assert_eq!(dir.runs("old")[0]["status"], "solved");
    for _ in 0..20 {
        let output = dir.run_with_external("check old/results.json", &solver);
        output.assert_status(0);
        output.stdout.assert_contains("10 unchanged");
    }
}
