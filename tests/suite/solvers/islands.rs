//! Problems of several islands, which the methods that factor solve apart.

use conebench::{Problem, Status};

use crate::support::{
    AssertText, dataset, distance, limits, norm, random_problem, side_by_side, solve, solve_from,
    solve_with,
};

fn islands() -> Vec<Problem> {
    (0..12).map(|seed| random_problem(seed, 50)).collect()
}

#[test]
fn each_island_gets_its_own_answer_in_both_forms() {
    let islands = islands();
    let alone = |island| solve_with(island, "nsgs", &limits(1e-12, 100_000)).impulses;
    let expected: Vec<f64> = islands.iter().flat_map(alone).collect();
    let whole = side_by_side(&islands, 0.0);
    for form in [&whole, &whole.to_assembled().unwrap()] {
        for name in ["newton", "ipm", "admm"] {
            let outcome = solve(form, name);
            assert_eq!(outcome.run.status, Status::Solved, "{name}");
            outcome.run.notes[0].assert_contains("in 12 parts");
            assert!(
                distance(&outcome.impulses, &expected) < 1e-6 * norm(&expected),
                "{name}"
            );
        }
    }
}

#[test]
fn threads_change_no_bit() {
    let mut stiff = islands();
    stiff.extend(vec![dataset("forklift"); 3]);
    let rigid = side_by_side(&stiff, 0.0);
    let compliant = side_by_side(&islands(), 0.1);
    for (problem, spec) in [
        (&rigid, "auto"),
        (&rigid, "newton"),
        (&compliant, "auto:law=relaxed"),
        (&compliant, "primal-newton"),
    ] {
        let [one, three] = [1, 3].map(|threads| {
            let mut settings = limits(1e-8, 1000);
            settings.threads = threads;
            solve_with(problem, spec, &settings)
        });
        assert_eq!(one.run.status, Status::Solved, "{spec}");
        assert_eq!(one.impulses, three.impulses, "{spec}");
        assert_eq!(one.work, three.work, "{spec}");
    }
}

#[test]
fn an_island_that_the_guess_solves_is_left_as_it_is_and_costs_nothing() {
    let islands = islands();
    let whole = side_by_side(&islands, 0.0);
    let mut guess = solve_with(&whole, "newton", &limits(1e-12, 100)).impulses;
    let first_rows = islands[0].rows();
    guess[..first_rows].fill(0.0);
    let outcome = solve_from(&whole, "newton", Some(&guess), &limits(1e-8, 100));
    assert_eq!(outcome.run.status, Status::Solved);
    assert_eq!(outcome.impulses[first_rows..], guess[first_rows..]);
    let share = first_rows as f64 / whole.rows() as f64;
    let expected = (share * outcome.run.iterations as f64).ceil();
    assert_eq!(outcome.work.factorizations as f64, expected);
}
