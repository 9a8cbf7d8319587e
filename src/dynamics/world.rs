//! Bodies and their state. All vectors are in world axes unless they say otherwise.

use std::sync::Arc;

use nalgebra::{Matrix3, Matrix6};

use super::formula::Formula;
use super::joint::{Joint, Motor};
use super::shape::Shape;
use super::{Pose, Rotation, Vector};
use crate::common::{Result, invalid};
use crate::problems::rigid::BodyMass;

/// What bodies of one make share.
#[derive(Clone)]
pub(crate) struct Prototype {
    pub name: String,
    /// Each shape with its pose relative to the centre of mass.
    pub(super) part_pairs: Vec<(Pose, Shape)>,
    #[deprecated(note = "use shapes, whose items have an offset and a shape")]
    pub parts: Vec<(Pose, Shape)>,
    pub shapes: Vec<PlacedShape>,
    pub body_color: BodyColor,
    pub mobility: Mobility,
    pub friction: f64,
    /// An index into the pictures' palette.
    #[deprecated(note = "use color(), a BodyColor")]
    pub color: usize,
}

/// One shape of a body.
#[derive(Clone)]
pub(crate) struct PlacedShape {
    /// The shape's pose in the body's frame.
    pub offset: Pose,
    pub shape: Shape,
}

crate::common::named_enum! {
    /// How pictures paint a body.
    pub(crate) enum BodyColor {
        Grey = "grey",
        Blue = "blue",
        Red = "red",
        Green = "green",
        Orange = "orange",
        Sky = "sky",
        Purple = "purple",
        Brown = "brown",
        Black = "black",
    }
}

impl Prototype {
    pub fn color(&self) -> BodyColor {
        self.body_color
    }

    #[deprecated(note = "use bounding_radius")]
    pub fn reach(&self, planar: bool) -> f64 {
        self.bounding_radius(planar)
    }

    /// The radius of a sphere about the centre that holds every part.
    pub fn bounding_radius(&self, planar: bool) -> f64 {
        self.part_pairs
            .iter()
            .map(|(offset, shape)| offset.translation.vector.norm() + shape.bounding_radius(planar))
            .fold(0.0, f64::max)
    }
}

#[derive(Clone)]
pub(crate) enum Mobility {
    Free(Box<Inertial>),
    Fixed,
    Driven(Box<Drive>),
}

#[derive(Clone)]
pub(crate) struct Inertial {
    pub mass: f64,
    /// About the centre of mass, in body axes.
    pub inertia: Matrix3<f64>,
    /// Formulas of time.
    pub force: Option<[Formula; 3]>,
    pub torque: Option<[Formula; 3]>,
}

/// A prescribed motion from the starting pose, as formulas of time.
#[derive(Clone)]
pub(crate) struct Drive {
    pub displacement: Option<[Formula; 3]>,
    /// A rotation vector about the body's origin, in radians.
    pub turn: Option<[Formula; 3]>,
}

pub(super) fn vector_at(formulas: Option<&[Formula; 3]>, time: f64) -> Vector {
    formulas.map_or_else(Vector::zeros, |parts| {
        Vector::from_fn(|axis, _| parts[axis].at(&[time]))
    })
}

impl Inertial {
    /// The moment of inertia, if it is the same about every axis.
    pub fn isotropic(&self) -> Option<f64> {
        (self.inertia == Matrix3::from_diagonal_element(self.inertia.m11))
            .then_some(self.inertia.m11)
    }

    /// The body's block of M; `None` if its orientation is not finite.
    pub fn mass_matrix(&self, rotation: &Rotation) -> Option<BodyMass> {
        if let Some(inertia) = self.isotropic() {
            return Some(BodyMass::Isotropic {
                mass: self.mass,
                inertia,
            });
        }
        let axes = rotation.to_rotation_matrix().into_inner();
        let turned = axes * self.inertia * axes.transpose();
        let mut matrix = Matrix6::from_diagonal_element(self.mass);
        matrix
            .fixed_view_mut::<3, 3>(3, 3)
            .copy_from(&((turned + turned.transpose()) * 0.5));
        BodyMass::new(matrix)
    }

    /// The spin after `step` seconds under a torque. Euler's equations I ω̇ + ω × Iω = τ are taken at
    /// the midpoint, which keeps a free body's energy and the length of its angular momentum.
    pub fn spin_after(&self, body: &Body, torque: Vector, step: f64) -> Vector {
        if let Some(inertia) = self.isotropic() {
            return body.spin + torque * (step / inertia);
        }
        let [start, torque] =
            [body.spin, torque].map(|vector| body.pose.rotation.inverse_transform_vector(&vector));
        let mut middle = start;
        for _ in 0..4 {
            let momentum = self.inertia * middle;
            let defect =
                self.inertia * (middle - start) + (middle.cross(&momentum) - torque) * (0.5 * step);
            let slope = self.inertia
                + (middle.cross_matrix() * self.inertia - momentum.cross_matrix()) * (0.5 * step);
            middle -= slope.try_inverse().unwrap_or_default() * defect;
        }
        body.pose.rotation * (2.0 * middle - start)
    }

