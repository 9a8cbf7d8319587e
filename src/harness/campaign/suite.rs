//! A suite's TOML: problems × solvers × parameter grids × repeats.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::common::document::{Node, Value};
use crate::common::limits::LARGEST_TOML;
use crate::common::{Result, text};
use crate::harness::Observer;
use crate::harness::source::Source;
use crate::problems::{FrictionModel, ModelFields};
use crate::solvers::{External, Registry, Settings, Spec};

const VERSION: u32 = 1;
const MOST_SOLVERS: usize = 10_000;
/// The keys that a suite sets for all its solvers, and a solver's table for itself.
const LIMITS: &[&str] = &[
    "tolerance",
    "max_iter",
    "time_limit",
    "threads",
    "measure",
    "history",
    "law",
    "facets",
    "fit",
];

/// A solver with all that decides its runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entrant {
    pub spec: String,
    pub model: FrictionModel,
    pub settings: Settings,
}

impl Entrant {
    pub fn name(&self) -> &str {
        self.spec.split(':').next().unwrap_or_default()
    }
}

pub(crate) struct Suite {
    pub path: PathBuf,
    root: Node,
}

fn count(node: &Node, least: u64) -> Result<u64> {
    match node.value {
        Value::Number(value) if value >= least as f64 && value.fract() == 0.0 => Ok(value as u64),
        _ => Err(node.error(format!("expected a whole number of at least {least}"))),
    }
}

fn number(node: &Node) -> Result<f64> {
    if let Value::Number(value) = node.value {
        Ok(value)
    } else {
        Err(node.error("expected a number"))
    }
}

/// A value as a spec or `--set` would write it.
fn word(node: &Node) -> Result<String> {
    match &node.value {
        Value::Number(value) => Ok(value.to_string()),
        Value::Flag(flag) => Ok(flag.to_string()),
        Value::Text(text) => Ok(text.clone()),
        Value::List(items) => Ok(format!(
            "[{}]",
            items
                .iter()
                .map(word)
                .collect::<Result<Vec<_>>>()?
                .join(",")
        )),
        Value::Table(_) => Err(node.error("expected a number or a word")),
    }
}

fn read_limits(
    table: &Node,
    (default, model): (&Settings, ModelFields),
) -> Result<(Settings, ModelFields)> {
    let settings = Settings {
        tolerance: table.read_or("tolerance", default.tolerance, number)?,
        max_iterations: table.read_or("max_iter", default.max_iterations, |node| count(node, 0))?,
        time_limit: table.read_or("time_limit", default.time_limit, |node| {
            number(node).map(Some)
        })?,
        threads: table.read_or("threads", default.threads, |node| {
            count(node, 1).map(|threads| threads as usize)
        })?,
        measure: table.read_or("measure", default.measure, Node::variant)?,
        history: table.read_or("history", default.history, Node::flag)?,
        ..default.clone()
    };
    settings.check().map_err(|error| table.error(error))?;
    let named = ModelFields {
        law: table.get("law").map(Node::variant).transpose()?,
        facets: table
            .get("facets")
            .map(|node| count(node, 0).map(|facets| facets.min(u32::MAX.into()) as u32))
            .transpose()?,
        fit: table.get("fit").map(Node::variant).transpose()?,
    };
    Ok((settings, named.or(model)))
}

impl Suite {
    pub fn read(path: &Path) -> Result<Self> {
        let checked = Node::parse(&text::read_within(path, LARGEST_TOML)?).and_then(|root| {
            root.check_version(VERSION)?;
            root.check_keys(
                &[
                    LIMITS,
                    &[
                        "version",
                        "problems",
                        "solvers",
                        "repeats",
                        "memory_limit_mib",
                        "external",
                        "slurm",
                    ],
                ]
                .concat(),
            )?;
            root.get("slurm")
                .map(|slurm| slurm.check_keys(&["shards", "options"]))
                .transpose()?;
            Ok(root)
        });
        Ok(Self {
            path: path.to_owned(),
            root: checked.map_err(|error| error.in_file(path))?,
        })
    }

    /// Paths and commands in a suite start from here.
    fn folder(&self) -> &Path {
        self.path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."))
    }

    fn located<T>(&self, read: impl FnOnce(&Node) -> Result<T>) -> Result<T> {
        read(&self.root).map_err(|error| error.in_file(&self.path))
    }

    pub fn externals(&self) -> Result<Vec<External>> {
        let external = |entry: &Node| {
            External::new(&entry.key, entry.text()?, Some(self.folder()))
                .map_err(|error| entry.error(error))
        };
        self.located(|root| {
            root.get("external")
                .map_or(&[][..], Node::entries)
                .iter()
                .map(external)
                .collect()
        })
    }

    pub fn repeats(&self) -> Result<u32> {
        self.located(|root| {
            root.read_or("repeats", 1, |node| {
                count(node, 1).map(|repeats| repeats.min(u32::MAX.into()) as u32)
            })
        })
    }

    pub fn memory_limit_mib(&self) -> Result<Option<u64>> {
        self.located(|root| {
            root.get("memory_limit_mib")
                .map(|node| count(node, 1))
                .transpose()
        })
    }

