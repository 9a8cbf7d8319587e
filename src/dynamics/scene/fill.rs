//! Places many equal bodies in a box, clear of each other and of the spheres placed before them.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::scope::Scope;
use crate::common::document::Node;
use crate::common::{Result, named_enum};
use crate::dynamics::collision::{CHUNK, Grid, wall_distance};
use crate::dynamics::formula::Formula;
use crate::dynamics::shape::Shape;
use crate::dynamics::world::World;
use crate::dynamics::{Pose, Vector};

/// Neighbours within a layer of the dense pattern are at least this many radii apart.
const DENSE_PITCH: f64 = 2.1;
const MOST_RELAXATIONS: usize = 5000;
/// The search for lattice sites ends after this many in a row that are not allowed.
const MOST_REFUSALS: usize = 20_000_000;

named_enum! {
    enum Pattern {
        Random = "random",
        Dense = "dense",
    }
}

pub(super) struct Fill<'a> {
    table: &'a Node,
    count: usize,
    radius: f64,
    planar: bool,
    /// The range of the centres. Its top follows from the count.
    low: Vector,
    high: Vector,
    /// Earlier spheres of about this size, larger ones, and planes and vessels.
    neighbours: Grid,
    neighbour_radii: Vec<f64>,
    boulders: Vec<(Vector, f64)>,
    walls: Vec<(Pose, Shape)>,
    generator: Pcg64Mcg,
}

impl<'a> Fill<'a> {
    /// The centres of `count` bodies, each of which fits in a sphere of `radius`, from the bottom up.
    pub fn centres(
        table: &'a Node,
        scope: &Scope,
        world: &World,
        count: usize,
        radius: f64,
        seed: u64,
    ) -> Result<Vec<Vector>> {
        table.check_keys(&["pattern", "from", "to", "fraction", "where", "jitter"])?;
        let margin = Vector::new(radius, if scope.planar { 0.0 } else { radius }, radius);
        let (low, high) = (
            scope.vector(table.require("from")?)? + margin,
            scope.vector(table.require("to")?)? - margin,
        );
        if high.x < low.x || high.y < low.y || radius == 0.0 {
            return Err(table.error(format!(
                "bodies of radius {radius} do not fit between `from` and `to`; widen the box"
            )));
        }
        let (mut spheres, mut walls) = (Vec::new(), Vec::new());
        for (body, (offset, shape)) in world.bodies.iter().flat_map(|body| {
            world
                .prototype(body)
                .part_pairs
                .iter()
                .map(move |part| (body, part))
        }) {
            match shape.bounding_radius(world.planar) {
                f64::INFINITY => walls.push((body.pose * offset, shape.clone())),
                reach if world.inertial(body).is_some() || matches!(shape, Shape::Sphere(_)) => {
                    spheres.push(((body.pose * offset).translation.vector, reach));
                }
                _ => {}
            }
        }
        let (small, boulders): (Vec<_>, Vec<_>) = spheres
            .into_iter()
            .partition(|(_, other)| *other <= 1.5 * radius);
        let points: Vec<(u32, Vector)> =
            (0..).zip(small.iter().map(|(centre, _)| *centre)).collect();
        let mut fill = Self {
            table,
            count,
            radius,
            planar: scope.planar,
            low,
            high,
            neighbours: Grid::new(&points, 2.6 * radius),
            neighbour_radii: small.iter().map(|(_, radius)| *radius).collect(),
            boulders,
            walls,
            generator: Pcg64Mcg::seed_from_u64(seed ^ (world.bodies.len() as u64) << 32),
        };
        let region = table.read_or("where", Formula::Constant(1.0), |node| {
            scope.formula(node, &["x", "y", "z"])
        })?;
        match table.read_or("pattern", Pattern::Random, |node| scope.variant(node))? {
            Pattern::Dense => fill.dense(
                &region,
                table.read_or("jitter", 0.0, |node| scope.within(node, 0.0, 1.0))?,
            ),
            Pattern::Random if table.get("where").is_some() => {
                Err(table.error("`where` needs pattern = \"dense\""))
            }
            Pattern::Random => fill.random(table.read_or("fraction", 0.4, |node| {
                scope.within(node, 0.001, if scope.planar { 0.7 } else { 0.5 })
            })?),
        }
    }

    /// The push that takes a sphere at `centre` out of the earlier ones; zero if it is clear.
    fn escape(&self, centre: Vector) -> Vector {
        let mut push = self
            .boulders
            .iter()
            .map(|&(other, radius)| separation(centre, other, self.radius + radius))
            .sum::<Vector>();
        self.neighbours.visit_near(centre, |index, other| {
            push += separation(
                centre,
                other,
                self.radius + self.neighbour_radii[index as usize],
            )
        });
        push
    }

    fn unit_cube(&mut self) -> Vector {
        Vector::from_fn(|_, _| self.generator.random())
    }

