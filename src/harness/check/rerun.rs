//! Repeats what a baseline records. Nothing in the file is ever run as a command.

use std::collections::HashSet;
use std::path::Path;

use super::ending::{Ending, has_unchecked_status, is_uncounted, may_have_stalled_early};
use super::finding::{Change, Thresholds};
use super::pairing::pair_runs;
use super::rules::CLOCK_NOISE;
use crate::common::grouping::grouped;
use crate::common::{Error, Result, invalid};
use crate::harness::bench::Bench;
use crate::harness::datasets::Dataset;
use crate::harness::executor::{Batch, Event, Executor, RunRequest, execute_together};
use crate::harness::results::{Provenance, Record, Results};
use crate::harness::source::Source;
use crate::problems::{FrictionModel, ModelFields};
use crate::solvers::{Cost, PROGRAM_GRACE, Run, Settings, Status};

/// An external program, which iterations cannot bound, is ended after this many times its recorded
/// limit and [`HANG_MARGIN`] seconds more, so that a slow start on a busy machine never ends it.
const HANG_FACTOR: f64 = 10.0;
const HANG_MARGIN: f64 = 5.0;
/// A run that seems slower is measured this many times more. A slow spell of the machine passes.
const MOST_REMEASUREMENTS: u32 = 3;

/// A baseline, and how to run it again.
pub(crate) struct Rerun<'a> {
    pub bench: &'a Bench,
    pub baseline: &'a Results,
    /// The baseline's file.
    pub path: &'a Path,
    /// The caller's problems. They come before any other of their name.
    pub given: Vec<Source>,
    /// Only the threads, the device and a time limit against hangs count.
    pub machine: Settings,
    /// Whether each run gets the threads that it had, in place of the machine's.
    pub keeps_threads: bool,
    /// Whether the results will replace the baseline, so that each run has to reach its own end.
    pub is_update: bool,
}

/// A new run, and the place of the baseline's run that it repeats.
struct RepeatedRecord {
    index: usize,
    record: Record,
}

#[derive(PartialEq, Eq, Hash)]
struct BatchKey<'a> {
    label: &'a str,
    repeat: u32,
    model: FrictionModel,
    max_iterations: u64,
}

impl RepeatedRecord {
    /// The new run takes over what tells the old one from the baseline's others.
    fn new(index: usize, mut record: Record, old: &Record) -> Self {
        record.repeat = old.repeat;
        record.run.label.clone_from(&old.run.label);
        record.parameters.clone_from(&old.parameters);
        restore_limits(&mut record, old);
        Self { index, record }
    }
}

