//! What a simulation is asked to do, besides its scene and its solver.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::problems::{Fit, Law, Measure};
use crate::solvers::{Run, Settings};

/// What the user chose besides the scene and its changes. A rerun leaves the rest to the scene.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RerunRequest {
    pub spec: String,
    pub steps: Option<u64>,
    pub tolerance: Option<f64>,
    pub max_iterations: Option<u64>,
    pub time_limit: Option<f64>,
    pub measure: Option<Measure>,
    pub law: Option<Law>,
    pub facets: Option<u32>,
    pub fit: Option<Fit>,
}

pub(crate) struct SimulationJob<'a> {
    pub request: RerunRequest,
    /// The scene's name or path, and its `--set` changes.
    pub scene_name: &'a str,
    pub changes: &'a [String],
    pub steps: u64,
    /// The limits of each step.
    pub settings: Settings,
    /// The file for the last step's problem.
    pub export: Option<&'a Path>,
    /// If set, every so many steps are exported instead, to numbered files.
    pub export_every: Option<u64>,
    /// The folder for the sequence of all the steps' problems.
    pub record: Option<&'a Path>,
    /// The law that the caller or the scene names for every solver. Recorded problems state it.
    pub named_law: Option<Law>,
    /// The report's folder.
    pub out: Option<&'a Path>,
    /// Whether the trajectory is returned. A report has it in any case.
    pub returns_trajectory: bool,
    /// The folder for a failed step's problem, if there is neither a report nor an export.
    pub failure_folder: Option<&'a Path>,
}

impl SimulationJob<'_> {
    /// The scene's name, without its folder and extension.
    pub(super) fn scene_title(&self) -> String {
        let stem = Path::new(self.scene_name).file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }

    /// The title with the changes, as the command line gives them.
    pub(super) fn scene_command(&self) -> String {
        let mut command = self.scene_title();
        for change in self.changes {
            command += &format!(" --set {change}");
        }
        command
    }

    /// Where the problem of the step with this run and this number comes from.
    pub(super) fn step_description(&self, run: &Run, number: u64) -> String {
        format!(
            "Step {number} of the conebench scene {}, stepped with {} ({}), at most {} iterations \
             a step. Each body has its velocity and angular velocity in world axes.",
            self.scene_command(),
            run.label,
            run.model,
            self.settings.max_iterations
        )
    }
}
