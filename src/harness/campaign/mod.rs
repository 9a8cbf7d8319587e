//! Campaigns: many runs, each stored as it ends, so that any command can be interrupted and repeated.

pub(crate) mod slurm;
pub(crate) mod suite;
pub(crate) mod worker;

use std::hash::Hasher;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use suite::Entrant;
use twox_hash::XxHash64;
use worker::{Order, Worker};

use super::report::race::DETAILED_PROBLEMS;
use super::results::{Provenance, Record, Results};
use super::source::Source;
use super::{Observer, store};
use crate::common::{Result, invalid};
use crate::solvers::External;

/// Every `count`th problem, starting with the `index`th, counted from 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

pub(crate) struct Campaign {
    pub sources: Vec<Source>,
    pub entrants: Vec<Entrant>,
    pub repeats: u32,
    pub externals: Vec<External>,
    pub memory_limit_mib: Option<u64>,
    pub folder: PathBuf,
    /// The solvers whose stored runs do not count.
    pub redo: Vec<String>,
}

impl Campaign {
    /// A hash for each entrant of all that its runs depend on besides the problem.
    fn entrant_keys(&self) -> Vec<u64> {
        let program = store::program_hasher();
        let key = |entrant: &Entrant| {
            let mut hasher = program.clone();
            hasher.write(
                serde_json::json!([entrant, self.memory_limit_mib])
                    .to_string()
                    .as_bytes(),
            );
            store::hash_external(&self.externals, entrant.name(), &mut hasher);
            hasher.finish()
        };
        self.entrants.iter().map(key).collect()
    }

    /// A problem's runs in order, each with the file that stores it.
    fn runs_of<'a>(
        &'a self,
        source: &Source,
        keys: &'a [u64],
    ) -> impl Iterator<Item = (&'a Entrant, u32, PathBuf)> {
        let mut hasher = XxHash64::with_seed(0);
        hasher.write(source.name().as_bytes());
        source
            .path()
            .into_iter()
            .for_each(|path| store::hash_file(path, &mut hasher));
        let folder = self
            .folder
            .join("runs")
            .join(format!("{:016x}", hasher.finish()));
        let each = move |repeat: u32| {
            let folder = folder.clone();
            self.entrants.iter().zip(keys).map(move |(entrant, key)| {
                (
                    entrant,
                    repeat,
                    folder.join(format!("{key:016x}-{repeat}.json")),
                )
            })
        };
        (0..self.repeats).flat_map(each)
    }

    /// Does the shard's runs that are not stored yet, `jobs` at a time, and returns how many those were.
    pub fn execute(&self, shard: Shard, jobs: usize, observer: &dyn Observer) -> Result<u64> {
        let (keys, sources) = (
            self.entrant_keys(),
            self.sources
                .iter()
                .skip(shard.index)
                .step_by(shard.count)
                .collect::<Vec<_>>(),
        );
        let total = (sources.len() * self.entrants.len()) as u64 * u64::from(self.repeats);
        let (next, passed, executed) = (AtomicUsize::new(0), AtomicU64::new(0), AtomicU64::new(0));
        let here = Provenance {
            jobs,
            ..Provenance::here(0)
        };
        let job = || -> Result<()> {
            let mut worker = None;
            while let Some(source) = sources.get(next.fetch_add(1, Ordering::Relaxed)) {
                for (entrant, repeat, path) in self.runs_of(source, &keys) {
                    let done = passed.fetch_add(1, Ordering::Relaxed);
                    if !self.redo.iter().any(|name| entrant.name() == name) && load(&path).is_some()
                    {
                        continue;
                    }
                    observer.progress(
                        done,
                        total,
                        &format!("{} on {}", entrant.spec, source.name()),
                    );
                    let order = Order {
                        problem: source.name(),
                        entrant: entrant.clone(),
                        repeat,
                        externals: self.externals.clone(),
                        memory_limit_mib: self.memory_limit_mib,
                    };
                    let provenance = Provenance {
                        threads: entrant.settings.threads,
                        ..here.clone()
                    };
                    store::save(&path, provenance, &Worker::fulfil(&mut worker, &order)?)?;
                    executed.fetch_add(1, Ordering::Relaxed);
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let others: Vec<_> = (1..jobs).map(|_| scope.spawn(job)).collect();
            others.into_iter().fold(job(), |result, other| {
                result.and(
                    other
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                )
            })
        })?;
        Ok(executed.into_inner())
    }

    /// Writes the stored runs to `results.json`, one at a time. Returns them as the report needs them,
    /// without the histories that it does not draw, and the number that are missing.
    pub fn merge(&self, observer: &dyn Observer) -> Result<(Results, u64)> {
        let (keys, mut missing) = (self.entrant_keys(), 0);
        let mut results = Results::new(
            Provenance::here(self.entrants[0].settings.threads),
            &self.folder,
        );
        let mut writer = results.writer()?;
        for (index, source) in self.sources.iter().enumerate() {
            for (_, _, path) in self.runs_of(source, &keys) {
                let Some(stored) = load(&path) else {
                    missing += 1;
                    continue;
                };
                match stored.outcome {
                    Ok(mut record) => {
                        writer.add(&record)?;
                        results.provenance.absorb(
                            stored.provenance,
                            &record,
                            results.runs.is_empty(),
                        );
                        if index >= DETAILED_PROBLEMS {
                            record.drop_details();
                        }
                        results.runs.push(record);
                    }
                    Err(message) if results.skipped.last() == Some(&message) => {}
                    Err(message) => {
                        observer.skip(&invalid!("{message}"));
                        results.skipped.push(message);
                    }
                }
            }
        }
        writer.finish(&results, &self.folder.join("results.json"))?;
        Ok((results, missing))
    }
}

/// A stored run, or why its problem cannot be read.
fn load(path: &Path) -> Option<store::Stored<Result<Record, String>>> {
    store::load(path)
}
