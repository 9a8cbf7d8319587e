//! A whole primal solve in one call. Each island is set up, solved and dropped while it is in the
//! cache, by the method that suits its size.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::island::{IslandSolve, PrimalMethod};
use super::system::PrimalSystem;
use super::{MOST_ENTRIES, RESTING_SHARE, is_worth_threads};
use crate::solvers::Task;

/// An island starts with conjugate gradients if a factorisation costs more than this many products.
const COSTLY_FACTORIZATION_IN_PRODUCTS: f64 = 60.0;
/// They get this many steps for each of those products, which is about what Newton would cost.
const CONJUGATE_STEPS_PER_PRODUCT: f64 = 1.0;
/// An island is left as it is after this many steps of Newton's method.
const MOST_NEWTON_STEPS: u64 = 200;
/// A costly one is left sooner. If it needs more it is nearly rigid, and other methods do better.
const MOST_COSTLY_NEWTON_STEPS: u64 = 15;
/// The limits are looked at after this many steps, since most islands need fewer.
const STEPS_BETWEEN_LIMITS: u64 = 8;
/// They are also looked at after this many islands, which take microseconds if they are small.
const ISLANDS_BETWEEN_LIMITS: usize = 16;

/// The impulses, and the most steps that any island took by each method.
pub(in crate::solvers) struct PrimalAnswer {
    pub impulses: Vec<f64>,
    /// Whether every island holds itself to be solved.
    pub is_complete: bool,
    pub newton_steps: u64,
    pub conjugate_steps: u64,
}

/// `None` if the problem has no primal form. Only the judge can say whether the answer is right.
pub(in crate::solvers) fn solve_at_once(task: &Task<'_>) -> Option<PrimalAnswer> {
    // Most problems are turned away here, before a reason is written for them.
    task.problem.compliance()?;
    let system = PrimalSystem::new(task).ok()?;
    let answer = Mutex::new(PrimalAnswer {
        impulses: vec![0.0; task.problem.rows()],
        is_complete: true,
        newton_steps: 0,
        conjugate_steps: 0,
    });
    let is_interrupted = AtomicBool::new(false);
    let solve_and_add = |solve: &mut IslandSolve, island: usize| {
        if island.is_multiple_of(ISLANDS_BETWEEN_LIMITS) && task.interruption().is_due() {
            is_interrupted.store(true, Ordering::Relaxed);
        }
        if is_interrupted.load(Ordering::Relaxed) {
            return;
        }
        let steps = solve_island(solve, &system, island, task);
        if let Ok(mut answer) = answer.lock() {
            answer.add(solve, steps);
            answer.is_complete &= solve.is_solved(RESTING_SHARE * task.settings.tolerance);
        }
    };
    let islands = 0..system.islands.count();
    if is_worth_threads(task) {
        islands
            .into_par_iter()
            .for_each_init(IslandSolve::default, solve_and_add);
    } else {
        let mut solve = IslandSolve::default();
        islands.for_each(|island| solve_and_add(&mut solve, island));
    }
    let mut answer = answer.into_inner().ok()?;
    answer.is_complete &= !is_interrupted.into_inner();
    task.problem.count_factorizations(answer.newton_steps);
    task.problem
        .count_products(answer.newton_steps + answer.conjugate_steps);
    Some(answer)
}

impl PrimalAnswer {
    fn add(&mut self, solve: &IslandSolve, steps: IslandSteps) {
        solve.for_each_impulse(|row, impulse| self.impulses[row] = impulse);
        self.newton_steps = self.newton_steps.max(steps.newton);
        self.conjugate_steps = self.conjugate_steps.max(steps.conjugate);
    }
}

#[derive(Clone, Copy, Default)]
struct IslandSteps {
    conjugate: u64,
    newton: u64,
}

fn solve_island(
    solve: &mut IslandSolve,
    system: &PrimalSystem<'_>,
    island: usize,
    task: &Task<'_>,
) -> IslandSteps {
    solve.load(system, island);
    let mut steps = IslandSteps::default();
    let factorization = solve.factorization_in_products();
    if factorization <= COSTLY_FACTORIZATION_IN_PRODUCTS {
        solve.start(system, island, PrimalMethod::Newton);
        steps.newton = take_steps(solve, MOST_NEWTON_STEPS, task);
        return steps;
    }
    solve.start(system, island, PrimalMethod::ConjugateGradient);
    steps.conjugate = take_steps(
        solve,
        (CONJUGATE_STEPS_PER_PRODUCT * factorization) as u64,
        task,
    );
    let is_unsolved = solve.needs_step(RESTING_SHARE * task.settings.tolerance);
    if is_unsolved && solve.hessian_entries() <= MOST_ENTRIES && !task.interruption().is_due() {
        solve.choose(PrimalMethod::Newton);
        steps.newton = take_steps(solve, MOST_COSTLY_NEWTON_STEPS, task);
    }
    steps
}

/// Goes on until the island rests or a limit is met, and returns its steps.
fn take_steps(solve: &mut IslandSolve, most_steps: u64, task: &Task<'_>) -> u64 {
    let resting_error = RESTING_SHARE * task.settings.tolerance;
    let interruption = task.interruption();
    while solve.steps < most_steps && solve.needs_step(resting_error) {
        solve.step(interruption);
        if solve.steps.is_multiple_of(STEPS_BETWEEN_LIMITS) && interruption.is_due() {
            break;
        }
    }
    solve.steps
}
