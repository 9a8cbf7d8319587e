//! `reproduce`: the papers' figures and their verdicts.

use serde_json::Value;

use crate::support::{AssertText, TestDir};

fn claims(results: &Value) -> &[Value] {
    results["claims"].as_array().unwrap()
}

/// The figure's claim that has these words.
fn claim<'a>(results: &'a Value, figure: &str, words: &str) -> &'a Value {
    for claim in claims(results) {
        if claim["figure"] == figure && claim["claim"].as_str().unwrap().contains(words) {
            return claim;
        }
    }
    panic!("{figure} has no claim with `{words}`");
}

fn measured(results: &Value, figure: &str, words: &str) -> f64 {
    claim(results, figure, words)["measured"].as_f64().unwrap()
}

/// The expected values were measured by another program on another pile of 220 spheres: PGS stops
/// converging above ω = 1.52 and PGJ above 0.52, and at ω = 0.2 they are 1% apart.
#[test]
fn the_convergence_figures_agree_with_independent_measurements() {
    let line = "reproduce omega-residual omega-increment lambda pgs-pgj --json";
    let results = TestDir::new().run_ok(line).json();
    let measured = |figure, words| measured(&results, figure, words);
    assert!((measured("omega-residual", "stops converging") - 1.52).abs() < 0.021);
    assert!((measured("pgs-pgj", "needs a low") - 0.52).abs() < 0.061);
    assert!(measured("pgs-pgj", "converges as PGS") < 5.0);
    assert!(measured("lambda", "A lower λ") > 1.0);
    assert!(measured("lambda", "risk of divergence") > 100.0);
    assert!(measured("omega-increment", "budget") > 1.0);
    assert_eq!(measured("omega-residual", "objective"), 0.0);
    for (figure, words, verdict) in [
        ("lambda", "A higher λ", "inconclusive"),
        ("omega-residual", "iteration is monotone", "inconclusive"),
        ("omega-residual", "converges faster", "holds"),
    ] {
        assert_eq!(claim(&results, figure, words)["verdict"], verdict);
    }
}

#[test]
fn a_claim_in_doubt_shows_its_seeds_interval_and_readings() {
    let dir = TestDir::new();
    let results = dir.run_ok("reproduce lambda --json --out r").json();
    let doubted = claim(&results, "lambda", "A higher λ");
    assert_eq!(doubted["seeds"], serde_json::json!([1, 2, 3, 4, 5]));
    let readings = doubted["readings"].as_array().unwrap();
    assert_eq!(readings.len(), 5);
    let page = dir.read_text("r/index.md");
    page.assert_contains("Runs: seeds 1 to 5");
    for reading in readings {
        page.assert_contains(reading["reading"].as_str().unwrap());
        let number = |value: &Value| value.as_f64().unwrap();
        let samples: Vec<f64> = reading["samples"]
            .as_array()
            .unwrap()
            .iter()
            .map(number)
            .collect();
        let interval = number(&reading["interval"][0])..=number(&reading["interval"][1]);
        assert!(samples.iter().all(|sample| interval.contains(sample)));
        assert!(
            samples.array_windows().all(|[one, next]| one != next),
            "each seed has its own pile"
        );
        // Only the raw increment can favour a low λ, whose steps are shorter.
        let is_raw_increment = reading["reading"].as_str().unwrap().ends_with("Figure 7");
        assert_eq!(reading["verdict"] == "does not hold", !is_raw_increment);
        assert_eq!(*interval.end() <= 1.0, !is_raw_increment);
    }
}

#[test]
fn the_forklifts_joint_error_is_the_papers_under_one_reading_and_so_inconclusive() {
    let results = TestDir::new()
        .run_ok("reproduce forklift-scaling --json")
        .json();
    let positions = claim(&results, "forklift-scaling", "joints' positions");
    assert_eq!(positions["verdict"], "inconclusive");
    let readings = positions["readings"].as_array().unwrap();
    let is_near_the_papers = |reading: &Value| reading["measured"].as_f64().unwrap() < 3.0 * 0.031;
    assert!(readings.iter().any(is_near_the_papers), "{positions}");

    // Trucks do not touch, so the work is in proportion to their number. The time is not asserted.
    let growth = claim(&results, "forklift-scaling", "linearly");
    assert!((growth["work"]["measured"].as_f64().unwrap() - 1.0).abs() < 1e-9);
    assert_eq!(
        growth["readings"][0]["samples"].as_array().unwrap().len(),
        5
    );
}

#[test]
fn the_small_figures_meet_their_closed_forms() {
    let line = "reproduce lift-off redundancy ellipse --json";
    let results = TestDir::new().run_ok(line).json();
    let measured = |figure, words| measured(&results, figure, words);
    assert!((measured("lift-off", "rides on a gap") - 1.0).abs() < 0.01);
    assert!((measured("lift-off", "from rest") - 1.0).abs() < 0.05);
    // N's largest eigenvalue grows with the number of points, and Jacobi needs ω below 2 over it.
    assert!((measured("redundancy", "PGJ diverge") + 1.0).abs() < 0.15);
    assert!((measured("ellipse", "second order") - 2.0).abs() < 0.15);
}

