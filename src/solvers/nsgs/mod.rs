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
//!
//! | File | Holds |
//! |---|---|
//! | `local_problem` | one block's problem |
//! | `local_solver` | its solve by the method that `local=` names, and what follows a failure |
//! | `newton`, `sphere`, `qp` | three of those methods; the fourth is the pivoting of `lemke` |
//! | `sets` | the problem of a contact with friction sets, and Newton's method on it |
//! | `slip` | a search over the slip angle, for where a method fails on the cone or in the plane |

mod local_problem;
mod local_solver;
mod newton;
mod qp;
mod sets;
mod slip;
mod sphere;

use std::collections::BTreeMap;

use local_problem::{LocalBlock, LocalProblem};
use local_solver::{LocalMethod, LocalSolver};
use sets::{LocalSetBlock, LocalSetProblem};

use super::lemke::read_pyramid;
use super::projected::{SeededOrder, read_order};
use super::{
    Advice, Details, Method, Options, ProblemProperties, Progress, Solve, Solver, Started, Status,
    Stop, Task,
};
use crate::common::Result;
use crate::kernels::{BlockSequence, BlockwiseSweeps, LocalUpdate, REFRESH_PERIOD, SweepOrder};
use crate::problems::{BlockVector, FrictionModel, Laws, PaddedLaw, Problem, SetConstraint};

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
        .with_advice(advice)
        .with_advice_rank(2)
}

fn advice(problem: &ProblemProperties) -> Option<Advice> {
    let advice = Advice::suits("the problem is well conditioned")
        .unless_indefinite(problem)
        .unless_ill_conditioned(problem);
    Some(advice)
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
        if self.local_method != LocalMethod::Newton
            && let Some(contact) = task.problem.set_contacts().next()
        {
            let method = format!("local={}", self.local_method);
            return Err(Stop::unsupported_block(&contact, &method, "local=newton"));
        }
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

pub(super) struct NsgsSolve<'a> {
    problem: &'a Problem,
    laws: Laws,
    sweeps: BlockwiseSweeps<'a>,
    sequence: BlockSequence,
    update: ExactUpdate,
    sweeps_done: u64,
}

/// Solves each block's own problem.
struct ExactUpdate {
    /// One for each block of the problem. That of a contact with friction sets is not used.
    blocks: Vec<LocalBlock>,
    /// The contacts with friction sets, by their index.
    set_blocks: BTreeMap<usize, LocalSetBlock>,
    local_solver: LocalSolver,
}

impl LocalUpdate for ExactUpdate {
    #[inline(always)]
    fn padded(
        &mut self,
        block: usize,
        law: PaddedLaw<'_>,
        impulse: [f64; 3],
        velocity: [f64; 3],
    ) -> [f64; 3] {
        let local = LocalProblem::new(&self.blocks[block], law.law, impulse, velocity);
        self.local_solver.solve(block, &local)
    }

    fn sets(
        &mut self,
        block: usize,
        constraint: SetConstraint<'_>,
        impulse: &[f64],
        velocity: &[f64],
    ) -> BlockVector {
        let local = LocalSetProblem::new(&self.set_blocks[&block], constraint, impulse, velocity);
        self.local_solver.solve_sets(&local)
    }
}

impl<'a> NsgsSolve<'a> {
    fn new(task: &Task<'a>, guess: Option<&[f64]>, options: &NsgsSolver) -> Self {
        let problem = task.problem;
        let mut sweeps = BlockwiseSweeps::new(problem);
        if let Some(guess) = guess {
            sweeps.set_impulses(guess);
        }
        let mut blocks = Vec::with_capacity(problem.blocks().len());
        for part in problem.block_parts() {
            let diagonal_block = sweeps.padded_diagonal_block(part.index);
            blocks.push(LocalBlock::new(part.block, diagonal_block, part.scale));
        }
        let mut set_blocks = BTreeMap::new();
        for part in problem.set_contacts() {
            let diagonal_block = sweeps.diagonal_block(part.index);
            set_blocks.insert(part.index, LocalSetBlock::new(&part, &diagonal_block));
        }
        let SeededOrder { order, seed } = options.order;
        Self {
            problem,
            laws: Laws::new(task.model),
            sweeps,
            sequence: BlockSequence::new(problem, order, seed),
            update: ExactUpdate {
                blocks,
                set_blocks,
                local_solver: LocalSolver::new(options.local_method, problem.blocks().len()),
            },
            sweeps_done: 0,
        }
    }

    /// Sweeps in file order, with the closed form for spheres if every block allows it, and
    /// otherwise with the local Newton method.
    pub fn with_quickest_local_method(task: &Task<'a>, guess: Option<&[f64]>) -> Self {
        let options = NsgsSolver {
            local_method: LocalMethod::Newton,
            order: SeededOrder {
                order: SweepOrder::File,
                seed: 0,
            },
        };
        let mut solve = Self::new(task, guess, &options);
        if solve.first_block_unlike_a_sphere().is_none() {
            solve.update.local_solver.method = LocalMethod::Sphere;
        }
        solve
    }

    fn first_block_unlike_a_sphere(&self) -> Option<usize> {
        self.update
            .blocks
            .iter()
            .position(|block| !sphere::applies(block))
    }

    /// Solves each block in turn.
    fn sweep(&mut self) {
        let indices = self.sequence.of_sweep(self.sweeps_done);
        self.sweeps
            .gauss_seidel(&self.laws, indices, &mut self.update);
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
        details.notes.extend(self.update.local_solver.note());
    }
}

#[cfg(test)]
mod tests;
