//! `simulation.json`: a simulation's summary, and its trajectory.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::summary::{FORMAT, VERSION};
use super::trajectory::StoredTrajectory;
use super::{RerunRequest, SimulationSummary};
use crate::common::text::{self, readable_json};
use crate::common::{Result, invalid};
use crate::harness::paths::{folder_of, relative_path};
use crate::harness::results::Results;
use crate::problems::{FrictionModel, ModelFields};

pub(super) const SIMULATION_FILE: &str = "simulation.json";

pub(crate) struct StoredSimulation {
    /// The keys of the summary that `check` reads.
    pub facts: SimulationFacts,
    /// All of them, in order.
    summary: Map<String, Value>,
    /// `None` for what `--json` prints, and for the files of the first release.
    pub trajectory: Option<StoredTrajectory>,
    /// Where the scene's file is; `None` for a built-in scene.
    pub scene_file: Option<PathBuf>,
}

/// See [`SimulationSummary`].
#[derive(Deserialize)]
pub(crate) struct SimulationFacts {
    pub scene: String,
    pub set: Vec<String>,
    pub solver: String,
    #[serde(flatten)]
    pub model: FrictionModel,
    pub max_iterations: u64,
    pub tolerance: f64,
    pub failure: Option<String>,
    pub steps: u64,
    pub time: f64,
    pub state_hash: String,
}

#[derive(Serialize, Deserialize)]
struct SimulationDocument<Summary, Frames> {
    #[serde(flatten)]
    summary: Summary,
    trajectory: Option<Frames>,
}

#[derive(Deserialize)]
struct FormatKey {
    format: Option<String>,
}

impl StoredSimulation {
    pub fn new(summary: &SimulationSummary, trajectory: Option<StoredTrajectory>) -> Result<Self> {
        let Ok(Value::Object(keys)) = serde_json::to_value(summary) else {
            return Err(invalid!("cannot write the simulation's summary as JSON"));
        };
        let scene = Path::new(&summary.scene);
        Self::of_parts(keys, trajectory, scene.is_file().then(|| scene.to_owned()))
    }

    fn of_parts(
        summary: Map<String, Value>,
        trajectory: Option<StoredTrajectory>,
        scene_file: Option<PathBuf>,
    ) -> Result<Self> {
        let facts = SimulationFacts::deserialize(&summary)
            .map_err(|error| invalid!("not valid as {FORMAT} JSON: {error}"))?;
        Ok(Self {
            facts,
            summary,
            trajectory,
            scene_file,
        })
    }

    /// The simulation's file, if `path` is one, or a folder that holds one and no results.
    pub fn file_at(path: &Path) -> Option<PathBuf> {
        if path.is_dir() {
            let file = path.join(SIMULATION_FILE);
            return (file.is_file() && !Results::file_of(path).exists()).then_some(file);
        }
        // A pipe can be read only once.
        if !path.is_file() {
            return None;
        }
        // A file that cannot be read is left to the reader of results, unless its name tells.
        let text = text::read(path).unwrap_or_default();
        let is_simulation = match serde_json::from_str::<FormatKey>(&text) {
            Ok(key) => key.format.as_deref() == Some(FORMAT),
            Err(_) => path.ends_with(SIMULATION_FILE),
        };
        is_simulation.then(|| path.to_owned())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = text::read(path)?;
        Self::parse(&text, folder_of(path)).map_err(|error| error.in_file(path))
    }

    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let document: SimulationDocument<_, StoredTrajectory> =
            text::versioned_json(text, FORMAT, VERSION)?;
        let mut scene_file = None;
        if let Some(trajectory) = &document.trajectory {
            trajectory.check()?;
            scene_file = trajectory.scene_file.as_ref().map(|way| folder.join(way));
        }
        Self::of_parts(document.summary, document.trajectory, scene_file)
    }

    /// Without a trajectory it is not known what the user chose, so all is as it was.
    pub fn rerun_request(&self) -> RerunRequest {
        if let Some(trajectory) = &self.trajectory {
            return trajectory.request.clone();
        }
        let model = ModelFields::exactly(self.facts.model);
        RerunRequest {
            spec: self.facts.solver.clone(),
            steps: Some(self.facts.steps),
            tolerance: Some(self.facts.tolerance),
            max_iterations: Some(self.facts.max_iterations),
            law: model.law,
            facets: model.facets,
            fit: model.fit,
            ..RerunRequest::default()
        }
    }

    /// Gives a rerun the name by which its baseline knows the scene.
    pub fn rename_scene(&mut self, name: &str) {
        name.clone_into(&mut self.facts.scene);
        self.summary.insert("scene".to_owned(), name.into());
    }

    /// The text of the file, if it lies in this folder.
    pub fn json_in(&mut self, folder: &Path) -> Result<String> {
        if let Some(trajectory) = &mut self.trajectory {
            let file = self.scene_file.as_ref();
            let file = file.map(|file| file.canonicalize().unwrap_or_else(|_| file.clone()));
            trajectory.scene_file = file.map(|file| relative_path(&file, folder));
        }
        readable_json(&SimulationDocument {
            summary: &self.summary,
            trajectory: self.trajectory.as_ref(),
        })
    }
}
