//! Reads a scene's bodies, joints and assemblies into a world.

use std::sync::Arc;

use super::fill::fill_centres;
use super::joints::{JOINT_KEYS, read_joint};
use super::names::Namespace;
use super::prototype::{BodyDescription, read_body};
use super::scope::Scope;
use crate::common::Result;
use crate::common::document::Node;
use crate::dynamics::body::{Body, NO_GROUP, Prototype};
use crate::dynamics::recycle::Recycler;
use crate::dynamics::shape::Shape;
use crate::dynamics::surface::Surface;
use crate::dynamics::world::World;
use crate::dynamics::{Pose, Space, Vector, transform_point};

/// This many bodies take about 30 GiB when they all touch.
const MOST_BODIES: u64 = 10_000_000;
/// Copies that a `when` drops take no memory but time, and nested counts multiply.
const MOST_DROPPED_COPIES: u64 = 1_000_000;

const ASSEMBLY_KEYS: &[&str] = &["count", "position", "rotation", "body", "joint"];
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
    "torsional_friction",
    "rolling_friction",
    "stiffness",
    "damping",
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

/// What a body or a joint belongs to: the scene itself, or one copy of an assembly.
struct Parent<'a> {
    /// The frame in which its contents are placed.
    origin: Pose,
    names: Namespace<'a>,
}

pub(super) struct WorldBuilder {
    pub world: World,
    pub recyclers: Vec<Recycler>,
    /// What a body does not say of its own.
    surface: Surface,
    seed: u64,
    /// The number of the latest group.
    last_group: u32,
    dropped_copies: u64,
}

impl WorldBuilder {
    pub fn new(space: Space, surface: Surface, seed: u64) -> Self {
        Self {
            world: World::new(space),
            recyclers: Vec::new(),
            surface,
            seed,
            last_group: NO_GROUP,
            dropped_copies: 0,
        }
    }

    /// Adds the scene's own bodies and joints, and then each copy of each assembly.
    pub fn add_scene(&mut self, root: &Node, scope: &Scope) -> Result<()> {
        let mut scene = Parent {
            origin: Pose::identity(),
            names: Namespace::of_scene(),
        };
        self.add_contents(root, scope, &mut scene)?;

        for assembly in root.items_of("assembly") {
            assembly.check_keys(ASSEMBLY_KEYS)?;
            for copy in 0..self.read_count(assembly, scope)? {
                let scope = scope.with("copy", copy as f64);
                let mut parent = Parent {
                    origin: scope.pose(assembly)?,
                    names: Namespace::of_assembly(&scene.names),
                };
                self.add_contents(assembly, &scope, &mut parent)?;
            }
        }
        check_world(&self.world, root)
    }

