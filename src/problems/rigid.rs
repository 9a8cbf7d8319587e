//! Rigid bodies with at most two to a block: the form that is swept without forming N.

use nalgebra::{Matrix6, Vector6};

use super::block::{padded, store_unpadded};
use super::global::GlobalSystem;
use super::real::inner;
use super::sphere_contact::{SphereContact, Twist};
use super::{Block, SparseMatrix};

/// Body 0 stands for everything that impulses do not move.
pub(crate) const GROUND: u32 = 0;

/// A body's 6×6 block of M.
#[derive(Clone, Debug)]
pub(crate) enum BodyMass {
    /// diag(m, m, m, I, I, I). The ground's are infinite.
    Isotropic {
        mass: f64,
        inertia: f64,
    },
    General(Box<GeneralMass>),
}

#[derive(Clone, Debug)]
pub(crate) struct GeneralMass {
    matrix: Matrix6<f64>,
    /// L⁻¹, where M = LLᵀ. In the coordinates Lᵀv the body's mass matrix is the identity.
    whitening: Matrix6<f64>,
}

impl BodyMass {
    pub const GROUND: Self = Self::Isotropic {
        mass: f64::INFINITY,
        inertia: f64::INFINITY,
    };

    /// `None` unless the matrix is positive definite. Only its lower triangle counts.
    pub fn new(matrix: Matrix6<f64>) -> Option<Self> {
        let (mass, inertia) = (matrix[(0, 0)], matrix[(3, 3)]);
        let isotropic = Self::Isotropic { mass, inertia };
        if mass > 0.0 && inertia > 0.0 && matrix == isotropic.matrix() {
            return Some(isotropic);
        }
        let whitening = matrix
            .cholesky()?
            .l()
            .solve_lower_triangular(&Matrix6::identity())?;
        Some(Self::General(Box::new(GeneralMass { matrix, whitening })))
    }

    fn matrix(&self) -> Matrix6<f64> {
        match *self {
            Self::Isotropic {
                mass: m,
                inertia: i,
            } => Matrix6::from_diagonal(&Vector6::new(m, m, m, i, i, i)),
            Self::General(ref general) => general.matrix,
        }
    }

    /// Mv.
    pub fn momentum(&self, velocity: [f64; 6]) -> [f64; 6] {
        match *self {
            Self::Isotropic { mass, inertia } => scale_halves(velocity, [mass, inertia]),
            Self::General(ref general) => (general.matrix * Vector6::from(velocity)).into(),
        }
    }

    /// M⁻¹p.
    #[inline]
    pub fn velocity(&self, momentum: [f64; 6]) -> [f64; 6] {
        match self {
            Self::Isotropic { .. } => scale_halves(momentum, self.whitened_inverse()),
            Self::General(general) => general
                .whitening
                .tr_mul(&(general.whitening * Vector6::from(momentum)))
                .into(),
        }
    }

    /// The inverse mass and inverse inertia in the coordinates of [`Self::whiten`].
    #[inline]
    pub fn whitened_inverse(&self) -> [f64; 2] {
        match *self {
            Self::Isotropic { mass, inertia } => [1.0 / mass, 1.0 / inertia],
            Self::General(_) => [1.0, 1.0],
        }
    }

    /// A Jacobian row in coordinates where the body is isotropic.
    #[inline]
    pub fn whiten(&self, row: [f64; 6]) -> [f64; 6] {
        match self {
            Self::Isotropic { .. } => row,
            Self::General(general) => (general.whitening * Vector6::from(row)).into(),
        }
    }
}

#[inline]
fn scale_halves(vector: [f64; 6], factors: [f64; 2]) -> [f64; 6] {
    std::array::from_fn(|index| vector[index] * factors[index / 3])
}

/// One row of Dᵀ: six entries for each of the two bodies.
pub(crate) type JacobianRow = [[f64; 6]; 2];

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
    pub bodies: [u32; 2],
    pub geometry: Geometry,
}

/// M and D.
#[derive(Clone, Debug, Default)]
pub(crate) struct RigidSystem {
    /// Starts with the ground.
    pub bodies: Vec<BodyMass>,
    /// One for each block.
    pub links: Vec<Link>,
    pub rows: Vec<JacobianRow>,
}

impl RigidSystem {
    /// Row `row` of a block's Jacobian.
    #[inline]
    pub fn jacobian_row(&self, link: &Link, row: usize) -> JacobianRow {
        match link.geometry {
            Geometry::Rows(first) => self.rows[first + row],
            Geometry::Sphere(contact) => contact
                .momenta(std::array::from_fn(|axis| f64::from(axis == row)))
                .map(Twist::to_array),
        }
    }

