//! The random pattern: uniform centres, pushed apart until nothing overlaps.

use rayon::prelude::*;

use super::container::{FillContainer, push_apart};
use crate::common::{Result, invalid};
use crate::dynamics::collision::{GridPoint, ITEMS_PER_TASK, UniformGrid};
use crate::dynamics::mass_properties::MassProperties;
use crate::dynamics::shape::Shape;
use crate::dynamics::{Space, Vector};

/// The rounds of pushing after which the fill is given up.
const MOST_ROUNDS: usize = 5000;

/// Walls waste room in a small box, so a crowd that has not cleared after this many rounds is given
/// height and stirred, once in every so many more. All four numbers are empirical.
const ROUNDS_BEFORE_STIRRING: usize = 200;
const ROUNDS_BETWEEN_STIRRINGS: usize = 20;
/// Each time, the top rises by this share of the first height, and by this share of a radius.
const RISE_PER_HEIGHT: f64 = 0.02;
const RISE_PER_RADIUS: f64 = 0.2;

/// The bodies are sorted by cells of this many radii, so that neighbours in space are neighbours in
/// memory.
const SORTING_CELL: f64 = 4.0;

/// `count` centres, in a column so high that the spheres take this fraction of its volume.
pub(super) fn random_centres(
    mut container: FillContainer,
    count: usize,
    fraction: f64,
) -> Result<Vec<Vector>> {
    let radius = container.radius;
    let height = column_height(&container, count, fraction);
    container.high.z = container.low.z + (height - 2.0 * radius).max(0.0);
    let mut centres = uniform_centres(&mut container, count);

    for round in 0..MOST_ROUNDS {
        let pushes = separating_pushes(&container, &centres);
        if pushes.iter().all(|push| *push == Vector::zeros()) {
            return Ok(centres);
        }
        let is_stirred = round >= ROUNDS_BEFORE_STIRRING && round % ROUNDS_BETWEEN_STIRRINGS == 0;
        if is_stirred {
            container.high.z += RISE_PER_HEIGHT * height + RISE_PER_RADIUS * radius;
        }
        for (centre, push) in centres.iter_mut().zip(pushes) {
            if push == Vector::zeros() {
                continue;
            }
            let mut stir = Vector::zeros();
            if is_stirred {
                // Sideways by up to half a radius, and upwards by up to one.
                stir = (container.random_in_unit_cube() - Vector::new(0.5, 0.5, 0.0)) * radius;
            }
            let moved = *centre + push + stir;
            *centre = moved.sup(&container.low).inf(&container.high);
        }
    }
    Err(invalid!(
        "the bodies cannot be placed without overlap; lower `fraction` or widen the box"
    ))
}

fn column_height(container: &FillContainer, count: usize, fraction: f64) -> f64 {
    let size = container.high - container.low + Vector::repeat(2.0 * container.radius);
    let footprint = match container.space {
        Space::Planar => size.x,
        Space::Spatial => size.x * size.y,
    };
    let sphere = MassProperties::of(&Shape::Sphere(container.radius), container.space);
    count as f64 * sphere.volume / (fraction * footprint)
}

/// Independent centres in the container, sorted from the bottom up.
fn uniform_centres(container: &mut FillContainer, count: usize) -> Vec<Vector> {
    let span = container.high - container.low;
    let mut centres = Vec::with_capacity(count);
    for _ in 0..count {
        let shares = container.random_in_unit_cube();
        centres.push(container.low + shares.component_mul(&span));
    }
    let cell_width = SORTING_CELL * container.radius;
    let cell = |coordinate: f64| (coordinate / cell_width).floor() as i64;
    centres.sort_by_key(|centre| [cell(centre.z), cell(centre.y), cell(centre.x)]);
    centres
}

/// For each centre, the move that takes it out of the obstacles and halfway out of its neighbours,
/// which go the other half.
fn separating_pushes(container: &FillContainer, centres: &[Vector]) -> Vec<Vector> {
    let diameter = 2.0 * container.radius;
    let points = GridPoint::numbered(centres.iter().copied());
    let grid = UniformGrid::new(&points, diameter);
    let push_on = |own: &GridPoint| {
        let mut push = container.push_from_obstacles(own.position);
        grid.visit_near(own.position, |other| {
            if other.index != own.index {
                push += push_apart(own.position, other.position, diameter) * 0.5;
            }
        });
        push
    };
    let tasks = points.par_iter().with_min_len(ITEMS_PER_TASK);
    tasks.map(push_on).collect()
}
