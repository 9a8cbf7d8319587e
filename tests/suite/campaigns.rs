//! `run`: interrupted, sharded, limited and on Slurm.

use std::process::Stdio;

use serde_json::Value;

use crate::support::{Desk, project_file, random_problem};

fn desk() -> Desk {
    let desk = Desk::new();
    for seed in 0..6 {
        desk.write(
            &format!("it's a set/{seed}.json"),
            conebench::ProblemFile::from(random_problem(seed, 30))
                .to_json()
                .unwrap(),
        );
    }
    desk.write(
        "suite.toml",
        r#"problems = ["it's a set/*.json", "forklift",
                       { scene = "incline", set = { angle = 40, steps = 3 } }]
           solvers = ["nsgs",
                       { spec = "pgs", tolerance = 0, max_iter = 3000,
                         grid = { omega = [0.5, 1], law = ["relaxed", "coulomb"] } }]
           repeats = 2
           slurm = { shards = 2 }"#,
    );
    desk
}

/// The runs without their times.
fn outcomes(desk: &Desk, folder: &str) -> Vec<Value> {
    let keys = [
        "problem",
        "label",
        "repeat",
        "status",
        "iterations",
        "residual",
        "fingerprint",
    ];
    desk.json(&format!("{folder}/results.json"))["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| keys.iter().map(|&key| run[key].clone()).collect())
        .collect()
}

/// Starts and kills a campaign in the folder `killed`, and returns how many runs it has stored.
fn kill_four_times(desk: &Desk) -> usize {
    // Each kill comes when more runs are stored, so that it falls inside the campaign on any
    // machine.
    let stored = || {
        glob::glob(&format!("{}/*/*.json", desk.path("killed/runs").display()))
            .unwrap()
            .count()
    };
    for more in [1, 3, 7, 2] {
        let wanted = stored() + more;
        let mut child = desk
            .command(&["run", "suite.toml", "--out", "killed"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while stored() < wanted {
            assert!(
                child.try_wait().unwrap().is_none(),
                "the campaign ended before it stored {wanted} runs"
            );
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    stored()
}

#[test]
fn killed_sharded_and_parallel_campaigns_end_as_an_undisturbed_one() {
    let desk = desk();
    desk.succeed("run suite.toml --out calm");
    assert_eq!(outcomes(&desk, "calm").len(), 8 * 5 * 2);
    assert!(
        desk.text("calm/runs.csv").lines().count() == 81
            && desk.text("calm/tables.tex").contains("\\toprule")
    );
    assert!(
        desk.succeed("run suite.toml --out calm --no-report")
            .err
            .starts_with("0 runs done")
    );

    let left = 80 - kill_four_times(&desk);
    assert!(left > 0 && !desk.path("killed/results.json").exists());
    assert!(
        desk.succeed("run suite.toml --out killed --jobs 2")
            .err
            .starts_with(&format!("{left} runs done"))
    );
    for shard in 1..=3 {
        desk.succeed(&format!(
            "run suite.toml --out shards --shard {shard}/3 --no-report"
        ));
    }
    assert!(
        desk.succeed("run suite.toml --out shards")
            .err
            .starts_with("0 runs done")
    );
    assert!(
        outcomes(&desk, "killed") == outcomes(&desk, "calm")
            && outcomes(&desk, "shards") == outcomes(&desk, "calm")
    );
    desk.succeed("check calm/results.json");

    desk.write("it's a set/0.json", desk.text("it's a set/1.json"));
    assert!(
        desk.succeed("run suite.toml --out calm --jobs 2")
            .err
            .starts_with("10 runs done")
    );
    assert!(
        desk.json("calm/results.json")["provenance"]["jobs"] == 2
            && desk.text("calm/index.html").contains("at once")
    );
}

#[test]
#[ignore = "needs a running Slurm"]
fn a_slurm_run_matches_the_local_one() {
    let desk = desk();
    desk.succeed("run suite.toml --out local");
    desk.succeed("run suite.toml --out cluster --slurm --json");
    assert_eq!(outcomes(&desk, "cluster"), outcomes(&desk, "local"));
}

#[test]
#[cfg(target_os = "linux")]
fn limits_hold_for_a_solver_that_does_not_return() {
    let desk = Desk::new();
    // On so many facets, the first sweep of the local QP takes minutes and gigabytes.
    let problems = format!(
        "problems = ['{}', 'forklift']\n",
        project_file("datasets/brazil-nut.hdf5").display()
    );
    desk.write(
        "time.toml",
        format!(
            "{problems}time_limit = 0.2\n\
             solvers = ['nsgs:local=qp,facets=1000', 'ipm:label=next,law=relaxed']"
        ),
    );
    desk.write(
        "memory.toml",
        format!("{problems}memory_limit_mib = 150\nsolvers = ['nsgs:local=qp,facets=4096']"),
    );
    let runs = desk.succeed("run time.toml --out t --json").json()["runs"].clone();
    assert!(
        runs[0]["status"] == "time-limit"
            && runs[0]["reason"].as_str().unwrap().contains("was ended")
            && runs.as_array().unwrap().len() == 4,
        "{}",
        runs[0]
    );
    assert_eq!(
        desk.succeed("run memory.toml --out m --json").json()["runs"][0]["status"],
        "too-large"
    );
}

#[test]
fn a_mistake_in_a_suite_is_named_with_its_line() {
    let desk = Desk::new();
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
        desk.write("s.toml", text);
        desk.refuse("run s.toml", words);
    }
}
