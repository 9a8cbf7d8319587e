//! A problem's rows in groups of up to three, which is how sweeps and factorisations store them.
//!
//! Group i holds the first rows of block i. The further rows of contacts with friction sets make
//! the groups that come after all of those. Without such contacts the groups are the blocks.

use std::ops::Range;

use crate::problems::Block;

/// The most rows in a group.
pub(crate) const GROUP_ROWS: usize = 3;

#[derive(Debug)]
pub(crate) struct RowGroups {
    /// The first row of each block, then the number of rows.
    first_rows: Vec<usize>,
    /// In the order of their rows.
    further: Vec<RowGroup>,
}

/// Up to three consecutive rows of one block.
#[derive(Clone, Debug)]
pub(crate) struct RowGroup {
    pub index: usize,
    pub block: usize,
    /// Its rows, counted from the block's first.
    pub in_block: Range<usize>,
    /// Its rows in the problem.
    pub rows: Range<usize>,
}

impl RowGroups {
    pub fn new(blocks: &[Block]) -> Self {
        let mut first_rows = Vec::with_capacity(blocks.len() + 1);
        let mut further = Vec::new();
        let mut first_row = 0;
        for (index, block) in blocks.iter().enumerate() {
            for start in (GROUP_ROWS..block.rows()).step_by(GROUP_ROWS) {
                let end = block.rows().min(start + GROUP_ROWS);
                further.push(RowGroup {
                    index: blocks.len() + further.len(),
                    block: index,
                    in_block: start..end,
                    rows: first_row + start..first_row + end,
                });
            }
            first_rows.push(first_row);
            first_row += block.rows();
        }
        first_rows.push(first_row);
        Self {
            first_rows,
            further,
        }
    }

    pub(super) fn blocks(&self) -> usize {
        self.first_rows.len() - 1
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.blocks() + self.further.len()
    }

    #[inline(always)]
    pub fn block_rows(&self, block: usize) -> Range<usize> {
        self.first_rows[block]..self.first_rows[block + 1]
    }

    #[inline]
    pub fn get(&self, group: usize) -> RowGroup {
        if group >= self.blocks() {
            return self.further[group - self.blocks()].clone();
        }
        let rows = self.block_rows(group);
        let length = rows.len().min(GROUP_ROWS);
        RowGroup {
            index: group,
            block: group,
            in_block: 0..length,
            rows: rows.start..rows.start + length,
        }
    }

    /// Every group, by its index.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = RowGroup> {
        (0..self.count()).map(|group| self.get(group))
    }

    /// The groups of one block, in the order of its rows.
    pub fn of_block(&self, block: usize) -> impl Iterator<Item = RowGroup> {
        let start = self.further.partition_point(|group| group.block < block);
        let further = self.further[start..].iter();
        let further = further.take_while(move |group| group.block == block);
        std::iter::once(self.get(block)).chain(further.cloned())
    }

    /// For each row, the index of its group.
    pub fn owners(&self) -> Vec<usize> {
        let mut owners = vec![0; self.first_rows[self.blocks()]];
        for group in self.iter() {
            owners[group.rows].fill(group.index);
        }
        owners
    }
}
