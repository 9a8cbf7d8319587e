//! The contact points of two shapes.

use parry3d_f64::math::{Pose as ParryPose, Rotation as ParryRotation, Vector as ParryVector};
use parry3d_f64::query::details::contact_support_map_support_map;
use parry3d_f64::query::{ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher};
use parry3d_f64::shape::{Ball, HalfSpace, Shape as ParryShape, SupportMap};

use crate::dynamics::shape::{Shape, from_parry, to_parry};
use crate::dynamics::{Pose, Vector, transform_point};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    /// From the first shape to the second.
    pub normal: Vector,
    /// On the first shape. The second's is `gap` further along the normal.
    pub point: Vector,
    /// Φ: negative for an overlap.
    pub gap: f64,
}

impl Touch {
    pub fn points(&self) -> [Vector; 2] {
        [self.point, self.point + self.normal * self.gap]
    }

    /// A sphere and a point, or another sphere whose radius is added to `clearance`.
    #[inline]
    pub fn of_sphere(centre: Vector, radius: f64, other: Vector, clearance: f64) -> Self {
        let distance = (other - centre).norm();
        let normal = if distance > 0.0 {
            (other - centre) / distance
        } else {
            Vector::z()
        };
        Self {
            normal,
            point: centre + normal * radius,
            gap: distance - clearance,
        }
    }
}

/// The distance from a point to a vessel, or its height above a plane.
pub(crate) fn wall_distance(pose: &Pose, wall: &Shape, point: Vector) -> f64 {
    let local = pose.inverse_transform_point(&point.into()).coords;
    match wall {
        Shape::Vessel(profile) => nearest_on_vessel(profile, local)
            .map(|(nearest, _)| (nearest - local).norm())
            .fold(f64::INFINITY, f64::min),
        _ => local.z,
    }
}

/// The nearest point of each segment of the profile, and where on the segment it is, from 0 to 1.
fn nearest_on_vessel(
    profile: &[[f64; 2]],
    point: Vector,
) -> impl Iterator<Item = (Vector, f64)> + '_ {
    let radius = point.xy().norm();
    let outwards = if radius > 0.0 {
        Vector::new(point.x, point.y, 0.0) / radius
    } else {
        Vector::x()
    };
    profile
        .array_windows()
        .map(move |[[start_radius, start_z], [end_radius, end_z]]| {
            let (widening, rise) = (end_radius - start_radius, end_z - start_z);
            let share = ((radius - start_radius) * widening + (point.z - start_z) * rise)
                / (widening * widening + rise * rise);
            let share = share.clamp(0.0, 1.0);
            (
                outwards * (start_radius + share * widening)
                    + Vector::z() * (start_z + share * rise),
                share,
            )
        })
}

/// A contact wherever the distance along the profile has a local minimum, so that a sphere in a
/// groove touches both sides and one on a ridge touches it once.
fn sphere_in_vessel(
    centre: Vector,
    radius: f64,
    pose: &Pose,
    profile: &[[f64; 2]],
    found: &mut Vec<Touch>,
) {
    let mut segments =
        nearest_on_vessel(profile, pose.inverse_transform_point(&centre.into()).coords)
            .enumerate()
            .peekable();
    while let Some((index, (nearest, share))) = segments.next() {
        let next_is_nearer =
            share == 1.0 && segments.peek().is_some_and(|(_, (_, share))| *share > 0.0);
        if !next_is_nearer && (share > 0.0 || index == 0) {
            found.push(Touch::of_sphere(
                centre,
                radius,
                transform_point(pose, nearest),
                radius,
            ));
        }
    }
}

struct Ellipsoid(Vector);

impl SupportMap for Ellipsoid {
    fn local_support_point(&self, direction: ParryVector) -> ParryVector {
        let stretched = self.0.component_mul(&from_parry(direction));
        to_parry(
            self.0
                .component_mul(&stretched.try_normalize(0.0).unwrap_or_else(Vector::x)),
        )
    }
}

fn parry_pose(pose: &Pose) -> ParryPose {
    ParryPose::from_parts(
        to_parry(pose.translation.vector),
        ParryRotation::from_array(pose.rotation.coords.into()),
    )
}

fn with_parry_shape<T>(shape: &Shape, work: impl FnOnce(&dyn ParryShape) -> T) -> Option<T> {
    match shape {
        Shape::Sphere(radius) => Some(work(&Ball::new(*radius))),
        Shape::Convex(convex) => Some(work(&*convex.0)),
        Shape::Plane => Some(work(&HalfSpace::new(ParryVector::Z))),
        Shape::Ellipsoid(_) | Shape::Vessel(_) => None,
    }
}

fn with_support_map<T>(
    shape: &Shape,
    work: impl FnOnce(&dyn SupportMap) -> Option<T>,
) -> Option<T> {
    match shape {
        Shape::Ellipsoid(axes) => work(&Ellipsoid(*axes)),
        _ => with_parry_shape(shape, |shape| work(shape.as_support_map()?))?,
    }
}

/// Adds every contact with a gap up to `range`, and perhaps wider ones. Only the second shape may
/// be a plane or a vessel.
pub(super) fn touches(
    [first_pose, second_pose]: [&Pose; 2],
    shapes: [&Shape; 2],
    range: f64,
    found: &mut Vec<Touch>,
) {
    let (centre, up) = (
        first_pose.translation.vector,
        second_pose.rotation * Vector::z(),
    );
    let on_plane = |point: Vector| Touch {
        normal: -up,
        point,
        gap: up.dot(&(point - second_pose.translation.vector)),
    };
    let relative = || parry_pose(&first_pose.inv_mul(second_pose));
    let from_local = |normal: ParryVector, point: ParryVector, gap: f64| Touch {
        normal: (first_pose.rotation * from_parry(normal)).normalize(),
        point: transform_point(first_pose, from_parry(point)),
        gap,
    };
    match shapes {
        [Shape::Sphere(radius), Shape::Plane] => found.push(on_plane(centre - up * *radius)),
        [Shape::Sphere(radius), Shape::Vessel(profile)] => {
            sphere_in_vessel(centre, *radius, second_pose, profile, found)
        }
        [Shape::Ellipsoid(axes), Shape::Plane] => {
            found.push(on_plane(from_parry(
                Ellipsoid(*axes).support_point(&parry_pose(first_pose), to_parry(-up)),
            )));
        }
        [Shape::Ellipsoid(_), _] | [_, Shape::Ellipsoid(_)] => {
            let contact = with_support_map(shapes[0], |first| {
                with_support_map(shapes[1], |second| {
                    contact_support_map_support_map(&relative(), first, second, range)
                })
            });
            found.extend(
                contact.map(|contact| from_local(contact.normal1, contact.point1, contact.dist)),
            );
        }
        _ => {
            let mut manifold = ContactManifold::<(), ()>::new();
            with_parry_shape(shapes[0], |first| {
                with_parry_shape(shapes[1], |second| {
                    DefaultQueryDispatcher.contact_manifold_convex_convex(
                        &relative(),
                        first,
                        second,
                        None,
                        None,
                        range,
                        &mut manifold,
                    )
                })
            });
            found.extend(
                manifold
                    .points
                    .iter()
                    .map(|point| from_local(manifold.local_n1, point.local_p1, point.dist)),
            );
        }
    }
}
