//! `reproduce`: the papers' figures and their verdicts.

use serde_json::Value;

use crate::support::Desk;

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
    let results = Desk::new().succeed(line).json();
    let measured = |figure, words| measured(&results, figure, words);
    assert!((measured("omega-residual", "stops converging") - 1.52).abs() < 0.021);
    assert!((measured("pgs-pgj", "needs a low") - 0.52).abs() < 0.061);
    assert!(measured("pgs-pgj", "converges as PGS") < 5.0);
    assert!(measured("lambda", "A lower λ") > 1.0);
    assert!(measured("lambda", "risk of divergence") > 100.0);
    assert!(measured("omega-increment", "budget") > 1.0);
    assert_eq!(measured("omega-residual", "objective"), 0.0);
    for (figure, words, verdict) in [
        ("lambda", "A higher λ", "does not hold"),
        ("omega-residual", "iteration is monotone", "does not hold"),
        ("omega-residual", "converges faster", "holds"),
    ] {
        assert_eq!(claim(&results, figure, words)["verdict"], verdict);
    }
}

#[test]
fn the_small_figures_meet_their_closed_forms() {
    let line = "reproduce lift-off redundancy ellipse --json";
    let results = Desk::new().succeed(line).json();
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
fn untimed_data(desk: &Desk, path: &str) -> String {
    let is_timed = |line: &str| line.contains("solver time") || line.contains("collision time");
    desk.text(path)
        .lines()
        .filter(|line| !is_timed(line))
        .collect()
}

#[test]
fn every_figure_is_drawn_and_a_second_run_gives_the_same_data() {
    let desk = Desk::new();
    let first = desk.succeed("reproduce --quick --json --out a").json();
    let second = desk
        .succeed("reproduce --quick --json --out b --threads 1")
        .json();
    assert_eq!(untimed_claims(&first), untimed_claims(&second));
    for cut_short in [
        claim(&first, "hourglass", "quarter of a second"),
        claim(&first, "penetration", "More iterations"),
    ] {
        assert_eq!(cut_short["verdict"], "not testable at this size");
    }

    let list = desk.succeed("list --json").json();
    let figures = list["figures"].as_array().unwrap();
    assert_eq!(figures.len(), 18);
    for figure in figures {
        let name = figure["name"].as_str().unwrap();
        let has_claim = claims(&first).iter().any(|claim| claim["figure"] == name);
        assert!(has_claim, "{name}");
        assert!(desk.path(&format!("a/{name}.png")).exists(), "{name}");
        let first_data = untimed_data(&desk, &format!("a/{name}.csv"));
        let second_data = untimed_data(&desk, &format!("b/{name}.csv"));
        assert_eq!(first_data, second_data, "{name}");
    }
}

#[test]
fn a_users_solver_joins_the_figures_and_changes_no_verdict() {
    let desk = Desk::new();
    let alone = desk.succeed("reproduce lambda ellipse --json").json();
    let line = "reproduce lambda ellipse -s apgd:label=mine -s nsgs:law=coulomb --json";
    let joined = desk.succeed(line).json();
    assert_eq!(alone["claims"], joined["claims"]);

    let against_sweeps = desk.text("conebench-figures/lambda.csv");
    assert!(against_sweeps.contains("relaxed cone,mine"));
    assert!(against_sweeps.contains("Coulomb cone,nsgs"));
    assert!(!against_sweeps.contains("relaxed cone,nsgs"));
    let against_time = desk.text("conebench-figures/lambda-2.csv");
    assert!(against_time.contains("solver time"));
    assert!(desk.text("conebench-figures/ellipse.csv").contains("mine"));
    let command = joined["figures"][0]["command"].as_str().unwrap();
    assert!(command.contains("label=mine"));

    let declined = desk.succeed("reproduce ellipse -s lemke:max_size=1 --json");
    assert!(declined.err.contains("too-large"));
    assert!(declined.json()["figures"][0]["failures"][0].is_string());
    let left_out = desk.succeed("reproduce penetration --quick -s lemke");
    assert!(left_out.err.contains("lemke is left out"));
}

#[cfg(unix)]
#[test]
fn a_program_that_failed_is_told_once_and_tried_again() {
    let desk = Desk::new();
    for reason in ["apple", "pear"] {
        desk.write("reason", reason);
        let reply = desk.run_words(&[
            "reproduce",
            "lambda",
            "penetration",
            "--quick",
            "-s",
            "mine",
            "--external",
            "mine=sh -c 'cat reason >&2; exit 1' {solution}",
        ]);
        assert_eq!(reply.status, 0, "{}", reply.err);
        assert_eq!(reply.err.matches(reason).count(), 2, "{}", reply.err);
    }
}

#[test]
fn stored_runs_are_not_repeated_and_a_damaged_one_is() {
    let desk = Desk::new();
    let line = "reproduce forklift-scaling --quick --json --out r";
    let reply = desk.succeed(line);
    assert!(reply.err.starts_with("Expected time"));
    let first = reply.json();
    // Times repeat only if they come from the store.
    assert_eq!(first["claims"], desk.succeed(line).json()["claims"]);

    for folder in desk.path("r/runs").read_dir().unwrap() {
        for run in folder.unwrap().path().read_dir().unwrap() {
            std::fs::write(run.unwrap().path(), "{\"format\":").unwrap();
        }
    }
    let again = desk.succeed(line).json();
    assert_eq!(
        measured(&again, "forklift-scaling", "More iterations"),
        measured(&first, "forklift-scaling", "More iterations")
    );
    assert_eq!(untimed_claims(&again), untimed_claims(&first));
}

#[test]
fn a_bad_request_is_refused_before_any_run() {
    let desk = Desk::new();
    desk.refuse("reproduce lamda", "did you mean `lambda`");
    desk.refuse("reproduce lambda -s psg", "did you mean `pgs`");
    desk.refuse("reproduce --full --quick", "--quick");
}
