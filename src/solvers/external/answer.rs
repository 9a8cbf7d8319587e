//! The `{solution}` file, as the JSON writers of several languages spell it.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::common::text::lenient_json;
use crate::common::{Result, invalid};
use crate::problems::Work;
use crate::problems::formats::table::JsonImpulses;
use crate::solvers::{Status, Stop};

/// The whole file, or an entry of its history.
#[derive(Deserialize)]
pub(super) struct ProgramAnswer {
    pub impulses: JsonImpulses,
    #[serde(default, alias = "iteration", deserialize_with = "whole_number")]
    pub iterations: Option<u64>,
    #[serde(default, deserialize_with = "number")]
    pub seconds: Option<f64>,
    #[serde(default, deserialize_with = "counters")]
    pub work: Option<Work>,
    /// `None` also for a status in the program's own terms.
    #[serde(default, deserialize_with = "known_status")]
    pub status: Option<Status>,
    #[serde(default, deserialize_with = "entries")]
    pub history: Vec<ProgramAnswer>,
}

/// An answer with no impulses, by which a program declines its problem.
#[derive(Deserialize)]
pub(super) struct ProgramRefusal {
    #[serde(deserialize_with = "known_status")]
    status: Option<Status>,
    reason: Option<String>,
}

impl ProgramRefusal {
    /// `None` unless the text is one.
    pub fn stop_in(text: &str) -> Option<Stop> {
        let refusal: Self = serde_json::from_str(text).ok()?;
        let status = refusal.status.filter(|status| status.declined())?;
        let reason = refusal
            .reason
            .as_deref()
            .unwrap_or("the program does not take this problem");
        Some(Stop::new(status, reason))
    }
}

impl ProgramAnswer {
    pub fn parse(text: &str) -> Result<Self> {
        // Python writes these words, which JSON lacks.
        let text = text
            .replace("-Infinity", "null")
            .replace("Infinity", "null")
            .replace("NaN", "null");
        lenient_json(&text, |text| {
            serde_json::from_str(text).map_err(|error| invalid!("{error}"))
        })
    }
}

/// A list or `null`. MATLAB writes a list of one as the entry on its own, and Lua an empty list as
/// `{}`.
fn entries<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<ProgramAnswer>, D::Error> {
    let list = match Value::deserialize(source)? {
        Value::Null => return Ok(Vec::new()),
        Value::Object(keys) if keys.is_empty() => return Ok(Vec::new()),
        entry @ Value::Object(_) => Value::Array(vec![entry]),
        list => list,
    };
    serde_json::from_value(list).map_err(D::Error::custom)
}

/// A value, also in a list of one, which is how R writes it.
fn scalar<'de, D: Deserializer<'de>>(source: D) -> Result<Value, D::Error> {
    match Value::deserialize(source)? {
        Value::Array(mut list) if list.len() == 1 => Ok(list.remove(0)),
        value => Ok(value),
    }
}

fn number<'de, D: Deserializer<'de>>(source: D) -> Result<Option<f64>, D::Error> {
    let value = scalar(source)?;
    serde_json::from_value(value).map_err(D::Error::custom)
}

/// A count, also as `12.0`, which is how MATLAB and NumPy often write one.
fn whole_number<'de, D: Deserializer<'de>>(source: D) -> Result<Option<u64>, D::Error> {
    let Some(count) = number(source)? else {
        return Ok(None);
    };
    if count < 0.0 || count.fract() != 0.0 {
        let message = format!("the count {count} is not a whole number of at least 0");
        return Err(D::Error::custom(message));
    }
    Ok(Some(count as u64))
}

/// An object of counts. R and MATLAB write an empty one as `[]`.
fn counters<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Work>, D::Error> {
    let counts = match Value::deserialize(source)? {
        Value::Object(counts) => counts,
        Value::Null => return Ok(None),
        Value::Array(list) if list.is_empty() => return Ok(None),
        _ => {
            let message = r#""work" must be an object of counts, such as {"products": 12}"#;
            return Err(D::Error::custom(message));
        }
    };
    let mut work = Work::default();
    for (name, value) in counts {
        let count = whole_number(value)
            .map_err(|error| D::Error::custom(format!("work.{name}: {error}")))?;
        if let Some(count) = count {
            work.add(&name, count).map_err(D::Error::custom)?;
        }
    }
    Ok(Some(work))
}

fn known_status<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Status>, D::Error> {
    match scalar(source)? {
        Value::String(name) => Ok(name.parse().ok()),
        _ => Ok(None),
    }
}
