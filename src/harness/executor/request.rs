//! All that decides a run, besides its problem.

use serde::{Deserialize, Serialize};

use crate::common::Result;
use crate::harness::changes::Parameters;
use crate::harness::results::PreparedProblem;
use crate::harness::sequence::Warm;
use crate::problems::{Law, ModelFields};
use crate::solvers::{Contender, Registry, Settings, Spec};

/// A solver, its limits and its start. It is plain data, so it can go to a worker or into a hash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RunRequest {
    /// The solver, as `name:key=value,…`.
    pub spec: String,
    /// The parts of the friction model that the spec does not name.
    pub model: ModelFields,
    pub settings: Settings,
    /// Starting impulses; `None` for a cold start from zero.
    pub guess: Option<Vec<f64>>,
    /// Where it starts on a sequence's step, in place of `guess`.
    pub warm: Warm,
    /// The solver's values on a grid.
    #[serde(skip)]
    pub parameters: Parameters,
    /// The executor leaves the run out on a file that states one of these laws.
    #[serde(skip)]
    pub left_out_under: Vec<Law>,
    /// It also leaves the run out on a problem that has no primal form.
    #[serde(skip)]
    pub needs_primal_form: bool,
}

impl RunRequest {
    /// A cold start.
    pub fn new(spec: &str, model: ModelFields, settings: &Settings) -> Self {
        Self {
            spec: spec.to_owned(),
            model,
            settings: settings.clone(),
            guess: None,
            warm: Warm::Own,
            parameters: Parameters::new(),
            left_out_under: Vec::new(),
            needs_primal_form: false,
        }
    }

    /// The same run from these impulses, if there are any.
    pub fn starting_from(mut self, guess: Option<&[f64]>) -> Self {
        self.guess = guess.map(<[f64]>::to_vec);
        self
    }

    /// Whether the spec names this method.
    pub fn uses_method(&self, name: &str) -> bool {
        self.spec
            .parse::<Spec>()
            .is_ok_and(|spec| spec.name == name)
    }

    /// Whether it has a law of its own, which wins over a file's.
    pub fn names_law(&self) -> Result<bool> {
        let spec: Spec = self.spec.parse()?;
        Ok(self.model.law.is_some() || spec.values.contains_key("law"))
    }

    /// Whether the default line-up leaves this run out on that problem.
    pub fn is_left_out_on(&self, prepared: &PreparedProblem) -> bool {
        let has_other_law = prepared
            .law
            .is_some_and(|law| self.left_out_under.contains(&law));
        has_other_law || (self.needs_primal_form && !prepared.problem.has_primal_form())
    }

    /// A new instance of the solver.
    pub fn contender(&self, registry: &Registry) -> Result<Contender> {
        registry.contender_with(&self.spec, self.model)
    }

    /// The same for a problem whose file may state its law. That law is taken unless the request
    /// names one or the method keeps to another, and the solver's runs have a note of it.
    pub fn contender_under(&self, registry: &Registry, file_law: Option<Law>) -> Result<Contender> {
        let spec: Spec = self.spec.parse()?;
        let names_law = self.names_law()?;
        let Some(law) = file_law.filter(|_| !names_law) else {
            return self.contender(registry);
        };
        let model = ModelFields {
            law: Some(law),
            ..self.model
        };
        let states_other_law = registry.stated_law(&spec).is_some_and(|own| own != law);
        if !states_other_law && let Ok(mut contender) = registry.contender_with(&self.spec, model) {
            contender.option_notes.push(file_law_note(law));
            return Ok(contender);
        }
        let mut contender = self.contender(registry)?;
        let note = format!("the file was posed under law={law}, which this solver cannot take");
        contender.option_notes.push(note);
        Ok(contender)
    }
}

/// Says that a run or a verdict took its law from the problem's file.
pub(crate) fn file_law_note(law: Law) -> String {
    format!("law={law} is the file's own; name a law to use another")
}
