//! Joins a campaign's stored runs into its `results.json`.

use std::path::Path;

use crate::common::{Result, invalid};
use crate::harness::executor::{Batch, Executor};
use crate::harness::report::comparison::DETAILED_PROBLEMS;
use crate::harness::results::{FILE_NAME, Provenance, Results, ResultsWriter};

/// What the store holds of a campaign.
pub(crate) struct StoredResults {
    /// As the report needs them: without the histories that it does not draw.
    pub results: Results,
    /// The runs that are not stored yet.
    pub missing: u64,
}

/// Writes the stored runs to the folder's `results.json`, one at a time, so that a campaign of any
/// size fits in memory.
pub(crate) fn collect_stored_results(
    executor: &Executor<'_>,
    batches: &[Batch<'_>],
    folder: &Path,
) -> Result<StoredResults> {
    let first_request = batches.iter().flat_map(|batch| batch.requests).next();
    let threads = first_request.map_or(1, |request| request.settings.threads);
    let mut results = Results::new(Provenance::here(threads), folder);
    let mut writer = ResultsWriter::new(&folder.join(FILE_NAME))?;
    let mut missing = 0;
    let mut first_machine = None;
    for (index, batch) in batches.iter().enumerate() {
        for stored in executor.stored_runs(batch)? {
            let Some(stored) = stored else {
                missing += 1;
                continue;
            };
            let mut record = match stored.outcome {
                Ok(run) => run.record,
                Err(failure) => {
                    let reason = failure.cause;
                    // Each run on an unreadable problem stores the same reason.
                    if results.skipped.last() != Some(&reason) {
                        executor.bench.observer().skip(&invalid!("{reason}"));
                        results.skipped.push(reason);
                    }
                    continue;
                }
            };
            let machine = stored.provenance.machine();
            if *first_machine.get_or_insert_with(|| machine.clone()) != machine {
                record.machine = Some(machine);
            }
            writer.add(&record)?;
            if results.runs.is_empty() {
                results.provenance = stored.provenance;
            } else {
                results.provenance.include(&stored.provenance);
            }
            if index >= DETAILED_PROBLEMS {
                record.drop_details();
            }
            results.add(record);
        }
    }
    writer.finish(&results)?;
    Ok(StoredResults { results, missing })
}
