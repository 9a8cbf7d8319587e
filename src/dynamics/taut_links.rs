//! Keeps light links stable under a heavy load.
//!
//! A joint that pulls with the force F at the arm r turns its body back like a spring of stiffness
//! k = |F||r|. A step takes the joints' directions as given, so it follows that spring only while
//! h²k/I < 4. A chain of 1 kg links that swings a tonne is ten times beyond that.
//!
//! Such a link gets the inertia that it lacks (after Andrews, Teichmann & Kry 2017). A load that
//! hangs at the distance L has an inertia of about FL²/g, so the addition is a share 4h²gr/L² of
//! it, and vanishes with the step like the scheme's other errors.

use std::collections::BTreeMap;

use nalgebra::Matrix3;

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
    /// In the order of their bodies.
    pub links: Vec<LightLink>,
}

#[derive(Clone)]
pub(super) struct LightLink {
    /// An index into the world's bodies.
    body: usize,
    /// The mean of 1 − r̂r̂ᵀ over its arms r, in body axes. A pull does not resist turning about
    /// its own arm, so a rod on a swivel and a wheel on its axle spin as freely as ever.
    across_arms: Matrix3<f64>,
    /// Its own moment of inertia about its farthest joint, in kg·m².
    moment_about_joint: f64,
    /// The moment that it has more across its arms.
    pub added_moment: f64,
}

impl LightLink {
    fn added_inertia(&self) -> Matrix3<f64> {
        self.across_arms * self.added_moment
    }
}

impl TautLinks {
    /// With no load yet.
    pub fn new(world: &World) -> Self {
        let mechanisms = world.mechanisms();
        let mut totals = vec![0.0; mechanisms.len()];
        for (body, mechanism) in world.bodies.iter().zip(&mechanisms) {
            if let (Some(mechanism), Some(inertial)) = (*mechanism, world.inertial(body)) {
                totals[mechanism] += inertial.mass;
            }
        }
        let mut arms: BTreeMap<usize, Vec<Vector>> = BTreeMap::new();
        for joint in &world.joints {
            for (&body, frame) in joint.bodies.iter().zip(&joint.frames) {
                arms.entry(body).or_default().push(frame.translation.vector);
            }
        }

        let mut links = Vec::new();
        for (body, arms) in arms {
            let (Some(mechanism), Some(inertial)) =
                (mechanisms[body], world.inertial(&world.bodies[body]))
            else {
                continue;
            };
            let squares: f64 = arms.iter().map(Vector::norm_squared).sum();
            if totals[mechanism] < LIGHT_RATIO * inertial.mass || squares == 0.0 {
                continue;
            }
            let along: Matrix3<f64> = arms.iter().map(|arm| arm * arm.transpose()).sum();
            let longest = arms.iter().map(Vector::norm).fold(0.0, f64::max);
            links.push(LightLink {
                body,
                across_arms: Matrix3::identity() - along / squares,
                moment_about_joint: inertial.mass
                    * (inertial.gyration_radius().powi(2) + longest.powi(2)),
                added_moment: 0.0,
            });
        }
        Self { links }
    }

    /// What the body with this index has more, in its own axes.
    pub fn added_inertia(&self, body: usize) -> Option<Matrix3<f64>> {
        let link = &self.links[self
            .links
            .binary_search_by_key(&body, |link| link.body)
            .ok()?];
        (link.added_moment > 0.0).then(|| link.added_inertia())
    }

    /// Fits the inertias to the impulses that the joints' rows have just had. A link that gets
    /// more keeps its angular momentum, so that it gains no energy.
    pub fn adapt(&mut self, world: &mut World, rows: &[JointRow], impulses: &[f64], step: f64) {
        let stiffnesses = stiffnesses(world, rows, impulses, step);
        for link in &mut self.links {
            let Some(inertia) = world
                .inertial(&world.bodies[link.body])
                .map(|own| own.inertia)
            else {
                continue;
            };
            let before = inertia + link.added_inertia();
            let lacking = step * step * stiffnesses[link.body] / STIFFEST - link.moment_about_joint;
            let has_grown = lacking > link.added_moment;
            link.added_moment = lacking.max(SLOWEST_FALL * link.added_moment);
            if has_grown && let Some(inverse) = (inertia + link.added_inertia()).try_inverse() {
                let body = &mut world.bodies[link.body];
                let own_spin = body.pose.rotation.inverse_transform_vector(&body.spin);
                body.spin = body.pose.rotation * (inverse * before * own_spin);
            }
        }
    }

    /// The kinetic energy of the added inertias, in joules.
    pub fn energy(&self, world: &World) -> f64 {
        let mut energy = 0.0;
        for link in &self.links {
            let body = &world.bodies[link.body];
            let own_spin = body.pose.rotation.inverse_transform_vector(&body.spin);
            energy += 0.5 * own_spin.dot(&(link.added_inertia() * own_spin));
        }
        energy
    }
}

/// Σ|F||r| over the joints of each of the world's bodies, in N·m/rad.
fn stiffnesses(world: &World, rows: &[JointRow], impulses: &[f64], step: f64) -> Vec<f64> {
    let mut forces = vec![Vector::zeros(); world.joints.len()];
    for (row, impulse) in rows.iter().zip(impulses) {
        if row.role == RowRole::Lock {
            forces[row.joint] += row.gradients[1].linear * (impulse / step);
        }
    }
    let mut stiffnesses = vec![0.0; world.bodies.len()];
    for (joint, force) in world.joints.iter().zip(forces) {
        for (&body, frame) in joint.bodies.iter().zip(&joint.frames) {
            stiffnesses[body] += force.norm() * frame.translation.vector.norm();
        }
    }
    stiffnesses
}
