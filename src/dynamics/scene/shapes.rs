//! Reads a body's shapes.

use std::f64::consts::PI;

use super::scope::Scope;
use crate::common::document::Node;
use crate::common::{Result, named_enum};
use crate::dynamics::body::PlacedShape;
use crate::dynamics::shape::{Barrel, CentredHull, Shape};
use crate::dynamics::{Pose, Rotation, Vector, transform_point};

/// The keys that a shape of any kind may have.
const COMMON_KEYS: &[&str] = &["kind", "position", "rotation", "when"];

named_enum! {
    enum ShapeKind {
        Sphere = "sphere",
        Box = "box",
        Cylinder = "cylinder",
        Capsule = "capsule",
        Hull = "hull",
        Ellipse = "ellipse",
        Plane = "plane",
        Vessel = "vessel",
    }
}

impl ShapeKind {
    fn own_keys(self) -> &'static [&'static str] {
        match self {
            Self::Sphere => &["radius"],
            Self::Box | Self::Ellipse => &["size"],
            Self::Cylinder | Self::Capsule => &["radius", "length", "axis"],
            Self::Hull => &["points"],
            Self::Plane => &["normal"],
            Self::Vessel => &["profile"],
        }
    }
}

/// The shapes of a body's table, in the frame that the table places.
pub(super) fn read_shapes(body: &Node, scope: &Scope) -> Result<Vec<PlacedShape>> {
    let mut shapes = Vec::new();
    for table in body.items_of("shape") {
        if scope.includes(table)? {
            shapes.push(read_shape(table, scope)?);
        }
    }
    Ok(shapes)
}

fn read_shape(table: &Node, scope: &Scope) -> Result<PlacedShape> {
    let kind: ShapeKind = scope.variant(table.require("kind")?)?;
    table.check_keys(&[kind.own_keys(), COMMON_KEYS].concat())?;
    let mut offset = scope.pose(table)?;
    let shape = match kind {
        ShapeKind::Sphere => Shape::Sphere(scope.positive(table.require("radius")?)?),
        ShapeKind::Box => {
            let size = scope.extents(table.require("size")?)?;
            Shape::cuboid(size, scope.space)
        }
        ShapeKind::Ellipse => {
            let size = scope.extents(table.require("size")?)?;
            Shape::Ellipsoid(0.5 * size)
        }
        ShapeKind::Cylinder => {
            if scope.space.is_planar() {
                return Err(table.error("a planar scene has no cylinders; use a sphere for a disk"));
            }
            Shape::Cylinder(read_barrel(table, scope, &mut offset)?)
        }
        ShapeKind::Capsule => Shape::Capsule(read_barrel(table, scope, &mut offset)?),
        ShapeKind::Hull => read_hull(table.require("points")?, scope, &mut offset)?,
        ShapeKind::Plane => {
            let normal = direction_or_z(table, "normal", scope)?;
            offset.rotation *= rotation_from_z(normal);
            Shape::Plane
        }
        ShapeKind::Vessel => read_vessel(table.require("profile")?, scope)?,
    };
    Ok(PlacedShape { offset, shape })
}

fn direction_or_z(table: &Node, key: &str, scope: &Scope) -> Result<Vector> {
    table.read_or(key, Vector::z(), |node| scope.direction(node))
}

/// The turn that takes z to `direction`. It is about y where that can be, as planar scenes need.
fn rotation_from_z(direction: Vector) -> Rotation {
    match Rotation::rotation_between(&Vector::z(), &direction) {
        Some(rotation) => rotation,
        None => Rotation::from_scaled_axis(Vector::y() * PI),
    }
}

/// Turns `offset` so that the barrel, which lies along y, has the table's axis.
fn read_barrel(table: &Node, scope: &Scope, offset: &mut Pose) -> Result<Barrel> {
    let axis = direction_or_z(table, "axis", scope)?;
    let y_to_z = rotation_from_z(Vector::y()).inverse();
    offset.rotation *= rotation_from_z(axis) * y_to_z;
    Ok(Barrel {
        half_length: 0.5 * scope.positive(table.require("length")?)?,
        radius: scope.positive(table.require("radius")?)?,
    })
}

/// Moves `offset` to the hull's own origin.
fn read_hull(points: &Node, scope: &Scope, offset: &mut Pose) -> Result<Shape> {
    let Some(hull) = CentredHull::of(&scope.vectors(points)?, scope.space) else {
        return Err(points.error("these points enclose nothing; add some off their plane or line"));
    };
    offset.translation.vector = transform_point(offset, hull.origin);
    Ok(hull.shape)
}

fn read_vessel(profile: &Node, scope: &Scope) -> Result<Shape> {
    let mut corners = Vec::new();
    for corner in profile.items() {
        let [radius, z] = corner.items() else {
            return Err(corner.error("expected [radius, z]"));
        };
        corners.push([scope.at_least(radius, 0.0)?, scope.number(z)?]);
    }
    corners.dedup();
    if corners.len() < 2 {
        return Err(profile.error("give at least two different points"));
    }
    Ok(Shape::Vessel(corners.into()))
}
