//! Collects a problem's M, D, b and R from contacts and joint rows, one block at a time.
//!
//! A body that impulses do not move is the ground to the solver.

use nalgebra::Matrix3;
use smallvec::SmallVec;

use super::body::Body;
use super::collision::ContactPair;
use super::geometry::SpatialVector;
use super::joint::JointRow;
use super::surface::Surface;
use super::world::World;
use super::{Space, Vector};
use crate::common::{Result, invalid};
use crate::problems::operator::rigid::{BodyMass, GROUND, Geometry, Link, RigidSystem};
use crate::problems::operator::sphere_contact::SphereContact;
use crate::problems::{Block, BlockKind, BlockList, Bounds, Problem};

pub(super) struct RigidProblemBuilder {
    /// For each of the world's bodies, its index in `system`.
    system_indices: Vec<u32>,
    system: RigidSystem,
    /// A ball may then not be isotropic, as the compact Jacobian needs.
    has_added_inertia: bool,
    blocks: BlockList,
    bias: Vec<f64>,
    /// R, up to the last compliant row.
    compliance: Vec<f64>,
}

/// The axes about which a contact resists turning, in the order of its rows: the normal for
/// torsion, and then those of rolling. `axes` are its normal and tangents.
pub(super) fn turning_axes(
    surface: &Surface,
    axes: &[Vector; 3],
    space: Space,
) -> SmallVec<[Vector; 3]> {
    let mut turning = SmallVec::new();
    if surface.torsional_friction > 0.0 {
        turning.push(axes[0]);
    }
    if surface.rolling_friction > 0.0 {
        match space {
            Space::Planar => turning.push(axes[2]),
            Space::Spatial => turning.extend_from_slice(&axes[1..]),
        }
    }
    turning
}

impl RigidProblemBuilder {
    /// Holds M of the world's bodies at these poses, and has memory for `most_blocks` blocks.
    /// `added_inertia` says what the body with an index has more, in its own axes.
    pub fn new(
        world: &World,
        bodies: &[Body],
        added_inertia: impl Fn(usize) -> Option<Matrix3<f64>>,
        most_blocks: usize,
    ) -> Result<Self> {
        let mut system = RigidSystem {
            bodies: vec![BodyMass::GROUND],
            links: Vec::with_capacity(most_blocks),
            rows: Vec::new(),
        };
        let mut system_indices = vec![GROUND; bodies.len()];
        let mut has_added_inertia = false;
        for (index, body) in bodies.iter().enumerate() {
            let Some(inertial) = world.inertial(body) else {
                continue;
            };
            let added = added_inertia(index);
            has_added_inertia |= added.is_some();
            let Some(mass) = inertial.mass_matrix(&body.pose.rotation, added) else {
                let name = &world.prototype(body).name;
                return Err(invalid!("the inertia of `{name}` is singular"));
            };
            system_indices[index] = system.bodies.len() as u32;
            system.bodies.push(mass);
        }
        Ok(Self {
            system_indices,
            system,
            has_added_inertia,
            blocks: Vec::with_capacity(most_blocks).into(),
            bias: Vec::with_capacity(BlockKind::Contact.rows() * most_blocks),
            compliance: Vec::new(),
        })
    }

    /// The change in velocity that an impulse gives the free body with this index.
    pub fn response(&self, body: usize, impulse: SpatialVector) -> SpatialVector {
        SpatialVector::from_array(self.mass_of(body).velocity(impulse.to_array()))
    }

    fn mass_of(&self, body: usize) -> &BodyMass {
        &self.system.bodies[self.system_indices[body] as usize]
    }

    /// The number of rows so far.
    pub fn rows(&self) -> usize {
        self.bias.len()
    }

    /// Adds a plain block that has one row along each of `axes`.
    #[inline]
    pub fn add_contact(
        &mut self,
        pair: &ContactPair<'_>,
        block: Block,
        axes: &[Vector],
        bias: &[f64],
    ) {
        let mut is_compact = pair.first.fits_sphere_contact && pair.second.fits_sphere_contact;
        if self.has_added_inertia {
            is_compact &= pair
                .bodies()
                .iter()
                .all(|&body| self.mass_of(body).is_isotropic());
        }
        let geometry = if is_compact && block.kind() == BlockKind::Contact {
            Geometry::Sphere(SphereContact {
                normal: axes[0].into(),
                tangent: axes[1].into(),
                radii: [pair.first.lever_radius(), pair.second.lever_radius()],
            })
        } else {
            self.push_contact_rows(pair, axes)
        };
        self.push_link(pair.bodies(), geometry);
        self.blocks.push(block);
        self.bias.extend_from_slice(bias);
    }

    /// Adds a contact with a row along each of `axes`, and then one about each of `turning`.
    /// Sliding, torsion and rolling are friction sets of their own.
    pub fn add_contact_with_torques(
        &mut self,
        pair: &ContactPair<'_>,
        surface: &Surface,
        [axes, turning]: [&[Vector]; 2],
        bias: &[f64],
    ) {
        let geometry = self.push_contact_rows(pair, axes);
        for &axis in turning {
            self.push_jacobian_row([SpatialVector::about(-axis), SpatialVector::about(axis)]);
        }
        let tangents = axes.len() - 1;
        let mut sets = vec![vec![surface.friction; tangents]];
        if surface.torsional_friction > 0.0 {
            sets.push(vec![surface.torsional_friction]);
        }
        if surface.rolling_friction > 0.0 {
            sets.push(vec![surface.rolling_friction; tangents]);
        }
        self.push_link(pair.bodies(), geometry);
        self.blocks.push_contact(&sets);
        self.bias.extend_from_slice(bias);
    }

    /// Gives the next row the compliance R.
    pub fn soften_next_row(&mut self, compliance: f64) {
        self.compliance.resize(self.rows(), 0.0);
        self.compliance.push(compliance);
    }

    pub fn add_joint_row(&mut self, row: &JointRow, bounds: Bounds, bias: f64) {
        self.push_link(row.bodies, Geometry::Rows(self.system.rows.len()));
        self.push_jacobian_row(row.gradients);
        self.blocks.push_bounded(bounds.lower, bounds.upper);
        self.bias.push(bias);
    }

    fn push_contact_rows(&mut self, pair: &ContactPair<'_>, axes: &[Vector]) -> Geometry {
        let first_row = self.system.rows.len();
        for &axis in axes {
            self.push_jacobian_row(pair.gradients(axis));
        }
        Geometry::Rows(first_row)
    }

    fn push_jacobian_row(&mut self, gradients: [SpatialVector; 2]) {
        let row = gradients.map(SpatialVector::to_array);
        self.system.rows.push(row);
    }

    #[inline]
    fn push_link(&mut self, world_bodies: [usize; 2], geometry: Geometry) {
        let bodies = world_bodies.map(|body| self.system_indices[body]);
        self.system.links.push(Link { bodies, geometry });
    }

    /// `free_motion` has each free body's velocity without impulses, after the ground's.
    pub fn finish(mut self, free_motion: Vec<[f64; 6]>) -> Result<Problem> {
        if !self.compliance.is_empty() {
            self.compliance.resize(self.rows(), 0.0);
            self.blocks.set_compliance(self.compliance);
        }
        Problem::rigid(self.blocks, self.system, free_motion, self.bias)
    }

    /// [`Self::finish`] for bodies that would stay at rest.
    pub fn finish_at_rest(self) -> Result<Problem> {
        let at_rest = vec![[0.0; 6]; self.system.bodies.len()];
        self.finish(at_rest)
    }
}
