//! Sweeps that solve each block exactly, on the fastest layout that suits the problem.

use std::collections::BTreeMap;
use std::ops::Range;

use super::local_problem::{LocalBlock, LocalProblem};
use super::local_solver::{LocalMethod, LocalSolver};
use super::sets::{LocalSetBlock, LocalSetProblem};
use super::sphere;
use crate::common::Interruption;
use crate::kernels::{
    BlockSequence, BlockwiseSweeps, ClosedFormSweeps, LocalUpdate, REFRESH_PERIOD, SweeperState,
    between_refreshes,
};
use crate::problems::{BlockVector, FrictionModel, Laws, PaddedLaw, Problem, SetConstraint};
use crate::solvers::projected::SeededOrder;

/// Fewer blocks fill no lanes, and would not repay their packing.
const FEWEST_BLOCKS_FOR_LANES: usize = 16;

/// An iterate, and the exact sweeps that improve it.
pub(in crate::solvers) struct ExactSweeper<'a> {
    problem: &'a Problem,
    engine: ExactEngine<'a>,
    sweeps_done: u64,
}

enum ExactEngine<'a> {
    Lanes(Box<ClosedFormSweeps<'a>>),
    Blockwise(Box<LocalSweeps<'a>>),
}

/// One block at a time, by a local method.
struct LocalSweeps<'a> {
    laws: Laws,
    sweeps: BlockwiseSweeps<'a>,
    sequence: BlockSequence,
    update: ExactUpdate,
    interruption: Option<Interruption<'a>>,
}

impl<'a> ExactSweeper<'a> {
    /// Starts from zero impulses. Spheres' closed form runs on SIMD lanes if the bodies are rigid.
    pub(super) fn new(
        problem: &'a Problem,
        model: FrictionModel,
        order: SeededOrder,
        method: LocalMethod,
    ) -> Self {
        let on_lanes = match method {
            LocalMethod::Sphere if problem.blocks().len() < FEWEST_BLOCKS_FOR_LANES => None,
            LocalMethod::Sphere => ClosedFormSweeps::new(problem, model, order.order),
            LocalMethod::Newton | LocalMethod::Lemke | LocalMethod::Qp => None,
        };
        let engine = match on_lanes {
            Some(sweeps) => ExactEngine::Lanes(Box::new(sweeps)),
            None => {
                let sweeps = LocalSweeps::new(problem, model, order, method);
                ExactEngine::Blockwise(Box::new(sweeps))
            }
        };
        Self {
            problem,
            engine,
            sweeps_done: 0,
        }
    }

    /// With the closed form if every block allows it, and otherwise with the local Newton method.
    pub fn quickest(problem: &'a Problem, model: FrictionModel, order: SeededOrder) -> Self {
        let mut sweeper = Self::new(problem, model, order, LocalMethod::Sphere);
        if sweeper.first_block_unlike_a_sphere().is_some()
            && let ExactEngine::Blockwise(local) = &mut sweeper.engine
        {
            local.update.local_solver.method = LocalMethod::Newton;
        }
        sweeper
    }

    pub(super) fn first_block_unlike_a_sphere(&self) -> Option<usize> {
        let ExactEngine::Blockwise(local) = &self.engine else {
            return None;
        };
        let blocks = &local.update.blocks;
        blocks.iter().position(|block| !sphere::applies(block))
    }

    /// Whether it runs on SIMD lanes, where a sweep takes about a quarter of the time.
    pub fn is_on_lanes(&self) -> bool {
        matches!(self.engine, ExactEngine::Lanes(_))
    }

    /// Copies the impulses out, in the problem's row order.
    pub fn copy_impulses(&self, impulses: &mut [f64]) {
        match &self.engine {
            ExactEngine::Lanes(sweeps) => sweeps.copy_impulses(impulses),
            ExactEngine::Blockwise(local) => impulses.copy_from_slice(local.sweeps.impulses()),
        }
    }

