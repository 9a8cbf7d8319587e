//! Contacts along a line: a capsule or a cylinder that lies beside another, or on an edge.

use super::contact::ContactPoint;
use super::separation::{Separation, SolidPair};
use super::solid::Solid;
use crate::dynamics::Vector;
use crate::dynamics::shape::Shape;

/// A line lies across a normal if the cosine between them is at most this. On a cylinder, the
/// gap is then right to 5e-5 of the radius.
const ACROSS_COSINE: f64 = 0.01;

/// Two lines with less than this sine between them have no single pair of nearest points.
const PARALLEL_SINE: f64 = 1e-6;

/// The axis of a capsule or a cylinder, or with radius 0 the edge of a polytope.
struct ThickLine {
    start: Vector,
    /// A unit vector.
    along: Vector,
    length: f64,
    radius: f64,
    has_round_ends: bool,
}

impl ThickLine {
    fn between(start: Vector, end: Vector, radius: f64, has_round_ends: bool) -> Self {
        let length = (end - start).norm();
        Self {
            start,
            along: (end - start) / length,
            length,
            radius,
            has_round_ends,
        }
    }

    /// The line with which a solid meets something that lies in this direction, if it has one.
    fn of(solid: &Solid<'_>, direction: Vector) -> Option<Self> {
        let line = match solid.shape {
            Shape::Capsule(barrel) | Shape::Cylinder(barrel) => {
                let half = Vector::y() * barrel.half_length;
                let is_capsule = matches!(solid.shape, Shape::Capsule(_));
                Self::between(
                    solid.place(-half),
                    solid.place(half),
                    barrel.radius,
                    is_capsule,
                )
            }
            Shape::Polytope(polytope) => {
                let farthest = polytope.farthest_vertex(solid.local(direction));
                let edges = polytope.faces.iter().flat_map(|face| face.edges());
                let lines = edges.filter(|&[start, _]| start == farthest).map(|edge| {
                    let [start, end] = edge.map(|corner| solid.place(polytope.vertices[corner]));
                    Self::between(start, end, 0.0, false)
                });
                let slope = |line: &Self| line.along.dot(&direction).abs();
                lines.min_by(|one, other| slope(one).total_cmp(&slope(other)))?
            }
            Shape::Sphere(_) | Shape::Ellipsoid(_) | Shape::Plane | Shape::Vessel(_) => {
                return None;
            }
        };
        line.can_touch_along(direction).then_some(line)
    }

    fn can_touch_along(&self, normal: Vector) -> bool {
        self.has_round_ends || self.along.dot(&normal).abs() <= ACROSS_COSINE
    }

    /// The point of the surface that lies in this direction from a point of the line.
    fn surface_point(&self, on_line: Vector, direction: Vector) -> Vector {
        let outwards = if self.has_round_ends {
            direction
        } else {
            (direction - self.along * self.along.dot(&direction)).normalize()
        };
        on_line + outwards * self.radius
    }

    fn ends(&self) -> [Vector; 2] {
        [self.start, self.start + self.along * self.length]
    }

    fn nearest_to(&self, point: Vector) -> Vector {
        let distance = self.along.dot(&(point - self.start));
        self.start + self.along * distance.clamp(0.0, self.length)
    }

    /// Where it passes nearest to another line, if that is between its ends.
    fn crossing_with(&self, other: &Self) -> Option<Vector> {
        let normal = self.along.cross(&other.along);
        if normal.norm() < PARALLEL_SINE {
            return None;
        }
        let offset = other.start - self.start;
        let distance = offset.cross(&other.along).dot(&normal) / normal.norm_squared();
        let is_between = (0.0..=self.length).contains(&distance);
        is_between.then(|| self.start + self.along * distance)
    }
}

/// Adds the contacts at both ends of the stretch that two lines share, and where they cross. Each
/// has its own normal, from one line to the other. `least` has the shapes' normal, and the gap
/// below which a point can only come from the slope of a cylinder's line.
pub(super) fn push_line_contacts(
    pair: &SolidPair<'_>,
    least: Separation,
    points: &mut Vec<ContactPoint>,
) {
    let normal = least.normal;
    if pair.first.axis().is_none() && pair.second.axis().is_none() {
        return;
    }
    let Some(first) = ThickLine::of(&pair.first, normal) else {
        return;
    };
    let Some(second) = ThickLine::of(&pair.second, -normal) else {
        return;
    };
    let mut push = |on_first: Vector, on_second: Vector| {
        let Some(between) = (on_second - on_first).try_normalize(0.0) else {
            return;
        };
        let is_on_sides = first.can_touch_along(between) && second.can_touch_along(between);
        if is_on_sides && between.dot(&normal) > 0.0 {
            let on_first = first.surface_point(on_first, between);
            let on_second = second.surface_point(on_second, -between);
            let gap = between.dot(&(on_second - on_first));
            if gap >= least.gap {
                points.push(ContactPoint {
                    normal: between,
                    on_first,
                    on_second,
                    gap,
                });
            }
        }
    };
    for end in first.ends() {
        push(end, second.nearest_to(end));
    }
    for end in second.ends() {
        push(first.nearest_to(end), end);
    }
    if let Some(crossing) = first.crossing_with(&second) {
        push(crossing, second.nearest_to(crossing));
    }
}
