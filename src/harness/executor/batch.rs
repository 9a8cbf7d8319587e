//! The runs on one problem.

use super::request::RunRequest;
use crate::harness::source::Source;

/// The runs on one problem: each request, `repeats` times.
///
/// The requests take turns, which spreads a slow spell of the machine over all of them.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub source: &'a Source,
    pub requests: &'a [RunRequest],
    pub repeats: u32,
}

impl<'a> Batch<'a> {
    /// The same runs on each of these problems.
    pub fn per_problem(
        sources: &'a [Source],
        requests: &'a [RunRequest],
        repeats: u32,
    ) -> Vec<Self> {
        let mut batches = Vec::new();
        for source in sources {
            batches.push(Self {
                source,
                requests,
                repeats,
            });
        }
        batches
    }

    pub(super) fn run_count(&self) -> u64 {
        self.requests.len() as u64 * u64::from(self.repeats)
    }
}
