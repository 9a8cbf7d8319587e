//! A suite's grids: of a problem's parameters, and of a solver's options.

use super::values::{entries_of, is_table, words};
use crate::common::Result;
use crate::common::document::Node;
use crate::harness::changes::{GridAxis, ProblemChange, grid_points};
use crate::solvers::Spec;

/// The points of this table's `grid`. Without one, there is one point with no change.
pub(super) fn points_of(table: &Node) -> Result<Vec<Vec<ProblemChange>>> {
    let mut axes = Vec::new();
    for axis in entries_of(table, "grid") {
        axes.push(GridAxis::new(&axis.key, words(axis.items())?));
    }
    match table.get("grid") {
        Some(grid) if !is_table(grid) => {
            Err(grid.error("expected a table such as { mu = [0.1, 0.5] }"))
        }
        Some(grid) => grid_points(&axes).map_err(|error| grid.error(error)),
        None => grid_points(&axes),
    }
}

/// A label that the user gave names the options too, so that the grid's points differ in it.
pub(super) fn with_options(base: &Spec, point: &[ProblemChange]) -> Spec {
    let mut spec = base.clone();
    for change in point {
        spec.values.insert(change.key.clone(), change.value.clone());
        if let Some(label) = spec.values.get_mut("label") {
            *label += &format!(" {change}");
        }
    }
    spec
}
