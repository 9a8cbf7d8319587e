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

    /// The batches in groups that must be done in order and by one job: the steps of a sequence
    /// together, and every other batch on its own.
    pub fn chains(batches: &[Self]) -> Vec<&[Self]> {
        let sequence_of = |batch: &Self| batch.source.place().map(|place| place.name);
        let are_linked = |earlier: &Self, later: &Self| {
            sequence_of(earlier).is_some() && sequence_of(earlier) == sequence_of(later)
        };
        batches.chunk_by(are_linked).collect()
    }

    pub(super) fn run_count(&self) -> u64 {
        self.requests.len() as u64 * u64::from(self.repeats)
    }
}
