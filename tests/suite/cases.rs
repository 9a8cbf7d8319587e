//! Small problems with known answers that have broken other solvers, on every solver.

use std::collections::HashMap;
use std::f64::consts::FRAC_1_SQRT_2;

use conebench::{Block, Problem, SparseMatrix, Status};

use crate::support::{
    MODELS, contact, distance, limits, norm, parse, random_problem, solve, solve_with, specs_for,
    with,
};

/// Whether each block of N is diagonal with equal tangents, as `local=sphere` needs.
fn has_sphere_blocks(problem: &Problem) -> bool {
    let entries: HashMap<_, _> = problem
        .delassus()
        .triplets()
        .map(|(i, j, value)| ((i, j), value))
        .collect();
    let entry = |i: usize, j: usize| entries.get(&(i, j)).copied().unwrap_or(0.0);
    for (index, block) in problem.blocks().iter().enumerate() {
        let rows = problem.block_rows(index);
        for i in rows.clone() {
            if rows.clone().any(|j| i != j && entry(i, j) != 0.0) {
                return false;
            }
        }
        let last = rows.end - 1;
        if matches!(block, Block::Contact(_)) && entry(last, last) != entry(last - 1, last - 1) {
            return false;
        }
    }
    true
}

#[track_caller]
fn all_find(problem: &Problem, model: &str, expected: &[f64]) {
    for spec in specs_for(model) {
        let outcome = solve_with(problem, &spec, &limits(1e-10, 100_000));
        let run = &outcome.run;
        if spec.contains("sphere") && !has_sphere_blocks(problem) {
            assert_eq!(run.status, Status::Unsupported, "{spec}");
            continue;
        }
        // Clarabel's accuracy can end before the tolerance.
        let is_near =
            spec.starts_with("socp") && matches!(run.status, Status::Inaccurate | Status::Stalled);
        assert!(run.status == Status::Solved || is_near, "{spec}: {run:?}");
        let allowed = 1e-6 * norm(expected) + 1e-7;
        assert!(
            distance(&outcome.impulses, expected) <= allowed,
            "{spec}: {:?}",
            outcome.impulses
        );
    }
}

#[test]
fn degenerate_single_contacts_have_the_same_answer_in_every_model() {
    let cases = [
        (0.0, [-1.0, 1.0, 0.0], [1.0, 0.0, 0.0]),
        (0.0, [1.0, 0.0, 0.0], [0.0; 3]),
        (1e-300, [-1.0, 1.0, 0.0], [1.0, 0.0, 0.0]),
        (0.5, [-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]),
        (0.5, [0.0; 3], [0.0; 3]),
    ];
    for (mu, free, expected) in cases {
        for model in MODELS {
            all_find(&contact(mu, free), model, &expected);
        }
    }
}

#[test]
fn diagonal_slip_meets_the_full_friction_of_a_cone_and_less_on_a_pyramid() {
    let problem = contact(0.5, [-1.0, 1.0, 1.0]);
    let share = 0.5 * FRAC_1_SQRT_2;
    all_find(&problem, "law=coulomb,facets=0", &[1.0, -share, -share]);
    all_find(&problem, "law=coulomb,facets=4", &[1.0, -0.25, -0.25]);
    all_find(
        &problem,
        "law=coulomb,facets=4,fit=outer",
        &[1.0, -0.5, -0.5],
    );
}

#[test]
fn only_the_relaxed_law_lifts_a_sliding_body() {
    all_find(&contact(0.5, [0.0, 1.0, 0.0]), "law=coulomb", &[0.0; 3]);
    all_find(
        &contact(0.5, [0.0, 1.0, 0.0]),
        "law=relaxed",
        &[0.4, -0.2, 0.0],
    );
}

