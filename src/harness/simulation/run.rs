//! Steps a scene with the observers that a job asks for.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use serde::Serialize;

use super::export::ProblemExporter;
use super::recorder::SequenceRecorder;
use super::report::SimulationReport;
use super::{SimulationJob, SimulationSummary};
use crate::common::Result;
use crate::dynamics::{RunMonitor, Scene, Simulation, SimulationEnd, Step, StepObserver};
use crate::harness::Observer;
use crate::problems::Problem;
use crate::solvers::Contender;

/// A simulation that has ended, perhaps early. It is serialised as its summary.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Simulated {
    /// What `--json` prints.
    pub summary: SimulationSummary,
    /// The problem of the last step, or of the step that the solver failed on. `None` if there was
    /// no step, or if the last could not be posed.
    #[serde(skip)]
    pub last_problem: Option<Problem>,
    /// The report's `index.html`, if there is a folder for it.
    #[serde(skip)]
    pub page: Option<PathBuf>,
}

/// Runs the job. A step that fails is no error: it ends the run, and the summary says so.
pub(crate) fn simulate(
    job: &SimulationJob<'_>,
    scene: Scene,
    contender: &mut Contender,
    observer: &dyn Observer,
) -> Result<Simulated> {
    let view = scene.view;
    let begun = Instant::now();
    let mut simulation = Simulation::new(scene);
    let first_detection_seconds = begun.elapsed().as_secs_f64();

    let mut progress = StepProgress {
        observer,
        steps: job.steps,
        contacts: 0,
    };
    let mut summary =
        SimulationSummary::new(job, &simulation.world, contender, first_detection_seconds);
    let mut monitor = RunMonitor::new(job.steps);
    let mut report = None;
    if let Some(folder) = job.out {
        report = Some(SimulationReport::new(folder, &simulation, view, job.steps)?);
    }
    let mut exporter = ProblemExporter::new(job);
    let record = |folder| SequenceRecorder::new(job, folder, contender);
    let mut recorder = job.record.map(record).transpose()?;

    let mut observers: Vec<&mut dyn StepObserver> = vec![&mut progress, &mut summary, &mut monitor];
    if let Some(report) = &mut report {
        observers.push(report);
    }
    observers.push(&mut exporter);
    if let Some(recorder) = &mut recorder {
        observers.push(recorder);
    }
    let end = simulation.run_to(job.steps, contender, &job.settings, &mut observers)?;

    summary.finish(&simulation, &end);
    summary.warnings = monitor.into_warnings();
    if let Some(recorder) = recorder {
        recorder.finish()?;
    }
    if let SimulationEnd::SolverFailed { step, .. } = &end {
        summary.failed_problem = exporter.save_failed(step)?;
    }
    if let Some(warning) = exporter.warning() {
        observer.warn(warning);
    }
    let mut page = None;
    if let Some(report) = report {
        page = Some(report.write(&simulation.world, &summary)?);
    }
    for warning in &summary.warnings {
        observer.warn(&warning.message);
    }
    Ok(Simulated {
        summary,
        last_problem: last_problem(end),
        page,
    })
}

fn last_problem(end: SimulationEnd) -> Option<Problem> {
    match end {
        SimulationEnd::Completed { last_step } => Some(last_step?.problem),
        SimulationEnd::SolverFailed { step, .. } => Some(step.problem),
        SimulationEnd::Stopped | SimulationEnd::CannotStep { .. } => None,
    }
}

/// Tells the bench's observer how far the run has come.
struct StepProgress<'a> {
    observer: &'a dyn Observer,
    steps: u64,
    /// Those of the latest step.
    contacts: usize,
}

impl StepObserver for StepProgress<'_> {
    fn before_step(&mut self, simulation: &Simulation) -> Result<()> {
        let state = format!("t = {:.3} s, {} contacts", simulation.time(), self.contacts);
        self.observer
            .progress(simulation.steps_done, self.steps, &state);
        Ok(())
    }

    fn after_step(&mut self, _simulation: &Simulation, step: &Step) -> Result<ControlFlow<()>> {
        self.contacts = step.statistics.contacts;
        Ok(ControlFlow::Continue(()))
    }
}
