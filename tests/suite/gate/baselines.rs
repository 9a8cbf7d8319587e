//! Baselines that are updated, that have lost their problem, or that an older measure judged.

use crate::support::{AssertText, TestDir};

#[test]
fn a_check_that_ends_in_an_error_leaves_no_earlier_verdict() {
    let dir = TestDir::new();
    dir.run_ok("convert forklift p.json");
    dir.run_ok("compare p.json -s lemke --out old");
    dir.run_ok("check old --junit j.xml");
    std::fs::remove_file(dir.path("p.json")).unwrap();
    dir.assert_refused("check old --junit j.xml", "p.json");
    assert_eq!(dir.read_text("j.xml"), "");
}

#[test]
fn an_updated_baseline_keeps_the_limits_that_it_was_made_with() {
    let dir = TestDir::new();
    dir.run_ok("compare sphere-stack -s pgj --tol 0 --max-iter 1e9 --time-limit 0.1 --out old");
    let before = dir.runs("old")[0].clone();
    dir.run_ok("check old --update");
    for key in [
        "status",
        "iterations",
        "residual",
        "max_iterations",
        "time_limit",
    ] {
        assert_eq!(dir.runs("old")[0][key], before[key], "{key}");
    }
    // A limit that the run kept is what later reruns are held to.
    dir.run_ok("compare forklift -s lemke --time-limit 50 --out kept");
    dir.run_ok("check kept --update");
    assert_eq!(dir.runs("kept")[0]["time_limit"], 50.0);
}

/// Leaves only what version 1 of the measures stored, under the name that the measure had then.
fn rewrite_as_version_1(dir: &TestDir, folder: &str, measure: &str) {
    let added_since = [
        "measure_version",
        "natural",
        "cross_check",
        "equals_version_1",
    ];
    let file = format!("{folder}/results.json");
    dir.edit_runs(&file, &file, |runs| {
        for run in runs {
            run["measure"] = measure.into();
            let fields = run.as_object_mut().unwrap();
            fields.retain(|key, _| !added_since.contains(&key.as_str()));
        }
    });
}

#[test]
fn an_old_baseline_is_compared_under_the_definition_that_judged_it() {
    let dir = TestDir::new();
    // The natural residual accepts this after far fewer sweeps than the cross-check does.
    dir.write(
        "p.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1e-4,10,0], "mu": 0.5}"#,
    );
    let comparison = "compare p.json -s pgs:law=coulomb,omega=0.1";
    dir.run_ok(&format!("{comparison} --measure natural --out old"));
    dir.run_ok(&format!("{comparison} --out new"));
    let iterations = |folder: &str| dir.runs(folder)[0]["iterations"].as_f64().unwrap();
    assert!(iterations("new") > 1.3 * iterations("old"));
    rewrite_as_version_1(&dir, "old", "scaled");
    for line in [
        "check old/results.json",
        "check old/results.json new/results.json",
    ] {
        assert!(dir.run_ok(line).stdout.contains("1 unchanged"), "{line}");
    }

    let comparison = "compare p.json sphere-stack -s pgs --max-iter 50";
    dir.run_ok(&format!("{comparison} --measure siconos-local --out old"));
    dir.run_ok(&format!("{comparison} --measure siconos --out new"));
    rewrite_as_version_1(&dir, "old", "siconos");
    dir.run_ok("check old/results.json")
        .stdout
        .assert_contains("2 unchanged");
    // The two definitions are one on the local problem, and differ on the global one.
    dir.run("check old/results.json new/results.json")
        .stdout
        .assert_contains("1 undecided, 1 unchanged");
}
