//! PGS and PGJ against the papers' algorithms written out, and their options.

use conebench::{Block, Problem, Registry, SparseMatrix, Status};

use crate::support::{
    Desk, MODELS, dataset, distance, limits, norm, random_problem, read, solve, solve_with, with,
};

/// Algorithms 1 and 2 of Tasora & Anitescu on the relaxed cone, with the velocities recomputed each time.
fn paper(problem: &Problem, jacobi: bool, omega: f64, lambda: f64, sweeps: usize) -> Vec<f64> {
    let (mut impulses, delassus) = (vec![0.0; problem.rows()], problem.delassus());
    for _ in 0..sweeps {
        let old = impulses.clone();
        for (index, &block) in problem.blocks().iter().enumerate() {
            let (rows, mu) = (problem.block_rows(index), block.friction());
            let velocities = problem
                .velocities(if jacobi { &old } else { &impulses })
                .unwrap();
            let trace: f64 = delassus
                .triplets()
                .filter(|(row, column, _)| row == column && rows.contains(row))
                .map(|entry| entry.2)
                .sum();
            let mut trial: Vec<f64> = rows
                .clone()
                .map(|row| impulses[row] - omega * rows.len() as f64 / trace * velocities[row])
                .collect();
            let slip = norm(&trial[1..]);
            if block != Block::Bilateral && mu * slip <= -trial[0] {
                trial.fill(0.0);
            } else if block != Block::Bilateral && slip > mu * trial[0] {
                let normal = (slip * mu + trial[0]) / (mu * mu + 1.0);
                trial = std::iter::once(normal)
                    .chain(trial[1..].iter().map(|part| part * mu * normal / slip))
                    .collect();
            }
            rows.zip(trial).for_each(|(row, value)| {
                impulses[row] = lambda * value + (1.0 - lambda) * impulses[row]
            });
        }
    }
    impulses
}

#[test]
fn the_iterates_are_the_papers() {
    let problem = random_problem(1, 30);
    for (spec, jacobi, omega, lambda) in [
        ("pgs", false, 1.0, 1.0),
        ("pgs:omega=0.8,lambda=0.9", false, 0.8, 0.9),
        ("pgj:lambda=0.7", true, 0.2, 0.7),
    ] {
        let expected = paper(&problem, jacobi, omega, lambda, 7);
        assert!(
            distance(
                &solve_with(&problem, spec, &limits(0.0, 7)).impulses,
                &expected
            ) < 1e-13 * norm(&expected),
            "{spec}"
        );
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
            for spec in MODELS.map(|model| with(method, model)) {
                let [free, formed] = [&problem, &assembled]
                    .map(|form| solve_with(form, &spec, &limits(0.0, 30)).impulses);
                assert!(distance(&free, &formed) < 1e-10 * norm(&free), "{spec}");
            }
        }
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let desk = Desk::new();
    desk.succeed(
        "simulate sphere-stack --set bodies=8000 --set start=dense --steps 2 --export pile.hdf5",
    );
    let problem = read(&desk.path("pile.hdf5"));
    assert!(problem.contacts() > 3 * 8192);
    for spec in ["pgs:order=colored", "pgs:order=symmetric", "pgj"] {
        let answers = [1, 2, 3].map(|threads| {
            let mut settings = limits(0.0, 25);
            settings.threads = threads;
            solve_with(&problem, spec, &settings).impulses
        });
        assert!(
            answers[0] == answers[1] && answers[0] == answers[2],
            "{spec}"
        );
    }
}

#[test]
fn a_body_with_more_contacts_than_colours_is_swept_whole() {
    let identity = SparseMatrix::from_triplets(6, 6, (0..6).map(|dof| (dof, dof, 1.0))).unwrap();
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
    let [colored, filed] = ["pgs:order=colored", "pgs"]
        .map(|spec| solve_with(&problem, spec, &limits(0.0, 3)).impulses);
    assert!(colored == filed && colored[99] > 0.0);
}

#[test]
fn a_warm_start_continues_a_run() {
    let problem = dataset("forklift");
    for spec in ["pgs", "pgj", "pgs:order=colored", "nsgs"] {
        let half = solve_with(&problem, spec, &limits(0.0, 20)).impulses;
        let resumed = Registry::standard()
            .contender(spec)
            .unwrap()
            .run_from(&problem, Some(&half), &limits(0.0, 20))
            .unwrap();
        assert!(
            distance(
                &resumed.impulses,
                &solve_with(&problem, spec, &limits(0.0, 40)).impulses
            ) < 1e-10 * norm(&half),
            "{spec}"
        );
    }
}

#[test]
fn halving_omega_rescues_a_divergent_run() {
    let problem = random_problem(3, 20);
    for spec in ["pgs:omega=4", "pgj:omega=3"] {
        let lost = solve(&problem, spec);
        assert!(
            lost.run.status == Status::Diverged
                && lost.impulses.iter().all(|value| value.is_finite())
        );
        let rescued = solve(&problem, &with(spec, "halve=true")).run;
        assert!(
            rescued.status == Status::Solved && rescued.notes[0].contains("A3"),
            "{spec}: {rescued:?}"
        );
    }
}

#[test]
fn the_papers_stopping_rule_does_not_decide_the_verdict() {
    let run = solve(&dataset("sphere-stack"), "pgs:update_tol=1e-3").run;
    assert!(
        run.status == Status::Inaccurate
            && run.iterations < 5000
            && run.reason.unwrap().contains("update_tol")
    );
}