    /// Goes on from these impulses, which are in the problem's row order.
    pub fn set_impulses(&mut self, impulses: &[f64]) {
        match &mut self.engine {
            ExactEngine::Lanes(sweeps) => sweeps.set_impulses(impulses),
            ExactEngine::Blockwise(local) => local.sweeps.set_impulses(impulses),
        }
    }

    /// The iterate in the sweeper's own layout, for a method that extrapolates it.
    pub fn state_mut(&mut self) -> SweeperState<'_> {
        match &mut self.engine {
            ExactEngine::Lanes(sweeps) => sweeps.state_mut(),
            ExactEngine::Blockwise(local) => local.sweeps.state_mut(),
        }
    }

    /// The diagonal of N, laid out as the impulses of [`Self::state_mut`] are. The block's m_i
    /// stands in for an entry that is not positive.
    pub fn diagonal(&self) -> Vec<f64> {
        let local = match &self.engine {
            ExactEngine::Lanes(sweeps) => return sweeps.diagonal(),
            ExactEngine::Blockwise(local) => local,
        };
        // The rows of friction sets have their own entries already.
        let mut diagonal = self.problem.row_scales();
        for (part, block) in self.problem.block_parts().zip(&local.update.blocks) {
            for (place, row) in part.rows.enumerate() {
                if !part.block.has_friction_sets() && block.matrix[place][place] > 0.0 {
                    diagonal[row] *= block.matrix[place][place];
                }
            }
        }
        diagonal
    }

    /// Recomputes the bodies' velocities from the impulses.
    pub fn refresh(&mut self) {
        match &mut self.engine {
            ExactEngine::Lanes(sweeps) => sweeps.refresh(),
            ExactEngine::Blockwise(local) => local.sweeps.refresh(),
        }
    }

    /// Does `count` sweeps, each of which counts as one product with N.
    pub fn sweep(&mut self, count: u64) {
        self.problem.count_products(count);
        for numbers in between_refreshes(self.sweeps_done..self.sweeps_done + count) {
            self.sweeps_done = numbers.end;
            match &mut self.engine {
                ExactEngine::Lanes(sweeps) => sweeps.sweep(numbers),
                ExactEngine::Blockwise(local) => local.sweep(numbers),
            }
            if self.sweeps_done.is_multiple_of(REFRESH_PERIOD) {
                self.refresh();
            }
        }
    }

    /// From now on a sweep off the lanes is cut short when the interruption is due.
    pub(super) fn heed(&mut self, interruption: Interruption<'a>) {
        if let ExactEngine::Blockwise(local) = &mut self.engine {
            local.interruption = Some(interruption);
        }
    }

    /// What a reader of the result should know about failures of the local method.
    pub fn note(&self) -> Option<String> {
        match &self.engine {
            ExactEngine::Lanes(_) => None,
            ExactEngine::Blockwise(local) => local.update.local_solver.note(),
        }
    }
}

impl<'a> LocalSweeps<'a> {
    fn new(
        problem: &'a Problem,
        model: FrictionModel,
        order: SeededOrder,
        method: LocalMethod,
    ) -> Self {
        let sweeps = BlockwiseSweeps::new(problem);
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
        Self {
            laws: Laws::new(model),
            interruption: None,
            sweeps,
            sequence: BlockSequence::new(problem, order.order, order.seed),
            update: ExactUpdate {
                blocks,
                set_blocks,
                local_solver: LocalSolver::new(method, problem.blocks().len()),
            },
        }
    }

    fn sweep(&mut self, numbers: Range<u64>) {
        for number in numbers {
            let indices = self.sequence.of_sweep(number);
            if let Some(interruption) = self.interruption {
                let in_time = indices.take_while(|_| !interruption.is_due());
                self.sweeps
                    .gauss_seidel(&self.laws, in_time, &mut self.update);
            } else {
                self.sweeps
                    .gauss_seidel(&self.laws, indices, &mut self.update);
            }
        }
    }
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
