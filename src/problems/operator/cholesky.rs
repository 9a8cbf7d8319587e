//! The sparse Cholesky factor of a symmetric M, on one thread as `factors` explains.

use std::collections::BTreeMap;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::supernodal::SupernodalLltRef;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, LltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering,
    factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Accum, Conj, Mat, MatMut, Par, Side};

use crate::problems::SparseMatrix;

/// faer finds supernodes if its count of operations for each entry is above this. Its own
/// `FORCE_SUPERNODAL` is 0, which is not enough: the count is 0 where no two unknowns are coupled.
pub(crate) const ALWAYS_SUPERNODAL: SupernodalThreshold = SupernodalThreshold(-1.0);

/// PAPᵀ = LLᵀ.
#[derive(Debug)]
pub(crate) struct SparseCholesky {
    symbolic: SymbolicCholesky<usize>,
    values: Vec<f64>,
}

/// Why a matrix has no factor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CholeskyFailure {
    NotPositiveDefinite,
    OutOfMemory,
}

impl SparseCholesky {
    /// Reads one triangle of a symmetric matrix.
    pub fn of(matrix: &SparseMatrix) -> Result<Self, CholeskyFailure> {
        let size = matrix.rows();
        let (offsets, indices, entries) = matrix.compressed_rows();
        let pattern = SymbolicSparseColMatRef::new_checked(size, size, offsets, None, indices);
        let parameters = CholeskySymbolicParams {
            supernodal_flop_ratio_threshold: ALWAYS_SUPERNODAL,
            ..Default::default()
        };
        let symbolic =
            factorize_symbolic_cholesky(pattern, Side::Upper, SymmetricOrdering::Amd, parameters)
                .map_err(|_| CholeskyFailure::OutOfMemory)?;
        let scratch = symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default());
        let mut memory = MemBuffer::try_new(scratch).map_err(|_| CholeskyFailure::OutOfMemory)?;
        let mut values = bytemuck::try_zeroed_vec(symbolic.len_val())
            .map_err(|()| CholeskyFailure::OutOfMemory)?;
        symbolic
            .factorize_numeric_llt(
                &mut values,
                SparseColMatRef::new(pattern, entries),
                Side::Upper,
                Default::default(),
                Par::Seq,
                MemStack::new(&mut memory),
                Default::default(),
            )
            .map_err(|_| CholeskyFailure::NotPositiveDefinite)?;
        Ok(Self { symbolic, values })
    }

    /// Replaces B by A⁻¹B.
    pub fn solve(&self, columns: MatMut<'_, f64>) {
        let scratch = self
            .symbolic
            .solve_in_place_scratch::<f64>(columns.ncols(), Par::Seq);
        let mut memory = MemBuffer::new(scratch);
        let factor = LltRef::new(&self.symbolic, &self.values);
        factor.solve_in_place_with_conj(Conj::No, columns, Par::Seq, MemStack::new(&mut memory));
    }

    /// L⁻¹Pb for each of these rows b of a matrix, so that bᵀA⁻¹c is the product of two of them.
    ///
    /// A contact loads a few unknowns, so L⁻¹Pb is zero in most supernodes, which are passed over.
    pub fn half_solved(&self, matrix: &SparseMatrix, rows: &[usize]) -> HalfSolvedRows {
        let mut solved = HalfSolvedRows {
            rows: rows.to_vec(),
            parts: BTreeMap::new(),
        };
        let SymbolicCholeskyRaw::Supernodal(symbolic) = self.symbolic.raw() else {
            // Only a matrix with no rows has no supernodes.
            return solved;
        };
        // One column for each unknown, so that its entries are side by side.
        let mut work = Mat::<f64>::zeros(rows.len(), self.symbolic.nrows());
        let mut is_reached = vec![false; self.symbolic.nrows()];
        for (place, &row) in rows.iter().enumerate() {
            for (unknown, value) in matrix.row(row) {
                work[(place, self.position_of(unknown))] = value;
                is_reached[self.position_of(unknown)] = true;
            }
        }
        let factor = SupernodalLltRef::new(symbolic, &self.values);
        for supernode in (0..symbolic.n_supernodes()).map(|index| factor.supernode(index)) {
            let width = supernode.val().ncols();
            if !is_reached[supernode.start()..][..width].contains(&true) {
                continue;
            }
            let (own_block, later_block) = supernode.val().split_at_row(width);
            let mut own = work.subcols_mut(supernode.start(), width);
            solve_lower_triangular_in_place(own_block, own.as_mut().transpose_mut(), Par::Seq);
            solved.parts.insert(supernode.start(), own.to_owned());
            let mut update = Mat::<f64>::zeros(rows.len(), later_block.nrows());
            matmul(
                &mut update,
                Accum::Replace,
                &own,
                later_block.transpose(),
                1.0,
                Par::Seq,
            );
            for (column, &position) in supernode.pattern().iter().enumerate() {
                is_reached[position] = true;
                let entries = work.col_as_slice_mut(position).iter_mut();
                for (entry, known) in entries.zip(update.col_as_slice(column)) {
                    *entry -= known;
                }
            }
        }
        solved
    }

    /// An unknown's place in the order of elimination.
    pub fn position_of(&self, unknown: usize) -> usize {
        match self.symbolic.perm() {
            Some(order) => order.arrays().1[unknown],
            None => unknown,
        }
    }
}

/// The L⁻¹Pb of some rows b, one above another.
pub(crate) struct HalfSolvedRows {
    pub rows: Vec<usize>,
    /// The columns of each supernode that they reach, by its first unknown.
    parts: BTreeMap<usize, Mat<f64>>,
}

impl HalfSolvedRows {
    /// bᵀA⁻¹c for each of its rows b and each of the other's rows c.
    pub fn products_with(&self, other: &Self) -> Mat<f64> {
        let mut products = Mat::zeros(self.rows.len(), other.rows.len());
        for (first_unknown, own) in &self.parts {
            if let Some(others) = other.parts.get(first_unknown) {
                matmul(
                    &mut products,
                    Accum::Add,
                    own,
                    others.transpose(),
                    1.0,
                    Par::Seq,
                );
            }
        }
        products
    }
}
