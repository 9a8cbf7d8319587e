//! A worker is this program in a process of its own, so that a run can be ended from outside and
//! its crash takes nothing else with it. It reads one order a line and answers in lines.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::suite::Entrant;
use crate::common::{Result, invalid};
use crate::harness::Observer;
use crate::harness::results::{Record, Subject};
use crate::harness::source::Source;
use crate::problems::ModelFields;
use crate::solvers::process::{Supervised, tail};
use crate::solvers::{External, PROGRAM_GRACE, Registry, Status, replays_so_far};

/// Starts the worker's own lines, since a solver may print too.
const MARK: &str = "conebench-worker ";
/// A run that ignores its time limit is ended this long after 1.5 times the limit.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub problem: String,
    pub entrant: Entrant,
    pub repeat: u32,
    pub externals: Vec<External>,
    pub memory_limit_mib: Option<u64>,
}

#[derive(Serialize, Deserialize)]
enum Message {
    /// The problem is read. This is the record for a run that never ends.
    Started(Box<Record>),
    /// The solver has ended, and its earlier iterates are being fetched.
    Reviewing,
    Ended(Result<Box<Record>, String>),
}

fn send(message: &Message) {
    // If the parent is gone, this process is about to be ended too.
    _ = serde_json::to_string(message).map(|line| writeln!(std::io::stdout(), "\n{MARK}{line}"));
}

/// The worker's side: serves orders until its input ends.
pub(crate) fn serve(registry: &Registry, observer: &dyn Observer) -> Result<()> {
    std::thread::spawn(|| {
        let mut seen = 0;
        loop {
            std::thread::sleep(Duration::from_millis(200));
            if std::mem::replace(&mut seen, replays_so_far()) != seen {
                send(&Message::Reviewing);
            }
        }
    });
    let mut orders = std::io::stdin()
        .lines()
        .map_while(Result::ok)
        .map(|line| serde_json::from_str::<Order>(&line));
    let mut next = orders.next();
    while let Some(first) = next.take() {
        let first =
            first.map_err(|error| invalid!("`worker` is for conebench's own use: {error}"))?;
        first.memory_limit_mib.into_iter().for_each(limit_memory);
        let mut registry = registry.clone();
        first
            .externals
            .iter()
            .try_for_each(|external| registry.add(external.method()))?;
        let name = first.problem.clone();
        let file = Source::one(name.as_ref()).and_then(|source| source.load(observer));
        let subject = file
            .as_ref()
            .map(|file| Subject::new(name.clone(), file))
            .map_err(|error| format!("{name}: {}", error.cause()));
        next = Some(Ok(first));
        while let Some(Ok(order)) =
            next.take_if(|order| order.as_ref().is_ok_and(|order| order.problem == name))
        {
            send(&Message::Ended(
                subject.as_ref().map_err(Clone::clone).and_then(|subject| {
                    fulfil(&registry, subject, &order).map_err(|error| error.to_string())
                }),
            ));
            next = orders.next();
        }
    }
    Ok(())
}

fn fulfil(registry: &Registry, subject: &Subject<'_>, order: &Order) -> Result<Box<Record>> {
    let Entrant {
        spec,
        model,
        settings,
    } = &order.entrant;
    let mut contender = registry.contender_with(spec, ModelFields::exactly(*model))?;
    send(&Message::Started(Box::new(subject.record(
        &contender.unstarted(subject.problem, settings),
        settings,
        order.repeat,
    ))));
    Ok(Box::new(subject.record(
        &contender.run(subject.problem, settings)?,
        settings,
        order.repeat,
    )))
}

/// Limits the writable memory of this process and of each that it starts.
#[cfg(unix)]
fn limit_memory(mib: u64) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let bytes = Some(
        mib.saturating_mul(1 << 20)
            .min(getrlimit(Resource::Data).maximum.unwrap_or(u64::MAX)),
    );
    // Lowering a limit cannot fail.
    _ = setrlimit(
        Resource::Data,
        Rlimit {
            current: bytes,
            maximum: bytes,
        },
    );
}

