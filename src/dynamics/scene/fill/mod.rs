//! Reads a `fill`, which places many equal bodies in a box: clear of each other, and of the spheres
//! and free bodies that were placed before them.

mod container;
mod dense;
mod random;

use container::FillContainer;
use dense::dense_centres;
use random::random_centres;

use super::scope::Scope;
use crate::common::document::Node;
use crate::common::{Result, named_enum};
use crate::dynamics::formula::Formula;
use crate::dynamics::world::World;
use crate::dynamics::{Space, Vector};

/// The share of the volume that a random fill takes: by default, and at least.
const DEFAULT_FRACTION: f64 = 0.4;
const LEAST_FRACTION: f64 = 0.001;
/// The most, well below the random close packings of spheres (0.64) and of disks (0.84).
const MOST_FRACTION: f64 = 0.5;
const MOST_PLANAR_FRACTION: f64 = 0.7;

named_enum! {
    enum FillPattern {
        Random = "random",
        Dense = "dense",
    }
}

/// The centres of `count` bodies, each of which fits in a sphere of `radius`, from the bottom up.
pub(super) fn fill_centres(
    table: &Node,
    scope: &Scope,
    world: &World,
    count: usize,
    radius: f64,
    seed: u64,
) -> Result<Vec<Vector>> {
    table.check_keys(&["pattern", "from", "to", "fraction", "where", "jitter"])?;
    let from = scope.vector(table.require("from")?)?;
    let to = scope.vector(table.require("to")?)?;
    let Some(container) = FillContainer::new(world, from, to, radius, seed) else {
        return Err(table.error(format!(
            "bodies of radius {radius} do not fit between `from` and `to`; widen the box"
        )));
    };
    let region = match table.get("where") {
        Some(condition) => Some(scope.formula(condition, &["x", "y", "z"])?),
        None => None,
    };

    let centres = match scope.variant_or(table, "pattern", FillPattern::Random)? {
        FillPattern::Dense => {
            let jitter = scope.within_or(table, "jitter", 0.0, 0.0..=1.0)?;
            let region = region.unwrap_or(Formula::Constant(1.0));
            dense_centres(container, count, &region, jitter)
        }
        FillPattern::Random => {
            if region.is_some() {
                return Err(table.error("`where` needs pattern = \"dense\""));
            }
            random_centres(container, count, read_fraction(table, scope)?)
        }
    };
    centres.map_err(|error| table.error(error))
}

fn read_fraction(table: &Node, scope: &Scope) -> Result<f64> {
    let most = match scope.space {
        Space::Spatial => MOST_FRACTION,
        Space::Planar => MOST_PLANAR_FRACTION,
    };
    scope.within_or(table, "fraction", DEFAULT_FRACTION, LEAST_FRACTION..=most)
}
