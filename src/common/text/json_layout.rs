//! Prints JSON that is short enough to read.

use serde::Serialize;
use serde_json::Value;

use crate::common::{Result, invalid};

/// From this depth on, an object of plain values takes one line. A run in `results.json` has depth
/// 2, so its keys get a line each, but not those of its options or its history's entries.
const DEPTH_OF_ONE_LINE_OBJECTS: usize = 3;

/// JSON with one key to a line, but each list of numbers and each deep, flat object on one line.
pub(crate) fn readable_json(value: &impl Serialize) -> Result<String> {
    let value = serde_json::to_value(value)
        .map_err(|error| invalid!("cannot be written as JSON: {error}"))?;
    let mut text = String::new();
    print(&value, 0, &mut text);
    text.push('\n');
    Ok(text)
}

fn print(value: &Value, depth: usize, out: &mut String) {
    match value {
        Value::Object(fields) if !fits_one_line(value, depth) => {
            out.push('{');
            for (index, (key, field)) in fields.iter().enumerate() {
                begin_item(index, depth, out);
                out.push_str(&Value::from(key.as_str()).to_string());
                out.push_str(": ");
                print(field, depth + 1, out);
            }
            begin_line(depth, out);
            out.push('}');
        }
        Value::Array(items) if !fits_one_line(value, depth) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                begin_item(index, depth, out);
                print(item, depth + 1, out);
            }
            begin_line(depth, out);
            out.push(']');
        }
        _ => out.push_str(&value.to_string()),
    }
}

fn fits_one_line(value: &Value, depth: usize) -> bool {
    let is_nested = |inner: &Value| inner.is_array() || inner.is_object();
    match value {
        Value::Object(fields) if depth < DEPTH_OF_ONE_LINE_OBJECTS => fields.is_empty(),
        Value::Object(fields) => !fields.values().any(is_nested),
        Value::Array(items) => !items.iter().any(is_nested),
        _ => true,
    }
}

/// Starts the line of an item in a list or an object of this depth.
fn begin_item(index: usize, depth: usize, out: &mut String) {
    if index > 0 {
        out.push(',');
    }
    begin_line(depth + 1, out);
}

fn begin_line(indent: usize, out: &mut String) {
    out.push('\n');
    out.extend(std::iter::repeat_n(' ', indent));
}
