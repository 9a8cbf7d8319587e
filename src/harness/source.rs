//! Where problems come from: files, folders, sequences, datasets, families, scenes and memory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bench::{Bench, Observer};
use super::changes::{CHANGE_SEPARATOR, Parameters, ProblemChange, changed_name, parameters_of};
use super::datasets::{DEFAULT_DATASETS, Dataset};
use super::families::{FAMILIES, Family};
use super::folder_scan::{holds_problems, problems_in, warn_of_unlisted};
use super::input::Input;
use super::paths::{folder_of, relative_path};
use super::sequence::{Sequence, SequenceStep};
use super::simulation::{last_step_problem, noted_warning};
use crate::common::{Error, Result, ensure, invalid, suggestion};
use crate::dynamics::scene::Recipe;
use crate::problems::ProblemFile;
use crate::problems::formats::extension;

/// Starts the name of a problem that a scene makes.
pub(crate) const SCENE_PREFIX: &str = "scene:";

/// The only parameter of a problem that no scene or family makes.
const FRICTION_KEY: &str = "mu";

/// One problem, found but not read yet.
#[derive(Clone)]
pub(crate) enum Source {
    File(PathBuf),
    Dataset(&'static Dataset),
    /// The last step of a simulation, named `scene:NAME;KEY=VALUE;…`.
    Scene {
        name: String,
        changes: Vec<ProblemChange>,
    },
    Family {
        family: &'static Family,
        changes: Vec<ProblemChange>,
    },
    /// One of a sequence's steps, by its index.
    Step {
        sequence: Arc<Sequence>,
        index: usize,
    },
    /// Another problem with this μ at every contact.
    WithFriction {
        original: Box<Source>,
        mu: ProblemChange,
    },
    InMemory {
        name: String,
        file: Arc<ProblemFile>,
        parameters: Parameters,
    },
}

impl Source {
    /// A problem that is at hand already.
    pub fn in_memory(name: &str, problem: impl Into<ProblemFile>) -> Self {
        Self::InMemory {
            name: name.to_owned(),
            file: Arc::new(problem.into()),
            parameters: Parameters::new(),
        }
    }

    /// The one problem that an input stands for.
    pub fn of(input: &Input) -> Result<Self> {
        match input.clone() {
            Input::Named(name) => Self::one(&name),
            Input::InMemory {
                name,
                file,
                parameters,
            } => Ok(Self::InMemory {
                name,
                file,
                parameters,
            }),
        }
    }

    /// The problem of this name, which may end in `;KEY=VALUE;…`.
    pub fn one(name: &Path) -> Result<Self> {
        if !name.exists()
            && let Some(text) = name.to_str()
            && let Some((original, changes)) = text.split_once(CHANGE_SEPARATOR)
        {
            return Self::unchanged(Path::new(original))?
                .changed(&ProblemChange::parse_all(changes)?);
        }
        Self::unchanged(name)
    }

    /// A file wins over a dataset or a family of its name. A folder wins only over a family, and
    /// only if it holds problems, so that a report may be named after its family.
    fn unchanged(name: &Path) -> Result<Self> {
        if let Some(dataset) = Dataset::named(name)
            && !name.is_file()
        {
            return Ok(Self::Dataset(dataset));
        }
        if let Some(family) = Family::named(name)
            && !name.is_file()
            && !holds_problems(name)
        {
            return Ok(Self::family(family));
        }
        if name.is_file() && extension(name) == "toml" {
            return Self::scene(&relative_path(name, Path::new(".")));
        }
        if name.exists() {
            return Ok(Self::File(name.to_owned()));
        }
        match name
            .to_str()
            .and_then(|text| text.strip_prefix(SCENE_PREFIX))
        {
            Some(scene) => Self::scene(scene),
            None => Err(not_found(name)),
        }
    }

    pub fn family(family: &'static Family) -> Self {
        let changes = Vec::new();
        Self::Family { family, changes }
    }

    pub fn scene(name: &str) -> Result<Self> {
        Recipe::find(name)?;
        Ok(Self::Scene {
            name: name.to_owned(),
            changes: Vec::new(),
        })
    }

    /// The same problem with these changes too.
    pub fn changed(mut self, added: &[ProblemChange]) -> Result<Self> {
        for change in added {
            if let Self::Scene { changes, .. } | Self::Family { changes, .. } = &mut self {
                changes.retain(|earlier| earlier.key != change.key);
                changes.push(change.clone());
            } else {
                self = self.with_friction(change)?;
            }
        }
        if let Self::Family { family, changes } = &self {
            family.values(changes)?;
        }
        Ok(self)
    }

