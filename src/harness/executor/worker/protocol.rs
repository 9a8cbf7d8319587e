//! What a worker and its parent say to each other: one JSON value a line.

use std::io::Write;

use serde::{Deserialize, Serialize};

use crate::harness::executor::finished::FinishedRun;
use crate::harness::executor::request::RunRequest;
use crate::harness::results::Record;
use crate::solvers::External;

/// Starts the worker's own lines, since a solver may print too.
const PREFIX: &str = "conebench-worker ";

/// One run for a worker, on its standard input.
#[derive(Serialize, Deserialize)]
pub(crate) struct WorkOrder {
    /// The problem's name, from which the worker reads it.
    pub problem: String,
    pub request: RunRequest,
    pub repeat: u32,
    pub externals: Vec<External>,
    pub memory_limit_mib: Option<u64>,
    pub keeps_impulses: bool,
}

/// A worker's answer, on its standard output.
#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    /// The program is a worker, and waits for orders.
    Ready,
    /// The problem is read. This is the record for a run that never ends.
    Started(Box<Record>),
    /// The solver has ended, and its earlier iterates are being fetched.
    Replaying,
    /// The run has left a thread at work, so the worker is to be replaced after the next reply.
    Spent,
    Ended(Box<FinishedRun>),
    /// The run could not begin, for this reason.
    Refused(String),
    /// The worker's registry cannot make the solver, for this reason.
    LacksSolver(String),
}

impl Reply {
    pub fn send(&self) {
        if let Ok(json) = serde_json::to_string(self) {
            // If the parent is gone, this process is about to be ended too.
            _ = writeln!(std::io::stdout(), "\n{PREFIX}{json}");
        }
    }

    /// `None` for a line that a solver printed.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let json = line.strip_prefix(PREFIX.as_bytes())?;
        serde_json::from_slice(json).ok()
    }
}
