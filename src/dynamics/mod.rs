//! Rigid bodies, joints, collision detection, time stepping and scenes.

mod assemble;
mod collision;
mod formula;
mod geometry;
mod joint;
mod recycle;
mod rules;
pub(crate) mod scene;
pub(crate) mod shape;
mod stepper;
mod stepping_loop;
#[cfg(test)]
mod tests;
mod warm_start;
pub(crate) mod world;

pub(crate) use scene::Scene;
pub(crate) use stepper::{Simulation, Step, StepStatistics};

use geometry::perpendicular;
pub(crate) use geometry::{
    Pose, Rotation, Vector, pose_from_numbers, pose_to_numbers, transform_point,
};
pub(crate) use stepping_loop::{SimulationEnd, StepObserver};

#[deprecated(note = "use transform_point")]
pub(crate) fn placed(pose: &Pose, point: Vector) -> Vector {
    transform_point(pose, point)
}

#[deprecated(note = "use pose_to_numbers")]
pub(crate) fn pose_numbers(pose: &Pose) -> [f64; 7] {
    pose_to_numbers(pose)
}

#[deprecated(note = "use pose_from_numbers")]
pub(crate) fn pose_from(numbers: &[f64; 7]) -> Pose {
    pose_from_numbers(numbers)
}
