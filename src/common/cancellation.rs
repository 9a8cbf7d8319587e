//! Stopping work from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::error::{Error, Result};

/// A flag that stops the work which holds a clone of it. That work returns [`Error::Cancelled`],
/// so a run that was cut short is never stored or reported as a result.
///
/// ```
/// use conebench::{Error, ProblemFile, Registry, Settings};
///
/// let json = r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,2,0], "mu": 0.5}"#;
/// let problem = ProblemFile::parse(json)?.problem;
/// let settings = Settings::default();
/// let stop_button = settings.cancellation.clone();
/// stop_button.cancel();
/// let outcome = Registry::standard().contender("pgs")?.run(&problem, &settings);
/// assert!(matches!(outcome, Err(Error::Cancelled)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Asks the work to stop. It cannot be undone.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether this flag, or a clone of it, has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The flag itself, for a signal handler to set.
    pub(crate) fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.0)
    }

    /// Fails with [`Error::Cancelled`] once the flag is set.
    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::Cancelled);
        }
        Ok(())
    }
}

/// Flags in the same state are equal, so two default settings are equal too.
impl PartialEq for Cancellation {
    fn eq(&self, other: &Self) -> bool {
        self.is_cancelled() == other.is_cancelled()
    }
}

/// Tells long work, such as a factorisation, when to give up: at a cancellation or a deadline.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Interruption<'a> {
    cancellation: Option<&'a Cancellation>,
    deadline: Option<Instant>,
}

impl<'a> Interruption<'a> {
    pub fn new(cancellation: &'a Cancellation, deadline: Option<Instant>) -> Self {
        Self {
            cancellation: Some(cancellation),
            deadline,
        }
    }

    /// Once it is due, it stays so. The default never is.
    pub fn is_due(self) -> bool {
        let is_late = |deadline: Instant| Instant::now() >= deadline;
        self.cancellation.is_some_and(Cancellation::is_cancelled)
            || self.deadline.is_some_and(is_late)
    }
}
