//! What the bench notes of a Python solver's use of its problem, beside the work that is counted.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
struct AccountEntries {
    /// Spent on copying for the solver while its clock ran, since they were last taken.
    copying_seconds: f64,
    has_read_matrix: bool,
    has_counted: bool,
}

/// One run's account. Its clones share it.
#[derive(Clone, Default)]
pub(crate) struct Account(Arc<Mutex<AccountEntries>>);

impl Account {
    fn entries(&self) -> MutexGuard<'_, AccountEntries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add_copying_seconds(&self, seconds: f64) {
        self.entries().copying_seconds += seconds;
    }

    pub fn take_copying_seconds(&self) -> f64 {
        std::mem::take(&mut self.entries().copying_seconds)
    }

    pub fn note_matrix_read(&self) {
        self.entries().has_read_matrix = true;
    }

    pub fn note_count(&self) {
        self.entries().has_counted = true;
    }

    /// Whether the solver has a matrix to work with on its own, and never said what it did.
    pub fn may_lack_work(&self) -> bool {
        let entries = self.entries();
        entries.has_read_matrix && !entries.has_counted
    }
}
