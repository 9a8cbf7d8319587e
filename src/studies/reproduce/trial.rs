//! One simulation of a figure, and the record that it leaves.

use std::ops::RangeBounds;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::numbers::{largest, mean};
use crate::charts::film::{Film, Frame};
use crate::common::Result;
use crate::dynamics::scene::{Recipe, View};
use crate::dynamics::world::World;
use crate::dynamics::{Scene, Simulation, Step, StepStatistics, pose_from, pose_numbers};
use crate::problems::FrictionModel;
use crate::solvers::Contender;

/// Reads a figure's own quantities from the world at the start and the world now.
pub(super) type Probe = fn(&World, &World) -> Vec<f64>;

#[derive(Clone, Serialize)]
pub(super) struct Trial {
    recipe: &'static str,
    changes: Vec<String>,
    pub spec: String,
    /// In place of the solver's.
    label: Option<String>,
    #[serde(skip)]
    probe: Option<Probe>,
    /// The stretches between samples, and between frames.
    samples: u64,
    frames: u64,
}

impl Trial {
    /// `changes` are those of `simulate --set`, between spaces.
    pub fn new(recipe: &'static str, changes: &str, spec: &str) -> Self {
        let changes = changes.split_whitespace().map(str::to_owned).collect();
        Self {
            recipe,
            changes,
            spec: spec.to_owned(),
            label: None,
            probe: None,
            samples: 0,
            frames: 0,
        }
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self {
            label: Some(label.into()),
            ..self
        }
    }

    /// Calls `probe` at the start, and after each of this many equal stretches.
    pub fn probed(self, probe: Probe, samples: u64) -> Self {
        Self {
            probe: Some(probe),
            samples,
            ..self
        }
    }

    /// Keeps this many frames, the first and the last included.
    pub fn filmed(self, frames: u64) -> Self {
        Self {
            frames: frames - 1,
            ..self
        }
    }

    pub fn scene(&self) -> Result<Scene> {
        Recipe::built_in(self.recipe)?.scene(&self.changes)
    }

    pub fn description(&self) -> String {
        format!("{} {}", self.recipe, self.changes.join(" "))
            .trim_end()
            .to_owned()
    }

    /// A trace that holds the simulation's start.
    pub fn begin(&self, simulation: &Simulation, contender: &Contender, steps: u64) -> Trace {
        let mut trace = Trace {
            label: self
                .label
                .clone()
                .unwrap_or_else(|| contender.label().to_owned()),
            // In the plane, a pyramid and the cone are one friction set.
            model: if simulation.world.planar {
                FrictionModel::cone(contender.model().law())
            } else {
                contender.model()
            },
            timed: false,
            device: None,
            bodies: simulation.world.free_bodies().count(),
            duration: steps as f64 * simulation.rules.step,
            failure: None,
            steps: Vec::new(),
            samples: Vec::new(),
            frames: Vec::new(),
        };
        self.sample(&mut trace, &simulation.world, simulation, steps);
        trace
    }

    /// Adds the latest of `steps` steps.
    pub fn record(
        &self,
        trace: &mut Trace,
        step: Step,
        start: &World,
        simulation: &Simulation,
        steps: u64,
    ) {
        if trace.steps.is_empty() {
            trace.label += step.run.label_warning();
            trace.device = step.run.device.map(|device| device.name);
        }
        trace.failure = step
            .failure
            .map(|reason| format!("at step {}, {reason}", step.statistics.step));
        if trace.failure.is_none() {
            trace.steps.push(step.statistics);
            self.sample(trace, start, simulation, steps);
        }
    }

    fn sample(&self, trace: &mut Trace, start: &World, simulation: &Simulation, steps: u64) {
        let (step, time, world) = (simulation.steps_done, simulation.time(), &simulation.world);
        let is_due = |stretches: u64| {
            stretches > 0
                && step
                    .checked_sub(1)
                    .is_none_or(|before| step * stretches / steps > before * stretches / steps)
        };
        if let Some(probe) = self.probe.filter(|_| is_due(self.samples)) {
            trace.samples.push(Sample {
                step,
                time,
                values: Packed(probe(start, world)),
            });
        }
        if is_due(self.frames) {
            let values = Packed(
                world
                    .bodies
                    .iter()
                    .flat_map(|body| pose_numbers(&body.pose))
                    .collect(),
            );
            trace.frames.push(Sample { step, time, values });
        }
    }
}

