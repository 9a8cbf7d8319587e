//! A method reads its options here, and thereby declares them for `list` and for the results.

use std::collections::BTreeMap;
use std::ops::{Bound, RangeBounds};

use serde_json::Value;

use super::Spec;
use crate::common::{Named, Result, ensure, invalid, suggestion};
use crate::problems::{FrictionModel, ModelFields};

/// The numbers above 0.
pub(super) const POSITIVE: (Bound<f64>, Bound<f64>) = (Bound::Excluded(0.0), Bound::Unbounded);

/// The keys that every method takes.
const COMMON_KEYS: [&str; 4] = ["law", "facets", "fit", "label"];

/// One option of a method, with the value that it took.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OptionHelp {
    pub key: String,
    pub value: Value,
    pub help: String,
}

/// The options of one spec. A key that the method does not read is an error.
pub struct Options {
    /// The spec's values that the method has yet to ask for.
    unread: BTreeMap<String, String>,
    /// The parts of the model that the spec or the shared flags name.
    model_fields: ModelFields,
    /// Whether the spec itself names a fit. A shared one may go unused.
    spec_names_fit: bool,
    /// `None` until the method has stated its default.
    model: Option<FrictionModel>,
    /// What the method has asked for, in its order.
    pub(super) declared: Vec<OptionHelp>,
    /// One for each value that was not taken as it was given.
    pub(super) notes: Vec<String>,
}

