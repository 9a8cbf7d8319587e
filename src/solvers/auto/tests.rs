//! `auto` against the rules that its file states.

use super::attempt::StageAttempt;
use super::cycle::AutoStage::{
    Admm, AdmmTrial, FirstSweeps, InteriorPoint, Newton, Pivoting, Polish, Sweeps,
};
use super::cycle::{Cycle, FactorizationCost};
use crate::problems::{Block, Fit, FrictionModel, Law, Problem, SparseMatrix};
use crate::solvers::linear::test_problems::TestTask;
use crate::solvers::{Progress, Registry, Run, Settings, Solve, Status, Stop};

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

fn cycle(number: u32) -> Cycle {
    Cycle {
        number,
        factorization: FactorizationCost::Flops(0.0),
    }
}

#[test]
fn what_is_known_of_a_factorisation_orders_a_cycle() {
    let held = TestTask::new(separate_rows(5), FrictionModel::COULOMB);
    let task = held.task();
    assert_eq!(Cycle::OF_FIRST_SWEEPS.stages(&task), [FirstSweeps]);
    let later = [InteriorPoint, Polish, Newton, Sweeps, Polish, Admm];
    assert_eq!(cycle(2).stages(&task), later);
    assert_eq!(cycle(1).stages(&task)[0], FirstSweeps);
    assert_eq!(cycle(1).stages(&task)[1..], later);
    let too_large = Cycle {
        number: 1,
        factorization: FactorizationCost::TooLarge,
    };
    assert_eq!(too_large.stages(&task), [Sweeps]);
}

#[test]
fn only_the_first_cycle_on_a_pyramid_pivots_and_later_ones_double_the_budgets() {
    let pyramid = FrictionModel::pyramid(Law::Coulomb, 4, Fit::Inner).unwrap();
    let held = TestTask::new(separate_rows(5), pyramid);
    let task = held.task();
    assert_eq!(
        cycle(1).stages(&task)[1..4],
        [InteriorPoint, Polish, Pivoting]
    );
    assert_eq!(cycle(1).budget(Pivoting, task.problem), 100.0);
    assert_eq!(cycle(1).budget(Admm, task.problem), 500.0);

    assert!(!cycle(2).stages(&task).contains(&Pivoting));
    assert_eq!(cycle(2).budget(Admm, task.problem), 1000.0);
    assert_eq!(cycle(2).budget(InteriorPoint, task.problem), 120.0);
}

#[test]
fn long_rows_give_admm_a_trial_and_the_first_sweeps_less_room() {
    let dense = SparseMatrix::from_rows(&vec![vec![1.0; 50]; 50]).unwrap();
    let long = Problem::assembled(vec![Block::Unilateral; 50], dense, vec![-1.0; 50]).unwrap();
    let rival_on = |problem: &Problem| {
        Cycle::OF_FIRST_SWEEPS
            .sweep_budget(FirstSweeps, 0, problem, false)
            .rival
    };
    assert_eq!(rival_on(&long), 100.0);
    assert_eq!(rival_on(&separate_rows(50)), 500.0);
    let held = TestTask::new(long, FrictionModel::COULOMB);
    assert_eq!(cycle(1).stages(&held.task())[0], AdmmTrial);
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
fn steps_after_batches(forecast: f64) -> Vec<f64> {
    let held = TestTask::new(separate_rows(4), FrictionModel::COULOMB);
    let counter = Box::new(StepCounter { steps: 0 });
    let mut attempt = StageAttempt::new(&held.task(), Admm, counter, 400.0, 1.0);
    let mut counts = Vec::new();
    loop {
        attempt.advance_one_batch();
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
fn a_stage_overruns_its_budget_only_when_it_is_near_the_goal() {
    let far = steps_after_batches(801.0);
    assert!(ends_with_first_batch_to_reach(&far, 400.0));
    let near = steps_after_batches(799.0);
    assert!(ends_with_first_batch_to_reach(&near, 1600.0));
}

#[test]
fn sweeps_solve_an_easy_problem_and_give_way_on_a_stiff_one() {
    let easy = run_auto(&separate_rows(3));
    assert_eq!(easy.status, Status::Solved);
    assert_eq!(easy.notes, ["steps: ansgs 1"]);

    let stiff = run_auto(&heavy_on_light(1e-4));
    assert_eq!(stiff.status, Status::Solved);
    assert!(
        stiff.notes[0].starts_with("steps: ansgs ") && stiff.notes[0].contains(", ipm "),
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

/// A method that ends with its third step.
struct ThreeSteps {
    left: u64,
}

impl Solve for ThreeSteps {
    fn advance(&mut self, iterations: u64) -> Progress {
        Progress::of_each(iterations, || {
            self.left -= 1;
            (self.left == 0).then(|| Stop::finished("it has no fourth step"))
        })
    }

    fn copy_impulses(&mut self, _: &mut [f64]) {}
}

#[test]
fn a_method_that_ends_within_a_batch_is_noted_with_the_steps_that_it_did() {
    let held = TestTask::new(separate_rows(4), FrictionModel::COULOMB);
    let method = Box::new(ThreeSteps { left: 3 });
    let mut attempt = StageAttempt::new(&held.task(), Pivoting, method, 400.0, 1.0);
    attempt.advance_one_batch();
    assert!(!attempt.goes_on());
    assert_eq!(attempt.record().steps, 3);
}
