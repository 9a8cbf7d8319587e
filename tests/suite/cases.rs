//! Small problems with known answers that have broken other solvers, on every solver.
//!
//! A newly registered solver runs here too. `support/all_solvers.rs` says what it may decline.

use std::collections::{BTreeSet, HashMap};
use std::f64::consts::FRAC_1_SQRT_2;

use conebench::{Block, Problem, Registry, Settings, SparseMatrix, Status};

use crate::support::{
    MODELS, RELAXED_BOX, RELAXED_CONE, assert_solver, diagonal_matrix, diagonal_problem, distance,
    heavy_on_light, infeasible_contact, is_documented, is_finite, limits, needs_adapter, norm,
    one_contact, parse_problem, random_problem, solve, solve_with, solve_with_all, with_compliance,
    with_options,
};

/// Both laws, each on the solver's default shape.
const LAWS: [&str; 2] = ["law=coulomb", "law=relaxed"];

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
fn assert_all_find(problem: &Problem, model: &str, expected: &[f64]) {
    for outcome in solve_with_all(problem, &[model], &limits(1e-10, 100_000)) {
        let run = &outcome.run;
        if run.spec.contains("local=sphere") && !has_sphere_blocks(problem) {
            assert_eq!(run.status, Status::Unsupported, "{}", run.spec);
            continue;
        }
        // Clarabel's accuracy can end before the tolerance.
        let is_near =
            run.solver == "socp" && matches!(run.status, Status::Inaccurate | Status::Stalled);
        let has_finished = run.status == Status::Solved || is_near;
        let duty = "solve this small problem to 1e-10 within 100,000 iterations";
        assert_solver(&outcome, has_finished, duty);

        let allowed = 1e-6 * norm(expected) + 1e-7;
        let is_right = distance(&outcome.impulses, expected) <= allowed;
        assert_solver(&outcome, is_right, &format!("find {expected:?}"));
    }
}

/// A unit point mass that presses on one block, in the matrix-free form.
fn one_loaded_block(block: Block) -> Problem {
    let rows = block.rows();
    let identity = diagonal_matrix(&vec![1.0; rows]);
    let momentum = [-1.0, 0.1, 0.0][..rows].to_vec();
    let bias = vec![0.0; rows];
    Problem::matrix_free(vec![block], identity.clone(), &identity, momentum, bias).unwrap()
}

/// Without this, a solver that declined everything would pass all the tests below.
#[test]
fn every_solver_solves_one_block_of_some_kind_in_some_model() {
    let mut solved_by = BTreeSet::new();
    for block in [
        Block::Contact(0.5),
        Block::PlanarContact(0.5),
        Block::Unilateral,
        Block::Bilateral,
    ] {
        let problem = one_loaded_block(block);
        let compliant = with_compliance(&problem, |_| 0.1);
        for form in [&problem, &problem.to_assembled().unwrap(), &compliant] {
            for outcome in solve_with_all(form, &MODELS, &Settings::default()) {
                if outcome.run.status == Status::Solved {
                    solved_by.insert(outcome.run.solver);
                }
            }
        }
    }
    for method in Registry::standard().methods() {
        let name = method.name();
        assert!(
            needs_adapter(name) || solved_by.contains(name),
            "With its default options, every solver must solve a problem of one block in one of \
             {MODELS:?}. `{name}` declines or fails them all."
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
            assert_all_find(&one_contact(mu, free), model, &expected);
        }
    }
}

#[test]
fn diagonal_slip_meets_the_full_friction_of_a_cone_and_less_on_a_pyramid() {
    let problem = one_contact(0.5, [-1.0, 1.0, 1.0]);
    let share = 0.5 * FRAC_1_SQRT_2;
    assert_all_find(&problem, "law=coulomb,facets=0", &[1.0, -share, -share]);
    assert_all_find(&problem, "law=coulomb,facets=4", &[1.0, -0.25, -0.25]);
    assert_all_find(
        &problem,
        "law=coulomb,facets=4,fit=outer",
        &[1.0, -0.5, -0.5],
    );
}

#[test]
fn only_the_relaxed_law_lifts_a_sliding_body() {
    let problem = one_contact(0.5, [0.0, 1.0, 0.0]);
    assert_all_find(&problem, "law=coulomb", &[0.0; 3]);
    assert_all_find(&problem, "law=relaxed", &[0.4, -0.2, 0.0]);
}

#[test]
fn a_heavy_body_on_a_light_one_is_never_a_false_success() {
    let problem = heavy_on_light(1000.0);
    let expected = [1001.0, 0.0, 0.0, 1000.0, 0.0, 0.0];
    for outcome in solve_with_all(&problem, &LAWS, &limits(1e-8, 1_000_000)) {
        // A new solver may be too slow for this one, so long as it does not claim success.
        if is_documented(&outcome.run.solver) || outcome.run.status == Status::Solved {
            let is_right = distance(&outcome.impulses, &expected) < 1e-3;
            assert_solver(&outcome, is_right, &format!("find {expected:?}"));
        }
    }
    let cut_short = solve_with(&problem, "pgs", &limits(1e-8, 1000)).run;
    assert_eq!(cut_short.status, Status::IterationLimit);
}

