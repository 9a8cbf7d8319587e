//! Lists all that other commands can name: solvers, datasets, scenes, figures and adapters.

use serde::Serialize;

use crate::common::Result;
use crate::dynamics::scene::Recipe;
use crate::gpu;
use crate::harness::Bench;
use crate::harness::datasets::Dataset;
use crate::harness::families::FAMILIES;
use crate::problems::FrictionModel;
use crate::solvers::{Contender, Registry};
use crate::studies::reproduce::FIGURES;

/// The catalogue of a bench.
///
/// ```
/// use conebench::commands::list::List;
/// use conebench::{Bench, FrictionModel};
///
/// let mut bench = Bench::default();
/// bench.add_external("mine", "python3 solver.py {problem} {solution}")?;
/// let catalogue = List::new().run(&bench)?;
///
/// assert!(catalogue.solvers.iter().any(|solver| solver.name == "mine"));
/// let pgs = catalogue.solvers.iter().find(|solver| solver.name == "pgs").unwrap();
/// assert_eq!(pgs.defaults.as_ref().unwrap().model, FrictionModel::RELAXED);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct List {}

/// What [`List::run`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Catalogue {
    /// The bench's methods, in the order of its registry.
    pub solvers: Vec<ListedSolver>,
    /// The built-in problems.
    pub datasets: Vec<ListedName>,
    /// The problems of any size with known answers.
    pub families: Vec<ListedScene>,
    /// The built-in scenes of `simulate`.
    pub scenes: Vec<ListedScene>,
    /// The figures of `reproduce`, each with its source.
    pub figures: Vec<ListedName>,
    /// This machine's graphics adapters, the best first.
    pub adapters: Vec<ListedAdapter>,
}

/// A dataset or a figure.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedName {
    /// What commands call it.
    pub name: String,
    /// One line on what it is.
    pub summary: String,
}

/// A method of the registry.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedSolver {
    /// What specs call it.
    pub name: String,
    /// One line on what it does.
    pub summary: String,
    /// `None` if the method cannot be built from its name alone.
    #[serde(flatten)]
    pub defaults: Option<SolverDefaults>,
}

/// What a method is when its spec is its bare name.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SolverDefaults {
    /// The model that it solves.
    #[serde(flatten)]
    pub model: FrictionModel,
    /// What one iteration is.
    pub iteration_unit: String,
    /// Its own options, besides `law`, `facets`, `fit` and `label`.
    pub options: Vec<ListedOption>,
}

/// An option of a method.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedOption {
    /// Its key in a spec.
    pub key: String,
    /// A number, a flag or a word.
    pub default: serde_json::Value,
    /// What it does.
    pub help: String,
}

/// A built-in scene, or a family of problems.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedScene {
    /// What commands call it.
    pub name: String,
    /// One line on what it is.
    pub summary: String,
    /// The keys that can be changed.
    pub parameters: Vec<String>,
}

/// A graphics adapter.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedAdapter {
    /// The number by which `--device` can pick it.
    pub index: usize,
    /// The name that its driver gives it.
    pub name: String,
    /// The interface through which it is reached, such as Vulkan.
    pub backend: String,
    /// It runs on the processor, so its times say nothing about a card.
    pub software: bool,
    /// Whether it computes in double precision too.
    pub f64: bool,
    /// The adapter in words, as a run's result names it.
    #[serde(skip)]
    pub description: String,
}

impl List {
    /// The whole catalogue.
    pub fn new() -> Self {
        Self {}
    }

    /// Builds each solver to learn its defaults, and loads the graphics drivers to find adapters.
    pub fn run(&self, bench: &Bench) -> Result<Catalogue> {
        Ok(Catalogue {
            solvers: solvers(bench.registry()),
            datasets: datasets(),
            families: families(),
            scenes: scenes()?,
            figures: figures(),
            adapters: adapters(),
        })
    }
}

fn solvers(registry: &Registry) -> Vec<ListedSolver> {
    let mut solvers = Vec::new();
    for method in registry.methods() {
        let bare = registry.contender(method.name()).ok();
        solvers.push(ListedSolver {
            name: method.name().to_owned(),
            summary: method.summary().to_owned(),
            defaults: bare.map(defaults_of),
        });
    }
    solvers
}

fn defaults_of(contender: Contender) -> SolverDefaults {
    let mut options = Vec::new();
    let iteration_unit = contender.iteration_unit();
    for option in contender.options {
        options.push(ListedOption {
            key: option.key,
            default: option.value,
            help: option.help,
        });
    }
    SolverDefaults {
        model: contender.model,
        iteration_unit,
        options,
    }
}

fn datasets() -> Vec<ListedName> {
    let listed = Dataset::all().map(|dataset| ListedName {
        name: dataset.name.to_owned(),
        summary: dataset.summary.to_owned(),
    });
    listed.collect()
}

fn families() -> Vec<ListedScene> {
    let mut families = Vec::new();
    for family in FAMILIES {
        let parameters = family.parameters.iter();
        families.push(ListedScene {
            name: family.name.to_owned(),
            summary: family.summary.to_owned(),
            parameters: parameters
                .map(|parameter| parameter.key.to_owned())
                .collect(),
        });
    }
    families
}

fn scenes() -> Result<Vec<ListedScene>> {
    let mut scenes = Vec::new();
    for recipe in Recipe::all_built_in()? {
        let parameters = recipe.parameters().iter();
        scenes.push(ListedScene {
            name: recipe.name.clone(),
            summary: recipe.summary().to_owned(),
            parameters: parameters.map(|parameter| parameter.key.clone()).collect(),
        });
    }
    Ok(scenes)
}

fn figures() -> Vec<ListedName> {
    let listed = FIGURES.iter().map(|figure| ListedName {
        name: figure.name.to_owned(),
        summary: figure.source.to_owned(),
    });
    listed.collect()
}

fn adapters() -> Vec<ListedAdapter> {
    let listed = gpu::adapters().iter().map(|adapter| ListedAdapter {
        index: adapter.index,
        name: adapter.name.clone(),
        backend: adapter.backend.clone(),
        software: adapter.software,
        f64: adapter.f64,
        description: adapter.description(),
    });
    listed.collect()
}