impl Rerun<'_> {
    /// A new run for each of the baseline's, in its order.
    pub fn results(&self, thresholds: Thresholds) -> Result<Results> {
        self.check_solvers_exist()?;
        let mut results = Results::new(Provenance::here(self.machine.threads), self.folder());
        let all = (0..self.baseline.runs.len()).collect();
        for repeated in self.repeat(all)? {
            results.add(repeated.record);
        }
        for _ in 0..MOST_REMEASUREMENTS {
            let slower = self.merely_slower(&results, thresholds)?;
            for repeated in self.repeat(slower)? {
                results.runs[repeated.index] = repeated.record;
            }
        }
        Ok(results)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn check_solvers_exist(&self) -> Result<()> {
        for old in &self.baseline.runs {
            if let Err(error) = self.request(old).contender(self.bench.registry()) {
                return Err(invalid!(
                    "{} records `{}`, but {error}. An external solver must be given again, by \
                     --external or --suite",
                    self.path.display(),
                    old.run.spec
                ));
            }
        }
        Ok(())
    }

    /// The indices of the runs that fail by their time alone.
    fn merely_slower(&self, results: &Results, thresholds: Thresholds) -> Result<Vec<usize>> {
        if thresholds.time.is_none() {
            return Ok(Vec::new());
        }
        let mut slower = HashSet::new();
        for pair in pair_runs(self.baseline, results, thresholds)? {
            let only_by_time = pair
                .failures()
                .all(|finding| finding.kind == Change::Slower);
            if pair.verdict().fails() && only_by_time {
                slower.insert((pair.problem, pair.label));
            }
        }
        let mut indices = Vec::new();
        for (index, old) in self.baseline.runs.iter().enumerate() {
            if slower.contains(&(old.problem.as_str(), old.run.label.as_str())) {
                indices.push(index);
            }
        }
        Ok(indices)
    }

    /// Does the baseline's runs with these indices again, and returns them in the baseline's order.
    fn repeat(&self, indices: Vec<usize>) -> Result<Vec<RepeatedRecord>> {
        let old_runs = &self.baseline.runs;
        let total = indices.len() as u64;
        let mut repeated = Vec::new();
        let (batched, indices): (Vec<usize>, Vec<usize>) = indices
            .into_iter()
            .partition(|&index| old_runs[index].run.batch.is_some());
        for wanted in grouped(batched, |&index| self.batch_key(&old_runs[index])) {
            let whole = self.repeat_batch(&old_runs[wanted[0]])?;
            let wanted = HashSet::<usize>::from_iter(wanted);
            repeated.extend(whole.into_iter().filter(|run| wanted.contains(&run.index)));
        }
        let (steps, indices): (Vec<usize>, Vec<usize>) = indices
            .into_iter()
            .partition(|&index| old_runs[index].sequence.is_some());
        for wanted in grouped(steps, |&index| &old_runs[index].sequence) {
            let whole = self.repeat_sequence(&old_runs[wanted[0]])?;
            repeated.extend(whole.into_iter().filter(|run| wanted.contains(&run.index)));
        }
        for same_problem in grouped(indices, |&index| &old_runs[index].problem) {
            let first = &old_runs[same_problem[0]];
            self.bench
                .observer()
                .progress(repeated.len() as u64, total, &first.problem);
            let source = self.problem_of(first)?;
            let requests: Vec<RunRequest> = same_problem
                .iter()
                .map(|&index| self.request(&old_runs[index]))
                .collect();
            let runs = Executor::new(self.bench).runs_on(&source, &requests)?;
            for (index, run) in same_problem.into_iter().zip(runs) {
                let old = &old_runs[index];
                let record = self.within_time_limit(run.record, old, &source)?;
                repeated.push(RepeatedRecord::new(index, record, old));
            }
        }
        repeated.sort_by_key(|run| run.index);
        Ok(repeated)
    }

    /// Does all the runs on the sequence of this one again, since each step starts from the last.
    fn repeat_sequence(&self, example: &Record) -> Result<Vec<RepeatedRecord>> {
        let old_runs = &self.baseline.runs;
        let is_on_it = |old: &Record| old.sequence == example.sequence && old.run.batch.is_none();
        let indices = (0..old_runs.len()).filter(|&index| is_on_it(&old_runs[index]));
        let by_step = grouped(indices, |&index| old_runs[index].step);
        let sources = self.steps_of(example)?;
        let mut requests = Vec::new();
        for of_step in &by_step {
            requests.push(Vec::from_iter(
                of_step.iter().map(|&index| self.request(&old_runs[index])),
            ));
        }
        let mut batches = Vec::new();
        for (of_step, requests) in by_step.iter().zip(&requests) {
            batches.push(Batch {
                source: step_of(&old_runs[of_step[0]], &sources)?,
                requests,
                repeats: 1,
            });
        }
        let mut indices = by_step.iter().flatten();
        let mut repeated = Vec::new();
        Executor::new(self.bench).execute(&batches, |event| {
            match event {
                Event::Unreadable { error, .. } => return Err(error),
                Event::Finished(run) | Event::Restored(run) => {
                    if let Some(&index) = indices.next() {
                        repeated.push(RepeatedRecord::new(index, run.record, &old_runs[index]));
                    }
                }
                Event::LeftOut => {}
            }
            Ok(())
        })?;
        Ok(repeated)
    }

    /// What the runs of one batch share. Those that time cut have counts of their own to go to, and
    /// so leave their batch.
    fn batch_key<'r>(&self, old: &'r Record) -> BatchKey<'r> {
        BatchKey {
            label: &old.run.label,
            repeat: old.repeat,
            model: old.run.model,
            max_iterations: self.request(old).settings.max_iterations,
        }
    }

    /// Does all the runs of this one's batch again, together.
    fn repeat_batch(&self, example: &Record) -> Result<Vec<RepeatedRecord>> {
        let old_runs = &self.baseline.runs;
        let key = self.batch_key(example);
        let is_member = |old: &Record| old.run.batch.is_some() && self.batch_key(old) == key;
        let members = (0..old_runs.len()).filter(|&index| is_member(&old_runs[index]));
        let mut indices = Vec::new();
        let mut sources = Vec::new();
        for same_sequence in grouped(members, |&index| &old_runs[index].sequence) {
            let first = &old_runs[same_sequence[0]];
            let steps = first.sequence.as_ref().map(|_| self.steps_of(first));
            let steps = steps.transpose()?;
            for index in same_sequence {
                indices.push(index);
                sources.push(match &steps {
                    Some(steps) => step_of(&old_runs[index], steps)?.clone(),
                    None => self.problem_of(&old_runs[index])?,
                });
            }
        }
        // Only the steps of a sequence record how they start.
        let mut request = self.request(example);
        let start = indices.iter().find_map(|&index| old_runs[index].start);
        request.warm = start.unwrap_or(request.warm);

        let mut repeated = Vec::new();
        execute_together(self.bench, &sources, &[request], 1, |event| {
            match event {
                Event::Unreadable { error, .. } => return Err(error),
                Event::Finished(run) | Event::Restored(run) => {
                    let index = indices[repeated.len()];
                    repeated.push(RepeatedRecord::new(index, run.record, &old_runs[index]));
                }
                Event::LeftOut => {}
            }
            Ok(())
        })?;
        Ok(repeated)
    }

    /// The steps of a run's sequence, from where the baseline was made or else from the working
    /// folder.
    fn steps_of(&self, old: &Record) -> Result<Vec<Source>> {
        let name = Path::new(old.sequence.as_deref().unwrap_or_default());
        let beside_baseline = self.folder().join(&self.baseline.working_folder).join(name);
        let observer = self.bench.observer();
        Source::all_of(&[beside_baseline.into()], observer)
            .or_else(|_| Source::all_of(&[name.into()], observer))
    }

    /// A rerun is free of the clock. One that overruns the baseline's time limit is measured again,
    /// and if it overruns each time, it is held to that limit.
    fn within_time_limit(&self, mut new: Record, old: &Record, source: &Source) -> Result<Record> {
        let mut remeasurements = 0;
        while overruns_time_limit(&new.run, old) {
            let mut request = self.request(old);
            if remeasurements == MOST_REMEASUREMENTS {
                request.settings.time_limit = old.time_limit;
                return self.run_once(source, request);
            }
            new = self.run_once(source, request)?;
            remeasurements += 1;
        }
        Ok(new)
    }

    fn run_once(&self, source: &Source, request: RunRequest) -> Result<Record> {
        let mut runs = Executor::new(self.bench).runs_on(source, &[request])?;
        Ok(runs.swap_remove(0).record)
    }

    /// Reads the run's problem: of all that its name can stand for, the one with the recorded
    /// numbers, or else the first.
    fn problem_of(&self, old: &Record) -> Result<Source> {
        if let Some(given) = self.given.iter().find(|given| given.name() == old.problem) {
            return Ok(given.clone());
        }
        let name = Path::new(&old.problem);
        let beside_baseline = self.folder().join(&self.baseline.working_folder).join(name);
        let mut candidates = Vec::new();
        candidates.extend(Dataset::named(name).map(Source::Dataset));
        candidates.extend(Source::one(name).ok());
        candidates.extend(Source::one(&beside_baseline).ok());

        let mut first = None;
        for candidate in candidates {
            let source = match candidate.read(self.bench) {
                Ok(file) if file.problem.hash() == old.problem_hash => {
                    return Ok(Source::in_memory(&candidate.name(), file));
                }
                Ok(file) => Ok(Source::in_memory(&candidate.name(), file)),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => Err(error),
            };
            first.get_or_insert(source);
        }
        // With no candidate, looking the name up says why there is none.
        first.unwrap_or_else(|| Source::one(name))
    }

    /// The run from its spec as it was typed, so that a changed default shows as a change, under
    /// limits with which an unchanged solver does again what it did, however fast the machine is.
    fn request(&self, old: &Record) -> RunRequest {
        let run = &old.run;
        let mut settings = self.machine.clone();
        settings.tolerance = run.tolerance;
        settings.measure = run.measure;
        settings.history = !run.history.is_empty();
        settings.max_iterations = old.max_iterations;
        settings.budget.clone_from(&old.budget);
        if self.keeps_threads {
            settings.threads = run.threads;
        }
        let is_program = run.process.is_some();
        if is_program && settings.time_limit.is_none() {
            settings.time_limit = old
                .time_limit
                .map(|limit| HANG_FACTOR * limit + HANG_MARGIN);
        }
        // A run that hung has no count to be bounded by, and a program that gives none counts as 1.
        // Version 1 did not record which programs those were.
        let may_be_uncounted = is_uncounted(old) || (is_program && has_unchecked_status(old));
        let has_count = run.iterations > u64::from(may_be_uncounted);
        let was_cut_by_time = Ending::of(old) == Ending::CutByTime;
        let may_go_on = was_cut_by_time || (may_have_stalled_early(old) && !self.is_update);
        if may_go_on && has_count {
            settings.max_iterations = run.iterations;
            settings
                .budget
                .take_if(|budget| budget.cost == Cost::Seconds);
        } else if was_cut_by_time {
            settings.time_limit = old.time_limit;
        }
        let mut request = RunRequest::new(&run.spec, ModelFields::exactly(run.model), &settings);
        request.warm = old.start.unwrap_or(request.warm);
        request
    }
}

