//! The problem of one time step: contacts first, then the rows of the joints.

use super::collision::{Contact, Detector};
use super::joint::JointRow;
use super::rules::Rules;
use super::world::{Body, World, vector_at};
use super::{Vector, perpendicular};
use crate::common::{Result, invalid};
use crate::problems::rigid::{BodyMass, GROUND, Geometry, Link, RigidSystem};
use crate::problems::sphere_contact::SphereContact;
use crate::problems::{Block, Problem};

pub(super) fn twist([linear, angular]: [Vector; 2]) -> [f64; 6] {
    [
        linear.x, linear.y, linear.z, angular.x, angular.y, angular.z,
    ]
}

/// The normal and the tangents of a contact. Tangent 1 is x on a level floor.
pub(super) fn frame(normal: Vector, planar: bool) -> [Vector; 3] {
    let tangent = if planar {
        Vector::y().cross(&normal)
    } else {
        perpendicular(normal)
    };
    [normal, tangent, normal.cross(&tangent)]
}

/// A problem with the contacts that are in it, as indices into the detector's.
pub(super) struct Assembly {
    pub problem: Problem,
    pub contacts: Vec<u32>,
}

/// M(v⁺ − v) = Dγ + hf, and u = Dᵀv⁺ + b obeys the contact laws.
pub(super) fn velocity_problem(
    world: &World,
    detector: &Detector,
    rules: &Rules,
    time: f64,
) -> Result<Assembly> {
    let mut builder = Builder::new(world, detector)?;
    let (rows, mut contacts) = (
        if world.planar { 2 } else { 3 },
        Vec::with_capacity(detector.contacts.len()),
    );
    for (index, contact) in detector.contacts.iter().enumerate() {
        let colliders = contact
            .colliders
            .map(|collider| &detector.colliders[collider as usize]);
        let motion = |side: usize| {
            world.bodies[colliders[side].body as usize].velocity_at(contact.touch.points()[side])
        };
        let Some(bias) = rules.contact_bias(contact.touch.gap, || {
            contact.touch.normal.dot(&(motion(1) - motion(0)))
        }) else {
            continue;
        };
        // A body that impulses do not move is the ground to the solver; its own motion goes into b.
        let imposed = match colliders.map(|collider| collider.free) {
            [false, _] => -motion(0),
            [_, false] => motion(1),
            _ => Vector::zeros(),
        };
        let frame = frame(contact.touch.normal, world.planar);
        builder.bias.extend(
            [
                bias + frame[0].dot(&imposed),
                frame[1].dot(&imposed),
                frame[2].dot(&imposed),
            ]
            .iter()
            .take(rows),
        );
        builder.add_contact(
            contact,
            Block::contact(rows, colliders[0].friction.min(colliders[1].friction)),
            &frame[..rows],
        );
        contacts.push(index as u32);
    }
    builder.add_joints(time, rules.step, rules.theta, |row, bodies| {
        let imposed = |side: usize| row.speed(side, bodies[side]);
        let driven = (0..2).filter(|&side| world.inertial(bodies[side]).is_none());
        rules.joint_bias(row.error) + row.rate + driven.map(imposed).sum::<f64>()
    });
    Ok(Assembly {
        problem: builder.finish(free_motion(world, rules, time))?,
        contacts,
    })
}

/// Post-stabilisation: MΔq = Dβ with 0 ≤ Φ + ∇ΦᵀΔq ⊥ β ≥ 0 and Ψ + ∇ΨᵀΔq = 0.
pub(super) fn position_problem(
    world: &World,
    detector: &Detector,
    rules: &Rules,
    time: f64,
) -> Result<Problem> {
    let mut builder = Builder::new(world, detector)?;
    for contact in &detector.contacts {
        builder.bias.push(contact.touch.gap);
        builder.add_contact(contact, Block::Unilateral, &[contact.touch.normal]);
    }
    builder.add_joints(time, rules.step, 1.0, |row, _| row.error);
    let at_rest = vec![[0.0; 6]; builder.system.bodies.len()];
    builder.finish(at_rest)
}

