//! Dᵀ cut into *patches*: runs of blocks that move about the same degrees of freedom, as the
//! contacts between two bodies do. A patch's part of Dᵀ is nearly dense.

use std::ops::Range;

use super::groups::RowGroups;
use super::lists::IndexLists;
use crate::problems::SparseMatrix;

/// A block joins a patch if neither gains more degrees of freedom than this from the other. Rows
/// along an axis lack a few of their body's.
const MOST_GAINED_DOFS: usize = 3;

#[derive(Debug)]
pub(crate) struct Patches {
    /// The first block of each patch, and then the number of blocks.
    first_blocks: Vec<usize>,
    pub(super) dofs: IndexLists,
}

impl Patches {
    /// `jacobian` is Dᵀ.
    pub fn new(jacobian: &SparseMatrix, groups: &RowGroups) -> Self {
        let (offsets, columns, _) = jacobian.compressed_rows();
        let blocks = groups.blocks();
        let mut patches = Self {
            first_blocks: Vec::with_capacity(blocks + 1),
            dofs: IndexLists::with_capacity(blocks, 2 * jacobian.columns()),
        };
        // For each degree of freedom, one more than the last block that moves it.
        let mut movers = vec![0; jacobian.columns()];
        let mut own = Vec::with_capacity(jacobian.columns());
        let mut gained = Vec::with_capacity(jacobian.columns());
        let mut first_block = 0;
        for block in 0..blocks {
            let rows = groups.block_rows(block);
            own.clear();
            gained.clear();
            for &dof in &columns[offsets[rows.start]..offsets[rows.end]] {
                let mover = std::mem::replace(&mut movers[dof], block + 1);
                if mover <= block {
                    own.push(dof);
                }
                if mover <= first_block {
                    gained.push(dof);
                }
            }
            let width = patches.dofs.entries.len() - patches.dofs.open_start();
            let shared = own.len() - gained.len();
            let joins = shared > 0 && gained.len().max(width - shared) <= MOST_GAINED_DOFS;
            if joins {
                patches.dofs.entries.extend(&gained);
                continue;
            }
            if block > 0 {
                patches.dofs.end_list();
            }
            first_block = block;
            patches.first_blocks.push(block);
            patches.dofs.entries.extend(&own);
        }
        if blocks > 0 {
            patches.dofs.end_list();
        }
        patches.first_blocks.push(blocks);
        patches
    }

    #[inline]
    pub fn blocks(&self, patch: usize) -> Range<usize> {
        self.first_blocks[patch]..self.first_blocks[patch + 1]
    }

    /// The degrees of freedom that any of its blocks moves.
    #[inline]
    pub fn dofs(&self, patch: usize) -> &[usize] {
        self.dofs.get(patch)
    }
}
