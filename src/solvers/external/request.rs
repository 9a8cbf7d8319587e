//! The `{request}` file: what a program needs besides the problem.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::problems::formats::FclibLayout;
use crate::problems::{CROSS_CHECK_SLACK, Judge, MEASURE_VERSION};
use crate::solvers::Task;

pub(super) fn request(
    task: &Task<'_>,
    layout: &FclibLayout,
    options: &BTreeMap<String, Value>,
) -> Value {
    let settings = task.settings;
    let judge = Judge::new(task.problem, task.model, settings.measure);
    // A program that is rerun for an old baseline gets the name that it got then.
    let earlier_name = settings.measure.name_in_version_1();
    let cross_check = judge
        .cross_check_divisors()
        .map(|divisors| json!({ "divisors": divisors, "slack": CROSS_CHECK_SLACK }));
    json!({
        "format": "conebench-request",
        "version": 1,
        "law": task.model.law(),
        "facets": task.model.facets(),
        "fit": task.model.fit(),
        "tolerance": settings.tolerance,
        "measure": earlier_name.unwrap_or(settings.measure),
        "measure_version": if earlier_name.is_some() { 1 } else { MEASURE_VERSION },
        "divisor": judge.fixed_divisor(),
        "joint_divisor": judge.joint_divisor(),
        "row_scales": row_scales(task, layout),
        "cross_check": cross_check,
        "max_iterations": settings.max_iterations,
        "time_limit": settings.time_limit,
        "threads": settings.threads,
        "history": settings.history,
        "guess": task.guess.map(|guess| layout.spread(guess)),
        "options": options,
    })
}

/// The m_i of the natural map, for each row of the file.
fn row_scales(task: &Task<'_>, layout: &FclibLayout) -> Vec<f64> {
    let problem = task.problem;
    let mut scales = vec![1.0; layout.file_rows()];
    if task.settings.measure.is_scaled() {
        for (block, &scale) in problem.block_scales().iter().enumerate() {
            let first = layout.row_map[problem.block_rows(block).start];
            let rows = if first < layout.contact_rows() {
                layout.dimension
            } else {
                1
            };
            scales[first..first + rows].fill(scale);
        }
    }
    scales
}
