//! The problem of one time step: contacts first, then the rows of the joints.
//!
//! A body that impulses do not move is the ground to the solver, and its own motion goes into b.

use super::Vector;
use super::collision::{CollisionDetector, ContactPair};
use super::geometry::SpatialVector;
use super::integration::{IntegrationParameters, IntegrationScheme, StepInterval};
use super::joint::JointRow;
use super::world::World;
use crate::common::{Result, invalid};
use crate::problems::operator::rigid::{BodyMass, GROUND, Geometry, Link, RigidSystem};
use crate::problems::operator::sphere_contact::SphereContact;
use crate::problems::{Block, BlockKind, Problem};

/// The problem whose impulses give the velocities after a step.
pub(super) struct VelocityProblem {
    pub problem: Problem,
    /// For each of its contacts, the index among the detector's.
    pub contacts: Vec<u32>,
}

/// M(v⁺ − v) = Dγ + hf, where γ and u = Dᵀv⁺ + b obey the contact laws.
pub(super) fn velocity_problem(
    world: &World,
    detector: &CollisionDetector,
    integration: &IntegrationParameters,
    interval: StepInterval,
) -> Result<VelocityProblem> {
    let joint_rows = world.joint_rows(interval);
    let mut builder = RigidProblemBuilder::new(world, detector.contacts.len() + joint_rows.len())?;
    let kind = world.space.contact_kind();

    let mut contacts = Vec::with_capacity(detector.contacts.len());
    for (index, contact) in detector.contacts.iter().enumerate() {
        let pair = detector.pair(world, contact);
        let gap = pair.point.gap;
        let normal_bias = match integration.scheme {
            IntegrationScheme::Plastic => Some(integration.plastic_contact_bias(gap)),
            IntegrationScheme::Moreau => {
                integration.moreau_contact_bias(gap, pair.normal_velocity())
            }
        };
        let Some(normal_bias) = normal_bias else {
            continue;
        };

        let axes = world.space.contact_axes(pair.point.normal);
        let prescribed = pair.prescribed_velocity();
        let mut bias = axes.map(|axis| axis.dot(&prescribed));
        bias[0] += normal_bias;
        let block = kind.with_friction(pair.friction());
        builder.add_contact(&pair, block, &axes[..kind.rows()], &bias[..kind.rows()]);
        contacts.push(index as u32);
    }

    for row in &joint_rows {
        let mut bias = integration.joint_bias(row.error) + row.rate;
        for (&index, gradient) in row.bodies.iter().zip(&row.gradients) {
            let body = &world.bodies[index];
            if !world.is_free(body) {
                bias += gradient.dot(&body.twist());
            }
        }
        builder.add_joint_row(row, bias);
    }

    let free_motion = free_motion(world, integration.gravity, interval);
    let problem = builder.finish(free_motion)?;
    Ok(VelocityProblem { problem, contacts })
}

/// Post-stabilisation: MΔq = Dβ, with 0 ≤ Φ + ∇ΦᵀΔq ⊥ β ≥ 0 and Ψ + ∇ΨᵀΔq = 0.
pub(super) fn position_problem(
    world: &World,
    detector: &CollisionDetector,
    interval: StepInterval,
) -> Result<Problem> {
    let joint_rows = world.joint_rows(interval.implicit());
    let mut builder = RigidProblemBuilder::new(world, detector.contacts.len() + joint_rows.len())?;
    for contact in &detector.contacts {
        let pair = detector.pair(world, contact);
        let point = pair.point;
        builder.add_contact(&pair, Block::Unilateral, &[point.normal], &[point.gap]);
    }
    for row in &joint_rows {
        builder.add_joint_row(row, row.error);
    }
    let at_rest = vec![[0.0; 6]; builder.system.bodies.len()];
    builder.finish(at_rest)
}

/// v + hM⁻¹f, for the ground and then each free body: the velocities if there were no impulses.
fn free_motion(world: &World, gravity: Vector, interval: StepInterval) -> Vec<[f64; 6]> {
    let time = interval.load_time();
    let motor_loads = motor_loads(world, time);
    let mut twists = Vec::with_capacity(world.bodies.len());
    twists.push([0.0; 6]);
    for (index, body) in world.bodies.iter().enumerate() {
        let Some(inertial) = world.inertial(body) else {
            continue;
        };
        let motor_load = motor_loads.get(index).copied().unwrap_or_default();
        let force = motor_load.linear + inertial.force.at_time(time);
        let torque = motor_load.angular + inertial.torque.at_time(time);
        let twist = SpatialVector {
            linear: body.velocity + (gravity + force / inertial.mass) * interval.length,
            angular: inertial.spin_after(body, torque, interval.length),
        };
        twists.push(twist.to_array());
    }
    twists
}

