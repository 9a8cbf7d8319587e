//! A contact point, and the two colliders that it lies between.

use super::collider::Collider;
use crate::dynamics::body::Body;
use crate::dynamics::geometry::SpatialVector;
use crate::dynamics::integration::Approach;
use crate::dynamics::surface::{ContactSpring, Surface};
use crate::dynamics::world::World;
use crate::dynamics::{Pose, Space, Vector};

/// Where two shapes touch, or come nearest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactPoint {
    /// The unit vector from the first shape to the second.
    pub normal: Vector,
    /// The point on the first shape's surface.
    pub on_first: Vector,
    /// That on the second's. It lies off the normal if the shapes meet only later in the step.
    pub on_second: Vector,
    /// Φ, in metres: negative for an overlap.
    pub gap: f64,
}

impl ContactPoint {
    #[inline]
    pub(super) fn new(normal: Vector, on_first: Vector, gap: f64) -> Self {
        Self {
            normal,
            on_first,
            on_second: on_first + normal * gap,
            gap,
        }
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
        let gap = distance - (radius + other_radius);
        Self::new(normal, centre + normal * radius, gap)
    }

    pub(super) fn of_sphere_and_plane(centre: Vector, radius: f64, plane: &Pose) -> Self {
        let up = plane.rotation * Vector::z();
        let lowest = centre - up * radius;
        Self::new(-up, lowest, up.dot(&(lowest - plane.translation.vector)))
    }

    /// In a planar scene, the same contact moved into the plane.
    #[inline]
    pub(super) fn within(self, space: Space) -> Self {
        match space {
            Space::Spatial => self,
            Space::Planar => Self {
                normal: space.flattened(self.normal).normalize(),
                on_first: space.flattened(self.on_first),
                on_second: space.flattened(self.on_second),
                gap: self.gap,
            },
        }
    }

    /// u_n, if the two bodies move as these do: negative if they approach.
    pub fn normal_velocity(&self, [first, second]: &[Body; 2]) -> f64 {
        let relative = second.velocity_at(self.on_second) - first.velocity_at(self.on_first);
        self.normal.dot(&relative)
    }
}

/// A contact as the detector keeps it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DetectedContact {
    /// Indices into the detector's colliders.
    pub colliders: [u32; 2],
    pub point: ContactPoint,
}

impl DetectedContact {
    pub fn has_same_colliders(&self, other: &Self) -> bool {
        self.colliders == other.colliders
    }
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

    /// The indices of the two bodies.
    pub fn bodies(&self) -> [usize; 2] {
        [self.first.body as usize, self.second.body as usize]
    }

    /// The smallest half thickness of a free shape among the two, by which an overlap is judged.
    pub fn half_thickness(&self) -> f64 {
        self.first
            .free_half_thickness()
            .min(self.second.free_half_thickness())
    }

    /// Whether it is rigid, with sliding friction alone.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.first.is_plain && self.second.is_plain
    }

    pub(in crate::dynamics) fn surface(&self, world: &World) -> Surface {
        let first = &world.prototype(self.first_body).surface;
        first.against(&world.prototype(self.second_body).surface)
    }

    /// `None` if it is rigid.
    #[inline]
    pub(in crate::dynamics) fn spring(&self, world: &World) -> Option<ContactSpring> {
        if self.is_plain() {
            return None;
        }
        self.surface(world).spring
    }

    /// The Jacobian row of the relative velocity along an axis, for each of the two bodies.
    pub(in crate::dynamics) fn gradients(&self, axis: Vector) -> [SpatialVector; 2] {
        let first_arm = self.point.on_first - self.first_body.centre();
        let second_arm = self.point.on_second - self.second_body.centre();
        [
            -SpatialVector::along(axis, first_arm),
            SpatialVector::along(axis, second_arm),
        ]
    }

    /// u_n if the world's bodies had the velocities of these: negative if the two approach.
    pub fn normal_velocity(&self, bodies: &[Body]) -> f64 {
        let [first, second] = self.bodies().map(|index| bodies[index].twist());
        let gradients = self.gradients(self.point.normal);
        gradients[0].dot(&first) + gradients[1].dot(&second)
    }

    /// With the velocities as for [`Self::normal_velocity`].
    pub(in crate::dynamics) fn approach(&self, bodies: &[Body]) -> Approach {
        Approach {
            gap: self.point.gap,
            speed: self.normal_velocity(bodies),
            half_thickness: self.half_thickness(),
        }
    }

    /// How fast the two outlines move past and about each other, in m/s. Their paths curve into an
    /// overlap at a rate that grows with it.
    pub fn passing_speed(&self, world: &World) -> f64 {
        let mut speed = (self.second_body.velocity - self.first_body.velocity).norm();
        for (collider, body) in [
            (self.first, self.first_body),
            (self.second, self.second_body),
        ] {
            let arm = (self.point.on_first - body.centre()).norm();
            let own_arm = (collider.centre_on(world, body) - body.centre()).norm();
            speed += (collider.tumbling_rate(world) * arm).max(body.spin.norm() * own_arm);
        }
        speed
    }

    /// The part of the relative spin that comes from a driven body.
    pub fn prescribed_spin(&self) -> Vector {
        if !self.first.is_free {
            -self.first_body.spin
        } else if !self.second.is_free {
            self.second_body.spin
        } else {
            Vector::zeros()
        }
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
        self.second_body.velocity_at(self.point.on_second)
    }
}
