//! Reads a scene's bodies and joints into a world.

use std::collections::HashMap;
use std::sync::Arc;

use super::fill::Fill;
use super::prototype::{self, read_pose};
use super::scope::Scope;
use crate::common::document::Node;
use crate::common::{Result, suggestion};
use crate::dynamics::joint::{Joint, JointKind, Motor};
use crate::dynamics::recycle::Recycler;
use crate::dynamics::shape::Shape;
use crate::dynamics::world::{Body, World};
use crate::dynamics::{Pose, Rotation, Vector, perpendicular, transform_point};

/// About 30 GiB when they all touch.
const MOST_BODIES: u64 = 10_000_000;
const MOST_LEFT_OUT: u64 = 1_000_000;

const BODY_KEYS: &[&str] = &[
    "name",
    "shape",
    "position",
    "rotation",
    "velocity",
    "spin",
    "mass",
    "density",
    "inertia",
    "friction",
    "fixed",
    "displacement",
    "turn",
    "force",
    "torque",
    "group",
    "color",
    "count",
    "fill",
    "recycle",
    "when",
];

/// The names within the scene or within one copy of an assembly.
#[derive(Default)]
struct Names {
    /// `None` for a name that several bodies share.
    bodies: HashMap<String, Option<usize>>,
    groups: HashMap<String, u32>,
}

pub(super) struct Builder {
    pub world: World,
    pub recyclers: Vec<Recycler>,
    friction: f64,
    seed: u64,
    groups: u32,
    /// The copies that a `when` has dropped.
    left_out: u64,
}

impl Builder {
    pub fn build(root: &Node, scope: &Scope, friction: f64, seed: u64) -> Result<Self> {
        let mut builder = Self {
            world: World::new(scope.planar),
            recyclers: Vec::new(),
            friction,
            seed,
            groups: 0,
            left_out: 0,
        };
        let mut outer = Names::default();
        outer.bodies.insert("ground".to_owned(), Some(0));
        builder.add_all(
            root,
            scope,
            &Pose::identity(),
            &mut outer,
            &Names::default(),
        )?;
        for assembly in root.items_of("assembly") {
            assembly.check_keys(&["count", "position", "rotation", "body", "joint"])?;
            for copy in 0..builder.read_count(assembly, scope)? {
                let scope = scope.with("copy", copy as f64);
                builder.add_all(
                    assembly,
                    &scope,
                    &read_pose(assembly, &scope)?,
                    &mut Names::default(),
                    &outer,
                )?;
            }
        }
        let world = &builder.world;
        let has_vessel = world
            .prototypes
            .iter()
            .flat_map(|made| &made.part_pairs)
            .any(|(_, shape)| matches!(shape, Shape::Vessel(_)));
        let angular = |body: &Body| {
            world
                .prototype(body)
                .part_pairs
                .iter()
                .any(|(_, shape)| !matches!(shape, Shape::Sphere(_)))
        };
        if has_vessel && world.free_bodies().any(|(body, _)| angular(body)) {
            return Err(root
                .error("a vessel holds spheres only, but a free body has another shape; build the walls from boxes"));
        } else if world.free_bodies().next().is_none() {
            return Err(root.error("the scene has no free body; add a [[body]] that is not fixed"));
        }
        Ok(builder)
    }

    fn read_count(&self, table: &Node, scope: &Scope) -> Result<u64> {
        let room = MOST_BODIES.checked_sub(self.world.bodies.len() as u64);
        let room = room
            .ok_or_else(|| table.error(format!("a scene can have at most {MOST_BODIES} bodies")))?;
        table.read_or("count", 1, |node| scope.count(node, room + 1))
    }

    /// Copies that are dropped take no room but time, and nested counts multiply, so they have a limit too.
    fn includes(&mut self, table: &Node, scope: &Scope) -> Result<bool> {
        let included = scope.includes(table)?;
        self.left_out += u64::from(!included);
        if self.left_out > MOST_LEFT_OUT {
            return Err(table.error(format!(
                "`when` drops more than {MOST_LEFT_OUT} copies; lower the counts"
            )));
        }
        Ok(included)
    }

    fn add_all(
        &mut self,
        table: &Node,
        scope: &Scope,
        origin: &Pose,
        names: &mut Names,
        outer: &Names,
    ) -> Result<()> {
        for body in table.items_of("body") {
            body.check_keys(BODY_KEYS)?;
            if body.get("fill").is_some() {
                let count = self.read_count(body, scope)?;
                self.add_bodies(body, scope, origin, names, count as usize)?;
                continue;
            }
            for index in 0..self.read_count(body, scope)? {
                self.add_bodies(body, &scope.with("i", index as f64), origin, names, 1)?;
            }
        }
        for joint in table.items_of("joint") {
            joint.check_keys(&[
                "kind", "bodies", "anchor", "axis", "position", "speed", "effort", "when",
            ])?;
            if self.includes(joint, scope)? {
                let joint = self.read_joint(joint, scope, origin, [names, outer])?;
                self.world.joints.push(joint);
            }
        }
        Ok(())
    }

