//! All that decides a run, besides its problem.

use serde::{Deserialize, Serialize};

use crate::common::Result;
use crate::problems::ModelFields;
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
}

impl RunRequest {
    /// A cold start.
    pub fn new(spec: &str, model: ModelFields, settings: &Settings) -> Self {
        Self {
            spec: spec.to_owned(),
            model,
            settings: settings.clone(),
            guess: None,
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

    /// A new instance of the solver.
    pub fn contender(&self, registry: &Registry) -> Result<Contender> {
        registry.contender_with(&self.spec, self.model)
    }
}
