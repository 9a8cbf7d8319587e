//! What a simulation is asked to do, besides its scene and its solver.

use std::path::Path;

use crate::solvers::Settings;

pub(crate) struct SimulationJob<'a> {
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
    /// The report's folder.
    pub out: Option<&'a Path>,
    /// The folder for a failed step's problem, if there is neither a report nor an export.
    pub failure_folder: Option<&'a Path>,
}
