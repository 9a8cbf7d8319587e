//! The kinds of value that a suite's keys take.

use crate::common::Result;
use crate::common::document::{Node, Value};

/// A whole number of at least `least`.
pub(super) fn count(node: &Node, least: u64) -> Result<u64> {
    match node.value {
        Value::Number(value) if value >= least as f64 && value.fract() == 0.0 => Ok(value as u64),
        _ => Err(node.error(format!("expected a whole number of at least {least}"))),
    }
}

/// As [`count`], where any number beyond a `u32` is as good as the largest.
pub(super) fn small_count(node: &Node, least: u64) -> Result<u32> {
    Ok(u32::try_from(count(node, least)?).unwrap_or(u32::MAX))
}

pub(super) fn number(node: &Node) -> Result<f64> {
    match node.value {
        Value::Number(value) => Ok(value),
        _ => Err(node.error("expected a number")),
    }
}

/// A value as a spec or `--set` would write it.
pub(super) fn word(node: &Node) -> Result<String> {
    match &node.value {
        Value::Number(value) => Ok(value.to_string()),
        Value::Flag(flag) => Ok(flag.to_string()),
        Value::Text(text) => Ok(text.clone()),
        Value::List(items) => Ok(format!("[{}]", words(items)?.join(","))),
        Value::Table(_) => Err(node.error("expected a number or a word")),
    }
}

pub(super) fn words(nodes: &[Node]) -> Result<Vec<String>> {
    nodes.iter().map(word).collect()
}

/// The value of a key that may be missing.
pub(super) fn optional<T>(
    table: &Node,
    key: &str,
    read: impl FnOnce(&Node) -> Result<T>,
) -> Result<Option<T>> {
    match table.get(key) {
        Some(node) => Ok(Some(read(node)?)),
        None => Ok(None),
    }
}

/// The entries of a table that may be missing.
pub(super) fn entries_of<'a>(table: &'a Node, key: &str) -> &'a [Node] {
    table.get(key).map(Node::entries).unwrap_or_default()
}

pub(super) fn is_table(node: &Node) -> bool {
    matches!(node.value, Value::Table(_))
}
