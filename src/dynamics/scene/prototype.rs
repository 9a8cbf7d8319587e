//! Reads what a `[[body]]` is made of: shapes, mass and how it moves.

use nalgebra::Matrix3;
use parry3d_f64::shape::SharedShape;

use super::scope::Scope;
use crate::common::document::Node;
use crate::common::{Result, named_enum};
use crate::dynamics::formula::Formula;
use crate::dynamics::shape::Shape;
use crate::dynamics::world::{BodyColor, Drive, Inertial, Mobility, PlacedShape, Prototype};
use crate::dynamics::{Pose, Rotation, Vector, transform_point};

const DEFAULT_DENSITY: f64 = 1000.0;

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

/// The turn that takes z to `direction`. It is about y where that can be, as planar scenes need.
pub(super) fn facing(direction: Vector) -> Rotation {
    Rotation::rotation_between(&Vector::z(), &direction)
        .unwrap_or_else(|| Rotation::from_scaled_axis(Vector::y() * std::f64::consts::PI))
}

pub(super) fn read_pose(table: &Node, scope: &Scope) -> Result<Pose> {
    Ok(Pose::new(
        scope.vector_of(table, "position")?,
        scope.axial_of(table, "rotation")?,
    ))
}

fn read_part(table: &Node, scope: &Scope) -> Result<(Pose, Shape)> {
    let kind: ShapeKind = scope.variant(table.require("kind")?)?;
    let own_keys: &[&str] = match kind {
        ShapeKind::Sphere => &["radius"],
        ShapeKind::Box | ShapeKind::Ellipse => &["size"],
        ShapeKind::Cylinder => &["radius", "length", "axis"],
        ShapeKind::Hull => &["points"],
        ShapeKind::Plane => &["normal"],
        ShapeKind::Vessel => &["profile"],
    };
    table.check_keys(&[own_keys, &["kind", "position", "rotation", "when"]].concat())?;
    let mut pose = read_pose(table, scope)?;
    let length = |key: &str| scope.positive(table.require(key)?);
    let direction = |key: &str| table.read_or(key, Vector::z(), |node| scope.direction(node));
    let shape = match kind {
        ShapeKind::Sphere => Shape::Sphere(length("radius")?),
        ShapeKind::Box => Shape::cuboid(scope.extents(table.require("size")?)?, scope.planar),
        ShapeKind::Ellipse => Shape::Ellipsoid(0.5 * scope.extents(table.require("size")?)?),
        ShapeKind::Cylinder if scope.planar => {
            return Err(table.error("a planar scene has no cylinders; use a sphere for a disk"));
        }
        ShapeKind::Cylinder => {
            pose.rotation *= facing(direction("axis")?) * facing(Vector::y()).inverse();
            Shape::Convex(SharedShape::cylinder(
                0.5 * length("length")?,
                length("radius")?,
            ))
        }
        ShapeKind::Hull => {
            let listed = table.require("points")?;
            let points: Vec<Vector> = listed
                .items()
                .iter()
                .map(|point| scope.vector(point))
                .collect::<Result<_>>()?;
            Shape::hull(&points, scope.planar).ok_or_else(|| {
                listed.error("these points enclose nothing; add some off their plane or line")
            })?
        }
        ShapeKind::Plane => {
            pose.rotation *= facing(direction("normal")?);
            Shape::Plane
        }
        ShapeKind::Vessel => Shape::Vessel(read_profile(table.require("profile")?, scope)?.into()),
    };
    Ok((pose, shape))
}

fn read_profile(node: &Node, scope: &Scope) -> Result<Vec<[f64; 2]>> {
    let corner = |corner: &Node| match corner.items() {
        [radius, height] => Ok([
            scope.within(radius, 0.0, f64::INFINITY)?,
            scope.number(height)?,
        ]),
        _ => Err(corner.error("expected [radius, z]")),
    };
    let mut profile: Vec<[f64; 2]> = node.items().iter().map(corner).collect::<Result<_>>()?;
    profile.dedup();
    if profile.len() < 2 {
        Err(node.error("give at least two different points"))
    } else {
        Ok(profile)
    }
}

