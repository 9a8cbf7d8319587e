//! External programs as solvers, and the examples.
#![cfg(unix)]

use serde_json::Value;

use crate::support::{Desk, dataset, distance, limits, norm, project_file, solve_with};

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"blocks": ["bilateral", "unilateral"], "N": [[1,0],[0,1]], "r": [2,-1]}"#,
    );
    desk
}

fn run_script(desk: &Desk, script: &str) -> Value {
    desk.write("solver.sh", script);
    desk.run_words(&[
        "solve",
        "p.json",
        "-s",
        "mine:depth=3",
        "--time-limit",
        "0.3",
        "--json",
        "--external",
        "mine=sh solver.sh {solution} {request}",
    ])
    .json()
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
        let run = run_script(&desk(), script);
        assert!(
            run["status"] == status && run["process"]["self_reported"] == (status == "solved"),
            "{script}: {run}"
        );
    }
    let run = run_script(&desk(), "cat $2 >&2; exit 3");
    assert!(
        run["status"] == "crashed"
            && run["process"]["stderr"]
                .as_str()
                .unwrap()
                .contains(r#""options":{"depth":3}"#)
    );
}

fn run_answer(answer: &str) -> Value {
    run_script(&desk(), &format!("echo '{answer}' > $1"))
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
        assert!(
            run["status"] == "solved" && run["iterations"] == 12 && run["seconds"] == 0.01,
            "{answer}: {run}"
        );
    }
    let run = run_answer(r#"{"impulses": [1,0,0,-2], "iterations": 1.5}"#);
    assert!(
        run["status"] == "crashed" && run["reason"].to_string().contains("whole number"),
        "{run}"
    );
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
            assert!(run["status"] == status && run["iterations"] == 9, "{run}");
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
        assert!(
            run["iterations"] == expected && run["seconds"] == run["process"]["seconds"],
            "{run}"
        );
    }
    // The last entry is judged too, although the answer after it is worse.
    let run = run_answer(
        r#"{"impulses": [0,0,0,0],
            "history": [{"iteration": 5, "seconds": 0.01, "impulses": [1,0,0,-2]}]}"#,
    );
    assert!(
        run["status"] == "solved" && run["iterations"] == 5 && run["seconds"] == 0.01,
        "{run}"
    );
}

