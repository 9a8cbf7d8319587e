//! The order in which a Gauss-Seidel sweep visits the blocks.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::schedule;
use crate::common::named_enum;
use crate::problems::Problem;

named_enum! {
    pub(crate) enum Order {
        File = "file",
        /// Every other sweep runs backwards.
        Symmetric = "symmetric",
        /// A new permutation for each sweep.
        Random = "random",
        Colored = "colored",
    }
}

/// An order as a list of blocks, for sweeps that take one at a time.
pub(crate) struct Itinerary {
    order: Order,
    blocks: Vec<u32>,
    shuffler: Pcg64Mcg,
}

impl Itinerary {
    pub fn new(problem: &Problem, order: Order, seed: u64) -> Self {
        let blocks = match order {
            Order::Colored => schedule::sequence(&schedule::colored(problem)),
            _ => (0..problem.blocks().len() as u32).collect(),
        };
        Self {
            order,
            blocks,
            shuffler: Pcg64Mcg::seed_from_u64(seed),
        }
    }

    /// The blocks of the sweep with this number, counted from 0.
    pub fn of_sweep(&mut self, number: u64) -> impl Iterator<Item = usize> + '_ {
        if self.order == Order::Random {
            self.blocks.shuffle(&mut self.shuffler);
        }
        let (blocks, backwards) = (
            &self.blocks,
            self.order == Order::Symmetric && number % 2 == 1,
        );
        (0..blocks.len()).map(move |index| {
            blocks[if backwards {
                blocks.len() - 1 - index
            } else {
                index
            }] as usize
        })
    }
}
