//! Campaigns: many runs, each stored as it ends, so that a command can be interrupted and repeated.

mod grid;
mod queue;
pub(crate) mod slurm;
mod stored_results;
mod suite;
mod values;

pub(crate) use stored_results::collect_stored_results;
pub(crate) use suite::Suite;