    pub fn kinetic_energy(&self, body: &Body) -> f64 {
        let spin = body.pose.rotation.inverse_transform_vector(&body.spin);
        0.5 * (self.mass * body.velocity.norm_squared() + spin.dot(&(self.inertia * spin)))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    /// Of the centre of mass, or of the origin if the body is fixed or driven.
    pub pose: Pose,
    pub velocity: Vector,
    /// The angular velocity.
    pub spin: Vector,
    pub prototype: u32,
    /// Bodies of one group do not collide. 0 is no group.
    pub group: u32,
}

impl Body {
    pub fn centre(&self) -> Vector {
        self.pose.translation.vector
    }

    pub fn velocity_at(&self, point: Vector) -> Vector {
        self.velocity + self.spin.cross(&(point - self.centre()))
    }

    /// Moves by a displacement and, through the exponential map, by a rotation vector.
    pub fn displace(&mut self, displacement: Vector, turn: Vector) {
        self.pose.translation.vector += displacement;
        self.pose.rotation = Rotation::from_scaled_axis(turn) * self.pose.rotation;
        self.pose.rotation.renormalize_fast();
    }
}

/// Body 0 is the ground: fixed at the origin, with no shape.
#[derive(Clone)]
pub(crate) struct World {
    pub prototypes: Vec<Arc<Prototype>>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    /// Bodies move in the x–z plane and turn about y.
    pub planar: bool,
}

impl World {
    pub(super) fn new(planar: bool) -> Self {
        let ground = Prototype {
            name: "ground".to_owned(),
            parts: Vec::new(),
            part_pairs: Vec::new(),
            shapes: Vec::new(),
            body_color: BodyColor::Grey,
            mobility: Mobility::Fixed,
            friction: 0.0,
            color: 0,
        };
        let body = Body {
            pose: Pose::identity(),
            velocity: Vector::zeros(),
            spin: Vector::zeros(),
            prototype: 0,
            group: 0,
        };
        Self {
            prototypes: vec![Arc::new(ground)],
            bodies: vec![body],
            joints: Vec::new(),
            planar,
        }
    }

    pub fn prototype(&self, body: &Body) -> &Prototype {
        &self.prototypes[body.prototype as usize]
    }

    /// `None` unless the body moves under forces.
    pub fn inertial(&self, body: &Body) -> Option<&Inertial> {
        if let Mobility::Free(inertial) = &self.prototype(body).mobility {
            Some(inertial)
        } else {
            None
        }
    }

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

    /// Fails if a formula has no finite value in the step from `time`.
    pub(super) fn check_formulas(&self, time: f64, step: f64) -> Result<()> {
        let broken = |formula: &Formula| {
            [time, time + 0.5 * step, time + step]
                .into_iter()
                .find(|&time| !formula.at(&[time]).is_finite())
        };
        for prototype in &self.prototypes {
            let formulas = match &prototype.mobility {
                Mobility::Fixed => continue,
                Mobility::Free(inertial) => {
                    [("force", &inertial.force), ("torque", &inertial.torque)]
                }
                Mobility::Driven(drive) => {
                    [("displacement", &drive.displacement), ("turn", &drive.turn)]
                }
            };
            if let Some((key, time)) = formulas
                .iter()
                .find_map(|(key, parts)| Some((key, parts.iter().flatten().find_map(broken)?)))
            {
                return Err(invalid!(
                    "the {key} of the body `{}` is not finite at t = {time}; mend its formula",
                    prototype.name
                ));
            }
        }
        for joint in &self.joints {
            if let Some(time) = joint.motor.as_ref().and_then(
                |(Motor::Position(formula) | Motor::Speed(formula) | Motor::Effort(formula))| {
                    broken(formula)
                },
            ) {
                let [first, second] = joint
                    .bodies
                    .map(|body| &self.prototype(&self.bodies[body]).name);
                return Err(invalid!(
                    "the motor between `{first}` and `{second}` is not finite at t = {time}; mend its formula"
                ));
            }
        }
        Ok(())
    }

    /// Gives each driven body the velocity that takes it from its place at `time` to that a step later.
    pub(super) fn drive(&mut self, time: f64, step: f64) {
        for body in &mut self.bodies {
            if let Mobility::Driven(drive) = &self.prototypes[body.prototype as usize].mobility {
                let [from, to] =
                    [time, time + step].map(|time| vector_at(drive.displacement.as_ref(), time));
                body.velocity = (to - from) / step;
                let [from, to] = [time, time + step]
                    .map(|time| Rotation::from_scaled_axis(vector_at(drive.turn.as_ref(), time)));
                body.spin = (to * from.inverse()).scaled_axis() / step;
                // The next step reports a formula that is not finite. Until then the body stands still.
                if !(body.velocity + body.spin).sum().is_finite() {
                    (body.velocity, body.spin) = (Vector::zeros(), Vector::zeros());
                }
            }
        }
    }
}
