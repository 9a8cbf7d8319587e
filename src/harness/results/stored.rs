//! The built-in solvers' runs on the datasets, which the binary carries. `datasets/README.md` says
//! how they were made.

use std::io::Read;

use flate2::read::GzDecoder;

use super::file::Results;
use super::record::Record;
use crate::common::grouping::grouped;
use crate::common::{Result, ensure, invalid};
use crate::solvers::Run;

const COMPRESSED: &[u8] = include_bytes!("../../../datasets/stored-results.json.gz");

/// No other run has this as its machine, so no time is ever compared with theirs.
pub(crate) const MACHINE: &str = "the stored results";

impl Results {
    /// The built-in solvers' runs on the datasets, under both laws. Their counts hold anywhere, and
    /// their times only on the machine that made them.
    pub fn stored() -> Result<Self> {
        let mut json = String::new();
        let unpacked = GzDecoder::new(COMPRESSED).read_to_string(&mut json);
        unpacked.map_err(|error| invalid!("cannot unpack the stored results: {error}"))?;
        let mut results = Self::parse(&json)?;
        for record in &mut results.runs {
            record.machine = Some(MACHINE.to_owned());
        }
        Ok(results)
    }
}

/// Adds the stored runs that can stand beside these, unless those have the solver themselves.
/// Returns what a reader should know of that. `will_be_ended` says whether all the runs are then
/// to be ended at one tolerance.
pub(crate) fn add_to(results: &mut Results, will_be_ended: bool) -> Result<String> {
    let stored = Results::stored()?;
    let mut added = Vec::new();
    let has_one_model = grouped(&results.runs, |record| record.run.model).len() == 1;
    let cold_runs = results
        .runs
        .iter()
        .filter(|record| record.sequence.is_none() && record.budget.is_none());
    for own in grouped(cold_runs, |record| (&record.problem, record.run.model)) {
        for record in stored
            .runs
            .iter()
            .filter(|record| is_comparable(record, own[0]))
        {
            let mut record = record.clone();
            // Its label names its law, which needs no saying unless there is another.
            if has_one_model {
                record.run.label.clone_from(&record.run.solver);
            }
            if !own
                .iter()
                .any(|other| is_same_solver(&other.run, &record.run))
            {
                record.problem.clone_from(&own[0].problem);
                ensure!(
                    will_be_ended || record.run.tolerance == own[0].run.tolerance,
                    "the stored runs went to {0:e}, and {1} to {2:e}; run it to {0:e} too, and \
                     give any looser tolerance here as --tol",
                    record.run.tolerance,
                    own[0].run.label,
                    own[0].run.tolerance
                );
                added.push(record);
            }
        }
    }
    let first = &stored.runs[0];
    ensure!(
        !added.is_empty(),
        "no stored run can stand beside these; the stored ones are on the datasets, on the cone, \
         in the measure `{}`",
        first.run.measure
    );
    let remark = format!(
        "The stored runs are those of conebench {}, with at most {} iterations each.",
        stored.provenance.version, first.max_iterations
    );
    results.runs.extend(added);
    Ok(remark)
}

fn is_same_solver(own: &Run, stored: &Run) -> bool {
    own.label == stored.label || (own.solver == stored.solver && own.options == stored.options)
}

fn is_comparable(stored: &Record, own: &Record) -> bool {
    stored.problem_hash == own.problem_hash
        && stored.run.model == own.run.model
        && stored.run.measure == own.run.measure
}
