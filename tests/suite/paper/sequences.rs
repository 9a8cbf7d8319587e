//! Recorded sequences, and their warm starts.

use super::counts;
use crate::support::{AssertText, TestDir};

const PILE: &str = "sphere-stack --set bodies=12 --steps 90";
const LIMITS: &str = "-s pgs:order=colored --tol 1e-4 --max-iter 3000";

fn recorded_counts(dir: &TestDir, folder: &str) -> Vec<u64> {
    let sequence = dir.read_json(&format!("{folder}/sequence.json"));
    counts(sequence["steps"].as_array().unwrap(), "/iterations")
}

#[test]
fn own_starts_beat_cold_ones_and_recorded_ones_repeat_the_simulation() {
    let dir = TestDir::new();
    dir.run_ok(&format!(
        "simulate {PILE} {LIMITS} --record pile --out film"
    ));
    let steps = dir.read_text("film/steps.csv");
    let column = steps
        .split(',')
        .position(|key| key == "iterations")
        .unwrap();
    let cell = |line: &str| line.split(',').nth(column).unwrap().parse().unwrap();
    let simulated: Vec<u64> = steps.lines().skip(1).map(cell).collect();
    assert_eq!(recorded_counts(&dir, "pile"), simulated);

    let iterations = |warm: &str| {
        dir.run_ok(&format!("compare pile {LIMITS} --warm {warm} --out {warm}"));
        let runs = dir.runs(warm);
        assert_eq!(counts(&runs, "/step"), Vec::from_iter(1..=90));
        assert!(runs.iter().all(|run| run["start"] == warm));
        counts(&runs, "/iterations")
    };
    assert_eq!(iterations("recorded"), simulated);
    let warm: u64 = iterations("own").iter().sum();
    let cold: u64 = iterations("none").iter().sum();
    assert!(warm < cold, "{warm} {cold}");
    // Carrying by key does what the stepper does.
    assert!(warm.abs_diff(simulated.iter().sum()) <= warm / 100);

    let table = dir.run_ok("table own none --cost iterations").stdout;
    let row = table.lines().find(|line| line.contains("(warm)")).unwrap();
    let worst = counts(&dir.runs("own"), "/iterations")
        .into_iter()
        .max()
        .unwrap();
    let words: Vec<&str> = row.split_whitespace().collect();
    assert_eq!(words[5..7], [warm.to_string(), worst.to_string()]);
    let by_size = dir.run_ok("plot own --against contacts --cost iterations --out f.svg");
    by_size.stderr.assert_contains("no exponent is fitted");
    dir.run_ok("table own --problem step-00000")
        .stderr
        .assert_contains("Only 9 of the 90 steps");
    dir.run_ok("check own/results.json");
    dir.assert_refused("table own --tol 1e-2", "a better start");
}

#[test]
fn steps_without_contacts_boxes_and_joints_are_recorded_too() {
    let dir = TestDir::new();
    dir.write(
        "drop.toml",
        "[[body]]\nfixed = true\nshape = { kind = 'plane' }\n\
         [[body]]\nposition = [0, 0, 0.6]\nrotation = [0.05, 0.1, 0]\n\
         shape = { kind = 'box', size = [1, 1, 1] }\n",
    );
    for scene in ["drop.toml", "forklift", "ellipse"] {
        let limits = "-s nsgs --tol 1e-6 --max-iter 500";
        dir.run_ok(&format!(
            "simulate {scene} --steps 40 {limits} --record steps"
        ));
        dir.run_ok(&format!("compare steps {limits} --warm recorded --out a"));
        assert_eq!(
            counts(&dir.runs("a"), "/iterations"),
            recorded_counts(&dir, "steps"),
            "{scene}"
        );
    }
}

/// Two rows that swap their places, and a third that comes new.
fn write_by_hand(dir: &TestDir, second_keys: &str) {
    dir.write(
        "s/a.json",
        r#"{"blocks": ["unilateral", "unilateral"], "N": [[1,0],[0,1]], "r": [-3,-4]}"#,
    );
    dir.write(
        "s/b.json",
        r#"{"blocks": ["unilateral", "unilateral", "unilateral"],
            "N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-4,-12,-3]}"#,
    );
    let steps = format!(
        r#"{{"steps": [{{"step": 1, "problem": "a.json", "keys": ["x", 7]}},
                       {{"step": 5, "problem": "b.json", "keys": {second_keys}}}]}}"#
    );
    dir.write("s/sequence.json", steps);
}

