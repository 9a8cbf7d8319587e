//! The solvers that take part in a comparison.

use super::executor::RunRequest;
use crate::common::{Result, ensure};
use crate::problems::{FrictionModel, Law, ModelFields};
use crate::solvers::{Contender, Method, Registry, Spec};

/// The solvers for these specs; with none, the default line-up. `shared` fills the parts of the
/// model that a spec does not name.
pub(crate) fn contenders(
    registry: &Registry,
    specs: &[String],
    shared: ModelFields,
) -> Result<Vec<Contender>> {
    if specs.is_empty() {
        return default_lineup(registry, shared);
    }
    let mut contenders: Vec<Contender> = Vec::new();
    for spec in specs {
        let contender = registry.contender_with(spec, shared)?;
        let label = contender.label();
        ensure!(
            contenders.iter().all(|other| other.label() != label),
            "two solvers are labelled `{label}`; drop one, or tell them apart with label=NAME"
        );
        contenders.push(contender);
    }
    Ok(contenders)
}

/// The specs that the methods state for themselves, as far as they can run here and take the shared
/// model. Of two that the shared model makes the same solver, the first is kept.
fn default_lineup(registry: &Registry, shared: ModelFields) -> Result<Vec<Contender>> {
    // A model that no solver can take is bad usage, and no reason for an empty line-up.
    shared.over(FrictionModel::COULOMB)?;
    let mut lineup: Vec<Contender> = Vec::new();
    for spec in default_specs(registry) {
        let Ok(contender) = registry.contender_with(spec, shared) else {
            continue;
        };
        let is_repeat = lineup.iter().any(|other| is_same_solver(other, &contender));
        if shared.admits(contender.model()) && !is_repeat {
            lineup.push(contender);
        }
    }
    Ok(lineup)
}

/// Makes the default line-up's requests, on a file that states its law, those that naming this law
/// would give. Keeps the primal methods to the problems that they are for.
pub(crate) fn adapt_to_problems(
    registry: &Registry,
    requests: &mut [RunRequest],
    shared: ModelFields,
) -> Result<()> {
    for request in requests.iter_mut() {
        let name = request.spec.parse::<Spec>()?.name;
        let mut methods = registry.methods().iter();
        request.needs_primal_form =
            methods.any(|method| method.name() == name && method.needs_primal_form());
    }
    for law in [Law::Coulomb, Law::Relaxed] {
        let of_file = ModelFields {
            law: Some(law),
            ..ModelFields::default()
        };
        let lineup = default_lineup(registry, shared.or(of_file))?;
        for request in requests.iter_mut() {
            if lineup
                .iter()
                .all(|contender| contender.spec != request.spec)
            {
                request.left_out_under.push(law);
            }
        }
    }
    Ok(())
}

fn is_same_solver(first: &Contender, second: &Contender) -> bool {
    first.name == second.name && first.model == second.model && first.options == second.options
}

/// In the order of [`LineupPlace`], and within one place in that of the registry.
fn default_specs(registry: &Registry) -> Vec<&str> {
    let mut places = Vec::new();
    for method in registry.methods() {
        if !method.is_available() {
            continue;
        }
        for spec in method.lineup() {
            places.push((LineupPlace::of(registry, method, spec), spec.as_str()));
        }
    }
    places.sort_by_key(|&(place, _)| place);
    places.into_iter().map(|(_, spec)| spec).collect()
}

/// The line-up goes model by model, and each model starts with the methods that were made for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LineupPlace {
    model: ModelFamily,
    differs_from_methods_default: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ModelFamily {
    RelaxedCone,
    CoulombCone,
    Pyramid,
    /// The spec makes no solver without the shared model.
    Unknown,
}

impl LineupPlace {
    fn of(registry: &Registry, method: &Method, spec: &str) -> Self {
        let model = ModelFamily::of(registry, spec);
        Self {
            model,
            differs_from_methods_default: model != ModelFamily::of(registry, method.name()),
        }
    }
}

impl ModelFamily {
    fn of(registry: &Registry, spec: &str) -> Self {
        let Ok(contender) = registry.contender(spec) else {
            return Self::Unknown;
        };
        let model = contender.model();
        if model.facets().is_some() {
            return Self::Pyramid;
        }
        match model.law() {
            Law::Relaxed => Self::RelaxedCone,
            Law::Coulomb => Self::CoulombCone,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solvers::{Solver, Started, Stop, Task};

    struct Idle;

    impl Solver for Idle {
        fn iteration(&self) -> &str {
            "step"
        }

        fn start<'a>(&'a mut self, _: &Task<'a>) -> Result<Started<'a>, Stop> {
            Err(Stop::finished("it does nothing"))
        }
    }

    fn idle_method(name: &str) -> Method {
        Method::new(name, "", |_| Ok(Box::new(Idle)))
    }

    /// The labels of the default line-up that start with `prefix`, with these methods added.
    fn labels(prefix: &str, added: Vec<Method>, shared: ModelFields) -> Vec<String> {
        let mut registry = Registry::standard();
        for method in added {
            registry.add(method).unwrap();
        }
        let lineup = contenders(&registry, &[], shared).unwrap();
        let labels = lineup.into_iter().map(|contender| contender.label);
        labels.filter(|label| label.starts_with(prefix)).collect()
    }

    #[test]
    fn an_added_method_races_as_it_says_and_else_under_its_name() {
        let added = vec![
            idle_method("my-plain"),
            idle_method("my-tuned").with_lineup(&["my-tuned:facets=4", "my-tuned:law=relaxed"]),
            idle_method("my-hidden").with_lineup(&[]),
            idle_method("my-missing").available_if(|| false),
        ];
        assert_eq!(
            labels("my-", added, ModelFields::default()),
            ["my-tuned:law=relaxed", "my-plain", "my-tuned:facets=4"]
        );
    }

    #[test]
    fn a_shared_model_drops_the_specs_that_contradict_it_or_become_repeats() {
        let specs = ["mine:law=relaxed", "mine", "mine:law=coulomb"];
        let added = vec![idle_method("mine").with_lineup(&specs)];
        let shared = ModelFields {
            law: Some(Law::Coulomb),
            ..ModelFields::default()
        };
        assert_eq!(labels("mine", added, shared), ["mine"]);
    }
}
