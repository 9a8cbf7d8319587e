//! Every kind of block as four numbers for each row, which is how HDF5 files and a program's
//! arrays hold them.

use crate::common::{Result, ensure};
use crate::problems::{Block, BlockList, Bounds, Problem};

/// A row whose `set` is 0 starts a block. If rows of friction follow, it is a contact's normal row.
#[derive(Default)]
pub(crate) struct RowLaws {
    /// The bounds of γ: 0 and ∞ on a normal row, and none on a row of friction.
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
    /// The row's friction set, counted from 1 within its contact.
    pub set: Vec<usize>,
    /// μ_j on a row of friction, and otherwise 0.
    pub mu: Vec<f64>,
}

impl RowLaws {
    pub fn of(problem: &Problem) -> Self {
        let mut laws = Self::default();
        for part in problem.block_parts() {
            match part.block {
                Block::Contact(mu) => laws.push_contact([[mu, mu].as_slice()]),
                Block::PlanarContact(mu) => laws.push_contact([[mu].as_slice()]),
                Block::SetContact { .. } => laws.push_contact(part.set_contact().given.iter()),
                Block::Unilateral => laws.push_row(Bounds::NOT_NEGATIVE, 0, 0.0),
                Block::Bilateral => laws.push_row(Bounds::NONE, 0, 0.0),
                Block::Bounded => laws.push_row(part.bounds(), 0, 0.0),
            }
        }
        laws
    }

    fn push_contact<'a>(&mut self, sets: impl IntoIterator<Item = &'a [f64]>) {
        self.push_row(Bounds::NOT_NEGATIVE, 0, 0.0);
        for (set, coefficients) in (1..).zip(sets) {
            for &mu in coefficients {
                self.push_row(Bounds::NONE, set, mu);
            }
        }
    }

    fn push_row(&mut self, bounds: Bounds, set: usize, mu: f64) {
        self.lower.push(bounds.lower);
        self.upper.push(bounds.upper);
        self.set.push(set);
        self.mu.push(mu);
    }

    /// The inverse of [`Self::of`].
    pub(super) fn blocks(&self) -> Result<BlockList> {
        let rows = self.set.len();
        ensure!(
            [&self.lower, &self.upper, &self.mu]
                .iter()
                .all(|values| values.len() == rows),
            "lower, upper, set and mu differ in length; each needs a value for each row"
        );
        let mut blocks = BlockList::new();
        let mut first = 0;
        for numbers in self.set.chunk_by(|_, &next| next != 0) {
            let sets = self.friction_sets(first, numbers)?;
            let Bounds { lower, upper } = self.bounds(first);
            if sets.is_empty() {
                blocks.push_bounded(lower, upper);
            } else {
                ensure!(
                    self.bounds(first) == Bounds::NOT_NEGATIVE,
                    "row {first} is a contact's normal row, so its bounds must be 0 and infinity"
                );
                blocks.push_contact(&sets);
            }
            first += numbers.len();
        }
        Ok(blocks)
    }

    /// The sets of the block that starts at row `first` and has these values of `set`.
    fn friction_sets(&self, first: usize, numbers: &[usize]) -> Result<Vec<Vec<f64>>> {
        ensure!(
            numbers[0] == 0 && self.mu[first] == 0.0,
            "row {first} starts a block, so its set and its mu must be 0"
        );
        let mut sets: Vec<Vec<f64>> = Vec::new();
        for (row, &number) in (first..).zip(numbers).skip(1) {
            if number == sets.len() + 1 {
                sets.push(Vec::new());
            }
            ensure!(
                number == sets.len(),
                "row {row} has the set {number}; a contact's sets must count up from 1"
            );
            ensure!(
                self.bounds(row) == Bounds::NONE,
                "row {row} is in a friction set, so its bounds must be infinite"
            );
            sets[number - 1].push(self.mu[row]);
        }
        Ok(sets)
    }

    fn bounds(&self, row: usize) -> Bounds {
        Bounds {
            lower: self.lower[row],
            upper: self.upper[row],
        }
    }
}
