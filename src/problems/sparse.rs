//! The sparse matrix of the public interface.

use nalgebra_sparse::CsrMatrix;

use super::entries::{MatrixEntries, check_inside};
use super::slices::norm;
use crate::common::limits::check_memory;
use crate::common::{Result, ensure};

/// A sparse matrix of finite numbers. Zeros are not stored.
///
/// ```
/// use conebench::SparseMatrix;
///
/// let matrix = SparseMatrix::from_triplets(2, 2, [(0, 0, 1.0), (1, 1, 2.0), (1, 1, 0.5)])?;
/// assert_eq!(matrix, SparseMatrix::from_rows(&[[1.0, 0.0], [0.0, 2.5]])?);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SparseMatrix(CsrMatrix<f64>);

/// Row, column and value.
pub(crate) type Triplet = (usize, usize, f64);

/// Appends the mirror image of each entry off the diagonal.
pub(super) fn add_other_triangle(entries: &mut Vec<Triplet>) {
    for index in 0..entries.len() {
        let (row, column, value) = entries[index];
        if row != column {
            entries.push((column, row, value));
        }
    }
}

impl SparseMatrix {
    /// Builds a matrix from (row, column, value) in any order. Duplicates add up.
    pub fn from_triplets(
        rows: usize,
        columns: usize,
        triplets: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self> {
        let offset_bytes = (rows as u64).saturating_mul(size_of::<usize>() as u64);
        check_memory(offset_bytes, "a matrix of this shape")?;
        ensure!(
            u32::try_from(rows).is_ok(),
            "a matrix can have at most {} rows",
            u32::MAX
        );
        let mut entries = MatrixEntries::default();
        for (row, column, value) in triplets {
            check_inside(row, column, rows, columns)?;
            entries.push(row, column, value);
        }
        let matrix = Self::of_entries(rows, columns, entries);
        matrix.check_finite()?;
        Ok(matrix)
    }

    /// From entries that lie inside this shape.
    pub(super) fn of_entries(rows: usize, columns: usize, entries: MatrixEntries) -> Self {
        Self(entries.compress(rows, columns))
    }

    pub(super) fn is_finite(&self) -> bool {
        self.0.values().iter().all(|value| value.is_finite())
    }

    pub(super) fn check_finite(&self) -> Result<()> {
        if self.is_finite() {
            return Ok(());
        }
        for (row, column, value) in self.triplets() {
            ensure!(
                value.is_finite(),
                "entry ({row}, {column}) is {value}; it must be finite"
            );
        }
        Ok(())
    }

    /// Builds a matrix from its rows, which must be of one length.
    pub fn from_rows<Row: AsRef<[f64]>>(rows: &[Row]) -> Result<Self> {
        let columns = rows.first().map_or(0, |row| row.as_ref().len());
        for (index, row) in rows.iter().enumerate() {
            let length = row.as_ref().len();
            ensure!(
                length == columns,
                "row {index} has {length} entries, but row 0 has {columns}"
            );
        }
        let mut entries = Vec::with_capacity(rows.len() * columns);
        for (row, values) in rows.iter().enumerate() {
            for (column, &value) in values.as_ref().iter().enumerate() {
                entries.push((row, column, value));
            }
        }
        Self::from_triplets(rows.len(), columns, entries)
    }

    /// As [`Self::from_triplets`], for indices that the caller computed itself.
    pub(crate) fn assemble(
        rows: usize,
        columns: usize,
        triplets: impl IntoIterator<Item = Triplet>,
    ) -> Self {
        let mut entries = MatrixEntries::default();
        for (row, column, value) in triplets {
            entries.push(row, column, value);
        }
        Self::of_entries(rows, columns, entries)
    }

    /// From each row's columns and values, by rising column and without zeros.
    pub(crate) fn of_sorted_rows(columns: usize, rows: Vec<Vec<(usize, f64)>>) -> Self {
        let stored = rows.iter().map(Vec::len).sum();
        let mut offsets = vec![0];
        let mut indices = Vec::with_capacity(stored);
        let mut values = Vec::with_capacity(stored);
        for row in rows {
            indices.extend(row.iter().map(|&(column, _)| column));
            values.extend(row.iter().map(|&(_, value)| value));
            offsets.push(indices.len());
        }
        let matrix =
            CsrMatrix::try_from_csr_data(offsets.len() - 1, columns, offsets, indices, values);
        Self(matrix.expect("the columns of each row rise"))
    }

    pub(crate) fn diagonal(values: &[f64]) -> Self {
        let entries = (0..values.len()).map(|index| (index, index, values[index]));
        Self::assemble(values.len(), values.len(), entries)
    }

    fn without_zeros(matrix: CsrMatrix<f64>) -> Self {
        if !matrix.values().contains(&0.0) {
            return Self(matrix);
        }
        Self(matrix.filter(|_, _, &value| value != 0.0))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.nrows()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.0.ncols()
    }

    /// The non-zero entries as (row, column, value), row by row.
    pub fn triplets(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.0
            .triplet_iter()
            .map(|(row, column, &value)| (row, column, value))
    }

    /// Row offsets, column indices and values. Read as compressed columns, they are the transpose.
    pub(crate) fn compressed_rows(&self) -> (&[usize], &[usize], &[f64]) {
        self.0.csr_data()
    }

    /// The number of non-zero entries.
    pub(crate) fn stored(&self) -> usize {
        self.0.nnz()
    }

    /// The columns and values of one row, by rising column.
    #[inline]
    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        let (offsets, columns, values) = self.0.csr_data();
        let span = offsets[row]..offsets[row + 1];
        let columns = columns[span.clone()].iter().copied();
        columns.zip(values[span].iter().copied())
    }

