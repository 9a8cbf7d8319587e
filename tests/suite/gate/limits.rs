//! Runs that end at a limit of time, of iterations or of rounding.

use serde_json::json;

use crate::support::{AssertText, ONE_JOINT_JSON, TestDir};

#[test]
fn runs_that_time_cut_short_pass_when_they_are_rerun() {
    let dir = TestDir::new();
    dir.run_ok("compare sphere-stack --time-limit 0.02 --out old");
    dir.run_ok("check old/results.json");
}

#[test]
fn a_solve_that_now_ends_at_a_time_limit_fails() {
    let dir = TestDir::new();
    dir.run_ok("compare sphere-stack -s pgs --tol 1e-5 --out old");
    let output = dir.run_failing("check old/results.json --time-limit 1e-4");
    output.stdout.assert_contains("lost solve");
}

/// The results `quick` and `slow` of one solver on one row, whose errors fall by 0.5 and 0.9 a
/// sweep.
fn dir_with_quick_and_slow(limits: &str) -> TestDir {
    let dir = TestDir::new();
    dir.write("p.json", ONE_JOINT_JSON);
    for (omega, folder) in [(0.5, "quick"), (0.1, "slow")] {
        dir.run_ok(&format!(
            "compare p.json -s pgs:omega={omega},label=a {limits} --out {folder}"
        ));
    }
    dir
}

#[track_caller]
fn assert_undecided_without_history(dir: &TestDir, baseline: &str, folder: &str) {
    dir.edit_runs(&format!("{folder}/results.json"), "bare.json", |runs| {
        runs[0]["history"] = json!([]);
    });
    let output = dir.run_failing(&format!("check {baseline} bare.json"));
    output.stdout.assert_contains("1 undecided");
}

#[test]
fn a_run_that_reaches_rounding_later_fails() {
    for (limits, status) in [
        ("--tol 0 --max-iter 1000", "iteration-limit"),
        ("--tol 1e-17", "stalled"),
    ] {
        let dir = dir_with_quick_and_slow(limits);
        for folder in ["quick", "slow"] {
            assert_eq!(dir.runs(folder)[0]["status"], status);
        }
        let output = dir.run_failing("check quick slow");
        output.stdout.assert_contains("more iterations");
        dir.run_ok("check slow quick");
        dir.run_ok("check slow");
        assert_undecided_without_history(&dir, "quick", "slow");
    }
}

#[test]
fn fixed_work_that_ends_sooner_at_rounding_passes() {
    let dir = dir_with_quick_and_slow("--tol 0 --max-iter 1000");
    dir.edit_runs("quick/results.json", "sooner.json", |runs| {
        runs[0]["status"] = "inaccurate".into();
        runs[0]["iterations"] = 900.into();
    });
    dir.run_ok("check quick sooner.json");
}

#[test]
fn a_higher_limit_does_not_make_a_slower_solver_an_improvement() {
    let dir = dir_with_quick_and_slow("--max-iter 1000");
    dir.run_ok("compare p.json -s pgs:omega=0.5,label=a --max-iter 15 --out quick-cut");
    dir.run_ok("compare p.json -s pgs:omega=0.1,label=a --max-iter 100 --out slow-cut");
    for folder in ["quick", "slow"] {
        assert!(
            dir.run_ok(&format!("check slow-cut {folder}"))
                .stdout
                .contains("1 improved"),
            "{folder}"
        );
    }
    let output = dir.run_failing("check quick-cut slow");
    output.stdout.assert_contains("worse residual");
    dir.read_text("conebench-check/index.html")
        .assert_contains("regressed: new solve and worse residual");
    assert_undecided_without_history(&dir, "quick-cut", "slow");
}
