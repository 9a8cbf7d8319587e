//! Distances to the shapes that have no bounds: planes and vessels.

use super::contact::ContactPoint;
use crate::dynamics::geometry::inverse_transform_point;
use crate::dynamics::shape::Shape;
use crate::dynamics::{Pose, Vector, transform_point};

/// The distance from a point to a vessel, or its height above a plane.
pub(crate) fn wall_distance(pose: &Pose, wall: &Shape, point: Vector) -> f64 {
    let local = inverse_transform_point(pose, point);
    let Shape::Vessel(profile) = wall else {
        return local.z;
    };
    nearest_on_segments(profile, local)
        .map(|nearest| (nearest.position - local).norm())
        .fold(f64::INFINITY, f64::min)
}

/// Adds a contact wherever the distance along the profile has a local minimum, so that a sphere in
/// a groove touches both sides and one on a ridge touches it once.
pub(super) fn push_sphere_in_vessel(
    centre: Vector,
    radius: f64,
    vessel: &Pose,
    profile: &[[f64; 2]],
    points: &mut Vec<ContactPoint>,
) {
    let local = inverse_transform_point(vessel, centre);
    let mut segments = nearest_on_segments(profile, local).peekable();
    let mut is_first = true;
    while let Some(nearest) = segments.next() {
        // A corner belongs to the segment that ends there, unless the next one comes nearer still.
        let is_own_point = nearest.share > 0.0 || is_first;
        let next_is_nearer =
            nearest.share == 1.0 && segments.peek().is_some_and(|next| next.share > 0.0);
        if is_own_point && !next_is_nearer {
            let on_wall = transform_point(vessel, nearest.position);
            points.push(ContactPoint::of_spheres(centre, radius, on_wall, 0.0));
        }
        is_first = false;
    }
}

/// A point on one segment of a vessel's profile, turned about z.
struct SegmentPoint {
    /// In the vessel's frame.
    position: Vector,
    /// 0 at the segment's start and 1 at its end.
    share: f64,
}

/// For each segment of the profile, its point that is nearest to one in the vessel's frame.
fn nearest_on_segments(
    profile: &[[f64; 2]],
    point: Vector,
) -> impl Iterator<Item = SegmentPoint> + '_ {
    let radius = point.xy().norm();
    let outwards = if radius > 0.0 {
        Vector::new(point.x, point.y, 0.0) / radius
    } else {
        Vector::x()
    };
    profile.array_windows().map(move |&[start, end]| {
        let [start_radius, start_z] = start;
        let [end_radius, end_z] = end;
        let widening = end_radius - start_radius;
        let rise = end_z - start_z;

        let projection = (radius - start_radius) * widening + (point.z - start_z) * rise;
        let length_squared = widening * widening + rise * rise;
        let share = (projection / length_squared).clamp(0.0, 1.0);
        let nearest_radius = start_radius + share * widening;
        let nearest_z = start_z + share * rise;
        SegmentPoint {
            position: outwards * nearest_radius + Vector::z() * nearest_z,
            share,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gaps(centre: Vector, profile: &[[f64; 2]]) -> Vec<f64> {
        let mut points = Vec::new();
        push_sphere_in_vessel(centre, 0.5, &Pose::identity(), profile, &mut points);
        points.iter().map(|point| point.gap).collect()
    }

    #[test]
    fn a_sphere_touches_a_groove_twice_and_a_ridge_once() {
        let centre = Vector::new(0.0, 5.0, 1.0);
        let in_groove = gaps(centre, &[[3.0, 2.0], [5.0, 0.0], [7.0, 2.0]]);
        assert_eq!(in_groove.len(), 2);
        for gap in in_groove {
            assert!((gap - (0.5_f64.sqrt() - 0.5)).abs() < 1e-15);
        }
        assert_eq!(gaps(centre, &[[3.0, -2.0], [5.0, 0.0], [7.0, -2.0]]), [0.5]);
    }
}
