//! Projected Gauss-Seidel and Jacobi sweeps on the fastest layout that suits the problem.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::blockwise::{BlockwiseSweeps, LocalUpdate};
use super::body::SweeperState;
use super::instructions::Instructions;
use super::order::{BlockSequence, SweepOrder};
use super::packed::PackedSweeps;
use super::pass::PassMode;
use super::schedule;
use super::shuffled::ShuffledSweeps;
use super::update::Relaxation;
use crate::problems::{BlockVector, FrictionModel, Laws, PaddedLaw, Problem, SetConstraint};

/// Body velocities are sums of increments. Recomputing them after this many sweeps keeps the
/// rounding errors of a long solve from adding up.
pub(crate) const REFRESH_PERIOD: u64 = 1024;

/// In a random order, fewer blocks make stages too small to repay their packing.
const FEWEST_BLOCKS_TO_SHUFFLE_ON_LANES: usize = 256;

/// The numbers of some sweeps, cut at each multiple of [`REFRESH_PERIOD`].
pub(crate) fn between_refreshes(mut numbers: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    std::iter::from_fn(move || {
        let next_refresh = (numbers.start + 1).next_multiple_of(REFRESH_PERIOD);
        let stretch = numbers.start..numbers.end.min(next_refresh);
        numbers.start = stretch.end;
        (!stretch.is_empty()).then_some(stretch)
    })
}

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
    Shuffled(Box<ShuffledSweeps<'a>>),
    Blockwise(BlockwiseEngine<'a>),
}

impl<'a> Sweeper<'a> {
    /// Starts from zero impulses.
    pub fn new(problem: &'a Problem, model: FrictionModel, scheme: Scheme) -> Self {
        let engine = engine_on_lanes(problem, scheme)
            .unwrap_or_else(|| SweepEngine::Blockwise(BlockwiseEngine::new(problem, scheme)));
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
            SweepEngine::Shuffled(shuffled) => impulses.copy_from_slice(shuffled.impulses()),
            SweepEngine::Blockwise(engine) => impulses.copy_from_slice(engine.sweeps.impulses()),
        }
    }

    /// Goes on from these impulses, which are in the problem's row order.
    pub fn set_impulses(&mut self, impulses: &[f64]) {
        match &mut self.engine {
            SweepEngine::Packed(packed) => packed.set_impulses(&self.laws, impulses),
            SweepEngine::Shuffled(shuffled) => shuffled.set_impulses(&self.laws, impulses),
            SweepEngine::Blockwise(engine) => engine.sweeps.set_impulses(impulses),
        }
    }

    /// Recomputes the bodies' velocities from the impulses.
    pub fn refresh(&mut self) {
        match &mut self.engine {
            SweepEngine::Packed(packed) => packed.refresh(&self.laws),
            SweepEngine::Shuffled(shuffled) => shuffled.refresh(&self.laws),
            SweepEngine::Blockwise(engine) => engine.sweeps.refresh(),
        }
    }

    /// For each row, the inverse of the step length that it has for ω = 1.
    pub fn step_scales(&self) -> Vec<f64> {
        let mut scales = self.problem.row_scales();
        for part in self
            .problem
            .block_parts()
            .filter(|part| part.block.is_plain())
        {
            scales[part.rows].fill(self.problem.step_scales()[part.index]);
        }
        if let SweepEngine::Blockwise(engine) = &self.engine {
            for part in self.problem.set_contacts() {
                let shortening = engine.etas[part.index] * part.scale;
                for scale in &mut scales[part.rows] {
                    *scale /= shortening;
                }
            }
        }
        scales
    }

    /// The iterate in the sweeper's own layout, for a method that extrapolates it.
    pub fn state_mut(&mut self) -> SweeperState<'_> {
        match &mut self.engine {
            SweepEngine::Packed(packed) => packed.state_mut(),
            SweepEngine::Shuffled(shuffled) => shuffled.state_mut(),
            SweepEngine::Blockwise(engine) => engine.sweeps.state_mut(),
        }
    }

    /// Does `count` sweeps, each of which counts as one product with N. The iterates do not depend
    /// on how the sweeps are split over calls.
    pub fn sweep(&mut self, relaxation: Relaxation, count: u64) {
        self.problem.count_products(count);
        for numbers in between_refreshes(self.sweeps_done..self.sweeps_done + count) {
            self.sweeps_done = numbers.end;
            self.sweep_without_refresh(relaxation, numbers);
            if self.sweeps_done.is_multiple_of(REFRESH_PERIOD) {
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
            SweepEngine::Shuffled(shuffled) => {
                for _ in numbers {
                    shuffled.sweep(laws, PassMode::GaussSeidel(relaxation));
                }
            }
            SweepEngine::Blockwise(engine) => engine.sweep(laws, relaxation, numbers),
        }
    }
}

