//! Reads a `[[joint]]`.

use super::names::Namespace;
use super::scope::{Scope, TIME};
use crate::common::Result;
use crate::common::document::Node;
use crate::dynamics::geometry::perpendicular;
use crate::dynamics::joint::{Joint, JointKind, JointLimits, Motor, MotorKind};
use crate::dynamics::world::World;
use crate::dynamics::{Pose, Rotation, Space, Vector};

pub(super) const JOINT_KEYS: &[&str] = &[
    "kind",
    "bodies",
    "anchor",
    "axis",
    "position",
    "speed",
    "effort",
    "max_effort",
    "limits",
    "friction",
    "when",
];

/// The motors, by their keys.
const MOTOR_KEYS: [(&str, MotorKind); 3] = [
    ("position", MotorKind::Position),
    ("speed", MotorKind::Speed),
    ("effort", MotorKind::Effort),
];

/// The joint of a table whose anchor and axis are given in the frame `origin`.
pub(super) fn read_joint(
    table: &Node,
    scope: &Scope,
    origin: &Pose,
    names: &Namespace<'_>,
    world: &World,
) -> Result<Joint> {
    let kind: JointKind = scope.variant(table.require("kind")?)?;
    let bodies = read_bodies(table.require("bodies")?, names, world)?;
    let orientation = read_orientation(table, scope, kind)?;
    let anchor = scope.vector(table.require("anchor")?)?;
    let frame = origin * Pose::from_parts(anchor.into(), orientation);
    if !kind.takes_motor()
        && let Some(node) = table.get("limits").or(table.get("friction"))
    {
        return Err(
            node.error("only a revolute or prismatic joint takes this; build the joint from those")
        );
    }
    Ok(Joint {
        index: world.joints.len(),
        kind,
        bodies,
        frames: bodies.map(|body| world.bodies[body].pose.inv_mul(&frame)),
        motor: read_motor(table, scope, kind)?,
        limits: table
            .get("limits")
            .map(|node| read_limits(node, scope))
            .transpose()?,
        friction: scope.non_negative_or(table, "friction", 0.0)?,
        travel: 0.0,
        size: joint_size(world, bodies, frame.translation.vector),
    })
}

/// The size of the smaller free body, or its distance from the anchor if that is more.
fn joint_size(world: &World, bodies: [usize; 2], anchor: Vector) -> f64 {
    let mut size = f64::INFINITY;
    for body in bodies.map(|index| &world.bodies[index]) {
        if let Some(inertial) = world.inertial(body) {
            let radius = world.bounding_radius(body).max(inertial.gyration_radius());
            size = size.min(radius.max((anchor - body.centre()).norm()));
        }
    }
    size
}

fn read_limits(node: &Node, scope: &Scope) -> Result<JointLimits> {
    let [lower, upper] = node.items() else {
        return Err(node.error("expected [lower, upper]"));
    };
    let limits = JointLimits {
        lower: scope.number(lower)?,
        upper: scope.number(upper)?,
    };
    if limits.lower > 0.0 || limits.upper < 0.0 {
        return Err(
            node.error("limits count from the starting pose, so [lower, upper] must hold 0")
        );
    }
    Ok(limits)
}

fn read_bodies(listed: &Node, names: &Namespace<'_>, world: &World) -> Result<[usize; 2]> {
    let [first, second] = listed.items() else {
        return Err(listed.error("expected two names; the world's is \"ground\""));
    };
    let first = names.find_body(first)?;
    let second = names.find_body(second)?;
    let has_free_body = world.is_free(&world.bodies[first]) || world.is_free(&world.bodies[second]);
    if first == second || !has_free_body {
        return Err(listed.error("a joint needs two different bodies, and one of them free"));
    }
    Ok([first, second])
}

/// The orientation of the joint's frame, whose z is the joint's axis.
fn read_orientation(table: &Node, scope: &Scope, kind: JointKind) -> Result<Rotation> {
    let has_axis = match kind {
        JointKind::Prismatic => true,
        JointKind::Revolute => scope.space == Space::Spatial,
        JointKind::Ball | JointKind::Fixed => false,
    };
    let z = if has_axis {
        scope.direction(table.require("axis")?)?
    } else if let Some(axis) = table.get("axis") {
        return Err(axis.error("this joint has no axis to choose; remove it"));
    } else {
        // Planar rotations are about −y.
        -Vector::y()
    };
    // With y as one of its axes, each row of a planar joint is wholly in the plane or out of it.
    let x = if has_axis && scope.space.is_planar() {
        Vector::y()
    } else {
        perpendicular(z)
    };
    Ok(Rotation::from_basis_unchecked(&[x, z.cross(&x), z]))
}

fn read_motor(table: &Node, scope: &Scope, joint_kind: JointKind) -> Result<Option<Motor>> {
    let mut motor = None;
    for (key, kind) in MOTOR_KEYS {
        let Some(node) = table.get(key) else {
            continue;
        };
        if motor.is_some() || !joint_kind.takes_motor() {
            return Err(node.error(
                "a revolute or prismatic joint takes one of position, speed and effort; \
                 others take none",
            ));
        }
        let formula = scope.formula(node, TIME)?;
        let max_effort = scope.non_negative_or(table, "max_effort", f64::INFINITY)?;
        motor = Some(Motor {
            kind,
            formula,
            max_effort,
        });
    }
    if motor.is_none()
        && let Some(node) = table.get("max_effort")
    {
        return Err(node.error("it limits a motor; also give a position, a speed or an effort"));
    }
    Ok(motor)
}
