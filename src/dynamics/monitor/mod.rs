//! Watches a simulation for signs that its motion cannot be trusted.
//!
//! Each file looks for one sign, and `run_monitor.rs` turns the first step that shows it into a
//! warning. `docs/stepper.md` lists the thresholds.

mod energy;
mod overlap;
mod run_monitor;
mod single_step;
mod solves;
mod tunnelling;
mod warning;

pub(crate) use run_monitor::RunMonitor;
pub use warning::{SimulationWarning, WarningKind};
