//! The gate's table: each way in which a solver can get worse, for each kind of run.
//!
//! Each test edits a copy of a baseline's runs, and checks the copy against the baseline.

use serde_json::{Value, json};

use crate::support::{AssertText, ONE_JOINT_JSON, TestDir};

/// One kind of run. Its baseline is the file `NAME.json`.
struct RunKind {
    name: &'static str,
    status: &'static str,
    /// The arguments of `compare` that give such a run.
    arguments: &'static str,
}

const RUN_KINDS: [RunKind; 5] = [
    RunKind {
        name: "solved",
        status: "solved",
        arguments: "sphere-stack -s apgd --tol 1e-3",
    },
    RunKind {
        name: "limited",
        status: "iteration-limit",
        arguments: "sphere-stack -s pgs --max-iter 200",
    },
    RunKind {
        name: "fixed",
        status: "iteration-limit",
        arguments: "sphere-stack -s pgs --max-iter 200 --tol 0",
    },
    RunKind {
        name: "stalled",
        status: "stalled",
        arguments: "p.json -s pgs:omega=2 --max-iter 200",
    },
    RunKind {
        name: "diverged",
        status: "diverged",
        arguments: "sphere-stack -s pgj:omega=1",
    },
];

/// A baseline of three repeats for each kind of run.
fn dir_with_baselines() -> TestDir {
    let dir = TestDir::new();
    dir.write("p.json", ONE_JOINT_JSON);
    for kind in RUN_KINDS {
        let name = kind.name;
        dir.run_ok(&format!(
            "compare {} --repeats 3 --out {name}",
            kind.arguments
        ));
        // The table is about the rules, so the machine's noise is taken out.
        let results = format!("{name}/results.json");
        dir.edit_runs(&results, &format!("{name}.json"), |runs| {
            for run in runs {
                assert_eq!(run["status"], kind.status, "{name}");
                run["seconds"] = (1.0 + 0.01 * run["repeat"].as_f64().unwrap()).into();
            }
        });
    }
    dir
}

/// The edit that multiplies one number of a run. A count stays whole.
fn scale(key: &str, factor: f64) -> impl Fn(&mut Value) {
    move |run| {
        run[key] = match run[key].as_u64() {
            Some(count) => json!((count as f64 * factor) as u64),
            None => json!(run[key].as_f64().unwrap() * factor),
        };
    }
}

/// The edit that replaces one field of a run.
fn set(key: &str, value: impl Into<Value>) -> impl Fn(&mut Value) {
    let value = value.into();
    move |run| run[key] = value.clone()
}

/// All that follows the opening tag of a JUnit file's first failure, up to the next failure.
fn first_failure(junit: &str) -> &str {
    let element = junit.split("<failure").nth(1).unwrap();
    let (_attributes, body) = element.split_once('>').unwrap();
    body
}

/// Checks a baseline against itself with each run edited, and returns the kinds of the failures.
/// The exit status, the JSON and the JUnit file must agree on them.
#[track_caller]
fn failures(dir: &TestDir, baseline: &str, edit: impl Fn(&mut Value)) -> Vec<String> {
    dir.edit_runs(&format!("{baseline}.json"), "new.json", |runs| {
        for run in runs {
            edit(run);
        }
    });
    let output = dir.run(&format!(
        "check {baseline}.json new.json --time --json --junit j.xml"
    ));
    let report = output.json();
    let junit = dir.read_text("j.xml");
    let mut kinds = Vec::new();
    for pair in report["runs"].as_array().unwrap() {
        for finding in pair["findings"].as_array().unwrap() {
            if finding["verdict"] == "regressed" || finding["verdict"] == "undecided" {
                first_failure(&junit).assert_contains(finding["explanation"].as_str().unwrap());
                kinds.push(finding["kind"].as_str().unwrap().to_owned());
            }
        }
    }
    assert_eq!(output.status == 0, kinds.is_empty(), "{baseline}: {report}");
    assert_eq!(report["passed"], kinds.is_empty(), "{baseline}: {report}");
    kinds
}

#[track_caller]
fn assert_fails(dir: &TestDir, baseline: &str, expected: &str, edit: impl Fn(&mut Value)) {
    let found = failures(dir, baseline, edit);
    assert!(
        found.iter().any(|kind| kind == expected),
        "{baseline}: {found:?}, not {expected}"
    );
}

#[track_caller]
fn assert_passes(dir: &TestDir, baseline: &str, edit: impl Fn(&mut Value)) {
    let found = failures(dir, baseline, edit);
    assert!(found.is_empty(), "{baseline}: {found:?}");
}

#[test]
fn every_worse_status_fails() {
    let dir = dir_with_baselines();
    let failed = ["diverged", "ray", "unsupported", "too-large", "crashed"];
    let unfinished = ["iteration-limit", "time-limit", "stalled", "inaccurate"];
    for status in unfinished.into_iter().chain(failed) {
        assert_fails(&dir, "solved", "lost solve", set("status", status));
    }
    for baseline in ["limited", "fixed", "stalled"] {
        for status in failed {
            assert_fails(&dir, baseline, "new failure", set("status", status));
        }
        assert_fails(
            &dir,
            baseline,
            "now out of time",
            set("status", "time-limit"),
        );
    }
    for baseline in ["limited", "fixed"] {
        for status in ["stalled", "inaccurate"] {
            assert_fails(&dir, baseline, "gives up", set("status", status));
        }
    }
    for status in ["unsupported", "too-large", "crashed"] {
        assert_fails(&dir, "diverged", "new failure", set("status", status));
    }
    // One crash among the repeats is enough.
    for RunKind { name, .. } in RUN_KINDS {
        let expected = if name == "solved" {
            "lost solve"
        } else {
            "new failure"
        };
        assert_fails(&dir, name, expected, |run| {
            if run["repeat"] == 2 {
                run["status"] = "crashed".into();
            }
        });
    }
}

