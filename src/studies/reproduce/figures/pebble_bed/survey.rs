//! Measures the solid in the middle of the pebble bed, in rings about the silo's axis.

use std::f64::consts::PI;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::dynamics::Vector;
use crate::dynamics::body::Body;
use crate::dynamics::shape::Shape;
use crate::dynamics::world::World;
use crate::studies::reproduce::statistics::largest;

/// In metres, as in the paper.
pub(super) const FUEL_DIAMETER: f64 = 0.06;
/// The rings are equally wide, and reach from the axis to the wall.
pub(super) const RINGS: usize = 24;
/// The heights between which the bed is measured, in radii of the silo: above the funnel and below
/// the surface.
const SLAB: Range<f64> = 1.2..2.8;
/// A pebble's volume is shared among the points of a lattice that lie in it. This many span its
/// diameter.
const LATTICE_POINTS: u32 = 8;

/// What the slab holds at one time. Volumes are in m³.
#[derive(Serialize, Deserialize)]
pub(super) struct BedSurvey {
    slab_volume: f64,
    graphite_by_ring: [f64; RINGS],
    fuel_by_ring: [f64; RINGS],
    /// The graphite pebbles whose centres are in the slab.
    graphite_pebbles: usize,
    /// Those of them that are more than a fuel diameter outside the column's first radius.
    strayed_pebbles: usize,
}

/// The area of a ring, in units of the innermost one's.
pub(super) fn ring_area(ring: usize) -> f64 {
    (2 * ring + 1) as f64
}

impl BedSurvey {
    /// The probe.
    pub fn of(start: &World, world: &World) -> Self {
        let silo_radius = silo_radius(start);
        let stray_radius = column_radius(start) + FUEL_DIAMETER;
        let mut survey = Self {
            slab_volume: PI * silo_radius.powi(3) * (SLAB.end - SLAB.start),
            graphite_by_ring: volume_by_ring(world, "graphite", silo_radius),
            fuel_by_ring: volume_by_ring(world, "fuel", silo_radius),
            graphite_pebbles: 0,
            strayed_pebbles: 0,
        };
        for centre in world.bodies_named("graphite").map(Body::centre) {
            if is_in_slab(centre, silo_radius) {
                survey.graphite_pebbles += 1;
                if centre.xy().norm() > stray_radius {
                    survey.strayed_pebbles += 1;
                }
            }
        }
        survey
    }

    /// The percentage of the graphite pebbles that have left their column.
    pub fn strayed_percent(&self) -> f64 {
        100.0 * (self.strayed_pebbles as f64 / self.graphite_pebbles as f64)
    }

    pub fn void_fraction(&self) -> f64 {
        let solid: f64 = (0..RINGS).map(|ring| self.solid_in(ring)).sum();
        1.0 - solid / self.slab_volume
    }

    pub fn void_fraction_in(&self, ring: usize) -> f64 {
        let ring_volume = self.slab_volume * ring_area(ring) / (RINGS * RINGS) as f64;
        1.0 - self.solid_in(ring) / ring_volume
    }

    /// The graphite's share of a ring's solid.
    pub fn graphite_share_in(&self, ring: usize) -> f64 {
        self.graphite_by_ring[ring] / self.solid_in(ring)
    }

    fn solid_in(&self, ring: usize) -> f64 {
        self.graphite_by_ring[ring] + self.fuel_by_ring[ring]
    }
}

fn is_in_slab(point: Vector, silo_radius: f64) -> bool {
    SLAB.contains(&(point.z / silo_radius))
}

fn pebble_radius(world: &World, pebble: &Body) -> f64 {
    world.prototype(pebble).bounding_radius(world.space)
}

/// How far from the axis the graphite reaches.
fn column_radius(world: &World) -> f64 {
    let pebbles = world.bodies_named("graphite");
    largest(pebbles.map(|pebble| pebble.centre().xy().norm() + pebble_radius(world, pebble)))
}

/// The radius of the silo at its widest.
fn silo_radius(world: &World) -> f64 {
    let mut radii = Vec::new();
    for silo in world.bodies_named("silo") {
        for part in &world.prototype(silo).shapes {
            if let Shape::Vessel(profile) = &part.shape {
                radii.extend(profile.iter().map(|point| point[0]));
            }
        }
    }
    largest(radii)
}

/// The volume that the pebbles of one kind fill in each ring of the slab.
fn volume_by_ring(world: &World, kind: &str, silo_radius: f64) -> [f64; RINGS] {
    let lattice = lattice_in_unit_ball();
    let mut volumes = [0.0; RINGS];
    for pebble in world.bodies_named(kind) {
        let radius = pebble_radius(world, pebble);
        let volume_per_point = 4.0 / 3.0 * PI * radius.powi(3) / lattice.len() as f64;
        for offset in &lattice {
            let point = pebble.centre() + pebble.pose.rotation * offset * radius;
            if is_in_slab(point, silo_radius) {
                let ring = (point.xy().norm() / silo_radius * RINGS as f64) as usize;
                volumes[ring.min(RINGS - 1)] += volume_per_point;
            }
        }
    }
    volumes
}

/// The centres of the cells of a grid over [−1, 1]³, as far as they lie in the unit ball.
fn lattice_in_unit_ball() -> Vec<Vector> {
    let coordinate = |cell: u32| f64::from(2 * cell + 1) / f64::from(LATTICE_POINTS) - 1.0;
    let mut points = Vec::new();
    for z in 0..LATTICE_POINTS {
        for y in 0..LATTICE_POINTS {
            for x in 0..LATTICE_POINTS {
                points.push(Vector::new(coordinate(x), coordinate(y), coordinate(z)));
            }
        }
    }
    points.retain(|point| point.norm() <= 1.0);
    points
}