    fn with_friction(self, mu: &ProblemChange) -> Result<Self> {
        ensure!(
            mu.key == FRICTION_KEY,
            "{} has no parameter `{}`; only its {FRICTION_KEY} can change, unless it is named as \
             a scene, by {SCENE_PREFIX}NAME",
            self.name(),
            mu.key
        );
        ensure!(mu.number()? >= 0.0, "{mu} is not allowed; give at least 0");
        let original = match self {
            Self::WithFriction { original, .. } => original,
            other => Box::new(other),
        };
        let mu = mu.clone();
        Ok(Self::WithFriction { original, mu })
    }

    /// The problems that these inputs stand for, each once. With no input, the plain datasets.
    pub fn all_of(inputs: &[Input], observer: &dyn Observer) -> Result<Vec<Self>> {
        Self::on_grid(inputs, &[Vec::new()], observer)
    }

    /// The same, each input with each of these lists of changes in turn.
    pub fn on_grid(
        inputs: &[Input],
        points: &[Vec<ProblemChange>],
        observer: &dyn Observer,
    ) -> Result<Vec<Self>> {
        let mut originals = Vec::new();
        if inputs.is_empty() {
            originals.extend(DEFAULT_DATASETS.iter().map(Self::Dataset));
        }
        for input in inputs {
            originals.push(Self::of(input)?);
        }
        let mut sources = Vec::new();
        for original in originals {
            sources.extend(original.at_points(points, observer)?);
        }
        without_repeats(sources)
    }

    /// All the problems that it stands for, with the first list of changes, then with the next.
    pub fn at_points(
        self,
        points: &[Vec<ProblemChange>],
        observer: &dyn Observer,
    ) -> Result<Vec<Self>> {
        let members = self.members(observer)?;
        let mut sources = Vec::new();
        for changes in points {
            for member in &members {
                sources.push(member.clone().changed(changes)?);
            }
        }
        Ok(sources)
    }

    /// The problems of a folder or the steps of a sequence, and otherwise itself.
    fn members(self, observer: &dyn Observer) -> Result<Vec<Self>> {
        let path = match self {
            Self::File(path) => path,
            Self::WithFriction { original, mu } => {
                return original.at_points(&[vec![mu]], observer);
            }
            other => return Ok(vec![other]),
        };
        let mut members = Vec::new();
        if let Some(file) = Sequence::file_at(&path) {
            let sequence = Arc::new(Sequence::read(&file)?);
            warn_of_unlisted(folder_of(&file), &sequence, observer);
            for index in 0..sequence.steps.len() {
                let sequence = Arc::clone(&sequence);
                members.push(Self::Step { sequence, index });
            }
        } else if path.is_dir() {
            for file in problems_in(&path, observer)? {
                members.extend(Self::File(file).members(observer)?);
            }
        } else {
            members.push(Self::File(path));
        }
        Ok(members)
    }

