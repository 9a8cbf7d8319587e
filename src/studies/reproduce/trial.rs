//! One simulation of a figure: its scene, its solver and what is measured along it.

use std::fmt::Display;

use serde::Serialize;

use super::record::{ProbeSample, StoredFrame, TrialRecord};
use crate::common::Result;
use crate::dynamics::scene::Recipe;
use crate::dynamics::world::World;
use crate::dynamics::{Scene, Simulation, Step};
use crate::problems::FrictionModel;
use crate::solvers::Contender;

/// Measures a figure's own quantities in the world as it is now.
///
/// The measurement is stored as JSON, which has no NaN. So a probe returns counts and sums, and
/// leaves a ratio that may be 0/0 to the figure.
pub(super) type WorldProbe<M> = fn(start: &World, now: &World) -> M;

/// A simulation to be run, whose probe measures an `M`. Its JSON is the key of its stored record.
#[derive(Serialize)]
pub(super) struct Trial<M = ()> {
    /// The name of a built-in scene.
    recipe: &'static str,
    /// As `simulate --set` takes them.
    changes: Vec<String>,
    pub spec: String,
    /// In place of the solver's.
    label: Option<String>,
    #[serde(skip)]
    probe: WorldProbe<M>,
    /// The equal intervals between the probe's samples; 0 for no sample.
    sample_intervals: u64,
    /// The same for frames.
    frame_intervals: u64,
}

impl Trial {
    /// A built-in scene with its recipe's parameters, stepped by the solver of `spec`.
    pub fn new(recipe: &'static str, spec: &str) -> Self {
        Self {
            recipe,
            changes: Vec::new(),
            spec: spec.to_owned(),
            label: None,
            probe: |_, _| (),
            sample_intervals: 0,
            frame_intervals: 0,
        }
    }

    /// Calls `probe` at the start, and after each of this many equal intervals.
    pub fn probed<M>(self, probe: WorldProbe<M>, intervals: u64) -> Trial<M> {
        Trial {
            recipe: self.recipe,
            changes: self.changes,
            spec: self.spec,
            label: self.label,
            probe,
            sample_intervals: intervals,
            frame_intervals: self.frame_intervals,
        }
    }
}

impl<M> Trial<M> {
    /// Changes one of the recipe's parameters, as `simulate --set KEY=VALUE` does.
    pub fn set(mut self, key: &str, value: impl Display) -> Self {
        self.changes.push(format!("{key}={value}"));
        self
    }

    /// Shows the simulation under this label, and not its solver's.
    pub fn labelled(mut self, label: &str) -> Self {
        self.label = Some(label.to_owned());
        self
    }

    /// Keeps this many frames, the first and the last included.
    pub fn filmed(mut self, frames: u64) -> Self {
        self.frame_intervals = frames - 1;
        self
    }

    /// Its scene, with a seed in place of the recipe's if one is given.
    pub fn scene(&self, seed: Option<u64>) -> Result<Scene> {
        let mut changes = self.changes.clone();
        changes.extend(seed.map(|seed| format!("seed={seed}")));
        Recipe::built_in(self.recipe)?.scene(&changes)
    }

    /// The recipe and its changes, for messages.
    pub fn description(&self) -> String {
        let mut words = vec![self.recipe];
        words.extend(self.changes.iter().map(String::as_str));
        words.join(" ")
    }
}

/// Writes a trial's record while its simulation is stepped.
pub(super) struct TrialRecorder<'a, M> {
    trial: &'a Trial<M>,
    /// The world before the first step.
    start: World,
    /// The steps that the simulation is to take.
    steps: u64,
    pub record: TrialRecord<M>,
}

impl<'a, M> TrialRecorder<'a, M> {
    /// Records the start of a simulation that has taken no step.
    pub fn new(
        trial: &'a Trial<M>,
        simulation: &Simulation,
        contender: &Contender,
        steps: u64,
    ) -> Self {
        // In the plane, a pyramid and the cone are one friction set.
        let model = if simulation.world.space.is_planar() {
            FrictionModel::cone(contender.model().law())
        } else {
            contender.model()
        };
        let label = trial.label.as_deref().unwrap_or(contender.label());
        let record = TrialRecord {
            label: label.to_owned(),
            model,
            ran_alone: false,
            was_busy: false,
            device: None,
            bodies: simulation.world.free_bodies().count(),
            duration: steps as f64 * simulation.step_size(),
            failure: None,
            steps: Vec::new(),
            samples: Vec::new(),
            frames: Vec::new(),
        };
        let mut recorder = Self {
            trial,
            start: simulation.world.clone(),
            steps,
            record,
        };
        recorder.sample(simulation);
        recorder
    }

    /// Records the step that the simulation has just taken, or failed to take.
    pub fn add(&mut self, simulation: &Simulation, step: &Step) {
        if self.record.steps.is_empty() {
            self.record.label += step.run.label_warning();
            self.record.device = step.run.device.as_ref().map(|device| device.name.clone());
        }
        if let Some(reason) = &step.failure {
            self.fail(step.statistics.step, reason);
        } else {
            self.record.steps.push(step.statistics);
            self.sample(simulation);
        }
    }

    pub fn fail(&mut self, step: u64, reason: impl Display) {
        self.record.failure = Some(format!("at step {step}, {reason}"));
    }

    /// Calls the probe and takes a frame, each if it is due.
    fn sample(&mut self, simulation: &Simulation) {
        let step = simulation.steps_done;
        if ends_an_interval(step, self.steps, self.trial.sample_intervals) {
            self.record.samples.push(ProbeSample {
                time: simulation.time(),
                measurement: (self.trial.probe)(&self.start, &simulation.world),
            });
        }
        if ends_an_interval(step, self.steps, self.trial.frame_intervals) {
            self.record.frames.push(StoredFrame::of(simulation));
        }
    }
}

/// Whether `step` is the start, or the first to reach the end of one of the equal intervals into
/// which `steps` are divided.
fn ends_an_interval(step: u64, steps: u64, intervals: u64) -> bool {
    if intervals == 0 {
        return false;
    }
    let finished_after = |step: u64| step * intervals / steps;
    step == 0 || finished_after(step) > finished_after(step - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_span_the_simulation_evenly() {
        let due = |steps: u64, intervals: u64| -> Vec<u64> {
            (0..=steps)
                .filter(|&step| ends_an_interval(step, steps, intervals))
                .collect()
        };
        assert_eq!(due(10, 1), [0, 10]);
        assert_eq!(due(10, 4), [0, 3, 5, 8, 10]);
        assert_eq!(due(2, 50), [0, 1, 2]);
        assert!(due(10, 0).is_empty());
    }
}
