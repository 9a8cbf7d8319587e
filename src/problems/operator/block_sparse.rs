//! N by groups of rows, for sweeps that need one block's velocity at a time.

use std::ops::Range;

use super::groups::RowGroups;
use crate::problems::SparseMatrix;
use crate::problems::real::{add, scale};

/// For each group, the columns of N that its rows use, each with its entries padded to three rows.
///
/// The columns come in the order in which the group's rows first use them. That fixes the order of
/// every sum, and so the bits of a sweep.
pub(crate) struct BlockSparse {
    /// Where each group's part of `columns` and `entries` starts, then their length.
    starts: Vec<usize>,
    columns: Vec<u32>,
    entries: Vec<[f64; 3]>,
}

impl BlockSparse {
    pub fn new(delassus: &SparseMatrix, groups: &RowGroups) -> Self {
        let fewest_columns = delassus.stored() / 3;
        let mut starts = vec![0];
        let mut columns = Vec::with_capacity(fewest_columns);
        let mut entries = Vec::with_capacity(fewest_columns);
        // Where each column was last stored. A place before this group's start is another group's.
        let mut places = vec![usize::MAX; delassus.columns()];
        for group in groups.iter() {
            let start = columns.len();
            for (offset, row) in group.rows.enumerate() {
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
            starts,
            columns,
            entries,
        }
    }

    /// The columns that a group's rows use, each with its entries.
    fn row(&self, group: usize) -> impl Iterator<Item = (usize, [f64; 3])> {
        let span = self.starts[group]..self.starts[group + 1];
        span.map(|place| (self.columns[place] as usize, self.entries[place]))
    }

    /// A group's entries in up to three consecutive columns, by rows and padded with zeros.
    pub fn tile(&self, group: usize, columns: Range<usize>) -> [[f64; 3]; 3] {
        let mut tile = [[0.0; 3]; 3];
        for (column, entries) in self.row(group) {
            if !columns.contains(&column) {
                continue;
            }
            for (row, entry) in tile.iter_mut().zip(entries) {
                row[column - columns.start] = entry;
            }
        }
        tile
    }

    /// One group's rows of Nγ, padded with zeros. The sweep that calls it counts the product.
    #[inline(always)]
    pub fn row_times(&self, group: usize, impulses: &[f64]) -> [f64; 3] {
        let span = self.starts[group]..self.starts[group + 1];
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
