//! Recirculation: bodies that fall out at the bottom come back in at the top.

use std::f64::consts::TAU;

use super::Vector;
use super::formula::random;
use super::world::World;

/// After this many occupied spots, a body enters one layer higher.
const TRIES_PER_LAYER: u32 = 16;

#[derive(Clone, Debug)]
pub(crate) struct Recycler {
    /// The bodies that it takes.
    pub prototype: u32,
    /// A body is taken when its centre is below this height.
    pub below: f64,
    /// It enters at rest at this height, between these distances from the z axis.
    pub height: f64,
    pub ring: [f64; 2],
    pub seed: f64,
    pub draws: u64,
}

impl Recycler {
    /// Moves the fallen bodies to free spots, and returns how many there were.
    pub(super) fn apply(&mut self, world: &mut World) -> usize {
        let reach = |world: &World, index: usize| {
            world
                .prototype(&world.bodies[index])
                .bounding_radius(world.planar)
        };
        let all = 0..world.bodies.len();
        let has_fallen = |&index: &usize| {
            world.bodies[index].prototype == self.prototype
                && world.bodies[index].centre().z < self.below
        };
        let fallen: Vec<usize> = all.clone().filter(has_fallen).collect();
        let Some(size) = fallen.first().map(|&index| reach(world, index)) else {
            return 0;
        };
        let free = all.filter(|&index| world.inertial(&world.bodies[index]).is_some());
        let mut overhead: Vec<(Vector, f64)> = free
            .map(|index| (world.bodies[index].centre(), reach(world, index)))
            .filter(|(centre, other)| centre.z + other + size > self.height)
            .collect();
        for &index in &fallen {
            let spots = (0..).map(|attempt| {
                self.spot(
                    world.planar,
                    2.0 * size * f64::from(attempt / TRIES_PER_LAYER),
                )
            });
            let is_free = |spot: &Vector| {
                overhead
                    .iter()
                    .all(|(centre, other)| (centre - spot).norm() >= size + other)
            };
            let spot = spots
                .take(1 << 20)
                .find(is_free)
                .unwrap_or_else(|| world.bodies[index].centre());
            overhead.push((spot, size));
            let body = &mut world.bodies[index];
            (body.pose.translation.vector, body.velocity, body.spin) =
                (spot, Vector::zeros(), Vector::zeros());
        }
        fallen.len()
    }

    /// A point that is uniformly distributed over the ring.
    fn spot(&mut self, planar: bool, lift: f64) -> Vector {
        self.draws += 2;
        let [share, turn] = [0, 1].map(|offset| random(self.seed, (self.draws + offset) as f64));
        let [inner, outer] = self.ring;
        if planar {
            return Vector::new(
                (inner + share * (outer - inner)).copysign(turn - 0.5),
                0.0,
                self.height + lift,
            );
        }
        let radius = (inner * inner + share * (outer * outer - inner * inner)).sqrt();
        Vector::new(
            radius * (TAU * turn).cos(),
            radius * (TAU * turn).sin(),
            self.height + lift,
        )
    }
}
