//! Datasets, races between solvers, their results, and the reports made from them.

mod advice;
mod bench;
pub(crate) mod campaign;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod datasets;
pub(crate) mod diagnosis;
#[cfg(test)]
mod fuzz;
mod input;
pub(crate) mod jobs;
pub(crate) mod lineup;
pub(crate) mod report;
pub(crate) mod results;
pub(crate) mod shrink;
pub(crate) mod simulation;
pub(crate) mod source;
pub(crate) mod store;
pub(crate) mod throughput;

pub use bench::{Bench, Observer};
pub use input::Input;
