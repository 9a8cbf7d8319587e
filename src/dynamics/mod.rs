//! Rigid bodies, joints, collision detection, time stepping and scenes.
//!
//! A [`scene::Recipe`] is TOML text. With its parameters fixed it gives a [`Scene`]: a world of
//! bodies and joints, and the way to integrate it. A [`Simulation`] steps that scene, and poses one
//! frictional-contact problem a step. Start reading at `stepper.rs`.

mod assemble;
pub(crate) mod body;
mod collision;
mod contact_keys;
mod correction;
mod failure;
mod formula;
mod free_rotation;
mod geometry;
mod integration;
mod joint;
mod joint_frames;
mod joint_velocities;
mod lift;
mod mass_properties;
mod monitor;
pub(crate) mod polytope;
mod problem_builder;
mod recycle;
pub(crate) mod scene;
pub(crate) mod shape;
mod simulation;
mod slip_memory;
mod stabilize;
mod state;
mod step;
mod stepper;
mod stepping_loop;
mod surface;
mod taut_links;
#[cfg(test)]
mod tests;
mod velocity_problem;
mod warm_start;
mod work;
pub(crate) mod world;

pub(crate) use contact_keys::ContactKeys;
pub(crate) use geometry::{
    Pose, Rotation, Space, Vector, pose_from_numbers, pose_to_numbers, transform_point,
};
pub(crate) use monitor::RunMonitor;
pub use monitor::{SimulationWarning, WarningKind};
pub(crate) use scene::Scene;
pub(crate) use simulation::Simulation;
pub(crate) use step::{Step, StepStatistics};
pub(crate) use stepping_loop::{SimulationEnd, StepObserver};
