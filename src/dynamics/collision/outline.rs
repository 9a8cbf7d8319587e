//! The points and straight lines of a shape that can touch another shape's flat face.

use std::f64::consts::TAU;

use smallvec::SmallVec;

use super::flat_face::{FaceBoundary, FlatFace};
use super::solid::Solid;
use crate::dynamics::Vector;
use crate::dynamics::polytope::Polytope;
use crate::dynamics::shape::{Barrel, Shape};

/// A surface looks towards a face if its normal has at least this cosine with the way to it: 87°.
const FACING_COSINE: f64 = 0.05;

/// Faces whose cosines differ by less than this are parts of one face that is slightly bent, as
/// rounded coordinates leave it.
const BENT_FACE_COSINE: f64 = 2e-4;

/// The points that stand for the rim of a cylinder on its end. The deepest point of the rim is
/// always added, so the cylinder tips where a round one would.
const RIM_POINTS: u32 = 8;

/// Those of a cylinder that leans by more than 3°. It may be rolling, and points next to the
/// deepest would then seem to run into the face.
const LEANING_RIM_POINTS: u32 = 4;

/// Above this sine, a cylinder's rim points start from the deepest. Below it they stay where they
/// are on the cylinder, and keep their impulses.
const TILTED_SINE: f64 = 1e-3;

/// Below this sine, no point of the rim is deeper than the others by enough to matter.
const LEVEL_SINE: f64 = 1e-8;

/// Above this sine, 45°, a cylinder is nearer to lying than to standing.
const LYING_SINE: f64 = 0.7;

/// Segments by their two ends. A point has equal ones.
pub(super) type Outline = SmallVec<[[Vector; 2]; 12]>;

/// The outline of a solid on the side that looks towards a face.
pub(super) fn outline_towards(solid: &Solid<'_>, face: &FlatFace) -> Outline {
    let direction = -face.normal;
    let mut outline = Outline::new();
    match solid.shape {
        Shape::Sphere(_) | Shape::Ellipsoid(_) => outline.push([solid.support(direction); 2]),
        Shape::Capsule(barrel) => outline.push(side_line(solid, *barrel, direction)),
        Shape::Cylinder(barrel) => push_cylinder(solid, *barrel, face, &mut outline),
        Shape::Polytope(polytope) => push_edges(solid, polytope, direction, &mut outline),
        Shape::Plane | Shape::Vessel(_) => {}
    }
    outline
}

/// The line along a barrel that lies one radius from its axis, in this direction.
fn side_line(solid: &Solid<'_>, barrel: Barrel, outwards: Vector) -> [Vector; 2] {
    let end = |y: f64| solid.place(Vector::y() * y) + outwards * barrel.radius;
    [end(-barrel.half_length), end(barrel.half_length)]
}

/// The edges of the faces that look along the direction: the nearest ones, and those around the
/// farthest vertex.
fn push_edges(solid: &Solid<'_>, polytope: &Polytope, direction: Vector, outline: &mut Outline) {
    let direction = solid.local(direction);
    let farthest = polytope.farthest_vertex(direction) as u32;
    let cosines = polytope
        .faces
        .iter()
        .map(|face| face.normal.dot(&direction));
    let best_cosine = cosines.clone().fold(f64::NEG_INFINITY, f64::max);
    // Around a sharp tip, no face may look that way.
    let least_cosine = FACING_COSINE.min(best_cosine);
    for (face, cosine) in polytope.faces.iter().zip(cosines) {
        let is_nearest = cosine >= best_cosine - BENT_FACE_COSINE;
        if is_nearest || (cosine >= least_cosine && face.corners.contains(&farthest)) {
            for edge in face.edges() {
                outline.push(edge.map(|corner| solid.place(polytope.vertices[corner])));
            }
        }
    }
}

/// The lowest line of the side, and points on the rim of the lower end.
fn push_cylinder(solid: &Solid<'_>, barrel: Barrel, face: &FlatFace, outline: &mut Outline) {
    let local_direction = solid.local(-face.normal);
    let radial = Vector::new(local_direction.x, 0.0, local_direction.z);
    let sine = radial.norm();
    let end = Vector::y() * barrel.half_length.copysign(local_direction.y);
    let on_rim = |outwards: Vector| solid.place(end + outwards * barrel.radius);

    let is_leaning = sine > FACING_COSINE;
    if is_leaning {
        outline.push(side_line(solid, barrel, solid.axes * radial / sine));
    } else if sine > LEVEL_SINE {
        outline.push([on_rim(radial / sine); 2]);
    }
    if sine > LYING_SINE {
        return;
    }

    let first = if sine > TILTED_SINE {
        radial / sine
    } else {
        Vector::x()
    };
    let second = Vector::y().cross(&first);
    let count = if is_leaning {
        LEANING_RIM_POINTS
    } else {
        RIM_POINTS
    };
    for index in 0..count {
        let (sin, cos) = (TAU * f64::from(index) / f64::from(count)).sin_cos();
        outline.push([on_rim(first * cos + second * sin); 2]);
    }
    if let FaceBoundary::Disk { radius } = face.boundary {
        let other_centre = solid.local(face.origin - solid.centre);
        for outwards in rim_crossings(barrel.radius, other_centre, radius) {
            outline.push([on_rim(outwards); 2]);
        }
    }
}

/// The directions from the y axis in which a circle about it crosses a parallel one.
fn rim_crossings(radius: f64, other_centre: Vector, other_radius: f64) -> SmallVec<[Vector; 2]> {
    let offset = Vector::new(other_centre.x, 0.0, other_centre.z);
    let distance = offset.norm();
    let cosine =
        (distance.powi(2) + radius.powi(2) - other_radius.powi(2)) / (2.0 * distance * radius);
    let mut crossings = SmallVec::new();
    // Rims that coincide cross wherever rounding has it.
    if distance > TILTED_SINE * radius && cosine.abs() < 1.0 {
        let along = offset / distance;
        let across = Vector::y().cross(&along) * (1.0 - cosine * cosine).sqrt();
        crossings.push(along * cosine + across);
        crossings.push(along * cosine - across);
    }
    crossings
}
