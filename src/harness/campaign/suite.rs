//! A suite's TOML: problems × solvers × parameter grids × repeats.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::grid::specs_on_grid;
use super::slurm::SlurmOptions;
use super::values::{count, entries_of, is_table, number, optional, small_count, word, words};
use crate::common::document::Node;
use crate::common::limits::LARGEST_TOML;
use crate::common::{Result, text};
use crate::harness::bench::Observer;
use crate::harness::executor::RunRequest;
use crate::harness::input::Input;
use crate::harness::limits::Limits;
use crate::harness::paths::folder_of;
use crate::harness::source::{Source, scene_problem_name};
use crate::problems::ModelFields;
use crate::solvers::{External, Registry, Settings, Spec};

const VERSION: u32 = 1;

/// The keys that a suite sets for all its solvers, and a solver's table for itself.
const RUN_KEYS: &[&str] = &[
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
const SUITE_KEYS: &[&str] = &[
    "version",
    "problems",
    "solvers",
    "repeats",
    "memory_limit_mib",
    "external",
    "slurm",
];
const SOLVER_KEYS: &[&str] = &["spec", "grid"];

/// A suite file, parsed. Each part is checked when it is asked for, and errors name the file.
pub(crate) struct Suite {
    path: PathBuf,
    root: Node,
}

/// What the [`RUN_KEYS`] of a table and of those around it say.
struct RunDefaults {
    settings: Settings,
    model: ModelFields,
}

impl Suite {
    pub fn read(path: &Path) -> Result<Self> {
        let toml = text::read_within(path, LARGEST_TOML)?;
        Ok(Self {
            path: path.to_owned(),
            root: parse(&toml).map_err(|error| error.in_file(path))?,
        })
    }

    /// The solvers that the suite defines as programs.
    pub fn externals(&self) -> Result<Vec<External>> {
        self.read_part(|root| {
            let mut externals = Vec::new();
            for entry in entries_of(root, "external") {
                let external = External::new(&entry.key, entry.text()?, Some(self.folder()));
                externals.push(external.map_err(|error| entry.error(error))?);
            }
            Ok(externals)
        })
    }

    pub fn repeats(&self) -> Result<u32> {
        self.read_part(|root| root.read_or("repeats", 1, |node| small_count(node, 1)))
    }

    pub fn memory_limit_mib(&self) -> Result<Option<u64>> {
        self.read_part(|root| optional(root, "memory_limit_mib", |node| count(node, 1)))
    }

    pub fn slurm_options(&self) -> Result<SlurmOptions> {
        self.read_part(|root| match root.get("slurm") {
            Some(slurm) => Ok(SlurmOptions {
                shards: optional(slurm, "shards", |node| count(node, 1))?,
                sbatch_words: words(slurm.items_of("options"))?,
            }),
            None => Ok(SlurmOptions::default()),
        })
    }

    pub fn sources(&self, observer: &dyn Observer) -> Result<Vec<Source>> {
        self.read_part(|root| {
            let problems = root.require("problems")?;
            let mut inputs = Vec::new();
            for entry in problems.items() {
                if is_table(entry) {
                    inputs.push(self.scene_input(entry)?);
                } else {
                    inputs.extend(self.named_inputs(entry)?);
                }
            }
            if inputs.is_empty() {
                return Err(problems.error("the list is empty; name a problem"));
            }
            Source::all_of(&inputs, observer)
        })
    }

    /// One request for each solver and each point of its grid. The caller's `limits` win over a
    /// solver's own, those over the suite's, and those over `default`.
    pub fn requests(
        &self,
        registry: &Registry,
        default: Settings,
        limits: &Limits,
    ) -> Result<Vec<RunRequest>> {
        self.read_part(|root| {
            let outermost = RunDefaults {
                settings: default,
                model: ModelFields::default(),
            };
            let shared = outermost.changed_by(root)?;
            let solvers = root.require("solvers")?;
            let mut requests = Vec::new();
            let mut labels = HashSet::new();
            for entry in solvers.items() {
                let own = shared.changed_by(entry)?;
                let settings = limits.over(own.settings)?;
                for spec in specs_of(entry)? {
                    let spec = spec.to_string();
                    let contender = registry.contender_with(&spec, own.model);
                    let contender = contender.map_err(|error| entry.error(error))?;
                    let label = contender.label();
                    if !labels.insert(label.to_owned()) {
                        return Err(entry.error(format!(
                            "two solvers are labelled `{label}`; tell them apart with label=NAME"
                        )));
                    }
                    // A law that the suite does not name may come from a problem's file.
                    let model = ModelFields {
                        law: own.model.law,
                        ..ModelFields::exactly(contender.model())
                    };
                    requests.push(RunRequest::new(&spec, model, &settings));
                }
            }
            if requests.is_empty() {
                return Err(solvers.error("the list is empty; name a solver"));
            }
            Ok(requests)
        })
    }

    /// Paths and commands in a suite start from here.
    fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    fn read_part<T>(&self, read: impl FnOnce(&Node) -> Result<T>) -> Result<T> {
        read(&self.root).map_err(|error| error.in_file(&self.path))
    }

    /// An entry `{ scene = "…", set = { … } }` of `problems`.
    fn scene_input(&self, entry: &Node) -> Result<Input> {
        entry.check_keys(&["scene", "set"])?;
        let mut scene = entry.require("scene")?.text()?.to_owned();
        let beside_suite = self.folder().join(&scene);
        if beside_suite.is_file() {
            scene = Source::File(beside_suite).name();
        }
        let mut changes = Vec::new();
        for change in entries_of(entry, "set") {
            changes.push(format!("{}={}", change.key, word(change)?));
        }
        let input = Input::from(scene_problem_name(&scene, &changes));
        Source::of(&input).map_err(|error| entry.error(error))?;
        Ok(input)
    }

    /// An entry of `problems` that is a dataset, or a path or a glob beside the suite.
    fn named_inputs(&self, entry: &Node) -> Result<Vec<Input>> {
        let name = entry.text()?;
        if let Ok(Source::Dataset(_)) = Source::one(Path::new(name)) {
            return Ok(vec![name.into()]);
        }
        let beside_suite = self.folder().join(name);
        if beside_suite.exists() {
            return Ok(vec![beside_suite.into()]);
        }
        let literal_folder = glob::Pattern::escape(&self.folder().to_string_lossy());
        let pattern = Path::new(&literal_folder).join(name);
        let matches = glob::glob(&pattern.to_string_lossy()).map_err(|error| entry.error(error))?;
        let inputs: Vec<Input> = matches.flatten().map(Input::Named).collect();
        if inputs.is_empty() {
            return Err(entry.error(format!(
                "`{name}` is no dataset, and matches nothing beside the suite"
            )));
        }
        Ok(inputs)
    }
}

impl RunDefaults {
    fn changed_by(&self, table: &Node) -> Result<Self> {
        let named = Limits {
            tolerance: optional(table, "tolerance", number)?,
            max_iterations: optional(table, "max_iter", |node| count(node, 0))?,
            time_limit: optional(table, "time_limit", number)?,
            threads: optional(table, "threads", |node| Ok(count(node, 1)? as usize))?,
            measure: optional(table, "measure", Node::variant)?,
            device: None,
        };
        let mut settings = self.settings.clone();
        settings.history = table.read_or("history", settings.history, Node::flag)?;
        let settings = named.over(settings).map_err(|error| table.error(error))?;
        let model = ModelFields {
            law: optional(table, "law", Node::variant)?,
            facets: optional(table, "facets", |node| small_count(node, 0))?,
            fit: optional(table, "fit", Node::variant)?,
        };
        Ok(Self {
            settings,
            model: model.or(self.model),
        })
    }
}

fn parse(toml: &str) -> Result<Node> {
    let root = Node::parse(toml)?;
    root.check_version(VERSION)?;
    root.check_keys(&[RUN_KEYS, SUITE_KEYS].concat())?;
    if let Some(slurm) = root.get("slurm") {
        slurm.check_keys(&["shards", "options"])?;
    }
    Ok(root)
}

/// The specs of one entry of `solvers`, which is a spec or a table with one.
fn specs_of(entry: &Node) -> Result<Vec<Spec>> {
    let mut base = entry;
    if is_table(entry) {
        entry.check_keys(&[RUN_KEYS, SOLVER_KEYS].concat())?;
        base = entry.require("spec")?;
    }
    let spec = base.text()?.parse().map_err(|error| base.error(error))?;
    specs_on_grid(spec, entries_of(entry, "grid"))
}
