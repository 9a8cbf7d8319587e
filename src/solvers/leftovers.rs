//! Threads that a run left working when it ended at its limit.
//!
//! They would take the processor and the memory from the next run, and so spoil its time. That run
//! therefore waits for them before its clock starts. A campaign replaces its worker instead.

use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::common::Cancellation;

/// How often a waiting run looks at them.
const POLLING_PERIOD: Duration = Duration::from_millis(10);

static LEFTOVERS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

#[cfg(feature = "clarabel")]
pub(super) fn keep(thread: JoinHandle<()>) {
    let mut threads = LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner);
    threads.push(thread);
}

/// Returns when all have ended, or at a cancellation.
pub(super) fn wait_for_all(cancellation: &Cancellation) {
    while any_is_working() && !cancellation.is_cancelled() {
        std::thread::sleep(POLLING_PERIOD);
    }
}

/// Whether one is still at work.
pub(crate) fn any_is_working() -> bool {
    let mut threads = LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner);
    threads.retain(|thread| !thread.is_finished());
    !threads.is_empty()
}
