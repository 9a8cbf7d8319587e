//! The pairs of colliders that may touch.
//!
//! This is a Verlet list: each collider is given a skin, and the list serves until one has moved
//! through its own. Spheres of common size are paired through a grid, other bounded shapes through
//! a tree of boxes, and planes and vessels are tried against everything.

use std::collections::HashSet;

use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use rayon::prelude::*;

use super::collider::{Collider, ColliderMotion, ITEMS_PER_TASK};
use super::grid::{GridPoint, UniformGrid};
use super::wall::wall_distance;
use crate::dynamics::Vector;
use crate::dynamics::polytope::to_parry;
use crate::dynamics::world::World;

/// The skin of a collider at rest, as a share of its radius. A thicker skin lists more pairs, and a
/// thinner one remakes the list more often; the contacts are the same.
const SKIN_SHARE: f64 = 0.12;
/// A moving collider's skin is thicker by its travel in this many steps.
const SKIN_STEPS: f64 = 2.0;
/// A sphere more than this many times the median size would make the grid's cells too coarse.
const LARGEST_IN_GRID: f64 = 1.6;

/// Where a collider is looked up.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SpatialIndex {
    Grid,
    Tree,
    Walls,
}

/// How far a collider may stray from where it was when the list was made.
struct Skin {
    centre: Vector,
    thickness: f64,
}

impl Skin {
    fn new(collider: &Collider, motion: &ColliderMotion, envelope: f64) -> Self {
        let at_rest = if collider.is_wall() {
            envelope
        } else {
            SKIN_SHARE * collider.bounding_radius
        };
        Self {
            centre: motion.centre,
            thickness: SKIN_STEPS * motion.travel + at_rest,
        }
    }

    /// Whether the collider stays within it through the coming step.
    fn holds(&self, motion: &ColliderMotion) -> bool {
        (motion.centre - self.centre).norm() + motion.travel <= self.thickness
    }
}

pub(super) struct BroadPhase {
    /// One for each collider.
    indices: Vec<SpatialIndex>,
    /// One for each collider, once a list has been made.
    skins: Vec<Skin>,
    /// Bodies that a joint connects, the lower index first.
    jointed: HashSet<[usize; 2]>,
    /// In rising order, and always the same way round for two given colliders. A wall is second.
    pub pairs: Vec<[u32; 2]>,
}

impl BroadPhase {
    pub fn new(world: &World, colliders: &[Collider]) -> Self {
        let largest_in_grid = LARGEST_IN_GRID * median_sphere_radius(colliders);
        let index_of = |collider: &Collider| {
            if collider.is_wall() {
                SpatialIndex::Walls
            } else if collider.is_sphere && collider.bounding_radius <= largest_in_grid {
                SpatialIndex::Grid
            } else {
                SpatialIndex::Tree
            }
        };
        let jointed = world.joints.iter().map(|joint| ordered(joint.bodies));
        Self {
            indices: colliders.iter().map(index_of).collect(),
            skins: Vec::new(),
            jointed: jointed.collect(),
            pairs: Vec::new(),
        }
    }

    /// Remakes the list unless it still holds every pair that can touch in the coming step.
    pub fn update(
        &mut self,
        world: &World,
        colliders: &[Collider],
        motions: &[ColliderMotion],
        envelope: f64,
    ) {
        if self.skins_hold(motions) && !has_turning_wall(world, colliders) {
            return;
        }
        self.skins.clear();
        for (collider, motion) in colliders.iter().zip(motions) {
            self.skins.push(Skin::new(collider, motion, envelope));
        }
        self.pairs = PairSearch::new(self, world, colliders, envelope).all_pairs();
    }

    fn skins_hold(&self, motions: &[ColliderMotion]) -> bool {
        let mut skins = self.skins.iter().zip(motions);
        self.skins.len() == motions.len() && skins.all(|(skin, motion)| skin.holds(motion))
    }

    pub fn may_collide(&self, first: &Collider, second: &Collider) -> bool {
        let bodies = ordered([first.body as usize, second.body as usize]);
        first.body != second.body
            && (first.is_free || second.is_free)
            && !first.shares_group_with(second)
            && (self.jointed.is_empty() || !self.jointed.contains(&bodies))
    }
}

/// 0 if there is no sphere.
fn median_sphere_radius(colliders: &[Collider]) -> f64 {
    let spheres = colliders.iter().filter(|collider| collider.is_sphere);
    let mut radii: Vec<f64> = spheres.map(|sphere| sphere.bounding_radius).collect();
    radii.sort_by(f64::total_cmp);
    radii.get(radii.len() / 2).copied().unwrap_or(0.0)
}

/// A wall that turns can sweep any distance, so no skin holds it.
fn has_turning_wall(world: &World, colliders: &[Collider]) -> bool {
    colliders
        .iter()
        .any(|collider| collider.is_wall() && collider.body(world).spin != Vector::zeros())
}