fn untimed_claims(results: &Value) -> Vec<&Value> {
    claims(results)
        .iter()
        .filter(|claim| claim["timed"] == false)
        .collect()
}

/// A plot's data without the lines that depend on the clock.
fn untimed_data(dir: &TestDir, path: &str) -> String {
    let is_timed = |line: &str| line.contains("solver time") || line.contains("collision time");
    dir.read_text(path)
        .lines()
        .filter(|line| !is_timed(line))
        .collect()
}

#[test]
fn every_figure_is_drawn_and_a_second_run_gives_the_same_data() {
    let dir = TestDir::new();
    let first = dir.run_ok("reproduce --quick --json --out a").json();
    let second = dir
        .run_ok("reproduce --quick --json --out b --threads 1")
        .json();
    assert_eq!(untimed_claims(&first), untimed_claims(&second));
    for cut_short in [
        claim(&first, "hourglass", "quarter of a second"),
        claim(&first, "penetration", "More iterations"),
    ] {
        assert_eq!(cut_short["verdict"], "not testable at this size");
    }

    let list = dir.run_ok("list --json").json();
    let figures = list["figures"].as_array().unwrap();
    assert_eq!(figures.len(), 18);
    for figure in figures {
        let name = figure["name"].as_str().unwrap();
        let has_claim = claims(&first).iter().any(|claim| claim["figure"] == name);
        assert!(has_claim, "{name}");
        assert!(dir.path(&format!("a/{name}.png")).exists(), "{name}");
        let first_data = untimed_data(&dir, &format!("a/{name}.csv"));
        let second_data = untimed_data(&dir, &format!("b/{name}.csv"));
        assert_eq!(first_data, second_data, "{name}");
    }
}

#[test]
fn a_users_solver_joins_the_figures_and_changes_no_verdict() {
    let dir = TestDir::new();
    let alone = dir.run_ok("reproduce lambda ellipse --json").json();
    let line = "reproduce lambda ellipse -s apgd:label=mine -s nsgs:law=coulomb --json";
    let joined = dir.run_ok(line).json();
    assert_eq!(alone["claims"], joined["claims"]);

    let against_sweeps = dir.read_text("conebench-figures/lambda.csv");
    against_sweeps.assert_contains("relaxed cone,mine");
    against_sweeps.assert_contains("Coulomb cone,nsgs");
    against_sweeps.assert_lacks("relaxed cone,nsgs");
    let against_time = dir.read_text("conebench-figures/lambda-2.csv");
    against_time.assert_contains("solver time");
    dir.read_text("conebench-figures/ellipse.csv")
        .assert_contains("mine");
    let command = joined["figures"][0]["command"].as_str().unwrap();
    command.assert_contains("label=mine");

    let declined = dir.run_ok("reproduce ellipse -s lemke:max_size=1 --json");
    declined.stderr.assert_contains("too-large");
    assert!(declined.json()["figures"][0]["failures"][0].is_string());
    let left_out = dir.run_ok("reproduce penetration --quick -s lemke");
    left_out.stderr.assert_contains("lemke is left out");
}

#[cfg(unix)]
#[test]
fn a_program_that_failed_is_told_once_and_tried_again() {
    let dir = TestDir::new();
    for reason in ["apple", "pear"] {
        dir.write("reason", reason);
        let output = dir.run_with_external(
            "reproduce lambda penetration --quick -s mine",
            "mine=sh -c 'cat reason >&2; exit 1' {solution}",
        );
        output.assert_status(0);
        assert_eq!(
            output.stderr.matches(reason).count(),
            2,
            "{}",
            output.stderr
        );
    }
}

#[test]
fn stored_runs_are_not_repeated_and_a_damaged_one_is() {
    let dir = TestDir::new();
    let line = "reproduce forklift-scaling --quick --json --out r";
    let output = dir.run_ok(line);
    assert!(output.stderr.starts_with("Expected time"));
    let first = output.json();
    // Times repeat only if they come from the store.
    assert_eq!(first["claims"], dir.run_ok(line).json()["claims"]);

    for folder in dir.path("r/runs").read_dir().unwrap() {
        for run in folder.unwrap().path().read_dir().unwrap() {
            std::fs::write(run.unwrap().path(), "{\"format\":").unwrap();
        }
    }
    let again = dir.run_ok(line).json();
    assert_eq!(
        measured(&again, "forklift-scaling", "More iterations"),
        measured(&first, "forklift-scaling", "More iterations")
    );
    assert_eq!(untimed_claims(&again), untimed_claims(&first));
}

#[test]
fn a_bad_request_is_refused_before_any_run() {
    let dir = TestDir::new();
    dir.assert_refused("reproduce lamda", "did you mean `lambda`");
    dir.assert_refused("reproduce lambda -s psg", "did you mean `pgs`");
    dir.assert_refused("reproduce --full --quick", "--quick");
}
