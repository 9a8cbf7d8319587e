//! `auto` against the rules that its file states.

use super::attempt::StageAttempt;
use super::cycle::AutoStage::{
    AcceleratedGradient, Admm, InteriorPoint, Newton, Pivoting, Polish, Probe, Sweeps,
};
use super::cycle::{AutoStage, Cycle, stages_of_cycle};
use crate::problems::{Block, FrictionModel, Law, Problem, SparseMatrix};
use crate::solvers::{Progress, Registry, Run, Settings, Solve, Status, Stop, Task};

/// Unilateral rows with N = I and r = −1.
fn separate_rows(rows: usize) -> Problem {
    let diagonal = (0..rows).map(|row| (row, row, 1.0));
    let identity = SparseMatrix::from_triplets(rows, rows, diagonal).unwrap();
    Problem::assembled(vec![Block::Unilateral; rows], identity, vec![-1.0; rows]).unwrap()
}

/// Two bilateral rows with N = [1 −1; −1 1 + softness] and r = (−1, 0).
fn heavy_on_light(softness: f64) -> Problem {
    let delassus = SparseMatrix::from_rows(&[[1.0, -1.0], [-1.0, 1.0 + softness]]).unwrap();
    Problem::assembled(vec![Block::Bilateral; 2], delassus, vec![-1.0, 0.0]).unwrap()
}

fn run_auto(problem: &Problem) -> Run {
    let mut auto = Registry::standard().contender("auto").unwrap();
    auto.run(problem, &Settings::default()).unwrap().run
}

#[test]
fn the_law_and_the_cost_of_a_factorisation_order_a_cycle() {
    assert_eq!(
        stages_of_cycle(Law::Coulomb, Some(250.0)),
        [InteriorPoint, Polish, Sweeps, Polish, Admm, Newton]
    );
    let costly = stages_of_cycle(Law::Relaxed, Some(251.0));
    assert_eq!(costly[0], AcceleratedGradient);
    assert_eq!(costly[1..], stages_of_cycle(Law::Relaxed, Some(20.0)));
    assert_eq!(
        stages_of_cycle(Law::Relaxed, None),
        [AcceleratedGradient, Sweeps]
    );
}

#[test]
fn only_the_first_cycle_on_a_pyramid_pivots_and_later_ones_double_the_budgets() {
    let problem = separate_rows(5);
    let pyramid = Registry::standard().contender("auto:facets=4").unwrap();
    let task = Task {
        problem: &problem,
        model: pyramid.model(),
        guess: None,
        settings: &Settings::default(),
        deadline: None,
    };
    let mut cycle = Cycle::of_probe(&task);
    assert_eq!(cycle.stages(), [Probe]);

    cycle.advance();
    assert_eq!(cycle.stages()[..3], [InteriorPoint, Polish, Pivoting]);
    assert_eq!(cycle.budget(Pivoting), 100.0);
    assert_eq!(cycle.budget(Admm), 500.0);

    cycle.advance();
    assert!(!cycle.stages().contains(&Pivoting));
    assert_eq!(cycle.budget(Admm), 1000.0);
    assert_eq!(cycle.budget(InteriorPoint), 120.0);

    let mut on_cone = Cycle::of_probe(&Task {
        model: FrictionModel::COULOMB,
        ..task
    });
    on_cone.advance();
    assert!(!on_cone.stages().contains(&Pivoting));
}

/// Cheap steps that do nothing but count themselves, in the first impulse.
struct StepCounter {
    steps: u64,
}

impl Solve for StepCounter {
    fn advance(&mut self, iterations: u64) -> Progress {
        self.steps += iterations;
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses[0] = self.steps as f64;
    }
}

