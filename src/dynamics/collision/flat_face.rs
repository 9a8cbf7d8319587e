//! The flat faces of a shape, against which another shape's outline is clipped.

use smallvec::SmallVec;

use super::solid::Solid;
use crate::dynamics::Vector;
use crate::dynamics::shape::Shape;

/// A face takes part in a contact if its normal has at least this cosine with the contact's: 8°.
/// Its points then share the contact's normal.
const ALIGNED_COSINE: f64 = 0.99;

/// A disk counts as wider by this share, so that an equal disk on it keeps its whole rim.
const DISK_SLACK: f64 = 1e-4;

pub(super) struct FlatFace {
    /// The unit vector that points outwards.
    pub normal: Vector,
    /// A point of its plane; the centre of a disk.
    pub origin: Vector,
    pub boundary: FaceBoundary,
}

pub(super) enum FaceBoundary {
    /// A plane has no sides.
    Polygon(SmallVec<[FaceSide; 4]>),
    Disk {
        radius: f64,
    },
}

pub(super) struct FaceSide {
    start: Vector,
    /// The unit vector in the face's plane that points away from the side, into the face.
    inwards: Vector,
}

impl FlatFace {
    /// The faces of a solid that look along a unit vector.
    pub fn all_facing(solid: &Solid<'_>, direction: Vector) -> SmallVec<[Self; 1]> {
        let mut faces = SmallVec::new();
        let Shape::Polytope(polytope) = solid.shape else {
            solid.visit_flat_faces(|normal, origin| {
                let boundary = match solid.shape {
                    Shape::Cylinder(barrel) => FaceBoundary::Disk {
                        radius: barrel.radius,
                    },
                    _ => FaceBoundary::Polygon(SmallVec::new()),
                };
                if normal.dot(&direction) >= ALIGNED_COSINE {
                    faces.push(Self {
                        normal,
                        origin,
                        boundary,
                    });
                }
            });
            return faces;
        };

        let local_direction = solid.local(direction);
        for face in &polytope.faces {
            if face.normal.dot(&local_direction) < ALIGNED_COSINE {
                continue;
            }
            let mut sides = SmallVec::new();
            for edge in face.edges() {
                let [start, end] = edge.map(|corner| polytope.vertices[corner]);
                sides.push(FaceSide {
                    start: solid.place(start),
                    inwards: solid.axes * face.normal.cross(&(end - start)).normalize(),
                });
            }
            let normal = solid.axes * face.normal;
            faces.push(Self {
                normal,
                origin: solid.centre + normal * face.offset,
                boundary: FaceBoundary::Polygon(sides),
            });
        }
        faces
    }

    /// How far a point lies in front of the face's plane, measured along the unit vector `up`.
    pub fn height(&self, point: Vector, up: Vector) -> f64 {
        self.normal.dot(&(point - self.origin)) / self.normal.dot(&up)
    }

    /// The ends of the part of a segment that lies over the face, as seen along `up`. A polygon
    /// counts as wider by `slack`.
    pub fn clip(&self, ends: [Vector; 2], up: Vector, slack: f64) -> Option<[Vector; 2]> {
        let shadow = ends.map(|end| end - up * self.height(end, up));
        let shares = match &self.boundary {
            FaceBoundary::Polygon(sides) => shares_in_polygon(shadow, sides, slack)?,
            FaceBoundary::Disk { radius } => {
                let from_centre = shadow.map(|end| end - self.origin);
                shares_in_disk(from_centre, radius * (1.0 + DISK_SLACK))?
            }
        };
        Some(shares.map(|share| ends[0].lerp(&ends[1], share)))
    }
}

/// Where a segment enters and leaves a convex polygon: 0 at its start, and 1 at its end.
fn shares_in_polygon(ends: [Vector; 2], sides: &[FaceSide], slack: f64) -> Option<[f64; 2]> {
    let mut entry: f64 = 0.0;
    let mut exit: f64 = 1.0;
    for side in sides {
        let [at_start, at_end] = ends.map(|end| side.inwards.dot(&(end - side.start)));
        let crossing = (at_start / (at_start - at_end)).clamp(0.0, 1.0);
        match (at_start >= -slack, at_end >= -slack) {
            (true, true) => {}
            (false, true) => entry = entry.max(crossing),
            (true, false) => exit = exit.min(crossing),
            (false, false) => return None,
        }
    }
    (entry <= exit).then_some([entry, exit])
}

/// The same for a disk about the origin.
fn shares_in_disk([start, end]: [Vector; 2], radius: f64) -> Option<[f64; 2]> {
    let length = (end - start).norm();
    if length == 0.0 {
        return (start.norm() <= radius).then_some([0.0, 1.0]);
    }
    let along = (end - start) / length;
    let half_chord_squared = radius * radius - start.cross(&along).norm_squared();
    if half_chord_squared < 0.0 {
        return None;
    }
    let middle = -start.dot(&along);
    let entry = ((middle - half_chord_squared.sqrt()) / length).max(0.0);
    let exit = ((middle + half_chord_squared.sqrt()) / length).min(1.0);
    (entry <= exit).then_some([entry, exit])
}
