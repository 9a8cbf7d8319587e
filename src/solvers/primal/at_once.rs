//! A whole primal solve in one call. Each island is set up, solved and dropped while it is in the
//! cache, by the method that suits its size.

use std::sync::Mutex;

use rayon::prelude::*;

use super::island::{IslandSolve, PrimalMethod};
use super::system::PrimalSystem;
use super::{RESTING_SHARE, is_worth_threads};
use crate::solvers::Task;

/// An island takes conjugate gradients if a factorisation costs more than this many products.
const COSTLY_FACTORIZATION_IN_PRODUCTS: f64 = 60.0;
/// An island is left as it is after this many steps of each method.
const MOST_NEWTON_STEPS: u64 = 200;
const MOST_CONJUGATE_STEPS: u64 = 2000;
/// The limits are looked at after this many steps, since most islands need fewer.
const STEPS_BETWEEN_LIMITS: u64 = 8;

/// The impulses, and the most steps that any island took by each method.
pub(in crate::solvers) struct PrimalAnswer {
    pub impulses: Vec<f64>,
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
        newton_steps: 0,
        conjugate_steps: 0,
    });
    let solve_and_add = |solve: &mut IslandSolve, island: usize| {
        solve_island(solve, &system, island, task);
        if let Ok(mut answer) = answer.lock() {
            answer.add(solve);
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
    let answer = answer.into_inner().ok()?;
    task.problem.count_factorizations(answer.newton_steps);
    task.problem
        .count_products(answer.newton_steps.max(answer.conjugate_steps));
    Some(answer)
}

impl PrimalAnswer {
    fn add(&mut self, solve: &IslandSolve) {
        solve.for_each_impulse(|row, impulse| self.impulses[row] = impulse);
        let most_steps = match solve.method {
            PrimalMethod::Newton => &mut self.newton_steps,
            PrimalMethod::ConjugateGradient => &mut self.conjugate_steps,
        };
        *most_steps = solve.steps.max(*most_steps);
    }
}

fn solve_island(
    solve: &mut IslandSolve,
    system: &PrimalSystem<'_>,
    island: usize,
    task: &Task<'_>,
) {
    solve.load(system, island);
    let (method, most_steps) =
        if solve.factorization_in_products() > COSTLY_FACTORIZATION_IN_PRODUCTS {
            (PrimalMethod::ConjugateGradient, MOST_CONJUGATE_STEPS)
        } else {
            (PrimalMethod::Newton, MOST_NEWTON_STEPS)
        };
    solve.start(system, island, method);
    let resting_error = RESTING_SHARE * task.settings.tolerance;
    let interruption = task.interruption();
    while solve.steps < most_steps && solve.needs_step(resting_error) {
        solve.step(interruption);
        if solve.steps.is_multiple_of(STEPS_BETWEEN_LIMITS) && interruption.is_due() {
            break;
        }
    }
}
