//! `nsgs`: nonsmooth block Gauss-Seidel, from Renouf & Acary (2006), "Comparison and coupling of
//! algorithms", §4.
//!
//! A sweep takes the blocks in turn. With all the others held still, block i has the small problem
//!
//! ```text
//! u_i = N_ii γ_i + q_i,     q_i = r_i + Σ_{j≠i} N_ij γ_j,     K ∋ γ_i ⊥ û_i ∈ K*,
//! ```
//!
//! which is solved exactly, where `pgs` would take one projected step towards its solution.
//! `local_problem` states it and `local_solver` solves it, by `newton`, `sphere`, `qp` or Lemke's
//! method, with `slip` in reserve.

mod local_problem;
mod local_solver;
mod newton;
mod qp;
mod slip;
mod sphere;

use local_problem::{LocalBlock, LocalProblem};
use local_solver::{LocalMethod, LocalSolver};

use super::lemke::read_pyramid;
use super::projected::{SeededOrder, gauss_seidel_advice, read_order};
use super::{Details, Method, Options, Progress, Solve, Solver, Started, Status, Stop, Task};
use crate::common::Result;
use crate::kernels::{BlockSequence, BlockwiseSweeps, REFRESH_PERIOD, SweepOrder};
use crate::problems::{FrictionModel, Laws, Problem};

pub(super) fn method() -> Method {
    let summary = "Block Gauss-Seidel with an exact solve of each contact (Renouf & Acary 2006)";
    // Each of the paper's local solvers, and Newton's also on the pyramid of the last two.
    let lineup = [
        "nsgs",
        "nsgs:local=sphere",
        "nsgs:local=lemke",
        "nsgs:local=qp",
        "nsgs:facets=8",
    ];
    Method::new("nsgs", summary, build)
        .with_lineup(&lineup)
        .without_device()
        .with_advice(gauss_seidel_advice)
        .with_advice_rank(2)
}

fn build(options: &mut Options) -> Result<Box<dyn Solver>> {
    let local_method = options.variant("local", "the solver of one contact")?;
    match local_method {
        LocalMethod::Newton | LocalMethod::Sphere => options.model(FrictionModel::COULOMB)?,
        LocalMethod::Lemke | LocalMethod::Qp => read_pyramid(options)?,
    };
    let order = read_order(options)?;
    Ok(Box::new(NsgsSolver {
        local_method,
        order,
    }))
}

/// The sweeps in file order, with the quickest local solver that suits every block.
pub(super) fn sweeping<'a>(task: &Task<'a>, guess: Option<&[f64]>) -> Started<'a> {
    let options = NsgsSolver {
        local_method: LocalMethod::Newton,
        order: SeededOrder {
            order: SweepOrder::File,
            seed: 0,
        },
    };
    let mut solve = NsgsSolve::new(task, guess, &options);
    if solve.first_block_unlike_a_sphere().is_none() {
        solve.local_solver.method = LocalMethod::Sphere;
    }
    Started::Stepwise(Box::new(solve))
}

/// `nsgs` with its options.
struct NsgsSolver {
    local_method: LocalMethod,
    order: SeededOrder,
}

impl Solver for NsgsSolver {
    fn iteration(&self) -> &str {
        "sweep"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let solve = NsgsSolve::new(task, task.guess, self);
        if self.local_method == LocalMethod::Sphere
            && let Some(index) = solve.first_block_unlike_a_sphere()
        {
            let reason = format!(
                "block {index} is not diagonal with equal tangents, as local=sphere needs; \
                 use local=newton"
            );
            return Err(Stop::new(Status::Unsupported, reason));
        }
        Ok(Started::Stepwise(Box::new(solve)))
    }
}

struct NsgsSolve<'a> {
    problem: &'a Problem,
    laws: Laws,
    /// One for each block of the problem.
    blocks: Vec<LocalBlock>,
    sweeps: BlockwiseSweeps<'a>,
    sequence: BlockSequence,
    local_solver: LocalSolver,
    sweeps_done: u64,
}

impl<'a> NsgsSolve<'a> {
    fn new(task: &Task<'a>, guess: Option<&[f64]>, options: &NsgsSolver) -> Self {
        let problem = task.problem;
        let mut sweeps = BlockwiseSweeps::new(problem);
        if let Some(guess) = guess {
            sweeps.set_impulses(guess);
        }
        let mut blocks = Vec::with_capacity(problem.blocks().len());
        for (index, part) in problem.block_parts().enumerate() {
            let diagonal_block = sweeps.diagonal_block(index);
            blocks.push(LocalBlock::new(part.block, diagonal_block, part.scale));
        }
        let SeededOrder { order, seed } = options.order;
        Self {
            problem,
            laws: Laws::new(task.model),
            blocks,
            sweeps,
            sequence: BlockSequence::new(problem, order, seed),
            local_solver: LocalSolver::new(options.local_method, problem.blocks().len()),
            sweeps_done: 0,
        }
    }

    fn first_block_unlike_a_sphere(&self) -> Option<usize> {
        self.blocks.iter().position(|block| !sphere::applies(block))
    }

    /// Solves each block in turn.
    fn sweep(&mut self) {
        let indices = self.sequence.of_sweep(self.sweeps_done);
        let solve_block = |index: usize, impulse: [f64; 3], velocity: [f64; 3]| {
            let local = LocalProblem::new(&self.blocks[index], &self.laws, impulse, velocity);
            self.local_solver.solve(index, &local, &self.laws)
        };
        self.sweeps.gauss_seidel(indices, solve_block);
        self.sweeps_done += 1;
    }
}

impl Solve for NsgsSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        for _ in 0..iterations {
            self.sweep();
            if self.sweeps_done.is_multiple_of(REFRESH_PERIOD) {
                self.sweeps.refresh();
            }
        }
        self.problem.count_products(iterations);
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(self.sweeps.impulses());
    }

    fn describe(&self, details: &mut Details) {
        details.notes.extend(self.local_solver.note());
    }
}

#[cfg(test)]
mod tests;