    /// The number of shards, if the suite names it, and more words for `sbatch`.
    pub fn slurm(&self) -> Result<(Option<u64>, Vec<String>)> {
        self.located(|root| {
            let Some(slurm) = root.get("slurm") else {
                return Ok((None, Vec::new()));
            };
            Ok((
                slurm.get("shards").map(|node| count(node, 1)).transpose()?,
                slurm
                    .items_of("options")
                    .iter()
                    .map(word)
                    .collect::<Result<_>>()?,
            ))
        })
    }

    pub fn sources(&self, observer: &dyn Observer) -> Result<Vec<Source>> {
        self.located(|root| {
            let mut arguments = Vec::new();
            for entry in root.require("problems")?.items() {
                arguments.extend(self.expand(entry)?);
            }
            if arguments.is_empty() {
                Err(root
                    .require("problems")?
                    .error("the list is empty; name a problem"))
            } else {
                Source::all(&arguments, observer)
            }
        })
    }

    /// The arguments that one entry of `problems` stands for.
    fn expand(&self, entry: &Node) -> Result<Vec<PathBuf>> {
        let beside = |name: &str| self.folder().join(name);
        if let Value::Table(_) = entry.value {
            entry.check_keys(&["scene", "set"])?;
            let scene = entry.require("scene")?.text()?;
            let scene = if beside(scene).is_file() {
                Source::File(beside(scene)).name()
            } else {
                scene.to_owned()
            };
            let changes = entry
                .get("set")
                .map_or(&[][..], Node::entries)
                .iter()
                .map(|change| Ok(format!(";{}={}", change.key, word(change)?)));
            let name = PathBuf::from(format!(
                "scene:{scene}{}",
                changes.collect::<Result<String>>()?
            ));
            return Source::one(&name)
                .map(|_| vec![name])
                .map_err(|error| entry.error(error));
        }
        let name = entry.text()?;
        if let Ok(Source::Dataset(_)) = Source::one(Path::new(name)) {
            return Ok(vec![name.into()]);
        } else if beside(name).exists() {
            return Ok(vec![beside(name)]);
        }
        let pattern =
            Path::new(&glob::Pattern::escape(&self.folder().to_string_lossy())).join(name);
        let matches: Vec<PathBuf> = glob::glob(&pattern.to_string_lossy())
            .map_err(|error| entry.error(error))?
            .flatten()
            .collect();
        if matches.is_empty() {
            Err(entry.error(format!(
                "`{name}` is no dataset, and matches nothing beside the suite"
            )))
        } else {
            Ok(matches)
        }
    }

    /// `overrides` applies the command line's limits, which win.
    pub fn entrants(
        &self,
        registry: &Registry,
        default: &Settings,
        overrides: &dyn Fn(Settings) -> Result<Settings>,
    ) -> Result<Vec<Entrant>> {
        self.located(|root| {
            let (shared_settings, shared_model) =
                read_limits(root, (default, ModelFields::default()))?;
            let (mut entrants, mut labels) = (Vec::new(), std::collections::HashSet::new());
            for entry in root.require("solvers")?.items() {
                let (settings, model) = read_limits(entry, (&shared_settings, shared_model))?;
                let settings = overrides(settings)?;
                for spec in grid(entry)? {
                    let contender = registry
                        .contender_with(&spec.to_string(), model)
                        .map_err(|error| entry.error(error))?;
                    if !labels.insert(contender.label().to_owned()) {
                        return Err(entry.error(format!(
                            "two solvers are labelled `{}`; tell them apart with label=NAME",
                            contender.label()
                        )));
                    }
                    entrants.push(Entrant {
                        spec: spec.to_string(),
                        model: contender.model(),
                        settings: settings.clone(),
                    });
                }
            }
            if entrants.is_empty() {
                Err(root
                    .require("solvers")?
                    .error("the list is empty; name a solver"))
            } else {
                Ok(entrants)
            }
        })
    }
}

/// The specs of one entry of `solvers`: every combination of its grid's values.
fn grid(entry: &Node) -> Result<Vec<Spec>> {
    let base = if let Value::Table(_) = entry.value {
        entry
            .check_keys(&[LIMITS, &["spec", "grid"]].concat())
            .and(entry.require("spec"))?
    } else {
        entry
    };
    let mut specs: Vec<Spec> = vec![base.text()?.parse().map_err(|error| base.error(error))?];
    for axis in entry.get("grid").map_or(&[][..], Node::entries) {
        if !(1..=MOST_SOLVERS).contains(&(specs.len() * axis.items().len())) {
            return Err(axis.error(format!("a grid needs 1 to {MOST_SOLVERS} points")));
        }
        let values: Vec<String> = axis.items().iter().map(word).collect::<Result<_>>()?;
        let point = |spec: &Spec, value: &String| {
            let mut spec = spec.clone();
            spec.values.insert(axis.key.clone(), value.clone());
            spec.values
                .entry("label".to_owned())
                .and_modify(|label| *label += &format!(" {}={value}", axis.key));
            spec
        };
        specs = specs
            .iter()
            .flat_map(|spec| values.iter().map(move |value| point(spec, value)))
            .collect();
    }
    Ok(specs)
}
