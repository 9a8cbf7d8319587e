//! One step's problem, and what ties its rows to the world.

use super::work::EnergySources;
use crate::problems::Problem;

/// The problem whose impulses give the velocities after a step.
pub(super) struct VelocityProblem {
    pub problem: Problem,
    /// For each of its contacts, the index among the detector's.
    pub contacts: Vec<u32>,
    pub sources: EnergySources,
}
