//! A Python generator as a solve in progress: each `yield` is an iteration.

use std::time::Instant;

use conebench::{Cadence, Details, Progress, Solve, Stop, Task};
use pyo3::prelude::*;
use pyo3::types::PyIterator;
use pyo3::types::iterator::PySendResult;

use crate::account::Account;
use crate::arrays::copy_rows;
use crate::call::Caller;
use crate::method::stop_for;

pub(crate) struct GeneratorSolve<'a> {
    pub generator: Py<PyAny>,
    pub task: Task<'a>,
    pub caller: &'a Caller,
    pub account: Account,
    /// Whether the impulses may stand still while the method makes progress.
    pub may_rest: bool,
    /// A copy of the latest iterate, since the generator may go on to change its array.
    pub impulses: Vec<f64>,
    pub iterations: u64,
    /// The time that the generator itself has run.
    pub seconds: f64,
}

impl GeneratorSolve<'_> {
    /// Returns the stop if the run ends on the way.
    fn iterate_until(&mut self, py: Python<'_>, last: u64) -> PyResult<Option<Stop>> {
        let returned = "the solver returned, and the judge does not accept its answer";
        let generator = self.generator.bind(py).cast::<PyIterator>()?.clone();
        let nothing = py.None().into_bound(py);
        while self.iterations < last {
            // A generator that only delegates runs no code that looks for Ctrl-C.
            py.check_signals()?;
            let begun = Instant::now();
            let resumed = generator.send(&nothing);
            let ended = Instant::now();
            let seconds = (ended - begun).as_secs_f64() - self.account.take_copying_seconds();
            self.seconds += seconds.max(0.0);
            match resumed? {
                PySendResult::Next(iterate) => self.take_iterate(&iterate)?,
                PySendResult::Return(answer) => {
                    if !answer.is_none() {
                        self.take_iterate(&answer)?;
                    }
                    return Ok(Some(Stop::finished(returned)));
                }
            }
            // The driver sizes its calls by the iterations so far, and later ones may be slower.
            if self.task.deadline.is_some_and(|deadline| ended >= deadline) {
                return Ok(Some(Stop::time_limit(self.task.settings)));
            }
        }
        Ok(None)
    }

    fn take_iterate(&mut self, iterate: &Bound<'_, PyAny>) -> PyResult<()> {
        let name = "the solver's impulses";
        copy_rows(&mut self.impulses, iterate, self.task.problem, name)?;
        self.iterations += 1;
        Ok(())
    }
}

impl Solve for GeneratorSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        let before = self.iterations;
        let stop = match Python::attach(|py| self.iterate_until(py, before + iterations)) {
            Ok(None) => return Progress::Continuing,
            Ok(Some(stop)) => stop,
            Err(exception) => stop_for(exception, self.caller),
        };
        let iterations = self.iterations - before;
        Progress::Ended { iterations, stop }
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&self.impulses);
    }

    fn hidden_state(&self) -> Vec<f64> {
        if self.may_rest {
            return vec![self.iterations as f64];
        }
        Vec::new()
    }

    fn cadence(&self) -> Cadence {
        Cadence::Unknown
    }

    fn own_seconds(&self) -> Option<f64> {
        Some(self.seconds)
    }

    fn has_uncounted_work(&self) -> bool {
        self.account.may_lack_work()
    }

    fn describe(&self, details: &mut Details) {
        let work = self.task.problem.work();
        if self.account.may_lack_work() && work.products + work.factorizations > 0 {
            let note = "its work leaves out what it did with N, M or D itself; \
                        problem.count adds that";
            details.notes.push(note.to_owned());
        }
    }
}

impl Drop for GeneratorSolve<'_> {
    /// Runs the generator's `finally` clauses now, and not during another solver's time.
    fn drop(&mut self) {
        Python::attach(|py| {
            if let Err(exception) = self.generator.call_method0(py, "close") {
                // The run has its result, so only an interruption still matters.
                stop_for(exception, self.caller);
            }
        });
    }
}
