//! A TOML document whose every value knows its line, so that any complaint can name it.

use std::fmt::Display;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::text::excerpt;
use super::{Error, Named, Result, invalid, suggestion};
use crate::common::spelling::forgiving;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// Empty for the root. The items of a list take their list's.
    pub key: String,
    /// Counted from 1; `None` for a value from the command line.
    line: Option<usize>,
    pub value: Value,
}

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
    pub fn parse(text: &str) -> Result<Self> {
        forgiving(text, Self::parse_strictly)
    }

    fn parse_strictly(text: &str) -> Result<Self> {
        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line_of = |offset: usize| breaks.partition_point(|&at| at < offset) + 1;
        let table = DeTable::parse(text).map_err(|error| {
            let place = error.span().map_or(String::new(), |span| {
                format!("line {}: ", line_of(span.start))
            });
            invalid!("{place}not valid TOML: {}", error.message())
        })?;
        Ok(Self::converted(
            "",
            0,
            &DeValue::Table(table.into_inner()),
            &line_of,
        ))
    }

    fn converted(
        key: &str,
        offset: usize,
        value: &DeValue<'_>,
        line_of: &dyn Fn(usize) -> usize,
    ) -> Self {
        let item = |item: &Spanned<DeValue<'_>>| {
            Self::converted(key, item.span().start, item.get_ref(), line_of)
        };
        let value = match value {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Integer(number) => Value::Number(
                i128::from_str_radix(number.as_str(), number.radix())
                    .map_or(f64::NAN, |whole| whole as f64),
            ),
            DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Datetime(date) => Value::Text(date.to_string()),
            DeValue::Array(items) => Value::List(items.iter().map(item).collect()),
            DeValue::Table(table) => {
                let mut entries: Vec<_> = table.iter().collect();
                entries.sort_by_key(|(key, _)| key.span().start);
                let nodes = entries.into_iter().map(|(key, value)| {
                    Self::converted(key.get_ref(), key.span().start, value.get_ref(), line_of)
                });
                Value::Table(nodes.collect())
            }
        };
        Self {
            key: key.to_owned(),
            line: Some(line_of(offset)),
            value,
        }
    }

    /// A value as the command line gives it: TOML, or else bare text.
    pub fn from_argument(key: &str, text: &str) -> Self {
        fn unplaced(node: &mut Node, key: &str) {
            node.line = None;
            key.clone_into(&mut node.key);
            if let Value::List(items) = &mut node.value {
                items.iter_mut().for_each(|item| unplaced(item, key));
            }
        }
        let parsed = Self::parse(&format!("value = {text}"))
            .ok()
            .and_then(|root| root.get("value").cloned());
        let mut node = parsed.unwrap_or(Self {
            key: String::new(),
            line: None,
            value: Value::Text(text.to_owned()),
        });
        unplaced(&mut node, key);
        node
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
        if let Value::Table(entries) = &self.value {
            entries
        } else {
            &[]
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| entry.key == key)
    }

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
        match entries
            .iter()
            .find(|entry| !known.contains(&entry.key.as_str()))
        {
            Some(unknown) => {
                Err(unknown.error(format!("unknown key; {}", suggestion(&unknown.key, known))))
            }
            None => Ok(()),
        }
    }

    /// Fails if the document's `version` is above `newest`.
    pub fn check_version(&self, newest: u32) -> Result<()> {
        match self.get("version") {
            Some(node) if !matches!(node.value, Value::Number(version) if (1.0..=f64::from(newest)).contains(&version)) => {
                Err(node.error(format!(
                    "expected a number up to {newest}; for a newer format, upgrade conebench"
                )))
            }
            _ => Ok(()),
        }
    }

    /// The items of a list. Any other value counts as a list of one.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value {
            items
        } else {
            std::slice::from_ref(self)
        }
    }

    /// The items under a key; none if it is missing.
    pub fn items_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Self::items)
    }

    pub fn text(&self) -> Result<&str> {
        if let Value::Text(text) = &self.value {
            Ok(text)
        } else {
            Err(self.error("expected text in quotes"))
        }
    }

    pub fn flag(&self) -> Result<bool> {
        if let Value::Flag(flag) = self.value {
            Ok(flag)
        } else {
            Err(self.error("expected true or false"))
        }
    }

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
        self.get(key).map_or(Ok(default), read)
    }
}
