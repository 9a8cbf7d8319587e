//! Runs a scene, and saves what was asked for.
//!
//! The summary, the warnings, the report, the export and the recording each observe the one
//! stepping loop. Their files replace those of an earlier run only when this one has ended.

mod convergence;
mod export;
mod history_plot;
mod job;
mod last_step;
mod recorder;
mod report;
mod run;
mod stored;
mod summary;
mod trajectory;

pub(crate) use convergence::{as_note, noted_warning};
pub(crate) use job::{RerunRequest, SimulationJob};
pub(crate) use last_step::{DEFAULT_SOLVER, last_step_problem, stepping_solver};
pub use run::Simulated;
pub(crate) use run::simulate;
pub(crate) use stored::StoredSimulation;
pub use summary::SimulationSummary;
pub(crate) use trajectory::{StoredTrajectory, TrajectoryFrame};
