//! Datasets, the executor of runs, their results and reports, the regression gate and campaigns.

mod bench;
pub(crate) mod campaign;
pub(crate) mod changes;
pub(crate) mod check;
pub(crate) mod datasets;
pub(crate) mod diagnosis;
pub(crate) mod executor;
pub(crate) mod explanation;
pub(crate) mod families;
mod folder_scan;
#[cfg(test)]
mod fuzz;
mod impulses;
mod input;
pub(crate) mod limits;
pub(crate) mod lineup;
pub(crate) mod paths;
mod program;
pub(crate) mod report;
pub(crate) mod results;
pub(crate) mod sequence;
pub(crate) mod shrink;
pub(crate) mod simulation;
pub(crate) mod source;
pub(crate) mod throughput;

pub use bench::{Bench, Observer};
pub use changes::{GridAxis, Parameters};
pub use impulses::Impulses;
pub use input::Input;
pub use limits::Limits;
pub use program::Program;
pub use sequence::Warm;
