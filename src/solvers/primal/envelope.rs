//! Symmetric matrices of tiles that store each row from its first tile to the diagonal, and their
//! factors. Rows and columns here are those of tiles.
//!
//! Elimination fills nothing outside that envelope. With leaves before roots, the envelope of a
//! robot's mass matrix holds hardly a zero, so the factors cost what its tree does.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::quad::{LoadedTile, QUAD, Quad, QuadTile, load};

/// The lower triangle of A, with whole tiles on the diagonal. [`Self::factor_rows`] turns it into
/// the L of A = LDLᵀ, with the inverses of L's diagonal tiles in their places.
#[derive(Default)]
pub(super) struct EnvelopeMatrix {
    /// Where each row starts in `tiles`, and then their number.
    starts: Vec<usize>,
    tiles: Vec<QuadTile>,
    /// D⁻¹.
    inverse_pivots: Vec<Quad>,
}

impl EnvelopeMatrix {
    /// Becomes zeros, where each row has so many tiles before its diagonal. It keeps its memory.
    pub fn reset(&mut self, widths: &[usize]) {
        let mut stored = 0;
        self.starts.clear();
        self.starts.reserve(widths.len() + 1);
        self.starts.push(stored);
        for width in widths {
            stored += width + 1;
            self.starts.push(stored);
        }
        self.tiles.clear();
        self.tiles.resize(stored, QuadTile::default());
    }

    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn stored_tiles(&self) -> usize {
        self.tiles.len()
    }

    /// The stored part of a row, which ends on the diagonal.
    #[inline(always)]
    fn row(&self, row: usize) -> &[QuadTile] {
        &self.tiles[self.starts[row]..self.starts[row + 1]]
    }

    /// A tile within the envelope.
    #[inline(always)]
    pub fn tile_mut(&mut self, row: usize, column: usize) -> &mut QuadTile {
        &mut self.tiles[self.starts[row + 1] - 1 - (row - column)]
    }

    /// Becomes a matrix whose envelope lies within its own.
    pub fn set_to(&mut self, other: &Self) {
        if self.tiles.len() == other.tiles.len() {
            return self.tiles.copy_from_slice(&other.tiles);
        }
        self.tiles.fill(QuadTile::default());
        for row in 0..self.size() {
            let source = other.row(row);
            let end = self.starts[row + 1];
            self.tiles[end - source.len()..end].copy_from_slice(source);
        }
    }

    /// out ← Ax.
    pub fn apply(&self, out: &mut [Quad], x: &[Quad]) {
        dispatch!(Level::new(), simd => self.apply_on(simd, out, x));
    }

    #[inline(always)]
    fn apply_on<S: Simd>(&self, simd: S, out: &mut [Quad], x: &[Quad]) {
        for row in 0..self.size() {
            let tiles = self.row(row);
            let width = tiles.len() - 1;
            let mut sum = LoadedTile::new(simd, &tiles[width]).times(x[row]);
            for (column, tile) in (row - width..row).zip(tiles) {
                let tile = LoadedTile::new(simd, tile);
                sum += tile.times(x[column]);
                let mirrored = tile.transposed_times(load(simd, &x[row]));
                (load(simd, &out[column]) + mirrored).store_array(&mut out[column]);
            }
            sum.store_array(&mut out[row]);
        }
    }

    /// Replaces these rows by those of the factors, given the rows before. Returns whether the
    /// matrix is positive definite so far.
    pub fn factor_rows(&mut self, rows: Range<usize>) -> bool {
        self.inverse_pivots.resize(self.size(), Quad::default());
        dispatch!(Level::new(), simd => self.factor_rows_on(simd, rows))
    }

    #[inline(always)]
    fn factor_rows_on<S: Simd>(&mut self, simd: S, rows: Range<usize>) -> bool {
        for row in rows {
            let (earlier, rest) = self.tiles.split_at_mut(self.starts[row]);
            let width = self.starts[row + 1] - self.starts[row] - 1;
            let (tiles, diagonal) = rest.split_at_mut(width);
            let first = row - width;
            // First each tile becomes L_ij·D_j, ...
            for place in 0..width {
                let column = first + place;
                let other = &earlier[self.starts[column]..self.starts[column + 1]];
                let other_width = other.len() - 1;
                let mut tile = LoadedTile::new(simd, &tiles[place]);
                for back in (1..=other_width.min(place)).rev() {
                    let known = LoadedTile::new(simd, &tiles[place - back]);
                    tile.subtract(known.times_transposed(&other[other_width - back]));
                }
                tile.times_transposed(&other[other_width])
                    .store(&mut tiles[place]);
            }
            // ... and then L_ij.
            let mut pivot_tile = LoadedTile::new(simd, &diagonal[0]);
            for (stored, inverses) in tiles.iter_mut().zip(&self.inverse_pivots[first..]) {
                let mut tile = LoadedTile::new(simd, stored);
                for column in 0..QUAD {
                    tile.0[column] *= inverses[column];
                }
                pivot_tile.subtract(tile.times_transposed(stored));
                tile.store(stored);
            }
            pivot_tile.store(&mut diagonal[0]);
            let Some(inverses) = factor_pivot_tile(&mut diagonal[0]) else {
                return false;
            };
            self.inverse_pivots[row] = inverses;
        }
        true
    }

