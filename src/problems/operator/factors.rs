//! faer's factorisations on one thread: with more, their last bits would depend on how many.
//!
//! faer's convenient solvers read its parallelism from a setting of the whole process. That belongs
//! to the program that calls this library, so these go through the functions that take it as an
//! argument.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::lu::partial_pivoting::{factor, inverse};
use faer::sparse::linalg::lu::{LuRef, NumericLu, SymbolicLu, factorize_symbolic_lu};
use faer::sparse::{SparseColMat, Triplet};
use faer::{Conj, Mat, MatMut, Par};
use self_cell::{MutBorrow, self_cell};

use super::cholesky::{CholeskyFailure, SparseCholesky};
use crate::problems::SparseMatrix;

struct LuStorage {
    symbolic: SymbolicLu<usize>,
    numeric: NumericLu<usize, f64>,
}

type LuView<'a> = LuRef<'a, usize, f64>;

self_cell!(
    /// The LU factors of a sparse matrix. faer solves only through a view that borrows them.
    pub(crate) struct SparseLu {
        owner: MutBorrow<LuStorage>,
        #[covariant]
        dependent: LuView,
    }
);

// The storage is borrowed mutably only while it is factored, so no panic can leave it half changed.
impl std::panic::UnwindSafe for SparseLu {}
impl std::panic::RefUnwindSafe for SparseLu {}

impl std::fmt::Debug for SparseLu {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("SparseLu")
    }
}

/// The matrix in faer's form; `None` if memory runs out.
fn compressed_columns(matrix: &SparseMatrix) -> Option<SparseColMat<usize, f64>> {
    let entries: Vec<_> = matrix
        .triplets()
        .map(|(row, column, value)| Triplet::new(row, column, value))
        .collect();
    SparseColMat::try_new_from_triplets(matrix.rows(), matrix.columns(), &entries).ok()
}

impl SparseLu {
    /// `None` if the pattern is singular or memory runs out. A zero pivot gives a panic or infinite
    /// factors, depending on faer's algorithm.
    pub fn of(matrix: &SparseMatrix) -> Option<Self> {
        let matrix = compressed_columns(matrix)?;
        let symbolic = factorize_symbolic_lu(matrix.symbolic(), Default::default()).ok()?;
        let scratch = symbolic.factorize_numeric_lu_scratch::<f64>(Par::Seq, Default::default());
        let mut memory = MemBuffer::try_new(scratch).ok()?;
        let storage = MutBorrow::new(LuStorage {
            symbolic,
            numeric: NumericLu::new(),
        });
        let factored = Self::try_new(storage, |storage| {
            let LuStorage { symbolic, numeric } = storage.borrow_mut();
            let stack = MemStack::new(&mut memory);
            symbolic.factorize_numeric_lu(
                numeric,
                matrix.as_ref(),
                Par::Seq,
                stack,
                Default::default(),
            )
        });
        factored.ok()
    }

    /// Replaces B by A⁻¹B.
    pub fn solve(&self, columns: MatMut<'_, f64>) {
        let factors = *self.borrow_dependent();
        let scratch = factors
            .symbolic()
            .solve_in_place_scratch::<f64>(columns.ncols(), Par::Seq);
        let mut memory = MemBuffer::new(scratch);
        factors.solve_in_place_with_conj(Conj::No, columns, Par::Seq, MemStack::new(&mut memory));
    }
}

/// A vector as a matrix of one column.
pub(crate) fn as_column(vector: &mut [f64]) -> MatMut<'_, f64> {
    let rows = vector.len();
    MatMut::from_column_major_slice_mut(vector, rows, 1)
}

/// Whether a symmetric matrix has a Cholesky factor; `None` if memory runs out.
pub(crate) fn is_positive_definite(matrix: &SparseMatrix) -> Option<bool> {
    match SparseCholesky::of(matrix) {
        Ok(_) => Some(true),
        Err(CholeskyFailure::NotPositiveDefinite) => Some(false),
        Err(CholeskyFailure::OutOfMemory) => None,
    }
}

/// The inverse of a dense square matrix. It is not finite if the matrix is singular.
pub(crate) fn dense_inverse(mut matrix: Mat<f64>) -> Mat<f64> {
    let size = matrix.nrows();
    let factoring =
        factor::lu_in_place_scratch::<usize, f64>(size, size, Par::Seq, Default::default());
    let inverting = inverse::inverse_scratch::<usize, f64>(size, Par::Seq);
    let mut memory = MemBuffer::new(factoring.or(inverting));
    let stack = MemStack::new(&mut memory);
    let mut row_order = vec![0_usize; size];
    let mut inverse_order = vec![0_usize; size];
    let (_, permutation) = factor::lu_in_place(
        matrix.as_mut(),
        &mut row_order,
        &mut inverse_order,
        Par::Seq,
        stack,
        Default::default(),
    );
    let mut result = Mat::zeros(size, size);
    // L and U share the matrix, and each is read from its own triangle.
    inverse::inverse(
        result.as_mut(),
        matrix.as_ref(),
        matrix.as_ref(),
        permutation,
        Par::Seq,
        stack,
    );
    result
}
