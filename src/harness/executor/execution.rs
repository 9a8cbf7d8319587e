//! Does batches of runs: side by side, in workers and through the store.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use super::batch::Batch;
use super::finished::{FinishedRun, ReadFailure};
use super::parallel::side_by_side_with;
use super::request::RunRequest;
use super::runner::Runner;
use super::starts::{RunPlace, WarmStarts, describe_place, passes_answer_on};
use super::store::{self, Store, Stored};
use super::worker::{WorkOrder, Worker, WorkerSetup};
use crate::common::{Error, Result, invalid};
use crate::harness::bench::Bench;
use crate::harness::results::{PreparedProblem, Provenance};
use crate::harness::source::Source;

/// What the executor tells its caller as it goes.
pub(crate) enum Event<'a> {
    /// A run was done just now.
    Finished(FinishedRun),
    /// An earlier call did this run, and stored it.
    Restored(FinishedRun),
    /// A run is [left out](RunRequest::left_out_under) of the default line-up on this problem.
    LeftOut,
    /// The problem cannot be read, so its batch is left out.
    Unreadable { source: &'a Source, error: Error },
}

/// A run as the store holds it: the run, or why its problem cannot be read.
type StoredRun = Stored<StoredOutcome>;
type StoredOutcome = Result<FinishedRun, ReadFailure<String>>;

/// Which runs are stored, so that they are not done again.
#[derive(Clone, Copy)]
pub(crate) enum Storing<'a> {
    Nothing,
    /// Every run, and every problem's failure to be read. Those failures and the faults of the
    /// machine are stored for the report only, and are tried again.
    Everything(&'a Store),
    /// All but crashes and refusals. Their cause, such as a missing package or driver, may be
    /// mended by the next try.
    Answers(&'a Store),
}

/// Does batches of runs. Set the fields that differ from [`Executor::new`].
pub(crate) struct Executor<'a> {
    pub bench: &'a Bench,
    /// The batches that go on at once. More than one disturbs timings.
    pub jobs: usize,
    /// Workers make the limits hard. Without them the runs are done in this process.
    pub workers: Option<WorkerSetup>,
    pub storing: Storing<'a>,
    /// The methods whose stored runs do not count.
    pub redo: &'a [String],
    /// Whether finished runs hold their impulses.
    pub keeps_impulses: bool,
    /// Whether the bench's observer hears of each run before it begins.
    pub shows_progress: bool,
}

/// What one thread keeps from batch to batch.
struct JobState<'a> {
    runner: Runner<'a>,
    worker: Option<Worker>,
    /// The present batch's problem, read when the first run needs it.
    prepared: Option<PreparedProblem>,
    /// Those of the present sequence.
    starts: WarmStarts,
    /// The runs along the present sequence that a fault of the machine has left without their
    /// start. Their later steps wait for the campaign's next try.
    interrupted: HashSet<RunPlace>,
}

/// One run of a batch.
struct PlannedRun<'a> {
    request: &'a RunRequest,
    place: RunPlace,
    /// Where it is stored, if runs are.
    file: Option<PathBuf>,
}

/// How many runs there are, and how many have been begun or found in the store.
struct RunCount {
    total: u64,
    passed: AtomicU64,
}

impl<'a> Executor<'a> {
    /// One run at a time in this process, silently, with nothing stored.
    pub fn new(bench: &'a Bench) -> Self {
        Self {
            bench,
            jobs: 1,
            workers: None,
            storing: Storing::Nothing,
            redo: &[],
            keeps_impulses: false,
            shows_progress: false,
        }
    }

    /// Does the batches, and tells `listener` of each run. With one job, the order is theirs.
    pub fn execute(
        &self,
        batches: &[Batch<'_>],
        listener: impl FnMut(Event<'_>) -> Result<()> + Send,
    ) -> Result<()> {
        let count = RunCount::of(batches);
        let listener = Mutex::new(listener);
        let tell = |event: Event<'_>| {
            let mut listener = listener.lock().unwrap_or_else(PoisonError::into_inner);
            listener(event)
        };
        let execute_chain = |job: &mut JobState<'_>, chain: &&[Batch<'_>]| {
            job.starts = WarmStarts::default();
            job.interrupted.clear();
            for batch in *chain {
                self.execute_batch(job, batch, &count, &tell)?;
            }
            Ok(())
        };
        let chains = Batch::chains(batches);
        side_by_side_with(&chains, self.jobs, || self.new_job(), execute_chain)?;
        Ok(())
    }

    /// Each request once on one problem, `jobs` at a time, in the order of the requests.
    pub fn runs_on(&self, source: &Source, requests: &[RunRequest]) -> Result<Vec<FinishedRun>> {
        let requests_per_batch = if self.jobs == 1 { requests.len() } else { 1 };
        let mut batches = Vec::new();
        for requests in requests.chunks(requests_per_batch.max(1)) {
            batches.push(Batch {
                source,
                requests,
                repeats: 1,
            });
        }
        let count = RunCount::of(&batches);
        let collect = |job: &mut JobState<'_>, batch: &Batch<'_>| {
            let mut runs = Vec::new();
            self.execute_batch(job, batch, &count, |event| match event {
                Event::Finished(run) | Event::Restored(run) => {
                    runs.push(run);
                    Ok(())
                }
                Event::LeftOut => Ok(()),
                Event::Unreadable { error, .. } => Err(error),
            })?;
            Ok(runs)
        };
        let runs = side_by_side_with(&batches, self.jobs, || self.new_job(), collect)?;
        Ok(runs.into_iter().flatten().collect())
    }

