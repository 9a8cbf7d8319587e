//! Runs a scene, and saves what was asked for.

mod convergence;
mod last_step;
mod output;

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::time::Instant;

use convergence::Convergence;
pub(crate) use convergence::{as_note, noted_warning};
pub(crate) use last_step::{DEFAULT_SOLVER, last_step_problem};
use output::Output;
use serde::Serialize;

use super::Observer;
use super::results::Provenance;
use crate::common::Result;
use crate::common::words::slug;
use crate::dynamics::world::World;
use crate::dynamics::{Scene, Simulation, Step, StepStatistics};
use crate::kernels::with_threads;
use crate::problems::{FrictionModel, ProblemFile, Solution};
use crate::solvers::{Contender, Settings, Status};

pub(crate) struct Job<'a> {
    /// The scene's name or path, and its `--set` changes.
    pub name: &'a str,
    pub changes: &'a [String],
    /// Limits for each step.
    pub settings: Settings,
    pub export: Option<&'a Path>,
    pub export_every: Option<u64>,
    pub out: Option<&'a Path>,
}

/// Counts and errors are those of the last step, and times are totals, unless the name says otherwise.
#[derive(Serialize)]
pub(crate) struct Summary {
    format: &'static str,
    version: u32,
    pub scene: String,
    pub set: Vec<String>,
    pub solver: String,
    #[serde(flatten)]
    pub model: FrictionModel,
    pub max_iterations: u64,
    pub tolerance: f64,
    /// Why the run stopped early, and where that step's problem is.
    pub failure: Option<String>,
    pub failed_problem: Option<PathBuf>,
    pub steps: u64,
    /// Simulated seconds.
    pub time: f64,
    /// The bodies that move under forces.
    pub bodies: usize,
    pub contacts: usize,
    pub bilateral_rows: usize,
    pub residual: f64,
    /// Over the run.
    pub max_residual: f64,
    /// `None` if there is no tolerance to reach.
    pub unsolved_steps: Option<u64>,
    /// Steps in which a body was too fast for the look-ahead.
    pub too_fast_steps: u64,
    pub max_penetration: f64,
    pub max_penetration_over_run: f64,
    /// Over the run.
    pub max_joint_error: f64,
    pub kinetic_energy: f64,
    /// Over the run.
    pub iterations: u64,
    /// Of every bit of the final positions and velocities.
    pub state_hash: String,
    pub threads: usize,
    pub solve_seconds: f64,
    pub collision_seconds: f64,
    /// All the steps, without building the scene and writing files.
    pub seconds: f64,
    pub provenance: Provenance,
}

impl Summary {
    fn new(job: &Job<'_>, world: &World, contender: &Contender) -> Self {
        Self {
            format: "conebench-simulation",
            version: 1,
            scene: job.name.to_owned(),
            set: job.changes.to_vec(),
            solver: contender.label().to_owned(),
            model: contender.model(),
            max_iterations: job.settings.max_iterations,
            tolerance: job.settings.tolerance,
            failure: None,
            failed_problem: None,
            steps: 0,
            time: 0.0,
            bodies: world.free_bodies().count(),
            contacts: 0,
            bilateral_rows: 0,
            residual: f64::NAN,
            max_residual: 0.0,
            unsolved_steps: (job.settings.tolerance > 0.0).then_some(0),
            too_fast_steps: 0,
            max_penetration: 0.0,
            max_penetration_over_run: 0.0,
            max_joint_error: 0.0,
            kinetic_energy: f64::NAN,
            iterations: 0,
            state_hash: String::new(),
            threads: job.settings.threads,
            solve_seconds: 0.0,
            collision_seconds: 0.0,
            seconds: 0.0,
            provenance: Provenance::here(job.settings.threads),
        }
    }

    fn add(&mut self, step: &StepStatistics) {
        (self.time, self.contacts, self.bilateral_rows) =
            (step.time, step.contacts, step.bilateral_rows);
        (self.residual, self.max_penetration, self.kinetic_energy) =
            (step.residual, step.penetration, step.kinetic_energy);
        self.max_penetration_over_run = self.max_penetration_over_run.max(step.penetration);
        self.max_joint_error = self.max_joint_error.max(step.joint_error);
        self.max_residual = self.max_residual.max(step.residual);
        self.unsolved_steps = self
            .unsolved_steps
            .map(|count| count + u64::from(step.status != Status::Solved));
        self.too_fast_steps += u64::from(step.too_fast > 0);
        self.iterations += step.iterations;
        self.solve_seconds += step.solve_seconds;
        self.collision_seconds += step.collision_seconds;
        self.seconds += step.seconds;
    }
}