/// The force and the torque of the effort motors on each body. Empty if there are no joints.
fn motor_loads(world: &World, time: f64) -> Vec<SpatialVector> {
    if world.joints.is_empty() {
        return Vec::new();
    }
    let mut totals = vec![SpatialVector::default(); world.bodies.len()];
    for joint in &world.joints {
        if let Some(loads) = joint.motor_loads(world.bodies_of(joint), time) {
            for (&body, load) in joint.bodies.iter().zip(loads) {
                totals[body] += load;
            }
        }
    }
    totals
}

/// Collects M, D and b, one block at a time.
struct RigidProblemBuilder {
    /// For each of the world's bodies, its index in `system`.
    system_indices: Vec<u32>,
    system: RigidSystem,
    blocks: Vec<Block>,
    bias: Vec<f64>,
}

impl RigidProblemBuilder {
    /// Holds M, and has memory for `most_blocks` blocks.
    fn new(world: &World, most_blocks: usize) -> Result<Self> {
        let mut system = RigidSystem {
            bodies: vec![BodyMass::GROUND],
            links: Vec::with_capacity(most_blocks),
            rows: Vec::new(),
        };
        let mut system_indices = vec![GROUND; world.bodies.len()];
        for (body, system_index) in world.bodies.iter().zip(&mut system_indices) {
            let Some(inertial) = world.inertial(body) else {
                continue;
            };
            let Some(mass) = inertial.mass_matrix(&body.pose.rotation) else {
                let name = &world.prototype(body).name;
                return Err(invalid!("the inertia of `{name}` is singular"));
            };
            *system_index = system.bodies.len() as u32;
            system.bodies.push(mass);
        }
        Ok(Self {
            system_indices,
            system,
            blocks: Vec::with_capacity(most_blocks),
            bias: Vec::with_capacity(BlockKind::Contact.rows() * most_blocks),
        })
    }

    /// Adds a block that has one row along each of `axes`.
    fn add_contact(&mut self, pair: &ContactPair<'_>, block: Block, axes: &[Vector], bias: &[f64]) {
        let is_compact = pair.first.fits_sphere_contact && pair.second.fits_sphere_contact;
        let geometry = if is_compact && block.kind() == BlockKind::Contact {
            Geometry::Sphere(SphereContact {
                normal: axes[0].into(),
                tangent: axes[1].into(),
                radii: [pair.first.lever_radius(), pair.second.lever_radius()],
            })
        } else {
            let first_row = self.system.rows.len();
            let first_arm = pair.point.on_first - pair.first_body.centre();
            let second_arm = pair.point.on_second() - pair.second_body.centre();
            for &axis in axes {
                self.push_jacobian_row([
                    -SpatialVector::along(axis, first_arm),
                    SpatialVector::along(axis, second_arm),
                ]);
            }
            Geometry::Rows(first_row)
        };
        let bodies = [pair.first.body as usize, pair.second.body as usize];
        self.push_block(block, bodies, geometry);
        self.bias.extend_from_slice(bias);
    }

    fn add_joint_row(&mut self, row: &JointRow, bias: f64) {
        let geometry = Geometry::Rows(self.system.rows.len());
        self.push_jacobian_row(row.gradients);
        self.push_block(Block::Bilateral, row.bodies, geometry);
        self.bias.push(bias);
    }

    fn push_jacobian_row(&mut self, gradients: [SpatialVector; 2]) {
        let row = gradients.map(SpatialVector::to_array);
        self.system.rows.push(row);
    }

    fn push_block(&mut self, block: Block, world_bodies: [usize; 2], geometry: Geometry) {
        let bodies = world_bodies.map(|body| self.system_indices[body]);
        self.system.links.push(Link { bodies, geometry });
        self.blocks.push(block);
    }

    fn finish(self, free_motion: Vec<[f64; 6]>) -> Result<Problem> {
        Problem::rigid(self.blocks, self.system, free_motion, self.bias)
    }
}