    /// What the store holds for each run of a batch, read one at a time.
    pub fn stored_runs(
        &self,
        batch: &Batch<'_>,
    ) -> Result<impl Iterator<Item = Option<StoredRun>>> {
        Ok(self.plan(batch)?.map(|run| store::load(&run.file?)))
    }

    /// The runs of these batches that are still to be done. Those on a faulty input do not
    /// count, although [`Self::execute`] tries them again.
    pub fn runs_left(&self, batches: &[Batch<'_>]) -> Result<usize> {
        let mut left = 0;
        for batch in batches {
            self.bench.cancellation().check()?;
            let planned = self.plan(batch)?;
            left += planned.filter(|run| self.restore(run).is_none()).count();
        }
        Ok(left)
    }

    fn new_job(&self) -> JobState<'a> {
        JobState {
            runner: Runner::new(self.bench),
            worker: None,
            prepared: None,
            starts: WarmStarts::default(),
            interrupted: HashSet::new(),
        }
    }

    fn execute_batch(
        &self,
        job: &mut JobState<'_>,
        batch: &Batch<'_>,
        count: &RunCount,
        mut tell: impl FnMut(Event<'_>) -> Result<()>,
    ) -> Result<()> {
        let source = batch.source;
        job.prepared = None;
        for planned in self.plan(batch)? {
            self.bench.cancellation().check()?;
            let passed = count.passed.fetch_add(1, Ordering::Relaxed);
            if job.interrupted.contains(&planned.place) {
                continue;
            }
            if let Some(Ok(run)) = self.restore(&planned) {
                self.pass_on(job, source, &planned, &run);
                tell(Event::Restored(run))?;
                continue;
            }
            if self.is_left_out(job, source, planned.request) {
                tell(Event::LeftOut)?;
                continue;
            }
            if self.shows_progress {
                let next = format!("{} on {}", planned.request.spec, source.name());
                self.bench.observer().progress(passed, count.total, &next);
            }
            match self.run(job, source, &planned)? {
                Ok(run) => {
                    self.save(&planned, Ok(&run))?;
                    self.pass_on(job, source, &planned, &run);
                    tell(Event::Finished(run))?;
                }
                Err(failure) => {
                    let stored = ReadFailure {
                        cause: failure.cause.to_string(),
                        is_machine_fault: failure.is_machine_fault,
                    };
                    let error = failure.cause;
                    if !matches!(self.storing, Storing::Everything(_)) {
                        return tell(Event::Unreadable { source, error });
                    }
                    self.save(&planned, Err(stored))?;
                    tell(Event::Unreadable { source, error })?;
                }
            }
        }
        Ok(())
    }

    /// The batch's runs, in order. They are made one at a time, since the repeats have no bound.
    fn plan<'b>(
        &self,
        batch: &Batch<'b>,
    ) -> Result<impl Iterator<Item = PlannedRun<'b>> + use<'b>> {
        let requests = batch.requests;
        let stems = self.file_stems(batch)?;
        Ok((0..batch.run_count()).map(move |run| {
            let repeat = (run / requests.len() as u64) as u32;
            let index = (run % requests.len() as u64) as usize;
            PlannedRun {
                request: &requests[index],
                place: RunPlace {
                    request: index,
                    repeat,
                },
                file: stems.get(index).map(|stem| file_of_repeat(stem, repeat)),
            }
        }))
    }

    /// For each request, the path of its files without the repeat. Empty if nothing is stored.
    fn file_stems(&self, batch: &Batch<'_>) -> Result<Vec<PathBuf>> {
        let (Storing::Everything(store) | Storing::Answers(store)) = self.storing else {
            return Ok(Vec::new());
        };
        let folder = store.folder_of(batch.source);
        let memory_limit_mib = self.memory_limit_mib();
        let mut stems = Vec::new();
        for request in batch.requests {
            let keys = batch.source.place().map(|place| &place.step.keys);
            let parameters = (batch.source.parameters(), &request.parameters);
            let inputs = (
                request,
                memory_limit_mib,
                self.keeps_impulses,
                keys,
                parameters,
            );
            let key = store.key(&request.spec, &inputs)?;
            stems.push(folder.join(format!("{key:016x}")));
        }
        Ok(stems)
    }

    /// What is stored of a run, unless that is to be done again.
    fn restore(&self, planned: &PlannedRun<'_>) -> Option<StoredOutcome> {
        let request = planned.request;
        if self.redo.iter().any(|method| request.uses_method(method)) {
            return None;
        }
        let stored: StoredRun = store::load(planned.file.as_ref()?)?;
        match stored.outcome {
            Ok(run) if run.record.run.machine_fault => None,
            Err(failure) if failure.is_machine_fault => None,
            outcome => Some(outcome),
        }
    }

