//! The elimination within one front.

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::lu::partial_pivoting::factor::lu_in_place;
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_unit_lower_triangular_in_place,
};
use faer::{Accum, MatMut, Par};

use super::tree::Front;
use crate::common::Interruption;

/// A front's later columns are eliminated so many at a time, so that the limits can be looked at
/// between.
const COLUMNS_BETWEEN_LIMITS: usize = 256;
/// Up to this many rows, plain loops are quicker than setting faer's kernels up.
const HIGHEST_SMALL_FRONT: usize = 32;

/// Buffers that serve every front in turn.
pub(super) struct EliminationScratch {
    memory: MemBuffer,
    inverse_pivots: Vec<usize>,
    column: Vec<f64>,
}

impl EliminationScratch {
    pub fn new(widest: usize) -> Self {
        Self {
            memory: MemBuffer::new(StackReq::new::<usize>(2 * widest)),
            inverse_pivots: vec![0; widest],
            column: Vec::new(),
        }
    }
}

/// A [`Front`] while it is factored. Each part is stored by columns.
pub(super) struct DenseFront<'a> {
    /// The numbers of its own unknowns and of the later ones.
    width: usize,
    later: usize,
    /// F₁₁ over F₂₁.
    left_panel: &'a mut [f64],
    /// F₁₂.
    top_panel: &'a mut [f64],
    /// F₂₂.
    pub complement: Vec<f64>,
}

impl<'a> DenseFront<'a> {
    pub fn new(front: &Front, panels: &'a mut [f64]) -> Self {
        let later = front.later.len();
        let (left_panel, top_panel) = panels.split_at_mut(front.width * front.height());
        Self {
            width: front.width,
            later,
            left_panel,
            top_panel,
            complement: vec![0.0; later * later],
        }
    }

    /// Adds a child's Schur complement, whose rows and columns are these of the front.
    pub fn extend_add(&mut self, rows: &[usize], complement: &[f64]) {
        let width = self.width;
        let height = width + self.later;
        let (own_rows, later_rows) = rows.split_at(rows.partition_point(|&row| row < width));
        for (&column, values) in rows.iter().zip(complement.chunks(rows.len())) {
            if column < width {
                scatter_add(&mut self.left_panel[column * height..], rows, 0, values);
            } else {
                let (own_values, later_values) = values.split_at(own_rows.len());
                let upper = &mut self.top_panel[(column - width) * width..];
                scatter_add(upper, own_rows, 0, own_values);
                let lower = &mut self.complement[(column - width) * self.later..];
                scatter_add(lower, later_rows, width, later_values);
            }
        }
    }

    /// Eliminates the front's own unknowns:
    ///
    ///   PF₁₁ = LU,   F₁₂ ← L⁻¹PF₁₂,   F₂₁ ← F₂₁U⁻¹,   F₂₂ ← F₂₂ − F₂₁F₁₂.
    ///
    /// Returns false if it is interrupted.
    pub fn eliminate(
        &mut self,
        pivots: &mut [usize],
        scratch: &mut EliminationScratch,
        interruption: Interruption<'_>,
    ) -> bool {
        let Self { width, later, .. } = *self;
        if width + later <= HIGHEST_SMALL_FRONT {
            self.eliminate_column_by_column(pivots);
            return true;
        }
        let left_panel = MatMut::from_column_major_slice_mut(self.left_panel, width + later, width);
        let (mut f11, mut f21) = left_panel.split_at_row_mut(width);
        lu_in_place(
            f11.as_mut(),
            pivots,
            &mut scratch.inverse_pivots[..width],
            Par::Seq,
            MemStack::new(&mut scratch.memory),
            Default::default(),
        );
        if later == 0 {
            return true;
        }
        for column in self.top_panel.chunks_mut(width) {
            scratch.column.clear();
            scratch.column.extend(pivots.iter().map(|&row| column[row]));
            column.copy_from_slice(&scratch.column);
        }
        let transposed_u = f11.as_ref().transpose();
        solve_lower_triangular_in_place(transposed_u, f21.as_mut().transpose_mut(), Par::Seq);
        for first in (0..later).step_by(COLUMNS_BETWEEN_LIMITS) {
            if first > 0 && interruption.is_due() {
                return false;
            }
            let columns = COLUMNS_BETWEEN_LIMITS.min(later - first);
            let top = &mut self.top_panel[first * width..][..columns * width];
            let mut f12 = MatMut::from_column_major_slice_mut(top, width, columns);
            solve_unit_lower_triangular_in_place(f11.as_ref(), f12.as_mut(), Par::Seq);
            let bottom = &mut self.complement[first * later..][..columns * later];
            let f22 = MatMut::from_column_major_slice_mut(bottom, later, columns);
            matmul(f22, Accum::Add, f21.as_ref(), f12.as_ref(), -1.0, Par::Seq);
        }
        true
    }

    /// [`Self::eliminate`] as the textbook has it.
    fn eliminate_column_by_column(&mut self, pivots: &mut [usize]) {
        let Self { width, later, .. } = *self;
        let height = width + later;
        for (row, pivot) in pivots.iter_mut().enumerate() {
            *pivot = row;
        }
        for step in 0..width {
            let column = &self.left_panel[step * height..][..width];
            let mut largest = step;
            for row in step + 1..width {
                if column[row].abs() > column[largest].abs() {
                    largest = row;
                }
            }
            if largest != step {
                pivots.swap(step, largest);
                let left_columns = self.left_panel.chunks_exact_mut(height);
                for column in left_columns.chain(self.top_panel.chunks_exact_mut(width)) {
                    column.swap(step, largest);
                }
            }
            let (done, rest) = self.left_panel.split_at_mut((step + 1) * height);
            let (upper, multipliers) = done[step * height..].split_at_mut(step + 1);
            let inverse_pivot = 1.0 / upper[step];
            for multiplier in multipliers.iter_mut() {
                *multiplier *= inverse_pivot;
            }
            for column in rest.chunks_exact_mut(height) {
                let (upper, lower) = column.split_at_mut(step + 1);
                subtract_scaled(lower, upper[step], multipliers);
            }
            let (of_own_rows, of_later_rows) = multipliers.split_at(width - step - 1);
            for (index, column) in self.top_panel.chunks_exact_mut(width).enumerate() {
                let (upper, lower) = column.split_at_mut(step + 1);
                subtract_scaled(lower, upper[step], of_own_rows);
                subtract_scaled(
                    &mut self.complement[index * later..][..later],
                    upper[step],
                    of_later_rows,
                );
            }
        }
    }
}

/// Adds each value to its row of a target that begins at `first_row`.
#[inline]
pub(super) fn scatter_add(target: &mut [f64], rows: &[usize], first_row: usize, values: &[f64]) {
    for (&row, value) in rows.iter().zip(values) {
        target[row - first_row] += value;
    }
}

/// target ← target − factor·column.
#[inline(always)]
pub(super) fn subtract_scaled(target: &mut [f64], factor: f64, column: &[f64]) {
    for (value, entry) in target.iter_mut().zip(column) {
        *value -= factor * entry;
    }
}
