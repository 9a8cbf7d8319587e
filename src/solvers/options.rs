//! A method reads its options here, and thereby declares them for `list` and for the results.

use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};

use serde::Serialize;
use serde_json::Value;

use super::Spec;
use crate::common::{Named, Result, ensure, invalid, suggestion};
use crate::problems::{FrictionModel, ModelFields};

/// One option of a method, with the value that it took.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct OptionHelp {
    pub key: String,
    #[serde(rename = "default")]
    pub value: Value,
    pub help: String,
}

/// The options of one spec. A key that the method does not read is an error.
pub struct Options {
    unread: BTreeMap<String, String>,
    model_fields: ModelFields,
    names_fit: bool,
    model: Option<FrictionModel>,
    pub(super) declared: Vec<OptionHelp>,
    /// One for each value that was not taken as it was given.
    pub(super) notes: Vec<String>,
}

impl Options {
    /// `shared` fills the parts of the model that the spec does not name.
    pub(super) fn new(spec: &Spec, shared: ModelFields) -> Result<Self> {
        let mut unread = spec.values.clone();
        unread.remove("label");
        let facets = |text: String| {
            text.parse().map_err(|_| {
                invalid!("facets={text} is not a count; give 3 or more, or 0 for the cone")
            })
        };
        let named = ModelFields {
            law: unread
                .remove("law")
                .map(|text| text.parse().map_err(|error| invalid!("law: {error}")))
                .transpose()?,
            facets: unread.remove("facets").map(facets).transpose()?,
            fit: unread
                .remove("fit")
                .map(|text| text.parse().map_err(|error| invalid!("fit: {error}")))
                .transpose()?,
        };
        let names_fit = named.fit.is_some();
        Ok(Self {
            unread,
            model_fields: named.or(shared),
            names_fit,
            model: None,
            declared: Vec::new(),
            notes: Vec::new(),
        })
    }

    /// The model that the spec names, with `default` for the parts that it does not. A method that
    /// never calls this has the Coulomb cone as its default.
    pub fn model(&mut self, default: FrictionModel) -> Result<FrictionModel> {
        let model = self.model_fields.over(default)?;
        ensure!(
            !self.names_fit || model.facets().is_some(),
            "fit applies to pyramids only; add facets=K"
        );
        self.model = Some(model);
        Ok(model)
    }

    /// A finite number within `range`.
    pub fn number(
        &mut self,
        key: &str,
        default: f64,
        range: impl RangeBounds<f64>,
        help: &str,
    ) -> Result<f64> {
        let allowed = |value: &f64| value.is_finite() && range.contains(value);
        self.read(key, default, help, |text| {
            text.parse()
                .ok()
                .filter(allowed)
                .ok_or_else(|| format!("give a number{}", describe(&range)))
        })
    }

    /// A whole number of at least 0.
    pub fn count(&mut self, key: &str, default: u64, help: &str) -> Result<u64> {
        self.read(key, default, help, |text| {
            text.parse()
                .map_err(|_| "give a whole number of at least 0".to_owned())
        })
    }

    /// As [`Self::count`], lowered to `most`. The results hold the value that was used, and a note.
    pub(super) fn count_up_to(
        &mut self,
        key: &str,
        default: u64,
        most: u64,
        help: &str,
    ) -> Result<u64> {
        let given = self.count(key, default, help)?;
        if given > most
            && let Some(option) = self.declared.last_mut()
        {
            option.value = most.into();
            self.notes
                .push(format!("{key}={given} was lowered to its limit, {most}"));
        }
        Ok(given.min(most))
    }

    /// Notes in each result that an option was set to no effect. It is no error, since a grid crosses its values.
    pub(super) fn note_no_effect(&mut self, key: &str, needed: &str) {
        self.notes
            .push(format!("{key} has no effect without {needed}"));
    }

    /// `true` or `false`.
    pub fn flag(&mut self, key: &str, default: bool, help: &str) -> Result<bool> {
        self.read(key, default, help, |text| {
            match text.to_lowercase().as_str() {
                "true" | "yes" | "on" | "1" => Ok(true),
                "false" | "no" | "off" | "0" => Ok(false),
                _ => Err("give true or false".to_owned()),
            }
        })
    }

    /// One of `names`, of which the first is the default.
    pub fn choice<'n>(&mut self, key: &str, names: &[&'n str], help: &str) -> Result<&'n str> {
        let help = format!("{help}: {}", names.join(", "));
        self.read(
            key,
            names.first().copied().unwrap_or_default(),
            &help,
            |text| {
                names
                    .iter()
                    .copied()
                    .find(|&name| name == text)
                    .ok_or_else(|| suggestion(text, names))
            },
        )
    }

    /// A variant of an enum, of which the first is the default.
    pub(crate) fn variant<T: Named>(&mut self, key: &str, help: &str) -> Result<T> {
        self.choice(key, T::NAMES, help)?.parse()
    }

    /// Takes every key that is left, as a number or a flag where its text is one.
    pub(super) fn rest(&mut self) -> BTreeMap<String, Value> {
        let typed = |text: String| {
            text.parse()
                .ok()
                .filter(|value: &Value| value.is_number() || value.is_boolean())
                .unwrap_or(text.into())
        };
        let rest: BTreeMap<String, Value> = std::mem::take(&mut self.unread)
            .into_iter()
            .map(|(key, text)| (key, typed(text)))
            .collect();
        self.declared
            .extend(rest.iter().map(|(key, value)| OptionHelp {
                key: key.clone(),
                value: value.clone(),
                help: String::new(),
            }));
        rest
    }

    fn read<T: Copy + Into<Value>>(
        &mut self,
        key: &str,
        default: T,
        help: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T> {
        let given = self.unread.remove(key);
        let parsed = given
            .map(|text| parse(&text).map_err(|fix| invalid!("{key}={text} is not allowed; {fix}")));
        let value = parsed.transpose()?.unwrap_or(default);
        self.declared.push(OptionHelp {
            key: key.to_owned(),
            value: value.into(),
            help: help.to_owned(),
        });
        Ok(value)
    }

    /// The model, once the method has read all that it knows.
    pub(super) fn finish(&mut self) -> Result<FrictionModel> {
        if let Some(key) = self.unread.keys().next() {
            let own = self.declared.iter().map(|option| option.key.as_str());
            let known: Vec<&str> = own.chain(["law", "facets", "fit", "label"]).collect();
            return Err(invalid!(
                "there is no option `{key}`; {}",
                suggestion(key, &known)
            ));
        }
        self.model
            .map_or_else(|| self.model(FrictionModel::COULOMB), Ok)
    }
}

fn describe(range: &impl RangeBounds<f64>) -> String {
    let side = |bound: Bound<&f64>, closed: &str, open: &str| match bound {
        Bound::Included(value) => Some(format!(" {closed} {value}")),
        Bound::Excluded(value) => Some(format!(" {open} {value}")),
        Bound::Unbounded => None,
    };
    let sides = [
        side(range.start_bound(), "of at least", "above"),
        side(range.end_bound(), "at most", "below"),
    ];
    sides.into_iter().flatten().collect::<Vec<_>>().join(" and")
}

/// The numbers above 0.
pub(super) const POSITIVE: (Bound<f64>, Bound<f64>) = (Bound::Excluded(0.0), Bound::Unbounded);
