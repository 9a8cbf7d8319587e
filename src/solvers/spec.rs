//! The text `name[:key=value,…]` that picks a solver.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crate::common::text::excerpt;
use crate::common::{Error, Result, ensure, invalid};

/// A method's name and its options, whose values are still text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spec {
    pub name: String,
    pub values: BTreeMap<String, String>,
}

impl Spec {
    /// The value of `label`, or else the spec with its keys sorted.
    pub(super) fn label(&self) -> String {
        match self.values.get("label") {
            Some(label) => label.clone(),
            None => self.to_string(),
        }
    }
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        ensure!(
            !text.contains(char::is_control),
            "the solver `{}` has a control character; remove it",
            excerpt(text)
        );
        let (name, options) = text.split_once(':').unwrap_or((text, ""));
        let name = name.trim();
        ensure!(
            !name.is_empty() && !name.contains([',', '=']),
            "cannot read the solver `{text}`; write name:key=value,key=value as in \
             pgs:omega=0.8,lambda=0.9"
        );
        let mut values = BTreeMap::new();
        for option in options.split(',').map(str::trim) {
            if option.is_empty() {
                continue;
            }
            let Some((key, value)) = key_and_value(option) else {
                return Err(not_an_option(option, text));
            };
            let earlier_value = values.insert(key.to_owned(), value.to_owned());
            ensure!(
                earlier_value.is_none(),
                "`{text}` sets {key} twice; keep one"
            );
        }
        Ok(Self {
            name: name.to_owned(),
            values,
        })
    }
}

/// The two sides of `key=value`, unless one is empty.
fn key_and_value(option: &str) -> Option<(&str, &str)> {
    let (key, value) = option.split_once('=')?;
    let key = key.trim();
    let value = value.trim();
    if key.is_empty() || value.is_empty() {
        return None;
    }
    Some((key, value))
}

fn not_an_option(option: &str, spec: &str) -> Error {
    // A decimal comma, as in omega=0,8, leaves a number on its own.
    let hint = if option.parse::<f64>().is_ok() {
        ", with a point for decimals"
    } else {
        ""
    };
    invalid!("`{option}` in `{spec}` is not an option; write key=value between commas{hint}")
}

/// The spec with its keys sorted.
impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.name)?;
        let mut separator = ':';
        for (key, value) in &self.values {
            write!(formatter, "{separator}{key}={value}")?;
            separator = ',';
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_sorted_and_spaces_dropped() {
        let spec: Spec = " pgs : omega = 0.8 ,, lambda=0.9,".parse().unwrap();
        assert_eq!(spec.to_string(), "pgs:lambda=0.9,omega=0.8");
        assert_eq!(spec.label(), spec.to_string());
        assert_eq!(spec.to_string().parse::<Spec>().unwrap(), spec);
    }

    #[test]
    fn a_label_may_hold_a_colon_and_an_equals_sign() {
        let spec: Spec = "pgs:label=tuned: ω=1.4".parse().unwrap();
        assert_eq!(spec.label(), "tuned: ω=1.4");
    }

    #[test]
    fn each_slip_is_refused_with_its_fix() {
        for (text, fix) in [
            ("", "write name:key=value"),
            ("pgs,omega=1", "write name:key=value"),
            ("pgs:omega", "write key=value between commas"),
            ("pgs:omega=", "write key=value between commas"),
            ("pgs:omega=0,8", "with a point for decimals"),
            ("pgs:omega=1,omega=2", "sets omega twice"),
            ("pgs\n", "control character"),
        ] {
            let message = text.parse::<Spec>().unwrap_err().to_string();
            assert!(message.contains(fix), "{text}: {message}");
        }
    }
}
