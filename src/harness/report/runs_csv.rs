//! `runs.csv`: one line for each run, with every key of its record that holds a single value.

use serde_json::{Map, Value};

use crate::charts::plot::csv_bytes;
use crate::common::Result;
use crate::common::grouping::grouped;
use crate::harness::results::Record;

/// The keys of a run that hold several values, or that only the gate uses.
const NOT_COLUMNS: [&str; 9] = [
    "options",
    "fingerprint",
    "notes",
    "device",
    "process",
    "natural_pass",
    "problem_warnings",
    "equals_version_1",
    "kinds",
];

/// These follow the columns of format version 1, whose places scripts may rely on.
const LAST_COLUMNS: [&str; 9] = [
    "natural",
    "cross_check",
    "measure_version",
    "sequence",
    "step",
    "start",
    "machine",
    "work_is_partial",
    "machine_fault",
];

/// Each key of these objects is a column, such as `work.products`.
const SPREAD_OBJECTS: [&str; 4] = ["work", "parameters", "budget", "batch"];

pub(super) fn runs_csv(records: &[Record]) -> Result<Vec<u8>> {
    let lines: Vec<Map<String, Value>> = records.iter().map(columns).collect();
    let keys = grouped(lines.iter().flat_map(Map::keys), |&key| key);
    let header: Vec<String> = keys.iter().map(|same| same[0].clone()).collect();
    let mut rows = vec![header.clone()];
    for line in &lines {
        rows.push(header.iter().map(|key| cell_text(line.get(key))).collect());
    }
    csv_bytes(rows)
}

/// The record as `results.json` has it, without what is no column.
fn columns(record: &Record) -> Map<String, Value> {
    let mut slim = record.clone();
    slim.drop_details();
    let Value::Object(mut fields) = serde_json::json!(slim) else {
        return Map::new();
    };
    fields.retain(|key, _| !NOT_COLUMNS.contains(&key.as_str()));
    for key in LAST_COLUMNS {
        if let Some(value) = fields.shift_remove(key) {
            fields.insert(key.to_owned(), value);
        }
    }
    let timing = record.run.label_warning().trim_matches([' ', '[', ']']);
    fields.insert("timing".to_owned(), timing.into());
    for key in SPREAD_OBJECTS {
        if let Some(Value::Object(object)) = fields.shift_remove(key) {
            for (inner_key, value) in object {
                fields.insert(format!("{key}.{inner_key}"), value);
            }
        }
    }
    fields
}

fn cell_text(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    }
}
