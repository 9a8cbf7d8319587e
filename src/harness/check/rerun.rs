//! Repeats what a baseline records. Nothing in the file is ever run as a command.

use std::collections::HashSet;
use std::path::Path;

use super::ending::{Ending, may_have_stalled_early};
use super::finding::{Change, Thresholds};
use super::rules::CLOCK_NOISE;
use crate::common::words::grouped;
use crate::common::{Result, invalid};
use crate::harness::Observer;
use crate::harness::datasets::Dataset;
use crate::harness::results::{Provenance, Record, Results, Subject};
use crate::harness::source::Source;
use crate::problems::{ModelFields, ProblemFile};
use crate::solvers::{Contender, PROGRAM_GRACE, Registry, Run, Settings, Status};

/// An external program, which iterations cannot bound, is ended after this many times its recorded limit,
/// and after so many more seconds, so that a slow start on a busy machine never ends it.
const HANG_FACTOR: f64 = 10.0;
const HANG_MARGIN: f64 = 5.0;
/// A run that seems slower is measured this many times more. A slow spell of the machine passes.
const MOST_REMEASUREMENTS: u32 = 3;

pub(crate) struct Rerun<'a> {
    pub baseline: &'a Results,
    /// The baseline's file.
    pub path: &'a Path,
    pub registry: &'a Registry,
    /// Only the threads, the device and a time limit against hangs count.
    pub machine: Settings,
    /// Whether each run gets the threads that it had, in place of the machine's.
    pub keeps_threads: bool,
    /// Whether the results will replace the baseline, so that each run has to reach its own end.
    pub is_update: bool,
    pub observer: &'a dyn Observer,
}

