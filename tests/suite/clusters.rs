//! `run` where the machine fails and where nodes differ, here and on a real Slurm.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{AssertText, Output, TestDir};

/// It solves γ − 1 = 0. While there is a file named as a fault, it has that fault in place.
const FRAGILE_SOLVER: &str = r#"
if [ -e kill-once ]; then rm kill-once; kill -9 $PPID; fi
if [ -e kill-worker ]; then kill -9 $PPID; fi
if [ -e kill-self ]; then kill -9 $$; fi
if [ -e full-disk ]; then echo "OSError: No space left on device" >&2; exit 1; fi
if [ -e missing-program ]; then exec env no-such-program; fi
if [ -e own-bug ]; then exit 1; fi
echo '{"impulses": [1]}' > "$2"
"#;

const ONE_ROW: &str = r#"{"blocks": ["bilateral"], "N": [[1]], "r": [-1]}"#;

/// `more` is the end of the suite.
fn dir_with_suite(problems: usize, more: &str) -> TestDir {
    let dir = TestDir::new();
    for index in 0..problems {
        dir.write(&format!("set/{index}.json"), ONE_ROW);
    }
    dir.write("fragile.sh", FRAGILE_SOLVER);
    let suite = "problems = 'set/*.json'\nsolvers = ['nsgs', 'fragile']\n\
        external = { fragile = 'sh fragile.sh {problem} {solution}' }\n";
    dir.write("suite.toml", format!("{suite}{more}"));
    dir
}

#[track_caller]
fn assert_whole(dir: &TestDir, runs: usize) {
    let found = dir.runs("c");
    assert_eq!(found.len(), runs);
    assert!(
        found.iter().all(|run| run["status"] == "solved"),
        "{found:?}"
    );
}

#[test]
fn the_faults_of_the_machine_are_tried_again_and_a_solvers_own_is_not() {
    for fault in ["kill-worker", "kill-self", "full-disk", "missing-program"] {
        let dir = dir_with_suite(2, "");
        dir.write(fault, "");
        let output = dir.run("run suite.toml --out c");
        output.assert_status(2);
        output.stderr.assert_contains("the machine ended 2 runs");
        assert_eq!(dir.runs("c")[1]["machine_fault"], true);

        std::fs::remove_file(dir.path(fault)).unwrap();
        dir.run_ok("run suite.toml --out c")
            .stderr
            .assert_contains("2 runs done");
        assert_whole(&dir, 4);
    }
    let dir = dir_with_suite(1, "");
    dir.write("own-bug", "");
    dir.run_ok("run suite.toml --out c");
    dir.run_ok("run suite.toml --out c")
        .stderr
        .assert_contains("0 runs done");
    assert_eq!(dir.runs("c")[1]["status"], "crashed");
}

#[test]
fn a_worker_that_is_killed_once_costs_no_run() {
    let dir = dir_with_suite(2, "");
    dir.write("kill-once", "");
    assert_eq!(dir.run_ok("run suite.toml --out c --quiet").stderr, "");
    assert_whole(&dir, 4);
}

#[test]
fn a_campaign_that_cannot_write_stops_and_ends_whole_after_a_resume() {
    let dir = dir_with_suite(2, "");
    let output = dir.run_limited("trap '' XFSZ; ulimit -f 1", "run suite.toml --out c");
    output.assert_error("cannot be written");
    dir.run_ok("run suite.toml --out c");
    assert_whole(&dir, 4);
}