    /// Layers from wall to wall, each resting in the hollows of the one below.
    fn dense(&mut self, region: &Formula, jitter: f64) -> Result<Vec<Vector>> {
        let (span, radius) = (self.high - self.low, self.radius);
        let gaps = span.map(|length| (length / (DENSE_PITCH * radius)).floor());
        let pitch = span.zip_map(
            &gaps,
            |length, gaps| if gaps > 0.0 { length / gaps } else { 0.0 },
        );
        // In a narrow box the hollows can be so deep that every other layer touches.
        let rise = (4.0 * radius * radius - 0.25 * pitch.xy().norm_squared())
            .max(radius * radius)
            .sqrt();
        let (mut centres, mut refusals) = (Vec::with_capacity(self.count), 0);
        for layer in 0_u64.. {
            let row = |axis: usize| {
                let shifted = layer % 2 == 1 && gaps[axis] > 0.0;
                (0..(gaps[axis] as u64).saturating_add((!shifted).into()))
                    .map(move |place| pitch[axis] * (place as f64 + 0.5 * f64::from(shifted)))
            };
            for (x, y) in row(1).flat_map(|y| row(0).map(move |x| (x, y))) {
                if centres.len() == self.count {
                    return Ok(centres);
                }
                // Jitter needs room: the layers are lifted apart by as much as it can close.
                let mut shake = (self.unit_cube() - Vector::repeat(0.5))
                    * (jitter * (DENSE_PITCH - 2.0) * radius);
                (shake.y, shake.z) = (if self.planar { 0.0 } else { shake.y }, 0.0);
                let centre = self.low
                    + Vector::new(
                        x,
                        y,
                        layer as f64 * (rise + jitter * (DENSE_PITCH - 2.0) * 1.5 * radius),
                    )
                    + shake;
                let clear = |(pose, wall): &(Pose, Shape)| {
                    wall_distance(pose, wall, centre) >= radius * (1.0 - 1e-9)
                };
                if region.at(centre.as_slice()) != 0.0
                    && self.walls.iter().all(clear)
                    && self.escape(centre) == Vector::zeros()
                {
                    centres.push(centre);
                    refusals = 0;
                } else {
                    refusals += 1;
                }
                if refusals > MOST_REFUSALS {
                    return Err(self.table.error(format!(
                        "there is room for only {} of the {} bodies; widen `where`",
                        centres.len(),
                        self.count
                    )));
                }
            }
        }
        Ok(centres)
    }

    /// Uniform centres at this volume fraction, pushed apart until nothing overlaps.
    fn random(&mut self, fraction: f64) -> Result<Vec<Vector>> {
        let (radius, floor) = (
            self.radius,
            self.high - self.low + Vector::repeat(2.0 * self.radius),
        );
        let footprint = if self.planar {
            floor.x
        } else {
            floor.x * floor.y
        };
        let height = self.count as f64 * Shape::Sphere(radius).bulk(self.planar).mass
            / (fraction * footprint);
        self.high.z = self.low.z + (height - 2.0 * radius).max(0.0);
        let mut centres: Vec<Vector> = (0..self.count)
            .map(|_| self.low + self.unit_cube().component_mul(&(self.high - self.low)))
            .collect();
        // Neighbours in space become neighbours in memory.
        let cell = |centre: &Vector| {
            [centre.z, centre.y, centre.x].map(|part| (part / (4.0 * radius)).floor() as i64)
        };
        centres.sort_by_key(cell);
        for round in 0..MOST_RELAXATIONS {
            let grid = Grid::new(
                &(0..).zip(centres.iter().copied()).collect::<Vec<_>>(),
                2.0 * radius,
            );
            let pushes =
                centres
                    .par_iter()
                    .with_min_len(CHUNK)
                    .enumerate()
                    .map(|(index, &centre)| {
                        let mut push = self.escape(centre);
                        grid.visit_near(centre, |other, there| {
                            if other as usize != index {
                                push += separation(centre, there, 2.0 * radius) * 0.5;
                            }
                        });
                        push
                    });
            let pushes: Vec<Vector> = pushes.collect();
            if pushes.iter().all(|push| *push == Vector::zeros()) {
                return Ok(centres);
            }
            // Walls waste room in a small box, so a crowd that does not clear is given height, and stirred.
            let stirring = round >= 200 && round % 20 == 0;
            self.high.z += if stirring {
                0.02 * height + 0.2 * radius
            } else {
                0.0
            };
            for (centre, push) in centres
                .iter_mut()
                .zip(pushes)
                .filter(|(_, push)| *push != Vector::zeros())
            {
                let stir = if stirring {
                    (self.unit_cube() - Vector::new(0.5, 0.5, 0.0)) * radius
                } else {
                    Vector::zeros()
                };
                *centre = (*centre + push + stir).sup(&self.low).inf(&self.high);
            }
        }
        Err(self.table.error(
            "the bodies cannot be placed without overlap; lower `fraction` or widen the box",
        ))
    }
}

/// The move that takes `centre` a little beyond `distance` from `other`; zero if it is that far.
fn separation(centre: Vector, other: Vector, distance: f64) -> Vector {
    let offset = centre - other;
    if offset.norm_squared() >= distance * distance {
        return Vector::zeros();
    }
    offset.try_normalize(0.0).unwrap_or_else(Vector::z) * (1.03 * distance - offset.norm())
}
