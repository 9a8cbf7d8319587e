//! A problem on pyramids as a mixed linear complementarity problem (Hart & Anitescu, §2):
//!
//!   w = Mz + q,   0 ≤ z ⊥ w ≥ 0,   or w = 0 on a joint's row.
//!
//! A contact has the unknowns γ_n, β_1 … β_k and λ, with γ_T = Σβ_j d_j, and the rows
//!
//!   u_n ⊥ γ_n,   d_j·u_T + λ ⊥ β_j,   μγ_n − Σβ_j ⊥ λ.
//!
//! The relaxed law has u_n − μλ in the first. A contact without friction has only γ_n. With γ = Gz,
//! that makes q = Gᵀr and M = GᵀNG + E, where E holds the terms in λ and the rows of λ.

use std::ops::Range;

use rand::{RngExt, SeedableRng};

use crate::problems::{Block, BlockLaw, Laws, SparseMatrix, Triplet};
use crate::solvers::slices::add_multiple;

/// The two edges of a 2D contact's wedge, which are exact.
const WEDGE_EDGES: [[f64; 2]; 2] = [[1.0, 0.0], [-1.0, 0.0]];
/// The entries of a varied covering vector. They stay near 1, as the tolerances assume.
const VARIED_COVER: Range<f64> = 1.0..2.0;

/// The d_j of a block.
///
/// # Panics
/// On a round cone with friction.
fn edges_of(block: Block, laws: &Laws) -> &[[f64; 2]] {
    if block.friction() == 0.0 {
        return &[];
    }
    match laws.of(block) {
        BlockLaw::Pyramid(_, pyramid) => &pyramid.directions,
        BlockLaw::Wedge(_) => &WEDGE_EDGES,
        BlockLaw::Unilateral | BlockLaw::Bilateral => &[],
        BlockLaw::Cone(_) => panic!("an LCP has no round cone"),
    }
}

/// The number of a block's unknowns.
pub(super) fn unknowns_of(block: Block, laws: &Laws) -> usize {
    match edges_of(block, laws).len() {
        0 => 1,
        edges => edges + 2,
    }
}

/// M, G, and the covering vector d of Lemke's w = Mz + dz₀ + q.
pub(crate) struct Lcp {
    matrix: SparseMatrix,
    /// Mᵀ, to read M by columns.
    transposed: SparseMatrix,
    /// Gᵀ.
    generators: SparseMatrix,
    /// Whether each unknown belongs to a joint.
    joints: Vec<bool>,
    /// d: 0 on the joints' rows, and at first 1 on the others.
    cover: Vec<f64>,
}

impl Lcp {
    /// Each block's unknowns are scaled by 1/√m_i, which gives M a diagonal near 1. On 3D contacts,
    /// the model must be a pyramid.
    pub fn new(
        blocks: &[Block],
        block_scales: &[f64],
        delassus: &SparseMatrix,
        laws: &Laws,
    ) -> Self {
        let mut entries = LcpEntries::default();
        for (&block, &scale) in blocks.iter().zip(block_scales) {
            entries.add_block(block, 1.0 / scale.sqrt(), laws);
        }
        let size = entries.joints.len();
        let generators = SparseMatrix::assemble(size, entries.rows, entries.generators);
        let friction = SparseMatrix::assemble(size, size, entries.friction);
        let response = generators
            .product(delassus)
            .product(&generators.transposed());
        let matrix = response.sum(&friction);
        Self {
            transposed: matrix.transposed(),
            matrix,
            generators,
            cover: entries
                .joints
                .iter()
                .map(|&joint| f64::from(!joint))
                .collect(),
            joints: entries.joints,
        }
    }

    /// The number of unknowns, without z₀.
    pub fn size(&self) -> usize {
        self.joints.len()
    }

    /// M.
    pub fn matrix(&self) -> &SparseMatrix {
        &self.matrix
    }

    /// Gᵀ.
    pub fn generators(&self) -> &SparseMatrix {
        &self.generators
    }

    /// One entry of q = Gᵀr.
    pub fn constant(&self, index: usize, free_velocities: &[f64]) -> f64 {
        let terms = self.generators.row(index);
        terms.map(|(row, value)| value * free_velocities[row]).sum()
    }

