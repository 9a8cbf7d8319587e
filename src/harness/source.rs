//! Where problems come from: files, folders of files and the built-in datasets.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::datasets::{DATASETS, Dataset};
use super::{Input, Observer};
use crate::common::{Error, Result, ensure, suggestion};
use crate::dynamics::scene::Recipe;
use crate::problems::ProblemFile;
use crate::problems::formats::{extension, looks_like_problem};

/// A problem that has not been read yet.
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

    /// One file or dataset. A file wins over a dataset of its name, and that over a folder.
    pub fn one(argument: &Path) -> Result<Self> {
        if let Some(scene) = argument
            .to_str()
            .and_then(|text| text.strip_prefix("scene:"))
            .filter(|_| !argument.exists())
        {
            let mut parts = scene.split(';').map(str::to_owned);
            let name = parts.next().unwrap_or_default();
            return Recipe::find(&name).map(|_| Self::Scene {
                name,
                changes: parts.collect(),
            });
        }
        match Dataset::named(argument) {
            Some(dataset) if !argument.is_file() => Ok(Self::Dataset(dataset)),
            _ if argument.exists() => Ok(Self::File(argument.to_owned())),
            _ if argument.extension().is_some() || argument.components().count() > 1 => Err(
                Error::file(argument, "no such file or folder; check the path"),
            ),
            _ => {
                let names: Vec<&str> = DATASETS.iter().map(|dataset| dataset.name).collect();
                let fix = suggestion(&argument.to_string_lossy(), &names);
                Err(Error::file(
                    argument,
                    format!("no such file, folder or dataset; {fix}"),
                ))
            }
        }
    }

    /// The problems that these arguments name, each once. With no argument, the datasets.
    pub fn all(arguments: &[PathBuf], observer: &dyn Observer) -> Result<Vec<Self>> {
        let inputs: Vec<Input> = arguments.iter().cloned().map(Input::Named).collect();
        Self::all_of(&inputs, observer)
    }

    /// The problems that these inputs stand for, each once. With no input, the datasets.
    pub fn all_of(arguments: &[Input], observer: &dyn Observer) -> Result<Vec<Self>> {
        if arguments.is_empty() {
            return Ok(DATASETS.iter().map(Self::Dataset).collect());
        }
        let mut sources = Vec::new();
        for argument in arguments {
            match Self::of(argument)? {
                Self::File(folder) if folder.is_dir() => {
                    let mut scan = Scan::default();
                    scan.visit(&folder)?;
                    ensure!(
                        !scan.problems.is_empty(),
                        "{} holds no problem; expected FCLIB .hdf5, Siconos .dat or .json files",
                        folder.display()
                    );
                    if let Some(first) = scan.others.first() {
                        let (count, first) = (
                            crate::common::words::counted(scan.others.len(), "file"),
                            first.display(),
                        );
                        observer.warn(&format!(
                            "passed over {count} of other kinds, such as {first}"
                        ));
                    }
                    sources.extend(scan.problems.into_iter().map(Self::File));
                }
                source => sources.push(source),
            }
        }
        let mut names = HashSet::new();
        sources.retain(|source| names.insert(source.name()));
        Ok(sources)
    }

    /// The dataset's name, or the path from the working folder with forward slashes.
    pub fn name(&self) -> String {
        match self {
            Self::Dataset(dataset) => dataset.name.to_owned(),
            Self::InMemory { name, .. } => name.clone(),
            Self::File(path) => relative_path(path, Path::new(".")),
            Self::Scene { name, changes } => changes
                .iter()
                .fold(format!("scene:{name}"), |text, change| {
                    format!("{text};{change}")
                }),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Scene { name, .. } => Some(Path::new(name)).filter(|path| path.is_file()),
            Self::Dataset(_) | Self::InMemory { .. } => None,
        }
    }

    /// Reads the problem, and passes the reader's warnings on.
    pub fn load(&self, observer: &dyn Observer) -> Result<ProblemFile> {
        let mut file = match self {
            Self::Dataset(dataset) => dataset.load()?,
            Self::InMemory { file, .. } => ProblemFile::clone(file),
            Self::File(path) => ProblemFile::read(path)?,
            Self::Scene { name, changes } => super::simulation::last_problem(name, changes)?,
        };
        file.warnings
            .extend(super::simulation::noted_warning(&file.description));
        if let Some(path) = self
            .path()
            .filter(|path| Dataset::named(path).is_some() || Recipe::is_hidden_by(path))
        {
            file.warnings.push(hidden_built_in(path));
        }
        file.warnings
            .iter()
            .for_each(|warning| observer.warn(&format!("{}: {warning}", self.name())));
        Ok(file)
    }
}

/// The warning for a file that is read in place of the built-in dataset or scene of its name.
fn hidden_built_in(path: &Path) -> String {
    format!(
        "this is the file ./{}, not the built-in of that name",
        path.display()
    )
}

/// The scene that a user names, with a warning if that is a file which hides a built-in one.
pub(crate) fn named_recipe(scene: &str, observer: &dyn Observer) -> Result<Recipe> {
    let recipe = Recipe::find(scene)?;
    if Recipe::is_hidden_by(Path::new(scene)) {
        observer.warn(&hidden_built_in(Path::new(scene)));
    }
    Ok(recipe)
}

/// The way from the folder `base` to `path`, with forward slashes.
pub(crate) fn relative_path(path: &Path, base: &Path) -> String {
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let base = base.canonicalize().unwrap_or_else(|_| absolute(base));
    let way = pathdiff::diff_paths(absolute(path), base).unwrap_or_else(|| path.to_owned());
    let way = way
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    if way.is_empty() { ".".to_owned() } else { way }
}

#[derive(Default)]
struct Scan {
    problems: Vec<PathBuf>,
    others: Vec<PathBuf>,
    /// Symbolic links can lead in a circle.
    visited: HashSet<PathBuf>,
}

impl Scan {
    fn visit(&mut self, folder: &Path) -> Result<()> {
        let unreadable =
            |error: std::io::Error| Error::file(folder, format!("cannot be listed: {error}"));
        if !self
            .visited
            .insert(folder.canonicalize().map_err(unreadable)?)
        {
            return Ok(());
        }
        let entries = std::fs::read_dir(folder)
            .map_err(unreadable)?
            .map(|entry| entry.map(|entry| entry.path()));
        let mut paths: Vec<PathBuf> = entries.collect::<Result<_, _>>().map_err(unreadable)?;
        paths.retain(|path| {
            !path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        });
        paths.sort();
        for path in paths {
            if path.is_dir() {
                let is_report = path.join("index.html").is_file() && path.join(".plots").is_file();
                if !is_report {
                    self.visit(&path)?;
                }
            } else if matches!(extension(&path).as_str(), "hdf5" | "h5" | "dat")
                || looks_like_problem(&path)
            {
                self.problems.push(path);
            } else {
                self.others.push(path);
            }
        }
        Ok(())
    }
}
