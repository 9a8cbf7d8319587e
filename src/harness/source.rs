//! Where problems come from: files, folders, the built-in datasets, scenes and memory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bench::{Bench, Observer};
use super::datasets::{DEFAULT_DATASETS, Dataset};
use super::folder_scan::problems_in;
use super::input::Input;
use super::paths::relative_path;
use super::simulation::{last_step_problem, noted_warning};
use crate::common::{Error, Result, ensure, invalid, suggestion};
use crate::dynamics::scene::Recipe;
use crate::problems::ProblemFile;

/// Starts the name of a problem that a scene makes.
const SCENE_PREFIX: &str = "scene:";

/// One problem, found but not read yet.
#[derive(Clone)]
pub(crate) enum Source {
    File(PathBuf),
    Dataset(&'static Dataset),
    /// The last step of a simulation, named `scene:NAME;KEY=VALUE;…`.
    Scene {
        name: String,
        changes: Vec<String>,
    },
    InMemory {
        name: String,
        file: Arc<ProblemFile>,
    },
}

impl Source {
    /// A problem that is at hand already.
    pub fn in_memory(name: &str, problem: impl Into<ProblemFile>) -> Self {
        Self::InMemory {
            name: name.to_owned(),
            file: Arc::new(problem.into()),
        }
    }

    /// The one problem that an input stands for.
    pub fn of(input: &Input) -> Result<Self> {
        match input {
            Input::Named(name) => Self::one(name),
            Input::InMemory { name, file } => Ok(Self::InMemory {
                name: name.clone(),
                file: Arc::clone(file),
            }),
        }
    }

    /// The problem of this name. A file wins over a dataset of its name, and that over a folder.
    pub fn one(name: &Path) -> Result<Self> {
        if let Some(dataset) = Dataset::named(name)
            && !name.is_file()
        {
            return Ok(Self::Dataset(dataset));
        }
        if name.exists() {
            return Ok(Self::File(name.to_owned()));
        }
        if let Some(scene) = name
            .to_str()
            .and_then(|text| text.strip_prefix(SCENE_PREFIX))
        {
            return Self::scene(scene);
        }
        Err(not_found(name))
    }

    /// From `NAME;KEY=VALUE;…`.
    fn scene(text: &str) -> Result<Self> {
        let mut parts = text.split(';').map(str::to_owned);
        let name = parts.next().unwrap_or_default();
        Recipe::find(&name)?;
        Ok(Self::Scene {
            name,
            changes: parts.collect(),
        })
    }

    /// The problems that these inputs stand for, each once. With no input, the plain datasets.
    pub fn all_of(inputs: &[Input], observer: &dyn Observer) -> Result<Vec<Self>> {
        if inputs.is_empty() {
            return Ok(DEFAULT_DATASETS.iter().map(Self::Dataset).collect());
        }
        let mut sources = Vec::new();
        for input in inputs {
            match Self::of(input)? {
                Self::File(folder) if folder.is_dir() => {
                    let files = problems_in(&folder, observer)?;
                    sources.extend(files.into_iter().map(Self::File));
                }
                source => sources.push(source),
            }
        }
        without_repeats(sources)
    }

    /// What results call the problem. A file's name is its path from the working folder.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => relative_path(path, Path::new(".")),
            Self::Dataset(dataset) => dataset.name.to_owned(),
            Self::Scene { name, changes } => scene_problem_name(name, changes),
            Self::InMemory { name, .. } => name.clone(),
        }
    }

    /// The file that the problem is read or made from.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Scene { name, .. } => Some(Path::new(name)).filter(|path| path.is_file()),
            Self::Dataset(_) | Self::InMemory { .. } => None,
        }
    }

    /// Reads the problem, and tells the bench's observer of the reader's warnings.
    pub fn read(&self, bench: &Bench) -> Result<ProblemFile> {
        let mut file = match self {
            Self::File(path) => {
                let mut file = ProblemFile::read(path)?;
                file.problem.set_path(path);
                file
            }
            Self::Dataset(dataset) => dataset.load()?,
            Self::Scene { name, changes } => {
                last_step_problem(name, changes, bench.cancellation())?
            }
            // Whoever read it has had its warnings.
            Self::InMemory { file, .. } => return Ok(ProblemFile::clone(file)),
        };
        if let Some(warning) = noted_warning(&file.description) {
            file.warnings.push(warning);
        }
        if let Some(path) = self.path()
            && (Dataset::named(path).is_some() || Recipe::is_hidden_by(path))
        {
            file.warnings.push(hidden_built_in(path));
        }
        for warning in &file.warnings {
            bench
                .observer()
                .warn(&format!("{}: {warning}", self.name()));
        }
        Ok(file)
    }

    /// The hash of a problem in memory. Any other is told by its name.
    fn hash_in_memory(&self) -> Option<String> {
        match self {
            Self::InMemory { file, .. } => Some(file.problem.hash()),
            Self::File(_) | Self::Dataset(_) | Self::Scene { .. } => None,
        }
    }
}

impl Input {
    /// Reads or makes the one problem that it stands for. The bench's observer hears the warnings.
    pub fn read(&self, bench: &Bench) -> Result<ProblemFile> {
        Source::of(self)?.read(bench)
    }

    /// The names of the built-in datasets.
    pub fn dataset_names() -> Vec<&'static str> {
        Dataset::all().map(|dataset| dataset.name).collect()
    }

    /// The built-in dataset of this name, even if a file has that name too.
    pub fn dataset(name: &str) -> Result<Self> {
        let Some(dataset) = Dataset::named(Path::new(name)) else {
            let fix = suggestion(name, &Self::dataset_names());
            return Err(invalid!("there is no dataset `{name}`; {fix}"));
        };
        Ok(Self::in_memory(name, dataset.load()?))
    }
}

/// The name of the problem at the last step of a scene with these changes.
pub(crate) fn scene_problem_name(scene: &str, changes: &[String]) -> String {
    let mut name = format!("{SCENE_PREFIX}{scene}");
    for change in changes {
        name += &format!(";{change}");
    }
    name
}

/// The scene that a user names, with a warning if that is a file which hides a built-in one.
pub(crate) fn named_recipe(scene: &str, observer: &dyn Observer) -> Result<Recipe> {
    let recipe = Recipe::find(scene)?;
    if Recipe::is_hidden_by(Path::new(scene)) {
        observer.warn(&hidden_built_in(Path::new(scene)));
    }
    Ok(recipe)
}

/// Keeps the first of each name, and refuses two different problems of one name.
fn without_repeats(sources: Vec<Source>) -> Result<Vec<Source>> {
    let mut kept: Vec<Source> = Vec::new();
    let mut places = HashMap::new();
    for source in sources {
        let place = *places.entry(source.name()).or_insert(kept.len());
        match kept.get(place) {
            None => kept.push(source),
            Some(first) => {
                ensure!(
                    first.hash_in_memory() == source.hash_in_memory(),
                    "two problems are named `{}`; give each a name of its own",
                    source.name()
                );
            }
        }
    }
    Ok(kept)
}

fn not_found(name: &Path) -> Error {
    let looks_like_path = name.extension().is_some() || name.components().count() > 1;
    if looks_like_path {
        return Error::file(name, "no such file or folder; check the path");
    }
    let fix = suggestion(&name.to_string_lossy(), &Input::dataset_names());
    Error::file(name, format!("no such file, folder or dataset; {fix}"))
}

/// The warning for a file that is read in place of the built-in dataset or scene of its name.
fn hidden_built_in(path: &Path) -> String {
    format!(
        "this is the file ./{}, not the built-in of that name",
        path.display()
    )
}