    /// A block's N_ii, padded with zeros.
    pub fn diagonal_block(&self, index: usize, rows: usize) -> [[f64; 3]; 3] {
        let link = &self.links[index];
        let masses = link.bodies.map(|body| &self.bodies[body as usize]);
        let mut block = [[0.0; 3]; 3];
        if let Geometry::Sphere(SphereContact { radii, .. }) = link.geometry {
            let [first, second] = masses.map(BodyMass::whitened_inverse);
            block[0][0] = first[0] + second[0];
            block[1][1] =
                block[0][0] + radii[0] * radii[0] * first[1] + radii[1] * radii[1] * second[1];
            block[2][2] = block[1][1];
            return block;
        }
        for column in 0..rows {
            let load = self.jacobian_row(link, column);
            let response = [masses[0].velocity(load[0]), masses[1].velocity(load[1])];
            for (row, entries) in block.iter_mut().enumerate().take(rows) {
                entries[column] = inner(
                    self.jacobian_row(link, row).as_flattened(),
                    response.as_flattened(),
                );
            }
        }
        block
    }

    /// M⁻¹Dγ for each body, the ground included.
    pub fn velocity_changes(&self, blocks: &[Block], impulses: &[f64]) -> Vec<[f64; 6]> {
        let mut momenta = vec![[0.0; 6]; self.bodies.len()];
        let mut receive = |link: &Link, shares: JacobianRow, factor: f64| {
            for (body, share) in link.bodies.into_iter().zip(shares) {
                momenta[body as usize]
                    .iter_mut()
                    .zip(share)
                    .for_each(|(sum, part)| *sum += factor * part);
            }
        };
        let mut rest = impulses;
        for (link, block) in self.links.iter().zip(blocks) {
            let impulse;
            (impulse, rest) = rest.split_at(block.rows());
            match link.geometry {
                Geometry::Sphere(contact) => receive(
                    link,
                    contact.momenta(padded(impulse)).map(Twist::to_array),
                    1.0,
                ),
                Geometry::Rows(first) => {
                    self.rows[first..]
                        .iter()
                        .zip(impulse)
                        .for_each(|(row, &factor)| receive(link, *row, factor));
                }
            }
        }
        for (momentum, body) in momenta.iter_mut().zip(&self.bodies) {
            *momentum = body.velocity(*momentum);
        }
        momenta[GROUND as usize] = [0.0; 6];
        momenta
    }

    /// Dᵀv.
    pub fn row_velocities(&self, blocks: &[Block], body_velocities: &[[f64; 6]]) -> Vec<f64> {
        let mut velocities = vec![0.0; blocks.iter().map(|block| block.rows()).sum()];
        let mut rest = velocities.as_mut_slice();
        for (link, block) in self.links.iter().zip(blocks) {
            let rows;
            (rows, rest) = rest.split_at_mut(block.rows());
            let pair = link.bodies.map(|body| body_velocities[body as usize]);
            match link.geometry {
                Geometry::Sphere(contact) => {
                    store_unpadded(
                        contact.velocity(&Twist::from_array(pair[0]), &Twist::from_array(pair[1])),
                        rows,
                    );
                }
                Geometry::Rows(first) => {
                    for (velocity, row) in rows.iter_mut().zip(&self.rows[first..]) {
                        *velocity = inner(row.as_flattened(), pair.as_flattened());
                    }
                }
            }
        }
        velocities
    }

    /// The block-diagonal matrix that acts on each moving body as `map` does.
    fn block_diagonal(&self, map: fn(&BodyMass, [f64; 6]) -> [f64; 6]) -> SparseMatrix {
        let dofs = 6 * (self.bodies.len() - 1);
        let entries = (0..dofs).flat_map(|column| {
            let values = map(
                &self.bodies[column / 6 + 1],
                std::array::from_fn(|at| f64::from(at == column % 6)),
            );
            (0..6)
                .map(move |at| (column / 6 * 6 + at, column, values[at]))
                .filter(|entry| entry.2 != 0.0)
        });
        SparseMatrix::assemble(dofs, dofs, entries)
    }

    /// M⁻¹.
    pub fn inverse_mass(&self) -> SparseMatrix {
        self.block_diagonal(BodyMass::velocity)
    }

    /// The same system as sparse matrices, given M⁻¹k for each body and b.
    pub fn to_global(
        &self,
        blocks: &[Block],
        free_motion: &[[f64; 6]],
        bias: &[f64],
    ) -> GlobalSystem {
        let mass = self.block_diagonal(BodyMass::momentum);
        let rows = self
            .links
            .iter()
            .zip(blocks)
            .flat_map(|(link, block)| (0..block.rows()).map(move |row| (link, row)));
        let entries = rows.enumerate().flat_map(|(index, (link, row))| {
            let moving = link
                .bodies
                .into_iter()
                .zip(self.jacobian_row(link, row))
                .filter(|(body, _)| *body != GROUND);
            moving.flat_map(move |(body, values)| {
                (0..6).map(move |at| (index, 6 * (body as usize - 1) + at, values[at]))
            })
        });
        GlobalSystem {
            jacobian: SparseMatrix::assemble(bias.len(), mass.rows(), entries),
            momentum: mass.times(free_motion[1..].as_flattened()),
            mass,
            bias: bias.to_vec(),
        }
    }
}
