//! The Jacobian of rigid bodies in coordinates where M is the identity, so that N = JJᵀ.

use nalgebra::{Matrix3x6, RowVector6, Vector3, Vector6};

use super::body_mass::scale_halves;
use super::groups::{RowGroup, RowGroups};
use super::rigid::{GROUND, RigidSystem};
use super::work::WorkCounter;

/// One group's rows of J on one body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyJacobian {
    /// Counted among the moving bodies, so without the ground.
    pub body: usize,
    /// Padded with zeros.
    pub matrix: Matrix3x6<f64>,
}

/// J = WDᵀL⁻ᵀ, where M = LLᵀ and W holds a weight for each row. Then JJᵀ = WDᵀM⁻¹DW.
pub(crate) struct WhitenedJacobian {
    /// For each group, its part on each body that it moves.
    sides: Vec<Vec<BodyJacobian>>,
    bodies: usize,
    work: WorkCounter,
}

impl WhitenedJacobian {
    pub fn new(
        system: &RigidSystem,
        groups: &RowGroups,
        weights: &[Vector3<f64>],
        work: WorkCounter,
    ) -> Self {
        let mut sides = Vec::with_capacity(groups.count());
        for group in groups.iter() {
            let link = &system.links[group.block];
            let mut parts = Vec::with_capacity(link.bodies.len());
            for (side, &body) in link.bodies.iter().enumerate() {
                if body != GROUND {
                    parts.push(body_jacobian(system, &group, side, weights[group.index]));
                }
            }
            sides.push(parts);
        }
        Self {
            sides,
            bodies: system.moving_bodies(),
            work,
        }
    }

    /// The number of moving bodies.
    pub fn bodies(&self) -> usize {
        self.bodies
    }

    /// A group's part on each body that it moves.
    pub fn sides(&self, group: usize) -> &[BodyJacobian] {
        &self.sides[group]
    }

    /// out ← JJᵀx, on vectors padded to three rows a group. `bodies` is left with Jᵀx.
    pub fn apply(&self, out: &mut [Vector3<f64>], x: &[Vector3<f64>], bodies: &mut [Vector6<f64>]) {
        self.work.add_products(1);
        bodies.fill(Vector6::zeros());
        for (sides, impulse) in self.sides.iter().zip(x) {
            for side in sides {
                bodies[side.body] += side.matrix.tr_mul(impulse);
            }
        }
        for (velocity, sides) in out.iter_mut().zip(&self.sides) {
            let parts = sides.iter().map(|side| side.matrix * bodies[side.body]);
            *velocity = parts.sum();
        }
    }
}

/// A group's part of J on one side of its link.
fn body_jacobian(
    system: &RigidSystem,
    group: &RowGroup,
    side: usize,
    weights: Vector3<f64>,
) -> BodyJacobian {
    let link = &system.links[group.block];
    let body = link.bodies[side] as usize;
    let mass = &system.bodies[body];
    let mobility = mass.whitened_mobility();
    let mut matrix = Matrix3x6::zeros();
    for (row, in_block) in group.in_block.clone().enumerate() {
        let isotropic = mass.whiten(system.jacobian_row(link, in_block)[side]);
        let whitened = scale_halves(isotropic, mobility.linear.sqrt(), mobility.angular.sqrt());
        matrix.set_row(row, &(RowVector6::from(whitened) * weights[row]));
    }
    BodyJacobian {
        body: body - 1,
        matrix,
    }
}
