//! `conebench list`.

use clap::Args;
use serde::Serialize;

use super::console::{Console, Exit};
use crate::charts::Table;
use crate::common::Result;
use crate::dynamics::scene::{RECIPES, Recipe};
use crate::gpu::{self, AdapterEntry};
use crate::harness::Bench;
use crate::harness::datasets::DATASETS;
use crate::problems::FrictionModel;
use crate::solvers::OptionHelp;
use crate::studies::reproduce::FIGURES;

#[derive(Args)]
pub(super) struct List {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Catalogue<'a> {
    solvers: Vec<SolverEntry<'a>>,
    datasets: Vec<Entry<'a>>,
    scenes: Vec<SceneEntry<'a>>,
    figures: Vec<Entry<'a>>,
    adapters: &'a [AdapterEntry],
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    summary: &'a str,
}

#[derive(Serialize)]
struct SolverEntry<'a> {
    #[serde(flatten)]
    entry: Entry<'a>,
    /// `None` if the method cannot be built from its name alone.
    #[serde(flatten)]
    defaults: Option<Defaults>,
}

#[derive(Serialize)]
struct SceneEntry<'a> {
    #[serde(flatten)]
    entry: Entry<'a>,
    parameters: Vec<&'a str>,
}

#[derive(Serialize)]
struct Defaults {
    #[serde(flatten)]
    model: FrictionModel,
    iteration_unit: String,
    options: Vec<OptionHelp>,
}

impl List {
    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let registry = bench.registry();
        let solvers = registry.methods().iter().map(|method| SolverEntry {
            entry: Entry {
                name: method.name(),
                summary: method.summary(),
            },
            defaults: registry
                .contender(method.name())
                .ok()
                .map(|contender| Defaults {
                    model: contender.model,
                    iteration_unit: contender.solver.iteration().to_owned(),
                    options: contender.options,
                }),
        });
        let recipes: Vec<Recipe> = RECIPES
            .iter()
            .map(|&(name, text)| Recipe::parse(name, text.to_owned()))
            .collect::<Result<_>>()?;
        let scenes = recipes.iter().map(|recipe| SceneEntry {
            entry: Entry {
                name: &recipe.name,
                summary: recipe.summary(),
            },
            parameters: recipe
                .parameters()
                .iter()
                .map(|parameter| parameter.key.as_str())
                .collect(),
        });
        let catalogue = Catalogue {
            scenes: scenes.collect(),
            figures: FIGURES
                .iter()
                .map(|figure| Entry {
                    name: figure.name,
                    summary: figure.source,
                })
                .collect(),
            adapters: gpu::adapters(),
            solvers: solvers.collect(),
            datasets: DATASETS
                .iter()
                .map(|dataset| Entry {
                    name: dataset.name,
                    summary: dataset.summary,
                })
                .collect(),
        };
        if self.json {
            console.print_json(&catalogue)
        } else {
            console.print(&catalogue.text())
        }?;
        Ok(Exit::Done)
    }
}

impl Catalogue<'_> {
    fn text(&self) -> String {
        let mut text =
            "Solvers. Write -s name:key=value,…; each also takes law, facets, fit and label.\n"
                .to_owned();
        for SolverEntry { entry, defaults } in &self.solvers {
            text += &format!("\n{}: {}\n", entry.name, entry.summary);
            if let Some(Defaults {
                model,
                iteration_unit,
                options,
            }) = defaults
            {
                text +=
                    &format!("  Default model: {model}. An iteration is one {iteration_unit}.\n");
                text += &pairs(options.iter().map(|option| {
                    let value = option
                        .value
                        .as_str()
                        .map_or_else(|| option.value.to_string(), str::to_owned);
                    (format!("{}={value}", option.key), option.help.as_str())
                }));
            }
        }
        text += "\nDatasets\n";
        text += &pairs(
            self.datasets
                .iter()
                .map(|entry| (entry.name.to_owned(), entry.summary)),
        );
        text += "\nScenes. `simulate NAME --print-recipe` shows the parameters that --set can change.\n";
        text += &pairs(
            self.scenes
                .iter()
                .map(|scene| (scene.entry.name.to_owned(), scene.entry.summary)),
        );
        text += "\nFigures, for `reproduce`\n";
        text += &pairs(
            self.figures
                .iter()
                .map(|entry| (entry.name.to_owned(), entry.summary)),
        );
        text += "\nGraphics adapters, for --device\n";
        for adapter in self.adapters {
            text += &format!(
                "  {}  {}, {}\n",
                adapter.index,
                adapter.description(),
                if adapter.f64 {
                    "f64 and f32"
                } else {
                    "f32 only"
                }
            );
        }
        text + if self.adapters.is_empty() {
            "  none, so the GPU solvers are unsupported; install a Vulkan driver\n"
        } else {
            ""
        }
    }
}

fn pairs<'a>(lines: impl Iterator<Item = (String, &'a str)>) -> String {
    let mut table = Table::new(&["", ""], 2);
    table
        .rows
        .extend(lines.map(|(name, text)| vec![name.into(), text.into()]));
    table.text()
}