/// Numbers that are stored bit for bit, in base64.
pub(super) struct Packed(pub Vec<f64>);

impl Serialize for Packed {
    fn serialize<S: serde::Serializer>(&self, sink: S) -> Result<S::Ok, S::Error> {
        sink.serialize_str(
            &BASE64_STANDARD.encode(
                self.0
                    .iter()
                    .flat_map(|value| value.to_le_bytes())
                    .collect::<Vec<_>>(),
            ),
        )
    }
}

impl<'de> Deserialize<'de> for Packed {
    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD
            .decode(String::deserialize(source)?)
            .map_err(serde::de::Error::custom)?;
        Ok(Self(
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&number| f64::from_le_bytes(number))
                .collect(),
        ))
    }
}

#[derive(Serialize, Deserialize)]
struct Sample {
    step: u64,
    time: f64,
    values: Packed,
}

/// Every figure that sums up a failed run is NaN, so that no claim can rest on one.
#[derive(Serialize, Deserialize)]
pub(super) struct Trace {
    pub label: String,
    pub model: FrictionModel,
    /// Whether it ran alone.
    #[serde(skip)]
    pub timed: bool,
    pub device: Option<String>,
    pub bodies: usize,
    /// The simulated seconds that were asked for.
    pub duration: f64,
    pub failure: Option<String>,
    pub steps: Vec<StepStatistics>,
    samples: Vec<Sample>,
    frames: Vec<Sample>,
}

impl Trace {
    fn during(&self, shares: impl RangeBounds<f64>) -> impl Iterator<Item = &StepStatistics> {
        self.steps.iter().filter(move |step| {
            self.failure.is_none() && shares.contains(&(step.time / self.duration))
        })
    }

    /// Over the steps within these shares of the duration.
    pub fn mean(
        &self,
        shares: impl RangeBounds<f64>,
        quantity: impl Fn(&StepStatistics) -> f64,
    ) -> f64 {
        mean(self.during(shares).map(quantity))
    }

    pub fn peak(
        &self,
        shares: impl RangeBounds<f64>,
        quantity: impl Fn(&StepStatistics) -> f64,
    ) -> f64 {
        largest(self.during(shares).map(quantity))
    }

    /// A quantity against the time.
    pub fn history(&self, mut quantity: impl FnMut(&StepStatistics) -> f64) -> Vec<[f64; 2]> {
        self.steps
            .iter()
            .map(|step| [step.time, quantity(step)])
            .collect()
    }

    /// A quantity's running sum against the time.
    pub fn accumulated(&self, quantity: impl Fn(&StepStatistics) -> f64) -> Vec<[f64; 2]> {
        let mut sum = 0.0;
        self.history(|step| {
            sum += quantity(step);
            sum
        })
    }

    /// One of the probe's values against the time.
    pub fn probed(&self, value: usize) -> Vec<[f64; 2]> {
        self.samples
            .iter()
            .map(|sample| [sample.time, sample.values.0[value]])
            .collect()
    }

    /// The probe's values at the end.
    pub fn ending(&self) -> Vec<f64> {
        let last = self
            .samples
            .last()
            .map_or(&[][..], |sample| &sample.values.0);
        last.iter()
            .map(|&value| {
                if self.failure.is_none() {
                    value
                } else {
                    f64::NAN
                }
            })
            .collect()
    }

    pub fn film(&self, view: View) -> Film {
        let frame = |sample: &Sample| Frame {
            step: sample.step,
            time: sample.time,
            poses: sample
                .values
                .0
                .as_chunks()
                .0
                .iter()
                .map(pose_from)
                .collect(),
        };
        Film::of(view, self.frames.iter().map(frame).collect())
    }
}