/// v + hM⁻¹f for the ground and each free body. Loads are taken at t + θh.
fn free_motion(world: &World, rules: &Rules, time: f64) -> Vec<[f64; 6]> {
    let (step, time) = (rules.step, time + rules.theta * rules.step);
    let mut joint_loads = vec![
        [Vector::zeros(); 2];
        if world.joints.is_empty() {
            0
        } else {
            world.bodies.len()
        }
    ];
    for joint in &world.joints {
        for (&body, load) in joint
            .bodies
            .iter()
            .zip(joint.loads(world, time).into_iter().flatten())
        {
            joint_loads[body] = [
                joint_loads[body][0] + load[0],
                joint_loads[body][1] + load[1],
            ];
        }
    }
    let moving = world.bodies.iter().enumerate().filter_map(|(index, body)| {
        let inertial = world.inertial(body)?;
        let [force, torque] = joint_loads.get(index).copied().unwrap_or_default();
        let force = force + vector_at(inertial.force.as_ref(), time);
        let spin = inertial.spin_after(
            body,
            torque + vector_at(inertial.torque.as_ref(), time),
            step,
        );
        Some(twist([
            body.velocity + (rules.gravity + force / inertial.mass) * step,
            spin,
        ]))
    });
    std::iter::once([0.0; 6]).chain(moving).collect()
}

struct Builder<'a> {
    world: &'a World,
    detector: &'a Detector,
    /// For each of the world's bodies, its index in `system`.
    indices: Vec<u32>,
    system: RigidSystem,
    blocks: Vec<Block>,
    bias: Vec<f64>,
}

impl<'a> Builder<'a> {
    fn new(world: &'a World, detector: &'a Detector) -> Result<Self> {
        let room = detector.contacts.len() + 6 * world.joints.len();
        let mut system = RigidSystem {
            bodies: vec![BodyMass::GROUND],
            links: Vec::with_capacity(room),
            rows: Vec::new(),
        };
        let mut indices = vec![GROUND; world.bodies.len()];
        for (index, body) in indices.iter_mut().zip(&world.bodies) {
            if let Some(inertial) = world.inertial(body) {
                *index = system.bodies.len() as u32;
                let mass = inertial.mass_matrix(&body.pose.rotation);
                system.bodies.push(mass.ok_or_else(|| {
                    invalid!(
                        "the inertia of `{}` is singular",
                        world.prototype(body).name
                    )
                })?);
            }
        }
        Ok(Self {
            world,
            detector,
            indices,
            system,
            blocks: Vec::with_capacity(room),
            bias: Vec::with_capacity(3 * room),
        })
    }

    fn add_contact(&mut self, contact: &Contact, block: Block, frame: &[Vector]) {
        let colliders = contact
            .colliders
            .map(|collider| &self.detector.colliders[collider as usize]);
        let mut geometry = Geometry::Rows(self.system.rows.len());
        if frame.len() == 3 && colliders[0].compact && colliders[1].compact {
            let radii = colliders.map(|collider| if collider.free { collider.reach } else { 0.0 });
            geometry = Geometry::Sphere(SphereContact {
                normal: frame[0].into(),
                tangent: frame[1].into(),
                radii,
            });
        } else {
            let arms = [0, 1].map(|side| {
                contact.touch.points()[side]
                    - self.world.bodies[colliders[side].body as usize].centre()
            });
            self.system.rows.extend(frame.iter().map(|axis| {
                [
                    twist([-axis, -arms[0].cross(axis)]),
                    twist([*axis, arms[1].cross(axis)]),
                ]
            }));
        }
        self.system.links.push(Link {
            bodies: colliders.map(|collider| self.indices[collider.body as usize]),
            geometry,
        });
        self.blocks.push(block);
    }

    fn add_joints(
        &mut self,
        time: f64,
        step: f64,
        theta: f64,
        bias: impl Fn(&JointRow, [&Body; 2]) -> f64,
    ) {
        for joint in &self.world.joints {
            for row in joint.rows(self.world, time, step, theta) {
                let geometry = Geometry::Rows(self.system.rows.len());
                self.system.links.push(Link {
                    bodies: joint.bodies.map(|body| self.indices[body]),
                    geometry,
                });
                self.system.rows.push(row.gradient.map(twist));
                self.blocks.push(Block::Bilateral);
                self.bias.push(bias(
                    &row,
                    joint.bodies.map(|body| &self.world.bodies[body]),
                ));
            }
        }
    }

    fn finish(self, free_motion: Vec<[f64; 6]>) -> Result<Problem> {
        Problem::rigid(self.blocks, self.system, free_motion, self.bias)
    }
}
