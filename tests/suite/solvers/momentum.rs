//! `ansgs` and `nncg`, and the exact sweeps on SIMD lanes that they run on.

use conebench::{Problem, Registry, Status};

use crate::support::{
    AssertText, MODELS, TestDir, dataset, distance, limits, norm, random_problem, solve,
    solve_with, with_compliance,
};

fn after(problem: &Problem, spec: &str, sweeps: u64) -> Vec<f64> {
    solve_with(problem, spec, &limits(0.0, sweeps)).impulses
}

/// The local Newton method on the assembled N shares no arithmetic with the closed form on lanes.
#[test]
fn the_closed_form_on_lanes_gives_the_iterates_of_the_local_newton_method() {
    let rigid = dataset("sphere-stack");
    let compliant = with_compliance(&rigid, |row| if row % 3 == 0 { 0.02 } else { 0.05 });
    for problem in [rigid, compliant] {
        let assembled = problem.to_assembled().unwrap();
        for model in MODELS {
            for order in ["file", "symmetric", "colored"] {
                let found = after(
                    &problem,
                    &format!("nsgs:local=sphere,order={order},{model}"),
                    6,
                );
                let expected = after(&assembled, &format!("nsgs:order={order},{model}"), 6);
                let error = distance(&found, &expected);
                assert!(error < 1e-10 * norm(&expected), "{model}, {order}: {error}");
            }
        }
    }
}

#[test]
fn momentum_solves_a_pile_under_each_model_in_a_fraction_of_the_plain_sweeps() {
    let problem = dataset("sphere-stack");
    for model in MODELS {
        let accelerated = solve(&problem, &format!("ansgs:{model}")).run;
        assert_eq!(accelerated.status, Status::Solved, "{model}");
        let plain = solve_with(
            &problem,
            &format!("nsgs:local=sphere,{model}"),
            &limits(1e-8, 4 * accelerated.iterations),
        );
        assert_eq!(plain.run.status, Status::IterationLimit, "{model}");
    }
}

/// Silcowitz-Hansen et al.'s Algorithm 1, on sweeps that `nsgs` does one at a time.
#[test]
fn the_iterates_of_nncg_are_those_of_its_paper() {
    let problem = dataset("sphere-stack");
    let delassus = problem.delassus();
    let diagonal = delassus.triplets().filter(|(row, column, _)| row == column);
    let weights: Vec<f64> = diagonal.map(|(_, _, value)| value).collect();
    let mut plain = Registry::standard().contender("nsgs").unwrap();
    let mut point = vec![0.0; problem.rows()];
    let mut direction = point.clone();
    let mut last_square = 0.0;
    let mut has_slowed = false;
    for sweeps in 1..=30 {
        let swept = plain
            .run_from(&problem, Some(&point), &limits(0.0, 1))
            .unwrap()
            .impulses;
        assert!(
            distance(&after(&problem, "nncg", sweeps), &swept) < 1e-9 * norm(&swept),
            "{sweeps}"
        );
        let step: Vec<f64> = swept
            .iter()
            .zip(&point)
            .map(|(new, old)| new - old)
            .collect();
        let square: f64 = step
            .iter()
            .zip(&weights)
            .map(|(step, weight)| (step * weight).powi(2))
            .sum();
        let beta = square / last_square;
        last_square = square;
        has_slowed |= sweeps > 1 && beta > 0.5;
        point = swept;
        for row in 0..point.len() {
            if beta > 1.0 || !has_slowed {
                direction[row] = 0.0;
            } else {
                point[row] += beta * direction[row];
                direction[row] = beta * direction[row] + step[row];
            }
        }
    }
    assert!(has_slowed);
}

#[test]
fn momentum_takes_hardly_a_sweep_more_than_plain_sweeps_on_easy_problems_and_on_a_lattice() {
    let dir = TestDir::new();
    dir.run_ok(
        "simulate sphere-stack --set start=dense --set bodies=300 --steps 2 --export a.hdf5",
    );
    let mut problems: Vec<Problem> = (0..12).map(|seed| random_problem(seed, 20)).collect();
    problems.push(
        conebench::ProblemFile::read(dir.path("a.hdf5"))
            .unwrap()
            .problem,
    );
    for (index, problem) in problems.iter().enumerate() {
        for model in MODELS {
            let plain = solve_with(problem, &format!("nsgs:{model}"), &limits(1e-6, 3000)).run;
            for name in ["ansgs", "nncg"] {
                let run = solve_with(problem, &format!("{name}:{model}"), &limits(1e-6, 3000)).run;
                let is_no_worse = run.iterations <= plain.iterations + 5;
                assert!(
                    is_no_worse && run.status != Status::Diverged,
                    "{index}, {plain:?}, {run:?}"
                );
            }
        }
    }
}

#[test]
fn a_random_order_is_refused() {
    let refusal = Registry::standard()
        .contender("ansgs:order=random")
        .err()
        .unwrap();
    refusal
        .to_string()
        .assert_contains("the same sweep each time");
}