#[test]
fn the_steps_after_a_lost_one_wait_for_its_answer() {
    let dir = dir_with_suite(2, "");
    let step = |number| format!(r#"{{"step": {number}, "problem": "{number}.json", "keys": [1]}}"#);
    let steps = format!("{}, {}", step(0), step(1));
    dir.write("set/sequence.json", format!(r#"{{"steps": [{steps}]}}"#));
    let suite = dir.read_text("suite.toml").replace("set/*.json", "set");
    dir.write("suite.toml", suite);
    dir.write("kill-self", "");
    dir.run("run suite.toml --out c").assert_status(2);
    assert_eq!(dir.runs("c").len(), 3);
    std::fs::remove_file(dir.path("kill-self")).unwrap();
    dir.run_ok("run suite.toml --out c");
    assert_whole(&dir, 4);
}

#[test]
fn a_node_with_another_interpreter_merges_the_shards() {
    let dir = dir_with_suite(2, "");
    dir.write("script", "#!/bin/sh\nexec /bin/sh \"$@\"\n");
    // A file that this process has written may still be open in another test's child.
    assert!(
        dir.command_of("install", "-D script node/sh")
            .status()
            .unwrap()
            .success()
    );
    let node_path = format!("{}:/bin", dir.path("node").display());
    let mut shard = dir.command("run suite.toml --out c --shard 1/1 --no-report");
    Output::of(shard.env("PATH", node_path)).assert_status(0);
    dir.run_ok("run suite.toml --out c")
        .stderr
        .assert_contains("0 runs done");
    assert_whole(&dir, 4);
}

#[test]
fn a_changed_program_behind_a_launcher_is_run_again() {
    let dir = dir_with_suite(1, "");
    let suite = dir.read_text("suite.toml");
    dir.write("suite.toml", suite.replace("sh fragile.sh", "env A=1 mine"));
    let path = format!("{}:/usr/bin:/bin", dir.path("bin").display());
    for (version, done) in [(1, "2 runs done"), (1, "0 runs done"), (2, "1 run done")] {
        dir.write(
            "script",
            format!("#!/bin/sh\n# {version}\n{FRAGILE_SOLVER}"),
        );
        Output::of(&mut dir.command_of("install", "-D script bin/mine")).assert_status(0);
        let output = Output::of(dir.command("run suite.toml --out c").env("PATH", &path));
        output.stderr.assert_contains(done);
        assert_whole(&dir, 2);
    }
}

#[test]
#[ignore = "needs a running Slurm"]
fn a_resume_on_slurm_reads_a_problem_again_only_if_its_worker_was_killed() {
    let dir = TestDir::new();
    dir.write("damaged.json", "{");
    let scene = "{ scene = 'sphere-stack', set = { bodies = 2000, steps = 400 } }";
    let limits = "solvers = ['pgs']\nmax_iter = 1\nslurm = { shards = 2 }";
    dir.write(
        "suite.toml",
        format!("problems = ['damaged.json', {scene}]\n{limits}"),
    );
    // Stepping the scene takes several seconds of the processor, and the system allows one.
    let output = dir.run_limited("ulimit -t 1", "run suite.toml --out c");
    output.stderr.assert_contains("while it was read");
    let output = dir.run("run suite.toml --out c --slurm");
    output.stderr.assert_contains("with 1 task");
    assert_eq!(dir.runs("c").len(), 1);
    dir.run("run suite.toml --out c --slurm")
        .stderr
        .assert_lacks("Submitted");
}

/// The arrays whose tasks have written a log.
fn arrays_that_ran(dir: &TestDir) -> usize {
    let logs = glob::glob(&format!("{}/*.log", dir.path("c/slurm").display())).unwrap();
    let name_of = |log: std::path::PathBuf| log.file_name().unwrap().to_string_lossy().into_owned();
    let names = logs.map(|log| name_of(log.unwrap()));
    let arrays = names.map(|name| name.split('-').next().unwrap().to_owned());
    arrays.collect::<std::collections::HashSet<_>>().len()
}

#[test]
#[ignore = "needs a running Slurm whose MaxArraySize is 5"]
fn a_repeated_command_waits_for_the_pending_array_and_submits_none() {
    let dir = dir_with_suite(6, "slurm = { shards = 6, options = ['--hold', '--quiet'] }");
    dir.write("kill-once", "");
    let line = "run suite.toml --out c --slurm";
    let until_pending = || {
        let mut command = dir.command(line);
        let mut child = command
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut remarks = BufReader::new(child.stderr.take().unwrap());
        let mut said = String::new();
        while !said.contains("pending") {
            assert!(remarks.read_line(&mut said).unwrap() > 0, "{said}");
        }
        (child, remarks, said)
    };
    let (mut first, _remarks, said) = until_pending();
    said.assert_contains("at most 4 tasks");
    said.assert_contains("4 pending (JobHeld");
    let (_, rest) = said.split_once("Submitted Slurm job ").unwrap();
    let job = rest.split(' ').next().unwrap();
    first.kill().unwrap();
    first.wait().unwrap();

    let (mut second, _remarks, said) = until_pending();
    said.assert_contains(&format!("Slurm job {job} is still at work"));
    Output::of(&mut dir.command_of("scontrol", &format!("release {job}"))).assert_status(0);
    assert!(second.wait().unwrap().success());
    assert_whole(&dir, 12);
    dir.run_ok(line).stderr.assert_lacks("Submitted");
    assert_eq!(arrays_that_ran(&dir), 1);
}

#[test]
#[ignore = "needs a running Slurm"]
fn a_resume_on_slurm_submits_only_the_shards_that_have_runs_left() {
    let dir = dir_with_suite(3, "slurm = { shards = 3 }");
    dir.run_ok("run suite.toml --out c --shard 2/3 --no-report");
    dir.write("full-disk", "");
    let line = "run suite.toml --out c --slurm";
    let output = dir.run(line);
    output.assert_status(2);
    output.stderr.assert_contains("with 2 tasks");
    std::fs::remove_file(dir.path("full-disk")).unwrap();
    dir.run_ok(line).stderr.assert_contains("with 2 tasks");
    assert_whole(&dir, 6);
}

#[test]
#[ignore = "needs a running Slurm and a graphics adapter"]
fn the_login_node_needs_neither_the_device_nor_the_program() {
    let dir = dir_with_suite(1, "");
    dir.write("script", "#!/bin/sh\nexec sh fragile.sh \"$@\"\n");
    assert!(
        dir.command_of("install", "-D script node/mine")
            .status()
            .unwrap()
            .success()
    );
    let node = format!("--export=PATH={}:/usr/bin:/bin", dir.path("node").display());
    dir.write(
        "suite.toml",
        format!(
            "problems = 'set/*.json'\nsolvers = ['pgs-gpu', 'mine']\n\
             external = {{ mine = 'mine {{problem}} {{solution}}' }}\n\
             slurm = {{ options = ['{node}'] }}"
        ),
    );
    let mut login = dir.command("run suite.toml --out c --slurm --device 0");
    login
        .env("VK_ICD_FILENAMES", "/none")
        .env("VK_DRIVER_FILES", "/none");
    Output::of(&mut login).assert_status(0);
    assert_whole(&dir, 2);
}