/// The steps after each batch of a stage with a budget of 400, whose forecast is always `forecast`.
fn steps_after_batches(stage: AutoStage, blocks: usize, forecast: f64) -> Vec<f64> {
    let problem = separate_rows(blocks);
    let mut attempt = StageAttempt::new(stage, Box::new(StepCounter { steps: 0 }), 400.0, 1.0);
    let mut counts = Vec::new();
    loop {
        attempt.advance_one_batch(&problem);
        let mut steps = [0.0];
        attempt.copy_impulses(&mut steps);
        counts.push(steps[0]);
        // Each step cuts the residual by 1%, and the goal stays `forecast` steps ahead.
        let residual = 0.99_f64.powf(steps[0]);
        attempt.observe(residual, residual * 0.99_f64.powf(forecast));
        if !attempt.goes_on() {
            return counts;
        }
    }
}

fn ends_with_first_batch_to_reach(counts: &[f64], steps: f64) -> bool {
    matches!(counts, [.., before, last] if *before < steps && *last >= steps)
}

#[test]
fn the_probe_goes_on_only_while_its_forecast_is_within_its_budget() {
    assert_eq!(steps_after_batches(Probe, 4, 401.0), [8.0, 16.0, 24.0]);
    assert_eq!(steps_after_batches(Probe, 3, 401.0), [1.0, 9.0, 17.0]);
    let promising = steps_after_batches(Probe, 4, 399.0);
    assert_eq!(promising[3..7], [32.0, 40.0, 50.0, 62.0]);
    assert!(ends_with_first_batch_to_reach(&promising, 1200.0));
}

#[test]
fn another_stage_overruns_its_budget_only_when_it_is_near_the_goal() {
    let far = steps_after_batches(Sweeps, 4, 801.0);
    assert!(ends_with_first_batch_to_reach(&far, 400.0));
    let near = steps_after_batches(Sweeps, 4, 799.0);
    assert!(ends_with_first_batch_to_reach(&near, 1600.0));
}

#[test]
fn sweeps_solve_an_easy_problem_and_give_way_on_a_stiff_one() {
    let easy = run_auto(&separate_rows(3));
    assert_eq!(easy.status, Status::Solved);
    assert_eq!(easy.notes, ["steps: nsgs 1"]);

    let stiff = run_auto(&heavy_on_light(1e-4));
    assert_eq!(stiff.status, Status::Solved);
    assert!(
        stiff.notes[0].starts_with("steps: nsgs 17, ipm "),
        "{stiff:?}"
    );
}

#[test]
fn sweeps_that_diverge_give_way_to_the_next_stage() {
    // A sweep multiplies the error by 100 on the first two rows, and the solution is all ones.
    let delassus = SparseMatrix::from_rows(&[
        [1.0, 10.0, 0.0, 0.0],
        [10.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]);
    let free_velocities = vec![-11.0, -11.0, -1.0, -1.0];
    let blocks = vec![Block::Bilateral; 4];
    let problem = Problem::assembled(blocks, delassus.unwrap(), free_velocities).unwrap();
    let mut auto = Registry::standard().contender("auto").unwrap();
    let outcome = auto.run(&problem, &Settings::default()).unwrap();
    assert_eq!(outcome.run.status, Status::Solved);
    for impulse in outcome.impulses {
        assert!((impulse - 1.0).abs() < 1e-7, "{impulse}");
    }
}

/// A method that ends after its third step.
struct ThreeSteps;

impl Solve for ThreeSteps {
    fn advance(&mut self, _: u64) -> Progress {
        Progress::Ended {
            iterations: 3,
            stop: Stop::finished("it has no fourth step"),
        }
    }

    fn copy_impulses(&mut self, _: &mut [f64]) {}
}

#[test]
fn a_method_that_ends_within_a_batch_is_noted_with_the_steps_that_it_did() {
    let mut attempt = StageAttempt::new(Pivoting, Box::new(ThreeSteps), 400.0, 1.0);
    attempt.advance_one_batch(&separate_rows(4));
    assert!(!attempt.goes_on());
    assert_eq!(attempt.summary(), "lemke 3");
}
