//! Reads what a `[[body]]` is made of: its shapes, its mass and what moves it.

use super::inertia::read_mass;
use super::scope::{Scope, TIME};
use super::shapes::read_shapes;
use super::surfaces::read_surface;
use crate::common::Result;
use crate::common::document::Node;
use crate::dynamics::Vector;
use crate::dynamics::body::{BodyColor, BodyKind, Drive, Inertial, Prototype};
use crate::dynamics::formula::VectorFormula;
use crate::dynamics::surface::Surface;

/// The keys that mean something only for a free body.
const FREE_BODY_KEYS: &[&str] = &[
    "mass", "density", "inertia", "velocity", "spin", "force", "torque", "recycle",
];

/// A `[[body]]` before it is placed.
pub(super) struct BodyDescription {
    pub prototype: Prototype,
    /// In the frame in which the table places its shapes; zero for a fixed or driven body.
    pub centre_of_mass: Vector,
}

pub(super) fn read_body(
    table: &Node,
    scope: &Scope,
    default_surface: Surface,
) -> Result<BodyDescription> {
    let mut shapes = read_shapes(table, scope)?;
    let mut centre_of_mass = Vector::zeros();
    let kind = match read_prescribed_motion(table, scope)? {
        Some(prescribed) => prescribed,
        None => {
            let force = vector_of_time(table, "force", scope)?;
            let torque = axial_of_time(table, "torque", scope)?;
            let distribution = read_mass(table, scope, &shapes)?;
            centre_of_mass = distribution.centre;
            BodyKind::Free(Box::new(Inertial {
                mass: distribution.mass,
                inertia: distribution.inertia,
                force,
                torque,
            }))
        }
    };
    for shape in &mut shapes {
        shape.offset.translation.vector -= centre_of_mass;
    }

    let default_color = match kind {
        BodyKind::Free(_) => BodyColor::Blue,
        BodyKind::Fixed | BodyKind::Driven(_) => BodyColor::Grey,
    };
    let name = table.get("name").map_or(Ok(""), Node::text)?;
    let surface = read_surface(table, scope, default_surface)?;
    let color = table.read_or("color", default_color, Node::variant)?;
    let prototype = Prototype {
        name: name.to_owned(),
        shapes,
        kind,
        surface,
        color,
    };
    Ok(BodyDescription {
        prototype,
        centre_of_mass,
    })
}

/// The kind of a fixed or driven body; `None` for a free one.
fn read_prescribed_motion(table: &Node, scope: &Scope) -> Result<Option<BodyKind>> {
    let is_driven = table.get("displacement").is_some() || table.get("turn").is_some();
    let kind = if is_driven {
        BodyKind::Driven(Box::new(read_drive(table, scope)?))
    } else if table.read_or("fixed", false, Node::flag)? {
        BodyKind::Fixed
    } else {
        return Ok(None);
    };
    if let Some(node) = FREE_BODY_KEYS.iter().find_map(|key| table.get(key)) {
        return Err(node.error("this has no effect on a fixed or driven body; remove it"));
    }
    Ok(Some(kind))
}

fn read_drive(table: &Node, scope: &Scope) -> Result<Drive> {
    let displacement = vector_of_time(table, "displacement", scope)?;
    let turn = axial_of_time(table, "turn", scope)?;
    if let Some(fixed) = table.get("fixed") {
        return Err(
            fixed.error("a body with a displacement or a turn is driven; remove one or the other")
        );
    }
    Ok(Drive { displacement, turn })
}

/// The formulas under a key, or zero.
fn vector_of_time(table: &Node, key: &str, scope: &Scope) -> Result<VectorFormula> {
    match table.get(key) {
        Some(node) => scope.vector_formula(node, TIME),
        None => Ok(VectorFormula::ZERO),
    }
}

/// The same for a rotation or a torque.
fn axial_of_time(table: &Node, key: &str, scope: &Scope) -> Result<VectorFormula> {
    match table.get(key) {
        Some(node) => scope.axial_formula(node, TIME),
        None => Ok(VectorFormula::ZERO),
    }
}
