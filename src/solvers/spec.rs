//! The text `name[:key=value,…]` that picks a solver.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crate::common::text::excerpt;
use crate::common::{Error, Result, ensure, invalid};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spec {
    pub name: String,
    pub values: BTreeMap<String, String>,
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
        ensure!(
            !name.trim().is_empty() && !name.contains([',', '=']),
            "cannot read the solver `{text}`; write name:key=value,key=value as in pgs:omega=0.8,lambda=0.9"
        );
        let mut values = BTreeMap::new();
        for option in options
            .split(',')
            .map(str::trim)
            .filter(|option| !option.is_empty())
        {
            let pair = option
                .split_once('=')
                .map(|(key, value)| (key.trim(), value.trim()));
            let (key, value) = pair.filter(|(key, value)| !key.is_empty() && !value.is_empty()).ok_or_else(|| {
                let hint = if option.parse::<f64>().is_ok() { ", with a point for decimals" } else { "" };
                invalid!("`{option}` in `{text}` is not an option; write key=value between commas{hint}")
            })?;
            ensure!(
                values.insert(key.to_owned(), value.to_owned()).is_none(),
                "`{text}` sets {key} twice; keep one"
            );
        }
        Ok(Self {
            name: name.trim().to_owned(),
            values,
        })
    }
}

/// The spec with its keys sorted.
impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.name)?;
        for (index, (key, value)) in self.values.iter().enumerate() {
            write!(
                formatter,
                "{}{key}={value}",
                if index == 0 { ':' } else { ',' }
            )?;
        }
        Ok(())
    }
}