    /// Replaces b by A⁻¹b, once every row is factored.
    pub fn solve(&self, vector: &mut [Quad]) {
        dispatch!(Level::new(), simd => self.solve_on(simd, vector));
    }

    #[inline(always)]
    fn solve_on<S: Simd>(&self, simd: S, vector: &mut [Quad]) {
        for row in 0..self.size() {
            let tiles = self.row(row);
            let width = tiles.len() - 1;
            let mut rest = load(simd, &vector[row]);
            for (known, tile) in vector[row - width..row].iter().zip(tiles) {
                rest -= LoadedTile::new(simd, tile).times(*known);
            }
            let solved = LoadedTile::new(simd, &tiles[width]).times(rest.to_array());
            solved.store_array(&mut vector[row]);
        }
        for (quad, inverses) in vector.iter_mut().zip(&self.inverse_pivots) {
            (load(simd, quad) * load(simd, inverses)).store_array(quad);
        }
        for row in (0..self.size()).rev() {
            let tiles = self.row(row);
            let width = tiles.len() - 1;
            let solved =
                LoadedTile::new(simd, &tiles[width]).transposed_times(load(simd, &vector[row]));
            solved.store_array(&mut vector[row]);
            for (quad, tile) in vector[row - width..row].iter_mut().zip(tiles) {
                let known = LoadedTile::new(simd, tile).transposed_times(solved);
                (load(simd, quad) - known).store_array(quad);
            }
        }
    }
}

/// Replaces a tile LDLᵀ by L⁻¹, and returns D⁻¹; `None` unless it is positive definite.
#[inline(always)]
fn factor_pivot_tile(tile: &mut QuadTile) -> Option<Quad> {
    let mut rest = *tile;
    let mut inverse = QuadTile::default();
    let mut inverse_pivots = Quad::default();
    let mut is_definite = true;
    // The row operations that clear the tile's lower triangle turn the identity into L⁻¹.
    for pivot in 0..QUAD {
        inverse[pivot][pivot] = 1.0;
        is_definite &= rest[pivot][pivot] > 0.0;
        inverse_pivots[pivot] = 1.0 / rest[pivot][pivot];
        for row in pivot + 1..QUAD {
            let multiplier = rest[pivot][row] * inverse_pivots[pivot];
            for column in pivot + 1..=row {
                rest[column][row] -= multiplier * rest[pivot][column];
            }
            for column in 0..=pivot {
                inverse[column][row] -= multiplier * inverse[column][pivot];
            }
        }
    }
    *tile = inverse;
    is_definite.then_some(inverse_pivots)
}

/// About the products of tiles that factor a matrix whose rows have these widths.
pub(super) fn factoring_cost(widths: &[usize]) -> usize {
    widths
        .iter()
        .map(|width| (width + 1) * (width + 2) / 2)
        .sum()
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64Mcg;

    use super::*;

    /// A random symmetric matrix in a ragged envelope, with this added to its diagonal.
    fn both_forms(shift: f64) -> (EnvelopeMatrix, DMatrix<f64>) {
        let widths = [0, 0, 2, 1, 0, 5, 3];
        let mut random = Pcg64Mcg::seed_from_u64(1);
        let mut matrix = EnvelopeMatrix::default();
        matrix.reset(&widths);
        let size = QUAD * widths.len();
        let mut dense = DMatrix::identity(size, size) * shift;
        let is_stored =
            |i: usize, j: usize| j / QUAD <= i / QUAD && i / QUAD - j / QUAD <= widths[i / QUAD];
        for i in 0..size {
            for j in (0..i).filter(|&j| is_stored(i, j)) {
                dense[(i, j)] = random.random_range(-1.0..1.0);
                dense[(j, i)] = dense[(i, j)];
            }
        }
        for i in 0..size {
            for j in (0..size).filter(|&j| is_stored(i, j)) {
                matrix.tile_mut(i / QUAD, j / QUAD)[j % QUAD][i % QUAD] = dense[(i, j)];
            }
        }
        (matrix, dense)
    }

    #[test]
    fn products_and_solves_are_those_of_dense_algebra() {
        let (mut matrix, dense) = both_forms(10.0);
        let x = DVector::from_fn(dense.nrows(), |row, _| (row as f64).cos());
        let mut quads = vec![[f64::NAN; QUAD]; matrix.size()];
        matrix.apply(&mut quads, x.as_slice().as_chunks().0);
        assert!((DVector::from_column_slice(quads.as_flattened()) - dense * &x).norm() < 1e-13);
        assert!(matrix.factor_rows(0..3) && matrix.factor_rows(3..matrix.size()));
        matrix.solve(&mut quads);
        assert!((DVector::from_column_slice(quads.as_flattened()) - x).norm() < 1e-13);
    }

    #[test]
    fn an_indefinite_matrix_has_no_factors() {
        let (mut matrix, _) = both_forms(1.0);
        assert!(!matrix.factor_rows(0..matrix.size()));
    }
}
