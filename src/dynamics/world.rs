//! The bodies and joints of a scene.

use std::sync::Arc;

use petgraph::unionfind::UnionFind;

use super::body::{Body, BodyColor, BodyKind, Inertial, NO_GROUP, Prototype};
use super::formula::{Formula, VectorFormula};
use super::geometry::SpatialVector;
use super::integration::StepInterval;
use super::joint::{Joint, JointRow};
use super::surface::Surface;
use super::{Pose, Space, Vector};
use crate::common::{Result, invalid};

/// The name and the index of the body that stands for the world itself.
pub(super) const GROUND_NAME: &str = "ground";
pub(super) const GROUND_BODY: usize = 0;

/// Body 0 is the ground: fixed at the origin, with no shape.
#[derive(Clone)]
pub(crate) struct World {
    pub prototypes: Vec<Arc<Prototype>>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub space: Space,
    /// The radians by which each 3D contact's tangents are turned about its normal. Only a friction
    /// pyramid depends on them.
    pub tangent_turn: f64,
}

impl World {
    /// A world that holds only the ground.
    pub(super) fn new(space: Space) -> Self {
        let prototype = Prototype {
            name: GROUND_NAME.to_owned(),
            shapes: Vec::new(),
            kind: BodyKind::Fixed,
            surface: Surface::default(),
            color: BodyColor::Grey,
        };
        let ground = Body {
            pose: Pose::identity(),
            velocity: Vector::zeros(),
            spin: Vector::zeros(),
            prototype: 0,
            group: NO_GROUP,
        };
        Self {
            prototypes: vec![Arc::new(prototype)],
            bodies: vec![ground],
            joints: Vec::new(),
            space,
            tangent_turn: 0.0,
        }
    }

    /// A contact's normal and its two tangents.
    #[inline]
    pub(super) fn contact_axes(&self, normal: Vector) -> [Vector; 3] {
        let [normal, first, second] = self.space.contact_axes(normal);
        if self.tangent_turn == 0.0 || self.space.is_planar() {
            return [normal, first, second];
        }
        let (sin, cos) = self.tangent_turn.sin_cos();
        [
            normal,
            cos * first + sin * second,
            cos * second - sin * first,
        ]
    }

    pub fn prototype(&self, body: &Body) -> &Prototype {
        &self.prototypes[body.prototype as usize]
    }

    /// `None` unless the body moves under forces.
    pub fn inertial(&self, body: &Body) -> Option<&Inertial> {
        match &self.prototype(body).kind {
            BodyKind::Free(inertial) => Some(inertial),
            BodyKind::Fixed | BodyKind::Driven(_) => None,
        }
    }

    /// Whether the body moves under forces.
    pub fn is_free(&self, body: &Body) -> bool {
        self.inertial(body).is_some()
    }

    /// The radius of a sphere about the body's centre that holds it.
    pub fn bounding_radius(&self, body: &Body) -> f64 {
        self.prototype(body).bounding_radius(self.space)
    }

    /// The bodies that move under forces, in the order in which a step's problem has them.
    pub fn free_bodies(&self) -> impl Iterator<Item = (&Body, &Inertial)> {
        self.bodies
            .iter()
            .filter_map(|body| Some((body, self.inertial(body)?)))
    }

    pub fn bodies_named(&self, name: &str) -> impl Iterator<Item = &Body> {
        self.bodies
            .iter()
            .filter(move |body| self.prototype(body).name == name)
    }

    pub(super) fn kinetic_energy(&self) -> f64 {
        self.free_bodies()
            .map(|(body, inertial)| inertial.kinetic_energy(body))
            .sum()
    }

    /// Of gravity, from the origin.
    pub(super) fn potential_energy(&self, gravity: Vector) -> f64 {
        self.free_bodies()
            .map(|(body, inertial)| -inertial.mass * gravity.dot(&body.centre()))
            .sum()
    }

    /// The two bodies that a joint connects.
    pub(super) fn bodies_of(&self, joint: &Joint) -> [&Body; 2] {
        joint.bodies.map(|index| &self.bodies[index])
    }

    /// For each free body that has a joint, one body among all the free ones that joints connect it
    /// with.
    pub(super) fn mechanisms(&self) -> Vec<Option<usize>> {
        let is_free = |index: &usize| self.is_free(&self.bodies[*index]);
        let mut sets = UnionFind::new(self.bodies.len());
        for joint in &self.joints {
            if joint.bodies.iter().all(is_free) {
                sets.union(joint.bodies[0], joint.bodies[1]);
            }
        }
        let mut mechanisms = vec![None; self.bodies.len()];
        for index in self
            .joints
            .iter()
            .flat_map(|joint| joint.bodies)
            .filter(is_free)
        {
            mechanisms[index] = Some(sets.find_mut(index));
        }
        mechanisms
    }

