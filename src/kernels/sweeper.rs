//! Projected Gauss-Seidel and Jacobi sweeps on the fastest layout that suits the problem.

use std::ops::Range;

use super::blockwise::BlockwiseSweeps;
use super::body::SweeperState;
use super::instructions::Instructions;
use super::order::{BlockSequence, SweepOrder};
use super::packed::PackedSweeps;
use super::pass::PassMode;
use super::schedule;
use super::update::Relaxation;
use crate::problems::{FrictionModel, Laws, Problem};

/// Body velocities are sums of increments. Recomputing them after this many sweeps keeps the
/// rounding errors of a long solve from adding up.
pub(crate) const REFRESH_PERIOD: u64 = 1024;

/// Which velocities a block's update reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scheme {
    /// The newest. The seed is that of [`SweepOrder::Random`].
    GaussSeidel { order: SweepOrder, seed: u64 },
    /// Those at the start of the sweep.
    Jacobi,
}

/// An iterate, and the sweeps of [`Relaxation::update`] that improve it.
pub(crate) struct Sweeper<'a> {
    problem: &'a Problem,
    laws: Laws,
    scheme: Scheme,
    engine: SweepEngine<'a>,
    sweeps_done: u64,
}

enum SweepEngine<'a> {
    Packed(PackedSweeps<'a>),
    Blockwise(BlockwiseEngine<'a>),
}

impl<'a> Sweeper<'a> {
    /// Starts from zero impulses.
    pub fn new(problem: &'a Problem, model: FrictionModel, scheme: Scheme) -> Self {
        let engine = match packed_sweeps(problem, scheme) {
            Some(packed) => SweepEngine::Packed(packed),
            None => SweepEngine::Blockwise(BlockwiseEngine::new(problem, scheme)),
        };
        Self {
            problem,
            laws: Laws::new(model),
            scheme,
            engine,
            sweeps_done: 0,
        }
    }

    /// Copies the impulses out, in the problem's row order.
    pub fn copy_impulses(&self, impulses: &mut [f64]) {
        match &self.engine {
            SweepEngine::Packed(packed) => packed.copy_impulses(impulses),
            SweepEngine::Blockwise(engine) => impulses.copy_from_slice(engine.sweeps.impulses()),
        }
    }

    /// Goes on from these impulses, which are in the problem's row order.
    pub fn set_impulses(&mut self, impulses: &[f64]) {
        match &mut self.engine {
            SweepEngine::Packed(packed) => packed.set_impulses(&self.laws, impulses),
            SweepEngine::Blockwise(engine) => engine.sweeps.set_impulses(impulses),
        }
    }

    /// Recomputes the bodies' velocities from the impulses.
    pub fn refresh(&mut self) {
        match &mut self.engine {
            SweepEngine::Packed(packed) => packed.refresh(&self.laws),
            SweepEngine::Blockwise(engine) => engine.sweeps.refresh(),
        }
    }

    /// The iterate in the sweeper's own layout, for a method that extrapolates it.
    pub fn state_mut(&mut self) -> SweeperState<'_> {
        match &mut self.engine {
            SweepEngine::Packed(packed) => packed.state_mut(),
            SweepEngine::Blockwise(engine) => engine.sweeps.state_mut(),
        }
    }

    /// Does `count` sweeps, each of which counts as one product with N. The iterates do not depend
    /// on how the sweeps are split over calls.
    pub fn sweep(&mut self, relaxation: Relaxation, count: u64) {
        self.problem.count_products(count);
        let end = self.sweeps_done + count;
        while self.sweeps_done < end {
            let next_refresh = (self.sweeps_done + 1).next_multiple_of(REFRESH_PERIOD);
            let pause = end.min(next_refresh);
            self.sweep_without_refresh(relaxation, self.sweeps_done..pause);
            self.sweeps_done = pause;
            if pause == next_refresh {
                self.refresh();
            }
        }
    }

    fn sweep_without_refresh(&mut self, relaxation: Relaxation, numbers: Range<u64>) {
        let laws = &self.laws;
        match &mut self.engine {
            SweepEngine::Packed(packed) => match self.scheme {
                Scheme::GaussSeidel { order, .. } => {
                    packed.sweep(laws, PassMode::GaussSeidel(relaxation), order, numbers);
                }
                Scheme::Jacobi => {
                    // Its stages are the colours, always taken forwards.
                    let order = SweepOrder::Colored;
                    packed.sweep(laws, PassMode::Jacobi(relaxation), order, numbers);
                }
            },
            SweepEngine::Blockwise(engine) => engine.sweep(self.problem, laws, relaxation, numbers),
        }
    }
}

/// `None` unless the bodies are rigid and every sweep can use the same stages.
fn packed_sweeps(problem: &Problem, scheme: Scheme) -> Option<PackedSweeps<'_>> {
    let system = problem.rigid_system()?;
    let stages = match scheme {
        // Jacobi's blocks write to their bodies too, so lanes and threads need the colours.
        Scheme::Jacobi => schedule::colored(problem),
        Scheme::GaussSeidel { order, .. } => match order {
            SweepOrder::Colored => schedule::colored(problem),
            SweepOrder::File | SweepOrder::Symmetric => schedule::file_order(system),
            SweepOrder::Random => return None,
        },
    };
    let instructions = Instructions::best();
    Some(PackedSweeps::new(problem, system, &stages, instructions))
}

/// The projected update, one block at a time.
struct BlockwiseEngine<'a> {
    sweeps: BlockwiseSweeps<'a>,
    scheme: BlockwiseScheme,
    /// η_i = 1/m_i.
    etas: Vec<f64>,
}

/// A [`Scheme`] with what it needs between sweeps.
enum BlockwiseScheme {
    GaussSeidel(BlockSequence),
    Jacobi { next_impulses: Vec<f64> },
}

impl<'a> BlockwiseEngine<'a> {
    fn new(problem: &'a Problem, scheme: Scheme) -> Self {
        let scheme = match scheme {
            Scheme::GaussSeidel { order, seed } => {
                BlockwiseScheme::GaussSeidel(BlockSequence::new(problem, order, seed))
            }
            Scheme::Jacobi => BlockwiseScheme::Jacobi {
                next_impulses: vec![0.0; problem.rows()],
            },
        };
        let scales = problem.block_scales();
        Self {
            sweeps: BlockwiseSweeps::new(problem),
            scheme,
            etas: scales.iter().map(|scale| 1.0 / scale).collect(),
        }
    }

    fn sweep(
        &mut self,
        problem: &Problem,
        laws: &Laws,
        relaxation: Relaxation,
        numbers: Range<u64>,
    ) {
        let blocks = problem.blocks();
        let etas = self.etas.as_slice();
        let update = |index: usize, impulse: [f64; 3], velocity: [f64; 3]| {
            let block = blocks[index];
            let mu = block.friction();
            relaxation.update(laws.of(block), impulse, velocity, mu, etas[index])
        };
        for number in numbers {
            match &mut self.scheme {
                BlockwiseScheme::GaussSeidel(sequence) => {
                    self.sweeps.gauss_seidel(sequence.of_sweep(number), update);
                }
                BlockwiseScheme::Jacobi { next_impulses } => {
                    self.sweeps.jacobi(next_impulses, update);
                }
            }
        }
    }
}
