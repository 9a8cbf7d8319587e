//! What the friction study finds, as `results.json` holds it.

use std::path::PathBuf;

use serde::Serialize;

use super::motion::MotionErrors;
use super::plan::FrictionPlan;
use super::race::BestSolver;
use crate::common::named_enum;
use crate::harness::results::Provenance;
use crate::problems::FrictionModel;

const FORMAT: &str = "conebench-friction";
const VERSION: u32 = 1;

/// The errors of each friction model along each motion and on each problem.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FrictionStudy {
    format: &'static str,
    version: u32,
    /// The version and the machine.
    pub provenance: Provenance,
    pub(super) plan: FrictionPlan,
    /// The inputs that could not be read, each with the reason.
    pub skipped: Vec<String>,
    /// The scene, and then the sequences.
    pub motions: Vec<MotionErrors>,
    /// The single problems, in the order in which they were given.
    pub problems: Vec<ProblemErrors>,
    /// The report's `index.html`, if one was written.
    #[serde(skip)]
    pub page: Option<PathBuf>,
}

impl FrictionStudy {
    /// A study that has examined no problem yet.
    pub(super) fn new(plan: FrictionPlan) -> Self {
        Self {
            format: FORMAT,
            version: VERSION,
            // Whatever is timed runs alone, on one thread.
            provenance: Provenance::here(1),
            plan,
            skipped: Vec::new(),
            motions: Vec::new(),
            problems: Vec::new(),
            page: None,
        }
    }

    /// The number of inputs that it has examined or skipped.
    pub(super) fn inputs(&self) -> u64 {
        (self.motions.len() + self.problems.len() + self.skipped.len()) as u64
    }
}

named_enum! {
    /// How the difference between two answers' velocities is measured.
    #[non_exhaustive]
    pub enum ErrorNorm {
        /// Where M is known: ‖Δv‖²_M = ΔγᵀNΔγ, relative to the change of velocity that the
        /// reference's impulses cause.
        KineticEnergy = "kinetic energy",
        /// Otherwise: ‖Δu‖/‖r̃‖.
        ContactVelocities = "contact velocities",
    }
}

/// One problem under every model. An error that is `None` could not be measured well enough.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProblemErrors {
    /// The problem's name.
    pub problem: String,
    /// What a reader of the result should know about the problem.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problem_warnings: Vec<String>,
    /// The number of its contacts.
    pub contacts: usize,
    /// Those that slide on the Coulomb cone; `None` if that was not solved.
    pub sliding_contacts: Option<usize>,
    /// The number of sets of tangent frames: the file's own, then its rotations.
    pub frames: u32,
    /// The norm of all its errors.
    pub norm: ErrorNorm,
    /// The relaxed cone against the Coulomb cone.
    pub relaxation_error: Option<f64>,
    /// The contacts that are open, sticking or sliding under one of those and not the other.
    pub relaxation_changed_contacts: Option<usize>,
    /// Between two Coulomb references that were reached from different starts.
    pub reference_disagreement: Option<f64>,
    /// Each model in each set of frames. Under each law the cone comes first.
    pub points: Vec<FacetingError>,
}

/// One model in one set of tangent frames, against the cone under the same law.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FacetingError {
    /// The model.
    #[serde(flatten)]
    pub model: FrictionModel,
    /// The number of the set of frames; 0 for the file's own.
    pub frames: u32,
    /// The model's error; `None` for a missing point.
    pub error: Option<f64>,
    /// A bound on the part of it that is the solver's.
    pub solver_error: Option<f64>,
    /// Its error against the Coulomb cone, whichever its law.
    pub total_error: Option<f64>,
    /// The contacts that are open, sticking or sliding here and not on the cone.
    pub changed_contacts: Option<usize>,
    /// The time of `auto` from a cold start to 1e-8. Only the file's own frames are timed, and a
    /// run that reaches the time limit gives `None`.
    pub seconds: Option<f64>,
    /// The fastest solver, in the file's own frames alone.
    pub best: Option<BestSolver>,
}
