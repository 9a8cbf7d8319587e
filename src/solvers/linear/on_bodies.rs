//! (A + BÑC)x = b reduced to the rigid bodies, each of which is one node of the factorisation.
//!
//! With J the Jacobian in coordinates that make M the identity, Ñ = JJᵀ. Then v = JᵀCx solves
//!
//!   (I + JᵀCA⁻¹BJ)v = JᵀCA⁻¹b,   and   x = A⁻¹(b − BJv).

use std::rc::Rc;

use nalgebra::{Matrix3, Vector3, Vector6};

use super::coefficients::BlockCoefficients;
use super::frontal::{AssemblyTree, FrontalLu, TileAddress};
use super::padded::PaddedVector;
use crate::problems::operator::WhitenedJacobian;

/// Three of translation and three of rotation.
const BODY_UNKNOWNS: usize = 6;

/// J, and where the products of its parts go in the factors.
pub(super) struct BodyForm {
    pub tree: Rc<AssemblyTree>,
    /// J.
    jacobian: WhitenedJacobian,
    /// For each body, the address of its diagonal tile.
    diagonal: Vec<TileAddress>,
    /// For each block, the addresses of the tiles between its moving bodies, row by row.
    addresses: Vec<Vec<TileAddress>>,
}

impl BodyForm {
    /// `None` if the analysis runs out of memory.
    pub fn new(jacobian: WhitenedJacobian, blocks: usize) -> Option<Self> {
        let mut couplings = Vec::new();
        for block in 0..blocks {
            if let [first, second] = jacobian.sides(block) {
                couplings.push((first.body, second.body));
            }
        }
        let tree = AssemblyTree::new(&vec![BODY_UNKNOWNS; jacobian.bodies()], &couplings)?;

        let mut addresses = vec![Vec::new(); blocks];
        for (block, of_block) in addresses.iter_mut().enumerate() {
            for left in jacobian.sides(block) {
                for right in jacobian.sides(block) {
                    of_block.push(tree.address(left.body, right.body));
                }
            }
        }
        Some(Self {
            diagonal: tree.diagonal_addresses(),
            tree: Rc::new(tree),
            jacobian,
            addresses,
        })
    }

    /// Ñy.
    pub fn response(&self, impulses: &PaddedVector) -> PaddedVector {
        let mut response = PaddedVector::zeros(impulses.len());
        let mut motions = vec![Vector6::zeros(); self.jacobian.bodies()];
        self.jacobian.apply(&mut response, impulses, &mut motions);
        response
    }

    /// Adds I + JᵀCA⁻¹BJ to the matrix. `inverses` holds the blocks of A⁻¹.
    pub fn assemble(
        &self,
        coefficients: &[BlockCoefficients],
        inverses: &[Matrix3<f64>],
        matrix: &mut FrontalLu,
    ) {
        let identity = |i: usize, j: usize| f64::from(i == j);
        for &address in &self.diagonal {
            matrix.add(address, BODY_UNKNOWNS, BODY_UNKNOWNS, identity);
        }
        for (block, row) in coefficients.iter().enumerate() {
            let stiffness = Matrix3::from_diagonal(&row.scaling) * inverses[block] * row.response;
            let sides = self.jacobian.sides(block);
            let mut addresses = self.addresses[block].iter();
            for left in sides {
                let weighted = left.matrix.transpose() * stiffness;
                for (right, &address) in sides.iter().zip(&mut addresses) {
                    let product = weighted * right.matrix;
                    matrix.add(address, BODY_UNKNOWNS, BODY_UNKNOWNS, |i, j| {
                        product[(i, j)]
                    });
                }
            }
        }
    }

    /// x, from the factors of what [`Self::assemble`] gave.
    pub fn solve(
        &self,
        coefficients: &[BlockCoefficients],
        inverses: &[Matrix3<f64>],
        factors: &FrontalLu,
        right_side: &PaddedVector,
    ) -> PaddedVector {
        let mut motions = vec![0.0; self.tree.unknowns()];
        for (block, row) in coefficients.iter().enumerate() {
            let impulse = row
                .scaling
                .component_mul(&(inverses[block] * right_side[block]));
            self.push_bodies(block, &impulse, &mut motions);
        }
        factors.solve(&mut motions);

        let mut solution = PaddedVector::zeros(right_side.len());
        for (block, row) in coefficients.iter().enumerate() {
            let velocity = self.velocity_of(block, &motions);
            solution[block] = inverses[block] * (right_side[block] - row.response * velocity);
        }
        solution
    }

    /// Adds J_iᵀ times a block's impulse to a vector that is in the order of elimination.
    #[inline]
    fn push_bodies(&self, block: usize, impulse: &Vector3<f64>, motions: &mut [f64]) {
        for side in self.jacobian.sides(block) {
            let motion = &mut motions[self.tree.unknowns_of(side.body)];
            for (sum, term) in motion.iter_mut().zip(&side.matrix.tr_mul(impulse)) {
                *sum += term;
            }
        }
    }

    /// J_i times a vector that is in the order of elimination.
    #[inline]
    fn velocity_of(&self, block: usize, motions: &[f64]) -> Vector3<f64> {
        let mut velocity = Vector3::zeros();
        for side in self.jacobian.sides(block) {
            let motion = &motions[self.tree.unknowns_of(side.body)];
            velocity += side.matrix * Vector6::from_column_slice(motion);
        }
        velocity
    }
}
