//! PGS and PGJ against the papers' algorithms written out, and their options.

use conebench::{Block, Problem, SparseMatrix, Status};

use crate::support::{
    AssertText, MODELS, TestDir, dataset, diagonal_matrix, distance, is_finite, limits, norm,
    random_problem, read_problem, solve, solve_from, solve_with, with_options,
};

/// Which impulses the velocities of an update come from.
#[derive(Clone, Copy)]
enum Algorithm {
    Jacobi,
    GaussSeidel,
}

/// Seven sweeps of Algorithm 1 or 2 of Tasora & Anitescu on the relaxed cone, with the velocities
/// recomputed each time.
fn papers_sweeps(problem: &Problem, algorithm: Algorithm, omega: f64, lambda: f64) -> Vec<f64> {
    let delassus = problem.delassus();
    let mut impulses = vec![0.0; problem.rows()];
    for _ in 0..7 {
        let old = impulses.clone();
        for (index, &block) in problem.blocks().iter().enumerate() {
            let rows = problem.block_rows(index);
            let seen = match algorithm {
                Algorithm::Jacobi => &old,
                Algorithm::GaussSeidel => &impulses,
            };
            let velocities = problem.velocities(seen).unwrap();
            let trace: f64 = delassus
                .triplets()
                .filter(|(row, column, _)| row == column && rows.contains(row))
                .map(|(_, _, value)| value)
                .sum();
            let step = omega * rows.len() as f64 / trace;
            let mut trial: Vec<f64> = rows
                .clone()
                .map(|row| impulses[row] - step * velocities[row])
                .collect();
            if block != Block::Bilateral {
                project_on_cone(&mut trial, block.friction());
            }
            for (row, value) in rows.zip(trial) {
                impulses[row] = lambda * value + (1.0 - lambda) * impulses[row];
            }
        }
    }
    impulses
}

/// The paper's (46), with the polar cone tested first.
fn project_on_cone(impulse: &mut [f64], mu: f64) {
    let slip = norm(&impulse[1..]);
    if mu * slip <= -impulse[0] {
        impulse.fill(0.0);
    } else if slip > mu * impulse[0] {
        let normal = (slip * mu + impulse[0]) / (mu * mu + 1.0);
        impulse[0] = normal;
        for tangent in &mut impulse[1..] {
            *tangent *= mu * normal / slip;
        }
    }
}

fn after_sweeps(problem: &Problem, spec: &str, sweeps: u64) -> Vec<f64> {
    solve_with(problem, spec, &limits(0.0, sweeps)).impulses
}

#[test]
fn the_iterates_are_the_papers() {
    let problem = random_problem(1, 30);
    for (spec, algorithm, omega, lambda) in [
        ("pgs", Algorithm::GaussSeidel, 1.0, 1.0),
        ("pgs:omega=0.8,lambda=0.9", Algorithm::GaussSeidel, 0.8, 0.9),
        ("pgj:lambda=0.7", Algorithm::Jacobi, 0.2, 0.7),
    ] {
        let expected = papers_sweeps(&problem, algorithm, omega, lambda);
        let error = distance(&after_sweeps(&problem, spec, 7), &expected);
        assert!(error < 1e-13 * norm(&expected), "{spec}");
    }
}

#[test]
fn both_forms_give_the_same_iterates() {
    for problem in [dataset("sphere-stack"), random_problem(2, 200)] {
        let assembled = problem.to_assembled().unwrap();
        for method in [
            "pgs",
            "pgs:order=symmetric",
            "pgs:order=random",
            "pgs:order=colored",
            "pgj",
            "nsgs",
        ] {
            for spec in MODELS.map(|model| with_options(method, model)) {
                let free = after_sweeps(&problem, &spec, 30);
                let formed = after_sweeps(&assembled, &spec, 30);
                assert!(distance(&free, &formed) < 1e-10 * norm(&free), "{spec}");
            }
        }
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let dir = TestDir::new();
    dir.run_ok(
        "simulate sphere-stack --set bodies=8000 --set start=dense --steps 2 --export pile.hdf5",
    );
    let problem = read_problem(&dir.path("pile.hdf5"));
    assert!(problem.contacts() > 3 * 8192);
    for spec in ["pgs:order=colored", "pgs:order=symmetric", "pgj"] {
        let answers = [1, 2, 3].map(|threads| {
            let mut settings = limits(0.0, 25);
            settings.threads = threads;
            solve_with(&problem, spec, &settings).impulses
        });
        assert!(answers[0] == answers[1], "{spec}");
        assert!(answers[0] == answers[2], "{spec}");
    }
}

#[test]
fn a_body_with_more_contacts_than_colours_is_swept_whole() {
    let identity = diagonal_matrix(&[1.0; 6]);
    let directions =
        SparseMatrix::from_triplets(6, 100, (0..100).map(|row| (2, row, 1.0))).unwrap();
    let bias = (0..100).map(|row| -f64::from(row)).collect();
    let problem = Problem::matrix_free(
        vec![Block::Unilateral; 100],
        identity,
        &directions,
        vec![0.0; 6],
        bias,
    )
    .unwrap();
    let colored = after_sweeps(&problem, "pgs:order=colored", 3);
    let in_file_order = after_sweeps(&problem, "pgs", 3);
    assert_eq!(colored, in_file_order);
    assert!(colored[99] > 0.0);
}

#[test]
fn a_warm_start_continues_a_run() {
    let problem = dataset("forklift");
    for spec in ["pgs", "pgj", "pgs:order=colored", "nsgs"] {
        let half = after_sweeps(&problem, spec, 20);
        let resumed = solve_from(&problem, spec, Some(&half), &limits(0.0, 20));
        let error = distance(&resumed.impulses, &after_sweeps(&problem, spec, 40));
        assert!(error < 1e-10 * norm(&half), "{spec}");
    }
}

#[test]
fn halving_omega_rescues_a_divergent_run() {
    let problem = random_problem(3, 20);
    for spec in ["pgs:omega=4", "pgj:omega=3"] {
        let lost = solve(&problem, spec);
        assert_eq!(lost.run.status, Status::Diverged);
        assert!(is_finite(&lost.impulses));
        let rescued = solve(&problem, &with_options(spec, "halve=true")).run;
        assert_eq!(rescued.status, Status::Solved, "{spec}: {rescued:?}");
        assert!(rescued.notes[0].contains("A3"), "{spec}: {rescued:?}");
    }
}

#[test]
fn the_papers_stopping_rule_does_not_decide_the_verdict() {
    let run = solve(&dataset("sphere-stack"), "pgs:update_tol=1e-3").run;
    assert_eq!(run.status, Status::Inaccurate);
    assert!(run.iterations < 5000);
    run.reason.unwrap().assert_contains("update_tol");
}
