//! `auto`, the methods under it, and the friction study that rests on them.

use std::path::PathBuf;

use conebench::Status;
use serde_json::Value;

use crate::support::{
    Desk, dataset, distance, limits, norm, read, shared, shared_files, small_stacks, solve,
    solve_with,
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

#[test]
fn the_interior_point_agrees_with_the_gradient_method() {
    let problem = dataset("sphere-stack");
    let settings = limits(1e-11, 100_000);
    let ipm = solve_with(&problem, "ipm:law=relaxed", &settings);
    let apgd = solve_with(&problem, "apgd", &settings);
    assert_eq!(apgd.run.status, Status::Solved);
    assert!(distance(&ipm.velocities, &apgd.velocities) < 1e-7 * norm(problem.free_velocities()));
}

#[test]
#[cfg(feature = "clarabel")]
fn the_interior_point_is_more_accurate_than_clarabel() {
    let problem = dataset("sphere-stack");
    let settings = limits(1e-11, 100_000);
    let ipm = solve_with(&problem, "ipm:law=relaxed", &settings).run;
    let socp = solve_with(&problem, "socp", &settings).run;
    assert!(
        ipm.assessment.residual < 0.1 * socp.assessment.residual,
        "{ipm:?}"
    );
}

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
    let desk = Desk::new();
    desk.write("boxes.toml", BOXES);
    for (friction, ratio) in [(0.3, 1e2), (1.0, 1e6), (2.0, 1e2), (2.0, 1e6)] {
        desk.succeed(&format!(
            "simulate boxes.toml --set friction={friction} --set ratio={ratio} --export p.hdf5"
        ));
        for spec in ["auto", "auto:law=relaxed", "auto:facets=4"] {
            let run = solve(&read(&desk.path("p.hdf5")), spec).run;
            assert_eq!(run.status, Status::Solved, "{friction}, {ratio}: {run:?}");
        }
    }
}

fn unsolved(mut paths: Vec<PathBuf>, spec: &str, tolerance: f64) -> Vec<PathBuf> {
    let settings = limits(tolerance, 1000);
    paths.retain(|path| solve_with(&read(path), spec, &settings).run.status != Status::Solved);
    paths
}

#[test]
#[ignore = "needs ../shared"]
fn auto_solves_the_corpus_and_the_stacks() {
    for spec in ["auto", "auto:law=relaxed"] {
        for path in unsolved(shared_files("corpus/3d"), spec, 1e-8) {
            assert!(path.ends_with("RockPile_tob1.dat"), "{spec}: {path:?}");
        }
        let to_twelve_digits = unsolved(shared_files("corpus/3d"), spec, 1e-12);
        assert!(to_twelve_digits.len() <= 3, "{spec}: {to_twelve_digits:?}");
        let others = [shared_files("corpus/2d"), small_stacks()].concat();
        assert!(unsolved(others, spec, 1e-8).is_empty(), "{spec}");
    }
}

/// The errors on the study's first problem, for pyramids of so many facets or for the cone.
fn errors_with(study: &Value, facets: Option<u64>) -> Vec<f64> {
    let points = study["problems"][0]["points"].as_array().unwrap();
    let matching = points
        .iter()
        .filter(|point| point["facets"].as_u64() == facets);
    matching
        .map(|point| point["error"].as_f64().unwrap())
        .collect()
}

#[test]
fn the_study_finds_a_sliding_contacts_closed_form() {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,5,5], "mu": 0.5}"#,
    );
    let reply = desk.succeed(
        "friction p.json --facets 4,8,64 --target-error 0.004 --rotations 6 --scene incline \
         --set steps=20 --out f",
    );
    let recommends_64 = |line: &str| {
        let words = line.split_whitespace().take(4);
        words.eq(["p.json", "coulomb", "inner", "64"])
    };
    assert!(reply.out.lines().any(recommends_64), "{}", reply.out);
    assert!(reply.out.contains("Missing: 0"), "{}", reply.out);

    // Between two edges a square has cos 45° of the cone's friction. An octagon has an edge there.
    let study = desk.json("f/results.json");
    let of_square = 0.5 * (1.0 - 0.5_f64.sqrt()) / 51.0_f64.sqrt();
    assert!((errors_with(&study, Some(4))[0] - of_square).abs() < 1e-8);
    assert!(errors_with(&study, Some(8))[0] < 1e-8);
    assert!(errors_with(&study, Some(8))[1] > 1e-4);
    assert!(errors_with(&study, None).iter().all(|&error| error < 1e-8));
}

#[test]
#[ignore = "needs ../shared"]
fn in_one_frame_of_a_corpus_file_the_error_need_not_fall_with_the_facets() {
    let file = shared("corpus/3d/Rover11035.dat");
    let flags = "--facets 4,8,16,32 --rotations 0 --scene incline --json";
    let mut words = vec!["friction", file.to_str().unwrap()];
    words.extend(flags.split(' '));
    let study = Desk::new().run_words(&words).json();
    let points = &study["problems"][0]["points"];
    for (index, known) in (1..).zip([0.29, 0.0096, 0.023, 0.023]) {
        let error = points[index]["error"].as_f64().unwrap();
        assert!((error / known - 1.0).abs() < 0.02, "{study}");
    }
}
