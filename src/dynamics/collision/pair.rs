//! Two colliders, and their contact points now or later in the step.

use super::collider::Collider;
use super::contact::ContactPoint;
use super::separation::{SolidPair, rounding_at};
use super::solid::Solid;
use super::wall::push_sphere_in_vessel;
use crate::dynamics::body::Body;
use crate::dynamics::shape::Shape;
use crate::dynamics::world::World;

/// Only the second may be a plane or a vessel.
#[derive(Clone, Copy)]
pub(crate) struct ColliderPair<'a> {
    pub world: &'a World,
    pub colliders: [&'a Collider; 2],
}

impl<'a> ColliderPair<'a> {
    pub fn new(world: &'a World, colliders: &'a [Collider], indices: [u32; 2]) -> Self {
        Self {
            world,
            colliders: indices.map(|index| &colliders[index as usize]),
        }
    }

    /// The two bodies as they are now.
    pub fn bodies(&self) -> [Body; 2] {
        self.colliders.map(|collider| *collider.body(self.world))
    }

    /// The smaller of the two shapes' half thicknesses.
    pub fn half_thickness(&self) -> f64 {
        let [first, second] = self.colliders;
        first.half_thickness.min(second.half_thickness)
    }

    /// The two shapes, with their bodies at these poses.
    pub(super) fn solids(&self, bodies: &[Body; 2]) -> SolidPair<'a> {
        let [first, second] = self.colliders;
        let mut farthest: f64 = 0.0;
        let mut place = |collider: &Collider, body: &Body| {
            let solid = Solid::new(
                collider.shape(self.world),
                &collider.pose_on(self.world, body),
            );
            let radius = if collider.is_wall() {
                0.0
            } else {
                collider.bounding_radius
            };
            farthest = farthest.max(solid.centre.norm() + radius);
            solid
        };
        SolidPair {
            first: place(first, &bodies[0]),
            second: place(second, &bodies[1]),
            space: self.world.space,
            half_thickness: self.half_thickness(),
            radius: first.bounding_radius.min(second.bounding_radius),
            rounding: rounding_at(farthest),
        }
    }

    /// Replaces `points` by the contacts with a gap of up to `range`, and perhaps wider ones, if
    /// the bodies are at these poses.
    pub fn find_contacts(&self, bodies: &[Body; 2], range: f64, points: &mut Vec<ContactPoint>) {
        let [first, second] = self.colliders;
        let Shape::Sphere(radius) = *first.shape(self.world) else {
            self.solids(bodies).find_contacts(range, points);
            return;
        };
        let centre = first.centre_on(self.world, &bodies[0]);
        points.clear();
        match second.shape(self.world) {
            Shape::Sphere(other_radius) => {
                let other_centre = second.centre_on(self.world, &bodies[1]);
                points.push(ContactPoint::of_spheres(
                    centre,
                    radius,
                    other_centre,
                    *other_radius,
                ));
            }
            Shape::Plane => {
                let plane = second.pose_on(self.world, &bodies[1]);
                points.push(ContactPoint::of_sphere_and_plane(centre, radius, &plane));
            }
            Shape::Vessel(profile) => {
                let vessel = second.pose_on(self.world, &bodies[1]);
                push_sphere_in_vessel(centre, radius, &vessel, profile, points);
                for point in points {
                    *point = point.within(self.world.space);
                }
            }
            _ => self.solids(bodies).find_contacts(range, points),
        }
    }
}