impl Options {
    /// `shared` fills the parts of the model that the spec does not name.
    pub(super) fn new(spec: &Spec, shared: ModelFields) -> Result<Self> {
        let named = model_fields_of(spec)?;
        let mut unread = spec.values.clone();
        for key in COMMON_KEYS {
            unread.remove(key);
        }
        Ok(Self {
            unread,
            model_fields: named.or(shared),
            spec_names_fit: named.fit.is_some(),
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
            !self.spec_names_fit || model.facets().is_some(),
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
        self.read(key, default, help, |text| match text.parse::<f64>() {
            Ok(value) if value.is_finite() && range.contains(&value) => Ok(value),
            _ => Err(format!("give a number{}", in_words(&range))),
        })
    }

    /// A whole number of at least 0.
    pub fn count(&mut self, key: &str, default: u64, help: &str) -> Result<u64> {
        self.read(key, default, help, |text| {
            text.parse()
                .map_err(|_| "give a whole number of at least 0".to_owned())
        })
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
        let default = names.first().copied().unwrap_or_default();
        let help = format!("{help}: {}", names.join(", "));
        self.read(key, default, &help, |text| {
            match names.iter().find(|&&name| name == text) {
                Some(&name) => Ok(name),
                None => Err(suggestion(text, names)),
            }
        })
    }

    /// The spec's text as it is, for a method that reads it itself. Results hold it as a number or
    /// a flag where it is one.
    pub fn text(&mut self, key: &str, default: &str, help: &str) -> String {
        let text = self.unread.remove(key);
        let text = text.unwrap_or_else(|| default.to_owned());
        self.declare(key, typed_value(&text), help);
        text
    }

    /// The spec's keys that have not been read yet, without those that every method takes.
    pub fn unread_keys(&self) -> Vec<String> {
        self.unread.keys().cloned().collect()
    }

    /// A variant of an enum, of which the first is the default.
    pub(crate) fn variant<T: Named>(&mut self, key: &str, help: &str) -> Result<T> {
        self.choice(key, T::NAMES, help)?.parse()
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
        if given <= most {
            return Ok(given);
        }
        if let Some(just_declared) = self.declared.last_mut() {
            just_declared.value = most.into();
        }
        let note = format!("{key}={given} was lowered to its limit, {most}");
        self.notes.push(note);
        Ok(most)
    }

    /// Notes in each result that an option was set to no effect. It is no error, since a grid
    /// crosses its values.
    pub(super) fn note_no_effect(&mut self, key: &str, needed: &str) {
        let note = format!("{key} has no effect without {needed}");
        self.notes.push(note);
    }

    /// Takes every key that is left, as a number or a flag where its text is one.
    pub(super) fn rest(&mut self) -> BTreeMap<String, Value> {
        let mut rest = BTreeMap::new();
        for (key, text) in std::mem::take(&mut self.unread) {
            let value = typed_value(&text);
            self.declare(&key, value.clone(), "");
            rest.insert(key, value);
        }
        rest
    }

    /// The model, once the method has read all that it knows. Fails if a key is left.
    pub(super) fn finish(&mut self) -> Result<FrictionModel> {
        if let Some(key) = self.unread.keys().next() {
            let own_keys = self.declared.iter().map(|option| option.key.as_str());
            let known: Vec<&str> = own_keys.chain(COMMON_KEYS).collect();
            let fix = suggestion(key, &known);
            return Err(invalid!("there is no option `{key}`; {fix}"));
        }
        match self.model {
            Some(model) => Ok(model),
            None => self.model(FrictionModel::COULOMB),
        }
    }

    /// The spec's value for `key`, or else the default. The error of `parse` says what to give.
    fn read<T: Copy + Into<Value>>(
        &mut self,
        key: &str,
        default: T,
        help: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T> {
        let value = match self.unread.remove(key) {
            Some(text) => {
                parse(&text).map_err(|fix| invalid!("{key}={text} is not allowed; {fix}"))?
            }
            None => default,
        };
        self.declare(key, value.into(), help);
        Ok(value)
    }

    fn declare(&mut self, key: &str, value: Value, help: &str) {
        self.declared.push(OptionHelp {
            key: key.to_owned(),
            value,
            help: help.to_owned(),
        });
    }
}

/// A number or a flag where the text is one, and otherwise the text.
fn typed_value(text: &str) -> Value {
    match text.parse() {
        Ok(typed @ (Value::Number(_) | Value::Bool(_))) => typed,
        _ => Value::String(text.to_owned()),
    }
}

/// The parts of the friction model that a spec names.
fn model_fields_of(spec: &Spec) -> Result<ModelFields> {
    let mut fields = ModelFields::default();
    if let Some(text) = spec.values.get("law") {
        let law = text.parse().map_err(|error| invalid!("law: {error}"))?;
        fields.law = Some(law);
    }
    if let Some(text) = spec.values.get("facets") {
        let facets = text.parse().map_err(|_| {
            invalid!("facets={text} is not a count; give 3 or more, or 0 for the cone")
        })?;
        fields.facets = Some(facets);
    }
    if let Some(text) = spec.values.get("fit") {
        let fit = text.parse().map_err(|error| invalid!("fit: {error}"))?;
        fields.fit = Some(fit);
    }
    Ok(fields)
}

/// What follows "a number" to describe a range, such as " above 0 and at most 1".
fn in_words(range: &impl RangeBounds<f64>) -> String {
    let mut sides = Vec::new();
    match range.start_bound() {
        Bound::Included(low) => sides.push(format!(" of at least {low}")),
        Bound::Excluded(low) => sides.push(format!(" above {low}")),
        Bound::Unbounded => {}
    }
    match range.end_bound() {
        Bound::Included(high) => sides.push(format!(" at most {high}")),
        Bound::Excluded(high) => sides.push(format!(" below {high}")),
        Bound::Unbounded => {}
    }
    sides.join(" and")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::problems::{Fit, Law};

    fn options_of(spec: &str) -> Options {
        Options::new(&spec.parse().unwrap(), ModelFields::default()).unwrap()
    }

    #[test]
    fn every_option_is_declared_with_the_value_that_it_took() {
        let mut options = options_of("m:step=0.5,restart=OFF,memory=500");
        assert_eq!(options.number("step", 1.0, POSITIVE, "").unwrap(), 0.5);
        assert!(!options.flag("restart", true, "").unwrap());
        assert_eq!(options.choice("order", &["a", "b"], "").unwrap(), "a");
        assert_eq!(options.count_up_to("memory", 5, 100, "").unwrap(), 100);
        assert_eq!(options.finish().unwrap(), FrictionModel::COULOMB);
        let values: Value = options.declared.iter().map(|it| it.value.clone()).collect();
        assert_eq!(values, json!([0.5, false, "a", 100]));
        assert_eq!(options.notes, ["memory=500 was lowered to its limit, 100"]);
    }

    #[test]
    fn a_number_outside_its_range_is_refused_with_the_range() {
        for text in ["0", "1.5", "nan", "inf", "fast"] {
            let range = (Bound::Excluded(0.0), Bound::Included(1.0));
            let read = options_of(&format!("m:step={text}")).number("step", 1.0, range, "");
            assert_eq!(
                read.unwrap_err().to_string(),
                format!("step={text} is not allowed; give a number above 0 and at most 1")
            );
        }
    }

    #[test]
    fn a_key_that_is_not_read_is_refused_with_the_nearest_one() {
        let mut options = options_of("m:omgea=1");
        options.number("omega", 1.0, .., "").unwrap();
        let message = options.finish().unwrap_err().to_string();
        assert_eq!(message, "there is no option `omgea`; did you mean `omega`?");
    }

    #[test]
    fn the_spec_wins_over_the_shared_flags_and_those_over_the_default() {
        let shared = ModelFields {
            law: Some(Law::Coulomb),
            facets: Some(4),
            fit: None,
        };
        let mut options = Options::new(&"m:facets=6".parse().unwrap(), shared).unwrap();
        let model = options.model(FrictionModel::RELAXED).unwrap();
        assert_eq!(model.law(), Law::Coulomb);
        assert_eq!(model.facets(), Some(6));
    }

    #[test]
    fn only_a_specs_own_fit_needs_a_pyramid() {
        assert!(options_of("m:fit=outer").finish().is_err());
        let shared = ModelFields {
            fit: Some(Fit::Outer),
            ..ModelFields::default()
        };
        let mut options = Options::new(&"m".parse().unwrap(), shared).unwrap();
        assert!(options.finish().is_ok());
    }

    #[test]
    fn a_programs_options_keep_their_types() {
        let rest = options_of("m:depth=3,exact=true,mode=null,label=mine").rest();
        let expected = json!({"depth": 3, "exact": true, "mode": "null"});
        assert_eq!(json!(rest), expected);
    }
}
