//! What passes between the host and the device, which shows the design without a card.

use conebench::{Block, Device, Measure, Outcome, Problem, Settings, SparseMatrix, Status};

use super::adapter::has_adapter;
use crate::support::{
    AssertText, dataset, distance, limits, norm, one_contact, random_problem, solve, solve_with,
    with_options,
};

fn device_of(outcome: &Outcome) -> &Device {
    outcome.run.device.as_ref().unwrap()
}

#[test]
fn a_small_problem_takes_one_dispatch_and_stops_where_the_processor_does() {
    if !has_adapter() {
        return;
    }
    let problem = random_problem(5, 40);
    let expected = solve(&problem, "pgs:order=colored").run.iterations;
    let on_workgroup = solve(&problem, "pgs-gpu");
    assert_eq!(on_workgroup.run.status, Status::Solved);
    let iterations = on_workgroup.run.iterations;
    assert!(
        iterations.abs_diff(expected) <= expected / 16,
        "{iterations} {expected}"
    );
    let device = device_of(&on_workgroup);
    // One read-back says that it has arrived, and the other fetches its impulses.
    assert_eq!(
        (device.path.as_str(), device.dispatches, device.read_backs),
        ("workgroups", 1, 2)
    );

    let on_grid = solve(&problem, "pgs-gpu:path=grid");
    assert_eq!(on_grid.run.iterations, iterations);
    assert!(device_of(&on_grid).read_backs <= 3 + iterations / 64);
}

#[test]
fn the_grid_reads_back_rarely_in_a_long_solve() {
    if !has_adapter() {
        return;
    }
    let outcome = solve_with(
        &dataset("sphere-stack"),
        "pgj-gpu:path=grid",
        &limits(1e-12, 2000),
    );
    assert_eq!(outcome.run.iterations, 2000);
    assert!(device_of(&outcome).read_backs <= 20, "{:?}", outcome.run);
}

/// Contacts that N couples all with all.
fn dense_problem(contacts: usize) -> Problem {
    let rows = 3 * contacts;
    let entry = |row: usize, column: usize| 0.5_f64.powi(row.abs_diff(column).min(12) as i32);
    let dense: Vec<Vec<f64>> = (0..rows)
        .map(|row| (0..rows).map(|column| entry(row, column)).collect())
        .collect();
    let free_velocities = (0..rows).map(|row| (row as f64).sin() - 0.5).collect();
    let delassus = SparseMatrix::from_rows(&dense).unwrap();
    Problem::assembled(
        vec![Block::Contact(0.4); contacts],
        delassus,
        free_velocities,
    )
    .unwrap()
}

#[test]
fn a_dense_matrix_is_stored_once_and_takes_no_dispatch_for_each_block() {
    if !has_adapter() {
        return;
    }
    let problem = dense_problem(100);
    let matrix_bytes = 8 * 300 * 300;
    let settings = limits(0.0, 10);
    let expected = solve_with(&problem, "pgs:order=colored", &settings).impulses;
    for path in ["auto", "grid"] {
        let outcome = solve_with(&problem, &format!("pgs-gpu:path={path}"), &settings);
        assert!(distance(&outcome.impulses, &expected) < 1e-12 * norm(&expected));
        let device = device_of(&outcome);
        assert!(device.uploaded_bytes < matrix_bytes * 5 / 4, "{device:?}");
        assert!(path == "grid" || device.dispatches <= 10, "{device:?}");
    }
}

#[test]
fn the_workgroups_of_real_cards_give_the_processors_iterates() {
    if !has_adapter() {
        return;
    }
    let settings = limits(1e-300, 50);
    for problem in [random_problem(2, 40), dense_problem(5)] {
        let expected = solve_with(&problem, "pgs:order=colored", &settings).impulses;
        let accelerated = solve_with(&problem, "ansgs-gpu", &settings).impulses;
        for lanes in [32, 64] {
            for (name, expected) in [("pgs-gpu", &expected), ("ansgs-gpu", &accelerated)] {
                let found = solve_with(&problem, &format!("{name}:lanes={lanes}"), &settings);
                assert!(distance(&found.impulses, expected) < 1e-10 * norm(expected));
            }
        }
    }
}

