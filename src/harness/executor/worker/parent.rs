//! The parent's side: it starts a worker, gives it orders, and ends it if it overruns.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::protocol::{Reply, WorkOrder};
use crate::common::{Cancellation, Result, ensure, invalid};
use crate::harness::executor::finished::{FinishedRun, ReadFailure};
use crate::harness::program::Program;
use crate::harness::results::Record;
use crate::solvers::process::{Supervised, tail, was_killed};
use crate::solvers::{PROGRAM_GRACE, Status};

/// A run that ignores its time limit is ended after this many times the limit, and [`GRACE`] more.
/// An iteration that has begun is finished, so some overrun is no fault.
const OVERRUN_FACTOR: f64 = 1.5;
const GRACE: Duration = Duration::from_secs(2);
/// While it waits for a worker, the parent looks this often whether it has been cancelled.
const CANCELLATION_INTERVAL: Duration = Duration::from_millis(100);
/// Rust's runtime prints these words and aborts when an allocation fails. No hook runs first, and
/// the signal is that of any abort, so the log alone tells a full memory from a crash.
const ALLOCATION_FAILURE: &str = "memory allocation";

/// How the executor starts its workers.
#[derive(Clone)]
pub(crate) struct WorkerSetup {
    pub program: Program,
    pub memory_limit_mib: Option<u64>,
}

/// A worker process. Dropping it ends the process and all that it has started.
pub(crate) struct Worker {
    process: Supervised,
    replies: Receiver<Reply>,
    /// Its standard error.
    log: File,
}

/// Why a worker gave no reply.
#[derive(Clone, Copy)]
enum Loss {
    Overran,
    Died,
}

/// What a lost run is recorded with.
struct Failure {
    status: Status,
    reason: String,
    /// Whether a signal from outside ended the worker.
    was_killed: bool,
}

/// What came of giving an order to one worker.
struct WorkerAttempt {
    /// The error says why the problem cannot be read.
    outcome: Result<FinishedRun, String>,
    was_killed: bool,
}

impl WorkerAttempt {
    fn answered(outcome: Result<FinishedRun, String>) -> Self {
        Self {
            outcome,
            was_killed: false,
        }
    }
}

impl Worker {
    /// Has the worker in `slot` do a run, and starts one if there is none. The inner error says why
    /// the problem cannot be read. A worker that had to be ended leaves the slot empty.
    ///
    /// If the worker is killed from outside, a new one gets the order. If that is killed too, the
    /// run may be the cause, as when it fills the machine's memory, so the campaign goes on.
    pub fn run(
        slot: &mut Option<Self>,
        setup: &WorkerSetup,
        order: &WorkOrder,
        cancellation: &Cancellation,
    ) -> Result<Result<FinishedRun, ReadFailure<String>>> {
        let mut attempt = Self::attempt(slot, setup, order, cancellation)?;
        if attempt.was_killed {
            attempt = Self::attempt(slot, setup, order, cancellation)?;
        }
        Ok(attempt.outcome.map_err(|cause| ReadFailure {
            cause,
            is_machine_fault: attempt.was_killed,
        }))
    }

    fn attempt(
        slot: &mut Option<Self>,
        setup: &WorkerSetup,
        order: &WorkOrder,
        cancellation: &Cancellation,
    ) -> Result<WorkerAttempt> {
        let mut worker = match slot.take() {
            Some(worker) => worker,
            None => Self::start(setup, cancellation)?,
        };
        worker.send(order)?;
        // Reading the problem has no limit, so the wait has none until the run has started.
        let mut longest_wait = None;
        let mut unfinished = None;
        let mut is_spent = false;
        let mut begun = Instant::now();
        let loss = loop {
            match worker.receive(longest_wait, cancellation)? {
                Ok(Reply::Started(record)) => {
                    unfinished = Some(*record);
                    begun = Instant::now();
                    longest_wait = hard_time_limit(order);
                }
                Ok(Reply::Ready | Reply::Replaying) => {}
                Ok(Reply::Spent) => is_spent = true,
                Ok(Reply::Ended(finished)) => {
                    if !is_spent {
                        *slot = Some(worker);
                    }
                    return Ok(WorkerAttempt::answered(Ok(*finished)));
                }
                Ok(Reply::Refused(reason)) => {
                    *slot = Some(worker);
                    return Ok(WorkerAttempt::answered(Err(reason)));
                }
                Ok(Reply::LacksSolver(reason)) => {
                    let program = setup.program.executable.display();
                    return Err(invalid!("the worker {program} has other solvers: {reason}"));
                }
                Err(loss) => break loss,
            }
        };
        let failure = worker.end(loss, setup);
        Ok(WorkerAttempt {
            was_killed: failure.was_killed,
            outcome: failure.outcome(order, unfinished, begun),
        })
    }