/// `None` unless the bodies are rigid and no contact has friction sets.
fn engine_on_lanes(problem: &Problem, scheme: Scheme) -> Option<SweepEngine<'_>> {
    let system = problem.rigid_system()?;
    if problem.set_contacts().next().is_some() {
        return None;
    }
    let instructions = Instructions::best();
    let stages = match scheme {
        // Jacobi's blocks write to their bodies too, so lanes and threads need the colours.
        Scheme::Jacobi => schedule::colored(problem),
        Scheme::GaussSeidel { order, seed } => match order.stages(problem, system) {
            Some(stages) => stages,
            None if problem.blocks().len() < FEWEST_BLOCKS_TO_SHUFFLE_ON_LANES => return None,
            None => {
                let shuffled = ShuffledSweeps::new(problem, system, seed, instructions);
                return Some(SweepEngine::Shuffled(Box::new(shuffled)));
            }
        },
    };
    let packed = PackedSweeps::new(problem, system, &stages, instructions);
    Some(SweepEngine::Packed(packed))
}

/// The projected update, one block at a time.
struct BlockwiseEngine<'a> {
    sweeps: BlockwiseSweeps<'a>,
    scheme: BlockwiseScheme,
    /// η_i = 1/m_i, or less for a soft contact or one with friction sets.
    etas: Vec<f64>,
}

/// A [`Scheme`] with what it needs between sweeps.
enum BlockwiseScheme {
    GaussSeidel(BlockSequence),
    Jacobi { next_impulses: Vec<f64> },
}

impl<'a> BlockwiseEngine<'a> {
    fn new(problem: &'a Problem, scheme: Scheme) -> Self {
        let sweeps = BlockwiseSweeps::new(problem);
        let scales = problem.step_scales();
        let mut etas: Vec<f64> = scales.iter().map(|scale| 1.0 / scale).collect();
        let scheme = match scheme {
            Scheme::GaussSeidel { order, seed } => {
                // Sliding and rolling are so strongly coupled that a step of 1/m_i can overshoot
                // twofold, and never converge. Jacobi's small ω allows for such coupling already.
                for part in problem.set_contacts() {
                    let stretch = &part.set_contact().balanced.stretch;
                    let bound = eigenvalue_bound(&sweeps.diagonal_block(part.index), stretch);
                    etas[part.index] = 1.0 / bound.max(part.scale);
                }
                BlockwiseScheme::GaussSeidel(BlockSequence::new(problem, order, seed))
            }
            Scheme::Jacobi => BlockwiseScheme::Jacobi {
                next_impulses: vec![0.0; problem.rows()],
            },
        };
        Self {
            sweeps,
            scheme,
            etas,
        }
    }

    fn sweep(&mut self, laws: &Laws, relaxation: Relaxation, numbers: Range<u64>) {
        let update = &mut ProjectedUpdate {
            relaxation,
            etas: &self.etas,
        };
        for number in numbers {
            match &mut self.scheme {
                BlockwiseScheme::GaussSeidel(sequence) => {
                    self.sweeps
                        .gauss_seidel(laws, sequence.of_sweep(number), update);
                }
                BlockwiseScheme::Jacobi { next_impulses } => {
                    self.sweeps.jacobi(laws, next_impulses, update);
                }
            }
        }
    }
}

/// Gershgorin's bound on the eigenvalues of SN_iiS: the largest sum of a row's magnitudes.
fn eigenvalue_bound(diagonal_block: &DMatrix<f64>, stretch: &[f64]) -> f64 {
    let stretch = DVector::from_column_slice(stretch);
    let row_sums = (diagonal_block.abs() * &stretch).component_mul(&stretch);
    row_sums.max()
}

/// [`Relaxation::update`] with each block's η.
pub(super) struct ProjectedUpdate<'a> {
    pub relaxation: Relaxation,
    pub etas: &'a [f64],
}

impl LocalUpdate for ProjectedUpdate<'_> {
    #[inline(always)]
    fn padded(
        &mut self,
        block: usize,
        law: PaddedLaw<'_>,
        impulse: [f64; 3],
        velocity: [f64; 3],
    ) -> [f64; 3] {
        self.relaxation
            .update(law.law, impulse, velocity, law.mu, self.etas[block])
    }

    fn sets(
        &mut self,
        block: usize,
        constraint: SetConstraint<'_>,
        impulse: &[f64],
        velocity: &[f64],
    ) -> BlockVector {
        self.relaxation
            .update_sets(constraint, impulse, velocity, self.etas[block])
    }
}
