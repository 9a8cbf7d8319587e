//! Reads a body's shapes.

use std::f64::consts::PI;

use super::scope::Scope;
use crate::common::document::Node;
use crate::common::{Result, named_enum};
use crate::dynamics::body::PlacedShape;
use crate::dynamics::shape::Shape;
use crate::dynamics::{Rotation, Vector};

/// The keys that a shape of any kind may have.
const COMMON_KEYS: &[&str] = &["kind", "position", "rotation", "when"];

named_enum! {
    enum ShapeKind {
        Sphere = "sphere",
        Box = "box",
        Cylinder = "cylinder",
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
            Self::Cylinder => &["radius", "length", "axis"],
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
            let axis = direction_or_z(table, "axis", scope)?;
            let y_to_z = rotation_from_z(Vector::y()).inverse();
            offset.rotation *= rotation_from_z(axis) * y_to_z;
            let length = scope.positive(table.require("length")?)?;
            let radius = scope.positive(table.require("radius")?)?;
            Shape::cylinder(length, radius)
        }
        ShapeKind::Hull => read_hull(table.require("points")?, scope)?,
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

fn read_hull(points: &Node, scope: &Scope) -> Result<Shape> {
    match Shape::hull(&scope.vectors(points)?, scope.space) {
        Some(hull) => Ok(hull),
        None => Err(points.error("these points enclose nothing; add some off their plane or line")),
    }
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
