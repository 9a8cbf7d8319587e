//! Keeps the limits while Clarabel sets up or factors, which nothing can interrupt.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::common::Interruption;
use crate::solvers::leftovers;

/// How often the waiting thread looks at the limits.
const POLLING_PERIOD: Duration = Duration::from_millis(10);

/// Does `work` on a thread of its own, and waits for it. `None` if the interruption comes first.
/// The thread is then left to end by itself.
pub(super) fn unless_interrupted<T: Send + 'static>(
    interruption: Interruption<'_>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    // Sending fails only if nobody waits any more.
    let thread = std::thread::spawn(move || drop(sender.send(work())));
    loop {
        match receiver.recv_timeout(POLLING_PERIOD) {
            Ok(result) => return Some(result),
            Err(RecvTimeoutError::Timeout) if interruption.is_due() => {
                leftovers::keep(thread);
                return None;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => std::panic::resume_unwind(thread.join().err()?),
        }
    }
}