/// The prototype, and its centre of mass in the frame in which the table places its shapes.
pub(super) fn read(table: &Node, scope: &Scope, friction: f64) -> Result<(Prototype, Vector)> {
    let mut parts = Vec::new();
    for shape in table.items_of("shape") {
        if scope.includes(shape)? {
            parts.push(read_part(shape, scope)?);
        }
    }
    let linear = |key: &str| {
        table
            .get(key)
            .map(|node| scope.formulas(node, &["t"]))
            .transpose()
    };
    let axial = |key: &str| {
        table
            .get(key)
            .map(|node| scope.axial_formulas(node, &["t"]))
            .transpose()
    };
    let drive = Drive {
        displacement: linear("displacement")?,
        turn: axial("turn")?,
    };
    let driven = drive.displacement.is_some() || drive.turn.is_some();
    if let Some(fixed) = table.get("fixed").filter(|_| driven) {
        return Err(
            fixed.error("a body with a displacement or a turn is driven; remove one or the other")
        );
    }
    let (mobility, centre) = if driven || table.read_or("fixed", false, Node::flag)? {
        let idle = [
            "mass", "density", "inertia", "velocity", "spin", "force", "torque", "recycle",
        ];
        if let Some(node) = idle.iter().find_map(|key| table.get(key)) {
            return Err(node.error("this has no effect on a fixed or driven body; remove it"));
        }
        (
            if driven {
                Mobility::Driven(Box::new(drive))
            } else {
                Mobility::Fixed
            },
            Vector::zeros(),
        )
    } else {
        let (inertial, centre) =
            read_inertial(table, scope, &parts, [linear("force")?, axial("torque")?])?;
        (Mobility::Free(Box::new(inertial)), centre)
    };
    parts
        .iter_mut()
        .for_each(|(pose, _)| pose.translation.vector -= centre);
    let default_color = if matches!(mobility, Mobility::Free(_)) {
        BodyColor::Blue
    } else {
        BodyColor::Grey
    };
    let mut prototype = Prototype {
        name: table.read_or("name", String::new(), |node| node.text().map(str::to_owned))?,
        part_pairs: parts.clone(),
        shapes: parts
            .iter()
            .cloned()
            .map(|(offset, shape)| PlacedShape { offset, shape })
            .collect(),
        parts,
        mobility,
        friction: table.read_or("friction", friction, |node| {
            scope.within(node, 0.0, f64::INFINITY)
        })?,
        body_color: table.read_or("color", default_color, Node::variant)?,
        color: 0,
    };
    prototype.color = prototype.body_color as usize;
    Ok((prototype, centre))
}

/// The mass is spread evenly over the shapes, unless `inertia` says otherwise.
fn read_inertial(
    table: &Node,
    scope: &Scope,
    parts: &[(Pose, Shape)],
    [force, torque]: [Option<[Formula; 3]>; 2],
) -> Result<(Inertial, Vector)> {
    if parts
        .iter()
        .any(|(_, shape)| shape.bounding_radius(scope.planar).is_infinite())
    {
        return Err(table.error("a plane or a vessel cannot move freely; add fixed = true"));
    }
    if let (Some(_), Some(density)) = (table.get("mass"), table.get("density")) {
        return Err(density.error("the body also has a mass; keep one of the two"));
    }
    let bulks: Vec<_> = parts
        .iter()
        .map(|(pose, shape)| (pose, shape.bulk(scope.planar)))
        .collect();
    let volume: f64 = bulks.iter().map(|(_, bulk)| bulk.mass).sum();
    let centre: Vector = bulks
        .iter()
        .map(|(pose, bulk)| transform_point(pose, bulk.centre) * (bulk.mass / volume))
        .sum();
    let spread = bulks.iter().map(|(pose, bulk)| {
        let (axes, arm) = (
            pose.rotation.to_rotation_matrix().into_inner(),
            transform_point(pose, bulk.centre) - centre,
        );
        axes * bulk.inertia * axes.transpose() - arm.cross_matrix() * arm.cross_matrix() * bulk.mass
    });
    let density = table.read_or("density", DEFAULT_DENSITY, |node| scope.positive(node))?;
    let mass = table.read_or("mass", density * volume, |node| scope.positive(node))?;
    let mut inertia = table.read_or(
        "inertia",
        spread.sum::<Matrix3<f64>>() * (mass / volume),
        |node| read_inertia(node, scope),
    )?;
    if parts.is_empty() && (table.get("mass").is_none() || table.get("inertia").is_none()) {
        return Err(table.error("a free body needs a shape, or else both mass and inertia"));
    }
    let isotropic = Matrix3::from_diagonal_element(inertia.m22);
    if scope.planar || (inertia - isotropic).amax() <= 1e-12 * inertia.m22 {
        inertia = isotropic;
    }
    Ok((
        Inertial {
            mass,
            inertia,
            force,
            torque,
        },
        centre,
    ))
}

/// One moment, three about the body's axes, or the whole symmetric matrix.
fn read_inertia(node: &Node, scope: &Scope) -> Result<Matrix3<f64>> {
    match node.items() {
        [moment] => Ok(Matrix3::from_diagonal_element(scope.positive(moment)?)),
        _ if scope.planar => Err(node.error("expected one number in a planar scene")),
        rows @ [first, _, _] if first.items().len() > 1 => {
            let matrix = Matrix3::from_columns(
                &rows
                    .iter()
                    .map(|row| scope.vector(row))
                    .collect::<Result<Vec<_>>>()?,
            );
            let valid = matrix == matrix.transpose() && matrix.cholesky().is_some();
            if valid {
                Ok(matrix)
            } else {
                Err(node.error("the matrix must be symmetric and positive definite"))
            }
        }
        _ => Ok(Matrix3::from_diagonal(&scope.extents(node)?)),
    }
}
