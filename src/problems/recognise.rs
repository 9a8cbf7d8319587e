//! Finds the rigid bodies in a system that a file gives as sparse matrices.

use nalgebra::Matrix6;

use super::global::GlobalSystem;
use super::real::{dot, max_abs, scale, sub};
use super::rigid::{BodyMass, GROUND, Geometry, JacobianRow, Link, RigidSystem};
use super::sphere_contact::{SphereContact, Twist};
use super::{Block, SparseMatrix};

/// The compact form may differ from the file by this much, relative to an entry's scale. It is a
/// few roundings: enough for frames that were computed in doubles, and far below any tolerance.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The system as rigid bodies of 6 degrees of freedom, or of 3 (planar bodies and particles).
pub(crate) fn rigid_system(system: &GlobalSystem, blocks: &[Block]) -> Option<RigidSystem> {
    [6, 3]
        .into_iter()
        .find_map(|dofs| with_body_size(system, blocks, dofs))
}

fn with_body_size(system: &GlobalSystem, blocks: &[Block], dofs: usize) -> Option<RigidSystem> {
    let mut rigid = RigidSystem {
        bodies: body_masses(&system.mass, dofs)?,
        ..RigidSystem::default()
    };
    let mut first_row = 0;
    for block in blocks {
        let mut bodies = [GROUND; 2];
        let mut rows: [JacobianRow; 3] = [[[0.0; 6]; 2]; 3];
        for (offset, row) in rows.iter_mut().enumerate().take(block.rows()) {
            for (dof, value) in system.jacobian.row(first_row + offset) {
                let body = u32::try_from(dof / dofs + 1).ok()?;
                let side = bodies
                    .iter()
                    .position(|&known| known == body || known == GROUND)?;
                bodies[side] = body;
                row[side][dof % dofs] = value;
            }
        }
        first_row += block.rows();
        let isotropic = bodies
            .iter()
            .all(|&body| matches!(rigid.bodies[body as usize], BodyMass::Isotropic { .. }));
        let mut sphere = None;
        if isotropic && block.rows() == 3 {
            // The frame is right-handed for one order of the two bodies, and left-handed for the other.
            let swapped = [bodies[1], bodies[0]];
            sphere = sphere_contact(&rows, bodies).or_else(|| {
                sphere_contact(&rows.map(|[first, second]| [second, first]), swapped)
                    .inspect(|_| bodies = swapped)
            });
        }
        let geometry = sphere.map_or(Geometry::Rows(rigid.rows.len()), Geometry::Sphere);
        if sphere.is_none() {
            rigid.rows.extend(&rows[..block.rows()]);
        }
        rigid.links.push(Link { bodies, geometry });
    }
    Some(rigid)
}

/// The diagonal blocks of M, if it has no others and each is symmetric and positive definite.
fn body_masses(mass: &SparseMatrix, dofs: usize) -> Option<Vec<BodyMass>> {
    if !mass.rows().is_multiple_of(dofs) {
        return None;
    }
    let mut bodies = vec![BodyMass::GROUND];
    for first in (0..mass.rows()).step_by(dofs) {
        let mut matrix = Matrix6::from_fn(|row, column| f64::from(row == column && row >= dofs));
        for row in 0..dofs {
            for (column, value) in mass.row(first + row) {
                matrix[(
                    row,
                    column.checked_sub(first).filter(|&column| column < dofs)?,
                )] = value;
            }
        }
        let symmetric = |row: usize, column: usize| -> bool {
            let size = (matrix[(row, row)] * matrix[(column, column)]).sqrt();
            (matrix[(row, column)] - matrix[(column, row)]).abs() <= ROUNDING * size
        };
        if !(0..dofs).all(|row| (0..row).all(|column| symmetric(row, column))) {
            return None;
        }
        bodies.push(BodyMass::new(matrix)?);
    }
    Some(bodies)
}

/// The compact contact that reproduces these rows, if there is one.
fn sphere_contact(rows: &[JacobianRow; 3], bodies: [u32; 2]) -> Option<SphereContact<f64>> {
    let twists = rows.map(|row| row.map(Twist::from_array));
    let direction = |row: usize| {
        if bodies[1] == GROUND {
            scale(-1.0, twists[row][0].linear)
        } else {
            twists[row][1].linear
        }
    };
    let [normal, tangent] = [0, 1].map(direction);
    let radii = [0, 1].map(|side| dot(twists[2][side].angular, tangent));
    let contact = SphereContact {
        normal,
        tangent,
        radii,
    };
    let close = |found: [f64; 3], given: [f64; 3], size: f64| -> bool {
        max_abs(&sub(found, given)) <= ROUNDING * size.abs()
    };
    let reproduced = (0..3).all(|row| {
        let found = contact.momenta(std::array::from_fn(|axis| f64::from(axis == row)));
        (0..2).filter(|&side| bodies[side] != GROUND).all(|side| {
            let given = twists[row][side];
            close(found[side].linear, given.linear, 1.0)
                && close(found[side].angular, given.angular, radii[side])
        })
    });
    let frame_errors = [
        dot(normal, normal) - 1.0,
        dot(tangent, tangent) - 1.0,
        dot(normal, tangent),
    ];
    (reproduced && max_abs(&frame_errors) <= ROUNDING).then_some(contact)
}
