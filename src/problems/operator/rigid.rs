//! Rigid bodies with at most two to a block: the form that is swept without forming N.

use std::ops::Range;

pub(crate) use super::body_mass::BodyMass;
use super::sphere_contact::{SphereContact, Twist};
use crate::problems::block::{padded, store_unpadded};
use crate::problems::slices::inner;
use crate::problems::{Block, SparseMatrix};

/// Body 0 stands for everything that impulses do not move.
pub(crate) const GROUND: u32 = 0;
/// The degrees of freedom of a body.
pub(super) const BODY_DOFS: usize = 6;

/// One row of Dᵀ: six entries for each of the two bodies.
pub(crate) type JacobianRow = [[f64; 6]; 2];

/// How a block's rows of Dᵀ are stored.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Geometry {
    /// Only between isotropic bodies, which the kernels leave in their own coordinates.
    Sphere(SphereContact<f64>),
    /// The index of the block's first row in [`RigidSystem::rows`].
    Rows(usize),
}

/// How one block joins two different bodies, or one body and the ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// Indices into [`RigidSystem::bodies`].
    pub bodies: [u32; 2],
    pub geometry: Geometry,
}

/// M and D. A vector of the bodies has six numbers for each, the ground included.
#[derive(Clone, Debug, Default)]
pub(crate) struct RigidSystem {
    /// Starts with the ground.
    pub bodies: Vec<BodyMass>,
    /// One for each block.
    pub links: Vec<Link>,
    /// The rows of the links that have no compact form.
    pub rows: Vec<JacobianRow>,
}

impl RigidSystem {
    /// The number of bodies without the ground.
    pub fn moving_bodies(&self) -> usize {
        self.bodies.len() - 1
    }

    pub fn degrees_of_freedom(&self) -> usize {
        BODY_DOFS * self.moving_bodies()
    }

    /// Row `row` of a block's Jacobian.
    #[inline]
    pub fn jacobian_row(&self, link: &Link, row: usize) -> JacobianRow {
        match link.geometry {
            Geometry::Rows(first) => self.rows[first + row],
            Geometry::Sphere(contact) => contact.jacobian_row(row).map(Twist::to_array),
        }
    }

    /// N_ii of the block with this index and up to three rows, padded with zeros.
    pub fn diagonal_block(&self, index: usize, rows: usize) -> [[f64; 3]; 3] {
        self.diagonal_tile(index, 0..rows, 0..rows)
    }

