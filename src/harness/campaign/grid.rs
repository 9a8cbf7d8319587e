//! A solver's grid of options, spelled out as specs.

use super::values::words;
use crate::common::Result;
use crate::common::document::Node;
use crate::solvers::Spec;

/// A grid with more points than this is taken for a mistake.
const MOST_POINTS: usize = 10_000;

/// `base` with every combination of the axes' values. The last axis changes fastest.
pub(super) fn specs_on_grid(base: Spec, axes: &[Node]) -> Result<Vec<Spec>> {
    let mut specs = vec![base];
    for axis in axes {
        let points = specs.len() * axis.items().len();
        if !(1..=MOST_POINTS).contains(&points) {
            return Err(axis.error(format!("a grid needs 1 to {MOST_POINTS} points")));
        }
        let values = words(axis.items())?;
        let mut extended = Vec::with_capacity(points);
        for spec in &specs {
            for value in &values {
                extended.push(with_option(spec, &axis.key, value));
            }
        }
        specs = extended;
    }
    Ok(specs)
}

/// A label that the user gave names the option too, so that the grid's points differ in it.
fn with_option(spec: &Spec, key: &str, value: &str) -> Spec {
    let mut spec = spec.clone();
    spec.values.insert(key.to_owned(), value.to_owned());
    if let Some(label) = spec.values.get_mut("label") {
        *label += &format!(" {key}={value}");
    }
    spec
}