#[test]
fn a_heavy_body_on_a_light_one_is_never_a_false_success() {
    let entries = (0..3).flat_map(|row| {
        [
            (row, row, 1.0),
            (row, row + 3, -1.0),
            (row + 3, row, -1.0),
            (row + 3, row + 3, 1.001),
        ]
    });
    let delassus = SparseMatrix::from_triplets(6, 6, entries).unwrap();
    let problem = Problem::assembled(
        vec![Block::Contact(0.5); 2],
        delassus,
        vec![-1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    )
    .unwrap();
    for spec in ["law=coulomb", "law=relaxed"]
        .into_iter()
        .flat_map(specs_for)
    {
        let outcome = solve_with(&problem, &spec, &limits(1e-8, 1_000_000));
        assert!(
            distance(&outcome.impulses, &[1001.0, 0.0, 0.0, 1000.0, 0.0, 0.0]) < 1e-3,
            "{spec}"
        );
    }
    assert_eq!(
        solve_with(&problem, "pgs", &limits(1e-8, 1000)).run.status,
        Status::IterationLimit
    );
}

#[test]
fn a_duplicate_contact_has_unique_velocities() {
    let delassus = SparseMatrix::from_triplets(
        6,
        6,
        (0..6).flat_map(|row| [(row, row % 3, 1.0), (row, row % 3 + 3, 1.0)]),
    )
    .unwrap();
    let problem = Problem::assembled(
        vec![Block::Contact(0.5); 2],
        delassus,
        [-1.0, 0.1, 0.0].repeat(2),
    )
    .unwrap();
    for spec in MODELS.into_iter().flat_map(specs_for) {
        assert!(norm(&solve(&problem, &spec).velocities) < 1e-6, "{spec}");
    }
}

#[test]
fn a_joint_pulls_in_both_forms() {
    let global = parse(
        r#"{"blocks": ["contact", "bilateral"], "mu": 0.5,
            "M": [[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,2]],
            "D": [[1,0,0,1],[0,1,0,0],[0,0,1,0],[0,0,0,-1]], "k": [-1,0,0,-2], "b": [0,0,0,0]}"#,
    );
    for model in MODELS {
        all_find(&global, model, &[3.0, 0.0, 0.0, -2.0]);
        all_find(
            &global.to_assembled().unwrap(),
            model,
            &[3.0, 0.0, 0.0, -2.0],
        );
    }
}

#[test]
fn an_empty_problem_is_solved_at_once_and_an_infeasible_one_never() {
    let empty = parse(r#"{"N": [], "r": [], "mu": []}"#);
    let infeasible = parse(r#"{"N": [[0,0,0],[0,1,0],[0,0,1]], "r": [-1,0,0], "mu": 0.5}"#);
    for spec in MODELS.into_iter().flat_map(specs_for) {
        let run = solve(&empty, &spec).run;
        assert_eq!((run.status, run.iterations), (Status::Solved, 0), "{spec}");
        let outcome = solve(&infeasible, &spec);
        assert!(
            outcome.run.status != Status::Solved && outcome.run.status != Status::Crashed,
            "{spec}"
        );
        assert!(
            outcome.run.reason.is_some() && outcome.impulses.iter().all(|value| value.is_finite()),
            "{spec}"
        );
    }
}

/// The relaxed law is a strictly convex program here, so its solution is unique.
#[test]
fn all_solvers_agree_on_mixed_relaxed_problems_in_both_forms() {
    for seed in 0..6 {
        let problem = random_problem(seed, 9);
        for model in [MODELS[1], MODELS[3], "law=relaxed,facets=7"] {
            let reference = solve_with(&problem, &with("pgs", model), &limits(1e-12, 100_000));
            assert_eq!(reference.run.status, Status::Solved);
            all_find(&problem, model, &reference.impulses);
            all_find(&problem.to_assembled().unwrap(), model, &reference.impulses);
        }
    }
}

#[test]
fn an_answer_does_not_depend_on_the_units() {
    let scaled = |mass: f64, speed: f64| {
        let delassus = SparseMatrix::from_rows(
            &[[2.0, 0.3, 0.0], [0.3, 1.0, 0.1], [0.0, 0.1, 1.5]]
                .map(|row| row.map(|entry| entry / mass)),
        )
        .unwrap();
        Problem::assembled(
            vec![Block::Contact(0.4)],
            delassus,
            vec![-speed, speed, 2.0 * speed],
        )
        .unwrap()
    };
    for spec in MODELS.into_iter().flat_map(specs_for) {
        let plain = solve(&scaled(1.0, 1.0), &spec);
        for (mass, speed) in [(1e12, 1e-9), (1e-12, 1e9), (1e-9, 1e-12)] {
            let impulses: Vec<f64> = solve(&scaled(mass, speed), &spec)
                .impulses
                .iter()
                .map(|value| value / (mass * speed))
                .collect();
            assert!(
                distance(&impulses, &plain.impulses) < 1e-6,
                "{spec}, {mass}, {speed}"
            );
        }
    }
}
