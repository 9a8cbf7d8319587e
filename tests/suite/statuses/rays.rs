//! A run ends as `ray` only with a direction that the judge confirms.

use conebench::{Block, Problem, Solver, SparseMatrix, Started, Status, Stop, Task};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::support::{
    AssertText, diagonal_matrix, diagonal_problem, distance, heavy_on_light, infeasible_contact,
    limits, one_contact, parse_problem, solve, solve_with_own,
};

/// A body between two walls that close in on it, with two open contacts besides.
fn crushed(seed: u64) -> Problem {
    let mut generator = Pcg64Mcg::seed_from_u64(seed);
    let mut directions = Vec::new();
    for dof in 0..6 {
        for row in 0..3 {
            let entry: f64 = generator.random_range(-1.0..1.0);
            directions.extend([(dof, row, entry), (dof, row + 3, -1.5 * entry)]);
        }
        directions.extend((6..12).map(|row| (dof, row, generator.random_range(-1.0..1.0))));
    }
    let mass = diagonal_matrix(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let directions = SparseMatrix::from_triplets(6, 12, directions).unwrap();
    let bias = vec![-1.0, 0.0, 0.0, -0.5, 0.0, 0.0, 3.0, 0.1, 0.0, 3.0, 0.0, 0.1];
    Problem::matrix_free(
        vec![Block::Contact(0.3); 4],
        mass,
        &directions,
        vec![0.0; 6],
        bias,
    )
    .unwrap()
}

#[test]
fn a_problem_with_no_solution_ends_on_a_confirmed_ray() {
    let specs = [
        "socp",
        "socp:law=coulomb",
        "socp:facets=5",
        "lemke",
        "lemke:law=relaxed",
    ];
    for seed in 0..10 {
        let problem = crushed(seed);
        for form in [&problem, &problem.to_assembled().unwrap()] {
            for spec in specs {
                let run = solve(form, spec).run;
                assert_eq!(run.status, Status::Ray, "{run:?}");
                run.reason.unwrap().assert_contains("no solution exists");
            }
        }
    }
}

#[test]
fn socp_finds_no_ray_where_the_solution_is_large_or_a_gap_is_wide() {
    for spec in ["socp", "socp:law=coulomb"] {
        for ratio in [1e8, 1e10, 1e12, 1e13] {
            let outcome = solve(&heavy_on_light(ratio), spec);
            assert_ne!(outcome.run.status, Status::Ray, "{:?}", outcome.run);
            assert!(
                (outcome.impulses[0] / ratio - 1.0).abs() < 1e-2,
                "{:?}",
                outcome.run
            );
        }
        for gap in [1e7, 1e9, 1e15] {
            let blocks = vec![Block::Contact(0.5); 2];
            let problem = diagonal_problem(blocks, &[1.0; 6], vec![-1.0, 0.1, 0.0, gap, 0.0, 0.0]);
            let outcome = solve(&problem, spec);
            assert_eq!(outcome.run.status, Status::Solved, "{gap}");
            assert!(distance(&outcome.impulses, &[1.0, -0.1, 0.0, 0.0, 0.0, 0.0]) < 1e-6);
        }
    }
}

#[test]
fn lemkes_ray_on_a_solvable_problem_does_not_deny_the_solution() {
    // A bimatrix game, which γ = (1, 1) solves.
    let game = parse_problem(
        r#"{"blocks": ["unilateral", "unilateral"], "N": [[0,1],[1,0]], "r": [-1,-1]}"#,
    );
    let run = solve(&game, "lemke").run;
    assert_eq!(run.status, Status::Ray, "{run:?}");
    assert!(
        run.reason.as_ref().unwrap().contains("may still exist"),
        "{run:?}"
    );
}

/// A solver that makes its claim without any iteration.
#[derive(Clone)]
struct StopsAtOnce(Stop);

impl Solver for StopsAtOnce {
    fn iteration(&self) -> &str {
        "claim"
    }

    fn start<'a>(&'a mut self, _: &Task<'a>) -> Result<Started<'a>, Stop> {
        Err(self.0.clone())
    }
}

fn status_of_claim(problem: &Problem, claim: Stop) -> Status {
    let outcome = solve_with_own(problem, StopsAtOnce(claim), &limits(1e-8, 9));
    outcome.run.status
}

#[test]
fn a_ray_from_any_solver_needs_a_direction_that_proves_it() {
    let infeasible = infeasible_contact();
    assert_eq!(
        status_of_claim(&infeasible, Stop::ray(vec![1.0, 0.0, 0.0], "")),
        Status::Ray
    );
    assert_eq!(
        status_of_claim(&infeasible, Stop::new(Status::Ray, "")),
        Status::Inaccurate
    );
    for direction in [
        vec![0.0; 3],
        vec![f64::NAN; 3],
        vec![1.0],
        vec![1.0, 0.0, 0.0],
    ] {
        assert_eq!(
            status_of_claim(
                &one_contact(0.5, [-1.0, 0.0, 0.0]),
                Stop::ray(direction, "")
            ),
            Status::Inaccurate
        );
    }
    let nearly_singular = Stop::ray(vec![1.0, 0.0, 0.0, 1.0, 0.0, 0.0], "");
    assert_eq!(
        status_of_claim(&heavy_on_light(1e12), nearly_singular),
        Status::Inaccurate
    );
}

/// Two rows that can jam each other at no cost, beside two with this N and r = (−1, −1).
fn jam_beside(loaded: [[f64; 2]; 2]) -> Problem {
    let [[a, b], [c, d]] = loaded;
    let rows = [
        [1.0, -1.0, 0.0, 0.0],
        [-1.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, a, b],
        [0.0, 0.0, c, d],
    ];
    let delassus = SparseMatrix::from_rows(&rows).unwrap();
    Problem::assembled(
        vec![Block::Unilateral; 4],
        delassus,
        vec![0.0, 0.0, -1.0, -1.0],
    )
    .unwrap()
}

#[test]
fn a_jam_that_bears_no_load_makes_no_ray_of_a_solvable_problem() {
    for digits in 0..=12 {
        let problem = jam_beside([[1.0, -1.0], [-1.0, 1.0 + 0.1_f64.powi(digits)]]);
        for spec in ["socp", "socp:law=coulomb", "lemke"] {
            assert_ne!(
                solve(&problem, spec).run.status,
                Status::Ray,
                "{spec}, {digits}"
            );
        }
        for share in (0..20).map(|decade| 0.1_f64.powi(decade)) {
            let claim = Stop::ray(vec![1.0, 1.0, share, share], "");
            assert_eq!(
                status_of_claim(&problem, claim),
                Status::Inaccurate,
                "{digits}, {share}"
            );
        }
    }
    let infeasible = jam_beside([[1.0, -1.0], [-1.0, 1.0]]);
    assert_eq!(
        status_of_claim(&infeasible, Stop::ray(vec![1.0, 1.0, 1e-3, 1e-3], "")),
        Status::Ray
    );
    assert_eq!(solve(&infeasible, "socp").run.status, Status::Ray);
}
