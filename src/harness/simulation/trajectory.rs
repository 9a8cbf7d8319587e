//! The poses of a simulation's bodies through time, as `simulation.json` keeps them for `check`.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::{RerunRequest, SimulationJob};
use crate::common::base64_numbers::Base64Numbers;
use crate::common::{Result, ensure};
use crate::dynamics::{Pose, Simulation, Step, StepObserver, pose_from_numbers, pose_to_numbers};

/// A position and a quaternion.
const NUMBERS_PER_POSE: usize = 7;

/// Steps are left out so that no more poses than this are kept: 19 MB of JSON.
const MOST_POSES: u64 = 250_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredTrajectory {
    pub request: RerunRequest,
    /// The way from the file's folder to the scene's file; `None` for a built-in scene.
    pub scene_file: Option<String>,
    /// For each free body: its number in `bodies.csv`, its name, and the radius that holds it.
    pub numbers: Vec<usize>,
    pub names: Vec<String>,
    pub radii: Vec<f64>,
    /// From the start to the last step.
    pub frames: Vec<TrajectoryFrame>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TrajectoryFrame {
    pub step: u64,
    pub time: f64,
    /// x, y, z, qx, qy, qz and qw of each free body.
    poses: Base64Numbers,
}

impl TrajectoryFrame {
    fn of(simulation: &Simulation) -> Self {
        let bodies = simulation.world.free_bodies();
        let numbers = bodies.flat_map(|(body, _)| pose_to_numbers(&body.pose));
        Self {
            step: simulation.steps_done,
            time: simulation.time(),
            poses: Base64Numbers(numbers.collect()),
        }
    }

    pub fn poses(&self) -> impl Iterator<Item = Pose> {
        let (poses, _) = self.poses.0.as_chunks();
        poses.iter().map(pose_from_numbers)
    }
}

impl StoredTrajectory {
    /// Fails unless its lists agree, as they may not in a file that has been edited.
    pub(super) fn check(&self) -> Result<()> {
        let bodies = self.numbers.len();
        let is_whole = |frame: &TrajectoryFrame| frame.poses.0.len() == NUMBERS_PER_POSE * bodies;
        ensure!(
            self.names.len() == bodies
                && self.radii.len() == bodies
                && !self.frames.is_empty()
                && self.frames.iter().all(is_whole)
                && self.frames.is_sorted_by(|one, next| one.time < next.time),
            "the trajectory is damaged, since its frames do not fit its {bodies} bodies or are out \
             of order; make it again with simulate --out"
        );
        Ok(())
    }
}

pub(super) struct TrajectoryRecorder {
    trajectory: StoredTrajectory,
    /// Every so many steps are kept.
    every: u64,
}

impl TrajectoryRecorder {
    /// Takes the frame of t = 0. `every` is the scene's choice, if it has one.
    pub fn new(job: &SimulationJob<'_>, simulation: &Simulation, every: Option<u64>) -> Self {
        let mut trajectory = StoredTrajectory {
            request: job.request.clone(),
            scene_file: None,
            numbers: Vec::new(),
            names: Vec::new(),
            radii: Vec::new(),
            frames: vec![TrajectoryFrame::of(simulation)],
        };
        let world = &simulation.world;
        for (number, body) in world.bodies.iter().enumerate() {
            if let Some(inertial) = world.inertial(body) {
                trajectory.numbers.push(number);
                trajectory.names.push(world.prototype(body).name.clone());
                // A body without a shape still has a size, by which its turning counts.
                trajectory
                    .radii
                    .push(world.bounding_radius(body).max(inertial.gyration_radius()));
            }
        }
        let poses = job.steps.saturating_mul(trajectory.numbers.len() as u64);
        // With powers of two, any two runs have their sparser frames in common.
        let every = every.unwrap_or(poses.div_ceil(MOST_POSES).next_power_of_two());
        Self { trajectory, every }
    }

    /// Adds the last state, unless it is there.
    pub fn finish(mut self, simulation: &Simulation) -> StoredTrajectory {
        self.keep(simulation);
        self.trajectory
    }

    fn keep(&mut self, simulation: &Simulation) {
        let frames = &mut self.trajectory.frames;
        if frames
            .last()
            .is_none_or(|last| last.step < simulation.steps_done)
        {
            frames.push(TrajectoryFrame::of(simulation));
        }
    }
}

impl StepObserver for TrajectoryRecorder {
    fn after_step(&mut self, simulation: &Simulation, _step: &Step) -> Result<ControlFlow<()>> {
        if simulation.steps_done.is_multiple_of(self.every) {
            self.keep(simulation);
        }
        Ok(ControlFlow::Continue(()))
    }
}
