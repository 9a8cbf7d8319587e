//! Changes to a problem, written `NAME;KEY=VALUE;…`, and grids of them.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde_json::Value;

use crate::common::{Error, Result, ensure, invalid};

/// Comes before each change in a problem's name.
pub(crate) const CHANGE_SEPARATOR: char = ';';

/// A grid with more points than this is taken for a mistake.
pub(crate) const MOST_GRID_POINTS: usize = 10_000;

/// The values that tell a run from its neighbours in a study, by their keys.
pub type Parameters = BTreeMap<String, Value>;

#[derive(Clone, Debug)]
pub(crate) struct ProblemChange {
    pub key: String,
    pub value: String,
    /// Whether runs hold it among their [`Parameters`]. A suite's `set` does not vary, so it is
    /// not.
    pub is_parameter: bool,
}

impl ProblemChange {
    pub fn parameter(key: &str, value: &str) -> Self {
        Self {
            key: key.trim().to_owned(),
            value: value.trim().to_owned(),
            is_parameter: true,
        }
    }

    /// From `KEY=VALUE;…`.
    pub fn parse_all(text: &str) -> Result<Vec<Self>> {
        let mut changes = Vec::new();
        for part in text.split(CHANGE_SEPARATOR) {
            let Some((key, value)) = part.split_once('=') else {
                return Err(invalid!("`{part}` is no change; write ;KEY=VALUE"));
            };
            changes.push(Self::parameter(key, value));
        }
        Ok(changes)
    }

    /// The value, which must be a finite number.
    pub fn number(&self) -> Result<f64> {
        let Self { key, value, .. } = self;
        finite_number(value).ok_or_else(|| invalid!("{key}={value} is not allowed; give a number"))
    }
}

impl std::fmt::Display for ProblemChange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}={}", self.key, self.value)
    }
}

/// The name of a problem with these changes.
pub(crate) fn changed_name(name: &str, changes: &[ProblemChange]) -> String {
    let mut changed = name.to_owned();
    for change in changes {
        changed += &format!("{CHANGE_SEPARATOR}{change}");
    }
    changed
}

pub(crate) fn parameters_of(changes: &[ProblemChange]) -> Parameters {
    let mut parameters = Parameters::new();
    for change in changes.iter().filter(|change| change.is_parameter) {
        parameters.insert(change.key.clone(), parameter_value(&change.value));
    }
    parameters
}

/// A number or a flag where the text is one, and otherwise the text.
pub(crate) fn parameter_value(text: &str) -> Value {
    if let Ok(whole) = text.parse::<i64>() {
        return whole.into();
    }
    if let Ok(flag) = text.parse::<bool>() {
        return flag.into();
    }
    finite_number(text).map_or_else(|| text.into(), Value::from)
}

fn finite_number(text: &str) -> Option<f64> {
    text.parse::<f64>().ok().filter(|number| number.is_finite())
}

/// A parameter and the values that it takes in turn. It parses from `KEY=VALUE,VALUE,…`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GridAxis {
    /// A parameter of a scene or a family, or `mu` for any other problem.
    pub key: String,
    /// Each as `--set` would take it.
    pub values: Vec<String>,
}

impl GridAxis {
    /// The axis of these values.
    pub fn new(key: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        Self {
            key: key.to_owned(),
            values: values.into_iter().map(|value| value.to_string()).collect(),
        }
    }
}

impl FromStr for GridAxis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('=') {
            Some((key, values)) => Ok(Self::new(key, values.split(','))),
            None => Err(invalid!("write KEY=VALUE,VALUE,… as in bodies=50,100,200")),
        }
    }
}

/// Every combination of the axes' values. The last axis changes fastest.
pub(crate) fn grid_points(axes: &[GridAxis]) -> Result<Vec<Vec<ProblemChange>>> {
    let mut points = vec![Vec::new()];
    for (index, GridAxis { key, values }) in axes.iter().enumerate() {
        ensure!(
            axes[..index].iter().all(|earlier| earlier.key != *key),
            "the grid has {key} twice; list its values once"
        );
        ensure!(
            (1..=MOST_GRID_POINTS).contains(&(points.len() * values.len())),
            "a grid needs 1 to {MOST_GRID_POINTS} points"
        );
        for value in values {
            ensure!(
                !value.trim().is_empty() && !value.contains(CHANGE_SEPARATOR),
                "`{value}` cannot be a value of {key}"
            );
        }
        let mut extended = Vec::new();
        for point in &points {
            for value in values {
                extended.push([&point[..], &[ProblemChange::parameter(key, value)]].concat());
            }
        }
        points = extended;
    }
    Ok(points)
}
