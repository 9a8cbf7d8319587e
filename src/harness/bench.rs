//! What every command works with: the solvers on offer, who hears of progress, and how to stop.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::Arc;

use super::program::Program;
use crate::common::{Cancellation, Error, Result};
use crate::solvers::{External, Registry, Settings};

/// Hears how a long job is going. By default it ignores everything.
pub trait Observer: Send + Sync {
    /// `done` of `total` parts are finished, and the next is `next`.
    fn progress(&self, _done: u64, _total: u64, _next: &str) {}

    /// Says what the job is about to do or has just done.
    fn remark(&self, _message: &str) {}

    /// The job goes on, but its user should know this.
    fn warn(&self, _message: &str) {}

    /// An input was refused, and the job goes on without it.
    fn skip(&self, _error: &Error) {}
}

struct Silent;

impl Observer for Silent {}

/// The solvers, the observer and the cancellation that [commands](crate::commands) run with.
/// Two benches in one process share nothing.
#[derive(Clone)]
pub struct Bench {
    registry: Registry,
    /// The registry's methods that are programs. A worker process has to be told of them.
    externals: Vec<External>,
    observer: Arc<dyn Observer>,
    cancellation: Cancellation,
    /// A program with these solvers, which can serve as a worker.
    program: Option<Program>,
    /// A random number that only this bench and its clones have.
    identity: u64,
}

impl Default for Bench {
    /// A silent bench with the built-in solvers.
    fn default() -> Self {
        Self::new(Registry::standard())
    }
}

impl Bench {
    /// A silent bench with these solvers.
    pub fn new(registry: Registry) -> Self {
        Self {
            registry,
            externals: Vec::new(),
            observer: Arc::new(Silent),
            cancellation: Cancellation::default(),
            program: None,
            identity: RandomState::new().hash_one(0),
        }
    }

    /// The same bench, telling `observer` of progress and warnings.
    #[must_use]
    pub fn with_observer(self, observer: Arc<dyn Observer>) -> Self {
        Self { observer, ..self }
    }

    /// The same bench, whose commands stop when `cancellation` is cancelled.
    #[must_use]
    pub fn with_cancellation(self, cancellation: Cancellation) -> Self {
        Self {
            cancellation,
            ..self
        }
    }

    /// The same bench, with a program that passes the same registry to
    /// [`cli::main`](crate::cli::main).
    ///
    /// A campaign then does its runs in that program, which makes their limits hard, and stored
    /// runs count for as long as the program's file stays the same. Without one, the runs are done
    /// in this process, and only this bench and its clones resume what it has stored.
    #[must_use]
    pub fn with_worker(self, program: impl Into<PathBuf>) -> Self {
        self.with_program(program.into().into())
    }

    pub(crate) fn with_program(self, program: Program) -> Self {
        Self {
            program: Some(program),
            ..self
        }
    }

    /// Defines a solver that is a program, as `--external NAME=COMMAND` does.
    pub fn add_external(&mut self, name: &str, command: &str) -> Result<()> {
        self.register(External::new(name, command, None)?)
    }

    /// The solvers on offer.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// A clone that also has these solvers.
    pub(crate) fn with_externals(&self, externals: &[External]) -> Result<Self> {
        let mut bench = self.clone();
        for external in externals {
            bench.register(external.clone())?;
        }
        Ok(bench)
    }

    fn register(&mut self, external: External) -> Result<()> {
        self.registry.add(external.method())?;
        self.externals.push(external);
        Ok(())
    }

    pub(crate) fn externals(&self) -> &[External] {
        &self.externals
    }

    pub(crate) fn program(&self) -> Option<&Program> {
        self.program.as_ref()
    }

    pub(crate) fn identity(&self) -> u64 {
        self.identity
    }

    pub(crate) fn observer(&self) -> &dyn Observer {
        self.observer.as_ref()
    }

    pub(crate) fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    /// These settings, for a run that stops when the bench is cancelled.
    pub(crate) fn cancellable(&self, settings: &Settings) -> Settings {
        Settings {
            cancellation: self.cancellation.clone(),
            ..settings.clone()
        }
    }
}
