//! (A + BÑC)x = b reduced to the rigid bodies, each of which is one node of the factorisation.
//!
//! With J the Jacobian in coordinates that make M the identity, Ñ = JJᵀ + R̃. The compliance R̃ is
//! diagonal, so it goes into Ā = A + BR̃C. Then v = JᵀCx solves
//!
//!   (I + JᵀCĀ⁻¹BJ)v = JᵀCĀ⁻¹b,   and   x = Ā⁻¹(b − BJv).

use std::sync::Arc;

use nalgebra::{Vector3, Vector6};

use super::block_diagonal::BlockDiagonal;
use super::coefficients::Coefficients;
use super::frontal::{AssemblyTree, FrontalLu, TileAddress};
use super::padded::PaddedVector;
use crate::problems::Problem;
use crate::problems::operator::WhitenedJacobian;

/// Three of translation and three of rotation.
const BODY_UNKNOWNS: usize = 6;

/// J, and where the products of its parts go in the factors.
pub(super) struct BodyForm {
    pub tree: Arc<AssemblyTree>,
    /// J.
    jacobian: WhitenedJacobian,
    /// The diagonal of R̃.
    compliance: Option<PaddedVector>,
    /// For each body, the address of its diagonal tile.
    diagonal: Vec<TileAddress>,
    /// For each group, the addresses of the tiles between its moving bodies, row by row.
    addresses: Vec<Vec<TileAddress>>,
}

impl BodyForm {
    /// Ñ = WNW, where W holds these weights. `None` if the bodies are not rigid, or if the analysis
    /// runs out of memory.
    pub fn new(problem: &Problem, weights: &PaddedVector) -> Option<Self> {
        let jacobian = problem.whitened_jacobian(weights)?;
        let mut couplings = Vec::new();
        for group in 0..weights.len() {
            if let [first, second] = jacobian.sides(group) {
                couplings.push((first.body, second.body));
            }
        }
        let tree = AssemblyTree::new(&vec![BODY_UNKNOWNS; jacobian.bodies()], &couplings)?;

        let mut addresses = vec![Vec::new(); weights.len()];
        for (group, of_group) in addresses.iter_mut().enumerate() {
            for left in jacobian.sides(group) {
                for right in jacobian.sides(group) {
                    of_group.push(tree.address(left.body, right.body));
                }
            }
        }
        let compliance = problem.compliance().map(|compliance| {
            let given = PaddedVector::from_rows(problem.groups(), compliance);
            given.component_mul(weights).component_mul(weights)
        });
        Some(Self {
            diagonal: tree.diagonal_addresses(),
            tree: Arc::new(tree),
            jacobian,
            compliance,
            addresses,
        })
    }

    /// Ñy.
    pub fn response(&self, impulses: &PaddedVector) -> PaddedVector {
        let mut response = PaddedVector::zeros(impulses.len());
        let mut motions = vec![Vector6::zeros(); self.jacobian.bodies()];
        self.jacobian.apply(&mut response, impulses, &mut motions);
        match &self.compliance {
            Some(compliance) => &response + &compliance.component_mul(impulses),
            None => response,
        }
    }

    /// Ā⁻¹.
    pub fn inverse(&self, coefficients: &Coefficients) -> BlockDiagonal {
        let Some(compliance) = &self.compliance else {
            return coefficients.own.inverse();
        };
        let weights = compliance.component_mul(&coefficients.scaling);
        let own = coefficients
            .own
            .plus_weighted(&coefficients.response, &weights);
        own.inverse()
    }

    /// Adds I + JᵀCĀ⁻¹BJ to the matrix.
    pub fn assemble(
        &self,
        coefficients: &Coefficients,
        inverse: &BlockDiagonal,
        matrix: &mut FrontalLu,
    ) {
        let identity = |i: usize, j: usize| f64::from(i == j);
        for &address in &self.diagonal {
            matrix.add(address, BODY_UNKNOWNS, BODY_UNKNOWNS, identity);
        }
        let stiffness = inverse.weighted_product(&coefficients.scaling, &coefficients.response);
        stiffness.for_each_tile(|tile| {
            // All groups of a block move the same bodies.
            let mut addresses = self.addresses[tile.row_group].iter();
            for left in self.jacobian.sides(tile.row_group) {
                let weighted = left.matrix.transpose() * tile.entries;
                let sides = self.jacobian.sides(tile.column_group);
                for (right, &address) in sides.iter().zip(&mut addresses) {
                    let product = weighted * right.matrix;
                    matrix.add(address, BODY_UNKNOWNS, BODY_UNKNOWNS, |i, j| {
                        product[(i, j)]
                    });
                }
            }
        });
    }

    /// x, from the factors of what [`Self::assemble`] gave.
    pub fn solve(
        &self,
        coefficients: &Coefficients,
        inverse: &BlockDiagonal,
        factors: &FrontalLu,
        right_side: &PaddedVector,
    ) -> PaddedVector {
        let mut motions = vec![0.0; self.tree.unknowns()];
        for (group, part) in inverse.times(right_side).iter().enumerate() {
            let impulse = coefficients.scaling[group].component_mul(part);
            self.push_bodies(group, &impulse, &mut motions);
        }
        factors.solve(&mut motions);

        let velocities = (0..right_side.len()).map(|group| self.velocity_of(group, &motions));
        let response = coefficients.response.times(&velocities.collect());
        inverse.times(&(right_side - &response))
    }

    /// Adds J_iᵀ times a group's impulse to a vector that is in the order of elimination.
    #[inline]
    fn push_bodies(&self, group: usize, impulse: &Vector3<f64>, motions: &mut [f64]) {
        for side in self.jacobian.sides(group) {
            let motion = &mut motions[self.tree.unknowns_of(side.body)];
            for (sum, term) in motion.iter_mut().zip(&side.matrix.tr_mul(impulse)) {
                *sum += term;
            }
        }
    }

    /// J_i times a vector that is in the order of elimination.
    #[inline]
    fn velocity_of(&self, group: usize, motions: &[f64]) -> Vector3<f64> {
        let mut velocity = Vector3::zeros();
        for side in self.jacobian.sides(group) {
            let motion = &motions[self.tree.unknowns_of(side.body)];
            velocity += side.matrix * Vector6::from_column_slice(motion);
        }
        velocity
    }
}