    /// Adds `count` bodies of one prototype.
    fn add_bodies(
        &mut self,
        table: &Node,
        scope: &Scope,
        origin: &Pose,
        names: &mut Names,
        count: usize,
    ) -> Result<()> {
        if !self.includes(table, scope)? {
            return Ok(());
        }
        let (prototype, centre) = prototype::read(table, scope, self.friction)?;
        let pose = origin * read_pose(table, scope)?;
        let centres = match table.get("fill") {
            None => vec![transform_point(&pose, centre)],
            Some(fill) if *origin != Pose::identity() || table.get("position").is_some() => {
                return Err(fill.error("a fill places its bodies itself; remove `position`"));
            }
            Some(fill) => Fill::centres(
                fill,
                scope,
                &self.world,
                count,
                prototype.bounding_radius(scope.planar),
                self.seed,
            )?,
        };
        if !prototype.name.is_empty() {
            let only = (count == 1 && !names.bodies.contains_key(&prototype.name))
                .then_some(self.world.bodies.len());
            names.bodies.insert(prototype.name.clone(), only);
        }
        let group = table.read_or("group", 0, |node| {
            Ok(*names
                .groups
                .entry(node.text()?.to_owned())
                .or_insert_with(|| {
                    self.groups += 1;
                    self.groups
                }))
        })?;
        let template = Body {
            pose,
            velocity: origin.rotation * scope.vector_of(table, "velocity")?,
            spin: origin.rotation * scope.axial_of(table, "spin")?,
            prototype: self.world.prototypes.len() as u32,
            group,
        };
        if let Some(recycle) = table.get("recycle") {
            self.recyclers
                .push(self.read_recycler(recycle, scope, template.prototype)?);
        }
        self.world.prototypes.push(Arc::new(prototype));
        self.world
            .bodies
            .extend(centres.into_iter().map(|centre| Body {
                pose: Pose::from_parts(centre.into(), pose.rotation),
                ..template
            }));
        Ok(())
    }

    fn read_recycler(&self, table: &Node, scope: &Scope, prototype: u32) -> Result<Recycler> {
        table.check_keys(&["below", "height", "ring"])?;
        let below = scope.number(table.require("below")?)?;
        let ring = table.require("ring")?;
        let [inner, outer] = ring.items() else {
            return Err(ring.error("expected [inner radius, outer radius]"));
        };
        let inner = scope.within(inner, 0.0, f64::INFINITY)?;
        Ok(Recycler {
            prototype,
            below,
            height: scope.within(table.require("height")?, below, f64::INFINITY)?,
            ring: [inner, scope.within(outer, inner, f64::INFINITY)?],
            seed: self.seed as f64,
            draws: u64::from(prototype) << 32,
        })
    }

    fn read_joint(
        &self,
        table: &Node,
        scope: &Scope,
        origin: &Pose,
        names: [&Names; 2],
    ) -> Result<Joint> {
        let kind: JointKind = scope.variant(table.require("kind")?)?;
        let listed = table.require("bodies")?;
        let find = |node: &Node| -> Result<usize> {
            let name = node.text()?;
            let found = names
                .iter()
                .find_map(|names| names.bodies.get(name))
                .ok_or_else(|| {
                    let mut known: Vec<&String> =
                        names.iter().flat_map(|names| names.bodies.keys()).collect();
                    known.sort();
                    node.error(format!(
                        "there is no body `{name}`; {}",
                        suggestion(name, &known)
                    ))
                })?;
            found.ok_or_else(|| {
                node.error(format!(
                    "several bodies are named `{name}`; give each a name of its own"
                ))
            })
        };
        let [first, second] = listed.items() else {
            return Err(listed.error("expected two names; the world's is \"ground\""));
        };
        let bodies = [find(first)?, find(second)?];
        if bodies[0] == bodies[1]
            || bodies
                .iter()
                .all(|&body| self.world.inertial(&self.world.bodies[body]).is_none())
        {
            return Err(listed.error("a joint needs two different bodies, and one of them free"));
        }
        let has_axis = kind == JointKind::Prismatic || kind == JointKind::Revolute && !scope.planar;
        let axis = match (has_axis, table.get("axis")) {
            (true, _) => scope.direction(table.require("axis")?)?,
            (false, None) => -Vector::y(),
            (false, Some(axis)) => {
                return Err(axis.error("this joint has no axis to choose; remove it"));
            }
        };
        // With y as one of its axes, each row of a planar joint is wholly in the plane or out of it.
        let across = if scope.planar && has_axis {
            Vector::y()
        } else {
            perpendicular(axis)
        };
        let turn = Rotation::from_basis_unchecked(&[across, axis.cross(&across), axis]);
        let frame = origin * Pose::from_parts(scope.vector(table.require("anchor")?)?.into(), turn);
        let mut motor = None;
        for (key, make) in [
            ("position", Motor::Position as fn(_) -> _),
            ("speed", Motor::Speed),
            ("effort", Motor::Effort),
        ] {
            let Some(node) = table.get(key) else { continue };
            if motor.is_some() || !matches!(kind, JointKind::Revolute | JointKind::Prismatic) {
                return Err(node
                    .error("a revolute or prismatic joint takes one of position, speed and effort; others take none"));
            }
            motor = Some(make(scope.formula(node, &["t"])?));
        }
        Ok(Joint {
            kind,
            bodies,
            frames: bodies.map(|body| self.world.bodies[body].pose.inv_mul(&frame)),
            motor,
        })
    }
}
