//! A contact point, and the two colliders that it lies between.

use super::collider::Collider;
use crate::dynamics::Vector;
use crate::dynamics::body::Body;

/// Where two shapes touch, or come nearest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactPoint {
    /// The unit vector from the first shape to the second.
    pub normal: Vector,
    /// The point on the first shape's surface.
    pub on_first: Vector,
    /// Φ, in metres: negative for an overlap.
    pub gap: f64,
}

impl ContactPoint {
    /// The point on the second shape's surface.
    pub fn on_second(&self) -> Vector {
        self.on_first + self.normal * self.gap
    }

    /// Between a sphere and another, which is a mere point if its radius is 0.
    #[inline]
    pub(super) fn of_spheres(
        centre: Vector,
        radius: f64,
        other_centre: Vector,
        other_radius: f64,
    ) -> Self {
        let offset = other_centre - centre;
        let distance = offset.norm();
        let normal = if distance > 0.0 {
            offset / distance
        } else {
            Vector::z()
        };
        Self {
            normal,
            on_first: centre + normal * radius,
            gap: distance - (radius + other_radius),
        }
    }
}

/// A contact as the detector keeps it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DetectedContact {
    /// Indices into the detector's colliders.
    pub colliders: [u32; 2],
    pub point: ContactPoint,
}

/// A contact with its colliders and bodies looked up.
pub(crate) struct ContactPair<'a> {
    pub point: &'a ContactPoint,
    pub first: &'a Collider,
    pub second: &'a Collider,
    pub first_body: &'a Body,
    pub second_body: &'a Body,
}

impl ContactPair<'_> {
    /// μ: the smaller of the bodies' coefficients.
    pub fn friction(&self) -> f64 {
        self.first.friction.min(self.second.friction)
    }

    /// u_n before the step: negative if the bodies approach.
    pub fn normal_velocity(&self) -> f64 {
        let relative = self.second_velocity() - self.first_velocity();
        self.point.normal.dot(&relative)
    }

    /// The part of the relative velocity that comes from a fixed or driven body.
    pub fn prescribed_velocity(&self) -> Vector {
        if !self.first.is_free {
            -self.first_velocity()
        } else if !self.second.is_free {
            self.second_velocity()
        } else {
            Vector::zeros()
        }
    }

    fn first_velocity(&self) -> Vector {
        self.first_body.velocity_at(self.point.on_first)
    }

    fn second_velocity(&self) -> Vector {
        self.second_body.velocity_at(self.point.on_second())
    }
}