/// Pairs of coupled unilateral rows, each with its own load.
fn separate_pairs(pairs: usize) -> Problem {
    let mut entries = Vec::new();
    let mut free_velocities = Vec::new();
    for first in (0..2 * pairs).step_by(2) {
        let second = first + 1;
        entries.extend([(first, first, 2.0), (second, second, 2.0)]);
        entries.extend([(first, second, -1.0), (second, first, -1.0)]);
        free_velocities.extend([-(second as f64); 2]);
    }
    let delassus = SparseMatrix::from_triplets(2 * pairs, 2 * pairs, entries).unwrap();
    Problem::assembled(
        vec![Block::Unilateral; 2 * pairs],
        delassus,
        free_velocities,
    )
    .unwrap()
}

#[test]
fn thousands_of_islands_of_one_problem_are_solved_at_once() {
    if !has_adapter() {
        return;
    }
    let problem = separate_pairs(3200);
    let expected: Vec<f64> = problem.free_velocities().iter().map(|free| -free).collect();
    for spec in [
        "pgs-gpu",
        "pgj-gpu:omega=1",
        "ansgs-gpu",
        "pgs-gpu:binding_bytes=100000",
    ] {
        let outcome = solve(&problem, spec);
        assert_eq!(outcome.run.status, Status::Solved, "{spec}");
        assert!(distance(&outcome.impulses, &expected) < 1e-7 * norm(&expected));
        outcome
            .run
            .notes
            .concat()
            .assert_contains("100 groups of islands");
        let device = device_of(&outcome);
        assert!(
            device.dispatches <= 2 || spec.contains("binding"),
            "{device:?}"
        );
    }
}

#[test]
fn sweeps_that_fill_a_dispatch_go_on_in_the_next() {
    if !has_adapter() {
        return;
    }
    // Steps this short never converge, so every sweep shows in the answer. Each count of sweeps
    // takes more turns of loops than a software adapter allows one dispatch.
    let forklift = dataset("forklift");
    for (problem, sweeps) in [
        (one_contact(0.5, [-1.0, 1.0, 0.5]), 20_000),
        (random_problem(1, 6), 10_000),
        (forklift.to_assembled().unwrap(), 600),
        (dense_problem(12), 1000),
    ] {
        let settings = limits(1e-300, sweeps);
        for (on_device, on_processor) in [("pgs-gpu", "pgs:order=colored"), ("pgj-gpu", "pgj")] {
            for model in ["facets=0", "facets=4096,law=coulomb"] {
                let options = format!("omega=1e-6,{model}");
                let expected =
                    solve_with(&problem, &with_options(on_processor, &options), &settings);
                let found = solve_with(&problem, &with_options(on_device, &options), &settings);
                assert_eq!(found.run.iterations, sweeps, "{:?}", found.run);
                let error = distance(&found.impulses, &expected.impulses);
                assert!(error < 1e-9 * norm(&expected.impulses), "{:?}", found.run);
            }
        }
    }
}

#[test]
fn a_run_away_and_another_measure_are_left_to_the_judge() {
    if !has_adapter() {
        return;
    }
    let problem = random_problem(5, 40);
    for variant in ["path=grid", "path=workgroups", "precision=f32"] {
        let run = solve(&problem, &format!("pgj-gpu:omega=20,{variant}")).run;
        assert_eq!(run.status, Status::Diverged, "{run:?}");
        assert!(run.iterations < 100, "{run:?}");
    }
    let mut settings = Settings::default();
    settings.measure = Measure::Faf;
    let expected = solve_with(&problem, "pgs:order=colored", &settings).run;
    let found = solve_with(&problem, "pgs-gpu", &settings).run;
    assert_eq!(
        (found.status, found.iterations),
        (Status::Solved, expected.iterations)
    );
}
