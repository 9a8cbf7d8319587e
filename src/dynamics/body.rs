//! A rigid body: what it is made of, what moves it, and its state.
//!
//! All vectors are in world axes unless they say otherwise.

use nalgebra::{Matrix3, Matrix6};

use super::formula::VectorFormula;
use super::free_rotation::turn_freely;
use super::geometry::SpatialVector;
use super::integration::StepInterval;
use super::shape::Shape;
use super::surface::Surface;
use super::{Pose, Rotation, Space, Vector};
use crate::common::named_enum;
use crate::problems::operator::rigid::BodyMass;

/// The [`Body::group`] of a body that is in none.
pub(super) const NO_GROUP: u32 = 0;

/// One body's state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    /// Of the centre of mass, or of the origin if the body is fixed or driven.
    pub pose: Pose,
    pub velocity: Vector,
    /// The angular velocity.
    pub spin: Vector,
    /// An index into the world's prototypes.
    pub prototype: u32,
    /// Bodies of one group do not collide, unless it is [`NO_GROUP`].
    pub group: u32,
}

impl Body {
    pub fn centre(&self) -> Vector {
        self.pose.translation.vector
    }

    /// The velocity of the body's point that is at `point`.
    pub fn velocity_at(&self, point: Vector) -> Vector {
        self.velocity + self.spin.cross(&(point - self.centre()))
    }

    /// The velocity and the spin.
    pub(super) fn twist(&self) -> SpatialVector {
        SpatialVector {
            linear: self.velocity,
            angular: self.spin,
        }
    }

    pub(super) fn set_twist(&mut self, twist: SpatialVector) {
        self.velocity = twist.linear;
        self.spin = twist.angular;
    }

    /// Moves by a displacement and, through the exponential map, by a rotation vector.
    pub(super) fn displace(&mut self, motion: SpatialVector) {
        self.pose.translation.vector += motion.linear;
        self.pose.rotation = Rotation::from_scaled_axis(motion.angular) * self.pose.rotation;
        self.pose.rotation.renormalize_fast();
    }

    /// The body after some seconds at its present velocity and spin.
    pub(super) fn after(mut self, seconds: f64) -> Self {
        if seconds > 0.0 && !self.twist().is_zero() {
            self.displace(self.twist() * seconds);
        }
        self
    }
}

/// What equal bodies share: all but their state.
#[derive(Clone)]
pub(crate) struct Prototype {
    pub name: String,
    pub shapes: Vec<PlacedShape>,
    pub(super) kind: BodyKind,
    pub(super) surface: Surface,
    pub color: BodyColor,
}

impl Prototype {
    /// Gives a body of this prototype its velocity for an interval, if it is driven.
    pub(super) fn drive(&self, body: &mut Body, interval: StepInterval) {
        if let BodyKind::Driven(drive) = &self.kind {
            body.set_twist(drive.twist(interval));
        }
    }

    /// The radius of a sphere about the centre that holds every shape.
    pub fn bounding_radius(&self, space: Space) -> f64 {
        let mut radius: f64 = 0.0;
        for PlacedShape { offset, shape } in &self.shapes {
            radius = radius.max(offset.translation.vector.norm() + shape.bounding_radius(space));
        }
        radius
    }
}

/// One shape of a body.
#[derive(Clone)]
pub(crate) struct PlacedShape {
    /// The shape's pose in the body's frame.
    pub offset: Pose,
    pub shape: Shape,
}

named_enum! {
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

/// What moves a body.
#[derive(Clone)]
pub(super) enum BodyKind {
    /// Forces and impulses.
    Free(Box<Inertial>),
    /// Nothing.
    Fixed,
    /// Formulas of time.
    Driven(Box<Drive>),
}

/// A free body's mass, and the loads on it besides gravity.
#[derive(Clone)]
pub(crate) struct Inertial {
    pub mass: f64,
    /// About the centre of mass, in body axes.
    pub inertia: Matrix3<f64>,
    /// Formulas of time.
    pub(super) force: VectorFormula,
    pub(super) torque: VectorFormula,
}

impl Inertial {
    /// The moment of inertia, if it is the same about every axis.
    pub(super) fn isotropic_moment(&self) -> Option<f64> {
        let moment = self.inertia.m11;
        let is_isotropic = self.inertia == Matrix3::from_diagonal_element(moment);
        is_isotropic.then_some(moment)
    }

    /// The body's block of M: diag(m, m, m, R I Rᵀ), where I includes any `added` inertia. `None`
    /// if its orientation is not finite.
    pub(super) fn mass_matrix(
        &self,
        rotation: &Rotation,
        added: Option<Matrix3<f64>>,
    ) -> Option<BodyMass> {
        if added.is_none()
            && let Some(inertia) = self.isotropic_moment()
        {
            return Some(BodyMass::Isotropic {
                mass: self.mass,
                inertia,
            });
        }
        let axes = rotation.to_rotation_matrix().into_inner();
        let in_world = axes * (self.inertia + added.unwrap_or_default()) * axes.transpose();
        let symmetric = (in_world + in_world.transpose()) * 0.5;
        let mut matrix = Matrix6::from_diagonal_element(self.mass);
        matrix.fixed_view_mut::<3, 3>(3, 3).copy_from(&symmetric);
        BodyMass::new(matrix)
    }

    /// Moves the body, and leaves its kinetic energy.
    pub(super) fn displace(&self, body: &mut Body, motion: SpatialVector) {
        body.displace(motion);
        if self.isotropic_moment().is_none() {
            body.spin = Rotation::from_scaled_axis(motion.angular) * body.spin;
        }
    }

    /// Moves the body for some seconds with no force and no torque on it.
    #[inline]
    pub(super) fn coast(&self, body: &mut Body, seconds: f64) {
        if self.isotropic_moment().is_some() {
            body.displace(body.twist() * seconds);
        } else {
            body.pose.translation.vector += body.velocity * seconds;
            turn_freely(
                &mut body.pose.rotation,
                &mut body.spin,
                &self.inertia,
                seconds,
            );
        }
    }

    /// The distance from the centre at which all of the mass would have the largest moment.
    pub fn gyration_radius(&self) -> f64 {
        (self.inertia.diagonal().max() / self.mass).sqrt()
    }

    /// ½(m|v|² + ωᵀIω).
    pub fn kinetic_energy(&self, body: &Body) -> f64 {
        let spin = body.pose.rotation.inverse_transform_vector(&body.spin);
        0.5 * (self.mass * body.velocity.norm_squared() + spin.dot(&(self.inertia * spin)))
    }
}

/// A prescribed motion from the starting pose, as formulas of time.
#[derive(Clone)]
pub(super) struct Drive {
    pub displacement: VectorFormula,
    /// A rotation vector about the body's origin, in radians.
    pub turn: VectorFormula,
}

impl Drive {
    /// The constant twist that takes the body from its pose at the interval's start to that at its
    /// end. If a formula is not finite the body stands still, until the next step reports it.
    pub fn twist(&self, interval: StepInterval) -> SpatialVector {
        let start_place = self.displacement.at_time(interval.start);
        let end_place = self.displacement.at_time(interval.end());
        let start_rotation = Rotation::from_scaled_axis(self.turn.at_time(interval.start));
        let end_rotation = Rotation::from_scaled_axis(self.turn.at_time(interval.end()));

        let linear = (end_place - start_place) / interval.length;
        let angular = (end_rotation * start_rotation.inverse()).scaled_axis() / interval.length;
        if (linear + angular).sum().is_finite() {
            SpatialVector { linear, angular }
        } else {
            SpatialVector::default()
        }
    }
}