    /// d.
    pub(super) fn cover(&self) -> &[f64] {
        &self.cover
    }

    /// The index of z₀, whose column d comes after those of M.
    pub(super) fn artificial(&self) -> usize {
        self.size()
    }

    /// Whether this z is free and its w must be zero. z₀ is no joint.
    #[inline]
    pub(super) fn is_joint(&self, index: usize) -> bool {
        self.joints.get(index) == Some(&true)
    }

    /// The rows with 0 ≤ z ⊥ w ≥ 0.
    pub(super) fn complementary_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.size()).filter(|&row| !self.joints[row])
    }

    /// The rows with w = 0.
    pub(super) fn joint_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.size()).filter(|&row| self.joints[row])
    }

    /// How far this entry of q is from needing no z.
    pub(super) fn load(&self, row: usize, constant: f64) -> f64 {
        let block = if self.joints[row] {
            Block::Bilateral
        } else {
            Block::Unilateral
        };
        block.load(&[constant])
    }

    /// Adds `factor` times a column of [M d].
    #[inline]
    pub(super) fn add_column(&self, column: usize, factor: f64, sum: &mut [f64]) {
        if column == self.artificial() {
            add_multiple(sum, factor, &self.cover);
            return;
        }
        for (row, value) in self.transposed.row(column) {
            sum[row] += factor * value;
        }
    }

    /// Draws another covering vector, whose path to a solution is another.
    pub(super) fn vary_cover(&mut self, seed: u64) {
        let mut generator = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
        for (entry, &is_joint) in self.cover.iter_mut().zip(&self.joints) {
            if !is_joint {
                *entry = generator.random_range(VARIED_COVER);
            }
        }
    }
}

/// Gᵀ and E, while they are gathered block by block.
#[derive(Default)]
struct LcpEntries {
    generators: Vec<Triplet>,
    friction: Vec<Triplet>,
    /// For each unknown so far, whether it belongs to a joint.
    joints: Vec<bool>,
    /// The problem's rows so far.
    rows: usize,
}

impl LcpEntries {
    /// Adds a block whose impulses are `weight` times its unknowns.
    fn add_block(&mut self, block: Block, weight: f64, laws: &Laws) {
        let edges = edges_of(block, laws);
        let normal = self.joints.len();
        let lambda = normal + edges.len() + 1;
        self.generators.push((normal, self.rows, weight));
        for (beta, edge) in (normal + 1..lambda).zip(edges) {
            let tangent_rows = self.rows + 1..self.rows + block.rows();
            for (row, component) in tangent_rows.zip(edge) {
                self.generators.push((beta, row, weight * component));
            }
            self.friction.push((beta, lambda, 1.0));
            self.friction.push((lambda, beta, -1.0));
        }
        if !edges.is_empty() {
            self.friction.push((lambda, normal, block.friction()));
            if !laws.of(block).is_coulomb() {
                self.friction.push((normal, lambda, -block.friction()));
            }
        }
        let end = normal + unknowns_of(block, laws);
        self.joints.resize(end, block.is_bilateral());
        self.rows += block.rows();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::{FrictionModel, Law};

    #[test]
    fn a_planar_contact_has_the_matrix_of_the_paper() {
        let delassus = SparseMatrix::from_rows(&[[4.0, 1.0], [1.0, 4.0]]).unwrap();
        for (law, lift_off) in [(Law::Coulomb, 0.0), (Law::Relaxed, -0.3)] {
            let laws = Laws::new(FrictionModel::cone(law));
            let lcp = Lcp::new(&[Block::PlanarContact(0.3)], &[4.0], &delassus, &laws);
            let expected = SparseMatrix::from_rows(&[
                [1.0, 0.25, -0.25, lift_off],
                [0.25, 1.0, -1.0, 1.0],
                [-0.25, -1.0, 1.0, 1.0],
                [0.3, -1.0, -1.0, 0.0],
            ]);
            assert_eq!(lcp.matrix(), &expected.unwrap());
            let constant: Vec<f64> = (0..4).map(|row| lcp.constant(row, &[-2.0, 6.0])).collect();
            assert_eq!(constant, [-1.0, 3.0, -3.0, 0.0]);
        }
    }
}