/// The step that a run was on.
fn step_of<'s>(old: &Record, steps: &'s [Source]) -> Result<&'s Source> {
    let is_its_step = |source: &&Source| source.place().map(|place| place.step.step) == old.step;
    let found = steps.iter().find(is_its_step);
    found.ok_or_else(|| invalid!("{} is no longer a step of its sequence", old.problem))
}

/// Whether a rerun is beyond a time limit that the baseline kept, by more than noise or a slow
/// start explains.
fn overruns_time_limit(new: &Run, old: &Record) -> bool {
    let Some(mut limit) = old.time_limit else {
        return false;
    };
    if Ending::of(old) == Ending::CutByTime || new.status == Status::TimeLimit {
        return false;
    }
    if let Some(process) = &new.process
        && !process.self_reported
    {
        limit += PROGRAM_GRACE.as_secs_f64();
    }
    new.seconds > limit && new.seconds > CLOCK_NOISE as f64 * old.run.seconds
}

/// Gives a rerun the baseline's limits in place of those that stood in for them, so that it can be
/// the next baseline.
fn restore_limits(new: &mut Record, old: &Record) {
    new.budget.clone_from(&old.budget);
    if new.run.status != Status::TimeLimit {
        new.time_limit = old.time_limit;
    }
    let iterations_stood_in_for_time =
        Ending::of(old) == Ending::CutByTime && new.max_iterations != old.max_iterations;
    if iterations_stood_in_for_time {
        new.max_iterations = old.max_iterations;
        if new.run.status == Status::IterationLimit {
            new.run.status = Status::TimeLimit;
            let reason = "stopped at the iteration where the time limit stopped the baseline";
            new.run.reason = Some(reason.to_owned());
        }
    }
}
