//! Steps a scene with any solver, and saves its problems and a report.

use std::path::{Path, PathBuf};

use crate::common::outputs::{check_output, check_report_folder};
use crate::common::{Result, ensure};
use crate::dynamics::Scene;
pub use crate::dynamics::{SimulationWarning, WarningKind};
use crate::harness::simulation::{
    DEFAULT_SOLVER, RerunRequest, SimulationJob, StoredSimulation, simulate, stepping_solver,
};
pub use crate::harness::simulation::{Simulated, SimulationSummary};
use crate::harness::source::named_recipe;
use crate::harness::{Bench, Limits};
use crate::kernels::with_threads;
use crate::problems::ModelFields;
use crate::problems::formats::OutputFormat;
use crate::solvers::Settings;

/// One run of a scene.
///
/// ```
/// use conebench::commands::simulate::Simulate;
/// use conebench::{Bench, ProblemFile};
///
/// let folder = tempfile::tempdir()?;
/// let export = folder.path().join("block.json");
///
/// // A block on a slope that is flatter than its friction angle stays where it is.
/// let mut simulate = Simulate::new("incline");
/// simulate.set = vec!["angle=20".to_owned()];
/// simulate.steps = Some(10);
/// simulate.solver = "nsgs".to_owned();
/// simulate.export = Some(export.clone());
/// let summary = simulate.run(&Bench::default())?.summary;
///
/// assert_eq!(summary.failure, None);
/// assert_eq!(summary.steps, 10);
/// assert!(summary.kinetic_energy < 1e-12);
/// assert_eq!(ProblemFile::read(&export)?.problem.contacts(), summary.contacts);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Simulate {
    /// A built-in scene's name, or the path of a TOML file.
    pub scene: String,
    /// Changes to the scene's parameters or settings, each as `KEY=VALUE`.
    pub set: Vec<String>,
    /// In place of the scene's number of steps.
    pub steps: Option<u64>,
    /// The solver's spec; `pgs:order=colored` by default.
    pub solver: String,
    /// They hold for each step. The scene gives the default tolerance and iterations.
    pub limits: Limits,
    /// The friction model, where the spec names none. The scene may give the default law.
    pub model: ModelFields,
    /// The `.hdf5` or `.json` file for the last step's problem.
    pub export: Option<PathBuf>,
    /// Exports every so many steps instead, each with its number in the file's name.
    pub export_every: Option<u64>,
    /// The folder for every step's problem and `sequence.json`, which `compare` solves in order.
    /// An earlier recording there is replaced.
    pub record: Option<PathBuf>,
    /// The folder for tables, plots, pictures, an animation and VTK files.
    pub out: Option<PathBuf>,
    /// The folder for the problem of a step that the solver fails on, if there is neither `out` nor
    /// `export` to put it beside. With `None` it is only returned.
    pub failure_folder: Option<PathBuf>,
}

impl Simulate {
    /// The scene as its recipe has it, with the default solver and no files.
    pub fn new(scene: impl Into<String>) -> Self {
        Self {
            scene: scene.into(),
            set: Vec::new(),
            steps: None,
            solver: DEFAULT_SOLVER.to_owned(),
            limits: Limits::default(),
            model: ModelFields::default(),
            export: None,
            export_every: None,
            record: None,
            out: None,
            failure_folder: None,
        }
    }

    /// The scene's TOML, without the changes: what `--print-recipe` prints.
    pub fn recipe(&self, bench: &Bench) -> Result<String> {
        Ok(named_recipe(&self.scene, bench.observer())?.text)
    }

    /// Steps the scene.
    ///
    /// A step that fails is no error, but ends the run with a [`SimulationSummary::failure`]. If
    /// the solver is at fault, that step's problem is saved: in [`Self::out`], else beside
    /// [`Self::export`], else in the working folder.
    ///
    /// Files replace those of an earlier run only at the end, so a cancelled run changes none.
    pub fn run(&self, bench: &Bench) -> Result<Simulated> {
        self.run_job(bench, false)
    }

    /// Repeats a stored simulation on its scene as that is now, and writes nothing.
    pub(super) fn rerun(
        stored: &StoredSimulation,
        machine: Limits,
        bench: &Bench,
    ) -> Result<StoredSimulation> {
        let facts = &stored.facts;
        let scene_file = stored
            .scene_file
            .as_ref()
            .map(|file| file.to_string_lossy());
        let mut request = Self::new(scene_file.as_deref().unwrap_or(&facts.scene));
        request.set = facts.set.clone();
        let chosen = stored.rerun_request();
        request.steps = chosen.steps;
        request.solver = chosen.spec;
        request.limits = Limits {
            tolerance: chosen.tolerance,
            max_iterations: chosen.max_iterations,
            measure: chosen.measure,
            time_limit: machine.time_limit.or(chosen.time_limit),
            ..machine
        };
        request.model = ModelFields {
            law: chosen.law,
            facets: chosen.facets,
            fit: chosen.fit,
        };
        let mut simulated = request.run_job(bench, true)?;
        let mut again = StoredSimulation::new(&simulated.summary, simulated.trajectory.take())?;
        again.rename_scene(&facts.scene);
        Ok(again)
    }

