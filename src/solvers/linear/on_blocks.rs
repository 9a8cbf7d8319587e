//! (A + BÑC)x = b as it stands, with the unknowns of each block as one node of the factorisation.

use std::ops::Range;
use std::sync::Arc;

use super::coefficients::Coefficients;
use super::frontal::{AssemblyTree, FrontalLu, TileAddress};
use super::padded::PaddedVector;
use crate::problems::Problem;
use crate::problems::block::{padded, store_unpadded};
use crate::problems::operator::{RowGroups, TiledMatrix};

/// Ñ, and where each of its tiles goes in the factors.
pub(super) struct BlockForm {
    pub tree: Arc<AssemblyTree>,
    /// Ñ.
    delassus: TiledMatrix,
    places: Vec<GroupPlace>,
}

/// Where one group's rows are in the factors.
struct GroupPlace {
    /// In the order of elimination.
    unknowns: Range<usize>,
    /// The address of its diagonal tile.
    diagonal: TileAddress,
    /// The addresses of the tiles in its row of Ñ.
    row: Vec<TileAddress>,
}

impl BlockForm {
    /// Ñ = WNW, where W holds these weights. `None` if the analysis runs out of memory.
    pub fn new(problem: &Problem, weights: &PaddedVector) -> Option<Self> {
        let groups = problem.groups();
        let delassus = problem.tiled().scaled(weights);
        let sizes: Vec<usize> = problem.blocks().iter().map(|block| block.rows()).collect();
        let mut couplings = Vec::new();
        for group in groups.iter() {
            for tile in delassus.row(group.index) {
                couplings.push((group.block, groups.get(tile.group).block));
            }
        }
        let tree = AssemblyTree::new(&sizes, &couplings)?;

        let mut places = Vec::with_capacity(groups.count());
        for group in groups.iter() {
            let address = |column: usize| address_of(&tree, groups, group.index, column);
            let tiles = delassus.row(group.index).iter();
            let first = tree.unknowns_of(group.block).start + group.in_block.start;
            places.push(GroupPlace {
                unknowns: first..first + group.rows.len(),
                diagonal: address(group.index),
                row: tiles.map(|tile| address(tile.group)).collect(),
            });
        }
        Some(Self {
            tree: Arc::new(tree),
            delassus,
            places,
        })
    }

    /// Ñy.
    pub fn response(&self, impulses: &PaddedVector) -> PaddedVector {
        let mut response = PaddedVector::zeros(impulses.len());
        self.delassus.apply(&mut response, impulses);
        response
    }

    /// Adds A + BÑC to the matrix.
    pub fn assemble(
        &self,
        groups: &RowGroups,
        coefficients: &Coefficients,
        matrix: &mut FrontalLu,
    ) {
        let size_of = |group: usize| self.places[group].unknowns.len();
        coefficients.own.for_each_tile(|own| {
            let address = if own.row_group == own.column_group {
                self.places[own.row_group].diagonal
            } else {
                address_of(&self.tree, groups, own.row_group, own.column_group)
            };
            let columns = size_of(own.column_group);
            matrix.add(address, size_of(own.row_group), columns, |i, j| {
                own.entries[(i, j)]
            });
        });
        coefficients.response.for_each_tile(|response| {
            let row = response.row_group;
            for (index, tile) in self.delassus.row(response.column_group).iter().enumerate() {
                let address = if row == response.column_group {
                    self.places[row].row[index]
                } else {
                    address_of(&self.tree, groups, row, tile.group)
                };
                let product = response.entries * tile.entries;
                let scaling = &coefficients.scaling[tile.group];
                matrix.add(address, size_of(row), size_of(tile.group), |i, j| {
                    product[(i, j)] * scaling[j]
                });
            }
        });
    }

    /// x, from the factors of what [`Self::assemble`] gave.
    pub fn solve(&self, factors: &FrontalLu, right_side: &PaddedVector) -> PaddedVector {
        let mut vector = vec![0.0; self.tree.unknowns()];
        for (place, &part) in self.places.iter().zip(right_side.iter()) {
            store_unpadded(part.into(), &mut vector[place.unknowns.clone()]);
        }
        factors.solve(&mut vector);
        let part_at = |place: &GroupPlace| padded(&vector[place.unknowns.clone()]).into();
        self.places.iter().map(part_at).collect()
    }
}

/// The address of the tile between two groups.
fn address_of(tree: &AssemblyTree, groups: &RowGroups, row: usize, column: usize) -> TileAddress {
    let row = groups.get(row);
    let column = groups.get(column);
    let between_blocks = tree.address(row.block, column.block);
    between_blocks.part_from(row.in_block.start, column.in_block.start)
}
