//! Who races.

use crate::common::{Result, ensure};
use crate::problems::ModelFields;
use crate::solvers::{Contender, Registry};

/// The papers' settings, tuned ones, and each other family. On sphere piles PGS gains with ω until
/// it stops converging near 1.5, and PGJ diverges above about 0.5.
const DEFAULT: &[&str] = &[
    "pgs",
    "pgs:omega=1.4",
    "pgs:omega=1.4,order=colored",
    "pgj",
    "pgs-gpu",
    "pgj-gpu",
    "apgd",
    "socp",
    "ipm:law=relaxed",
    "nsgs",
    "nsgs:local=sphere",
    "pgs:law=coulomb,order=colored",
    "admm",
    "newton",
    "ipm",
    "auto",
    "socp:law=coulomb",
    "lemke",
    "nsgs:local=lemke",
    "nsgs:local=qp",
    "nsgs:facets=8",
];

/// The solvers for these specs; with none, the default line-up and every added method, as far as it fits the shared model.
pub(crate) fn contenders(
    registry: &Registry,
    specs: &[String],
    shared: ModelFields,
) -> Result<Vec<Contender>> {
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
    if specs.is_empty() {
        shared.over(crate::problems::FrictionModel::COULOMB)?;
        let standard = Registry::standard();
        let is_added = |name: &&str| {
            standard
                .methods()
                .iter()
                .all(|method| method.name() != *name)
        };
        let specs = DEFAULT.iter().copied().chain(
            registry
                .methods()
                .iter()
                .map(|method| method.name())
                .filter(is_added),
        );
        let runnable =
            specs.filter(|spec| !spec.ends_with("-gpu") || !crate::gpu::adapters().is_empty());
        let possible = runnable.filter_map(|spec| registry.contender_with(spec, shared).ok());
        let identity = |contender: &Contender| {
            (
                contender.name.clone(),
                contender.model,
                contender
                    .options
                    .iter()
                    .map(|option| option.value.to_string())
                    .collect::<Vec<_>>(),
            )
        };
        let mut seen = std::collections::HashSet::new();
        contenders.extend(possible.filter(|contender| {
            shared.admits(contender.model()) && seen.insert(identity(contender))
        }));
    }
    Ok(contenders)
}
