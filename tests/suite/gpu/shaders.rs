//! The real shaders against the processor's sweeps.

use conebench::{Block, Problem, SparseMatrix, Status};

use super::adapter::has_adapter;
use crate::support::{
    AssertText, COULOMB_PYRAMID, MODELS, Output, RELAXED_BOX, RELAXED_CONE, TestDir, WiderKinds,
    corpus_files, dataset, diagonal_matrix, distance, limits, norm, random_problem,
    random_wider_problem, read_problem, solve, solve_from, solve_with, with_options,
};

/// Each GPU solver, and the processor's solver that has the same iterates.
const TWINS: [(&str, &str); 2] = [("pgs-gpu", "pgs:order=colored"), ("pgj-gpu", "pgj")];

/// Each path in each precision, with how far its iterates may be from the processor's.
const VARIANTS: [(&str, f64); 4] = [
    ("path=auto,precision=f64", 1e-10),
    ("path=auto,precision=f32", 1e-3),
    ("path=grid,precision=f64", 1e-10),
    ("path=grid,precision=f32", 1e-3),
];

/// The iterates are compared after this many sweeps.
const SWEEPS: u64 = 100;

/// The options, with a shorter step if the processor's iterates run away under them. Such iterates
/// amplify rounding without bound. Also returns the impulses that the processor reaches.
fn bounded_run(
    problem: &Problem,
    spec: &str,
    options: &str,
    guess: Option<&[f64]>,
) -> (String, Vec<f64>) {
    for step in ["", ",omega=0.1", ",omega=0.01"] {
        let options = format!("{options}{step}");
        let spec = with_options(spec, &options);
        let outcome = solve_from(problem, &spec, guess, &limits(0.0, SWEEPS));
        if outcome.run.assessment.residual < 10.0 {
            return (options, outcome.impulses);
        }
    }
    panic!("{spec} with {options} runs away at every step length");
}

#[track_caller]
fn assert_matches_processor(problem: &Problem, options: &str, guess: Option<&[f64]>) {
    for (on_device, on_processor) in TWINS {
        let (options, expected) = bounded_run(problem, on_processor, options, guess);
        for (variant, tolerance) in VARIANTS {
            let spec = format!("{on_device}:{variant},{options}");
            let found = solve_from(problem, &spec, guess, &limits(0.0, SWEEPS));
            let run = found.run;
            assert_eq!(run.iterations, SWEEPS, "{run:?}");
            assert!(run.device.is_some(), "{run:?}");
            let error = distance(&found.impulses, &expected);
            assert!(
                error <= tolerance * norm(&expected),
                "{spec}: {error}, {:?}",
                run.reason
            );
        }
    }
}

#[test]
fn the_iterates_match_the_processors_in_every_model_and_form() {
    if !has_adapter() {
        return;
    }
    for problem in [
        dataset("sphere-stack"),
        dataset("brazil-nut"),
        dataset("forklift"),
        random_problem(4, 150),
        random_wider_problem(5, 150, WiderKinds::Bounds),
    ] {
        let guess: Vec<f64> = (0..problem.rows()).map(|row| (row as f64).sin()).collect();
        for form in [&problem, &problem.to_assembled().unwrap()] {
            assert_matches_processor(form, RELAXED_CONE, None);
            assert_matches_processor(form, "lambda=0.8,law=coulomb", Some(&guess));
            assert_matches_processor(form, COULOMB_PYRAMID, None);
            assert_matches_processor(form, RELAXED_BOX, Some(&guess));
        }
    }
}

#[test]
fn momentum_on_spheres_has_the_processors_iterates_in_every_model_and_form() {
    if !has_adapter() {
        return;
    }
    let problem = dataset("sphere-stack");
    // This many sweeps take in restarts, refreshes and the safeguard's first period.
    let settings = limits(0.0, 270);
    for model in MODELS {
        let spec = format!("ansgs:order=colored,{model}");
        let expected = solve_with(&problem, &spec, &settings).impulses;
        for (form, path) in [
            (&problem, "workgroups"),
            (&problem, "grid"),
            (&problem.to_assembled().unwrap(), "workgroups"),
        ] {
            let spec = format!("ansgs-gpu:path={path},{model}");
            let error = distance(&solve_with(form, &spec, &settings).impulses, &expected);
            assert!(error < 1e-8 * norm(&expected), "{spec}: {error}");
        }
    }
}

#[test]
fn momentum_solves_coupled_blocks_of_every_kind_in_far_fewer_sweeps() {
    if !has_adapter() {
        return;
    }
    let forklift = dataset("forklift");
    for problem in [
        &forklift,
        &random_problem(4, 150),
        &random_wider_problem(5, 150, WiderKinds::Bounds),
    ] {
        for form in [problem, &problem.to_assembled().unwrap()] {
            for spec in ["ansgs-gpu", "ansgs-gpu:law=relaxed"] {
                let run = solve(form, spec).run;
                assert_eq!(run.status, Status::Solved, "{run:?}");
            }
        }
    }
    let sweeps_of = |spec| solve(&forklift, spec).run.iterations;
    assert!(4 * sweeps_of("ansgs-gpu:law=relaxed") < sweeps_of("pgs:order=colored"));
}

