//! A solver that has not changed passes, and one that has fails with the right reason.

use crate::support::{AssertText, TestDir};

/// The spec of `mine` comes last, so that a test can add options to it.
const COMPARISON: &str =
    "compare forklift sphere-stack --tol 1e-3 --max-iter 20000 -s apgd -s pgs:label=mine";

/// Checks these arguments against the baseline `old`. Every output must give the reason.
#[track_caller]
fn assert_regressed(dir: &TestDir, arguments: &str, reason: &str) {
    let line = format!("check old/results.json {arguments} --junit j.xml --markdown m.md");
    dir.run_failing(&line).stdout.assert_contains(reason);
    let junit = dir.read_text("j.xml");
    junit.assert_contains(&format!("<failure message=\"{reason}"));
    dir.read_text("m.md").assert_contains(reason);
}

#[test]
fn an_unchanged_solver_passes_twenty_times_on_any_threads() {
    let dir = TestDir::new();
    dir.run_ok(
        "compare forklift --max-iter 500 -s pgs:order=random -s pgj -s nsgs -s lemke -s auto \
         -s socp --out old",
    );
    for round in 0..20 {
        let threads = 1 + round % 3;
        let output = dir.run_ok(&format!("check old/results.json --threads {threads}"));
        output.stdout.assert_contains("6 unchanged");
    }
}

#[test]
fn each_planted_change_fails_for_its_own_reason() {
    let dir = TestDir::new();
    dir.run_ok(&format!("{COMPARISON} --out old"));
    dir.run_ok(&format!("{COMPARISON},omega=0.7 --out slower"));
    assert_regressed(&dir, "slower/results.json", "more iterations");
    dir.read_text("conebench-check/index.html")
        .assert_contains("<svg");
    dir.run_ok("check slower/results.json old/results.json")
        .stdout
        .assert_contains("fewer iterations");
    dir.run_ok("check old/results.json slower/results.json --iteration-growth 1");
    dir.edit_runs("old/results.json", "fewer.json", |runs| {
        runs.pop();
    });
    assert_regressed(&dir, "fewer.json", "missing run");
    dir.edit_runs("old/results.json", "moved.json", |runs| {
        runs[0]["fingerprint"][0] = 1e3.into();
    });
    assert_regressed(&dir, "moved.json", "moved velocities");
    dir.assert_refused(
        "check old/results.json slower/results.json --time",
        "--repeats",
    );
    dir.run_ok("check old/results.json slower/results.json --update");
    dir.run_ok("check old/results.json slower/results.json");
}

#[test]
fn a_worse_residual_at_equal_iterations_fails() {
    let dir = TestDir::new();
    dir.run_ok("compare sphere-stack --max-iter 1000 -s pgs:label=mine --out old");
    dir.run_ok("compare sphere-stack --max-iter 1000 -s pgs:label=mine,omega=0.5 --out new");
    assert_regressed(&dir, "new/results.json", "worse residual");
}

#[test]
#[cfg(unix)]
fn a_wrong_projection_loses_the_solve_and_no_command_comes_from_a_baseline() {
    let dir = TestDir::new();
    dir.write(
        "p.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,3,4], "mu": 0.5}"#,
    );
    dir.write("round.txt", r#"{"impulses": [1, -0.3, -0.4]}"#);
    dir.write("clamped.txt", r#"{"impulses": [1, -0.5, -0.5]}"#);
    let line = "compare p.json -s mine --out old";
    let baseline = dir.run_with_external(line, "mine=cp round.txt {solution}");
    baseline.assert_status(0);
    dir.assert_refused("check old/results.json", "--external");
    let output = dir.run_with_external("check old/results.json", "mine=cp clamped.txt {solution}");
    output.assert_status(1);
    output.stdout.assert_contains("lost solve");
}

#[test]
fn time_counts_only_on_request_and_on_one_machine() {
    let dir = TestDir::new();
    dir.run_ok("compare forklift -s lemke --repeats 3 --out old");
    dir.edit_runs("old/results.json", "slow.json", |runs| {
        for run in runs {
            run["seconds"] = 1e6.into();
        }
    });
    dir.run_ok("check old/results.json slow.json");
    assert_regressed(&dir, "slow.json --time", "slower");
    let slow = dir.read_text("slow.json");
    let elsewhere = slow.replace("\"processor\":\"", "\"processor\":\"another ");
    dir.write("elsewhere.json", elsewhere);
    dir.assert_refused(
        "check old/results.json elsewhere.json --time",
        "different machines",
    );
}

#[test]
fn a_regression_cannot_hide_behind_a_copy_of_its_problem() {
    let dir = TestDir::new();
    dir.run_ok("convert forklift a.json");
    dir.run_ok("convert forklift b.json");
    dir.run_ok("compare a.json b.json -s lemke --out old");
    for index in 0..2 {
        dir.edit_runs("old/results.json", "new.json", |runs| {
            runs[index]["status"] = "crashed".into();
        });
        dir.run("check old/results.json new.json")
            .stdout
            .assert_contains("1 regressed, 1 unchanged");
    }
}
