//! `runs.csv`: one line for each run, with every key of its record that holds a single value.

use serde_json::{Map, Value};

use crate::charts::plot::csv_bytes;
use crate::common::Result;
use crate::harness::results::Record;

/// The keys of a run that hold several values, or that only the gate uses.
const NOT_COLUMNS: [&str; 9] = [
    "options",
    "work",
    "fingerprint",
    "notes",
    "device",
    "process",
    "natural_pass",
    "problem_warnings",
    "equals_version_1",
];
/// These follow the columns of format version 1, whose places scripts may rely on.
const LAST_COLUMNS: [&str; 3] = ["natural", "cross_check", "measure_version"];

pub(super) fn runs_csv(records: &[Record]) -> Result<Vec<u8>> {
    let header = records
        .first()
        .map(|first| columns(first).keys().cloned().collect());
    let lines = records
        .iter()
        .map(|record| columns(record).values().map(cell_text).collect());
    csv_bytes(header.into_iter().chain(lines))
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
    fields.insert("label".to_owned(), record.run.shown_label().into());
    fields
}

fn cell_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
