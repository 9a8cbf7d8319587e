//! Motions and single steps under one friction model, solved so well that only the model's error is
//! left.

use std::ops::ControlFlow;

use super::race::ACCURATE_SOLVER;
use crate::common::Result;
use crate::dynamics::{Scene, Simulation, SimulationEnd, Step, StepObserver, Vector};
use crate::harness::Bench;
use crate::harness::executor::{RunRequest, Runner};
use crate::kernels::with_threads;
use crate::problems::{FrictionModel, ModelFields, Problem};
use crate::solvers::Settings;

/// A step counts as solved at this residual.
const ACCEPTED_RESIDUAL: f64 = 1e-8;
/// It is solved to this one if that can be done.
const TOLERANCE: f64 = 0.01 * ACCEPTED_RESIDUAL;
/// Enough for a smooth curve.
const MOST_SAMPLES: u64 = 400;
/// The time limit for a step of a scene with one block, in seconds. It needs far less.
pub(super) const BLOCK_TIME_LIMIT: f64 = 1.0;

fn step_settings(time_limit: f64) -> Settings {
    Settings {
        tolerance: TOLERANCE,
        threads: 1,
        time_limit: Some(time_limit),
        ..Settings::default()
    }
}

/// One step's answer under a model, if it is found within `time_limit` seconds.
pub(super) fn accurate_impulses(
    runner: &mut Runner<'_>,
    problem: &Problem,
    model: FrictionModel,
    guess: Option<&[f64]>,
    time_limit: f64,
) -> Result<Option<Vec<f64>>> {
    let settings = step_settings(time_limit);
    let request = RunRequest::new(ACCURATE_SOLVER, ModelFields::exactly(model), &settings);
    let outcome = runner.solve(problem, &request.starting_from(guess))?;
    let is_solved = outcome.run.assessment.residual <= ACCEPTED_RESIDUAL;
    Ok(is_solved.then_some(outcome.impulses))
}

/// The free bodies' centres at one time.
pub(super) struct TrajectorySample {
    pub step: u64,
    pub time: f64,
    pub centres: Vec<Vector>,
}

impl TrajectorySample {
    fn of(simulation: &Simulation) -> Self {
        let bodies = simulation.world.free_bodies();
        Self {
            step: simulation.steps_done,
            time: simulation.time(),
            centres: bodies.map(|(body, _)| body.centre()).collect(),
        }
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
    /// Whether a step was solved well enough to go on from.
    pub fn accepts(step: &Step) -> bool {
        step.failure.is_none() && step.statistics.residual <= ACCEPTED_RESIDUAL
    }
}

/// Simulates scenes under one model, on one thread.
pub(super) struct AccurateStepper<'a> {
    pub bench: &'a Bench,
    pub model: FrictionModel,
    /// Seconds for each step's solve.
    pub time_limit: f64,
}

impl AccurateStepper<'_> {
    /// The whole scene.
    pub fn run(&self, scene: Scene) -> Result<Trajectory> {
        let steps = scene.steps;
        self.run_to(scene, steps, Vec::new())
    }

    /// The scene's first steps. They are sampled as those of the whole scene would be.
    pub fn run_to(
        &self,
        scene: Scene,
        steps: u64,
        observers: Vec<&mut (dyn StepObserver + Send)>,
    ) -> Result<Trajectory> {
        let fields = ModelFields::exactly(self.model);
        let mut contender = self
            .bench
            .registry()
            .contender_with(ACCURATE_SOLVER, fields)?;
        let settings = self.bench.cancellable(&step_settings(self.time_limit));
        let interval = scene.steps.div_ceil(MOST_SAMPLES).max(1);
        with_threads(1, || {
            let mut simulation = Simulation::new(scene);
            let mut samples = vec![TrajectorySample::of(&simulation)];
            let mut sample_while_solved = |simulation: &Simulation, step: &Step| {
                if !Trajectory::accepts(step) {
                    return Ok(ControlFlow::Break(()));
                }
                let done = simulation.steps_done;
                if done.is_multiple_of(interval) || done == steps {
                    samples.push(TrajectorySample::of(simulation));
                }
                Ok(ControlFlow::Continue(()))
            };
            let mut all_observers: Vec<&mut dyn StepObserver> = vec![&mut sample_while_solved];
            for observer in observers {
                all_observers.push(observer);
            }
            let end = simulation.run_to(steps, &mut contender, &settings, &mut all_observers)?;
            let is_complete = match end {
                SimulationEnd::Completed { .. } => true,
                SimulationEnd::Stopped | SimulationEnd::SolverFailed { .. } => false,
                SimulationEnd::CannotStep { error, .. } => return Err(error),
            };
            Ok(Trajectory {
                samples,
                is_complete,
            })
        })
    }
}
