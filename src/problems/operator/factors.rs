//! faer's factorisations on one thread: with more, their last bits would depend on how many.
//!
//! faer's convenient solvers read its parallelism from a setting of the whole process. That belongs
//! to the program that calls this library, so these go through the functions that take it as an
//! argument.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::lu::partial_pivoting::{factor, inverse};
use faer::sparse::linalg::cholesky::factorize_symbolic_cholesky;
use faer::sparse::linalg::lu::{LuRef, NumericLu, SymbolicLu, factorize_symbolic_lu};
use faer::sparse::{SparseColMat, Triplet};
use faer::{Conj, Mat, MatMut, Par, Side};
use self_cell::{MutBorrow, self_cell};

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

    /// Replaces b by A⁻¹b.
    pub fn solve(&self, vector: &mut [f64]) {
        let factors = *self.borrow_dependent();
        let symbolic = factors.symbolic();
        let mut memory = MemBuffer::new(symbolic.solve_in_place_scratch::<f64>(1, Par::Seq));
        let rows = vector.len();
        let column = MatMut::from_column_major_slice_mut(vector, rows, 1);
        factors.solve_in_place_with_conj(Conj::No, column, Par::Seq, MemStack::new(&mut memory));
    }
}

/// Whether a symmetric matrix has a Cholesky factor; `None` if memory runs out.
pub(crate) fn is_positive_definite(matrix: &SparseMatrix) -> Option<bool> {
    let matrix = compressed_columns(matrix)?;
    let symbolic = factorize_symbolic_cholesky(
        matrix.symbolic(),
        Side::Lower,
        Default::default(),
        Default::default(),
    )
    .ok()?;
    let scratch = symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default());
    let mut memory = MemBuffer::try_new(scratch).ok()?;
    let mut values = vec![0.0; symbolic.len_val()];
    let factor = symbolic.factorize_numeric_llt(
        &mut values,
        matrix.as_ref(),
        Side::Lower,
        Default::default(),
        Par::Seq,
        MemStack::new(&mut memory),
        Default::default(),
    );
    Some(factor.is_ok())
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
