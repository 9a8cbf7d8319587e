//! A matrix that couples only the rows within each block.

use nalgebra::{DMatrix, DVector, Matrix3};

use super::padded::PaddedVector;
use crate::problems::operator::{GROUP_ROWS, RowGroups};

/// A 3×3 tile for each group of rows, except that a block may have a dense matrix in their place.
#[derive(Clone, Default)]
pub(crate) struct BlockDiagonal {
    /// The tile of a group is zero if its block is among `dense`.
    tiles: Vec<Matrix3<f64>>,
    dense: Vec<DenseBlock>,
}

#[derive(Clone)]
struct DenseBlock {
    /// The groups that its rows are in, in their order.
    groups: Vec<usize>,
    matrix: DMatrix<f64>,
}

/// The entries between two groups of one block, padded with zeros.
pub(super) struct PlacedTile {
    pub row_group: usize,
    pub column_group: usize,
    pub entries: Matrix3<f64>,
}

impl BlockDiagonal {
    /// One tile for each group.
    pub fn new(tiles: Vec<Matrix3<f64>>) -> Self {
        Self {
            tiles,
            dense: Vec::new(),
        }
    }

    pub fn set_tile(&mut self, group: usize, tile: Matrix3<f64>) {
        self.tiles[group] = tile;
    }

    /// Gives a block whose tiles are zero a matrix on all of its rows.
    pub fn set_dense(&mut self, groups: &RowGroups, block: usize, matrix: DMatrix<f64>) {
        let groups = groups.of_block(block).map(|group| group.index).collect();
        self.dense.push(DenseBlock { groups, matrix });
    }

    /// Calls `visit` on tiles whose sum is the matrix.
    #[inline]
    pub(super) fn for_each_tile(&self, mut visit: impl FnMut(PlacedTile)) {
        for (group, &entries) in self.tiles.iter().enumerate() {
            visit(PlacedTile {
                row_group: group,
                column_group: group,
                entries,
            });
        }
        for block in &self.dense {
            for (row, &row_group) in block.groups.iter().enumerate() {
                for (column, &column_group) in block.groups.iter().enumerate() {
                    visit(PlacedTile {
                        row_group,
                        column_group,
                        entries: block.tile(row, column),
                    });
                }
            }
        }
    }

    pub(super) fn times(&self, vector: &PaddedVector) -> PaddedVector {
        let parts = self.tiles.iter().zip(vector.iter());
        let mut product: PaddedVector = parts.map(|(tile, part)| tile * part).collect();
        for block in &self.dense {
            let rows = &block.matrix * block.part_of(vector);
            product.set_rows(block.groups.iter().copied(), rows.as_slice());
        }
        product
    }

    /// Where a block is singular, it is NaN.
    pub(super) fn inverse(&self) -> Self {
        let tile_inverse = |tile: &Matrix3<f64>| tile.lu().try_inverse();
        let inverses = self.tiles.iter().map(tile_inverse);
        let tiles = inverses.map(|inverse| inverse.unwrap_or(Matrix3::repeat(f64::NAN)));
        let mut inverse = Self {
            tiles: tiles.collect(),
            dense: self.dense.clone(),
        };
        for block in &mut inverse.dense {
            for &group in &block.groups {
                inverse.tiles[group] = Matrix3::zeros();
            }
            match block.matrix.clone().lu().try_inverse() {
                Some(matrix) => block.matrix = matrix,
                None => block.matrix.fill(f64::NAN),
            }
        }
        inverse
    }

    /// diag(`weights`)·self·`other`, where both are dense at the same blocks.
    pub(super) fn weighted_product(&self, weights: &PaddedVector, other: &Self) -> Self {
        let mut product = self.clone();
        for (group, tile) in product.tiles.iter_mut().enumerate() {
            *tile = Matrix3::from_diagonal(&weights[group]) * *tile * other.tiles[group];
        }
        for (block, factor) in product.dense.iter_mut().zip(&other.dense) {
            let weights = DMatrix::from_diagonal(&block.part_of(weights));
            block.matrix = weights * &block.matrix * &factor.matrix;
        }
        product
    }

    /// self + `other`·diag(`weights`), where both are dense at the same blocks.
    pub(super) fn plus_weighted(&self, other: &Self, weights: &PaddedVector) -> Self {
        let mut sum = self.clone();
        for (group, tile) in sum.tiles.iter_mut().enumerate() {
            *tile += other.tiles[group] * Matrix3::from_diagonal(&weights[group]);
        }
        for (block, term) in sum.dense.iter_mut().zip(&other.dense) {
            let weights = DMatrix::from_diagonal(&block.part_of(weights));
            block.matrix += &term.matrix * weights;
        }
        sum
    }
}

impl DenseBlock {
    fn part_of(&self, vector: &PaddedVector) -> DVector<f64> {
        let rows = vector.rows(self.groups.iter().copied(), self.matrix.nrows());
        DVector::from_column_slice(&rows)
    }

    /// The tile between two of its groups, which are counted from its first.
    fn tile(&self, row: usize, column: usize) -> Matrix3<f64> {
        Matrix3::from_fn(|i, j| {
            let place = (GROUP_ROWS * row + i, GROUP_ROWS * column + j);
            self.matrix.get(place).copied().unwrap_or(0.0)
        })
    }
}
