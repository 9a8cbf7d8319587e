//! A command's keywords, which are the command line's flags.

use std::path::PathBuf;
use std::str::FromStr;

use conebench::{Limits, ModelFields};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// Reads each keyword as its type. One that is missing or `None` gives `None`.
#[derive(FromPyObject)]
pub(crate) struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> Keywords<'py> {
    /// `wanted` says in words what the type is.
    fn read<T>(
        &self,
        key: &str,
        wanted: &str,
        convert: impl FnOnce(&Bound<'py, PyAny>) -> Option<T>,
    ) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(key)?.filter(|value| !value.is_none()) else {
            return Ok(None);
        };
        match convert(&value) {
            Some(converted) => Ok(Some(converted)),
            None => Err(PyValueError::new_err(format!(
                "{key}={value:?} is not allowed; give {wanted}"
            ))),
        }
    }

    pub fn real(&self, key: &str) -> PyResult<Option<f64>> {
        self.read(key, "a number such as 0.5 or 1e-6", |value| {
            value.extract().ok()
        })
    }

    pub fn count<T: TryFrom<u64>>(&self, key: &str) -> PyResult<Option<T>> {
        self.read(key, "a whole number of at least 0", whole_number)
    }

    /// A list of counts, or one.
    pub fn counts<T: TryFrom<u64>>(&self, key: &str) -> PyResult<Option<Vec<T>>> {
        self.read(key, "a list of whole numbers", |value| {
            let Ok(items) = value.try_iter() else {
                return Some(vec![whole_number(value)?]);
            };
            items.map(|item| whole_number(&item.ok()?)).collect()
        })
    }

    /// False if it is missing.
    pub fn flag(&self, key: &str) -> PyResult<bool> {
        let flag = self.read(key, "True or False", |value| value.extract().ok())?;
        Ok(flag.unwrap_or(false))
    }

    pub fn path(&self, key: &str) -> PyResult<Option<PathBuf>> {
        self.read(key, "a path", |value| value.extract().ok())
    }

    /// The value as `str` writes it.
    pub fn text(&self, key: &str) -> PyResult<Option<String>> {
        self.read(key, "text", |value| value.str().ok()?.extract().ok())
    }

    /// One of the library's names, such as a law.
    pub fn named<T: FromStr<Err = conebench::Error>>(&self, key: &str) -> PyResult<Option<T>> {
        self.text(key)?.map(|text| parsed(key, &text)).transpose()
    }

    /// A list of such names, or one.
    pub fn all_named<T: FromStr<Err = conebench::Error>>(&self, key: &str) -> PyResult<Vec<T>> {
        self.texts(key)?
            .iter()
            .map(|text| parsed(key, text))
            .collect()
    }

    /// A list of texts, or one. It is empty if the keyword is missing.
    pub fn texts(&self, key: &str) -> PyResult<Vec<String>> {
        let texts = self.read(key, "a text or a list of them", |value| {
            match value.extract() {
                Ok(text) => Some(vec![text]),
                Err(_) => value
                    .try_iter()
                    .ok()?
                    .map(|item| item.ok()?.extract().ok())
                    .collect(),
            }
        })?;
        Ok(texts.unwrap_or_default())
    }

    /// The items of a dict of texts, in their order.
    pub fn text_pairs(&self, key: &str) -> PyResult<Vec<(String, String)>> {
        let pairs = self.read(key, "a dict of texts", |value| {
            value.cast::<PyDict>().ok()?.items().extract().ok()
        })?;
        Ok(pairs.unwrap_or_default())
    }

    /// The two ends of a range, of which either may be open.
    pub fn ends(&self, key: &str) -> PyResult<Option<[Option<f64>; 2]>> {
        self.read(key, "(low, high), with None for an open end", |value| {
            value.extract().ok()
        })
    }

    /// Every keyword that was given.
    pub fn keys(&self) -> PyResult<Vec<String>> {
        self.0.keys().extract()
    }

    pub fn limits(&self) -> PyResult<Limits> {
        let mut limits = Limits::default();
        limits.tolerance = self.real("tol")?;
        limits.measure = self.named("measure")?;
        limits.max_iterations = self.count("max_iter")?;
        limits.time_limit = self.real("time_limit")?;
        limits.threads = self.count("threads")?;
        limits.device = self.text("device")?;
        Ok(limits)
    }

    pub fn model(&self) -> PyResult<ModelFields> {
        let mut model = ModelFields::default();
        model.law = self.named("law")?;
        model.facets = self.count("facets")?;
        model.fit = self.named("fit")?;
        Ok(model)
    }
}

fn parsed<T: FromStr<Err = conebench::Error>>(key: &str, text: &str) -> PyResult<T> {
    text.parse()
        .map_err(|error| PyValueError::new_err(format!("{key}: {error}")))
}

/// Also written as 1e6.
fn whole_number<T: TryFrom<u64>>(value: &Bound<'_, PyAny>) -> Option<T> {
    if let Ok(whole) = value.extract::<u64>() {
        return whole.try_into().ok();
    }
    let real: f64 = value.extract().ok()?;
    let whole = real as u64;
    let is_exact = whole as f64 == real;
    whole.try_into().ok().filter(|_| is_exact)
}