    /// Starts the program, and waits until it has shown that it is a worker.
    fn start(setup: &WorkerSetup, cancellation: &Cancellation) -> Result<Self> {
        let worker =
            Self::spawn(setup).map_err(|error| invalid!("cannot start a worker: {error}"))?;
        let greeting = worker.receive(None, cancellation)?;
        ensure!(
            matches!(greeting, Ok(Reply::Ready)),
            "{} did not answer as a worker; it must pass its command line to conebench's cli::main",
            setup.program.executable.display()
        );
        Ok(worker)
    }

    fn spawn(setup: &WorkerSetup) -> std::io::Result<Self> {
        let log = tempfile::tempfile()?;
        let mut command = Command::new(&setup.program.executable);
        command.args(&setup.program.arguments);
        command.arg("worker");
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped());
        command.stderr(log.try_clone()?);
        let mut process = Supervised::spawn(&mut command)?;
        let (sender, replies) = std::sync::mpsc::channel();
        if let Some(output) = process.child.stdout.take() {
            std::thread::spawn(move || forward_replies(output, &sender));
        }
        Ok(Self {
            process,
            replies,
            log,
        })
    }

    fn send(&mut self, order: &WorkOrder) -> Result<()> {
        let line = serde_json::to_string(order)
            .map_err(|error| invalid!("cannot send an order: {error}"))?;
        if let Some(input) = &mut self.process.child.stdin {
            // If the worker is dead, the wait for its reply finds that out.
            _ = writeln!(input, "{line}");
        }
        Ok(())
    }

    fn receive(
        &self,
        longest_wait: Option<Duration>,
        cancellation: &Cancellation,
    ) -> Result<Result<Reply, Loss>> {
        let begun = Instant::now();
        loop {
            cancellation.check()?;
            match self.replies.recv_timeout(CANCELLATION_INTERVAL) {
                Ok(reply) => return Ok(Ok(reply)),
                Err(RecvTimeoutError::Disconnected) => return Ok(Err(Loss::Died)),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if longest_wait.is_some_and(|longest| begun.elapsed() > longest) {
                return Ok(Err(Loss::Overran));
            }
        }
    }

    /// Ends the process, and says what became of its run.
    fn end(mut self, loss: Loss, setup: &WorkerSetup) -> Failure {
        if let Loss::Overran = loss {
            return Failure {
                status: Status::TimeLimit,
                reason: "the solver did not return, and was ended".to_owned(),
                was_killed: false,
            };
        }
        let ending = self.process.child.wait();
        let exit = match &ending {
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        let log = tail(&self.log);
        if let Some(limit) = setup.memory_limit_mib
            && log.contains(ALLOCATION_FAILURE)
        {
            return Failure {
                status: Status::TooLarge,
                reason: format!("the memory limit of {limit} MiB was reached"),
                was_killed: false,
            };
        }
        let last_words = log.lines().last().unwrap_or_default();
        let was_killed = ending.is_ok_and(was_killed);
        let mut reason = format!("the worker died with {exit} {last_words}");
        if was_killed {
            reason = format!(
                "{}; if it filled the memory, set a --memory-limit",
                reason.trim_end()
            );
        }
        Failure {
            status: Status::Crashed,
            reason,
            was_killed,
        }
    }
}

impl Failure {
    /// `unfinished` is the record of the run, if it had begun.
    fn outcome(
        self,
        order: &WorkOrder,
        unfinished: Option<Record>,
        begun: Instant,
    ) -> Result<FinishedRun, String> {
        let Some(mut record) = unfinished else {
            return Err(format!(
                "{}: while it was read, {}",
                order.problem, self.reason
            ));
        };
        record.run.status = self.status;
        record.run.reason = Some(self.reason);
        record.run.machine_fault = self.was_killed;
        record.run.seconds = begun.elapsed().as_secs_f64();
        Ok(FinishedRun::new(record, Vec::new(), false))
    }
}

/// Passes the worker's replies on, until it or the receiver is gone.
fn forward_replies(output: ChildStdout, sender: &Sender<Reply>) {
    for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        if let Some(reply) = Reply::parse(&line)
            && sender.send(reply).is_err()
        {
            return;
        }
    }
}

/// How long a started run may go without a reply; `None` if it has no time limit.
fn hard_time_limit(order: &WorkOrder) -> Option<Duration> {
    let request = &order.request;
    let overrun =
        Duration::try_from_secs_f64(OVERRUN_FACTOR * request.settings.time_limit?).ok()?;
    let is_program = order
        .externals
        .iter()
        .any(|external| request.uses_method(&external.name));
    let grace = if is_program {
        GRACE + PROGRAM_GRACE
    } else {
        GRACE
    };
    overrun.checked_add(grace)
}