#[test]
fn friction_sets_are_declined_with_the_first_such_block() {
    if !has_adapter() {
        return;
    }
    let problem = random_wider_problem(6, 12, WiderKinds::All);
    for (on_device, _) in TWINS {
        let run = solve(&problem, on_device).run;
        assert_eq!(run.status, Status::Unsupported);
        run.reason
            .unwrap()
            .assert_contains("block 6 (a contact with the friction sets");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_iterates_match_on_the_corpus_and_at_a_million_contacts() {
    if !has_adapter() {
        return;
    }
    for path in corpus_files(&["3d", "2d"]) {
        assert_matches_processor(&read_problem(&path), "lambda=0.9", None);
    }
    let table = TestDir::new()
        .run_ok("throughput --contacts 1e6 --threads 1")
        .stdout;
    // A solver that declines the size does not fail the command, so each row is read.
    let rows: Vec<&str> = table.lines().filter(|line| line.contains("-gpu")).collect();
    assert!(rows.len() >= TWINS.len(), "{table}");
    assert!(rows.iter().all(|row| row.contains("agrees")), "{table}");
    println!("{table}");
}

#[test]
fn a_split_problem_has_the_same_iterates_and_one_that_cannot_be_split_is_too_large() {
    if !has_adapter() {
        return;
    }
    let problem = dataset("brazil-nut");
    for (device, _) in TWINS {
        let impulses_with = |bytes: u64| {
            let spec = format!("{device}:path=grid,binding_bytes={bytes}");
            solve_with(&problem, &spec, &limits(0.0, 50)).impulses
        };
        let whole = impulses_with(0);
        let again = impulses_with(0);
        let split = impulses_with(60_000);
        assert!(whole == again, "{device}");
        assert!(distance(&whole, &split) < 1e-12 * norm(&whole), "{device}");
        let unsplittable = solve(&problem, &format!("{device}:binding_bytes=1000")).run;
        assert_eq!(unsplittable.status, Status::TooLarge);
    }
}

/// Unit masses that press on one heavy plate, which rests on the ground. Row 0 is the ground's.
fn masses_on_a_plate(count: usize) -> Problem {
    let dofs = 6 * (count + 1);
    let rows = count + 1;
    let mut masses = vec![1.0; dofs];
    masses[..6].fill(5000.0);
    let mut entries = Vec::new();
    for body in 1..=count {
        entries.extend([(0, body, -1.0), (6 * body, body, 1.0)]);
    }
    entries.push((0, 0, 1.0));
    let directions = SparseMatrix::from_triplets(dofs, rows, entries).unwrap();
    // A body's first degree of freedom is its height.
    let momentum = (0..dofs).map(|dof| -f64::from(dof % 6 == 0)).collect();
    let blocks = vec![Block::Unilateral; rows];
    let mass = diagonal_matrix(&masses);
    Problem::matrix_free(blocks, mass, &directions, momentum, vec![0.0; rows]).unwrap()
}

#[test]
fn a_body_with_thousands_of_contacts_is_solved_in_few_stages() {
    if !has_adapter() {
        return;
    }
    let problem = masses_on_a_plate(3000);
    for (device, _) in TWINS {
        let outcome = solve(&problem, device);
        assert_eq!(outcome.run.status, Status::Solved, "{:?}", outcome.run);
        assert!(
            (outcome.impulses[0] - 3001.0).abs() < 1e-2,
            "{:?}",
            outcome.run
        );
        assert_eq!(
            outcome.run.notes.concat().contains("split masses"),
            device == "pgs-gpu"
        );
    }
}

#[test]
fn the_judge_has_the_last_word_and_f32_says_where_it_ends() {
    if !has_adapter() {
        return;
    }
    let problem = random_problem(5, 40);
    let mut settings = limits(1e-11, 100_000);
    let plain = solve_with(&problem, "pgs-gpu", &settings);
    settings.history = true;
    assert_eq!(plain.run.status, Status::Solved);
    assert!(plain.impulses == solve_with(&problem, "pgs-gpu", &settings).impulses);
    let single = solve_with(&problem, "pgs-gpu:precision=f32", &settings).run;
    assert_eq!(single.status, Status::Inaccurate);
    single.reason.unwrap().assert_contains("f32");
    assert!(single.assessment.residual < 1e-5);
    let spec = "pgs-gpu:order=racy,omega=0.3,refresh=1";
    let racy = solve_with(&dataset("sphere-stack"), spec, &limits(0.0, 300)).run;
    assert!(racy.assessment.residual < 0.5, "{racy:?}");
    assert!(racy.notes[0].contains("do not repeat"), "{racy:?}");
}

#[test]
fn a_simulation_on_the_device_follows_the_processors() {
    if !has_adapter() {
        return;
    }
    let dir = TestDir::new();
    let energy = |spec: &str| {
        let line = format!("simulate sphere-stack --steps 60 --max-iter 20 -s {spec} --json");
        dir.run_ok(&line).json()["kinetic_energy"].as_f64().unwrap()
    };
    assert!((energy("pgs-gpu") / energy("pgs:order=colored") - 1.0).abs() < 1e-8);
    dir.assert_refused(
        "solve forklift -s pgs-gpu --device no-such-card",
        "choose from",
    );
    dir.assert_refused("solve forklift -s pgs --device 0", "no effect");
    dir.run_ok("compare forklift -s lemke --out old");
    for line in [
        "check old --device 0",
        "reproduce lift-off --quick --device 0",
    ] {
        assert!(
            dir.run_ok(line).stderr.contains("--device has no effect"),
            "{line}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_the_gpu_solvers_decline_and_the_others_run() {
    let dir = TestDir::new();
    let mut command = dir.command("compare forklift -s pgs-gpu -s lemke");
    command.env("VK_ICD_FILENAMES", "/none");
    command.env("VK_DRIVER_FILES", "/none");
    let output = Output::of(&mut command);
    output.assert_status(0);
    let table = output.stdout;
    table.assert_contains("unsupported");
    table.assert_contains("Vulkan driver");
    table.assert_contains("solved");
}
