//! Lets a command clear away its drafts when it is told to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use super::console::Console;
use crate::common::{Cancellation, Error, Result, invalid};
use crate::harness::{Bench, Observer};

/// Does the work on a bench that Ctrl-C or SIGTERM cancels. The process then ends by that signal,
/// as it would have at once. A second signal does not wait for the work.
pub(super) fn interruptible<T>(
    bench: &Bench,
    console: &Console,
    work: impl FnOnce(&Bench) -> Result<T>,
) -> Result<T> {
    let failed = |error| invalid!("cannot handle signals: {error}");
    let cancellation = Cancellation::default();
    let received = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, cancellation.flag()).map_err(failed)?;
        flag::register_usize(signal, Arc::clone(&received), signal as usize).map_err(failed)?;
        flag::register(signal, cancellation.flag()).map_err(failed)?;
    }
    let result = work(&bench.clone().with_cancellation(cancellation.clone()));
    // From here on, a signal ends the process as usual.
    cancellation.cancel();
    if let Err(Error::Cancelled) = result {
        console.remark("interrupted; no file was written or replaced");
        let signal = received.load(Ordering::Relaxed) as i32;
        low_level::emulate_default_handler(signal).map_err(failed)?;
    }
    result
}