    fn save(
        &self,
        planned: &PlannedRun<'_>,
        outcome: Result<&FinishedRun, ReadFailure<String>>,
    ) -> Result<()> {
        let Some(file) = &planned.file else {
            return Ok(());
        };
        if let Storing::Answers(_) = self.storing
            && let Ok(run) = &outcome
            && run.record.gave_no_answer()
        {
            return Ok(());
        }
        let mut provenance = Provenance::here(planned.request.settings.threads);
        provenance.jobs = self.jobs;
        store::save(file, provenance, &outcome)
    }

    /// The inner error says why the problem cannot be read.
    fn run(
        &self,
        job: &mut JobState<'_>,
        source: &Source,
        planned: &PlannedRun<'_>,
    ) -> Result<Result<FinishedRun, ReadFailure<Error>>> {
        let place = source.place();
        let mut order = WorkOrder {
            problem: source.name(),
            request: planned.request.clone(),
            repeat: planned.place.repeat,
            externals: self.bench.externals().to_vec(),
            memory_limit_mib: self.memory_limit_mib(),
            keeps_impulses: self.keeps_impulses || passes_answer_on(source, planned.request),
        };
        // A worker reads its problem itself, but a step's start is found here.
        if self.workers.is_none() || place.is_some() {
            match self.prepare(&mut job.prepared, source) {
                Ok(_) => {}
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => return Ok(Err(ReadFailure::of_input(error))),
            }
        }
        if let (Some(place), Some(step)) = (&place, &job.prepared) {
            let warm = order.request.warm;
            order.request.guess = job
                .starts
                .guess(warm, planned.place, step, &place.step.keys);
        }
        let mut run = match self.carry_out(job, source, &order)? {
            Ok(run) => run,
            Err(failure) => {
                return Ok(Err(ReadFailure {
                    cause: invalid!("{}", failure.cause),
                    is_machine_fault: failure.is_machine_fault,
                }));
            }
        };
        describe_place(&mut run.record, source, &order.request);
        Ok(Ok(run))
    }

    /// The inner error says why a worker cannot read the problem.
    fn carry_out(
        &self,
        job: &mut JobState<'_>,
        source: &Source,
        order: &WorkOrder,
    ) -> Result<Result<FinishedRun, ReadFailure<String>>> {
        if let Some(setup) = &self.workers {
            return Worker::run(&mut job.worker, setup, order, self.bench.cancellation());
        }
        let prepared = self.prepare(&mut job.prepared, source)?;
        let request = &order.request;
        let outcome = job
            .runner
            .solve_under(&prepared.problem, prepared.law, request)?;
        let record = prepared.record(&outcome, &request.settings, order.repeat);
        Ok(Ok(FinishedRun::new(
            record,
            outcome.impulses,
            order.keeps_impulses,
        )))
    }

    /// Keeps the answer for the next step of its sequence, if that starts from it.
    fn pass_on(
        &self,
        job: &mut JobState<'_>,
        source: &Source,
        planned: &PlannedRun<'_>,
        run: &FinishedRun,
    ) {
        if !passes_answer_on(source, planned.request) {
            return;
        }
        let is_lost = run.record.run.machine_fault && !run.record.run.status.declined();
        if is_lost && matches!(self.storing, Storing::Everything(_)) {
            job.interrupted.insert(planned.place);
        }
        if let Some(place) = source.place()
            && let Ok(step) = self.prepare(&mut job.prepared, source)
        {
            let keys = &place.step.keys;
            job.starts
                .keep(planned.place, step, keys, &run.record, &run.impulses);
        }
    }

    fn memory_limit_mib(&self) -> Option<u64> {
        self.workers.as_ref()?.memory_limit_mib
    }

    /// The problem in `slot`, which is read if there is none.
    fn prepare<'p>(
        &self,
        slot: &'p mut Option<PreparedProblem>,
        source: &Source,
    ) -> Result<&'p PreparedProblem> {
        let prepared = match slot.take() {
            Some(prepared) => prepared,
            None => PreparedProblem::new(source.name(), &source.read(self.bench)?),
        };
        Ok(slot.insert(prepared))
    }

    /// A problem that cannot be read leaves no run out, so that the run reports it.
    fn is_left_out(&self, job: &mut JobState<'_>, source: &Source, request: &RunRequest) -> bool {
        if request.left_out_under.is_empty() && !request.needs_primal_form {
            return false;
        }
        let Ok(prepared) = self.prepare(&mut job.prepared, source) else {
            return false;
        };
        request.is_left_out_on(prepared)
    }
}

impl RunCount {
    fn of(batches: &[Batch<'_>]) -> Self {
        Self {
            total: batches.iter().map(Batch::run_count).sum(),
            passed: AtomicU64::new(0),
        }
    }
}

fn file_of_repeat(stem: &Path, repeat: u32) -> PathBuf {
    let mut name = stem.as_os_str().to_owned();
    name.push(format!("-{repeat}.json"));
    name.into()
}
