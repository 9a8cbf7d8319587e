//! A Python generator as a solve in progress: each `yield` is an iteration.

use std::time::Instant;

use conebench::{Cadence, Progress, Solve, Stop};
use pyo3::prelude::*;
use pyo3::types::PyIterator;
use pyo3::types::iterator::PySendResult;

use crate::arrays::copy_rows;
use crate::call::Caller;
use crate::method::stop_for;
use crate::problem::CopyingTime;

pub(crate) struct GeneratorSolve<'a> {
    pub generator: Py<PyAny>,
    pub problem: &'a conebench::Problem,
    pub caller: &'a Caller,
    pub copying_time: CopyingTime,
    /// Whether the impulses may stand still while the method makes progress.
    pub may_rest: bool,
    /// A copy of the latest iterate, since the generator may go on to change its array.
    pub impulses: Vec<f64>,
    pub iterations: u64,
    /// The time that the generator itself ran, up to the latest iterate.
    pub seconds: f64,
}

impl GeneratorSolve<'_> {
    /// Returns whether the generator can go on.
    fn iterate_until(&mut self, py: Python<'_>, last: u64) -> PyResult<bool> {
        // A generator that only delegates runs no code that looks for Ctrl-C.
        if let Err(interruption) = py.check_signals() {
            self.caller.interrupt(interruption);
            return Ok(false);
        }
        let generator = self.generator.bind(py).cast::<PyIterator>()?.clone();
        let nothing = py.None().into_bound(py);
        while self.iterations < last {
            let begun = Instant::now();
            let resumed = generator.send(&nothing);
            let seconds = begun.elapsed().as_secs_f64();
            match resumed? {
                PySendResult::Next(iterate) => self.take_iterate(&iterate, seconds)?,
                PySendResult::Return(answer) => {
                    if !answer.is_none() {
                        self.take_iterate(&answer, seconds)?;
                    }
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn take_iterate(&mut self, iterate: &Bound<'_, PyAny>, seconds: f64) -> PyResult<()> {
        let name = "the solver's impulses";
        copy_rows(&mut self.impulses, iterate, self.problem, name)?;
        self.iterations += 1;
        self.seconds += (seconds - self.copying_time.take()).max(0.0);
        Ok(())
    }
}

impl Solve for GeneratorSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        let before = self.iterations;
        let stop = match Python::attach(|py| self.iterate_until(py, before + iterations)) {
            Ok(true) => return Progress::Continuing,
            Ok(false) => {
                Stop::finished("the solver returned, and the judge does not accept its answer")
            }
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
