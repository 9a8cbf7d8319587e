//! A run that has ended.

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

impl FinishedRun {
    pub(super) fn new(record: Record, impulses: Vec<f64>, keeps_impulses: bool) -> Self {
        let impulses = if keeps_impulses { impulses } else { Vec::new() };
        Self { record, impulses }
    }
}
