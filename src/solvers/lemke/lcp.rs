//! A problem on pyramids as a mixed linear complementarity problem (Hart & Anitescu, §2):
//!
//!   w = Mz + q,   0 ≤ z ⊥ w ≥ 0,   or w = 0 on a joint's row.
//!
//! With γ = γ₀ + Gz, that makes q = Gᵀ(r + Nγ₀) + e and M = GᵀNG + E. `unknowns` has G, E and e.

use std::ops::Range;

use rand::{RngExt, SeedableRng};

use super::unknowns::{LcpBlock, LcpEntries};
use crate::problems::SparseMatrix;
use crate::solvers::slices::add_multiple;

/// The entries of a varied covering vector. They stay near 1, as the tolerances assume.
const VARIED_COVER: Range<f64> = 1.0..2.0;

/// M, G, and the covering vector d of Lemke's w = Mz + dz₀ + q.
pub(crate) struct Lcp {
    matrix: SparseMatrix,
    /// Mᵀ, to read M by columns.
    transposed: SparseMatrix,
    /// Gᵀ.
    generators: SparseMatrix,
    /// `None` if all of it is zero, as it is without bounded rows. `nsgs` keeps an LCP for each
    /// contact, so their size counts.
    shift: Option<Box<BoundShift>>,
    /// Whether each unknown belongs to a joint.
    joints: Vec<bool>,
    /// d: 0 on the joints' rows, and at first 1 on the others.
    cover: Vec<f64>,
}

/// What bounded rows add to an LCP.
struct BoundShift {
    /// γ₀.
    origin: Vec<f64>,
    /// GᵀNγ₀ + e, the part of q that does not depend on r.
    offsets: Vec<f64>,
}

impl Lcp {
    /// For these blocks and their N.
    pub fn new(blocks: &[LcpBlock<'_>], delassus: &SparseMatrix) -> Self {
        let mut entries = LcpEntries::default();
        for block in blocks {
            entries.add_block(block);
        }
        let size = entries.joints.len();
        let generators = SparseMatrix::assemble(size, entries.origin.len(), entries.generators);
        let mut shift = None;
        if entries
            .origin
            .iter()
            .chain(&entries.rooms)
            .any(|&value| value != 0.0)
        {
            let origin = entries.origin;
            let mut offsets = generators.times(&delassus.times(&origin));
            add_multiple(&mut offsets, 1.0, &entries.rooms);
            shift = Some(Box::new(BoundShift { origin, offsets }));
        }
        let friction = SparseMatrix::assemble(size, size, entries.friction);
        let response = generators
            .product(delassus)
            .product(&generators.transposed());
        let matrix = response.sum(&friction);
        Self {
            transposed: matrix.transposed(),
            matrix,
            generators,
            shift,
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

    /// γ₀, the impulses where z = 0; empty if they are all zero.
    pub(super) fn origin(&self) -> &[f64] {
        self.shift.as_ref().map_or(&[], |shift| &shift.origin)
    }

    /// One entry of q, for this r.
    pub fn constant(&self, index: usize, free_velocities: &[f64]) -> f64 {
        let terms = self.generators.row(index);
        let load: f64 = terms.map(|(row, value)| value * free_velocities[row]).sum();
        match &self.shift {
            Some(shift) => load + shift.offsets[index],
            None => load,
        }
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
        if self.joints[row] {
            constant.abs()
        } else {
            -constant
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::{BlockLaw, Law, PaddedLaw};

    #[test]
    fn a_planar_contact_has_the_matrix_of_the_paper() {
        let delassus = SparseMatrix::from_rows(&[[4.0, 1.0], [1.0, 4.0]]).unwrap();
        for (law, lift_off) in [(Law::Coulomb, 0.0), (Law::Relaxed, -0.3)] {
            let law = BlockLaw::Wedge(law);
            let lcp = Lcp::new(
                &[LcpBlock::of_padded(PaddedLaw { law, mu: 0.3 }, 4.0)],
                &delassus,
            );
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
