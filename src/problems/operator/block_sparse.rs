//! N by rows of blocks, for sweeps that need one block's velocity at a time.

use std::ops::Range;

use crate::problems::SparseMatrix;
use crate::problems::real::{add, scale};

/// For each block, the columns of N that its rows use, each with its entries padded to three rows.
///
/// The columns come in the order in which the block's rows first use them. That fixes the order of
/// every sum, and so the bits of a sweep.
pub(crate) struct BlockSparse {
    /// The first row of each block, then the number of rows.
    first_rows: Vec<usize>,
    /// Where each block's part of `columns` and `entries` starts, then their length.
    starts: Vec<usize>,
    columns: Vec<u32>,
    entries: Vec<[f64; 3]>,
}

impl BlockSparse {
    /// `first_rows` holds the first row of each block, then the number of rows.
    pub fn new(delassus: &SparseMatrix, first_rows: &[usize]) -> Self {
        let fewest_columns = delassus.stored() / 3;
        let mut starts = vec![0];
        let mut columns = Vec::with_capacity(fewest_columns);
        let mut entries = Vec::with_capacity(fewest_columns);
        // Where each column was last stored. A place before this block's start is another block's.
        let mut places = vec![usize::MAX; delassus.columns()];
        for bounds in first_rows.windows(2) {
            let start = columns.len();
            for (offset, row) in (bounds[0]..bounds[1]).enumerate() {
                for (column, value) in delassus.row(row) {
                    if !(start..columns.len()).contains(&places[column]) {
                        places[column] = columns.len();
                        columns.push(column as u32);
                        entries.push([0.0; 3]);
                    }
                    entries[places[column]][offset] = value;
                }
            }
            starts.push(columns.len());
        }
        Self {
            first_rows: first_rows.to_vec(),
            starts,
            columns,
            entries,
        }
    }

    pub(super) fn blocks(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn block_rows(&self, block: usize) -> Range<usize> {
        self.first_rows[block]..self.first_rows[block + 1]
    }

    /// The columns that a block's rows use, each with its entries.
    pub(super) fn row(&self, block: usize) -> impl Iterator<Item = (usize, [f64; 3])> {
        let span = self.starts[block]..self.starts[block + 1];
        span.map(|place| (self.columns[place] as usize, self.entries[place]))
    }

    /// N_ii by rows, padded with zeros.
    pub fn diagonal_block(&self, block: usize) -> [[f64; 3]; 3] {
        let own_rows = self.block_rows(block);
        let mut diagonal = [[0.0; 3]; 3];
        for (column, entries) in self.row(block) {
            if !own_rows.contains(&column) {
                continue;
            }
            for (row, entry) in diagonal.iter_mut().zip(entries) {
                row[column - own_rows.start] = entry;
            }
        }
        diagonal
    }

    /// One block's rows of Nγ, padded with zeros. The sweep that calls it counts the product.
    #[inline(always)]
    pub fn row_times(&self, block: usize, impulses: &[f64]) -> [f64; 3] {
        let span = self.starts[block]..self.starts[block + 1];
        let (column_triples, last_columns) = self.columns[span.clone()].as_chunks::<3>();
        let (entry_triples, last_entries) = self.entries[span].as_chunks::<3>();
        let term = |column: u32, entries: [f64; 3]| scale(impulses[column as usize], entries);
        let mut sum = [0.0; 3];
        // Summing in threes shortens the chain of dependent additions.
        for (columns, entries) in column_triples.iter().zip(entry_triples) {
            let pair = add(term(columns[0], entries[0]), term(columns[1], entries[1]));
            let triple = add(pair, term(columns[2], entries[2]));
            sum = add(sum, triple);
        }
        for (&column, &entries) in last_columns.iter().zip(last_entries) {
            sum = add(sum, term(column, entries));
        }
        sum
    }
}
