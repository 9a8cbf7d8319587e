//! A suite's TOML: problems × solvers × parameter grids × repeats.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::grid::{points_of, with_options};
use super::slurm::SlurmOptions;
use super::values::{count, entries_of, is_table, number, optional, small_count, word, words};
use crate::common::document::Node;
use crate::common::limits::LARGEST_TOML;
use crate::common::{Result, text};
use crate::harness::bench::Observer;
use crate::harness::changes::{ProblemChange, parameters_of};
use crate::harness::executor::RunRequest;
use crate::harness::families::Family;
use crate::harness::limits::Limits;
use crate::harness::paths::folder_of;
use crate::harness::sequence::Warm;
use crate::harness::source::{Source, without_repeats};
use crate::problems::ModelFields;
use crate::solvers::{Budget, Cost, External, Registry, Settings, Spec};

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
    "warm",
    "budget",
];
const SUITE_KEYS: &[&str] = &[
    "version",
    "problems",
    "solvers",
    "repeats",
    "cost",
    "memory_limit_mib",
    "external",
    "slurm",
];
const PROBLEM_KEYS: &[&str] = &["scene", "path", "set", "grid", "solver"];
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
    warm: Warm,
    /// What a budget is of.
    cost: Cost,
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

    /// What the report compares by, and what a budget is of.
    pub fn cost(&self) -> Result<Cost> {
        self.read_part(|root| {
            let parse = |node: &Node| node.text()?.parse().map_err(|error| node.error(error));
            root.read_or("cost", Cost::Seconds, parse)
        })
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
            let mut sources = Vec::new();
            for entry in problems.items() {
                let points = problem_points(entry)?;
                for original in self.originals(entry)? {
                    let changed = original.at_points(&points, observer);
                    sources.extend(changed.map_err(|error| entry.error(error))?);
                }
            }
            if sources.is_empty() {
                return Err(problems.error("the list is empty; name a problem"));
            }
            without_repeats(sources)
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
        let cost = self.cost()?;
        self.read_part(|root| {
            let outermost = RunDefaults {
                settings: default,
                model: ModelFields::default(),
                warm: Warm::Own,
                cost,
            };
            let shared = outermost.changed_by(root)?;
            let solvers = root.require("solvers")?;
            let mut requests = Vec::new();
            let mut labels = HashSet::new();
            for entry in solvers.items() {
                let own = shared.changed_by(entry)?;
                let settings = limits.over_on_any_machine(own.settings)?;
                let base = spec_of(entry)?;
                for point in points_of(entry)? {
                    let spec = with_options(&base, &point).to_string();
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
                    let mut request = RunRequest::new(&spec, model, &settings);
                    request.warm = own.warm;
                    request.parameters = parameters_of(&point);
                    requests.push(request);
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

    /// What an entry of `problems` names, before its changes.
    fn originals(&self, entry: &Node) -> Result<Vec<Source>> {
        if !is_table(entry) {
            return self.named_sources(entry);
        }
        entry.check_keys(PROBLEM_KEYS)?;
        match (entry.get("scene"), entry.get("path")) {
            (Some(scene), None) => Ok(vec![self.scene_source(scene)?]),
            (None, Some(path)) => self.named_sources(path),
            _ => Err(entry.error("give either `scene` or `path`")),
        }
    }

    /// A scene's file beside the suite, a built-in scene or a family.
    fn scene_source(&self, node: &Node) -> Result<Source> {
        let name = node.text()?;
        let beside_suite = self.folder().join(name);
        let scene = if beside_suite.is_file() {
            Source::scene(&Source::File(beside_suite).name())
        } else if let Some(family) = Family::named(Path::new(name)) {
            Ok(Source::family(family))
        } else {
            Source::scene(name)
        };
        scene.map_err(|error| node.error(error))
    }

    /// A built-in problem, or a path or a glob beside the suite.
    fn named_sources(&self, entry: &Node) -> Result<Vec<Source>> {
        let name = entry.text()?;
        let built_in = Source::one(Path::new(name))
            .ok()
            .filter(|source| source.path().is_none());
        if let Some(dataset @ Source::Dataset(_)) = built_in {
            return Ok(vec![dataset]);
        }
        match (Source::one(&self.folder().join(name)), built_in) {
            (Ok(source), _) | (Err(_), Some(source)) => return Ok(vec![source]),
            (Err(error), None) if self.folder().join(name).exists() => return Err(error),
            (Err(_), None) => {}
        }
        let literal_folder = glob::Pattern::escape(&self.folder().to_string_lossy());
        let pattern = Path::new(&literal_folder).join(name);
        let matches = glob::glob(&pattern.to_string_lossy()).map_err(|error| entry.error(error))?;
        let mut sources = Vec::new();
        for path in matches.flatten() {
            sources.push(Source::one(&path)?);
        }
        if sources.is_empty() {
            return Err(entry.error(format!(
                "`{name}` is no dataset, and matches nothing beside the suite"
            )));
        }
        Ok(sources)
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
        if let Some(node) = table.get("budget") {
            let budget = Budget::new(self.cost.clone(), number(node)?);
            settings.budget = Some(budget.map_err(|error| node.error(error))?);
        }
        let settings = named.over(settings).map_err(|error| table.error(error))?;
        let model = ModelFields {
            law: optional(table, "law", Node::variant)?,
            facets: optional(table, "facets", |node| small_count(node, 0))?,
            fit: optional(table, "fit", Node::variant)?,
        };
        Ok(Self {
            settings,
            model: model.or(self.model),
            warm: table.read_or("warm", self.warm, Node::variant)?,
            cost: self.cost.clone(),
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

/// The changes of each problem that an entry of `problems` stands for: its `set` and its `solver`,
/// and then one point of its `grid`.
fn problem_points(entry: &Node) -> Result<Vec<Vec<ProblemChange>>> {
    let mut fixed = Vec::new();
    for node in entries_of(entry, "set").iter().chain(entry.get("solver")) {
        fixed.push(ProblemChange {
            is_parameter: false,
            ..ProblemChange::parameter(&node.key, &word(node)?)
        });
    }
    let points = points_of(entry)?.into_iter();
    Ok(points
        .map(|point| [fixed.clone(), point].concat())
        .collect())
}

/// The spec of one entry of `solvers`, which is a spec or a table with one.
fn spec_of(entry: &Node) -> Result<Spec> {
    let mut base = entry;
    if is_table(entry) {
        entry.check_keys(&[RUN_KEYS, SOLVER_KEYS].concat())?;
        base = entry.require("spec")?;
    }
    base.text()?.parse().map_err(|error| base.error(error))
}
