//! Keeps light links stable under a heavy load.
//!
//! A joint that pulls with the force F at the arm r turns its body back like a spring of stiffness
//! k = |F||r|. A step takes the joints' directions as given, so it follows that spring only while
//! h²k/I < 4. A chain of 1 kg links that swings a tonne is ten times beyond that.
//!
//! Such a link gets the inertia that it lacks (after Andrews, Teichmann & Kry 2017). A load that
//! hangs at the distance L has an inertia of about FL²/g, so the addition is a share 4h²gr/L² of
//! it, and vanishes with the step like the scheme's other errors.

use super::Vector;
use super::joint::{JointRow, RowRole};
use super::world::World;

/// h²k/I is held to this. It is well below 4, since the load is known only from the step before.
const STIFFEST: f64 = 0.5;

/// A link is light if the bodies that it is jointed to weigh this many times more. The others
/// are pulled hard only for moments, and would lose energy each time.
const LIGHT_RATIO: f64 = 30.0;

/// The added inertia falls by at most this factor in a step. One that followed every flutter of
/// the load would drive that flutter.
const SLOWEST_FALL: f64 = 0.99;

#[derive(Clone, Default)]
pub(super) struct TautLinks {
    /// The indices of the light links among the world's bodies.
    light: Vec<usize>,
    /// For each of the world's bodies, the moment that it has more about every axis, in kg·m².
    /// Empty if no link is light.
    pub added_inertias: Vec<f64>,
}

/// What a body's joints do to it.
#[derive(Clone, Copy, Default)]
struct LinkLoad {
    /// Σ|F||r|, in N·m/rad.
    stiffness: f64,
    longest_arm: f64,
}

impl TautLinks {
    /// With no load yet.
    pub fn new(world: &World) -> Self {
        let mechanisms = world.mechanisms();
        let mass = |index: usize| {
            world
                .inertial(&world.bodies[index])
                .map_or(0.0, |own| own.mass)
        };
        let mut totals = vec![0.0; mechanisms.len()];
        for (index, mechanism) in mechanisms.iter().enumerate() {
            if let Some(mechanism) = *mechanism {
                totals[mechanism] += mass(index);
            }
        }
        let is_light = |&index: &usize| {
            mechanisms[index]
                .is_some_and(|mechanism| totals[mechanism] >= LIGHT_RATIO * mass(index))
        };
        let light: Vec<usize> = (0..mechanisms.len()).filter(is_light).collect();
        let count = if light.is_empty() {
            0
        } else {
            mechanisms.len()
        };
        Self {
            light,
            added_inertias: vec![0.0; count],
        }
    }

    pub fn is_empty(&self) -> bool {
        self.light.is_empty()
    }

    /// Fits the inertias to the impulses that the joints' rows have just had. A link that gets
    /// more keeps its angular momentum, so that it gains no energy.
    pub fn adapt(&mut self, world: &mut World, rows: &[JointRow], impulses: &[f64], step: f64) {
        let loads = link_loads(world, rows, impulses, step);
        for &index in &self.light {
            let Some(inertial) = world.inertial(&world.bodies[index]) else {
                continue;
            };
            let LinkLoad {
                stiffness,
                longest_arm,
            } = loads[index];
            let moment = inertial.mass * inertial.gyration_radius().powi(2);
            let about_joint = moment + inertial.mass * longest_arm.powi(2);
            let lacking = step * step * stiffness / STIFFEST - about_joint;
            let before = self.added_inertias[index];
            if lacking > before {
                world.bodies[index].spin *= (moment + before) / (moment + lacking);
            }
            self.added_inertias[index] = lacking.max(SLOWEST_FALL * before);
        }
    }

    /// The kinetic energy of the added inertias, in joules.
    pub fn energy(&self, world: &World) -> f64 {
        let bodies = world.bodies.iter().zip(&self.added_inertias);
        bodies
            .map(|(body, added)| 0.5 * added * body.spin.norm_squared())
            .sum()
    }
}

/// One for each of the world's bodies.
fn link_loads(world: &World, rows: &[JointRow], impulses: &[f64], step: f64) -> Vec<LinkLoad> {
    let mut forces = vec![Vector::zeros(); world.joints.len()];
    for (row, impulse) in rows.iter().zip(impulses) {
        if row.role == RowRole::Lock {
            forces[row.joint] += row.gradients[1].linear * (impulse / step);
        }
    }
    let mut loads = vec![LinkLoad::default(); world.bodies.len()];
    for (joint, force) in world.joints.iter().zip(forces) {
        for (&body, frame) in joint.bodies.iter().zip(&joint.frames) {
            let arm = frame.translation.vector.norm();
            loads[body].stiffness += force.norm() * arm;
            loads[body].longest_arm = loads[body].longest_arm.max(arm);
        }
    }
    loads
}
