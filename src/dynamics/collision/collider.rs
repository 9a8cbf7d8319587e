//! A collider: one shape of one body, with what detection needs of it close at hand.

use crate::dynamics::body::{Body, NO_GROUP, PlacedShape};
use crate::dynamics::shape::Shape;
use crate::dynamics::world::World;
use crate::dynamics::{Pose, Vector, transform_point};

/// The colliders, or the pairs of them, that one thread takes at a time.
pub(crate) const ITEMS_PER_TASK: usize = 4096;

pub(crate) struct Collider {
    /// Indices into the world's bodies, and into that body's shapes.
    pub body: u32,
    shape: u32,
    /// Its body's group.
    group: u32,
    /// Whether its body moves under forces.
    pub is_free: bool,
    pub is_sphere: bool,
    pub(super) is_plane: bool,
    pub(super) is_polytope: bool,
    /// Whether it has flat faces that end in edges.
    pub(super) has_edges: bool,
    /// Whether its surface is rigid, with sliding friction alone.
    pub is_plain: bool,
    pub is_compliant: bool,
    /// Whether the compact Jacobian of two spheres serves for it: impulses do not move it, or it is
    /// a sphere about the centre of an isotropic body.
    pub fits_sphere_contact: bool,
    /// Of a sphere about its origin that holds it; ∞ for a wall.
    pub bounding_radius: f64,
    /// Half of its least width; ∞ for a wall.
    pub half_thickness: f64,
    pub friction: f64,
}

/// Where a collider is, and how far it may go in the coming step.
#[derive(Clone, Copy)]
pub(super) struct ColliderMotion {
    /// The origin of its shape.
    pub centre: Vector,
    /// How far that origin moves; 0 without look-ahead.
    pub shift: Vector,
    /// How far its surface may advance; 0 without look-ahead.
    pub travel: f64,
    /// Whether it goes further than `travel`, which has a limit.
    pub is_too_fast: bool,
}

impl Collider {
    /// The colliders of all the bodies, in order.
    pub(super) fn all_of(world: &World) -> Vec<Self> {
        let mut colliders = Vec::with_capacity(world.bodies.len());
        for (body_index, body) in world.bodies.iter().enumerate() {
            let prototype = world.prototype(body);
            let inertial = world.inertial(body);
            for (shape_index, PlacedShape { offset, shape }) in prototype.shapes.iter().enumerate()
            {
                let is_centred = offset.translation.vector == Vector::zeros();
                let fits_sphere_contact = inertial.is_none_or(|inertial| {
                    shape.is_sphere() && is_centred && inertial.isotropic_moment().is_some()
                });
                colliders.push(Self {
                    body: body_index as u32,
                    shape: shape_index as u32,
                    group: body.group,
                    is_free: inertial.is_some(),
                    is_sphere: shape.is_sphere(),
                    is_plane: matches!(shape, Shape::Plane),
                    is_polytope: matches!(shape, Shape::Polytope(_)),
                    has_edges: matches!(shape, Shape::Polytope(_) | Shape::Cylinder(_)),
                    is_plain: prototype.surface.is_plain(),
                    is_compliant: prototype.surface.spring.is_some(),
                    fits_sphere_contact,
                    bounding_radius: shape.bounding_radius(world.space),
                    half_thickness: shape.half_thickness(),
                    friction: prototype.surface.friction,
                });
            }
        }
        colliders
    }

    pub fn body<'w>(&self, world: &'w World) -> &'w Body {
        &world.bodies[self.body as usize]
    }

    fn placed_shape<'w>(&self, world: &'w World) -> &'w PlacedShape {
        &world.prototype(self.body(world)).shapes[self.shape as usize]
    }

    pub fn shape<'w>(&self, world: &'w World) -> &'w Shape {
        &self.placed_shape(world).shape
    }

    /// Its shape's pose in the world.
    pub fn pose(&self, world: &World) -> Pose {
        self.pose_on(world, self.body(world))
    }

    /// The same if its body were where `body` is.
    pub fn pose_on(&self, world: &World, body: &Body) -> Pose {
        body.pose * self.placed_shape(world).offset
    }

    /// The origin of [`Self::pose_on`].
    pub fn centre_on(&self, world: &World, body: &Body) -> Vector {
        transform_point(
            &body.pose,
            self.placed_shape(world).offset.translation.vector,
        )
    }

    /// The radians a second at which its outline turns.
    pub fn tumbling_rate(&self, world: &World) -> f64 {
        let spin = self.body(world).spin;
        if self.is_sphere || spin == Vector::zeros() {
            return 0.0;
        }
        let own_spin = self.pose(world).inverse_transform_vector(&spin);
        self.shape(world).tumbling(own_spin).norm()
    }

    /// ∞ unless its body is free: a thin wall makes an overlap no worse.
    pub fn free_half_thickness(&self) -> f64 {
        if self.is_free {
            self.half_thickness
        } else {
            f64::INFINITY
        }
    }

    pub fn is_wall(&self) -> bool {
        self.bounding_radius.is_infinite()
    }

    pub(super) fn shares_group_with(&self, other: &Self) -> bool {
        self.group != NO_GROUP && self.group == other.group
    }

    /// Its lever arm in the compact Jacobian, in which the ground has none.
    pub fn lever_radius(&self) -> f64 {
        if self.is_free {
            self.bounding_radius
        } else {
            0.0
        }
    }

    /// Its motion over `horizon` seconds, followed for at most `most_radii` of its own radii.
    pub(super) fn motion(&self, world: &World, horizon: f64, most_radii: f64) -> ColliderMotion {
        let body = self.body(world);
        let centre = self.centre_on(world, body);
        let shift = body.velocity_at(centre) * horizon;
        let mut travel = shift.norm();
        if !self.is_wall() {
            travel += horizon * self.tumbling_rate(world) * self.bounding_radius;
        }
        let longest_travel = most_radii * self.bounding_radius;
        ColliderMotion {
            centre,
            shift,
            travel: travel.min(longest_travel),
            is_too_fast: travel > longest_travel,
        }
    }
}