impl Rerun<'_> {
    /// A new run for each of the baseline's, in its order.
    pub fn results(&self, thresholds: Thresholds) -> Result<Results> {
        for old in &self.baseline.runs {
            self.contender(old)?;
        }
        let mut results = Results::new(Provenance::here(self.machine.threads), self.folder());
        for (_, record) in self.repeat((0..self.baseline.runs.len()).collect())? {
            results.add(record);
        }
        for _ in 0..MOST_REMEASUREMENTS {
            for (index, record) in self.repeat(self.merely_slower(&results, thresholds)?)? {
                results.runs[index] = record;
            }
        }
        Ok(results)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The indices of the runs that fail by their time alone.
    fn merely_slower(&self, results: &Results, thresholds: Thresholds) -> Result<Vec<usize>> {
        if thresholds.time.is_none() {
            return Ok(Vec::new());
        }
        let mut slower = HashSet::new();
        for pair in super::compare(self.baseline, results, thresholds)? {
            let mut failures = pair
                .findings
                .iter()
                .filter(|finding| finding.verdict.fails());
            if pair.verdict.fails() && failures.all(|finding| finding.kind == Change::Slower) {
                slower.insert((pair.problem, pair.label));
            }
        }
        let is_slower =
            |old: &Record| slower.contains(&(old.problem.as_str(), old.run.label.as_str()));
        Ok((0..self.baseline.runs.len())
            .filter(|&index| is_slower(&self.baseline.runs[index]))
            .collect())
    }

    /// Runs the baseline's runs with these indices again, and returns each with its index, in their order.
    fn repeat(&self, indices: Vec<usize>) -> Result<Vec<(usize, Record)>> {
        let runs = &self.baseline.runs;
        let total = indices.len() as u64;
        let mut records = Vec::new();
        for same_problem in grouped(indices, |&index| &runs[index].problem) {
            let (source, file) = self.problem_of(&runs[same_problem[0]])?;
            let subject = Subject::new(source.name(), &file);
            for index in same_problem {
                let old = &runs[index];
                self.observer.progress(
                    records.len() as u64,
                    total,
                    &format!("{} on {}", old.run.label, old.problem),
                );
                let mut record = self.run_again(old, &subject)?;
                record.run.label.clone_from(&old.run.label);
                restore_limits(&mut record, old);
                records.push((index, record));
            }
        }
        records.sort_by_key(|&(index, _)| index);
        Ok(records)
    }

    /// One run, free of the clock. If it overruns the baseline's time limit each time, it is held to that.
    fn run_again(&self, old: &Record, subject: &Subject) -> Result<Record> {
        let run_with = |settings: &Settings| -> Result<Record> {
            let outcome = self.contender(old)?.run(&subject.problem, settings)?;
            Ok(subject.record(&outcome, settings, old.repeat))
        };
        let settings = self.settings(old);
        for _ in 0..=MOST_REMEASUREMENTS {
            let record = run_with(&settings)?;
            if !overruns_time_limit(&record.run, old) {
                return Ok(record);
            }
        }
        run_with(&Settings {
            time_limit: old.time_limit,
            ..settings
        })
    }

    /// From the spec as it was typed, so that a changed default shows as a change.
    fn contender(&self, old: &Record) -> Result<Contender> {
        self.registry.contender_with(&old.run.spec, ModelFields::exactly(old.run.model)).map_err(|error| {
            invalid!(
                "{} records `{}`, but {error}. An external solver must be given again, by --external or --suite",
                self.path.display(),
                old.run.spec
            )
        })
    }

    /// Of all that the problem's name can stand for, the one with the recorded numbers, or else the first.
    fn problem_of(&self, old: &Record) -> Result<(Source, ProblemFile)> {
        let here = Source::one(old.problem.as_ref());
        let beside = Source::one(
            &self
                .folder()
                .join(&self.baseline.working_folder)
                .join(&old.problem),
        );
        let dataset = Dataset::named(old.problem.as_ref()).map(Source::Dataset);
        let mut first = None;
        for source in dataset
            .into_iter()
            .chain(here.as_ref().ok().cloned())
            .chain(beside.ok())
        {
            match source.load(self.observer) {
                Ok(file) if file.problem.hash() == old.problem_hash => return Ok((source, file)),
                loaded => first = first.or(Some(loaded.map(|file| (source, file)))),
            }
        }
        match first {
            Some(loaded) => loaded,
            None => Err(here
                .err()
                .unwrap_or_else(|| invalid!("cannot find the problem {}", old.problem))),
        }
    }

    /// Limits under which an unchanged solver does again what it did, however fast the machine is today.
    fn settings(&self, old: &Record) -> Settings {
        let run = &old.run;
        let is_program = run.process.is_some();
        let was_cut_by_time = Ending::of(old) == Ending::CutByTime;
        // A run that hung has no count to be bounded by, and a program that gives none is counted as 1.
        let lacks_count = run.iterations <= u64::from(is_program);
        let may_go_on = was_cut_by_time || (may_have_stalled_early(old) && !self.is_update);
        let hang_guard = old
            .time_limit
            .filter(|_| is_program)
            .map(|limit| HANG_FACTOR * limit + HANG_MARGIN);
        Settings {
            tolerance: run.tolerance,
            measure: run.measure,
            max_iterations: if may_go_on && !lacks_count {
                run.iterations
            } else {
                old.max_iterations
            },
            time_limit: if was_cut_by_time && lacks_count {
                old.time_limit
            } else {
                self.machine.time_limit.or(hang_guard)
            },
            history: !run.history.is_empty(),
            threads: if self.keeps_threads {
                run.threads
            } else {
                self.machine.threads
            },
            ..self.machine.clone()
        }
    }
}

/// Whether a rerun is beyond a time limit that the baseline kept, by more than noise or a slow start explains.
fn overruns_time_limit(new: &Run, old: &Record) -> bool {
    let Some(limit) = old.time_limit else {
        return false;
    };
    if Ending::of(old) == Ending::CutByTime || new.status == Status::TimeLimit {
        return false;
    }
    let includes_start = new
        .process
        .as_ref()
        .is_some_and(|process| !process.self_reported);
    let start = if includes_start {
        PROGRAM_GRACE.as_secs_f64()
    } else {
        0.0
    };
    new.seconds > limit + start && new.seconds > CLOCK_NOISE as f64 * old.run.seconds
}

/// Gives a rerun the baseline's limits in place of those that stood in for them, so that it can be the next baseline.
fn restore_limits(new: &mut Record, old: &Record) {
    let stood_in_for_time = Ending::of(old) == Ending::CutByTime;
    if new.run.status != Status::TimeLimit {
        new.time_limit = old.time_limit;
    }
    if stood_in_for_time && new.max_iterations != old.max_iterations {
        new.max_iterations = old.max_iterations;
        if new.run.status == Status::IterationLimit {
            new.run.status = Status::TimeLimit;
            new.run.reason = Some(
                "stopped at the iteration where the time limit stopped the baseline".to_owned(),
            );
        }
    }
}
