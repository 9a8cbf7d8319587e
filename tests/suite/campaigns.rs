//! `run`: interrupted, sharded, limited and on Slurm.

use std::process::Stdio;
use std::time::Duration;

use conebench::commands::run::Campaign;
use conebench::{Bench, ProblemFile};
use serde_json::Value;

use crate::support::{AssertText, TestDir, project_file, random_problem};

/// Of the suite below: 8 problems, 5 solvers and 2 repeats.
const RUNS: usize = 8 * 5 * 2;

/// A suite with every way of naming problems and solvers. A folder's name needs quoting in a shell.
fn dir_with_suite() -> TestDir {
    let dir = TestDir::new();
    for seed in 0..6 {
        let file = ProblemFile::from(random_problem(seed, 30));
        dir.write(&format!("it's a set/{seed}.json"), file.to_json().unwrap());
    }
    dir.write(
        "suite.toml",
        r#"problems = ["it's a set/*.json", "forklift",
                       { scene = "incline", set = { angle = 40, steps = 3 } }]
           solvers = ["nsgs",
                       { spec = "pgs", tolerance = 0, max_iter = 3000,
                         grid = { omega = [0.5, 1], law = ["relaxed", "coulomb"] } }]
           repeats = 2
           slurm = { shards = 2 }"#,
    );
    dir
}

/// The runs without their times.
fn outcomes(dir: &TestDir, folder: &str) -> Vec<Value> {
    let keys = [
        "problem",
        "label",
        "repeat",
        "status",
        "iterations",
        "residual",
        "fingerprint",
    ];
    let mut outcomes = Vec::new();
    for run in dir.runs(folder) {
        outcomes.push(keys.iter().map(|&key| run[key].clone()).collect());
    }
    outcomes
}

/// Runs the suite with these flags. It must do so many runs, and find the others stored.
#[track_caller]
fn assert_executes(dir: &TestDir, flags: &str, count: usize) {
    let progress = dir.run_ok(&format!("run suite.toml {flags}")).stderr;
    assert!(
        progress.starts_with(&format!("{count} runs done")),
        "{progress}"
    );
}

/// Starts and kills a campaign in the folder `killed`, and returns how many runs it has stored.
fn kill_four_times(dir: &TestDir) -> usize {
    let pattern = format!("{}/*/*.json", dir.path("killed/runs").display());
    let stored = || glob::glob(&pattern).unwrap().count();
    // Each kill waits for more stored runs, so that it falls inside the campaign on any machine.
    for more in [1, 3, 7, 2] {
        let wanted = stored() + more;
        let mut command = dir.command("run suite.toml --out killed");
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        while stored() < wanted {
            assert!(
                child.try_wait().unwrap().is_none(),
                "the campaign ended before it stored {wanted} runs"
            );
            std::thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    stored()
}

#[test]
fn killed_sharded_and_parallel_campaigns_end_as_an_undisturbed_one() {
    let dir = dir_with_suite();
    dir.run_ok("run suite.toml --out whole");
    let undisturbed = outcomes(&dir, "whole");
    assert_eq!(undisturbed.len(), RUNS);
    assert_eq!(dir.read_text("whole/runs.csv").lines().count(), 1 + RUNS);
    dir.read_text("whole/tables.tex")
        .assert_contains("\\toprule");
    assert_executes(&dir, "--out whole --no-report", 0);

    let left = RUNS - kill_four_times(&dir);
    assert!(left > 0);
    assert!(!dir.path("killed/results.json").exists());
    assert_executes(&dir, "--out killed --jobs 2", left);
    assert_eq!(outcomes(&dir, "killed"), undisturbed);

    for shard in 1..=3 {
        dir.run_ok(&format!(
            "run suite.toml --out shards --shard {shard}/3 --no-report"
        ));
    }
    assert_executes(&dir, "--out shards", 0);
    assert_eq!(outcomes(&dir, "shards"), undisturbed);
    dir.run_ok("check whole/results.json");

    // Only the runs of a problem that has changed are done again.
    dir.write("it's a set/0.json", dir.read_text("it's a set/1.json"));
    assert_executes(&dir, "--out whole --jobs 2", 10);
    assert_eq!(dir.read_json("whole/results.json")["provenance"]["jobs"], 2);
    dir.read_text("whole/index.html").assert_contains("at once");
}

#[test]
#[ignore = "needs a running Slurm"]
fn a_slurm_run_matches_the_local_one() {
    let dir = dir_with_suite();
    dir.run_ok("run suite.toml --out local");
    dir.run_ok("run suite.toml --out cluster --slurm --json");
    assert_eq!(outcomes(&dir, "cluster"), outcomes(&dir, "local"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_that_does_not_return_is_ended_and_the_next_is_done() {
    let dir = TestDir::new();
    // This worker falls silent once it has started the run with that label.
    let program = env!("CARGO_BIN_EXE_conebench");
    let script =
        format!("#!/bin/sh\n'{program}' worker | sed -u '/Started.*silent/q'\nsleep 600\n");
    dir.write("script", script);
    // A file that this process has written may still be open in another test's child.
    let installed = dir.command_of("install", "script worker").status();
    assert!(installed.unwrap().success());
    dir.write(
        "suite.toml",
        "problems = 'forklift'\n\
         solvers = [{ spec = 'pgs:label=silent', time_limit = 0.2 }, 'ipm:law=relaxed']",
    );
    let campaign = Campaign::new(dir.path("suite.toml"), dir.path("campaign"));
    let bench = Bench::default().with_worker(dir.path("worker"));
    campaign.run(&bench).unwrap();
    let runs = dir.runs("campaign");
    assert_eq!(runs[0]["status"], "time-limit");
    runs[0]["reason"]
        .as_str()
        .unwrap()
        .assert_contains("was ended");
    assert_eq!(runs[1]["status"], "solved");
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_over_the_memory_limit_is_too_large() {
    let dir = TestDir::new();
    // On so many facets, the first sweep of the local QP takes gigabytes.
    let problems = format!(
        "problems = ['{}', 'forklift']\n",
        project_file("datasets/brazil-nut.hdf5").display()
    );
    dir.write(
        "memory.toml",
        format!("{problems}memory_limit_mib = 150\nsolvers = ['nsgs:local=qp,facets=4096']"),
    );
    let results = dir.run_ok("run memory.toml --out m --json").json();
    assert_eq!(results["runs"][0]["status"], "too-large");
}

#[test]
fn a_mistake_in_a_suite_is_named_with_its_line() {
    let dir = TestDir::new();
    let cases = [
        (
            "problems = 'forklift'\nsolver = 'pgs'",
            "line 2: solver: unknown key; did you mean `solvers`",
        ),
        (
            "problems = 'none/*.dat'\nsolvers = 'pgs'",
            "line 1: problems: `none/*.dat`",
        ),
        (
            "problems = 'forklift'\n\nsolvers = [{ spec = 'pgs', grid = { omega = [1, -1] } }]",
            "line 3: solvers: solver pgs: omega=-1",
        ),
    ];
    for (text, words) in cases {
        dir.write("s.toml", text);
        dir.assert_refused("run s.toml", words);
    }
}
