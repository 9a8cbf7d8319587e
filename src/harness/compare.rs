//! Races solvers on problems, one run at a time.

use std::path::Path;
use std::time::{Duration, Instant};

use super::Observer;
use super::results::{Provenance, Results, Subject};
use super::source::Source;
use crate::common::{Result, atomic};
use crate::solvers::{Contender, Settings};

/// The finished problems go to `results.json` this often, so that an interruption loses little.
const SAVE_INTERVAL: Duration = Duration::from_secs(10);

/// Runs every contender on every problem. A problem that cannot be read is reported and passed over.
pub(crate) fn race(
    sources: &[Source],
    contenders: &mut [Contender],
    settings: &Settings,
    repeats: u32,
    folder: &Path,
    observer: &dyn Observer,
) -> Result<Results> {
    let mut results = Results::new(Provenance::here(settings.threads), folder);
    let runs_each = u64::from(repeats) * contenders.len() as u64;
    let mut last_saved = Instant::now();
    for (index, source) in sources.iter().enumerate() {
        if last_saved.elapsed() > SAVE_INTERVAL && !results.runs.is_empty() {
            atomic::create_folder(folder)?;
            results.write(&folder.join("results.json"))?;
            last_saved = Instant::now();
        }
        let file = match source.load(observer) {
            Ok(file) => file,
            Err(error) => {
                observer.skip(&error);
                results
                    .skipped
                    .push(format!("{}: {}", source.name(), error.cause()));
                continue;
            }
        };
        let subject = Subject::new(source.name(), &file);
        let mut done = index as u64 * runs_each;
        // Taking turns spreads a slow spell of the machine over all the solvers.
        for repeat in 0..repeats {
            for contender in &mut *contenders {
                let next = format!("{} on {}", contender.label(), subject.name);
                observer.progress(done, sources.len() as u64 * runs_each, &next);
                results.add(subject.record(
                    &contender.run(subject.problem, settings)?,
                    settings,
                    repeat,
                ));
                done += 1;
            }
        }
    }
    Ok(results)
}