#[test]
fn the_request_has_the_judges_divisors() {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"blocks": ["bilateral", "unilateral", "unilateral"],
            "N": [[4,0,0],[0,16,0],[0,0,1]], "r": [3,-4,99]}"#,
    );
    run_script(&desk, "cp $2 request.json");
    let request = desk.json("request.json");
    assert_eq!(request["divisor"], 5.0);
    assert_eq!(
        request["row_scales"],
        serde_json::json!([16.0, 16.0, 16.0, 1.0, 1.0, 1.0, 4.0])
    );
    assert_eq!(
        request["cross_check"]["divisors"],
        serde_json::json!([5.0, 3.25_f64.sqrt()])
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_that_hangs_leaves_no_process_behind() {
    let desk = desk();
    assert_eq!(
        run_script(&desk, "sleep 600 & echo $! > child; wait")["status"],
        "time-limit"
    );
    assert_has_ended(desk.text("child").trim());
}

#[test]
#[cfg(target_os = "linux")]
fn a_cancellation_ends_a_program_and_its_children() {
    use conebench::{Bench, Error, Settings};

    let desk = desk();
    desk.write(
        "solver.sh",
        "sleep 600 & echo $! > $1.new; mv $1.new $1; wait",
    );
    let child_file = desk.path("child");
    let command = format!(
        "sh '{}' '{}' {{solution}}",
        desk.path("solver.sh").display(),
        child_file.display()
    );
    let mut bench = Bench::default();
    bench.add_external("mine", &command).unwrap();
    let mut contender = bench.registry().contender("mine").unwrap();
    let settings = Settings::default();
    let cancellation = settings.cancellation.clone();
    let problem = crate::support::read(&desk.path("p.json"));

    let run = std::thread::spawn(move || contender.run(&problem, &settings));
    while !child_file.exists() && !run.is_finished() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    cancellation.cancel();
    assert!(matches!(run.join().unwrap(), Err(Error::Cancelled)));
    assert_has_ended(desk.text("child").trim());
}

#[cfg(target_os = "linux")]
fn assert_has_ended(process_id: &str) {
    let state = std::fs::read_to_string(format!("/proc/{process_id}/stat")).unwrap_or_default();
    assert!(
        state.is_empty() || state.contains(") Z ") || state.contains(") X "),
        "{state}"
    );
}

#[test]
fn shrink_keeps_the_failure_on_a_few_blocks() {
    let desk = Desk::new();
    let found = desk
        .succeed("shrink sphere-stack -s pgj:omega=1 --max-iter 3000 --out small.hdf5 --json")
        .json();
    assert!(
        found["blocks"].as_array().unwrap().len() <= 12,
        "{}",
        found["blocks"]
    );
    assert_eq!(
        desk.run("solve small.hdf5 -s pgj:omega=1 --max-iter 3000 --json")
            .json()["status"],
        "diverged"
    );
    desk.refuse(
        "shrink forklift -s lemke --out other.json",
        "nothing to shrink",
    );
}

fn numpy_solver() -> String {
    let script = project_file("examples/numpy_solver.py");
    let script = script.display();
    format!("mine=python3 '{script}' {{problem}} {{request}} {{solution}}")
}

#[test]
#[ignore = "needs NumPy, SciPy and h5py"]
fn the_numpy_example_has_the_iterates_of_pgj() {
    let desk = Desk::new();
    let command = numpy_solver();
    let run = desk
        .run_words(&[
            "solve",
            "sphere-stack",
            "-s",
            "mine:omega=0.3",
            "--max-iter",
            "50",
            "--save",
            "a.json",
            "--json",
            "--external",
            &command,
        ])
        .json();
    let found: Vec<f64> = serde_json::from_value(desk.json("a.json")["impulses"].clone()).unwrap();
    let expected = solve_with(
        &dataset("sphere-stack"),
        "pgj:omega=0.3,law=coulomb",
        &limits(0.0, 50),
    )
    .impulses;
    assert!(
        distance(&found, &expected) < 1e-10 * norm(&expected),
        "{run}"
    );
}

#[test]
#[ignore = "needs NumPy, SciPy and h5py"]
fn the_numpy_example_goes_on_until_the_cross_check_passes() {
    let desk = Desk::new();
    let command = numpy_solver();
    // The natural residual passes here well before the cross-check does.
    desk.write(
        "slide.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1e-4,10,0], "mu": 0.5}"#,
    );
    let run = desk
        .run_words(&[
            "solve",
            "slide.json",
            "-s",
            "mine",
            "--json",
            "--external",
            &command,
        ])
        .json();
    assert_eq!(run["status"], "solved", "{run}");
}

#[test]
#[ignore = "needs Debian's Siconos"]
fn the_siconos_adapter_solves_both_forms_through_libfclib() {
    let desk = Desk::new();
    desk.compile_with_siconos("examples/siconos_adapter.c", "adapter");
    desk.succeed(
        "simulate sliding-ball --set bodies=3 --set heading=20 --steps 1 --export global.hdf5",
    );
    desk.succeed("convert global.hdf5 local.hdf5 --assemble");
    for (file, spec) in [
        ("global.hdf5", "siconos"),
        ("local.hdf5", "siconos:method=prox"),
    ] {
        let run = desk
            .run_words(&[
                "solve",
                file,
                "-s",
                spec,
                "--measure",
                "siconos-local",
                "--json",
                "--external",
                "siconos=./adapter {problem} {request} {solution}",
            ])
            .json();
        assert_eq!(run["status"], "solved", "{run}");
    }
}

#[test]
#[ignore = "needs the example, which `cargo test` builds"]
fn the_rust_example_runs_in_a_campaign() {
    let desk = desk();
    desk.write(
        "suite.toml",
        "problems = 'p.json'\nsolvers = 'extragradient'",
    );
    let example =
        std::path::Path::new(env!("CARGO_BIN_EXE_conebench")).with_file_name("examples/own_solver");
    assert!(
        std::process::Command::new(example)
            .args(["run", "suite.toml", "--out", "o"])
            .current_dir(desk.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(desk.json("o/results.json")["runs"][0]["status"], "solved");
}
