//! The box that a fill goes into, and what is in it already.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::dynamics::body::PlacedShape;
use crate::dynamics::collision::{GridPoint, UniformGrid, wall_distance};
use crate::dynamics::geometry::BoundingSphere;
use crate::dynamics::world::World;
use crate::dynamics::{Space, Vector};

/// An earlier sphere of up to this many of the fill's radii is found through a grid. The larger
/// ones are tried one by one.
const LARGEST_IN_GRID: f64 = 1.5;
/// The grid's search radius, in the fill's radii: a little more than 1 + [`LARGEST_IN_GRID`].
const GRID_SEARCH_RADIUS: f64 = 2.6;

/// Overlapping spheres are pushed to this multiple of their touching distance. Pushed to exactly
/// that distance, a crowd would only approach it.
const OVERSHOOT: f64 = 1.03;

/// A sphere that rests on a wall may seem to overlap it by this share of its radius, from rounding.
const WALL_TOLERANCE: f64 = 1e-9;

pub(super) struct FillContainer {
    /// Of the sphere that holds each new body.
    pub radius: f64,
    pub space: Space,
    /// The range of the new centres. A pattern finds the top from the number of bodies.
    pub low: Vector,
    pub high: Vector,
    small_spheres: UniformGrid,
    small_radii: Vec<f64>,
    large_spheres: Vec<BoundingSphere>,
    /// Planes and vessels, each with its pose in the world.
    walls: Vec<PlacedShape>,
    generator: Pcg64Mcg,
}

impl FillContainer {
    /// The box between two corners. `None` if spheres of this radius do not fit its floor.
    pub fn new(world: &World, from: Vector, to: Vector, radius: f64, seed: u64) -> Option<Self> {
        let margin = match world.space {
            Space::Planar => Vector::new(radius, 0.0, radius),
            Space::Spatial => Vector::repeat(radius),
        };
        let low = from + margin;
        let high = to - margin;
        if high.x < low.x || high.y < low.y || radius == 0.0 {
            return None;
        }

        let mut small = Vec::new();
        let mut large_spheres = Vec::new();
        let mut walls = Vec::new();
        for body in &world.bodies {
            for PlacedShape { offset, shape } in &world.prototype(body).shapes {
                let pose = body.pose * offset;
                if shape.is_wall() {
                    walls.push(PlacedShape {
                        offset: pose,
                        shape: shape.clone(),
                    });
                } else if world.is_free(body) || shape.is_sphere() {
                    let sphere = BoundingSphere {
                        centre: pose.translation.vector,
                        radius: shape.bounding_radius(world.space),
                    };
                    if sphere.radius <= LARGEST_IN_GRID * radius {
                        small.push(sphere);
                    } else {
                        large_spheres.push(sphere);
                    }
                }
            }
        }

        let small_centres = GridPoint::numbered(small.iter().map(|sphere| sphere.centre));
        // The bodies so far enter the seed, so that two fills of one scene differ.
        let own_seed = seed ^ ((world.bodies.len() as u64) << u32::BITS);
        Some(Self {
            radius,
            space: world.space,
            low,
            high,
            small_spheres: UniformGrid::new(&small_centres, GRID_SEARCH_RADIUS * radius),
            small_radii: small.iter().map(|sphere| sphere.radius).collect(),
            large_spheres,
            walls,
            generator: Pcg64Mcg::seed_from_u64(own_seed),
        })
    }

    /// A random point of [0, 1)³.
    pub fn random_in_unit_cube(&mut self) -> Vector {
        Vector::from_fn(|_, _| self.generator.random())
    }

    /// The push that takes a new sphere at `centre` out of the earlier ones; zero if it is clear.
    pub fn push_from_obstacles(&self, centre: Vector) -> Vector {
        let mut push = Vector::zeros();
        for other in &self.large_spheres {
            push += push_apart(centre, other.centre, self.radius + other.radius);
        }
        self.small_spheres.visit_near(centre, |other| {
            let other_radius = self.small_radii[other.index as usize];
            push += push_apart(centre, other.position, self.radius + other_radius);
        });
        push
    }

    pub fn is_clear_of_walls(&self, centre: Vector) -> bool {
        let least_distance = self.radius * (1.0 - WALL_TOLERANCE);
        self.walls
            .iter()
            .all(|wall| wall_distance(&wall.offset, &wall.shape, centre) >= least_distance)
    }
}

/// The move that takes `centre` a little beyond `distance` from `other`; zero if it is that far.
pub(super) fn push_apart(centre: Vector, other: Vector, distance: f64) -> Vector {
    let offset = centre - other;
    if offset.norm_squared() >= distance * distance {
        return Vector::zeros();
    }
    let direction = offset.try_normalize(0.0).unwrap_or_else(Vector::z);
    direction * (OVERSHOOT * distance - offset.norm())
}
