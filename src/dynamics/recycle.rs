//! Recirculation: bodies that fall out at the bottom come back in at the top.

use std::f64::consts::TAU;

use super::formula::random;
use super::geometry::{BoundingSphere, SpatialVector};
use super::world::World;
use super::{Space, Vector};

/// After this many occupied spots, a body tries to enter one diameter higher.
const TRIES_PER_LAYER: u32 = 16;
/// After this many in all it stays where it is, so that the search always ends.
const MOST_TRIES: u32 = 1 << 20;

/// Takes the fallen bodies of one prototype, and puts them at rest on a ring about the z axis.
#[derive(Clone, Debug)]
pub(super) struct Recycler {
    /// The bodies that it takes.
    pub prototype: u32,
    /// A body is taken when its centre is below this height.
    pub below: f64,
    /// The ring's height and radii.
    pub height: f64,
    pub inner_radius: f64,
    pub outer_radius: f64,
    /// The scene's seed, and the index of the latest pair of random numbers.
    pub seed: f64,
    pub draws: u64,
}

impl Recycler {
    /// Moves the fallen bodies to free spots, and returns their indices.
    pub fn recycle(&mut self, world: &mut World) -> Vec<usize> {
        let mut fallen = Vec::new();
        for (index, body) in world.bodies.iter().enumerate() {
            if body.prototype == self.prototype && body.centre().z < self.below {
                fallen.push(index);
            }
        }
        if fallen.is_empty() {
            return fallen;
        }

        let radius = world.prototypes[self.prototype as usize].bounding_radius(world.space);
        let mut obstacles = self.bodies_in_the_way(world, radius);
        for &index in &fallen {
            let spot = self.free_spot(world.space, radius, &obstacles);
            let body = &mut world.bodies[index];
            let centre = spot.unwrap_or(body.centre());
            body.pose.translation.vector = centre;
            body.set_twist(SpatialVector::default());
            obstacles.push(BoundingSphere { centre, radius });
        }
        fallen
    }

    /// The free bodies that are high enough to touch one of this radius on the ring or above it.
    fn bodies_in_the_way(&self, world: &World, radius: f64) -> Vec<BoundingSphere> {
        let mut obstacles = Vec::new();
        for (body, _) in world.free_bodies() {
            let obstacle = BoundingSphere {
                centre: body.centre(),
                radius: world.bounding_radius(body),
            };
            if obstacle.centre.z + obstacle.radius + radius > self.height {
                obstacles.push(obstacle);
            }
        }
        obstacles
    }

    /// A random place where a sphere of this radius is clear of the obstacles.
    fn free_spot(
        &mut self,
        space: Space,
        radius: f64,
        obstacles: &[BoundingSphere],
    ) -> Option<Vector> {
        for attempt in 0..MOST_TRIES {
            let layer = f64::from(attempt / TRIES_PER_LAYER);
            let spot = self.random_spot(space, self.height + 2.0 * radius * layer);
            let is_clear = obstacles
                .iter()
                .all(|obstacle| (obstacle.centre - spot).norm() >= radius + obstacle.radius);
            if is_clear {
                return Some(spot);
            }
        }
        None
    }

    /// A point at this height that is uniformly distributed over the ring. In the plane, the ring
    /// is two intervals of x.
    fn random_spot(&mut self, space: Space, height: f64) -> Vector {
        self.draws += 2;
        let area_share = random(self.seed, self.draws as f64);
        let turn_share = random(self.seed, (self.draws + 1) as f64);
        let inner = self.inner_radius;
        let outer = self.outer_radius;
        match space {
            Space::Planar => {
                let distance = inner + area_share * (outer - inner);
                Vector::new(distance.copysign(turn_share - 0.5), 0.0, height)
            }
            Space::Spatial => {
                let squared = inner * inner + area_share * (outer * outer - inner * inner);
                let distance = squared.sqrt();
                let angle = TAU * turn_share;
                Vector::new(distance * angle.cos(), distance * angle.sin(), height)
            }
        }
    }
}
