//! Takes one trial through the stepping loop, with checkpoints from which it can go on.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use super::record::{ProbeOutput, TrialRecord};
use super::trial::{Trial, TrialRecorder};
use crate::common::base64_numbers::Base64Numbers;
use crate::common::{Result, invalid};
use crate::dynamics::{Simulation, SimulationEnd, Step, StepObserver};
use crate::harness::Bench;
use crate::harness::executor::store;
use crate::harness::results::Provenance;
use crate::kernels::with_threads;
use crate::problems::{Law, ModelFields, Problem};
use crate::solvers::{Registry, Settings};

/// The model for a spec that names no law: the figure's law where the solver can solve that, and
/// otherwise the solver's default.
pub(super) fn figure_model(registry: &Registry, spec: &str, law: Law) -> ModelFields {
    let with_law = ModelFields {
        law: Some(law),
        ..ModelFields::default()
    };
    match registry.contender_with(spec, with_law) {
        Ok(_) => with_law,
        Err(_) => ModelFields::default(),
    }
}

/// The problem of a trial's last step.
pub(super) fn last_problem(bench: &Bench, trial: &Trial, seed: Option<u64>) -> Result<Problem> {
    let scene = trial.scene(seed)?;
    let mut contender = bench
        .registry()
        .contender_with(&trial.spec, scene.model())?;
    let settings = bench.cancellable(&Settings {
        threads: 1,
        ..scene.settings(&contender)
    });
    let steps = scene.steps;
    let end = with_threads(1, || {
        Simulation::new(scene).run_to(steps, &mut contender, &settings, &mut [])
    })?;
    match end {
        SimulationEnd::Completed {
            last_step: Some(step),
        } => Ok(step.problem),
        _ => Err(invalid!(
            "{} did not reach its last step",
            trial.description()
        )),
    }
}

/// How a trial is run.
pub(super) struct TrialStepper<'a> {
    pub bench: &'a Bench,
    pub threads: usize,
    pub device: Option<&'a str>,
    /// In place of the recipe's.
    pub seed: Option<u64>,
    /// Cuts the scene short.
    pub most_steps: Option<u64>,
    /// The file for the record so far and the simulation's state.
    pub checkpoint: Option<&'a Path>,
    /// How often that file is written.
    pub checkpoint_interval: Duration,
    pub show_progress: &'a (dyn Fn(&str) + Sync),
}

impl TrialStepper<'_> {
    /// A step that fails is no error: it ends the record, which says why.
    pub fn run<M: ProbeOutput>(&self, trial: &Trial<M>) -> Result<TrialRecord<M>> {
        with_threads(self.threads, || self.run_in_this_pool(trial))
    }

    fn run_in_this_pool<M: ProbeOutput>(&self, trial: &Trial<M>) -> Result<TrialRecord<M>> {
        let scene = trial.scene(self.seed)?;
        let registry = self.bench.registry();
        let model = figure_model(registry, &trial.spec, scene.law.unwrap_or(Law::Relaxed));
        let mut contender = registry.contender_with(&trial.spec, model)?;
        let settings = Settings {
            threads: self.threads,
            device: self.device.map(str::to_owned),
            ..self.bench.cancellable(&scene.settings(&contender))
        };
        let steps = scene.steps.min(self.most_steps.unwrap_or(u64::MAX));

        let mut simulation = Simulation::new(scene);
        let mut observer = TrialObserver {
            stepper: self,
            recorder: TrialRecorder::new(trial, &simulation, &contender, steps),
            steps,
            description: format!("{} on {}", trial.spec, trial.description()),
            last_checkpoint: Instant::now(),
        };
        observer.resume(&mut simulation);
        let end = simulation.run_to(steps, &mut contender, &settings, &mut [&mut observer])?;
        if let SimulationEnd::CannotStep { number, error } = end {
            observer.recorder.fail(number, error);
        }
        Ok(observer.recorder.record)
    }
}

/// Records a trial's steps, shows its progress and writes its checkpoints.
struct TrialObserver<'a, M> {
    stepper: &'a TrialStepper<'a>,
    recorder: TrialRecorder<'a, M>,
    /// The steps that the simulation is to take.
    steps: u64,
    /// The solver and the scene.
    description: String,
    last_checkpoint: Instant,
}

impl<M: ProbeOutput> TrialObserver<'_, M> {
    /// Goes on from the checkpoint, if an interrupted run has left one.
    fn resume(&mut self, simulation: &mut Simulation) {
        let Some(stored) = self.stepper.checkpoint.and_then(store::load) else {
            return;
        };
        let (record, Base64Numbers(state)) = stored.outcome;
        if simulation.restore(&state) {
            self.recorder.record = record;
        }
    }
}

impl<M: ProbeOutput> StepObserver for TrialObserver<'_, M> {
    fn before_step(&mut self, simulation: &Simulation) -> Result<()> {
        let step = simulation.steps_done + 1;
        let work = format!("step {step} of {}, {}", self.steps, self.description);
        (self.stepper.show_progress)(&work);

        if let Some(file) = self.stepper.checkpoint
            && self.last_checkpoint.elapsed() >= self.stepper.checkpoint_interval
        {
            let checkpoint = (&self.recorder.record, Base64Numbers(simulation.state()));
            store::save(file, Provenance::here(self.stepper.threads), &checkpoint)?;
            self.last_checkpoint = Instant::now();
        }
        Ok(())
    }

    fn after_step(&mut self, simulation: &Simulation, step: &Step) -> Result<ControlFlow<()>> {
        self.recorder.add(simulation, step);
        Ok(ControlFlow::Continue(()))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::*;
    use crate::common::Error;
    use crate::dynamics::world::World;

    const STEPS: u64 = 12;

    fn height(_start: &World, world: &World) -> f64 {
        world.free_bodies().map(|(body, _)| body.centre().z).sum()
    }

    /// The ball's heights and the number of steps that this call began. It is cancelled as it
    /// begins more than `allowed`.
    fn heights(checkpoint: Option<&Path>, allowed: u64) -> Result<(Vec<[f64; 2]>, u64)> {
        let bench = Bench::default();
        let begun = AtomicU64::new(0);
        let count_step = |_: &str| {
            if begun.fetch_add(1, Ordering::Relaxed) == allowed {
                bench.cancellation().cancel();
            }
        };
        let stepper = TrialStepper {
            bench: &bench,
            threads: 1,
            device: None,
            seed: None,
            most_steps: Some(STEPS),
            checkpoint,
            checkpoint_interval: Duration::ZERO,
            show_progress: &count_step,
        };
        let trial = Trial::new("sliding-ball", "nsgs").probed(height, STEPS);
        let record = stepper.run(&trial)?;
        Ok((record.probed(|&height| height), begun.into_inner()))
    }

    #[test]
    fn an_interrupted_trial_goes_on_from_its_checkpoint_to_the_bit() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("checkpoint.json");
        let (uninterrupted, _) = heights(None, STEPS).unwrap();
        assert_eq!(uninterrupted.len() as u64, STEPS + 1);

        assert!(matches!(heights(Some(&file), 5), Err(Error::Cancelled)));
        let (resumed, steps_left) = heights(Some(&file), STEPS).unwrap();
        assert_eq!(steps_left, STEPS - 5);
        assert_eq!(resumed, uninterrupted);
    }
}
