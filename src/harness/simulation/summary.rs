//! The figures of a whole simulation: what `simulate --json` prints.

use std::hash::Hasher;
use std::ops::ControlFlow;
use std::path::PathBuf;

use serde::Serialize;
use twox_hash::XxHash64;

use super::SimulationJob;
use crate::common::Result;
use crate::dynamics::world::World;
use crate::dynamics::{Simulation, SimulationEnd, SimulationWarning, Step, StepObserver};
use crate::harness::results::Provenance;
use crate::problems::FrictionModel;
use crate::solvers::{Contender, Status};

pub(super) const FORMAT: &str = "conebench-simulation";
pub(super) const VERSION: u32 = 1;

/// How a simulation went. Lengths are in metres, and times in seconds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SimulationSummary {
    format: &'static str,
    version: u32,
    /// The scene's name or path.
    pub scene: String,
    /// The `KEY=VALUE` changes to it.
    pub set: Vec<String>,
    /// The solver's label.
    pub solver: String,
    /// The friction model that the solver solved.
    #[serde(flatten)]
    pub model: FrictionModel,
    /// The most iterations of each step.
    pub max_iterations: u64,
    /// The residual at which a step counts as solved.
    pub tolerance: f64,
    /// Why the run stopped early, if it did.
    pub failure: Option<String>,
    /// The file that holds the problem which the solver failed on.
    pub failed_problem: Option<PathBuf>,
    /// One for each way in which the run cannot be trusted, the earliest first.
    pub warnings: Vec<SimulationWarning>,
    /// The steps that moved the bodies.
    pub steps: u64,
    /// The simulated time.
    pub time: f64,
    /// The bodies that move under forces.
    pub bodies: usize,
    /// The contacts of the last step.
    pub contacts: usize,
    /// The rows of the joints, and of the motors that have no limit.
    pub bilateral_rows: usize,
    /// The last step's residual; NaN if there was no step.
    pub residual: f64,
    /// The largest residual of any step.
    pub max_residual: f64,
    /// The steps that did not reach the tolerance; `None` if there is none to reach.
    pub unsolved_steps: Option<u64>,
    /// The steps in which a body was too fast for the look-ahead.
    pub too_fast_steps: u64,
    /// The deepest overlap after the last step.
    pub max_penetration: f64,
    /// The deepest overlap after any step.
    pub max_penetration_over_run: f64,
    /// The largest error of a joint after any step, in metres or radians.
    pub max_joint_error: f64,
    /// In joules, after the last step; NaN if there was no step.
    pub kinetic_energy: f64,
    /// The iterations of all the steps.
    pub iterations: u64,
    /// A hash of every bit of the final positions and velocities.
    pub state_hash: String,
    /// The threads of the solver and of collision detection.
    pub threads: usize,
    /// The solver's time over the run.
    pub solve_seconds: f64,
    /// Whether that time is the solver's own claim, and not this program's measurement.
    pub self_timed: bool,
    /// The time of collision detection over the run.
    pub collision_seconds: f64,
    /// The time of all the steps, without building the scene and writing files.
    pub seconds: f64,
    /// The program and the machine.
    pub provenance: Provenance,
}

impl SimulationSummary {
    /// The summary of no steps. Finding the contacts of t = 0 took `detection_seconds`.
    pub(super) fn new(
        job: &SimulationJob<'_>,
        world: &World,
        contender: &Contender,
        detection_seconds: f64,
    ) -> Self {
        let settings = &job.settings;
        let has_tolerance = settings.tolerance > 0.0;
        Self {
            format: FORMAT,
            version: VERSION,
            scene: job.scene_name.to_owned(),
            set: job.changes.to_vec(),
            solver: contender.label().to_owned(),
            model: contender.model(),
            max_iterations: settings.max_iterations,
            tolerance: settings.tolerance,
            failure: None,
            failed_problem: None,
            warnings: Vec::new(),
            steps: 0,
            time: 0.0,
            bodies: world.free_bodies().count(),
            contacts: 0,
            bilateral_rows: 0,
            residual: f64::NAN,
            max_residual: 0.0,
            unsolved_steps: has_tolerance.then_some(0),
            too_fast_steps: 0,
            max_penetration: 0.0,
            max_penetration_over_run: 0.0,
            max_joint_error: 0.0,
            kinetic_energy: f64::NAN,
            iterations: 0,
            state_hash: String::new(),
            threads: settings.threads,
            solve_seconds: 0.0,
            self_timed: false,
            collision_seconds: detection_seconds,
            seconds: detection_seconds,
            provenance: Provenance::here(settings.threads),
        }
    }

    /// Notes the final state, and why the run ended there.
    pub(super) fn finish(&mut self, simulation: &Simulation, end: &SimulationEnd) {
        self.steps = simulation.steps_done;
        self.state_hash = state_hash(&simulation.world);
        self.failure = match end {
            SimulationEnd::Completed { .. } | SimulationEnd::Stopped => None,
            SimulationEnd::SolverFailed { step, reason } => {
                Some(format!("step {}: {reason}", step.statistics.step))
            }
            SimulationEnd::CannotStep { number, error } => Some(format!("step {number}: {error}")),
        };
    }
}

impl StepObserver for SimulationSummary {
    fn after_step(&mut self, _simulation: &Simulation, step: &Step) -> Result<ControlFlow<()>> {
        let latest = &step.statistics;
        self.time = latest.time;
        self.contacts = latest.contacts;
        self.bilateral_rows = latest.bilateral_rows;
        self.residual = latest.residual;
        self.max_penetration = latest.penetration;
        self.kinetic_energy = latest.kinetic_energy;

        self.max_penetration_over_run = self.max_penetration_over_run.max(latest.penetration);
        self.max_joint_error = self.max_joint_error.max(latest.joint_error);
        self.max_residual = self.max_residual.max(latest.residual);

        if let Some(unsolved_steps) = &mut self.unsolved_steps
            && latest.status != Status::Solved
        {
            *unsolved_steps += 1;
        }
        if latest.too_fast > 0 {
            self.too_fast_steps += 1;
        }
        self.iterations += latest.iterations;
        self.solve_seconds += latest.solve_seconds;
        if let Some(process) = &step.run.process {
            self.self_timed |= process.self_reported;
        }
        self.collision_seconds += latest.collision_seconds;
        self.seconds += latest.seconds;

        // A GPU solver's adapter is known only once it has run.
        if let Some(device) = &step.run.device {
            self.solver = step.run.shown_label();
            self.provenance.device = Some(device.name.clone());
        }
        Ok(ControlFlow::Continue(()))
    }
}

fn state_hash(world: &World) -> String {
    let mut hasher = XxHash64::with_seed(0);
    for body in &world.bodies {
        let centre = body.centre();
        let parts = [
            centre.as_slice(),
            body.velocity.as_slice(),
            body.spin.as_slice(),
            body.pose.rotation.coords.as_slice(),
        ];
        for value in parts.into_iter().flatten() {
            hasher.write(&value.to_le_bytes());
        }
    }
    format!("{:016x}", hasher.finish())
}
