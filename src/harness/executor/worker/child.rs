//! The worker's side: it serves orders until its input ends.

use super::protocol::{Reply, WorkOrder};
use crate::common::{Result, invalid};
use crate::harness::bench::Bench;
use crate::harness::executor::finished::FinishedRun;
use crate::harness::executor::runner::Runner;
use crate::harness::results::PreparedProblem;
use crate::harness::source::Source;
use crate::solvers::leftovers;

/// Orders for one problem come in a row, so the last one read is kept.
struct LastProblem {
    name: String,
    /// The problem, or why it cannot be read.
    prepared: Result<PreparedProblem, String>,
}

impl LastProblem {
    fn read(name: &str, bench: &Bench) -> Self {
        let file = Source::one(name.as_ref()).and_then(|source| source.read(bench));
        let prepared = match file {
            Ok(file) => Ok(PreparedProblem::new(name.to_owned(), &file)),
            Err(error) => Err(format!("{name}: {}", error.cause())),
        };
        Self {
            name: name.to_owned(),
            prepared,
        }
    }
}

/// The command `worker`.
pub(crate) fn serve(bench: &Bench) -> Result<()> {
    Reply::Ready.send();
    let mut last_problem: Option<LastProblem> = None;
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let order: WorkOrder = serde_json::from_str(&line)
            .map_err(|error| invalid!("`worker` is for conebench's own use: {error}"))?;
        if let Some(mib) = order.memory_limit_mib {
            limit_memory(mib);
        }
        // The old problem is freed before the new one is read, since both count against the limit.
        last_problem = last_problem.filter(|last| last.name == order.problem);
        let bench = &bench.with_externals(&order.externals)?;
        let problem = last_problem.get_or_insert_with(|| LastProblem::read(&order.problem, bench));
        let reply = match &problem.prepared {
            Ok(prepared) => match run(bench, prepared, &order) {
                Ok(reply) => reply,
                Err(error) => Reply::Refused(error.to_string()),
            },
            Err(reason) => Reply::Refused(reason.clone()),
        };
        reply.send();
    }
    Ok(())
}

/// Returns the run's last reply.
///
/// Each run gets a new solver, so that no buffer of an earlier one counts against its memory.
fn run(bench: &Bench, prepared: &PreparedProblem, order: &WorkOrder) -> Result<Reply> {
    let mut runner = Runner::new(bench);
    let request = &order.request;
    let settings = &request.settings;
    let contender = match runner.contender(request, prepared.law) {
        Ok(contender) => contender,
        Err(error) => return Ok(Reply::LacksSolver(error.to_string())),
    };
    contender.on_replay(|| Reply::Replaying.send());
    let unstarted = contender.unstarted(&prepared.problem, settings);
    let record = prepared.record(&unstarted, settings, order.repeat);
    Reply::Started(Box::new(record)).send();
    drop(unstarted);
    let outcome = runner.solve_under(&prepared.problem, prepared.law, request)?;
    if leftovers::any_is_working() {
        Reply::Spent.send();
    }
    let record = prepared.record(&outcome, settings, order.repeat);
    let finished = FinishedRun::new(record, outcome.impulses, order.keeps_impulses);
    Ok(Reply::Ended(Box::new(finished)))
}

/// Limits the writable memory of this process and of each that it starts.
#[cfg(unix)]
fn limit_memory(mib: u64) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let system_limit = getrlimit(Resource::Data).maximum.unwrap_or(u64::MAX);
    let bytes = mib.saturating_mul(1 << 20).min(system_limit);
    let limit = Rlimit {
        current: Some(bytes),
        maximum: Some(bytes),
    };
    // Lowering a limit cannot fail.
    _ = setrlimit(Resource::Data, limit);
}

#[cfg(not(unix))]
fn limit_memory(_: u64) {}
