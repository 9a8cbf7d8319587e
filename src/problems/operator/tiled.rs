//! N in 3×3 tiles, one for each pair of row groups that are coupled.

use nalgebra::{Matrix3, Vector3};

use super::groups::RowGroups;
use super::work::WorkCounter;
use crate::problems::SparseMatrix;

/// N_ij, in the row of group i.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tile {
    /// j.
    pub group: usize,
    /// Padded with zeros.
    pub entries: Matrix3<f64>,
}

/// For each group, its tiles in the order in which its rows first use them.
pub(crate) struct TiledMatrix {
    rows: Vec<Vec<Tile>>,
    work: WorkCounter,
}

impl TiledMatrix {
    /// Groups the matrix's columns as its rows are grouped.
    pub fn new(matrix: &SparseMatrix, groups: &RowGroups, work: WorkCounter) -> Self {
        let owners = groups.owners();
        let first_rows: Vec<usize> = groups.iter().map(|group| group.rows.start).collect();
        let mut rows = Vec::with_capacity(groups.count());
        // Where each group's tile was in the last row that had one.
        let mut places = vec![usize::MAX; groups.count()];
        let mut tiles: Vec<Tile> = Vec::new();
        for group in groups.iter() {
            tiles.clear();
            for (offset, row) in group.rows.enumerate() {
                for (column, value) in matrix.row(row) {
                    let other = owners[column];
                    let last_tile = tiles.get(places[other]);
                    if last_tile.is_none_or(|tile| tile.group != other) {
                        places[other] = tiles.len();
                        tiles.push(Tile {
                            group: other,
                            entries: Matrix3::zeros(),
                        });
                    }
                    tiles[places[other]].entries[(offset, column - first_rows[other])] = value;
                }
            }
            rows.push(tiles.clone());
        }
        Self { rows, work }
    }

    /// The matrix WNW, given the diagonal of W for each group.
    pub fn scaled(mut self, weights: &[Vector3<f64>]) -> Self {
        for (tiles, row_weights) in self.rows.iter_mut().zip(weights) {
            for tile in tiles {
                let column_weights = &weights[tile.group];
                tile.entries = Matrix3::from_fn(|row, column| {
                    tile.entries[(row, column)] * row_weights[row] * column_weights[column]
                });
            }
        }
        self
    }

    pub fn row(&self, group: usize) -> &[Tile] {
        &self.rows[group]
    }

    /// out ← Nx, on vectors padded to three rows a group.
    pub fn apply(&self, out: &mut [Vector3<f64>], x: &[Vector3<f64>]) {
        self.work.add_products(1);
        for (sum, tiles) in out.iter_mut().zip(&self.rows) {
            *sum = tiles.iter().map(|tile| tile.entries * x[tile.group]).sum();
        }
    }
}
