//! Where a problem's rows stand in a file.

use std::ops::Range;

use crate::problems::Problem;

/// A file has blocks and then equality rows, and it may have rows that the problem lacks.
pub(crate) struct FileRows {
    /// The file's row for each row of the problem. Equality rows count on from the contact rows.
    pub row_map: Vec<usize>,
    /// The number of rows before the equality rows.
    pub(super) contact_rows: usize,
    /// The number of equality rows.
    pub(super) equalities: usize,
}

impl FileRows {
    /// The problem's rows as they are, with none set apart.
    pub fn unchanged(problem: &Problem) -> Self {
        Self {
            row_map: (0..problem.rows()).collect(),
            contact_rows: problem.rows(),
            equalities: 0,
        }
    }

    /// The number of all rows in the file.
    pub fn count(&self) -> usize {
        self.contact_rows + self.equalities
    }

    /// The file's rows of contacts.
    pub(super) fn contact_range(&self) -> Range<usize> {
        0..self.contact_rows
    }

    /// The file's equality rows.
    pub(super) fn equality_range(&self) -> Range<usize> {
        self.contact_rows..self.count()
    }

    /// The file's rows of each of the problem's blocks, with those that were added to it.
    pub fn block_ranges(&self, problem: &Problem) -> Vec<Range<usize>> {
        let origins = self.origins();
        let mut ranges = Vec::with_capacity(problem.blocks().len());
        for part in problem.block_parts() {
            let start = self.row_map[part.rows.start];
            let own_end = start + part.rows.len();
            let added = origins[own_end..]
                .iter()
                .take_while(|origin| origin.is_none());
            ranges.push(start..own_end + added.count());
        }
        ranges
    }

    /// Whether the file has exactly the problem's rows, in their order.
    pub(super) fn is_identity(&self) -> bool {
        self.row_map.iter().copied().eq(0..self.count())
    }

    /// A vector in the file's order, zero in the added rows.
    pub fn spread(&self, values: &[f64]) -> Vec<f64> {
        let mut spread = vec![0.0; self.count()];
        for (&row, &value) in self.row_map.iter().zip(values) {
            spread[row] = value;
        }
        spread
    }

    /// The inverse of [`Self::spread`].
    pub fn collect(&self, values: &[f64]) -> Vec<f64> {
        self.row_map.iter().map(|&row| values[row]).collect()
    }

    /// The problem's row for each row of the file; `None` for an added row.
    pub(super) fn origins(&self) -> Vec<Option<usize>> {
        let mut origins = vec![None; self.count()];
        for (origin, &row) in self.row_map.iter().enumerate() {
            origins[row] = Some(origin);
        }
        origins
    }
}