fn ordered([first, second]: [usize; 2]) -> [usize; 2] {
    [first.min(second), first.max(second)]
}

/// The structures from which one list is made.
struct PairSearch<'a> {
    broad_phase: &'a BroadPhase,
    world: &'a World,
    colliders: &'a [Collider],
    envelope: f64,
    /// Each collider's radius with its skin and half the envelope. Two may touch if these overlap.
    radii: Vec<f64>,
    grid: UniformGrid,
    tree: Bvh,
    /// The collider of each of the tree's leaves.
    leaves: Vec<u32>,
    walls: Vec<u32>,
}

impl<'a> PairSearch<'a> {
    fn new(
        broad_phase: &'a BroadPhase,
        world: &'a World,
        colliders: &'a [Collider],
        envelope: f64,
    ) -> Self {
        let mut radii = Vec::with_capacity(colliders.len());
        let mut grid_points = Vec::new();
        let mut largest_in_grid = f64::MIN_POSITIVE;
        let mut leaves = Vec::new();
        let mut leaf_boxes = Vec::new();
        let mut walls = Vec::new();
        for (index, collider) in colliders.iter().enumerate() {
            let skin = &broad_phase.skins[index];
            let radius = collider.bounding_radius + skin.thickness + 0.5 * envelope;
            radii.push(radius);
            match broad_phase.indices[index] {
                SpatialIndex::Grid => {
                    grid_points.push(GridPoint::new(index, skin.centre));
                    largest_in_grid = largest_in_grid.max(radius);
                }
                SpatialIndex::Tree => {
                    leaves.push(index as u32);
                    leaf_boxes.push(bounding_box(skin.centre, radius));
                }
                SpatialIndex::Walls => walls.push(index as u32),
            }
        }
        Self {
            broad_phase,
            world,
            colliders,
            envelope,
            radii,
            grid: UniformGrid::new(&grid_points, 2.0 * largest_in_grid),
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &leaf_boxes),
            leaves,
            walls,
        }
    }

    fn all_pairs(&self) -> Vec<[u32; 2]> {
        let tasks = self.colliders.par_chunks(ITEMS_PER_TASK).enumerate();
        let found: Vec<Vec<[u32; 2]>> = tasks
            .map(|(task, owners)| self.pairs_of(task * ITEMS_PER_TASK, owners))
            .collect();
        found.concat()
    }

    /// The pairs whose first collider is one of `owners`, which start at `first_index`.
    fn pairs_of(&self, first_index: usize, owners: &[Collider]) -> Vec<[u32; 2]> {
        let mut pairs = Vec::new();
        let mut partners = Vec::new();
        for (own, collider) in (first_index as u32..).zip(owners) {
            if collider.is_wall() {
                continue;
            }
            self.push_bounded_partners(own, &mut partners);
            self.push_walls_near(own, &mut partners);
            partners.sort_unstable();
            for other in partners.drain(..) {
                let partner = &self.colliders[other as usize];
                if self.broad_phase.may_collide(collider, partner) {
                    pairs.push([own, other]);
                }
            }
        }
        pairs
    }

    /// Each pair is found once: from the grid's side if it spans the grid and the tree, and
    /// otherwise from its lower index.
    fn push_bounded_partners(&self, own: u32, partners: &mut Vec<u32>) {
        let centre = self.skin(own).centre;
        let radius = self.radii[own as usize];
        let overlaps = |other: u32, other_centre: Vector| {
            let touching_distance = radius + self.radii[other as usize];
            (other_centre - centre).norm_squared() <= touching_distance.powi(2)
        };

        let is_in_grid = self.broad_phase.indices[own as usize] == SpatialIndex::Grid;
        if is_in_grid {
            self.grid.visit_near(centre, |other| {
                if other.index > own && overlaps(other.index, other.position) {
                    partners.push(other.index);
                }
            });
        }
        if self.leaves.is_empty() {
            return;
        }
        for leaf in self.tree.intersect_aabb(&bounding_box(centre, radius)) {
            let other = self.leaves[leaf as usize];
            if (is_in_grid || other > own) && overlaps(other, self.skin(other).centre) {
                partners.push(other);
            }
        }
    }

    fn push_walls_near(&self, own: u32, partners: &mut Vec<u32>) {
        let centre = self.skin(own).centre;
        let radius = self.radii[own as usize];
        for &index in &self.walls {
            let wall = &self.colliders[index as usize];
            let distance = wall_distance(&wall.pose(self.world), wall.shape(self.world), centre);
            if distance <= radius + self.skin(index).thickness + 0.5 * self.envelope {
                partners.push(index);
            }
        }
    }

    fn skin(&self, collider: u32) -> &Skin {
        &self.broad_phase.skins[collider as usize]
    }
}

fn bounding_box(centre: Vector, radius: f64) -> Aabb {
    Aabb::from_half_extents(to_parry(centre), to_parry(Vector::repeat(radius)))
}