    pub(crate) fn entry(&self, row: usize, column: usize) -> f64 {
        self.0
            .get_entry(row, column)
            .map_or(0.0, |entry| entry.into_value())
    }

    pub(crate) fn transposed(&self) -> Self {
        Self(self.0.transpose())
    }

    pub(crate) fn product(&self, right: &Self) -> Self {
        Self::without_zeros(&self.0 * &right.0)
    }

    pub(crate) fn sum(&self, other: &Self) -> Self {
        Self::without_zeros(&self.0 + &other.0)
    }

    /// The rows and columns with these indices, which rise.
    pub(crate) fn principal(&self, indices: &[usize]) -> Self {
        self.part(indices, indices)
    }

    /// The submatrix of these rows and these columns, whose indices rise.
    pub(crate) fn part(&self, rows: &[usize], columns: &[usize]) -> Self {
        let mut entries = Vec::new();
        for (new_row, &row) in rows.iter().enumerate() {
            for (column, value) in self.row(row) {
                if let Ok(new_column) = columns.binary_search(&column) {
                    entries.push((new_row, new_column, value));
                }
            }
        }
        Self::assemble(rows.len(), columns.len(), entries)
    }

    /// ½(A + Aᵀ).
    pub(crate) fn symmetric_part(&self) -> Self {
        Self::without_zeros((&self.0 + &self.0.transpose()) * 0.5)
    }

    /// ‖A − Aᵀ‖ / ‖A‖ in the Frobenius norm.
    pub(crate) fn asymmetry(&self) -> f64 {
        let size = norm(self.0.values());
        if size == 0.0 {
            return 0.0;
        }
        let skew = &self.0 - &self.0.transpose();
        norm(skew.values()) / size
    }

    /// The symmetric matrix of which this is one triangle; `None` if it is diagonal or has both.
    pub(crate) fn mirrored_triangle(&self) -> Option<Self> {
        if !self.is_one_triangle() {
            return None;
        }
        let mut entries: Vec<Triplet> = self.triplets().collect();
        add_other_triangle(&mut entries);
        Some(Self::assemble(self.rows(), self.rows(), entries))
    }

    /// Whether it is square, with entries on just one side of its diagonal.
    pub(crate) fn is_one_triangle(&self) -> bool {
        let has_upper = self.triplets().any(|(row, column, _)| row < column);
        let has_lower = self.triplets().any(|(row, column, _)| row > column);
        has_upper != has_lower && self.rows() == self.columns()
    }

    /// One entry of Ax.
    #[inline(always)]
    pub(crate) fn row_times(&self, row: usize, x: &[f64]) -> f64 {
        let mut sum = 0.0;
        for (column, value) in self.row(row) {
            sum += value * x[column];
        }
        sum
    }

    /// out ← Ax.
    pub(crate) fn apply(&self, out: &mut [f64], x: &[f64]) {
        let (triples, rest) = out.as_chunks_mut::<3>();
        for (index, triple) in triples.iter_mut().enumerate() {
            *triple = self.three_rows_times(3 * index, x);
        }
        for (row, entry) in (3 * triples.len()..).zip(rest) {
            *entry = self.row_times(row, x);
        }
    }

    /// Three entries of Ax, with the bits of [`Self::row_times`]. Each addition waits for the one
    /// before it, so rows of one length, as a contact's are, are summed side by side.
    #[inline(always)]
    fn three_rows_times(&self, first: usize, x: &[f64]) -> [f64; 3] {
        let (offsets, _, _) = self.0.csr_data();
        let length = |row: usize| offsets[row + 1] - offsets[row];
        if length(first) != length(first + 1) || length(first) != length(first + 2) {
            return [0, 1, 2].map(|offset| self.row_times(first + offset, x));
        }
        let mut sums = [0.0; 3];
        let rows = self.row(first).zip(self.row(first + 1));
        for ((top, middle), bottom) in rows.zip(self.row(first + 2)) {
            for (sum, (column, value)) in sums.iter_mut().zip([top, middle, bottom]) {
                *sum += value * x[column];
            }
        }
        sums
    }

    /// out ← Aᵀx.
    pub(crate) fn apply_transposed(&self, out: &mut [f64], x: &[f64]) {
        out.fill(0.0);
        for (row, &factor) in x.iter().enumerate() {
            if factor == 0.0 {
                continue;
            }
            for (column, value) in self.row(row) {
                out[column] += value * factor;
            }
        }
    }

    /// Ax.
    pub(crate) fn times(&self, x: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.rows()];
        self.apply(&mut product, x);
        product
    }

    /// Aᵀx.
    pub(crate) fn transposed_times(&self, x: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.columns()];
        self.apply_transposed(&mut product, x);
        product
    }
}
