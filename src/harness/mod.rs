//! Datasets, races between solvers, their results, and the plots and pages made from them.

mod advice;
pub(crate) mod campaign;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod datasets;
pub(crate) mod diagnosis;
pub(crate) mod film;
pub(crate) mod friction;
#[cfg(test)]
mod fuzz;
mod jobs;
pub(crate) mod lineup;
pub(crate) mod plot;
pub(crate) mod report;
pub(crate) mod reproduce;
pub(crate) mod results;
pub(crate) mod shrink;
pub(crate) mod simulation;
pub(crate) mod source;
pub(crate) mod throughput;
pub(crate) mod words;

/// Hears how a long job is going.
pub(crate) trait Observer: Sync {
    /// `done` of `total` parts are finished, and the next is `next`.
    fn progress(&self, done: u64, total: u64, next: &str);
    fn warn(&self, message: &str);
    /// An input was refused, and the job goes on without it.
    fn skip(&self, error: &crate::problems::Error);
}
