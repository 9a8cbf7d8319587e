//! The `{request}` file: what a program needs besides the problem.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::problems::formats::FileRows;
use crate::problems::{CROSS_CHECK_SLACK, Judge, MEASURE_VERSION, Measure};
use crate::solvers::Task;

/// The version of the file's format.
const REQUEST_VERSION: u32 = 1;

/// The model, the limits and the guess, with all that a program needs to judge itself as the judge
/// will. Vectors are in the rows of its problem's file.
pub(super) fn request(
    task: &Task<'_>,
    rows: &FileRows,
    options: &BTreeMap<String, Value>,
) -> Value {
    let settings = task.settings;
    let judge = Judge::new(task.problem, task.model, settings.measure);
    let measure = NamedMeasure::for_program(settings.measure);
    let guess = task.guess.map(|guess| rows.spread(guess));
    json!({
        "format": "conebench-request",
        "version": REQUEST_VERSION,
        "law": task.model.law(),
        "facets": task.model.facets(),
        "fit": task.model.fit(),
        "tolerance": settings.tolerance,
        "measure": measure.name,
        "measure_version": measure.version,
        "divisor": judge.fixed_divisor(),
        "joint_divisor": judge.joint_divisor(),
        "row_scales": row_scales(task, rows),
        "cross_check": cross_check(&judge),
        "max_iterations": settings.max_iterations,
        "time_limit": settings.time_limit,
        "budget": settings.budget,
        "threads": settings.threads,
        "history": settings.history,
        "guess": guess,
        "options": options,
    })
}

/// A measure's name, with the version of the definitions in which it has that name.
struct NamedMeasure {
    name: Measure,
    version: u32,
}

impl NamedMeasure {
    /// A program that is rerun for a baseline of version 1 gets the name that it got there.
    fn for_program(measure: Measure) -> Self {
        match measure.name_in_version_1() {
            Some(name) => Self { name, version: 1 },
            None => Self {
                name: measure,
                version: MEASURE_VERSION,
            },
        }
    }
}

/// `None` if the measure has no cross-check.
fn cross_check(judge: &Judge<'_>) -> Option<Value> {
    let divisor = judge.cross_check_divisor()?;
    Some(json!({
        "divisors": [divisor.plain, divisor.weighted],
        "slack": CROSS_CHECK_SLACK,
    }))
}

/// The m_i of the natural map, for each row of the file.
fn row_scales(task: &Task<'_>, rows: &FileRows) -> Vec<f64> {
    let mut scales = vec![1.0; rows.count()];
    if !task.settings.measure.is_scaled() {
        return scales;
    }
    let ranges = rows.block_ranges(task.problem);
    for (range, &scale) in ranges.into_iter().zip(task.problem.block_scales()) {
        scales[range].fill(scale);
    }
    scales
}