    /// What results call the problem. A file's name is its path from the working folder.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => relative_path(path, Path::new(".")),
            Self::Dataset(dataset) => dataset.name.to_owned(),
            Self::Scene { name, changes } => {
                changed_name(&format!("{SCENE_PREFIX}{name}"), changes)
            }
            Self::Family { family, changes } => changed_name(family.name, changes),
            Self::Step { sequence, index } => {
                relative_path(sequence.file_of(*index), Path::new("."))
            }
            Self::WithFriction { original, mu } => {
                changed_name(&original.name(), std::slice::from_ref(mu))
            }
            Self::InMemory { name, .. } => name.clone(),
        }
    }

    /// The file that the problem is read or made from.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Scene { name, .. } => Some(Path::new(name)).filter(|path| path.is_file()),
            Self::Step { sequence, index } => Some(sequence.file_of(*index)),
            Self::WithFriction { original, .. } => original.path(),
            Self::Dataset(_) | Self::Family { .. } | Self::InMemory { .. } => None,
        }
    }

    /// Its values in a study.
    pub fn parameters(&self) -> Parameters {
        match self {
            Self::Scene { changes, .. } | Self::Family { changes, .. } => parameters_of(changes),
            Self::WithFriction { original, mu } => {
                let mut parameters = original.parameters();
                parameters.extend(parameters_of(std::slice::from_ref(mu)));
                parameters
            }
            Self::InMemory { parameters, .. } => parameters.clone(),
            Self::File(_) | Self::Dataset(_) | Self::Step { .. } => Parameters::new(),
        }
    }

    /// Its place in a sequence, if it is a step of one.
    pub fn place(&self) -> Option<SequencePlace<'_>> {
        match self {
            Self::Step { sequence, index } => Some(SequencePlace {
                name: sequence.name().to_owned(),
                sequence,
                step: &sequence.steps[*index],
            }),
            Self::WithFriction { original, mu } => {
                let mut place = original.place()?;
                place.name = changed_name(&place.name, std::slice::from_ref(mu));
                Some(place)
            }
            _ => None,
        }
    }

    /// Reads the problem, and tells the bench's observer of the reader's warnings.
    pub fn read(&self, bench: &Bench) -> Result<ProblemFile> {
        let mut file = match self {
            Self::File(path) => read_file(path)?,
            Self::Dataset(dataset) => dataset.load()?,
            Self::Scene { name, changes } => last_step_problem(name, changes, bench)?,
            Self::Family { family, changes } => family.problem(changes)?,
            Self::Step { sequence, index } => read_step(sequence, *index)?,
            Self::WithFriction { original, mu } => {
                let mut file = original.read(bench)?;
                let changed = file.problem.with_friction(mu.number()?);
                file.problem = changed.map_err(|error| error.in_file(Path::new(&self.name())))?;
                file.solution = None;
                return Ok(file);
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
    pub fn hash_in_memory(&self) -> Option<String> {
        match self {
            Self::InMemory { file, .. } => Some(file.problem.hash()),
            Self::WithFriction { original, .. } => original.hash_in_memory(),
            _ => None,
        }
    }
}

/// Where a problem stands in a sequence.
pub(crate) struct SequencePlace<'a> {
    /// What results call the sequence.
    pub name: String,
    pub sequence: &'a Sequence,
    pub step: &'a SequenceStep,
}

fn read_file(path: &Path) -> Result<ProblemFile> {
    if Sequence::file_at(path).is_some() {
        let cause = "is a sequence of problems; name one step's file, or use `compare`";
        return Err(Error::file(path, cause));
    }
    let mut file = ProblemFile::read(path)?;
    file.problem.set_path(path);
    Ok(file)
}

/// The sequence's warning goes with its last step, so that it is given once.
fn read_step(sequence: &Sequence, index: usize) -> Result<ProblemFile> {
    let path = sequence.file_of(index);
    let mut file = read_file(path)?;
    let fit = sequence.steps[index].check_fits(&file.problem);
    fit.map_err(|error| error.in_file(path))?;
    if index + 1 == sequence.steps.len() {
        file.warnings.extend(sequence.warning.clone());
    }
    Ok(file)
}

impl Input {
    /// Reads or makes the one problem that it stands for. The bench's observer hears the warnings.
    pub fn read(&self, bench: &Bench) -> Result<ProblemFile> {
        Source::of(self)?.read(bench)
    }

    /// The values that its runs hold as their parameters, such as the changes in its name.
    pub fn parameters(&self) -> Result<Parameters> {
        Ok(Source::of(self)?.parameters())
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

/// The scene that a user names, with a warning if that is a file which hides a built-in one.
pub(crate) fn named_recipe(scene: &str, observer: &dyn Observer) -> Result<Recipe> {
    let recipe = Recipe::find(scene)?;
    if Recipe::is_hidden_by(Path::new(scene)) {
        observer.warn(&hidden_built_in(Path::new(scene)));
    }
    Ok(recipe)
}

/// Keeps the first of each name, and refuses two different problems of one name.
pub(crate) fn without_repeats(sources: Vec<Source>) -> Result<Vec<Source>> {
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
                ensure!(
                    first.place().is_some() == source.place().is_some(),
                    "{} is given on its own and as a step of its sequence; drop one",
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
    let text = name.to_string_lossy();
    let mut known = Input::dataset_names();
    known.extend(FAMILIES.iter().map(|family| family.name));
    let fix = match Recipe::built_in(&text) {
        Ok(_) => format!("for the last step of that scene, write {SCENE_PREFIX}{text}"),
        Err(_) => suggestion(&text, &known),
    };
    Error::file(name, format!("no such file, folder or dataset; {fix}"))
}

/// The warning for a file that is read in place of the built-in dataset or scene of its name.
fn hidden_built_in(path: &Path) -> String {
    format!(
        "this is the file ./{}, not the built-in of that name",
        path.display()
    )
}