    /// Adds a table's bodies, and then its joints.
    fn add_contents(&mut self, table: &Node, scope: &Scope, parent: &mut Parent<'_>) -> Result<()> {
        for body in table.items_of("body") {
            body.check_keys(BODY_KEYS)?;
            let count = self.read_count(body, scope)?;
            if body.get("fill").is_some() {
                self.add_bodies(body, scope, parent, count as usize)?;
            } else {
                // Each copy's formulas see its `i`, so each has a prototype of its own.
                for index in 0..count {
                    self.add_bodies(body, &scope.with("i", index as f64), parent, 1)?;
                }
            }
        }
        for joint in table.items_of("joint") {
            joint.check_keys(JOINT_KEYS)?;
            if self.includes(joint, scope)? {
                let joint = read_joint(joint, scope, &parent.origin, &parent.names, &self.world)?;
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
        parent: &mut Parent<'_>,
        count: usize,
    ) -> Result<()> {
        if !self.includes(table, scope)? {
            return Ok(());
        }
        let BodyDescription {
            prototype,
            centre_of_mass,
        } = read_body(table, scope, self.surface)?;
        let pose = parent.origin * scope.pose(table)?;
        let centres = match table.get("fill") {
            None => vec![transform_point(&pose, centre_of_mass)],
            Some(fill) => {
                if parent.origin != Pose::identity() || table.get("position").is_some() {
                    return Err(fill.error("a fill places its bodies itself; remove `position`"));
                }
                let radius = prototype.bounding_radius(scope.space);
                fill_centres(fill, scope, &self.world, count, radius, self.seed)?
            }
        };

        let first_index = self.world.bodies.len();
        let indices = first_index..first_index + count;
        parent.names.name_bodies(&prototype.name, indices);
        let template = Body {
            pose,
            prototype: self.world.prototypes.len() as u32,
            group: self.read_group(table, &mut parent.names)?,
            velocity: parent.origin.rotation * scope.vector_or_zero(table, "velocity")?,
            spin: parent.origin.rotation * scope.axial_or_zero(table, "spin")?,
        };
        if let Some(recycle) = table.get("recycle") {
            let recycler = read_recycler(recycle, scope, template.prototype, self.seed)?;
            self.recyclers.push(recycler);
        }
        self.push_bodies(prototype, template, &centres);
        Ok(())
    }

    /// Adds a prototype, and a copy of the template at each centre.
    fn push_bodies(&mut self, prototype: Prototype, template: Body, centres: &[Vector]) {
        self.world.prototypes.push(Arc::new(prototype));
        self.world.bodies.reserve(centres.len());
        for &centre in centres {
            let mut body = template;
            body.pose.translation.vector = centre;
            self.world.bodies.push(body);
        }
    }

    fn read_count(&self, table: &Node, scope: &Scope) -> Result<u64> {
        let Some(bodies_left) = MOST_BODIES.checked_sub(self.world.bodies.len() as u64) else {
            return Err(table.error(format!("a scene can have at most {MOST_BODIES} bodies")));
        };
        // The ground does not count.
        scope.count_or(table, "count", 1, bodies_left + 1)
    }

    /// Whether a table's `when` holds. Fails if too many have not.
    fn includes(&mut self, table: &Node, scope: &Scope) -> Result<bool> {
        if scope.includes(table)? {
            return Ok(true);
        }
        self.dropped_copies += 1;
        if self.dropped_copies > MOST_DROPPED_COPIES {
            return Err(table.error(format!(
                "`when` drops more than {MOST_DROPPED_COPIES} copies; lower the counts"
            )));
        }
        Ok(false)
    }

    /// The number of a body's group. A name that is new to its parent starts a new group.
    fn read_group(&mut self, table: &Node, names: &mut Namespace<'_>) -> Result<u32> {
        let Some(node) = table.get("group") else {
            return Ok(NO_GROUP);
        };
        let name = node.text()?;
        if let Some(&group) = names.groups.get(name) {
            return Ok(group);
        }
        self.last_group += 1;
        names.groups.insert(name.to_owned(), self.last_group);
        Ok(self.last_group)
    }
}

fn read_recycler(table: &Node, scope: &Scope, prototype: u32, seed: u64) -> Result<Recycler> {
    table.check_keys(&["below", "height", "ring"])?;
    let below = scope.number(table.require("below")?)?;
    let ring = table.require("ring")?;
    let [inner, outer] = ring.items() else {
        return Err(ring.error("expected [inner radius, outer radius]"));
    };
    let inner_radius = scope.at_least(inner, 0.0)?;
    Ok(Recycler {
        prototype,
        below,
        height: scope.at_least(table.require("height")?, below)?,
        inner_radius,
        outer_radius: scope.at_least(outer, inner_radius)?,
        seed: seed as f64,
        // Each recycler draws from its own stretch of the seed's numbers.
        draws: u64::from(prototype) << u32::BITS,
    })
}

/// Refuses a world that cannot be stepped.
fn check_world(world: &World, root: &Node) -> Result<()> {
    let mut all_shapes = world.prototypes.iter().flat_map(|made| &made.shapes);
    let has_vessel = all_shapes.any(|placed| matches!(placed.shape, Shape::Vessel(_)));
    let mut free_shapes = world
        .free_bodies()
        .flat_map(|(body, _)| &world.prototype(body).shapes);
    if has_vessel && free_shapes.any(|placed| !placed.shape.is_sphere()) {
        return Err(root.error(
            "a vessel holds spheres only, but a free body has another shape; \
             build the walls from boxes",
        ));
    }
    if world.free_bodies().next().is_none() {
        return Err(root.error("the scene has no free body; add a [[body]] that is not fixed"));
    }
    Ok(())
}
