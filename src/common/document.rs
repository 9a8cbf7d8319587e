//! A TOML document whose every value knows its line, so that any complaint can name it.

use std::fmt::Display;

use toml::de::{DeTable, DeValue};

use super::text::{excerpt, lenient_toml};
use super::{Error, Named, Result, invalid, suggestion};

/// A value of a scene or a suite, with its key and where it was written.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// Empty for the root. The items of a list take their list's.
    pub key: String,
    /// Counted from 1; `None` for a value from the command line.
    line: Option<usize>,
    pub value: Value,
}

/// TOML's values, with integers as numbers and dates as text.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Number(f64),
    Text(String),
    Flag(bool),
    List(Vec<Node>),
    /// In the order of the file.
    Table(Vec<Node>),
}

impl Node {
    /// The root table of a document.
    pub fn parse(text: &str) -> Result<Self> {
        lenient_toml(text, |root, text| {
            NodeBuilder::new(text).node("", 0, &DeValue::Table(root))
        })
    }

    /// A value as the command line gives it: TOML, or else bare text.
    pub fn from_argument(key: &str, text: &str) -> Self {
        let mut node = Self {
            key: String::new(),
            line: None,
            value: Value::Text(text.to_owned()),
        };
        if let Ok(root) = Self::parse(&format!("value = {text}"))
            && let Some(parsed) = root.get("value")
        {
            node = parsed.clone();
        }
        node.mark_as_argument(key);
        node
    }

    /// Makes errors about this value, and about its items, name `--set key` in place of a line.
    fn mark_as_argument(&mut self, key: &str) {
        self.line = None;
        self.key = key.to_owned();
        if let Value::List(items) = &mut self.value {
            for item in items {
                item.mark_as_argument(key);
            }
        }
    }

    /// An error that names this value's key and line.
    pub fn error(&self, problem: impl Display) -> Error {
        let key = excerpt(&self.key);
        match self.line {
            None => invalid!("--set {key}: {problem}"),
            Some(_) if key.is_empty() => invalid!("{problem}"),
            Some(line) => invalid!("line {line}: {key}: {problem}"),
        }
    }

    /// The entries of a table; none for any other value.
    pub fn entries(&self) -> &[Node] {
        match &self.value {
            Value::Table(entries) => entries,
            _ => &[],
        }
    }

    /// The entry with this key, if this is a table that has one.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    /// The entry with this key, or an error that asks for it.
    pub fn require(&self, key: &str) -> Result<&Node> {
        self.get(key)
            .ok_or_else(|| self.error(format!("`{key}` is missing; add it")))
    }

    /// Adds an entry to a table, or replaces the one with its key.
    pub fn set(&mut self, node: Node) {
        self.remove(&node.key);
        if let Value::Table(entries) = &mut self.value {
            entries.push(node);
        }
    }

    /// Takes the entry with this key out of a table, if it has one.
    pub fn remove(&mut self, key: &str) {
        if let Value::Table(entries) = &mut self.value {
            entries.retain(|entry| entry.key != key);
        }
    }

    /// Fails unless this is a table with no other keys than these.
    pub fn check_keys(&self, known: &[&str]) -> Result<()> {
        let Value::Table(entries) = &self.value else {
            return Err(self.error("expected a table of key = value"));
        };
        for entry in entries {
            if !known.contains(&entry.key.as_str()) {
                let fix = suggestion(&entry.key, known);
                return Err(entry.error(format!("unknown key; {fix}")));
            }
        }
        Ok(())
    }

    /// Fails if the document's `version` is above `newest`.
    pub fn check_version(&self, newest: u32) -> Result<()> {
        let Some(node) = self.get("version") else {
            return Ok(());
        };
        let known = 1.0..=f64::from(newest);
        match node.value {
            Value::Number(version) if known.contains(&version) => Ok(()),
            _ => Err(node.error(format!(
                "expected a number up to {newest}; for a newer format, upgrade conebench"
            ))),
        }
    }

    /// The items of a list. Any other value counts as a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// The items under a key; none if it is missing.
    pub fn items_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Self::items)
    }

    /// The value, which must be text.
    pub fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.error("expected text in quotes")),
        }
    }

    /// The value, which must be `true` or `false`.
    pub fn flag(&self) -> Result<bool> {
        match self.value {
            Value::Flag(flag) => Ok(flag),
            _ => Err(self.error("expected true or false")),
        }
    }

    /// The value, which must be the name of one of `T`'s variants.
    pub fn variant<T: Named>(&self) -> Result<T> {
        self.text()?.parse().map_err(|error| self.error(error))
    }

    /// The entry with this key as `read` takes it, or else the default.
    pub fn read_or<T>(
        &self,
        key: &str,
        default: T,
        read: impl FnOnce(&Node) -> Result<T>,
    ) -> Result<T> {
        match self.get(key) {
            Some(entry) => read(entry),
            None => Ok(default),
        }
    }
}

/// Turns the parser's values, which know their offsets in the text, into nodes.
struct NodeBuilder {
    /// The offset of each line's end, so that a line is found by bisection.
    line_ends: Vec<usize>,
}

impl NodeBuilder {
    fn new(text: &str) -> Self {
        Self {
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
        }
    }

    fn node(&self, key: &str, offset: usize, value: &DeValue<'_>) -> Node {
        let earlier_lines = self.line_ends.partition_point(|&end| end < offset);
        Node {
            key: key.to_owned(),
            line: Some(earlier_lines + 1),
            value: self.value(key, value),
        }
    }

    fn value(&self, key: &str, value: &DeValue<'_>) -> Value {
        match value {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Integer(number) => {
                let whole = i128::from_str_radix(number.as_str(), number.radix());
                Value::Number(whole.map_or(f64::NAN, |whole| whole as f64))
            }
            DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Datetime(date) => Value::Text(date.to_string()),
            DeValue::Array(items) => {
                let nodes = items
                    .iter()
                    .map(|item| self.node(key, item.span().start, item.get_ref()));
                Value::List(nodes.collect())
            }
            DeValue::Table(table) => Value::Table(self.entries(table)),
        }
    }

    /// In the order of the file.
    fn entries(&self, table: &DeTable<'_>) -> Vec<Node> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        entries
            .into_iter()
            .map(|(key, value)| self.node(key.get_ref(), key.span().start, value.get_ref()))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fortran_exponents_are_respelled_in_numbers_and_nowhere_else() {
        let spellings = [
            "1.0D3", "1d3", "+1D+03", "1000.d0", ".1D4", "10000d-1", "01.D3", "0.1d+004",
        ];
        for word in spellings {
            let text = format!(
                "a = {word} # \"\n1d3 = 'é 1d3 '\nb = [{word},{word}]\nc = {{ d = {word}}}\n\
                 e = {word}"
            );
            let root = Node::parse(&text).unwrap();
            let mut numbers = vec![root.require("a").unwrap(), root.require("e").unwrap()];
            numbers.extend(root.items_of("b"));
            numbers.extend(root.require("c").unwrap().entries());
            assert_eq!(numbers.len(), 5, "{word}");
            for number in numbers {
                assert!(matches!(number.value, Value::Number(1e3)), "{word}");
            }
            assert_eq!(root.require("1d3").unwrap().text().unwrap(), "é 1d3 ");
        }
    }

    #[test]
    fn the_hint_names_the_decimal_comma_on_the_line_that_failed() {
        let error = Node::parse("size = [1,2]\nshape = { radius = 0,25 }").unwrap_err();
        assert!(error.to_string().contains("`0,25` on line 2"), "{error}");
    }
}
