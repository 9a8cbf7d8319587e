//! The real shaders against the processor's sweeps.

use std::io::Write;

use conebench::{Block, Problem, Registry, SparseMatrix, Status};

use crate::support::{
    Desk, MODELS, contact, dataset, distance, limits, norm, random_problem, read, shared_files,
    solve, solve_with, with,
};

/// Each GPU solver, and the processor's solver that has the same iterates.
const TWINS: [(&str, &str); 2] = [("pgs-gpu", "pgs:order=colored"), ("pgj-gpu", "pgj")];

/// Whether there is an adapter with f64. Without one a test says that it is skipped, or fails if CI
/// asks.
fn has_adapter() -> bool {
    let run = solve(&contact(0.5, [-1.0, 0.0, 0.0]), "pgs-gpu:precision=f64").run;
    if run.status == Status::Unsupported {
        assert!(
            std::env::var_os("CONEBENCH_REQUIRE_GPU").is_none(),
            "{:?}",
            run.reason
        );
        // The test harness captures `eprintln!`, but not this.
        _ = writeln!(
            std::io::stderr(),
            "a GPU test is skipped: {}",
            run.reason.unwrap()
        );
    }
    run.status != Status::Unsupported
}

#[track_caller]
fn assert_twins(problem: &Problem, options: &str, guess: Option<&[f64]>) {
    let run = |spec: String| {
        Registry::standard()
            .contender(&spec)
            .unwrap()
            .run_from(problem, guess, &limits(0.0, 100))
            .unwrap()
    };
    for (device, twin) in TWINS {
        // Iterates that run away amplify rounding without bound, so those are compared at a shorter
        // step.
        let steps = ["", ",omega=0.1", ",omega=0.01"]
            .into_iter()
            .map(|step| format!("{options}{step}"));
        let mut twins = steps.map(|options| (run(with(twin, &options)), options));
        let (expected, options) = twins
            .find(|(found, _)| found.run.assessment.residual < 10.0)
            .expect("a bounded run");
        for (precision, tolerance) in [("f64", 1e-10), ("f32", 1e-3)] {
            let found = run(format!("{device}:precision={precision},{options}"));
            assert!(
                found.run.iterations == 100 && found.run.device.is_some(),
                "{:?}",
                found.run
            );
            let error = distance(&found.impulses, &expected.impulses);
            assert!(
                error <= tolerance * norm(&expected.impulses),
                "{device}, {precision}, {options}: {error}, {:?}",
                found.run.reason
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
    ] {
        let guess: Vec<f64> = (0..problem.rows()).map(|row| (row as f64).sin()).collect();
        for form in [&problem, &problem.to_assembled().unwrap()] {
            assert_twins(form, MODELS[1], None);
            assert_twins(form, "lambda=0.8,law=coulomb", Some(&guess));
            assert_twins(form, MODELS[2], None);
            assert_twins(form, MODELS[3], Some(&guess));
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_iterates_match_on_the_corpus_and_at_a_million_contacts() {
    if !has_adapter() {
        return;
    }
    for folder in ["corpus/3d", "corpus/2d"] {
        for path in shared_files(folder) {
            assert_twins(&read(&path), "lambda=0.9", None);
        }
    }
    let table = Desk::new()
        .succeed("throughput --contacts 1e6 --threads 1")
        .out;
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
            let spec = format!("{device}:binding_bytes={bytes}");
            solve_with(&problem, &spec, &limits(0.0, 50)).impulses
        };
        let whole = impulses_with(0);
        let again = impulses_with(0);
        let split = impulses_with(60_000);
        assert!(
            whole == again && distance(&whole, &split) < 1e-12 * norm(&whole),
            "{device}"
        );
        assert_eq!(
            solve(&problem, &format!("{device}:binding_bytes=1000"))
                .run
                .status,
            Status::TooLarge
        );
    }
}

#[test]
fn a_body_with_thousands_of_contacts_is_solved_in_few_stages() {
    if !has_adapter() {
        return;
    }
    // Unit masses press on one plate, which rests on the ground.
    let count = 3000;
    let mass = SparseMatrix::from_triplets(
        6 * count + 6,
        6 * count + 6,
        (0..6 * count + 6).map(|dof| (dof, dof, if dof < 6 { 5000.0 } else { 1.0 })),
    )
    .unwrap();
    let rows = (1..=count)
        .flat_map(|body| [(0, body, -1.0), (6 * body, body, 1.0)])
        .chain([(0, 0, 1.0)]);
    let directions = SparseMatrix::from_triplets(6 * count + 6, count + 1, rows).unwrap();
    let momentum = (0..6 * count + 6)
        .map(|dof| -f64::from(dof % 6 == 0))
        .collect();
    let problem = Problem::matrix_free(
        vec![Block::Unilateral; count + 1],
        mass,
        &directions,
        momentum,
        vec![0.0; count + 1],
    )
    .unwrap();
    for (device, _) in TWINS {
        let outcome = solve(&problem, device);
        assert!(
            outcome.run.status == Status::Solved && (outcome.impulses[0] - 3001.0).abs() < 1e-2,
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
    assert!(
        plain.run.status == Status::Solved
            && plain.impulses == solve_with(&problem, "pgs-gpu", &settings).impulses
    );
    let single = solve_with(&problem, "pgs-gpu:precision=f32", &settings).run;
    assert!(
        single.status == Status::Inaccurate
            && single.reason.unwrap().contains("f32")
            && single.assessment.residual < 1e-5
    );
    let racy = solve_with(
        &dataset("sphere-stack"),
        "pgs-gpu:order=racy,omega=0.3,refresh=1",
        &limits(0.0, 300),
    )
    .run;
    assert!(
        racy.assessment.residual < 0.5 && racy.notes[0].contains("do not repeat"),
        "{racy:?}"
    );
}

#[test]
fn a_simulation_on_the_device_follows_the_processors() {
    if !has_adapter() {
        return;
    }
    let desk = Desk::new();
    let energy = |spec: &str| {
        let line = format!("simulate sphere-stack --steps 60 --max-iter 20 -s {spec} --json");
        desk.succeed(&line).json()["kinetic_energy"]
            .as_f64()
            .unwrap()
    };
    assert!((energy("pgs-gpu") / energy("pgs:order=colored") - 1.0).abs() < 1e-8);
    desk.refuse(
        "solve forklift -s pgs-gpu --device no-such-card",
        "choose from",
    );
    desk.refuse("solve forklift -s pgs --device 0", "no effect");
    desk.succeed("compare forklift -s lemke --out old");
    for line in [
        "check old --device 0",
        "reproduce lift-off --quick --device 0",
    ] {
        assert!(
            desk.succeed(line).err.contains("--device has no effect"),
            "{line}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_driver_the_gpu_solvers_decline_and_the_others_run() {
    let desk = Desk::new();
    let mut command = desk.command(&["compare", "forklift", "-s", "pgs-gpu", "-s", "lemke"]);
    let output = command
        .env("VK_ICD_FILENAMES", "/none")
        .env("VK_DRIVER_FILES", "/none")
        .output()
        .unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success()
            && table.contains("unsupported")
            && table.contains("Vulkan driver")
            && table.contains("solved"),
        "{table}"
    );
}
