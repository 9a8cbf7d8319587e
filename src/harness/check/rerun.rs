//! Repeats what a baseline records. Nothing in the file is ever run as a command.

use std::path::Path;

use crate::harness::Observer;
use crate::harness::results::{Provenance, Results, Subject};
use crate::harness::source::Source;
use crate::harness::words::grouped;
use crate::problems::{ModelFields, Result, invalid};
use crate::solvers::{Registry, Settings, Status};

/// An external program, which iterations cannot bound, is ended after this many times its recorded limit.
const HANG_GUARD: f64 = 10.0;

/// Each run is bounded by iterations. Of `machine`, only the threads, the device and a time limit against hangs count.
pub(crate) fn rerun(
    baseline: &Results,
    path: &Path,
    registry: &Registry,
    machine: &Settings,
    observer: &dyn Observer,
) -> Result<Results> {
    // The spec as it was typed, so that a changed default shows as a change.
    let contender = |index: usize| {
        let run = &baseline.runs[index].run;
        registry.contender_with(&run.spec, ModelFields::exactly(run.model)).map_err(|error| {
            invalid!(
                "{} records `{}`, but {error}. An external solver must be given again, by --external or --suite",
                path.display(),
                run.spec
            )
        })
    };
    (0..baseline.runs.len()).try_for_each(|index| contender(index).map(drop))?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut results = Results::new(Provenance::here(machine.threads), folder);
    for indices in grouped(0..baseline.runs.len(), |&index| &baseline.runs[index].problem) {
        let name = &baseline.runs[indices[0]].problem;
        let beside = folder.join(&baseline.working_folder).join(name);
        // Of two files with the name, the one with the recorded numbers is meant.
        let has_the_numbers = |source: &Source| {
            source.load(observer).is_ok_and(|file| file.problem.hash() == baseline.runs[indices[0]].problem_hash)
        };
        let source = match (Source::one(name.as_ref()), Source::one(&beside)) {
            (Ok(here @ Source::File(_)), Ok(there)) if !has_the_numbers(&here) => there,
            (here, there) => here.or_else(|error| there.map_err(|_| error))?,
        };
        let file = source.load(observer)?;
        let subject = Subject::new(source.name(), &file.problem);
        for index in indices {
            let old = &baseline.runs[index];
            observer.progress(
                results.runs.len() as u64,
                baseline.runs.len() as u64,
                &format!("{} on {name}", old.run.label),
            );
            let timed_out = old.run.status == Status::TimeLimit;
            // A program that hung has no iteration count to be bounded by.
            let hung = timed_out && old.run.iterations == 0;
            let hang_guard = old.time_limit.filter(|_| old.run.process.is_some()).map(|limit| HANG_GUARD * limit);
            let settings = Settings {
                tolerance: old.run.tolerance,
                measure: old.run.measure,
                max_iterations: if timed_out && !hung { old.run.iterations } else { old.max_iterations },
                time_limit: if hung { old.time_limit } else { machine.time_limit.or(hang_guard) },
                history: !old.run.history.is_empty(),
                ..machine.clone()
            };
            let mut record = subject.record(&contender(index)?.run(subject.problem, &settings)?, &settings, old.repeat);
            record.run.label.clone_from(&old.run.label);
            results.add(record);
        }
    }
    Ok(results)
}
