//! One solver on many problems at once: on a device in one batch, or side by side on the cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use super::execution::Event;
use super::finished::FinishedRun;
use super::parallel::side_by_side_with;
use super::request::RunRequest;
use super::runner::Runner;
use super::starts::describe_place;
use crate::common::grouping::grouped;
use crate::common::words::counted;
use crate::common::{Error, Result};
use crate::harness::bench::Bench;
use crate::harness::results::PreparedProblem;
use crate::harness::sequence::Warm;
use crate::harness::source::Source;
use crate::kernels::available_threads;
use crate::problems::Law;
use crate::solvers::{BatchMember, BatchTime, Outcome};

/// One of the problems, with its start.
#[derive(Clone, Copy)]
pub(crate) struct JointRun<'a> {
    pub prepared: &'a PreparedProblem,
    pub guess: Option<&'a [f64]>,
}

/// As [`Executor::execute`](super::Executor::execute), but each solver gets all the problems at
/// once. The listener hears of the runs at the end, problem by problem.
pub(crate) fn execute_together(
    bench: &Bench,
    sources: &[Source],
    requests: &[RunRequest],
    repeats: u32,
    mut listener: impl FnMut(Event<'_>) -> Result<()>,
) -> Result<()> {
    let mut problems = Vec::with_capacity(sources.len());
    for source in sources {
        bench.cancellation().check()?;
        match source.read(bench) {
            Ok(file) => problems.push(ReadProblem {
                source,
                prepared: PreparedProblem::new(source.name(), &file),
                events: Vec::new(),
            }),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => listener(Event::Unreadable { source, error })?,
        }
    }
    let mut runner = Runner::new(bench);
    let total = u64::from(repeats) * requests.len() as u64;
    let mut done = 0;
    for repeat in 0..repeats {
        for request in requests {
            let next = format!("{} on {}", request.spec, counted(problems.len(), "problem"));
            bench.observer().progress(done, total, &next);
            run_on_all(&mut runner, request, repeat, &mut problems)?;
            done += 1;
        }
    }
    let mut events = problems.into_iter().flat_map(|problem| problem.events);
    events.try_for_each(listener)
}

/// A problem, and what there is to tell of its runs so far.
struct ReadProblem<'a> {
    source: &'a Source,
    prepared: PreparedProblem,
    events: Vec<Event<'a>>,
}

impl ReadProblem<'_> {
    /// Only a step of a sequence has a recorded start.
    fn guess(&self, request: &RunRequest) -> Option<&[f64]> {
        let is_recorded = request.warm == Warm::Recorded && self.source.place().is_some();
        self.prepared.guess.as_deref().filter(|_| is_recorded)
    }
}

fn run_on_all(
    runner: &mut Runner<'_>,
    request: &RunRequest,
    repeat: u32,
    problems: &mut [ReadProblem<'_>],
) -> Result<()> {
    let mut taken = Vec::with_capacity(problems.len());
    for problem in problems {
        if request.is_left_out_on(&problem.prepared) {
            problem.events.push(Event::LeftOut);
        } else {
            taken.push(problem);
        }
    }
    let mut runs = Vec::with_capacity(taken.len());
    for problem in &taken {
        runs.push(JointRun {
            prepared: &problem.prepared,
            guess: problem.guess(request),
        });
    }
    let outcomes = solve_together(runner, request, &runs)?;
    for (problem, outcome) in taken.into_iter().zip(outcomes) {
        let mut record = problem.prepared.record(&outcome, &request.settings, repeat);
        let started = request.clone().starting_from(problem.guess(request));
        describe_place(&mut record, problem.source, &started);
        let run = FinishedRun::new(record, Vec::new(), false);
        problem.events.push(Event::Finished(run));
    }
    Ok(())
}

/// The outcome of each run, with an equal share of the time for all. Problems whose files state
/// different laws make batches of their own, unless the request names one.
pub(crate) fn solve_together(
    runner: &mut Runner<'_>,
    request: &RunRequest,
    runs: &[JointRun<'_>],
) -> Result<Vec<Outcome>> {
    let bench = runner.bench();
    let mut outcomes: Vec<Option<Outcome>> = vec![None; runs.len()];
    let names_law = request.names_law()?;
    let law_of = |&place: &usize| runs[place].prepared.law.filter(|_| !names_law);
    for places in grouped(0..runs.len(), law_of) {
        let law = law_of(&places[0]);
        let member = |&place: &usize| BatchMember {
            problem: &runs[place].prepared.problem,
            guess: runs[place].guess,
        };
        let members: Vec<BatchMember<'_>> = places.iter().map(member).collect();
        let contender = runner.contender(request, law)?;
        let found = if contender.takes_batches() {
            contender.run_batch(&members, &bench.cancellable(&request.settings))?
        } else {
            let jobs = if contender.has_host() {
                1
            } else {
                request.settings.threads
            };
            side_by_side_on_cores(bench, request, law, &members, jobs)?
        };
        for (place, outcome) in places.into_iter().zip(found) {
            outcomes[place] = Some(outcome);
        }
    }
    Ok(outcomes.into_iter().flatten().collect())
}

/// Each of so many jobs solves one problem after another on one thread. The batch takes as long as
/// the solver did in the busiest job.
///
/// As on a device, the time limit is the whole batch's. But no run gets less than its own, since it
/// cannot begin before others end.
fn side_by_side_on_cores(
    bench: &Bench,
    request: &RunRequest,
    file_law: Option<Law>,
    members: &[BatchMember<'_>],
    jobs: usize,
) -> Result<Vec<Outcome>> {
    // More jobs than cores would take turns, which the busiest one's time might not show.
    let jobs = jobs.min(available_threads());
    let mut settings = bench.cancellable(&request.settings);
    settings.threads = 1;
    let next_job = AtomicUsize::new(0);
    let new_job = || (next_job.fetch_add(1, Ordering::Relaxed), Runner::new(bench));
    let begun = Instant::now();
    let limit_from_now = |own_limit: f64| {
        let left = own_limit * members.len() as f64 - begun.elapsed().as_secs_f64();
        left.clamp(own_limit, f64::MAX)
    };
    let solve = |(job, runner): &mut (usize, Runner<'_>), member: &BatchMember<'_>| {
        let contender = runner.contender(request, file_law)?;
        let mut settings = settings.clone();
        settings.time_limit = settings.time_limit.map(limit_from_now);
        let outcome = contender.run_from(member.problem, member.guess, &settings)?;
        Ok((*job, outcome))
    };
    let solved = side_by_side_with(members, jobs, new_job, solve)?;

    let mut job_seconds = vec![0.0; jobs];
    let mut setup_seconds = 0.0;
    let mut problems = 0;
    for (job, Outcome { run, .. }) in &solved {
        if !run.status.declined() {
            job_seconds[*job] += run.seconds;
            setup_seconds += run.setup_seconds;
            problems += 1;
        }
    }
    let all_seconds: f64 = job_seconds.iter().sum();
    let seconds = job_seconds.into_iter().fold(0.0, f64::max);
    let batch = BatchTime {
        problems,
        seconds,
        setup_seconds: seconds * setup_seconds / all_seconds.max(f64::MIN_POSITIVE),
    };
    let mut outcomes = Vec::with_capacity(solved.len());
    for (_, mut outcome) in solved {
        outcome.run.take_share_of(batch);
        outcome.run.threads = jobs;
        outcomes.push(outcome);
    }
    Ok(outcomes)
}
