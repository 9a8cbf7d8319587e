//! N = DᵀM⁻¹D and its diagonal, where M is held as sparse factors.

use std::ops::Range;

use faer::{Mat, MatMut};

use super::cholesky::{HalfSolvedRows, SparseCholesky};
use super::factors::SparseLu;
use crate::common::Interruption;
use crate::problems::SparseMatrix;

/// This many columns of D go through M's factors together, which reads the factors once for all.
const COLUMNS_AT_ONCE: usize = 48;

/// Its functions take Dᵀ as `jacobian`.
#[derive(Debug)]
pub(super) enum MassFactors {
    /// Where M is symmetric and positive definite.
    Cholesky(Box<SparseCholesky>),
    Lu(SparseLu),
}

impl MassFactors {
    /// Replaces B by M⁻¹B.
    pub fn solve(&self, columns: MatMut<'_, f64>) {
        match self {
            Self::Cholesky(factor) => factor.solve(columns),
            Self::Lu(factors) => factors.solve(columns),
        }
    }

    /// N; `None` if it is interrupted.
    pub fn delassus(
        &self,
        jacobian: &SparseMatrix,
        interruption: Interruption<'_>,
    ) -> Option<SparseMatrix> {
        let size = jacobian.rows();
        let mut rows = vec![Vec::new(); size];
        if let Self::Cholesky(factor) = self {
            let mut batches = Vec::new();
            for batch in half_solved_batches(factor, jacobian) {
                if interruption.is_due() {
                    return None;
                }
                batches.push(batch);
            }
            for batch in &batches {
                if interruption.is_due() {
                    return None;
                }
                fill_rows(&mut rows, batch, &batches);
            }
        } else {
            for columns in ranges_of(size) {
                if interruption.is_due() {
                    return None;
                }
                self.append_columns(&mut rows, jacobian, columns);
            }
        }
        Some(SparseMatrix::of_sorted_rows(size, rows))
    }

    /// Adds these columns of N to its rows.
    fn append_columns(
        &self,
        rows: &mut [Vec<(usize, f64)>],
        jacobian: &SparseMatrix,
        columns: Range<usize>,
    ) {
        let motions = self.motions(jacobian, columns.clone());
        for (place, column) in columns.enumerate() {
            let responses = jacobian.times(motions.col_as_slice(place));
            for (row, value) in rows.iter_mut().zip(responses) {
                if value != 0.0 {
                    row.push((column, value));
                }
            }
        }
    }

    /// dᵀM⁻¹d for each column d of D.
    pub fn delassus_diagonal(&self, jacobian: &SparseMatrix) -> Vec<f64> {
        let mut diagonal = vec![0.0; jacobian.rows()];
        if let Self::Cholesky(factor) = self {
            for batch in half_solved_batches(factor, jacobian) {
                let products = batch.products_with(&batch);
                for (place, &row) in batch.rows.iter().enumerate() {
                    diagonal[row] = products[(place, place)];
                }
            }
        } else {
            for rows in ranges_of(jacobian.rows()) {
                let motions = self.motions(jacobian, rows.clone());
                for (place, row) in rows.enumerate() {
                    diagonal[row] = jacobian.row_times(row, motions.col_as_slice(place));
                }
            }
        }
        diagonal
    }

    /// M⁻¹ times these columns of D.
    fn motions(&self, jacobian: &SparseMatrix, columns: Range<usize>) -> Mat<f64> {
        let mut motions = Mat::zeros(jacobian.columns(), columns.len());
        for (place, row) in columns.enumerate() {
            for (dof, value) in jacobian.row(row) {
                motions[(dof, place)] = value;
            }
        }
        self.solve(motions.as_mut());
        motions
    }
}

/// `0..count` in pieces of [`COLUMNS_AT_ONCE`].
fn ranges_of(count: usize) -> impl Iterator<Item = Range<usize>> {
    let firsts = (0..count).step_by(COLUMNS_AT_ONCE);
    firsts.map(move |first| first..count.min(first + COLUMNS_AT_ONCE))
}

/// Rows that are near in the order of elimination go together, since they reach the same
/// supernodes.
fn half_solved_batches(
    factor: &SparseCholesky,
    jacobian: &SparseMatrix,
) -> impl Iterator<Item = HalfSolvedRows> {
    let first_position = |&row: &usize| {
        jacobian
            .row(row)
            .map(|(dof, _)| factor.position_of(dof))
            .min()
    };
    let mut rows: Vec<usize> = (0..jacobian.rows()).collect();
    rows.sort_by_cached_key(first_position);
    ranges_of(rows.len()).map(move |range| factor.half_solved(jacobian, &rows[range]))
}

/// Writes one batch's rows of N.
fn fill_rows(rows: &mut [Vec<(usize, f64)>], batch: &HalfSolvedRows, all: &[HalfSolvedRows]) {
    let mut dense = Mat::<f64>::zeros(rows.len(), batch.rows.len());
    for other in all {
        let products = other.products_with(batch);
        for (place, &column) in other.rows.iter().enumerate() {
            dense.row_mut(column).copy_from(products.row(place));
        }
    }
    for (place, &row) in batch.rows.iter().enumerate() {
        let entries = dense.col_as_slice(place).iter().copied().enumerate();
        rows[row].extend(entries.filter(|&(_, value)| value != 0.0));
    }
}
