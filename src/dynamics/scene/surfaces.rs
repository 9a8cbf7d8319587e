//! Reads the friction and the compliance of a scene, or of one body.

use super::scope::Scope;
use crate::common::Result;
use crate::common::document::Node;
use crate::dynamics::surface::{ContactSpring, Surface};

/// What the table does not say is as in `default`.
pub(super) fn read_surface(table: &Node, scope: &Scope, default: Surface) -> Result<Surface> {
    let length = |key: &str, default: f64| scope.non_negative_or(table, key, default);
    let torsional_friction = length("torsional_friction", default.torsional_friction)?;
    if torsional_friction > 0.0
        && scope.space.is_planar()
        && let Some(node) = table.get("torsional_friction")
    {
        return Err(node.error("nothing twists in a planar scene; remove it"));
    }
    Ok(Surface {
        friction: scope.non_negative_or(table, "friction", default.friction)?,
        torsional_friction,
        rolling_friction: length("rolling_friction", default.rolling_friction)?,
        spring: read_spring(table, scope, default.spring)?,
    })
}

fn read_spring(
    table: &Node,
    scope: &Scope,
    default: Option<ContactSpring>,
) -> Result<Option<ContactSpring>> {
    let stiffness = match (table.get("stiffness"), default) {
        (Some(node), _) => scope.positive(node)?,
        (None, Some(spring)) => spring.stiffness,
        (None, None) => {
            return match table.get("damping") {
                Some(node) => Err(node.error("a rigid contact has none; also give a stiffness")),
                None => Ok(None),
            };
        }
    };
    let default_damping = default.map_or(0.0, |spring| spring.damping);
    Ok(Some(ContactSpring {
        stiffness,
        damping: scope.non_negative_or(table, "damping", default_damping)?,
    }))
}
