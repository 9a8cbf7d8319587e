//! `check` on simulations, and what an interrupted simulation leaves.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::support::{AssertText, TestDir};

/// Two balls in free flight. From t = 0.2 s, `push` newtons and `twist` newton metres act on one.
const SCENE: &str = "steps = 50\ngravity = [0, 0, 0]\n[parameters]\npush = 0\ntwist = 0
    [[body]]\nname = 'idle'\nshape = { kind = 'sphere', radius = 1 }
    [[body]]\nname = 'probe'\nposition = [5, 0, 0]\nmass = 1\ninertia = 1
    force = ['push * (t > 0.205)', 0, 0]\ntorque = [0, 0, 'twist * (t > 0.205)']
    shape = { kind = 'sphere', radius = 2 }";

fn with_baseline() -> TestDir {
    let dir = TestDir::new();
    dir.write("s.toml", SCENE);
    dir.run_ok("simulate s.toml --out old");
    dir
}

#[test]
fn the_first_step_and_the_body_beyond_the_tolerance_are_named() {
    let dir = with_baseline();
    // After n steps of a unit acceleration, a point has moved by h²n(n + 1)/2: by 0.0105 m after
    // 14, and by 0.0465 m after all 30.
    for change in ["push=1", "twist=0.5"] {
        dir.run_ok(&format!("simulate s.toml --set {change} --out new"));
        let outcome = dir
            .run_failing("check old/simulation.json new --tol 0.01 --json")
            .json();
        let first = &outcome["motion"]["first_difference"];
        assert_eq!(first["step"], 34);
        assert_eq!(first["body"], "probe");
        assert!((first["distance"].as_f64().unwrap() - 0.0105).abs() < 1e-12);
        dir.run_ok("check old new --tol 0.0466");
        dir.run_failing("check old new --tol 0.0464");
    }
    let output = dir.run_failing("check old new --junit j.xml --out page");
    for text in [
        output.stdout,
        dir.read_text("j.xml"),
        dir.read_text("page/index.html"),
    ] {
        text.assert_contains("probe");
        text.assert_contains("at step 21");
    }
    assert!(dir.path("page/difference.svg").is_file());
}

#[test]
fn a_baseline_alone_is_run_again_on_the_scene_as_it_is_now() {
    let dir = with_baseline();
    assert_eq!(dir.run_ok("check old --tol 0").stderr, "");
    dir.write("s.toml", SCENE.replace("push = 0", "push = 1"));
    dir.run_failing("check old");
    dir.write(
        "s.toml",
        SCENE.replace("steps = 50", "steps = 100\nstep = 0.005"),
    );
    dir.run_ok("check old");
    dir.write("s.toml", SCENE.replace("steps = 50", "steps = 30"));
    dir.run_failing("check old");
    dir.run_ok("check old --update");
    dir.run_ok("check old --tol 0");

    dir.run_ok("simulate incline -s nsgs:label=mine --facets 5 --max-iter 3 --steps 9 --out slope");
    dir.run_ok("check slope --tol 0");
}

#[test]
fn runs_that_cannot_be_compared_do_not_pass() {
    let dir = with_baseline();
    dir.run_ok("simulate s.toml --steps 20 --out short");
    dir.run_failing("check old short")
        .stdout
        .assert_contains("another length");
    dir.run_ok("simulate incline --steps 50 --out other");
    dir.run_failing("check old other")
        .stdout
        .assert_contains("other bodies");

    // What `--json` prints has no trajectory, and nor has a file of the first release.
    dir.write("same.json", dir.run_ok("simulate s.toml --json").stdout);
    dir.write(
        "pushed.json",
        dir.run_ok("simulate s.toml --set push=1e-9 --json").stdout,
    );
    dir.run_ok("check same.json old");
    dir.run_ok("check same.json");
    dir.run_failing("check old pushed.json")
        .stdout
        .assert_contains("no trajectory");

    dir.run_ok("compare forklift -s pgs --max-iter 2 --out results");
    dir.assert_refused("check old results", "conebench-simulation is needed");
    dir.assert_refused("check results results --tol 1", "only to simulations");
    dir.assert_refused("check old old --tol -1", "at least 0");
    dir.assert_refused("check old old --time", "--tol alone");
    let mut cut = dir.read_json("old/simulation.json");
    cut["trajectory"]["frames"][3]["poses"] = "AAAA".into();
    dir.write("cut.json", cut.to_string());
    dir.assert_refused("check old cut.json", "damaged");
}

#[test]
fn runs_with_other_steps_are_compared_at_the_times_that_they_share() {
    let dir = with_baseline();
    dir.run_ok("simulate s.toml --set step=0.005 --steps 100 --set trajectory_every=20 --out fine");
    assert_eq!(
        dir.run_ok("check old fine --json").json()["motion"]["frames"],
        6
    );
}

/// Every file under the folder, hidden ones too, with its bytes.
fn files(dir: &TestDir) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = glob::glob(&format!("{}/**/*", dir.path("").display())).unwrap();
    let files = paths.map(Result::unwrap).filter(|path| path.is_file());
    files
        .map(|path| (path.clone(), std::fs::read(path).unwrap()))
        .collect()
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_the_earlier_result_whole() {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};

    let dir = TestDir::new();
    let outputs = "--out o --export o/p.json --export-every 2 --record steps";
    dir.run_ok(&format!("simulate incline --steps 6 {outputs}"));
    let earlier = files(&dir);
    for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
        let mut command = dir.command(&format!("simulate sliding-ball --steps 100000 {outputs}"));
        let mut child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
        while !dir.path("o/.conebench-draft-p.json/p-000010.json").exists() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(signal.as_raw()));
        let mut left = files(&dir);
        if signal == Signal::KILL {
            left.retain(|path, _| !path.to_string_lossy().contains(".conebench-draft"));
        }
        assert!(left == earlier, "{signal:?}");
    }

    // The next run clears away the drafts, and the frames of the earlier one.
    let output = dir.run_ok(&format!("simulate incline --steps 2 {outputs}"));
    output
        .stderr
        .assert_contains("also holds 2 files of an earlier run");
    let names: Vec<String> = files(&dir)
        .keys()
        .map(|path| path.display().to_string())
        .collect();
    assert!(
        !names
            .iter()
            .any(|name| name.contains("draft") || name.contains("step-000006"))
    );
}
