//! The states of a run's blocks, iteration by iteration.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::problems::BlockState;

/// A run that has one in its settings, and records a history, has each of its iterates judged and
/// logged here. Its clones share the log.
#[derive(Clone, Debug, Default)]
pub(crate) struct StateLog(Arc<Mutex<BTreeMap<u64, Vec<BlockState>>>>);

impl StateLog {
    pub(super) fn add(&self, iteration: u64, states: Vec<BlockState>) {
        let mut log = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        log.insert(iteration, states);
    }

    /// The states of each iterate, oldest first. It leaves the log empty.
    pub fn take(&self) -> Vec<Vec<BlockState>> {
        let mut log = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut *log).into_values().collect()
    }
}

impl PartialEq for StateLog {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
