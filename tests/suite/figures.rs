//! `reproduce`: the papers' figures and their verdicts.

use serde_json::Value;

use crate::support::Desk;

/// The measured number and the verdict of the figure's claim that has these words.
fn claim(results: &Value, figure: &str, words: &str) -> (f64, String) {
    let mut claims = results["claims"].as_array().unwrap().iter();
    let found = claims.find(|claim| {
        claim["figure"] == figure && claim["claim"].as_str().unwrap().contains(words)
    });
    let found = found.unwrap_or_else(|| panic!("{figure} has no claim with `{words}`"));
    (
        found["measured"].as_f64().unwrap_or(f64::NAN),
        found["verdict"].as_str().unwrap().to_owned(),
    )
}

/// The expected values were measured by another program on another pile of 220 spheres: PGS stops
/// converging above ω = 1.52 and PGJ above 0.52, and at ω = 0.2 they are 1% apart.
#[test]
fn the_convergence_figures_agree_with_independent_measurements() {
    let results = Desk::new()
        .succeed("reproduce omega-residual omega-increment lambda pgs-pgj --json")
        .json();
    let measured = |figure, words| claim(&results, figure, words).0;
    assert!((measured("omega-residual", "stops converging") - 1.52).abs() < 0.021);
    assert!((measured("pgs-pgj", "needs a low") - 0.52).abs() < 0.061);
    assert!(measured("pgs-pgj", "converges as PGS") < 5.0);
    assert!(
        measured("lambda", "A lower λ") > 1.0 && measured("lambda", "risk of divergence") > 100.0
    );
    assert!(
        measured("omega-increment", "budget") > 1.0
            && measured("omega-residual", "objective") == 0.0
    );
    for (figure, words, verdict) in [
        ("lambda", "A higher λ", "does not hold"),
        ("omega-residual", "iteration is monotone", "does not hold"),
        ("omega-residual", "converges faster", "holds"),
    ] {
        assert_eq!(claim(&results, figure, words).1, verdict);
    }
}

#[test]
fn the_small_figures_meet_their_closed_forms() {
    let results = Desk::new()
        .succeed("reproduce lift-off redundancy ellipse --json")
        .json();
    let measured = |figure, words| claim(&results, figure, words).0;
    assert!((measured("lift-off", "rides on a gap") - 1.0).abs() < 0.01);
    assert!((measured("lift-off", "from rest") - 1.0).abs() < 0.05);
    // N's largest eigenvalue grows with the number of points, and Jacobi needs ω below 2 over it.
    assert!((measured("redundancy", "PGJ diverge") + 1.0).abs() < 0.15);
    assert!((measured("ellipse", "second order") - 2.0).abs() < 0.15);
}

#[test]
fn every_figure_is_drawn_and_a_second_run_gives_the_same_data() {
    let desk = Desk::new();
    let [first, second] = ["a", "b --threads 1"].map(|rest| {
        desk.succeed(&format!("reproduce --quick --json --out {rest}"))
            .json()
    });
    let untimed = |results: &Value| -> Vec<Value> {
        results["claims"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|claim| claim["timed"] == false)
            .cloned()
            .collect()
    };
    assert_eq!(untimed(&first), untimed(&second));
    assert_eq!(
        claim(&first, "hourglass", "quarter of a second").1,
        "not testable at this size"
    );
    assert_eq!(
        claim(&first, "penetration", "More iterations").1,
        "not testable at this size"
    );
    let figures = desk.succeed("list --json").json()["figures"].clone();
    assert_eq!(figures.as_array().unwrap().len(), 18);
    for name in figures
        .as_array()
        .unwrap()
        .iter()
        .map(|figure| figure["name"].as_str().unwrap())
    {
        assert!(
            first["claims"]
                .as_array()
                .unwrap()
                .iter()
                .any(|claim| claim["figure"] == name),
            "{name}"
        );
        assert!(desk.path(&format!("a/{name}.png")).exists(), "{name}");
        let [a, b] = ["a", "b"].map(|folder| {
            let data = desk.text(&format!("{folder}/{name}.csv"));
            data.lines()
                .filter(|line| !line.contains("solver time") && !line.contains("collision time"))
                .collect::<String>()
        });
        assert_eq!(a, b, "{name}");
    }
}

#[test]
fn a_users_solver_joins_the_figures_and_changes_no_verdict() {
    let desk = Desk::new();
    let alone = desk.succeed("reproduce lambda ellipse --json").json();
    let joined = desk
        .succeed("reproduce lambda ellipse -s apgd:label=mine -s nsgs:law=coulomb --json")
        .json();
    assert_eq!(alone["claims"], joined["claims"]);
    let data = desk.text("conebench-figures/lambda.csv");
    assert!(
        data.contains("relaxed cone,mine")
            && data.contains("Coulomb cone,nsgs")
            && !data.contains("relaxed cone,nsgs")
    );
    assert!(
        desk.text("conebench-figures/lambda-2.csv")
            .contains("solver time")
    );
    assert!(desk.text("conebench-figures/ellipse.csv").contains("mine"));
    assert!(
        joined["figures"][0]["command"]
            .as_str()
            .unwrap()
            .contains("label=mine")
    );
    let declined = desk.succeed("reproduce ellipse -s lemke:max_size=1 --json");
    assert!(
        declined.err.contains("too-large")
            && declined.json()["figures"][0]["failures"][0].is_string()
    );
    assert!(
        desk.succeed("reproduce penetration --quick -s lemke")
            .err
            .contains("lemke is left out")
    );
}

#[cfg(unix)]
#[test]
fn a_program_that_failed_is_told_once_and_tried_again() {
    let desk = Desk::new();
    for reason in ["apple", "pear"] {
        desk.write("reason", reason);
        let program = "mine=sh -c 'cat reason >&2; exit 1' {solution}";
        let reply = desk.run_words(&[
            "reproduce",
            "lambda",
            "penetration",
            "--quick",
            "-s",
            "mine",
            "--external",
            program,
        ]);
        assert!(
            reply.status == 0 && reply.err.matches(reason).count() == 2,
            "{}",
            reply.err
        );
    }
}

#[test]
fn stored_runs_are_not_repeated_and_a_damaged_one_is() {
    let desk = Desk::new();
    let line = "reproduce forklift-scaling --quick --json --out r";
    let first = desk.succeed(line);
    assert!(first.err.starts_with("Expected time"));
    // Times repeat only if they come from the store.
    assert_eq!(first.json()["claims"], desk.succeed(line).json()["claims"]);
    let build = std::fs::read_dir(desk.path("r/runs"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    std::fs::read_dir(build)
        .unwrap()
        .for_each(|run| std::fs::write(run.unwrap().path(), "{\"format\":").unwrap());
    let again = desk.succeed(line).json();
    assert_eq!(
        claim(&again, "forklift-scaling", "More iterations"),
        claim(&first.json(), "forklift-scaling", "More iterations")
    );
}

#[test]
fn a_bad_request_is_refused_before_any_run() {
    let desk = Desk::new();
    desk.refuse("reproduce lamda", "did you mean `lambda`");
    desk.refuse("reproduce lambda -s psg", "did you mean `pgs`");
    desk.refuse("reproduce --full --quick", "--quick");
}
