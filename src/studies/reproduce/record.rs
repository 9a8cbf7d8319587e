//! What a simulation leaves behind, and the numbers that figures read from it.

use std::ops::RangeBounds;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::statistics::{largest, mean};
use crate::charts::film::{Film, FilmFrame};
use crate::common::base64_numbers::Base64Numbers;
use crate::common::sample::median;
use crate::dynamics::scene::View;
use crate::dynamics::{Simulation, StepStatistics, pose_from_numbers, pose_to_numbers};
use crate::problems::FrictionModel;

/// What a probe may return: anything that can be stored, and sent between threads.
pub(super) trait ProbeOutput: Serialize + DeserializeOwned + Send {}

impl<M: Serialize + DeserializeOwned + Send> ProbeOutput for M {}

/// The record of a [trial](super::trial::Trial) whose probe measures an `M`.
///
/// Every number that sums up a failed simulation is NaN, so that no claim can rest on one. Its
/// curves go as far as it came.
#[derive(Serialize, Deserialize)]
pub(super) struct TrialRecord<M = ()> {
    pub label: String,
    pub model: FrictionModel,
    /// Whether nothing ran beside it, so that its times count.
    #[serde(skip)]
    pub ran_alone: bool,
    /// Whether other work held a processor at the start or the end of such a run.
    pub was_busy: bool,
    /// The graphics adapter, if the solver used one.
    pub device: Option<String>,
    /// The number of free bodies.
    pub bodies: usize,
    /// The simulated seconds that were asked for.
    pub duration: f64,
    /// Where and why it ended early.
    pub failure: Option<String>,
    pub steps: Vec<StepStatistics>,
    pub samples: Vec<ProbeSample<M>>,
    pub frames: Vec<StoredFrame>,
}

/// What the probe measured at one time.
#[derive(Serialize, Deserialize)]
pub(super) struct ProbeSample<M> {
    pub time: f64,
    pub measurement: M,
}

/// The poses of all bodies at one time.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredFrame {
    step: u64,
    time: f64,
    poses: Base64Numbers,
}

impl StoredFrame {
    pub fn of(simulation: &Simulation) -> Self {
        let bodies = simulation.world.bodies.iter();
        let poses = bodies
            .flat_map(|body| pose_to_numbers(&body.pose))
            .collect();
        Self {
            step: simulation.steps_done,
            time: simulation.time(),
            poses: Base64Numbers(poses),
        }
    }

    fn frame(&self) -> FilmFrame {
        let (poses, _) = self.poses.0.as_chunks();
        FilmFrame {
            step: self.step,
            time: self.time,
            poses: poses.iter().map(pose_from_numbers).collect(),
        }
    }
}

/// The statistics of the steps.
impl<M> TrialRecord<M> {
    /// The mean over all steps.
    pub fn mean(&self, quantity: impl Fn(&StepStatistics) -> f64) -> f64 {
        self.mean_during(.., quantity)
    }

    /// The mean over the steps in a window, whose ends are shares of the duration.
    pub fn mean_during(
        &self,
        window: impl RangeBounds<f64>,
        quantity: impl Fn(&StepStatistics) -> f64,
    ) -> f64 {
        mean(self.steps_during(window).map(quantity))
    }

    /// The maximum over all steps.
    pub fn peak(&self, quantity: impl Fn(&StepStatistics) -> f64) -> f64 {
        self.peak_during(.., quantity)
    }

    /// The maximum over the steps in a window, whose ends are shares of the duration.
    pub fn peak_during(
        &self,
        window: impl RangeBounds<f64>,
        quantity: impl Fn(&StepStatistics) -> f64,
    ) -> f64 {
        largest(self.steps_during(window).map(quantity))
    }

    /// The steps in a window; none of a failed simulation.
    fn steps_during(&self, window: impl RangeBounds<f64>) -> impl Iterator<Item = &StepStatistics> {
        let steps: &[StepStatistics] = match self.failure {
            None => &self.steps,
            Some(_) => &[],
        };
        steps
            .iter()
            .filter(move |step| window.contains(&(step.time / self.duration)))
    }

    /// The median over all steps, which a few interrupted ones do not move.
    pub fn median(&self, quantity: impl Fn(&StepStatistics) -> f64) -> f64 {
        let values: Vec<f64> = self.steps_during(..).map(quantity).collect();
        median(&values)
    }

    /// The work of a mean step of sweeps: how often it updates a contact or a joint's row.
    pub fn block_updates(&self) -> f64 {
        self.mean(|step| step.iterations as f64 * (step.contacts + step.bilateral_rows) as f64)
    }

    /// The seconds that the steps took by the clock.
    pub fn seconds(&self) -> f64 {
        self.steps.iter().map(|step| step.seconds).sum()
    }

    /// A quantity against the time.
    pub fn history(&self, quantity: impl Fn(&StepStatistics) -> f64) -> Vec<[f64; 2]> {
        self.steps
            .iter()
            .map(|step| [step.time, quantity(step)])
            .collect()
    }

    /// A quantity's running sum against the time.
    pub fn accumulated(&self, quantity: impl Fn(&StepStatistics) -> f64) -> Vec<[f64; 2]> {
        let mut sum = 0.0;
        let mut points = Vec::new();
        for step in &self.steps {
            sum += quantity(step);
            points.push([step.time, sum]);
        }
        points
    }
}

/// The probe's measurements, and the frames.
impl<M> TrialRecord<M> {
    /// A measured quantity against the time.
    pub fn probed(&self, quantity: impl Fn(&M) -> f64) -> Vec<[f64; 2]> {
        let point = |sample: &ProbeSample<M>| [sample.time, quantity(&sample.measurement)];
        self.samples.iter().map(point).collect()
    }

    /// The measurements in the order of time; none of a failed simulation.
    pub fn measurements(&self) -> impl DoubleEndedIterator<Item = &M> {
        let samples: &[ProbeSample<M>] = match self.failure {
            None => &self.samples,
            Some(_) => &[],
        };
        samples.iter().map(|sample| &sample.measurement)
    }

    /// The measurement after the last step; `None` for a failed simulation.
    pub fn final_measurement(&self) -> Option<&M> {
        self.measurements().next_back()
    }

    /// A measured quantity after the last step.
    pub fn at_end(&self, quantity: impl Fn(&M) -> f64) -> f64 {
        self.final_measurement().map_or(f64::NAN, quantity)
    }

    pub fn film(&self, view: View) -> Film {
        Film::of(view, self.frames.iter().map(StoredFrame::frame).collect())
    }
}
