//! A sparse matrix's entries in any order, and their sorting into compressed rows.
//!
//! The matrices of a million contacts take half a gigabyte, and the time to read them is mostly
//! that of touching new memory. So entries that are in order already stay where they are.

use nalgebra_sparse::CsrMatrix;

use crate::common::{Result, ensure};

/// Three lists of one length. Duplicates add up.
#[derive(Default)]
pub(crate) struct MatrixEntries {
    pub rows: Vec<u32>,
    pub columns: Vec<usize>,
    pub values: Vec<f64>,
}

impl MatrixEntries {
    /// # Panics
    /// If the row needs over 32 bits, which no problem's does.
    #[inline]
    pub fn push(&mut self, row: usize, column: usize, value: f64) {
        self.rows
            .push(u32::try_from(row).expect("a row fits 32 bits"));
        self.columns.push(column);
        self.values.push(value);
    }

    pub fn drop_zeros(&mut self) {
        if !self.values.contains(&0.0) {
            return;
        }
        let mut kept = 0;
        for entry in 0..self.values.len() {
            if self.values[entry] != 0.0 {
                self.rows[kept] = self.rows[entry];
                self.columns[kept] = self.columns[entry];
                self.values[kept] = self.values[entry];
                kept += 1;
            }
        }
        self.rows.truncate(kept);
        self.columns.truncate(kept);
        self.values.truncate(kept);
    }

    /// Each entry's row and column.
    pub fn places(&self) -> impl Iterator<Item = (usize, usize)> + Clone + '_ {
        let rows = self.rows.iter().map(|&row| row as usize);
        rows.zip(self.columns.iter().copied())
    }

    /// Completes a symmetric matrix of which one triangle is given.
    pub fn mirror(&mut self) -> Result<()> {
        check_one_triangle(self.places())?;
        for entry in 0..self.values.len() {
            let row = self.rows[entry] as usize;
            let column = self.columns[entry];
            if row != column {
                self.push(column, row, self.values[entry]);
            }
        }
        Ok(())
    }

    /// The matrix of this shape, without zeros.
    ///
    /// # Panics
    /// If an entry lies outside it.
    pub(super) fn compress(mut self, rows: usize, columns: usize) -> CsrMatrix<f64> {
        let mut offsets = vec![0; rows + 1];
        for &row in &self.rows {
            offsets[row as usize + 1] += 1;
        }
        for row in 0..rows {
            offsets[row + 1] += offsets[row];
        }
        if !self.rows.is_sorted() {
            self.sort_by_row(&offsets);
        }
        self.tidy_rows(&mut offsets);
        CsrMatrix::try_from_csr_data(rows, columns, offsets, self.columns, self.values)
            .expect("every entry lies inside the matrix")
    }

    /// A counting sort of the columns and the values, which keeps their order within a row.
    fn sort_by_row(&mut self, offsets: &[usize]) {
        let mut next_places = offsets.to_vec();
        let mut columns = vec![0; self.columns.len()];
        let mut values = vec![0.0; self.values.len()];
        for (entry, &row) in self.rows.iter().enumerate() {
            let place = &mut next_places[row as usize];
            columns[*place] = self.columns[entry];
            values[*place] = self.values[entry];
            *place += 1;
        }
        self.columns = columns;
        self.values = values;
    }

    /// Sorts each row by column, adds its duplicates up and closes the gaps that zeros leave.
    fn tidy_rows(&mut self, offsets: &mut [usize]) {
        let mut row_entries: Vec<(usize, f64)> = Vec::new();
        let mut kept = 0;
        let mut start = 0;
        for end in &mut offsets[1..] {
            let columns = &self.columns[start..*end];
            let values = &self.values[start..*end];
            let is_tidy = columns.is_sorted_by(|a, b| a < b) && !values.contains(&0.0);
            if is_tidy && kept == start {
                kept = *end;
                start = *end;
                continue;
            }
            row_entries.clear();
            row_entries.extend(columns.iter().copied().zip(values.iter().copied()));
            row_entries.sort_by_key(|&(column, _)| column);
            for duplicates in row_entries.chunk_by(|a, b| a.0 == b.0) {
                let sum: f64 = duplicates.iter().map(|&(_, value)| value).sum();
                if sum != 0.0 {
                    self.columns[kept] = duplicates[0].0;
                    self.values[kept] = sum;
                    kept += 1;
                }
            }
            start = *end;
            *end = kept;
        }
        self.columns.truncate(kept);
        self.values.truncate(kept);
    }
}

/// Fails if entries at these rows and columns lie on both sides of the diagonal.
pub(super) fn check_one_triangle(
    mut places: impl Iterator<Item = (usize, usize)> + Clone,
) -> Result<()> {
    let has_upper = places.clone().any(|(row, column)| row < column);
    let has_lower = places.any(|(row, column)| row > column);
    ensure!(
        !(has_upper && has_lower),
        "has entries in both triangles; remove the mark or one triangle"
    );
    Ok(())
}

/// Fails unless an entry lies inside a matrix of this shape.
#[inline]
pub(super) fn check_inside(row: usize, column: usize, rows: usize, columns: usize) -> Result<()> {
    ensure!(
        row < rows && column < columns,
        "entry ({row}, {column}) lies outside the {rows} by {columns} matrix; indices start at 0"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use nalgebra_sparse::CooMatrix;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn entries_in_any_order_give_the_matrix_that_nalgebra_makes_of_them() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        for case in 0..200 {
            // Small whole numbers add up exactly, and often to zero.
            let mut triplets: Vec<(usize, usize, i32)> = Vec::new();
            for _ in 0..random.random_range(0..30) {
                let value = random.random_range(-2..3);
                triplets.push((random.random_range(0..6), random.random_range(0..5), value));
            }
            if case % 2 == 0 {
                triplets.sort_unstable();
            }
            let mut entries = MatrixEntries::default();
            let mut expected = CooMatrix::new(6, 5);
            for (row, column, value) in triplets {
                entries.push(row, column, value.into());
                expected.push(row, column, f64::from(value));
            }
            let expected = CsrMatrix::from(&expected).filter(|_, _, &value| value != 0.0);
            assert_eq!(entries.compress(6, 5), expected);
        }
    }
}
