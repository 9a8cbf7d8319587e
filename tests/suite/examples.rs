//! The solvers in `examples/`.
#![cfg(unix)]

use std::path::Path;

use crate::support::{Output, TestDir, dataset, distance, limits, norm, numpy_solver, solve_with};

#[test]
#[ignore = "needs NumPy, SciPy and h5py"]
fn the_numpy_example_has_the_iterates_of_pgj() {
    let dir = TestDir::new();
    let line = "solve sphere-stack -s mine:omega=0.3 --max-iter 50 --save a.json --json";
    let run = dir.run_with_external(line, &numpy_solver()).json();
    let saved = dir.read_json("a.json");
    let found: Vec<f64> = serde_json::from_value(saved["impulses"].clone()).unwrap();
    let problem = dataset("sphere-stack");
    let expected = solve_with(&problem, "pgj:omega=0.3,law=coulomb", &limits(0.0, 50)).impulses;
    assert!(
        distance(&found, &expected) < 1e-10 * norm(&expected),
        "{run}"
    );
}

#[test]
#[ignore = "needs NumPy, SciPy and h5py"]
fn the_numpy_example_goes_on_until_the_cross_check_passes() {
    let dir = TestDir::new();
    // The natural residual passes here well before the cross-check does.
    dir.write(
        "slide.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1e-4,10,0], "mu": 0.5}"#,
    );
    let line = "solve slide.json -s mine --json";
    let run = dir.run_with_external(line, &numpy_solver()).json();
    assert_eq!(run["status"], "solved", "{run}");
}

#[test]
#[ignore = "needs Debian's Siconos"]
fn the_siconos_adapter_solves_both_forms_through_libfclib() {
    let dir = TestDir::new();
    dir.compile_with_siconos("examples/siconos_adapter.c", "adapter");
    dir.run_ok(
        "simulate sliding-ball --set bodies=3 --set heading=20 --steps 1 --export global.hdf5",
    );
    dir.run_ok("convert global.hdf5 local.hdf5 --assemble");
    for (file, spec) in [
        ("global.hdf5", "siconos"),
        ("local.hdf5", "siconos:method=prox"),
    ] {
        let line = format!("solve {file} -s {spec} --measure siconos-local --json");
        let adapter = "siconos=./adapter {problem} {request} {solution}";
        let run = dir.run_with_external(&line, adapter).json();
        assert_eq!(run["status"], "solved", "{run}");
    }
}

#[test]
#[ignore = "needs the example, which `cargo test` builds"]
fn the_rust_example_runs_in_a_campaign() {
    let dir = TestDir::new();
    dir.write(
        "p.json",
        r#"{"blocks": ["bilateral", "unilateral"], "N": [[1,0],[0,1]], "r": [2,-1]}"#,
    );
    dir.write(
        "suite.toml",
        "problems = 'p.json'\nsolvers = 'extragradient'",
    );
    let example = Path::new(env!("CARGO_BIN_EXE_conebench")).with_file_name("examples/own_solver");
    let mut command = dir.command_of(example, "run suite.toml --out o");
    Output::of(&mut command).assert_status(0);
    assert_eq!(dir.runs("o")[0]["status"], "solved");
}
