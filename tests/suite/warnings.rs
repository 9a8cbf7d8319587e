//! What has no effect, or cannot be trusted, is said so.

use crate::support::{AssertText, TestDir, one_contact, solve};

#[test]
fn a_fit_that_the_spec_overrides_is_warned_of() {
    let dir = TestDir::new();
    dir.run_ok("solve forklift -s lemke:fit=inner --fit outer")
        .stderr
        .assert_contains("--fit has no effect");
    assert_eq!(dir.run_ok("solve forklift -s lemke --fit outer").stderr, "");
}

#[test]
fn an_external_solver_that_a_baseline_or_a_suite_lacks_only_warns() {
    let dir = TestDir::new();
    dir.run_ok("compare forklift -s lemke --out old");
    dir.write("s.toml", "problems = ['forklift']\nsolvers = ['lemke']");
    for line in [
        "check old --external mine=cp{solution}",
        "check old --suite s.toml",
        "run s.toml --external mine=cp{solution}",
    ] {
        assert!(dir.run_ok(line).stderr.contains("no effect"), "{line}");
    }
}

#[test]
fn a_lowered_option_is_recorded_as_it_was_used() {
    let run = solve(&one_contact(0.5, [-1.0, 2.0, 0.0]), "admm:memory=500").run;
    assert_eq!(run.options["memory"], 100);
    run.notes.concat().assert_contains("memory=500");
}

#[test]
fn an_option_without_effect_is_noted() {
    let run = solve(&one_contact(0.5, [-1.0, 2.0, 0.0]), "pgs:seed=5,beta=0.5").run;
    let notes = run.notes.concat();
    notes.assert_contains("seed has no effect");
    notes.assert_contains("beta has no effect");
}

#[test]
fn a_problem_from_steps_that_did_not_converge_says_so_wherever_it_goes() {
    let warning = "did not converge";
    let dir = TestDir::new();
    let unconverged = "scene:sphere-stack;bodies=30;width=8;steps=200;max_iter=2";
    let output = dir.run(&format!("solve {unconverged} --json"));
    output.stderr.assert_contains(warning);
    assert!(output.json()["problem_warnings"][0].is_string());

    dir.write(
        "s.toml",
        "solvers = 'pgs'\nmax_iter = 5\n[[problems]]\nscene = 'sphere-stack'\n\
         set = { bodies = 30, width = 8, steps = 200, max_iter = 2 }",
    );
    dir.run_ok("run s.toml --out r")
        .stdout
        .assert_contains(warning);
    dir.read_text("r/index.html").assert_contains(warning);

    let exported = dir.run_ok(
        "simulate sphere-stack --set bodies=30 --set width=8 --steps 200 --max-iter 2 \
         --export p.json",
    );
    exported.stderr.assert_contains(warning);
    dir.read_text("p.json").assert_contains(warning);

    dir.run_ok(&format!("convert {unconverged} p.hdf5"));
    dir.run_ok("shrink p.json -s pgs --max-iter 0 --out small.json");
    for file in ["p.json", "p.hdf5", "small.json"] {
        let run = dir.run(&format!("solve {file} --max-iter 1 --json")).json();
        let first_warning = run["problem_warnings"][0].to_string();
        assert!(first_warning.contains(warning), "{file}");
    }

    dir.run_ok("friction p.hdf5 --facets 4 --rotations 0 --time-limit 0.05 --out f");
    dir.read_text("f/index.html").assert_contains(warning);
    dir.read_text("f/results.json").assert_contains(warning);

    let converged = "scene:sliding-ball;steps=5;max_iter=1000;tolerance=1e-9";
    assert_eq!(dir.run_ok(&format!("solve {converged}")).stderr, "");
}
