//! External programs as solvers.

use serde_json::{Value, json};

use crate::support::{AssertText, TestDir};

/// A folder with the problem `p.json`. As FCLIB orders and pads it, its answer is (1, 0, 0, −2).
fn dir_with_problem() -> TestDir {
    let dir = TestDir::new();
    dir.write(
        "p.json",
        r#"{"blocks": ["bilateral", "unilateral"], "N": [[1,0],[0,1]], "r": [2,-1]}"#,
    );
    dir
}

/// Solves `p.json` with a shell script, to which `$1` is the solution's file and `$2` the request.
fn run_script(dir: &TestDir, script: &str) -> Value {
    dir.write("solver.sh", script);
    let line = "solve p.json -s mine:depth=3 --time-limit 0.3 --json";
    let solver = "mine=sh solver.sh {solution} {request}";
    dir.run_with_external(line, solver).json()
}

#[test]
fn the_judge_decides_whatever_a_program_does() {
    let cases = [
        (
            r#"echo '{"impulses": [1,0,0,-2], "seconds": 0.001}' > $1"#,
            "solved",
        ),
        (
            r#"echo '{"impulses": [0,0,0,0], "status": "solved"}' > $1"#,
            "inaccurate",
        ),
        (r#"echo '{"impulses": [NaN,0,0,0]}' > $1"#, "diverged"),
        (r#"echo '{"impulses": [1]}' > $1"#, "crashed"),
        (
            r#"echo '{"impulses": [1,0,0,-2], "seconds": -1}' > $1"#,
            "crashed",
        ),
        (
            r#"echo '{"impulses": [1,0,0,-2], "iterations": 200000}' > $1"#,
            "iteration-limit",
        ),
        (
            r#"echo '{"impulses": [1,0,0,-2], "seconds": 500}' > $1"#,
            "time-limit",
        ),
        (
            r#"echo '{"impulses": [NaN,0,0,0], "iterations": 2,
                "history": [{"iteration": 1, "seconds": 0, "impulses": [1,0,0,-2]}]}' > $1"#,
            "solved",
        ),
        ("echo garbage > $1", "crashed"),
        ("true", "crashed"),
    ];
    for (script, status) in cases {
        let run = run_script(&dir_with_problem(), script);
        assert_eq!(run["status"], status, "{script}: {run}");
        assert_eq!(
            run["process"]["self_reported"],
            status == "solved",
            "{script}: {run}"
        );
    }
    let run = run_script(&dir_with_problem(), "cat $2 >&2; exit 3");
    assert_eq!(run["status"], "crashed");
    let echoed_request = run["process"]["stderr"].as_str().unwrap();
    echoed_request.assert_contains(r#""options":{"depth":3}"#);
}

fn run_answer(answer: &str) -> Value {
    run_script(&dir_with_problem(), &format!("echo '{answer}' > $1"))
}

#[test]
fn an_answer_is_read_as_programs_write_it() {
    for answer in [
        r#"{"impulses": [1,0,0,-2], "iterations": 12.0, "seconds": 0.01, "history": null}"#,
        r#"{"impulses": [1,0,0,-2],
            "history": {"iteration": 12, "seconds": 0.01, "impulses": [1,0,0,-2]}}"#,
        r#"{"impulses": [1,0,0,-2], "iterations": [12], "seconds": [0.01], "history": {}}"#,
        r#"{"impulses": [[1,0,0],[-2]], "iterations": 1.2e1, "seconds": 0.01, "status": 0}"#,
        r#"{"impulses": [[1],[0],[0],[-2]],
            "history": [{"iteration": 12.0, "seconds": 0.01, "impulses": [1,0,0,-2]}]}"#,
    ] {
        let run = run_answer(answer);
        assert_eq!(run["status"], "solved", "{answer}: {run}");
        assert_eq!(run["iterations"], 12, "{answer}: {run}");
        assert_eq!(run["seconds"], 0.01, "{answer}: {run}");
    }
    let run = run_answer(r#"{"impulses": [1,0,0,-2], "iterations": 1.5}"#);
    assert_eq!(run["status"], "crashed", "{run}");
    assert!(run["reason"].to_string().contains("whole number"), "{run}");
    for status in [r#""time-limit""#, r#"["time-limit"]"#] {
        let answer = format!(r#"{{"impulses": [0,0,0,0], "seconds": 0.01, "status": {status}}}"#);
        assert_eq!(run_answer(&answer)["status"], "time-limit");
    }
}

#[test]
fn a_program_has_diverged_only_if_it_does_not_come_back() {
    for wild in ["1e20", "NaN"] {
        let early = format!(r#"{{"iteration": 1, "seconds": 0, "impulses": [{wild},0,0,0]}}"#);
        for (last, status) in [
            ("1,0,0,-2", "solved"),
            ("0,0,0,0", "inaccurate"),
            ("1e30,0,0,0", "diverged"),
        ] {
            let run = run_answer(&format!(
                r#"{{"impulses": [{last}], "iterations": 9, "history": [{early}]}}"#
            ));
            assert_eq!(run["status"], status, "{run}");
            assert_eq!(run["iterations"], 9, "{run}");
        }
    }
}

#[test]
fn an_answer_is_never_credited_with_the_time_of_an_earlier_iterate() {
    let early = r#"{"iteration": 5, "seconds": 1e-9, "impulses": [0,0,0,0]}"#;
    for (count, expected) in [("", 6), (r#""iterations": 40,"#, 40)] {
        let run = run_answer(&format!(
            r#"{{"impulses": [1,0,0,-2], {count} "history": [{early}]}}"#
        ));
        assert_eq!(run["iterations"], expected, "{run}");
        assert_eq!(run["seconds"], run["process"]["seconds"], "{run}");
    }
    // The last entry is judged too, although the answer after it is worse.
    let run = run_answer(
        r#"{"impulses": [0,0,0,0],
            "history": [{"iteration": 5, "seconds": 0.01, "impulses": [1,0,0,-2]}]}"#,
    );
    assert_eq!(run["status"], "solved", "{run}");
    assert_eq!(run["iterations"], 5, "{run}");
    assert_eq!(run["seconds"], 0.01, "{run}");
}

#[test]
fn the_request_has_the_judges_divisors() {
    let dir = TestDir::new();
    dir.write(
        "p.json",
        r#"{"blocks": ["bilateral", "unilateral", "unilateral"],
            "N": [[4,0,0],[0,16,0],[0,0,1]], "r": [3,-4,99]}"#,
    );
    run_script(&dir, "cp $2 request.json");
    let request = dir.read_json("request.json");
    assert_eq!(request["divisor"], 5.0);
    assert_eq!(
        request["row_scales"],
        json!([16.0, 16.0, 16.0, 1.0, 1.0, 1.0, 4.0])
    );
    assert_eq!(
        request["cross_check"]["divisors"],
        json!([5.0, 3.25_f64.sqrt()])
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_that_hangs_leaves_no_process_behind() {
    let dir = dir_with_problem();
    let run = run_script(&dir, "sleep 600 & echo $! > child; wait");
    assert_eq!(run["status"], "time-limit");
    assert_has_ended(dir.read_text("child").trim());
}

#[test]
#[cfg(target_os = "linux")]
fn a_cancellation_ends_a_program_and_its_children() {
    use conebench::{Bench, Error, Settings};

    let dir = dir_with_problem();
    dir.write(
        "solver.sh",
        "sleep 600 & echo $! > $1.new; mv $1.new $1; wait",
    );
    let child_file = dir.path("child");
    let command = format!(
        "sh '{}' '{}' {{solution}}",
        dir.path("solver.sh").display(),
        child_file.display()
    );
    let mut bench = Bench::default();
    bench.add_external("mine", &command).unwrap();
    let mut contender = bench.registry().contender("mine").unwrap();
    let settings = Settings::default();
    let cancellation = settings.cancellation.clone();
    let problem = crate::support::read_problem(&dir.path("p.json"));

    let run = std::thread::spawn(move || contender.run(&problem, &settings));
    while !child_file.exists() && !run.is_finished() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    cancellation.cancel();
    assert!(matches!(run.join().unwrap(), Err(Error::Cancelled)));
    assert_has_ended(dir.read_text("child").trim());
}

#[cfg(target_os = "linux")]
fn assert_has_ended(process_id: &str) {
    // A process that has ended is gone, a zombie (Z) or dead (X).
    let state = std::fs::read_to_string(format!("/proc/{process_id}/stat")).unwrap_or_default();
    assert!(
        state.is_empty() || state.contains(") Z ") || state.contains(") X "),
        "{state}"
    );
}
