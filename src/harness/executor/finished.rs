//! A run that has ended, or could not begin.

use serde::{Deserialize, Serialize};

use crate::harness::results::Record;

/// A run that has ended, with any status.
#[derive(Serialize, Deserialize)]
pub(crate) struct FinishedRun {
    pub record: Record,
    /// The answer if the caller or the next step of a sequence needs it, and otherwise empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub impulses: Vec<f64>,
}

/// Why a run's problem could not be read.
#[derive(Serialize, Deserialize)]
pub(crate) struct ReadFailure<Cause> {
    pub cause: Cause,
    /// Whether its worker was killed meanwhile, so that the file may well be sound.
    pub is_machine_fault: bool,
}

impl<Cause> ReadFailure<Cause> {
    pub(super) fn of_input(cause: Cause) -> Self {
        Self {
            cause,
            is_machine_fault: false,
        }
    }
}

impl FinishedRun {
    pub(super) fn new(record: Record, impulses: Vec<f64>, keeps_impulses: bool) -> Self {
        let impulses = if keeps_impulses { impulses } else { Vec::new() };
        Self { record, impulses }
    }
}
