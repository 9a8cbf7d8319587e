//! Finds the rigid bodies in a system that a file gives as sparse matrices.

use std::ops::Range;

use nalgebra::Matrix6;

use super::global::GlobalSystem;
use super::rigid::{BodyMass, GROUND, Geometry, JacobianRow, Link, RigidSystem};
use super::sphere_contact::{SphereContact, Twist};
use crate::problems::real::{dot, scale, sub};
use crate::problems::slices::max_abs;
use crate::problems::{Block, SparseMatrix};

/// The compact form may differ from the file by this much, relative to an entry's scale. It is a
/// few roundings: enough for frames that were computed in doubles, and far below any tolerance.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// The degrees of freedom that a body may have, in the order in which they are tried: a body in
/// space, then a planar body or a particle.
const BODY_SIZES: [usize; 2] = [6, 3];

/// The system as rigid bodies of one size; `None` if it is not made of them.
pub(super) fn rigid_system(system: &GlobalSystem, blocks: &[Block]) -> Option<RigidSystem> {
    BODY_SIZES
        .into_iter()
        .find_map(|dofs| with_body_size(system, blocks, dofs))
}

fn with_body_size(system: &GlobalSystem, blocks: &[Block], dofs: usize) -> Option<RigidSystem> {
    let mut rigid = RigidSystem {
        bodies: body_masses(&system.mass, dofs)?,
        ..RigidSystem::default()
    };
    let mut rows = Vec::new();
    let mut first_row = 0;
    for &block in blocks {
        let span = first_row..first_row + block.rows();
        first_row = span.end;
        let bodies = split_between_bodies(&system.jacobian, span, dofs, &mut rows)?;
        if let Some(link) = compact_link(&rigid.bodies, block, bodies, &rows) {
            rigid.links.push(link);
        } else {
            let geometry = Geometry::Rows(rigid.rows.len());
            rigid.links.push(Link { bodies, geometry });
            rigid.rows.extend(&rows);
        }
    }
    Some(rigid)
}

/// The ground and the diagonal blocks of M, if M has no others and each is symmetric and positive
/// definite.
fn body_masses(mass: &SparseMatrix, dofs: usize) -> Option<Vec<BodyMass>> {
    if !mass.rows().is_multiple_of(dofs) {
        return None;
    }
    let mut bodies = vec![BodyMass::GROUND];
    for first in (0..mass.rows()).step_by(dofs) {
        let matrix = body_matrix(mass, first..first + dofs)?;
        if !is_symmetric(&matrix) {
            return None;
        }
        bodies.push(BodyMass::new(matrix)?);
    }
    Some(bodies)
}

/// M's block on these degrees of freedom, filled up with the identity; `None` if M couples them to
/// others.
fn body_matrix(mass: &SparseMatrix, dofs: Range<usize>) -> Option<Matrix6<f64>> {
    let mut matrix = Matrix6::zeros();
    for row in dofs.clone() {
        for (column, value) in mass.row(row) {
            if !dofs.contains(&column) {
                return None;
            }
            matrix[(row - dofs.start, column - dofs.start)] = value;
        }
    }
    for missing in dofs.len()..matrix.nrows() {
        matrix[(missing, missing)] = 1.0;
    }
    Some(matrix)
}

fn is_symmetric(matrix: &Matrix6<f64>) -> bool {
    let agrees_with_mirror = |row: usize, column: usize| {
        let size = (matrix[(row, row)] * matrix[(column, column)]).sqrt();
        (matrix[(row, column)] - matrix[(column, row)]).abs() <= ROUNDING * size
    };
    (0..matrix.nrows()).all(|row| (0..row).all(|column| agrees_with_mirror(row, column)))
}

/// Writes these rows of Dᵀ into `rows` and returns the two bodies that they move, in the order in
/// which they appear; `None` if there are more.
fn split_between_bodies(
    jacobian: &SparseMatrix,
    span: Range<usize>,
    dofs: usize,
    rows: &mut Vec<JacobianRow>,
) -> Option<[u32; 2]> {
    rows.clear();
    let mut bodies = [GROUND; 2];
    for row in span {
        let mut sides = JacobianRow::default();
        for (dof, value) in jacobian.row(row) {
            // The ground is body 0, and marks a side that is still free.
            let body = u32::try_from(dof / dofs + 1).ok()?;
            let side = bodies
                .iter()
                .position(|&known| known == body || known == GROUND)?;
            bodies[side] = body;
            sides[side][dof % dofs] = value;
        }
        rows.push(sides);
    }
    Some(bodies)
}

/// The block as a [`SphereContact`], if it is one.
fn compact_link(
    masses: &[BodyMass],
    block: Block,
    bodies: [u32; 2],
    rows: &[JacobianRow],
) -> Option<Link> {
    let rows = match block {
        Block::Contact(_) => [rows[0], rows[1], rows[2]],
        Block::PlanarContact(_)
        | Block::Unilateral
        | Block::Bilateral
        | Block::Bounded
        | Block::SetContact { .. } => return None,
    };
    let is_isotropic = |body: u32| masses[body as usize].is_isotropic();
    if !bodies.into_iter().all(is_isotropic) {
        return None;
    }
    if let Some(link) = sphere_link(rows, bodies) {
        return Some(link);
    }
    // The frame is right-handed for one order of the two bodies, and left-handed for the other.
    let swapped_rows = rows.map(|[first, second]| [second, first]);
    sphere_link(swapped_rows, [bodies[1], bodies[0]])
}

/// The compact contact that reproduces these rows with the bodies in this order, if there is one.
fn sphere_link(rows: [JacobianRow; 3], bodies: [u32; 2]) -> Option<Link> {
    let twists = rows.map(|row| row.map(Twist::from_array));
    // An impulse pushes the second body along its axis, and the first against it.
    let axis = |row: usize| {
        if bodies[1] == GROUND {
            scale(-1.0, twists[row][0].linear)
        } else {
            twists[row][1].linear
        }
    };
    let tangent = axis(1);
    let contact = SphereContact {
        normal: axis(0),
        tangent,
        // An impulse along the second tangent turns each body about the first.
        radii: twists[2].map(|twist| dot(twist.angular, tangent)),
    };
    if !has_orthonormal_frame(&contact) || !reproduces(&contact, &twists, bodies) {
        return None;
    }
    let geometry = Geometry::Sphere(contact);
    Some(Link { bodies, geometry })
}

fn has_orthonormal_frame(contact: &SphereContact<f64>) -> bool {
    let errors = [
        dot(contact.normal, contact.normal) - 1.0,
        dot(contact.tangent, contact.tangent) - 1.0,
        dot(contact.normal, contact.tangent),
    ];
    max_abs(&errors) <= ROUNDING
}

/// Whether the contact has these rows on each body that moves.
fn reproduces(contact: &SphereContact<f64>, rows: &[[Twist<f64>; 2]; 3], bodies: [u32; 2]) -> bool {
    for (row, given) in rows.iter().enumerate() {
        let found = contact.jacobian_row(row);
        for side in 0..2 {
            let linear_error = max_abs(&sub(found[side].linear, given[side].linear));
            let angular_error = max_abs(&sub(found[side].angular, given[side].angular));
            let radius = contact.radii[side].abs();
            let agrees = linear_error <= ROUNDING && angular_error <= ROUNDING * radius;
            if bodies[side] != GROUND && !agrees {
                return false;
            }
        }
    }
    true
}
