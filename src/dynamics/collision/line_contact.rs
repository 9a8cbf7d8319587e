//! Contacts along a line: a capsule or a cylinder that lies beside another, or on an edge.

use super::contact::ContactPoint;
use super::separation::SolidPair;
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
/// is that of two spheres on the lines, and has its own normal.
pub(super) fn push_line_contacts(
    pair: &SolidPair<'_>,
    normal: Vector,
    points: &mut Vec<ContactPoint>,
) {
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
        let point = ContactPoint::of_spheres(on_first, first.radius, on_second, second.radius);
        let is_on_sides =
            first.can_touch_along(point.normal) && second.can_touch_along(point.normal);
        if is_on_sides && point.normal.dot(&normal) > 0.0 {
            points.push(point);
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