#[cfg(not(unix))]
fn limit_memory(_: u64) {}

/// The parent's side.
pub(super) struct Worker {
    process: Supervised,
    messages: Receiver<Message>,
    log: std::fs::File,
}

impl Worker {
    fn start() -> std::io::Result<Self> {
        let (log, mut command) = (
            tempfile::tempfile()?,
            Command::new(std::env::current_exe()?),
        );
        let mut process = Supervised::spawn(
            command
                .arg("worker")
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(log.try_clone()?),
        )?;
        let ((sender, messages), output) =
            (std::sync::mpsc::channel(), process.child.stdout.take());
        std::thread::spawn(move || {
            let lines = output
                .into_iter()
                .flat_map(|output| BufReader::new(output).split(b'\n'))
                .map_while(Result::ok);
            lines
                .filter_map(|line| serde_json::from_slice(line.strip_prefix(MARK.as_bytes())?).ok())
                .try_for_each(|message| sender.send(message))
        });
        Ok(Self {
            process,
            messages,
            log,
        })
    }

    /// Has the worker in `slot` fulfil an order, and starts one if there is none. The inner error says
    /// why the problem cannot be read. A worker that had to be ended leaves the slot empty.
    pub fn fulfil(slot: &mut Option<Self>, order: &Order) -> Result<Result<Record, String>> {
        let mut worker = slot
            .take()
            .map_or_else(Self::start, Ok)
            .map_err(|error| invalid!("cannot start a worker: {error}"))?;
        let line = serde_json::to_string(order)
            .map_err(|error| invalid!("cannot send an order: {error}"))?;
        // If the worker is dead, the wait below finds that out.
        _ = worker
            .process
            .child
            .stdin
            .as_mut()
            .map(|input| writeln!(input, "{line}"));
        let patience = order
            .entrant
            .settings
            .time_limit
            .and_then(|limit| Duration::try_from_secs_f64(1.5 * limit.min(1e9)).ok());
        let is_program = order
            .externals
            .iter()
            .any(|external| external.name == order.entrant.name());
        let grace = if is_program {
            GRACE + PROGRAM_GRACE
        } else {
            GRACE
        };
        let mut started: Option<(Box<Record>, Instant)> = None;
        let silence = loop {
            match worker.messages.recv_timeout(
                patience
                    .filter(|_| started.is_some())
                    .map_or(Duration::MAX, |patience| patience + grace),
            ) {
                Ok(Message::Started(record)) => started = Some((record, Instant::now())),
                Ok(Message::Reviewing) => {}
                Ok(Message::Ended(result)) => {
                    *slot = Some(worker);
                    return Ok(result.map(|record| *record));
                }
                Err(silence) => break silence,
            }
        };
        let (status, reason) = worker.post_mortem(silence, order);
        Ok(started
            .ok_or_else(|| format!("{}: while it was read, {reason}", order.problem))
            .map(|(mut record, begun)| {
                (record.run.status, record.run.reason, record.run.seconds) =
                    (status, Some(reason), begun.elapsed().as_secs_f64());
                *record
            }))
    }

    fn post_mortem(mut self, silence: RecvTimeoutError, order: &Order) -> (Status, String) {
        if silence == RecvTimeoutError::Timeout {
            return (
                Status::TimeLimit,
                "the solver did not return, and was ended".to_owned(),
            );
        }
        let exit = self
            .process
            .child
            .wait()
            .map_or_else(|error| error.to_string(), |status| status.to_string());
        match (tail(&self.log), order.memory_limit_mib) {
            (log, Some(limit)) if log.contains("memory allocation") => (
                Status::TooLarge,
                format!("the memory limit of {limit} MiB was reached"),
            ),
            (log, _) => (
                Status::Crashed,
                format!(
                    "the worker died with {exit} {}",
                    log.lines().last().unwrap_or_default()
                ),
            ),
        }
    }
}
