//! N in 3×3 tiles, one for each pair of blocks that are coupled.

use nalgebra::{Matrix3, Vector3};

use super::block_sparse::BlockSparse;
use super::work::WorkCounter;

/// N_ij, in the row of block i.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tile {
    /// j.
    pub block: usize,
    /// Padded with zeros.
    pub entries: Matrix3<f64>,
}

/// For each block, its tiles in the order in which its rows first use them.
pub(crate) struct TiledMatrix {
    rows: Vec<Vec<Tile>>,
    work: WorkCounter,
}

impl TiledMatrix {
    /// Groups the matrix's columns by `owners`, which holds the block of each.
    pub fn new(matrix: &BlockSparse, owners: &[usize], work: WorkCounter) -> Self {
        let mut rows = Vec::with_capacity(matrix.blocks());
        // Where each block's tile was in the last row that had one.
        let mut places = vec![usize::MAX; matrix.blocks()];
        for block in 0..matrix.blocks() {
            let mut tiles: Vec<Tile> = Vec::new();
            for (column, entries) in matrix.row(block) {
                let other = owners[column];
                let last_tile = tiles.get(places[other]);
                if last_tile.is_none_or(|tile| tile.block != other) {
                    places[other] = tiles.len();
                    tiles.push(Tile {
                        block: other,
                        entries: Matrix3::zeros(),
                    });
                }
                let offset = column - matrix.block_rows(other).start;
                let tile = &mut tiles[places[other]];
                tile.entries.set_column(offset, &Vector3::from(entries));
            }
            rows.push(tiles);
        }
        Self { rows, work }
    }

    /// The matrix with the tiles w_i N_ij w_j, given a weight w_i for each block.
    pub fn scaled(mut self, weights: &[f64]) -> Self {
        for (tiles, &weight) in self.rows.iter_mut().zip(weights) {
            for tile in tiles {
                tile.entries *= weight;
                tile.entries *= weights[tile.block];
            }
        }
        self
    }

    pub fn row(&self, block: usize) -> &[Tile] {
        &self.rows[block]
    }

    /// out ← Nx, on vectors padded to three rows a block.
    pub fn apply(&self, out: &mut [Vector3<f64>], x: &[Vector3<f64>]) {
        self.work.add_products(1);
        for (sum, tiles) in out.iter_mut().zip(&self.rows) {
            *sum = tiles.iter().map(|tile| tile.entries * x[tile.block]).sum();
        }
    }
}
