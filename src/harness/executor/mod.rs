//! The one executor: it takes problems × solvers × limits and returns runs.
//!
//! A [`RunRequest`] names a solver and its limits. A [`Runner`] does such runs one after another in
//! this process. The [`Executor`] does whole batches: side by side, in worker processes if limits
//! must be hard, and through a [`Store`] if the work must survive an interruption.
//! [`solve_together`] gives one solver many problems at once, which users call a batch too.

mod batch;
mod execution;
mod finished;
mod parallel;
mod request;
mod runner;
mod starts;
pub(crate) mod store;
mod together;
mod worker;

pub(crate) use batch::Batch;
pub(crate) use execution::{Event, Executor, Storing};
pub(crate) use finished::FinishedRun;
pub(crate) use parallel::side_by_side;
pub(crate) use request::{RunRequest, file_law_note};
pub(crate) use runner::Runner;
pub(crate) use store::Store;
pub(crate) use together::{JointRun, execute_together, solve_together};
pub(crate) use worker::{WorkerSetup, serve};