#[test]
fn a_duplicate_contact_has_unique_velocities() {
    // N = [I I; I I].
    let entries = (0..6).flat_map(|row| [(row, row % 3, 1.0), (row, row % 3 + 3, 1.0)]);
    let delassus = SparseMatrix::from_triplets(6, 6, entries).unwrap();
    let free_velocities = [-1.0, 0.1, 0.0].repeat(2);
    let blocks = vec![Block::Contact(0.5); 2];
    let problem = Problem::assembled(blocks, delassus, free_velocities).unwrap();
    for outcome in solve_with_all(&problem, &MODELS, &Settings::default()) {
        let sticks = norm(&outcome.velocities) < 1e-6;
        assert_solver(&outcome, sticks, "find u = 0 although N is singular");
    }
}

#[test]
fn a_joint_pulls_in_both_forms() {
    let global = parse_problem(
        r#"{"blocks": ["contact", "bilateral"], "mu": 0.5,
            "M": [[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,2]],
            "D": [[1,0,0,1],[0,1,0,0],[0,0,1,0],[0,0,0,-1]], "k": [-1,0,0,-2], "b": [0,0,0,0]}"#,
    );
    for model in MODELS {
        assert_all_find(&global, model, &[3.0, 0.0, 0.0, -2.0]);
        assert_all_find(
            &global.to_assembled().unwrap(),
            model,
            &[3.0, 0.0, 0.0, -2.0],
        );
    }
}

#[test]
fn an_empty_problem_is_solved_at_once() {
    let empty = parse_problem(r#"{"N": [], "r": [], "mu": []}"#);
    for outcome in solve_with_all(&empty, &MODELS, &Settings::default()) {
        let is_done = outcome.run.status == Status::Solved && outcome.run.iterations == 0;
        assert_solver(&outcome, is_done, "solve an empty problem in no iterations");
    }
}

#[test]
fn an_infeasible_problem_is_never_solved() {
    for outcome in solve_with_all(&infeasible_contact(), &MODELS, &Settings::default()) {
        let gives_up = !matches!(outcome.run.status, Status::Solved | Status::Crashed);
        assert_solver(
            &outcome,
            gives_up,
            "end an infeasible problem unsolved, with no panic",
        );
        assert_solver(&outcome, outcome.run.reason.is_some(), "say why it failed");
        assert_solver(
            &outcome,
            is_finite(&outcome.impulses),
            "keep a finite iterate",
        );
    }
}
#[test]
fn where_no_impulse_is_needed_every_solver_gives_none_however_wide_a_gap_is() {
    let problem = diagonal_problem(vec![Block::Unilateral; 2], &[1.0; 2], vec![1e9, 1.0]);
    for outcome in solve_with_all(&problem, &LAWS, &limits(1e-8, 100)) {
        let gives_none = outcome.run.status == Status::Solved && outcome.impulses == [0.0; 2];
        assert_solver(&outcome, gives_none, "solve open gaps with exactly γ = 0");
    }
}

/// The relaxed law is a strictly convex program here, so its solution is unique.
#[test]
fn all_solvers_agree_on_mixed_relaxed_problems_in_both_forms() {
    for seed in 0..6 {
        let problem = random_problem(seed, 9);
        for model in [RELAXED_CONE, RELAXED_BOX, "law=relaxed,facets=7"] {
            let reference = solve_with(
                &problem,
                &with_options("pgs", model),
                &limits(1e-12, 100_000),
            );
            assert_eq!(reference.run.status, Status::Solved);
            assert_all_find(&problem, model, &reference.impulses);
            assert_all_find(&problem.to_assembled().unwrap(), model, &reference.impulses);
        }
    }
}

/// One sliding contact, whose impulses scale with mass × speed.
fn sliding_contact(mass: f64, speed: f64) -> Problem {
    let for_unit_mass = [[2.0, 0.3, 0.0], [0.3, 1.0, 0.1], [0.0, 0.1, 1.5]];
    let rows = for_unit_mass.map(|row| row.map(|entry| entry / mass));
    let delassus = SparseMatrix::from_rows(&rows).unwrap();
    let free_velocities = vec![-speed, speed, 2.0 * speed];
    Problem::assembled(vec![Block::Contact(0.4)], delassus, free_velocities).unwrap()
}

#[test]
fn an_answer_does_not_depend_on_the_units() {
    for plain in solve_with_all(&sliding_contact(1.0, 1.0), &MODELS, &Settings::default()) {
        for (mass, speed) in [(1e12, 1e-9), (1e-12, 1e9), (1e-9, 1e-12)] {
            let scaled = solve(&sliding_contact(mass, speed), &plain.run.spec);
            let unit = mass * speed;
            let impulses: Vec<f64> = scaled.impulses.iter().map(|value| value / unit).collect();
            let duty = format!(
                "give {unit:e} times {:?} at a mass of {mass:e} and a speed of {speed:e} \
                 (`Problem::block_scales` makes a step free of units)",
                plain.impulses
            );
            assert_solver(&scaled, distance(&impulses, &plain.impulses) < 1e-6, &duty);
        }
    }
}