/// Returns the summary, and the report's path if there is one.
pub(crate) fn run(
    job: &Job<'_>,
    scene: Scene,
    contender: &mut Contender,
    observer: &dyn Observer,
) -> Result<(Summary, Option<PathBuf>)> {
    with_threads(job.settings.threads, || {
        let (steps, view) = (scene.steps, scene.view);
        let mut summary = Summary::new(job, &scene.world, contender);
        let begun = Instant::now();
        let mut simulation = Simulation::new(scene);
        summary.collision_seconds = begun.elapsed().as_secs_f64();
        summary.seconds = summary.collision_seconds;
        let mut output = job
            .out
            .map(|folder| Output::begin(folder, &simulation, view, steps))
            .transpose()?;
        let mut convergence = Convergence::new(&job.settings);
        let mut export_warning = None;
        for number in 1..=steps {
            observer.progress(
                number - 1,
                steps,
                &format!(
                    "t = {:.3} s, {} contacts",
                    simulation.time(),
                    summary.contacts
                ),
            );
            let mut step = match simulation.step(contender, &job.settings) {
                Ok(step) => step,
                Err(error) => {
                    summary.failure = Some(format!("step {number}: {error}"));
                    break;
                }
            };
            summary.add(&step.statistics);
            convergence.add(&step);
            let inherited = convergence.warning();
            if let Some(device) = &step.run.device {
                (summary.solver, summary.provenance.device) =
                    (step.run.shown_label(), Some(device.name.clone()));
            }
            summary.failure = step
                .failure
                .take()
                .map(|reason| format!("step {number}: {reason}"));
            if let Some(output) = &mut output {
                output.add(
                    &simulation,
                    step.statistics,
                    number == steps || summary.failure.is_some(),
                )?;
            }
            if summary.failure.is_some() {
                let path = failure_path(job, number);
                save(job, step, contender, inherited.as_deref(), &path)?;
                summary.failed_problem = Some(path);
                break;
            }
            let export = match (job.export, job.export_every) {
                (Some(path), None) if number == steps => path.to_owned(),
                (Some(path), Some(every)) if number % every == 0 => numbered(path, number),
                _ => continue,
            };
            save(job, step, contender, inherited.as_deref(), &export)?;
            export_warning = inherited.map(|warning| format!("{}: {warning}", export.display()));
        }
        if let Some(warning) = export_warning {
            observer.warn(&warning);
        }
        (summary.steps, summary.state_hash) =
            (simulation.steps_done, state_hash(&simulation.world));
        let page = output
            .map(|output| output.finish(&simulation.world, &summary))
            .transpose()?;
        Ok((summary, page))
    })
}

#[deprecated(note = "use last_step_problem")]
pub(crate) fn last_problem(name: &str, changes: &[String]) -> Result<ProblemFile> {
    last_step_problem(name, changes, &crate::common::Cancellation::default())
}

fn scene_stem(job: &Job<'_>) -> String {
    Path::new(job.name)
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Writes a step's problem. That of a failed step has its guess and its answer too, so that the failure can be repeated.
fn save(
    job: &Job<'_>,
    step: Step,
    contender: &Contender,
    warning: Option<&str>,
    path: &Path,
) -> Result<()> {
    let mut file = ProblemFile::from(step.problem);
    let changes: String = job
        .changes
        .iter()
        .map(|change| format!(" --set {change}"))
        .collect();
    file.title = scene_stem(job);
    file.description = format!(
        "Step {} of the conebench scene {}{changes}, stepped with {} ({}), at most {} iterations a step. \
         Each body has its velocity and angular velocity in world axes.",
        step.statistics.step,
        file.title,
        contender.label(),
        contender.model(),
        job.settings.max_iterations
    );
    if let Some(warning) = warning {
        file.description += &format!(" {}", as_note(warning));
    }
    file.solution = step
        .failed_guess
        .is_some()
        .then(|| Solution::new(step.impulses, Some(contender.model())));
    file.guesses.extend(step.failed_guess);
    file.write(path)
}

/// `steps.hdf5` becomes `steps-000120.hdf5`.
fn numbered(path: &Path, step: u64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{step:06}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

/// A name that no file has, beside the other outputs or else in the working folder.
fn failure_path(job: &Job<'_>, step: u64) -> PathBuf {
    let folder = job
        .out
        .or(job.export.and_then(Path::parent))
        .unwrap_or(Path::new(""));
    let path = |copy: u64| {
        let suffix = if copy == 1 {
            String::new()
        } else {
            format!("-{copy}")
        };
        folder.join(format!(
            "{}-failed-step-{step}{suffix}.hdf5",
            slug(&scene_stem(job))
        ))
    };
    (1..u64::MAX)
        .map(path)
        .find(|path| !path.exists())
        .unwrap_or_default()
}

pub(crate) fn state_hash(world: &World) -> String {
    let mut hasher = twox_hash::XxHash64::with_seed(0);
    for body in &world.bodies {
        let parts = [body.centre(), body.velocity, body.spin];
        parts
            .iter()
            .flatten()
            .chain(&body.pose.rotation.coords)
            .for_each(|value| hasher.write(&value.to_le_bytes()));
    }
    format!("{:016x}", hasher.finish())
}