#[test]
fn an_answer_is_carried_by_key_and_a_new_block_starts_from_zero() {
    let dir = TestDir::new();
    write_by_hand(&dir, r#"[7, "new", "x"]"#);
    dir.run_ok("compare s -s pgs --repeats 2 --out a");
    for run in &dir.runs("a")[2..] {
        assert_eq!(run["step"], 5);
        // Only the new row is wrong at the start: 12 of ‖(4, 12, 3)‖ = 13.
        let start = run["history"][0]["residual"].as_f64().unwrap();
        assert!((start - 12.0 / 13.0).abs() < 1e-12);
    }
    dir.write("s/c.json", dir.read_text("s/a.json"));
    let recorded = dir.run_ok("compare s -s pgs --warm recorded --out b");
    recorded
        .stderr
        .assert_contains("passed over 1 problem that sequence.json does not list");
    recorded
        .stdout
        .assert_contains("holds no guess starts from zero");
}

#[test]
fn a_start_that_passes_costs_no_solver_its_set_up() {
    let dir = TestDir::new();
    write_by_hand(&dir, r#"["x", 7]"#);
    dir.write("s/b.json", dir.read_text("s/a.json"));
    dir.run_ok("compare s -s admm --out a");
    assert_eq!(counts(&dir.runs("a"), "/work/factorizations")[1], 1);
    let output = dir.run_ok("plot a --cost factorizations --out f.svg");
    output
        .stderr
        .assert_contains("leaves out the set-up of 1 run");
    dir.read_text("f.csv")
        .assert_contains("step,5.0,factorizations per step,0.0");
}

#[test]
fn a_sequence_that_makes_no_sense_is_refused_by_its_cause() {
    let dir = TestDir::new();
    write_by_hand(&dir, r#"["x", "y", "x"]"#);
    dir.assert_refused("compare s --out a", "has the key `x` twice");
    write_by_hand(&dir, r#"["x"]"#);
    let output = dir.run("compare s -s pgs --out a");
    output.assert_status(2);
    output
        .stderr
        .assert_contains("1 keys, but its problem has 3 blocks");
    dir.assert_refused(
        "compare forklift --warm own --out b",
        "--warm has no effect",
    );
    dir.assert_refused("solve s", "is a sequence");
    dir.assert_refused(
        "simulate incline --record s",
        "was not recorded by `simulate`",
    );
}

#[test]
fn a_new_recording_replaces_an_earlier_one_and_no_other_file() {
    let dir = TestDir::new();
    dir.run_ok("simulate incline --steps 5 --record s");
    dir.write("s/notes.txt", "mine");
    dir.run_ok("simulate incline --steps 2 --record s");
    assert_eq!(std::fs::read_dir(dir.path("s")).unwrap().count(), 4);
    dir.write("s/step-000003.hdf5", "mine");
    dir.assert_refused(
        "simulate incline --steps 3 --record s",
        "belongs to no recording",
    );
}

#[test]
fn a_campaign_carries_answers_through_its_workers_and_its_store() {
    let dir = TestDir::new();
    dir.run_ok(&format!(
        "simulate sphere-stack --set bodies=12 --steps 12 {LIMITS} --record pile"
    ));
    dir.run_ok(&format!("compare pile {LIMITS} --out direct"));
    dir.write(
        "suite.toml",
        "problems = ['tower', 'pile']\nsolvers = ['pgs:order=colored']\n\
         tolerance = 1e-4\nmax_iter = 3000\n",
    );
    let expected = counts(&dir.runs("direct"), "/iterations");
    dir.run_ok("run suite.toml --shard 2/2 --jobs 2 --out c");
    assert_eq!(counts(&dir.runs("c"), "/iterations"), expected);

    // The steps whose runs are lost start from the stored answers before them.
    let folders = std::fs::read_dir(dir.path("c/runs")).unwrap();
    for folder in folders.step_by(2) {
        std::fs::remove_dir_all(folder.unwrap().path()).unwrap();
    }
    dir.run_ok("run suite.toml --out c")
        .stderr
        .assert_contains("7 runs done now");
    assert_eq!(counts(&dir.runs("c")[1..], "/iterations"), expected);
}

#[test]
fn totals_are_compared_only_over_the_same_steps_of_the_same_recording() {
    let dir = TestDir::new();
    dir.run_ok("simulate incline --steps 4 --record s");
    dir.run_ok("compare s -s nsgs --warm none --out whole");
    dir.run_ok("compare s -s newton --warm none --out other");
    dir.edit_runs("other/results.json", "cut.json", |runs| runs.truncate(2));
    dir.run_ok("table whole cut.json --cost iterations --out t.md");
    let table = dir.read_text("t.md");
    let short = table.lines().find(|line| line.contains("newton")).unwrap();
    short.assert_contains("2 of 4");
    short.assert_lacks("**");

    dir.run_ok("simulate incline --set angle=5 --steps 4 --record s");
    dir.run_ok("compare s -s nsgs --warm none --out flat");
    dir.assert_refused("table whole flat", "different recordings named s");
}
