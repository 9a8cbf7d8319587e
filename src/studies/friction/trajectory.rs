//! A scene's motion under one friction model, with every step solved so well that only the model's
//! error is left.

use std::ops::ControlFlow;

use crate::common::Result;
use crate::dynamics::{Scene, Simulation, SimulationEnd, Step, Vector};
use crate::harness::Bench;
use crate::kernels::with_threads;
use crate::problems::{FrictionModel, ModelFields};
use crate::solvers::Settings;

const SOLVER: &str = "auto";
/// A step counts as solved at this residual.
const ACCEPTED_RESIDUAL: f64 = 1e-8;
/// It is solved to this one if that can be done.
const TOLERANCE: f64 = 0.01 * ACCEPTED_RESIDUAL;
/// Enough for a smooth curve.
const MOST_SAMPLES: u64 = 400;

/// The time limit for a step of a scene with one block, in seconds. It needs far less.
pub(super) const BLOCK_TIME_LIMIT: f64 = 1.0;

/// The free bodies' centres at one time.
pub(super) struct TrajectorySample {
    pub time: f64,
    pub centres: Vec<Vector>,
}

impl TrajectorySample {
    fn of(simulation: &Simulation) -> Self {
        let bodies = simulation.world.free_bodies();
        Self {
            time: simulation.time(),
            centres: bodies.map(|(body, _)| body.centre()).collect(),
        }
    }

    /// The root of the mean square distance between each body's two places.
    pub fn distance_from(&self, other: &Self) -> f64 {
        let pairs = self.centres.iter().zip(&other.centres);
        let squares: f64 = pairs
            .map(|(first, second)| (first - second).norm_squared())
            .sum();
        (squares / self.centres.len() as f64).sqrt()
    }
}

/// A motion up to its first step that was not solved.
pub(super) struct Trajectory {
    /// From the start, at even intervals.
    pub samples: Vec<TrajectorySample>,
    /// Whether every step was solved.
    pub is_complete: bool,
}

impl Trajectory {
    /// Simulates a scene on one thread. Each step's solve may take `time_limit` seconds.
    pub fn of(bench: &Bench, scene: Scene, model: FrictionModel, time_limit: f64) -> Result<Self> {
        let mut contender = bench
            .registry()
            .contender_with(SOLVER, ModelFields::exactly(model))?;
        let settings = bench.cancellable(&Settings {
            tolerance: TOLERANCE,
            threads: 1,
            time_limit: Some(time_limit),
            ..Settings::default()
        });
        let steps = scene.steps;
        let interval = steps.div_ceil(MOST_SAMPLES).max(1);

        with_threads(1, || {
            let mut simulation = Simulation::new(scene);
            let mut samples = vec![TrajectorySample::of(&simulation)];
            let mut sample_while_solved = |simulation: &Simulation, step: &Step| {
                if step.failure.is_some() || step.statistics.residual > ACCEPTED_RESIDUAL {
                    return Ok(ControlFlow::Break(()));
                }
                let done = simulation.steps_done;
                if done.is_multiple_of(interval) || done == steps {
                    samples.push(TrajectorySample::of(simulation));
                }
                Ok(ControlFlow::Continue(()))
            };
            let end = simulation.run_to(
                steps,
                &mut contender,
                &settings,
                &mut [&mut sample_while_solved],
            )?;
            let is_complete = match end {
                SimulationEnd::Completed { .. } => true,
                SimulationEnd::Stopped | SimulationEnd::SolverFailed { .. } => false,
                SimulationEnd::CannotStep { error, .. } => return Err(error),
            };
            Ok(Self {
                samples,
                is_complete,
            })
        })
    }
}
