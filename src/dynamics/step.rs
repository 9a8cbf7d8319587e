//! What one time step leaves behind.

use serde::{Deserialize, Serialize};

use super::correction::Overlap;
use crate::common::nullable;
use crate::problems::Problem;
use crate::solvers::{Run, Status};

/// What one step solved, and how it went.
pub(crate) struct Step {
    pub problem: Problem,
    pub run: Run,
    pub impulses: Vec<f64>,
    pub statistics: StepStatistics,
    /// Why the simulation cannot go on. The answer at fault has not been applied to the bodies.
    pub failure: Option<String>,
    /// The impulses that it started from, if it had a warm start.
    pub guess: Option<Vec<f64>>,
    /// For each of the problem's contacts, its index among those detected before the step.
    pub(super) contacts: Vec<u32>,
    pub(super) balance: StepBalance,
}

/// What a step did to the bodies that their new state does not show.
#[derive(Default)]
pub(super) struct StepBalance {
    /// Of forces, motors and driven bodies, in joules.
    pub work: f64,
    /// The energy that correcting the positions has added.
    pub lift: f64,
    /// The indices of the bodies that came back in at the top.
    pub recycled: Vec<usize>,
    /// The worst overlap before the positions were corrected, if `split` corrected them.
    pub removed_overlap: Option<Overlap>,
}

/// One row of `steps.csv`. Errors and energies are those after the step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct StepStatistics {
    /// The step's number, from 1.
    pub step: u64,
    /// Simulated seconds.
    pub time: f64,
    /// The contacts in the step's problem.
    pub contacts: usize,
    /// The rows of the joints, and of the motors that have no limit.
    pub bilateral_rows: usize,
    /// How the step's solve ended.
    pub status: Status,
    /// The iterations of the step's solve.
    pub iterations: u64,
    /// The judge's residual of the step's answer.
    #[serde(deserialize_with = "nullable::or_infinity")]
    pub residual: f64,
    /// The deepest overlap, in metres.
    pub penetration: f64,
    /// The mean over the contacts that overlap.
    pub mean_penetration: f64,
    /// The largest speed at which the solver's answer lets two bodies close in on an overlap.
    pub approach_speed: f64,
    /// The largest |Ψ| over the joints' rows: metres for a translation, radians for a rotation.
    pub joint_error: f64,
    /// The largest error of a joint row's velocity.
    pub joint_speed_error: f64,
    /// In joules.
    pub kinetic_energy: f64,
    /// Of gravity, from the origin.
    pub potential_energy: f64,
    /// The fallen bodies that came back in at the top.
    pub recycled: usize,
    /// Shapes too fast for the look-ahead, which may pass through others.
    pub too_fast: usize,
    /// The solver's time, post-stabilisation included.
    pub solve_seconds: f64,
    /// The time that finding the contacts took.
    pub collision_seconds: f64,
    /// The whole step's time.
    pub seconds: f64,
}
