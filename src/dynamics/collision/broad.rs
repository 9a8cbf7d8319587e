//! The pairs of colliders that may touch. The list has room to spare, so it serves for many steps.
//!
//! Spheres of common size go in a grid, other bounded shapes in a tree of boxes, and planes and
//! vessels are tried against everything.

use std::collections::HashSet;

use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use rayon::prelude::*;

use super::grid::Grid;
use super::narrow::wall_distance;
use super::{CHUNK, Collider, Placement};
use crate::dynamics::Vector;
use crate::dynamics::shape::{Shape, to_parry};
use crate::dynamics::world::World;

/// The room to spare around a collider at rest, as a share of its size.
const SLACK: f64 = 0.12;
/// A sphere more than this many times the median size would make the grid's cells too coarse.
const LARGEST_IN_GRID: f64 = 1.6;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Grid,
    Tree,
    Unbounded,
}

pub(super) struct BroadPhase {
    classes: Vec<Class>,
    /// Bodies that a joint connects, the lower index first.
    jointed: HashSet<[usize; 2]>,
    /// Each collider's centre when the list was made, and how far it may stray.
    anchors: Vec<(Vector, f64)>,
    /// In rising order, and always the same way round for two given colliders.
    pub pairs: Vec<[u32; 2]>,
}

impl BroadPhase {
    pub fn new(world: &World, colliders: &[Collider]) -> Self {
        let is_sphere = |collider: &Collider| matches!(collider.part(world).1, Shape::Sphere(_));
        let mut radii: Vec<f64> = colliders
            .iter()
            .filter(|collider| is_sphere(collider))
            .map(|collider| collider.reach)
            .collect();
        radii.sort_by(f64::total_cmp);
        let largest = radii
            .get(radii.len() / 2)
            .map_or(0.0, |median| LARGEST_IN_GRID * median);
        let class = |collider: &Collider| match collider.reach {
            f64::INFINITY => Class::Unbounded,
            reach if reach <= largest && is_sphere(collider) => Class::Grid,
            _ => Class::Tree,
        };
        let jointed = world
            .joints
            .iter()
            .map(|joint| joint.bodies)
            .map(|[a, b]| [a.min(b), a.max(b)])
            .collect();
        Self {
            classes: colliders.iter().map(class).collect(),
            jointed,
            anchors: Vec::new(),
            pairs: Vec::new(),
        }
    }

    /// Remakes the list if a collider has used up its room.
    pub fn update(
        &mut self,
        world: &World,
        colliders: &[Collider],
        placements: &[Placement],
        envelope: f64,
    ) {
        let holds = |(placement, (anchor, room)): (&Placement, &(Vector, f64))| {
            (placement.centre - anchor).norm() + placement.travel <= *room
        };
        // A wall that turns can sweep any distance.
        let turning_wall = |collider: &Collider| {
            collider.reach.is_infinite()
                && world.bodies[collider.body as usize].spin != Vector::zeros()
        };
        if self.anchors.len() == placements.len()
            && placements.iter().zip(&self.anchors).all(holds)
            && !colliders.iter().any(turning_wall)
        {
            return;
        }
        let room = |collider: &Collider, placement: &Placement| {
            2.0 * placement.travel
                + if collider.reach.is_finite() {
                    SLACK * collider.reach
                } else {
                    envelope
                }
        };
        self.anchors = colliders
            .iter()
            .zip(placements)
            .map(|(collider, at)| (at.centre, room(collider, at)))
            .collect();
        self.pairs = self.find_pairs(world, colliders, envelope);
    }

    fn find_pairs(&self, world: &World, colliders: &[Collider], envelope: f64) -> Vec<[u32; 2]> {
        let members = |class: Class| {
            (0..colliders.len() as u32).filter(move |&index| self.classes[index as usize] == class)
        };
        let centre = |index: u32| self.anchors[index as usize].0;
        let radii: Vec<f64> = colliders
            .iter()
            .zip(&self.anchors)
            .map(|(collider, (_, room))| collider.reach + room + 0.5 * envelope)
            .collect();
        let radius = |index: u32| radii[index as usize];
        let bounds = |index: u32| {
            Aabb::from_half_extents(
                to_parry(centre(index)),
                to_parry(Vector::repeat(radius(index))),
            )
        };

        let points: Vec<(u32, Vector)> = members(Class::Grid)
            .map(|index| (index, centre(index)))
            .collect();
        let grid = Grid::new(
            &points,
            2.0 * members(Class::Grid)
                .map(radius)
                .fold(f64::MIN_POSITIVE, f64::max),
        );
        let leaves: Vec<u32> = members(Class::Tree).collect();
        let tree = Bvh::from_leaves(
            BvhBuildStrategy::Binned,
            &leaves
                .iter()
                .map(|&index| bounds(index))
                .collect::<Vec<_>>(),
        );
        let walls: Vec<u32> = members(Class::Unbounded).collect();

        let partners = |own: u32, found: &mut Vec<u32>| {
            let (class, here, size) = (self.classes[own as usize], centre(own), radius(own));
            let near = |other: u32, there: Vector| {
                (there - here).norm_squared() <= (size + radius(other)).powi(2)
            };
            if class == Class::Grid {
                grid.visit_near(here, |other, there| {
                    if other > own && near(other, there) {
                        found.push(other);
                    }
                });
            }
            if !leaves.is_empty() {
                let bounds = bounds(own);
                let overlapping = tree
                    .intersect_aabb(&bounds)
                    .map(|leaf| leaves[leaf as usize]);
                found.extend(overlapping.filter(|&other| {
                    (class == Class::Grid || other > own) && near(other, centre(other))
                }));
            }
            found.extend(walls.iter().filter(|&&wall| {
                let (collider, room) = (&colliders[wall as usize], self.anchors[wall as usize].1);
                wall_distance(&collider.pose(world), &collider.part(world).1, here)
                    <= size + room + 0.5 * envelope
            }));
        };
        let chunks = colliders
            .par_chunks(CHUNK)
            .enumerate()
            .map(|(chunk, owners)| {
                let (mut pairs, mut found) = (Vec::new(), Vec::new());
                for (own, collider) in ((chunk * CHUNK) as u32..)
                    .zip(owners)
                    .filter(|(_, collider)| collider.reach.is_finite())
                {
                    partners(own, &mut found);
                    found.sort_unstable();
                    let allowed = found
                        .drain(..)
                        .filter(|&other| self.may_collide(collider, &colliders[other as usize]));
                    pairs.extend(allowed.map(|other| [own, other]));
                }
                pairs
            });
        chunks.collect::<Vec<_>>().concat()
    }

    fn may_collide(&self, first: &Collider, second: &Collider) -> bool {
        let bodies =
            [first.body.min(second.body), first.body.max(second.body)].map(|body| body as usize);
        first.body != second.body
            && (first.free || second.free)
            && (first.group == 0 || first.group != second.group)
            && (self.jointed.is_empty() || !self.jointed.contains(&bodies))
    }
}
