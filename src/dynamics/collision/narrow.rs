//! The contact points of two shapes: in closed form against walls, and otherwise by parry.

use parry3d_f64::math::{Pose as ParryPose, Rotation as ParryRotation, Vector as ParryVector};
use parry3d_f64::query::details::contact_support_map_support_map;
use parry3d_f64::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};
use parry3d_f64::shape::{Ball, HalfSpace, Shape as AnyParryShape, SharedShape, SupportMap};

use super::contact::ContactPoint;
use super::wall::{contact_with_plane, plane_normal, push_sphere_in_vessel};
use crate::dynamics::shape::{Shape, from_parry, to_parry};
use crate::dynamics::{Pose, Vector, transform_point};

/// A shape, and its pose in the world.
pub(super) struct PosedShape<'a> {
    pub pose: Pose,
    pub shape: &'a Shape,
}

/// Adds every contact with a gap up to `range`, and perhaps wider ones. Only the second shape may
/// be a plane or a vessel.
pub(super) fn push_contact_points(
    first: &PosedShape<'_>,
    second: &PosedShape<'_>,
    range: f64,
    points: &mut Vec<ContactPoint>,
) {
    let centre = first.pose.translation.vector;
    match (first.shape, second.shape) {
        (Shape::Sphere(radius), Shape::Plane) => {
            let lowest = centre - plane_normal(&second.pose) * *radius;
            points.push(contact_with_plane(lowest, &second.pose));
        }
        (Shape::Sphere(radius), Shape::Vessel(profile)) => {
            push_sphere_in_vessel(centre, *radius, &second.pose, profile, points);
        }
        (&Shape::Ellipsoid(semi_axes), Shape::Plane) => {
            let down = to_parry(-plane_normal(&second.pose));
            let lowest = Ellipsoid { semi_axes }.support_point(&parry_pose(&first.pose), down);
            points.push(contact_with_plane(from_parry(lowest), &second.pose));
        }
        (Shape::Ellipsoid(_), _) | (_, Shape::Ellipsoid(_)) => {
            points.extend(nearest_point(first, second, range));
        }
        _ => push_manifold(first, second, range, points),
    }
}

/// The one nearest or deepest point of two convex shapes, by GJK and EPA.
fn nearest_point(
    first: &PosedShape<'_>,
    second: &PosedShape<'_>,
    range: f64,
) -> Option<ContactPoint> {
    let first_shape = ParryShape::of(first.shape)?;
    let second_shape = ParryShape::of(second.shape)?;
    let contact = contact_support_map_support_map(
        &relative_pose(first, second),
        first_shape.as_support_map()?,
        second_shape.as_support_map()?,
        range,
    )?;
    Some(first.contact_point(contact.normal1, contact.point1, contact.dist))
}

/// Adds parry's contact manifold: up to several points where faces or edges meet.
fn push_manifold(
    first: &PosedShape<'_>,
    second: &PosedShape<'_>,
    range: f64,
    points: &mut Vec<ContactPoint>,
) {
    let Some(manifold) = manifold(first, second, range) else {
        return;
    };
    for point in &manifold.points {
        points.push(first.contact_point(manifold.local_n1, point.local_p1, point.dist));
    }
}

fn manifold(
    first: &PosedShape<'_>,
    second: &PosedShape<'_>,
    range: f64,
) -> Option<ContactManifold<(), ()>> {
    let first_shape = ParryShape::of(first.shape)?;
    let second_shape = ParryShape::of(second.shape)?;
    let mut manifold = ContactManifold::new();
    let outcome = DefaultQueryDispatcher.contact_manifold_convex_convex(
        &relative_pose(first, second),
        first_shape.as_native()?,
        second_shape.as_native()?,
        None,
        None,
        range,
        &mut manifold,
    );
    outcome.is_ok().then_some(manifold)
}

impl PosedShape<'_> {
    /// A contact that parry gives in this shape's frame, in the world.
    fn contact_point(&self, normal: ParryVector, point: ParryVector, gap: f64) -> ContactPoint {
        ContactPoint {
            normal: (self.pose.rotation * from_parry(normal)).normalize(),
            on_first: transform_point(&self.pose, from_parry(point)),
            gap,
        }
    }
}

fn parry_pose(pose: &Pose) -> ParryPose {
    let translation = to_parry(pose.translation.vector);
    let rotation = ParryRotation::from_array(pose.rotation.coords.into());
    ParryPose::from_parts(translation, rotation)
}

/// The second shape's pose in the first one's frame.
fn relative_pose(first: &PosedShape<'_>, second: &PosedShape<'_>) -> ParryPose {
    parry_pose(&first.pose.inv_mul(&second.pose))
}

/// A shape as parry takes it.
enum ParryShape<'a> {
    Ball(Ball),
    HalfSpace(HalfSpace),
    Convex(&'a SharedShape),
    Ellipsoid(Ellipsoid),
}

impl<'a> ParryShape<'a> {
    /// `None` for a vessel, which is not convex.
    fn of(shape: &'a Shape) -> Option<Self> {
        match *shape {
            Shape::Sphere(radius) => Some(Self::Ball(Ball::new(radius))),
            Shape::Plane => Some(Self::HalfSpace(HalfSpace::new(ParryVector::Z))),
            Shape::Convex(ref convex) => Some(Self::Convex(convex)),
            Shape::Ellipsoid(semi_axes) => Some(Self::Ellipsoid(Ellipsoid { semi_axes })),
            Shape::Vessel(_) => None,
        }
    }

    /// `None` for an ellipsoid, which is not one of parry's own shapes.
    fn as_native(&self) -> Option<&dyn AnyParryShape> {
        match self {
            Self::Ball(ball) => Some(ball),
            Self::HalfSpace(half_space) => Some(half_space),
            Self::Convex(convex) => Some(&*convex.0),
            Self::Ellipsoid(_) => None,
        }
    }

    /// `None` for a half-space, which has no farthest point.
    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        match self {
            Self::Ellipsoid(ellipsoid) => Some(ellipsoid),
            _ => self.as_native()?.as_support_map(),
        }
    }
}

struct Ellipsoid {
    semi_axes: Vector,
}

impl SupportMap for Ellipsoid {
    /// With A = diag(semi-axes), the farthest point along d is A²d/‖Ad‖.
    fn local_support_point(&self, direction: ParryVector) -> ParryVector {
        let stretched = self.semi_axes.component_mul(&from_parry(direction));
        let unit = stretched.try_normalize(0.0).unwrap_or_else(Vector::x);
        to_parry(self.semi_axes.component_mul(&unit))
    }
}