    /// Up to three rows and columns of a block's N_ii, padded with zeros. A sphere contact's are
    /// all of it.
    #[inline]
    pub fn diagonal_tile(
        &self,
        index: usize,
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> [[f64; 3]; 3] {
        let link = &self.links[index];
        let first = &self.bodies[link.bodies[0] as usize];
        let second = &self.bodies[link.bodies[1] as usize];
        if let Geometry::Sphere(contact) = &link.geometry {
            return sphere_diagonal_block(contact, first, second);
        }
        let mut tile = [[0.0; 3]; 3];
        for (place, column) in columns.enumerate() {
            let momenta = self.jacobian_row(link, column);
            let velocities = [first.velocity(momenta[0]), second.velocity(momenta[1])];
            for (entries, row) in tile.iter_mut().zip(rows.clone()) {
                let jacobian = self.jacobian_row(link, row);
                entries[place] = inner(jacobian.as_flattened(), velocities.as_flattened());
            }
        }
        tile
    }

    /// momenta ← Dγ.
    pub fn apply_directions(&self, blocks: &[Block], momenta: &mut [[f64; 6]], impulses: &[f64]) {
        momenta.fill([0.0; 6]);
        let mut first_row = 0;
        for (link, block) in self.links.iter().zip(blocks) {
            let impulse = &impulses[first_row..first_row + block.rows()];
            first_row += block.rows();
            match link.geometry {
                Geometry::Sphere(contact) => {
                    let shares = contact.momenta(padded(impulse)).map(Twist::to_array);
                    add_momenta(momenta, link, 1.0, &shares);
                }
                Geometry::Rows(first) => {
                    for (row, &factor) in self.rows[first..].iter().zip(impulse) {
                        add_momenta(momenta, link, factor, row);
                    }
                }
            }
        }
    }

    /// p ← M⁻¹p. The ground stays at rest, whatever it receives.
    pub fn apply_inverse_mass(&self, momenta: &mut [[f64; 6]]) {
        for (momentum, body) in momenta.iter_mut().zip(&self.bodies) {
            *momentum = body.velocity(*momentum);
        }
        momenta[GROUND as usize] = [0.0; 6];
    }

    /// out ← Dᵀv.
    pub fn apply_jacobian(&self, blocks: &[Block], out: &mut [f64], body_velocities: &[[f64; 6]]) {
        let mut first_row = 0;
        for (link, block) in self.links.iter().zip(blocks) {
            let velocities = &mut out[first_row..first_row + block.rows()];
            first_row += block.rows();
            let pair = link.bodies.map(|body| body_velocities[body as usize]);
            match link.geometry {
                Geometry::Sphere(contact) => {
                    let first = Twist::from_array(pair[0]);
                    let second = Twist::from_array(pair[1]);
                    store_unpadded(contact.velocity(&first, &second), velocities);
                }
                Geometry::Rows(first) => {
                    for (velocity, row) in velocities.iter_mut().zip(&self.rows[first..]) {
                        *velocity = inner(row.as_flattened(), pair.as_flattened());
                    }
                }
            }
        }
    }

    /// M, without the ground.
    pub fn mass_matrix(&self) -> SparseMatrix {
        self.block_diagonal(BodyMass::momentum)
    }

    /// M⁻¹, without the ground.
    pub fn inverse_mass_matrix(&self) -> SparseMatrix {
        self.block_diagonal(BodyMass::velocity)
    }

    /// The block-diagonal matrix that acts on each moving body as `map` does.
    fn block_diagonal(&self, map: fn(&BodyMass, [f64; 6]) -> [f64; 6]) -> SparseMatrix {
        let mut entries = Vec::new();
        for (index, body) in self.bodies[1..].iter().enumerate() {
            let first_dof = BODY_DOFS * index;
            for column in 0..BODY_DOFS {
                let mut unit_vector = [0.0; BODY_DOFS];
                unit_vector[column] = 1.0;
                for (row, value) in map(body, unit_vector).into_iter().enumerate() {
                    if value != 0.0 {
                        entries.push((first_dof + row, first_dof + column, value));
                    }
                }
            }
        }
        let dofs = self.degrees_of_freedom();
        SparseMatrix::assemble(dofs, dofs, entries)
    }

    /// Dᵀ, without the ground.
    pub fn jacobian_matrix(&self, blocks: &[Block]) -> SparseMatrix {
        let mut entries = Vec::new();
        let mut row = 0;
        for (link, block) in self.links.iter().zip(blocks) {
            for offset in 0..block.rows() {
                let sides = self.jacobian_row(link, offset);
                for (body, values) in link.bodies.into_iter().zip(sides) {
                    if body == GROUND {
                        continue;
                    }
                    let first_dof = BODY_DOFS * (body as usize - 1);
                    for (dof, value) in (first_dof..).zip(values) {
                        if value != 0.0 {
                            entries.push((row, dof, value));
                        }
                    }
                }
                row += 1;
            }
        }
        SparseMatrix::assemble(row, self.degrees_of_freedom(), entries)
    }
}

/// N_ii = diag(w, w + s, w + s), with w = 1/m₁ + 1/m₂ and s = r₁²/I₁ + r₂²/I₂.
fn sphere_diagonal_block(
    contact: &SphereContact<f64>,
    first: &BodyMass,
    second: &BodyMass,
) -> [[f64; 3]; 3] {
    let first = first.whitened_mobility();
    let second = second.whitened_mobility();
    let radii = contact.radii;
    let normal = first.linear + second.linear;
    let tangential =
        normal + radii[0] * radii[0] * first.angular + radii[1] * radii[1] * second.angular;
    [
        [normal, 0.0, 0.0],
        [0.0, tangential, 0.0],
        [0.0, 0.0, tangential],
    ]
}

/// Gives each of the link's two bodies `factor` times its share.
#[inline]
fn add_momenta(momenta: &mut [[f64; 6]], link: &Link, factor: f64, shares: &JacobianRow) {
    for (body, share) in link.bodies.into_iter().zip(shares) {
        for (sum, part) in momenta[body as usize].iter_mut().zip(share) {
            *sum += factor * part;
        }
    }
}
