//! (A + BÑC)x = b as it stands, with the unknowns of each block as one node of the factorisation.

use std::rc::Rc;

use super::coefficients::BlockCoefficients;
use super::frontal::{AssemblyTree, FrontalLu, TileAddress};
use super::padded::PaddedVector;
use crate::problems::Problem;
use crate::problems::block::{padded, store_unpadded};
use crate::problems::operator::TiledMatrix;

/// Ñ, and where each of its tiles goes in the factors.
pub(super) struct BlockForm {
    pub tree: Rc<AssemblyTree>,
    /// Ñ.
    delassus: TiledMatrix,
    /// For each block, the address of its diagonal tile.
    diagonal: Vec<TileAddress>,
    /// For each block, the addresses of the tiles in its row of Ñ.
    addresses: Vec<Vec<TileAddress>>,
}

impl BlockForm {
    /// `block_factors` holds 1/√m_i. `None` if the analysis runs out of memory.
    pub fn new(problem: &Problem, block_factors: &[f64]) -> Option<Self> {
        let delassus = problem.tiled().scaled(block_factors);
        let sizes: Vec<usize> = problem.blocks().iter().map(|block| block.rows()).collect();
        let mut couplings = Vec::new();
        for block in 0..sizes.len() {
            couplings.extend(delassus.row(block).iter().map(|tile| (block, tile.block)));
        }
        let tree = AssemblyTree::new(&sizes, &couplings)?;

        let mut addresses = Vec::with_capacity(sizes.len());
        for block in 0..sizes.len() {
            let tiles = delassus.row(block).iter();
            addresses.push(tiles.map(|tile| tree.address(block, tile.block)).collect());
        }
        Some(Self {
            diagonal: tree.diagonal_addresses(),
            tree: Rc::new(tree),
            delassus,
            addresses,
        })
    }

    /// Ñy.
    pub fn response(&self, impulses: &PaddedVector) -> PaddedVector {
        let mut response = PaddedVector::zeros(impulses.len());
        self.delassus.apply(&mut response, impulses);
        response
    }

    /// Adds A + BÑC to the matrix.
    pub fn assemble(&self, coefficients: &[BlockCoefficients], matrix: &mut FrontalLu) {
        for (block, row) in coefficients.iter().enumerate() {
            let rows = self.tree.size_of(block);
            matrix.add(self.diagonal[block], rows, rows, |i, j| row.own[(i, j)]);
            for (tile, &address) in self.delassus.row(block).iter().zip(&self.addresses[block]) {
                let columns = self.tree.size_of(tile.block);
                let product = row.response * tile.entries;
                let scaling = &coefficients[tile.block].scaling;
                matrix.add(address, rows, columns, |i, j| product[(i, j)] * scaling[j]);
            }
        }
    }

    /// x, from the factors of what [`Self::assemble`] gave.
    pub fn solve(&self, factors: &FrontalLu, right_side: &PaddedVector) -> PaddedVector {
        let mut vector = vec![0.0; self.tree.unknowns()];
        for (block, &part) in right_side.iter().enumerate() {
            store_unpadded(part.into(), &mut vector[self.tree.unknowns_of(block)]);
        }
        factors.solve(&mut vector);
        (0..right_side.len())
            .map(|block| padded(&vector[self.tree.unknowns_of(block)]).into())
            .collect()
    }
}
