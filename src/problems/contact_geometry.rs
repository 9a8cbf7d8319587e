//! What the Jacobian of rigid bodies tells of where their contacts are.
//!
//! A contact's row along the axis a gives a body the entries (±a, ±r × a), where r leads from the
//! body's centre to the contact. So D holds each contact's frame and its two lever arms.

use nalgebra::Vector3;

use super::operator::rigid::{GROUND, Link, RigidSystem};
use super::{Block, Problem};

/// Entries count as those of an orthonormal frame if they are this near to it, relative to their
/// size. It allows for a file that was written in single precision.
const FRAME_TOLERANCE: f64 = 1e-5;

/// A contact's normal and tangents in the world's axes, as it acts on its first moving body.
#[derive(Clone, Copy)]
pub(crate) struct ContactFrame([Vector3<f64>; 3]);

impl ContactFrame {
    /// The components in this frame of an impulse that is given in the `earlier` one.
    pub fn components_of(&self, impulse: &[f64], earlier: &Self) -> [f64; 3] {
        let mut in_world = Vector3::zeros();
        for (axis, component) in earlier.0.iter().zip(impulse) {
            in_world += axis * *component;
        }
        self.0.map(|axis| axis.dot(&in_world))
    }
}

/// One side of a contact.
#[derive(Clone, Copy)]
pub(crate) struct LeverArm {
    /// Among the moving bodies, from 0.
    pub body: usize,
    /// From the body's centre to the contact.
    pub arm: Vector3<f64>,
}

/// The entries that one row of Dᵀ has for one body.
struct RowOnBody {
    linear: Vector3<f64>,
    angular: Vector3<f64>,
}

impl Problem {
    /// `None` unless the block is a 3D contact of rigid bodies.
    pub(crate) fn contact_frame(&self, block: usize) -> Option<ContactFrame> {
        let system = self.rigid_system()?;
        let link = &system.links[block];
        let side = moving_sides(link).min_by_key(|&side| link.bodies[side])?;
        let rows = self.contact_rows(system, block, side)?;
        let [normal, first, second] = &rows[..] else {
            return None;
        };
        Some(ContactFrame([normal.linear, first.linear, second.linear]))
    }

    /// The moving bodies that a block acts on; none unless the bodies are rigid.
    pub(crate) fn bodies_of(&self, block: usize) -> Vec<usize> {
        let Some(system) = self.rigid_system() else {
            return Vec::new();
        };
        let link = &system.links[block];
        let bodies = moving_sides(link).map(|side| link.bodies[side] as usize - 1);
        bodies.collect()
    }

    /// One for each moving body of a contact. `None` for any other block, and for bodies whose
    /// angular velocities are not in the world's axes.
    pub(crate) fn lever_arms(&self, block: usize) -> Option<Vec<LeverArm>> {
        let system = self.rigid_system()?;
        let link = &system.links[block];
        let mut arms = Vec::new();
        for side in moving_sides(link) {
            arms.push(LeverArm {
                body: link.bodies[side] as usize - 1,
                arm: arm_of(&self.contact_rows(system, block, side)?)?,
            });
        }
        Some(arms)
    }

    /// `None` unless the block is a plain contact whose axes are orthonormal.
    fn contact_rows(
        &self,
        system: &RigidSystem,
        block: usize,
        side: usize,
    ) -> Option<Vec<RowOnBody>> {
        let kind = self.blocks()[block];
        if !matches!(kind, Block::Contact(_) | Block::PlanarContact(_)) {
            return None;
        }
        let mut rows: Vec<RowOnBody> = Vec::new();
        for row in 0..kind.rows() {
            let entries = system.jacobian_row(&system.links[block], row)[side];
            let linear = Vector3::from_column_slice(&entries[..3]);
            let is_unit = (linear.norm() - 1.0).abs() <= FRAME_TOLERANCE;
            let is_normal_to =
                |other: &RowOnBody| other.linear.dot(&linear).abs() <= FRAME_TOLERANCE;
            if !is_unit || !rows.iter().all(is_normal_to) {
                return None;
            }
            let angular = Vector3::from_column_slice(&entries[3..]);
            rows.push(RowOnBody { linear, angular });
        }
        Some(rows)
    }
}

fn moving_sides(link: &Link) -> impl Iterator<Item = usize> {
    (0..link.bodies.len()).filter(|&side| link.bodies[side] != GROUND)
}

/// r, from Σ a × (r × a) = (n − 1)r over the n axes of a space that holds r. `None` if no r gives
/// these rows, or they turn nothing, as a particle's do.
fn arm_of(rows: &[RowOnBody]) -> Option<Vector3<f64>> {
    let mut arm = Vector3::zeros();
    for row in rows {
        arm += row.linear.cross(&row.angular) / (rows.len() - 1) as f64;
    }
    let misfit = |row: &RowOnBody| (arm.cross(&row.linear) - row.angular).norm();
    let fits = rows
        .iter()
        .all(|row| misfit(row) < FRAME_TOLERANCE * arm.norm());
    fits.then_some(arm)
}
