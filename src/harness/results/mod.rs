//! `results.json`: every run of a job, and the machine that it ran on.

mod file;
mod kinds;
mod merge;
mod provenance;
mod record;
pub(crate) mod stored;
pub(crate) mod tolerance;

pub use file::Results;
pub(crate) use file::{FILE_NAME, ResultsWriter};
pub use kinds::ProblemKind;
pub use provenance::Provenance;
pub use record::Record;
pub(crate) use record::{PreparedProblem, ROUNDING_ASYMMETRY};
