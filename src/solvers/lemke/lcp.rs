//! A problem on pyramids as a mixed linear complementarity problem: w = Mz + q, with 0 ≤ z ⊥ w ≥ 0
//! or, on a joint's row, w = 0 (Hart & Anitescu, §2).
//!
//! A contact has the unknowns γ_n, β_1 … β_k and λ, with γ_T = Σβ_j d_j, and the rows
//!
//!   u_n ⊥ γ_n,   d_j·u_T + λ ⊥ β_j,   μγ_n − Σβ_j ⊥ λ.
//!
//! The relaxed law has u_n − μλ in the first. A contact without friction has only γ_n.

use rand::{RngExt, SeedableRng};

use crate::problems::friction::Friction;
use crate::problems::{Block, SparseMatrix, Triplet};

/// The d_j of a block. On a 3D contact, the model must be a pyramid.
fn directions(block: Block, friction: &Friction) -> &[[f64; 2]] {
    match (block, friction.law_of(block).pyramid) {
        _ if block.friction() == 0.0 => &[],
        (_, Some(pyramid)) => &pyramid.directions,
        (_, None) => &[[1.0, 0.0], [-1.0, 0.0]],
    }
}

/// The number of a block's unknowns.
pub(crate) fn unknowns(block: Block, friction: &Friction) -> usize {
    match directions(block, friction).len() {
        0 => 1,
        edges => edges + 2,
    }
}

pub(crate) struct Lcp {
    pub rows: SparseMatrix,
    /// Mᵀ.
    pub columns: SparseMatrix,
    /// Whether each unknown belongs to a joint.
    pub free: Vec<bool>,
    /// The covering vector d: 0 on the joints' rows, and at first 1 on the others.
    pub cover: Vec<f64>,
    /// Gᵀ, where γ = Gz and q = Gᵀr.
    pub generators: SparseMatrix,
}

impl Lcp {
    /// Each block's unknowns are scaled by 1/√m_i, which gives M a diagonal near 1.
    pub fn new(
        blocks: &[Block],
        block_scales: &[f64],
        delassus: &SparseMatrix,
        friction: &Friction,
    ) -> Self {
        let (mut generators, mut coupling, mut free): (Vec<Triplet>, Vec<Triplet>, _) =
            (Vec::new(), Vec::new(), Vec::new());
        let mut first_row = 0;
        for (&block, scale) in blocks.iter().zip(block_scales) {
            let (normal, weight, edges) =
                (free.len(), 1.0 / scale.sqrt(), directions(block, friction));
            let slip = normal + edges.len() + 1;
            generators.push((normal, first_row, weight));
            for (edge, direction) in (normal + 1..).zip(edges) {
                generators.extend(
                    (1..block.rows())
                        .map(|row| (edge, first_row + row, weight * direction[row - 1])),
                );
                coupling.extend([(edge, slip, 1.0), (slip, edge, -1.0)]);
            }
            if !edges.is_empty() {
                coupling.push((slip, normal, block.friction()));
                coupling.extend((!friction.law_of(block).coulomb).then_some((
                    normal,
                    slip,
                    -block.friction(),
                )));
            }
            free.resize(
                normal + unknowns(block, friction),
                block == Block::Bilateral,
            );
            first_row += block.rows();
        }
        let size = free.len();
        let generators = SparseMatrix::assemble(size, first_row, generators);
        let rows = generators
            .product(delassus)
            .product(&generators.transposed())
            .sum(&SparseMatrix::assemble(size, size, coupling));
        let cover = free.iter().map(|&free: &bool| f64::from(!free)).collect();
        Self {
            columns: rows.transposed(),
            rows,
            free,
            cover,
            generators,
        }
    }

    /// Draws another covering vector, whose path to a solution is another.
    pub fn vary_cover(&mut self, seed: u64) {
        let mut generator = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
        self.cover
            .iter_mut()
            .filter(|entry| **entry > 0.0)
            .for_each(|entry| *entry = generator.random_range(1.0..2.0));
    }

    /// M.
    pub fn matrix(&self) -> &SparseMatrix {
        &self.rows
    }

    /// Gᵀ.
    pub fn generators(&self) -> &SparseMatrix {
        &self.generators
    }

    /// One entry of q = Gᵀr.
    pub fn constant(&self, index: usize, free_velocities: &[f64]) -> f64 {
        self.generators()
            .row(index)
            .map(|(row, value)| value * free_velocities[row])
            .sum()
    }

    pub fn size(&self) -> usize {
        self.free.len()
    }
}
