//! `auto` on problems that defeat one method or another.

use std::path::PathBuf;

use conebench::Status;

use crate::support::{
    TestDir, corpus_files, dataset, limits, parse_problem, read_problem, small_stacks, solve,
    solve_from, solve_with,
};

#[test]
fn auto_solves_the_datasets_under_both_laws() {
    for name in ["sphere-stack", "brazil-nut", "forklift"] {
        for law in ["coulomb", "relaxed"] {
            let run = solve(&dataset(name), &format!("auto:law={law}")).run;
            assert_eq!(run.status, Status::Solved, "{name}: {run:?}");
        }
    }
}

/// Twelve sliding boxes in three layers, with masses between 1 and `ratio`.
const BOXES: &str = "\
steps = 8
envelope = 0.02
law = 'coulomb'
tolerance = 0
stabilization = 'none'
[parameters]
ratio = 1
[[body]]
fixed = true
shape = { kind = 'plane' }
[[body]]
count = 12
mass = 'ratio^random(seed, i)'
shape = { kind = 'box', size = [1, 1, 1] }
position = [
    '1.02 * (i % 2)',
    '1.02 * (floor(i / 2) % 2) + 0.03 * floor(i / 4)',
    '0.5 + floor(i / 4)',
]
velocity = ['random(seed, i + 100) - 0.5', 'random(seed, i + 200) - 0.5', 0]
";

#[test]
fn auto_solves_redundant_boxes_with_high_friction_and_wide_mass_ratios() {
    let dir = TestDir::new();
    dir.write("boxes.toml", BOXES);
    for (friction, ratio) in [(0.3, 1e2), (1.0, 1e6), (2.0, 1e2), (2.0, 1e6)] {
        dir.run_ok(&format!(
            "simulate boxes.toml --set friction={friction} --set ratio={ratio} --export p.hdf5"
        ));
        for spec in ["auto", "auto:law=relaxed", "auto:facets=4"] {
            let run = solve(&read_problem(&dir.path("p.hdf5")), spec).run;
            assert_eq!(run.status, Status::Solved, "{friction}, {ratio}: {run:?}");
        }
    }
}

fn unsolved(mut paths: Vec<PathBuf>, spec: &str, tolerance: f64) -> Vec<PathBuf> {
    let settings = limits(tolerance, 1000);
    paths.retain(|path| {
        solve_with(&read_problem(path), spec, &settings).run.status != Status::Solved
    });
    paths
}

#[test]
#[ignore = "needs ../shared"]
fn auto_solves_the_corpus_and_the_stacks() {
    for spec in ["auto", "auto:law=relaxed"] {
        for path in unsolved(corpus_files(&["3d"]), spec, 1e-8) {
            assert!(path.ends_with("RockPile_tob1.dat"), "{spec}: {path:?}");
        }
        let to_twelve_digits = unsolved(corpus_files(&["3d"]), spec, 1e-12);
        assert!(to_twelve_digits.len() <= 3, "{spec}: {to_twelve_digits:?}");
        let others = [corpus_files(&["2d"]), small_stacks()].concat();
        assert!(unsolved(others, spec, 1e-8).is_empty(), "{spec}");
    }
}

#[test]
fn auto_never_returns_worse_than_its_guess() {
    let problem = dataset("sphere-stack");
    for (auto, ipm) in [("auto", "ipm"), ("auto:law=relaxed", "ipm:law=relaxed")] {
        // Sweeps from an interior point's answer first raise its residual.
        let guess = solve_with(&problem, ipm, &limits(1e-3, 100));
        for rounds in 1..8 {
            let settings = limits(1e-12, rounds);
            let found = solve_from(&problem, auto, Some(&guess.impulses), &settings);
            let residual = found.run.assessment.residual;
            assert!(
                residual <= guess.run.assessment.residual,
                "{auto}, {rounds}"
            );
        }
    }
    // Gauss-Seidel runs away from the solution (1, 1) of this indefinite problem.
    let saddle = parse_problem(
        r#"{"blocks": ["bilateral", "bilateral"], "N": [[1,2],[2,1]], "r": [-3,-3]}"#,
    );
    let guess = [1.001, 0.999];
    let found = solve_from(&saddle, "auto", Some(&guess), &limits(1e-12, 1));
    assert_eq!(found.impulses, guess);
}
