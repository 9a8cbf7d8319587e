//! The order in which a Gauss-Seidel sweep visits the blocks.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::schedule;
use crate::common::named_enum;
use crate::problems::Problem;
use crate::problems::operator::rigid::RigidSystem;

named_enum! {
    /// The values of the option `order`.
    pub(crate) enum SweepOrder {
        /// The problem's own order.
        File = "file",
        /// As `File`, but every other sweep runs backwards.
        Symmetric = "symmetric",
        /// A new permutation for each sweep.
        Random = "random",
        /// Colour by colour, where blocks of one colour do not affect each other.
        Colored = "colored",
    }
}

impl SweepOrder {
    /// Each block's stage; `None` if the stages would differ from sweep to sweep.
    pub(super) fn stages(self, problem: &Problem, system: &RigidSystem) -> Option<Vec<u32>> {
        match self {
            Self::Colored => Some(schedule::colored(problem)),
            Self::File | Self::Symmetric => Some(schedule::file_order(system)),
            Self::Random => None,
        }
    }

    /// The direction of the sweep with this number, counted from 0.
    pub(super) fn direction(self, number: u64) -> SweepDirection {
        if self == Self::Symmetric && number % 2 == 1 {
            SweepDirection::Backward
        } else {
            SweepDirection::Forward
        }
    }
}

/// The end from which a sweep works through its lists.
#[derive(Clone, Copy)]
pub(super) enum SweepDirection {
    Forward,
    Backward,
}

impl SweepDirection {
    /// The item that comes after `step` others.
    #[inline(always)]
    pub fn pick<T>(self, items: &[T], step: usize) -> &T {
        let index = match self {
            Self::Forward => step,
            Self::Backward => items.len() - 1 - step,
        };
        &items[index]
    }
}

/// An order as a list of blocks, for sweeps that take one at a time.
pub(crate) struct BlockSequence {
    order: SweepOrder,
    blocks: Vec<u32>,
    random: Pcg64Mcg,
}

impl BlockSequence {
    /// Only [`SweepOrder::Random`] uses the seed.
    pub fn new(problem: &Problem, order: SweepOrder, seed: u64) -> Self {
        let blocks = match order {
            SweepOrder::Colored => schedule::sequence(&schedule::colored(problem)),
            SweepOrder::File | SweepOrder::Symmetric | SweepOrder::Random => {
                (0..problem.blocks().len() as u32).collect()
            }
        };
        Self {
            order,
            blocks,
            random: Pcg64Mcg::seed_from_u64(seed),
        }
    }

    /// The blocks of the next sweep, which has this number, counted from 0.
    pub fn of_sweep(&mut self, number: u64) -> impl Iterator<Item = usize> + '_ {
        if self.order == SweepOrder::Random {
            self.blocks.shuffle(&mut self.random);
        }
        let blocks = self.blocks.as_slice();
        let direction = self.order.direction(number);
        (0..blocks.len()).map(move |step| *direction.pick(blocks, step) as usize)
    }
}