    /// The rows of all the joints, in order.
    pub(super) fn joint_rows(&self, interval: StepInterval) -> Vec<JointRow> {
        self.joint_rows_of(&self.bodies, interval)
    }

    /// The same if the bodies were as these are.
    pub(super) fn joint_rows_of(&self, bodies: &[Body], interval: StepInterval) -> Vec<JointRow> {
        let mut rows = Vec::new();
        for joint in &self.joints {
            joint.push_rows(bodies, self.space, interval, &mut rows);
        }
        rows
    }

    /// Gives each driven body its velocity for this interval.
    pub(super) fn drive(&mut self, interval: StepInterval) {
        for body in &mut self.bodies {
            self.prototypes[body.prototype as usize].drive(body, interval);
        }
    }

    /// Moves a body for some seconds with nothing acting on it.
    #[inline]
    pub(super) fn coast(&self, body: &mut Body, seconds: f64) {
        match &self.prototype(body).kind {
            BodyKind::Fixed => {}
            BodyKind::Driven(_) => body.displace(body.twist() * seconds),
            BodyKind::Free(inertial) => inertial.coast(body, seconds),
        }
    }

    /// All the bodies after [`Self::coast`].
    pub(super) fn coasted(&self, seconds: f64) -> Vec<Body> {
        let mut bodies = self.bodies.clone();
        for body in &mut bodies {
            self.coast(body, seconds);
        }
        bodies
    }

    /// Moves each free body by one of the motions, as [`Inertial::displace`] does.
    pub(super) fn displace_free_bodies(
        &mut self,
        mut motions: impl Iterator<Item = SpatialVector>,
    ) {
        for body in &mut self.bodies {
            if let BodyKind::Free(inertial) = &self.prototypes[body.prototype as usize].kind
                && let Some(motion) = motions.next()
            {
                inertial.displace(body, motion);
            }
        }
    }

    /// Adds one of the changes to each free body's twist.
    pub(super) fn accelerate_free_bodies(
        &mut self,
        mut changes: impl Iterator<Item = SpatialVector>,
    ) {
        for body in &mut self.bodies {
            if let BodyKind::Free(_) = self.prototypes[body.prototype as usize].kind
                && let Some(change) = changes.next()
            {
                body.velocity += change.linear;
                body.spin += change.angular;
            }
        }
    }

    /// How a message names a body: by its name and its number in `bodies.csv`.
    pub fn label_of(&self, index: usize) -> String {
        body_label(&self.prototype(&self.bodies[index]).name, index)
    }

    /// Fails if a formula has no finite value in this interval.
    pub(super) fn check_formulas(&self, interval: StepInterval) -> Result<()> {
        for prototype in &self.prototypes {
            let name = &prototype.name;
            match &prototype.kind {
                BodyKind::Fixed => {}
                BodyKind::Free(inertial) => {
                    check_body_formula(name, "force", &inertial.force, interval)?;
                    check_body_formula(name, "torque", &inertial.torque, interval)?;
                }
                BodyKind::Driven(drive) => {
                    check_body_formula(name, "displacement", &drive.displacement, interval)?;
                    check_body_formula(name, "turn", &drive.turn, interval)?;
                }
            }
        }
        for joint in &self.joints {
            if let Some(motor) = &joint.motor
                && let Some(time) = time_without_value(&motor.formula, interval)
            {
                let [first, second] = self.bodies_of(joint);
                return Err(invalid!(
                    "the motor between `{}` and `{}` is not finite at t = {time}; \
                     mend its formula",
                    self.prototype(first).name,
                    self.prototype(second).name
                ));
            }
        }
        Ok(())
    }
}

fn check_body_formula(
    body_name: &str,
    key: &str,
    vector: &VectorFormula,
    interval: StepInterval,
) -> Result<()> {
    for component in &vector.components {
        if let Some(time) = time_without_value(component, interval) {
            return Err(invalid!(
                "the {key} of the body `{body_name}` is not finite at t = {time}; mend its formula"
            ));
        }
    }
    Ok(())
}

/// The first of the interval's start, middle and end at which the formula is not finite.
fn time_without_value(formula: &Formula, interval: StepInterval) -> Option<f64> {
    interval
        .samples()
        .into_iter()
        .find(|&time| !formula.at_time(time).is_finite())
}

/// [`World::label_of`] for a body of this name.
pub(crate) fn body_label(name: &str, index: usize) -> String {
    if index == GROUND_BODY {
        "the ground".to_owned()
    } else if name.is_empty() {
        format!("body {index}")
    } else {
        format!("{name:?} (body {index})")
    }
}
