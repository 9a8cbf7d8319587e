//! The dense pattern: layers from wall to wall, each resting in the hollows of the one below.

use super::container::FillContainer;
use crate::common::{Result, ensure};
use crate::dynamics::Vector;
use crate::dynamics::formula::Formula;

/// Neighbours within a layer are at least this many radii apart.
const LEAST_PITCH: f64 = 2.1;
/// So this many radii lie between them, which is as far as jitter may move one against another.
const LEAST_CLEARANCE: f64 = LEAST_PITCH - 2.0;
/// Jitter also closes the gaps between layers, so they are lifted apart by this multiple of it.
const LIFT_PER_JITTER: f64 = 1.5;

/// The search for sites ends after this many in a row that are not allowed.
const MOST_REFUSALS: usize = 20_000_000;

/// The lowest `count` sites of the lattice that are free and at which `region` is not 0. Each is
/// moved sideways at random, by the share `jitter` of what the clearance allows.
pub(super) fn dense_centres(
    mut container: FillContainer,
    count: usize,
    region: &Formula,
    jitter: f64,
) -> Result<Vec<Vector>> {
    let radius = container.radius;
    let span = container.high - container.low;
    let along_x = LatticeAxis::new(span.x, radius);
    let along_y = LatticeAxis::new(span.y, radius);
    let jitter_in_radii = jitter * LEAST_CLEARANCE;
    let lift = jitter_in_radii * LIFT_PER_JITTER * radius;
    let layer_height = resting_height(&along_x, &along_y, radius) + lift;

    let mut centres = Vec::with_capacity(count);
    let mut refusals = 0;
    for layer in 0_u64.. {
        let z = layer as f64 * layer_height;
        for y in along_y.sites(layer) {
            for x in along_x.sites(layer) {
                if centres.len() == count {
                    return Ok(centres);
                }
                let shift = sideways_shift(&mut container, jitter_in_radii * radius);
                let centre = container.low + Vector::new(x, y, z) + shift;
                let is_allowed = region.at(centre.as_slice()) != 0.0
                    && container.is_clear_of_walls(centre)
                    && container.push_from_obstacles(centre) == Vector::zeros();
                if is_allowed {
                    centres.push(centre);
                    refusals = 0;
                } else {
                    refusals += 1;
                }
                ensure!(
                    refusals <= MOST_REFUSALS,
                    "there is room for only {} of the {count} bodies; widen `where`",
                    centres.len()
                );
            }
        }
    }
    Ok(centres)
}

/// A random horizontal move, each of whose components spans `width`.
fn sideways_shift(container: &mut FillContainer, width: f64) -> Vector {
    let mut shift = (container.random_in_unit_cube() - Vector::repeat(0.5)) * width;
    shift.z = 0.0;
    if container.space.is_planar() {
        shift.y = 0.0;
    }
    shift
}

/// How far above a layer's centres a sphere in one of its hollows rests.
fn resting_height(along_x: &LatticeAxis, along_y: &LatticeAxis, radius: f64) -> f64 {
    let diagonal_squared = along_x.pitch * along_x.pitch + along_y.pitch * along_y.pitch;
    let height_squared = 4.0 * radius * radius - 0.25 * diagonal_squared;
    // In a narrow box the hollows can be so deep that every other layer touches.
    height_squared.max(radius * radius).sqrt()
}

/// The sites of a layer along one horizontal axis, spread evenly from wall to wall.
struct LatticeAxis {
    /// The number of gaps between the sites of an even layer.
    gaps: u64,
    /// The distance between neighbours; 0 if there is only one site.
    pitch: f64,
}

impl LatticeAxis {
    fn new(length: f64, radius: f64) -> Self {
        let gaps = (length / (LEAST_PITCH * radius)).floor();
        Self {
            gaps: gaps as u64,
            pitch: if gaps > 0.0 { length / gaps } else { 0.0 },
        }
    }

    /// An odd layer has its sites over the gaps of the even ones, if there are any.
    fn sites(&self, layer: u64) -> impl Iterator<Item = f64> {
        let mut count = self.gaps.saturating_add(1);
        let mut first = 0.0;
        if layer % 2 == 1 && self.gaps > 0 {
            count = self.gaps;
            first = 0.5;
        }
        (0..count).map(move |site| self.pitch * (site as f64 + first))
    }
}