    fn run_job(&self, bench: &Bench, returns_trajectory: bool) -> Result<Simulated> {
        bench.cancellation().check()?;
        let scene = self.build_scene(bench)?;
        let steps = self.steps.unwrap_or(scene.steps);
        let mut contender = stepping_solver(bench.registry(), &self.solver, self.model, &scene)?;
        let settings = self.limits.over(scene.settings(&contender))?;
        let contenders = std::slice::from_ref(&contender);
        self.limits
            .check_used(self.model, contenders, bench.observer())?;
        if let Some(folder) = &self.out {
            check_report_folder(folder, [Path::new(&self.scene)])?;
        }
        self.check_export(steps)?;
        ensure!(
            self.record.is_none() || steps > 0,
            "a run of 0 steps has nothing to record; raise --steps"
        );

        let job = SimulationJob {
            request: self.rerun_request(),
            scene_name: &self.scene,
            changes: &self.set,
            steps,
            settings: bench.cancellable(&settings),
            export: self.export.as_deref(),
            export_every: self.export_every,
            record: self.record.as_deref(),
            named_law: self.model.law.or(scene.law),
            out: self.out.as_deref(),
            returns_trajectory,
            failure_folder: self.failure_folder.as_deref(),
        };
        with_threads(settings.threads, || {
            simulate(&job, scene, &mut contender, bench.observer())
        })
    }

    fn rerun_request(&self) -> RerunRequest {
        RerunRequest {
            spec: self.solver.clone(),
            steps: self.steps,
            tolerance: self.limits.tolerance,
            max_iterations: self.limits.max_iterations,
            time_limit: self.limits.time_limit,
            measure: self.limits.measure,
            law: self.model.law,
            facets: self.model.facets,
            fit: self.model.fit,
        }
    }

    fn build_scene(&self, bench: &Bench) -> Result<Scene> {
        let recipe = named_recipe(&self.scene, bench.observer())?;
        let threads = self.limits.over(Settings::default())?.threads;
        with_threads(threads, || recipe.scene(&self.set))
    }

    /// Refuses an export that could not be written, before any time is spent on the steps.
    fn check_export(&self, steps: u64) -> Result<()> {
        let Some(path) = &self.export else {
            ensure!(self.export_every.is_none(), "--export-every needs --export");
            return Ok(());
        };
        OutputFormat::of(path)?;
        let least_steps = self.export_every.unwrap_or(1);
        ensure!(least_steps > 0, "--export-every must be at least 1");
        ensure!(
            least_steps <= steps,
            "a run of {steps} steps has nothing to export; raise --steps to {least_steps}"
        );
        // The export may go into the report's folder, which does not exist yet.
        let is_in_report = self.out.is_some() && path.parent() == self.out.as_deref();
        if !is_in_report || path.exists() {
            check_output(path, [Path::new(&self.scene)])?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::cancelling::bench_cancelled_at;
    use crate::common::Error;

    #[test]
    fn a_cancelled_run_is_an_error_and_leaves_no_summary() {
        let bench = bench_cancelled_at(2);
        let folder = tempfile::tempdir().unwrap();
        let mut request = Simulate::new("incline");
        request.out = Some(folder.path().join("report"));
        assert!(matches!(request.run(&bench), Err(Error::Cancelled)));
        assert!(!folder.path().join("report/simulation.json").exists());
    }

    #[test]
    fn a_failed_steps_problem_is_returned_and_is_saved_only_where_it_is_asked_for() {
        let mut request = Simulate::new("incline");
        request.solver = "nsgs:local=sphere".to_owned();
        let unsaved = request.run(&Bench::default()).unwrap();
        assert!(unsaved.summary.failure.is_some() && unsaved.last_problem.is_some());
        assert_eq!(unsaved.summary.failed_problem, None);

        let folder = tempfile::tempdir().unwrap();
        request.failure_folder = Some(folder.path().into());
        let saved = request.run(&Bench::default()).unwrap().summary;
        let path = saved.failed_problem.unwrap();
        assert!(path.starts_with(folder.path()) && path.is_file());
    }

    #[test]
    fn an_export_interval_needs_a_file_and_cannot_be_zero() {
        let folder = tempfile::tempdir().unwrap();
        let mut request = Simulate::new("incline");
        let refusal = |request: &Simulate| request.run(&Bench::default()).unwrap_err().to_string();
        request.export_every = Some(2);
        assert_eq!(refusal(&request), "--export-every needs --export");
        request.export = Some(folder.path().join("step.json"));
        request.export_every = Some(0);
        assert_eq!(refusal(&request), "--export-every must be at least 1");
    }

    #[test]
    fn the_last_problem_is_the_one_that_the_summary_counts() {
        let mut request = Simulate::new("cannonballs");
        request.steps = Some(3);
        let simulated = request.run(&Bench::default()).unwrap();
        let contacts = simulated.last_problem.unwrap().contacts();
        assert!(contacts > 0 && contacts == simulated.summary.contacts);
    }
}