#[test]
fn worse_iterations_residuals_times_and_answers_fail_for_every_kind_of_run() {
    let dir = dir_with_baselines();
    for baseline in ["solved", "limited", "fixed", "stalled"] {
        assert_fails(&dir, baseline, "more iterations", scale("iterations", 2.0));
        let worse = if baseline == "solved" {
            "lost solve"
        } else {
            "worse residual"
        };
        assert_fails(&dir, baseline, worse, scale("residual", 100.0));
        assert_fails(&dir, baseline, worse, set("residual", Value::Null));
        assert_fails(&dir, baseline, "slower", scale("seconds", 28.0));
        assert_fails(&dir, baseline, "slower", scale("seconds", 1.3));
        assert_fails(&dir, baseline, "moved velocities", |run| {
            run["fingerprint"][0] = 1e3.into();
        });
        assert_fails(&dir, baseline, "missing run", set("label", "another"));
        let expected = "another model or tolerance";
        assert_fails(&dir, baseline, expected, set("tolerance", 0.5));
    }
    for baseline in ["limited", "fixed"] {
        let expected = "lower iteration limit";
        assert_fails(&dir, baseline, expected, scale("iterations", 0.5));
    }

    for (status, expected) in [
        ("time-limit", "now out of time"),
        ("iteration-limit", "lower iteration limit"),
    ] {
        assert_fails(&dir, "diverged", expected, |run| {
            run["status"] = status.into();
            scale("iterations", 0.5)(run);
        });
    }
    assert_fails(&dir, "diverged", "no answer in time", |run| {
        run["status"] = "time-limit".into();
        run["iterations"] = 0.into();
    });
    assert_fails(&dir, "diverged", "slower", scale("seconds", 28.0));

    let ray = dir.read_text("diverged.json").replace("diverged", "ray");
    dir.write("ray.json", ray);
    assert_fails(&dir, "ray", "more iterations", scale("iterations", 2.0));
}

#[test]
fn what_cannot_be_compared_is_no_pass() {
    let dir = dir_with_baselines();
    assert_fails(&dir, "solved", "another measure", set("measure", "faf"));
    assert_fails(&dir, "solved", "another measure", set("measure", "natural"));
    assert_fails(
        &dir,
        "solved",
        "no fingerprint",
        set("fingerprint", json!([])),
    );
    assert_fails(&dir, "fixed", "timed differently", set("threads", 999));
    assert_fails(&dir, "fixed", "no iteration in common", |run| {
        scale("iterations", 2.0)(run);
        scale("max_iterations", 2.0)(run);
        run["history"] = json!([]);
    });

    let fixed = dir.read_text("fixed.json");
    dir.write("timed.json", fixed.replace("iteration-limit", "time-limit"));
    assert_fails(
        &dir,
        "timed",
        "cut by its time limit",
        scale("iterations", 0.1),
    );
    assert_fails(&dir, "timed", "worse residual", scale("residual", 100.0));
    // Half the iterations in the same time.
    assert_fails(&dir, "timed", "slower", scale("iterations", 0.5));
}

#[test]
fn what_is_no_worse_passes() {
    let dir = dir_with_baselines();
    for RunKind { name, .. } in RUN_KINDS {
        assert_passes(&dir, name, |_| {});
        assert_passes(&dir, name, scale("seconds", 0.1));
        assert_passes(&dir, name, scale("seconds", 1.2));
        assert_passes(&dir, name, scale("residual", 0.5));
    }
    assert_passes(&dir, "solved", scale("iterations", 0.5));
    assert_passes(&dir, "limited", scale("residual", 1.05));
    assert_passes(&dir, "diverged", set("status", "iteration-limit"));

    let diverged = dir.read_text("diverged.json");
    dir.write(
        "renamed.json",
        diverged.replace("diverged", "iteration-limit"),
    );
    let report = dir.run("check diverged.json renamed.json --json").json();
    assert_eq!(report["runs"][0]["verdict"], "unchanged");

    dir.run_ok("compare sphere-stack -s pgs --max-iter 1000 --out longer");
    dir.run_ok("check limited.json longer/results.json");
}

#[test]
fn one_odd_repeat_does_not_switch_off_the_comparison_of_the_others() {
    let dir = dir_with_baselines();
    for (odd_status, key, expected) in [
        ("time-limit", "iterations", "more iterations"),
        ("crashed", "seconds", "slower"),
    ] {
        dir.edit_runs("solved.json", "odd.json", |runs| {
            runs[0]["status"] = odd_status.into();
        });
        assert_passes(&dir, "odd", |_| {});
        assert_fails(&dir, "odd", expected, |run| {
            if run["repeat"] != 0 {
                scale(key, 20.0)(run);
            }
        });
    }
}

#[test]
fn one_failed_repeat_in_the_baseline_does_not_excuse_more() {
    let dir = TestDir::new();
    dir.run_ok("compare forklift -s lemke --repeats 4 --out all");
    for crashes in [1, 3] {
        dir.edit_runs("all/results.json", &format!("{crashes}.json"), |runs| {
            for run in &mut runs[..crashes] {
                run["status"] = "crashed".into();
            }
        });
    }
    dir.run_ok("check 1.json 1.json");
    dir.run_ok("check 3.json 1.json");
    let output = dir.run_failing("check 1.json 3.json");
    output.stdout.assert_contains("3 of 4 unsolved");
}
