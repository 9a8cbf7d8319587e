//! A solver that cannot be paused, as a recording of runs with different iteration limits.
//!
//! The judge says when it has arrived, and the solver's own stopping test does not. The limit
//! doubles until the judge accepts an answer. If the solver stops by itself before that, its own
//! tolerance is tightened. Bisection then finds the lowest limit that passes. Each iterate is
//! credited with the time of the one run that gave it.

use std::collections::BTreeMap;
use std::time::Instant;

use conebench::{Details, Judge, Mark, Process, Recording, Stop, Task};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::rows_of;
use crate::call::Caller;
use crate::method::stop_for;

/// The solver's own tolerance starts as the judge's, and falls by this factor each time.
const TIGHTENING: f64 = 1e-2;
/// It falls no further than this: ε², for a test on a cost that is the square of an error.
const TIGHTEST_TOLERANCE: f64 = f64::EPSILON * f64::EPSILON;
/// Bisection ends within a hundredth of the count, which is how late sweeps are stopped too.
const ITERATIONS_PER_BISECTION_GAP: u64 = 100;
/// The history goes on by a quarter each time, the widest step that a plot joins by a line. Its
/// runs together take five times the answer's.
const ITERATIONS_PER_HISTORY_INTERVAL: u64 = 4;
/// Bisection and the history stop when all runs together have taken this many time limits.
const LONGEST_SEARCH_IN_TIME_LIMITS: f64 = 5.0;

/// One run of the solver.
struct Attempt {
    impulses: Vec<f64>,
    seconds: f64,
    passes: bool,
}

struct LimitSearch<'a> {
    /// Takes an iteration limit and a tolerance, and returns a `conebench.Attempt`.
    solve: &'a Py<PyAny>,
    task: &'a Task<'a>,
    judge: Judge<'a>,
    own_tolerance: f64,
    /// The runs under the present tolerance, by the iterations that they did.
    attempts: BTreeMap<u64, Attempt>,
    is_self_timed: bool,
    begun: Instant,
    notes: Vec<String>,
}

/// The iterates that were found within the limits.
pub(crate) struct RestartedRecording {
    marks: Vec<Mark>,
    iterates: Vec<Vec<f64>>,
    stop: Stop,
    notes: Vec<String>,
    /// Only if the solver gave its own times.
    process: Option<Process>,
}

pub(crate) fn record(
    solve: &Py<PyAny>,
    task: &Task<'_>,
    caller: &Caller,
) -> Result<RestartedRecording, Stop> {
    // The judge's products are not the solver's work.
    let judged_problem = task.problem.with_own_count();
    let mut search = LimitSearch {
        solve,
        task,
        judge: Judge::new(&judged_problem, task.model, task.settings.measure),
        own_tolerance: task.settings.tolerance,
        attempts: BTreeMap::new(),
        is_self_timed: false,
        begun: Instant::now(),
        notes: Vec::new(),
    };
    let stop = search
        .run()
        .unwrap_or_else(|exception| stop_for(exception, caller));
    search.into_recording(stop)
}

impl LimitSearch<'_> {
    /// Returns what ends the run unless the judge accepts an iterate.
    fn run(&mut self) -> PyResult<Stop> {
        // The first call pays for loading and for cold caches, which no later one does.
        self.run_solver(1)?;
        let stop = self.double_limit()?;
        self.bisect()?;
        if self.task.settings.history {
            self.complete_history()?;
        }
        Ok(stop)
    }

    fn double_limit(&mut self) -> PyResult<Stop> {
        let settings = self.task.settings;
        let mut limit = 1;
        while limit <= settings.max_iterations {
            let done = self.attempt(limit)?;
            let latest = &self.attempts[&done];
            if latest.seconds > settings.time_limit.unwrap_or(f64::INFINITY) {
                return Ok(Stop::time_limit(settings));
            }
            let stopped_itself = done < limit;
            if latest.passes || (stopped_itself && self.own_tolerance < TIGHTEST_TOLERANCE) {
                let reason = "the solver stopped, and the judge does not accept its answer";
                return Ok(Stop::finished(reason));
            }
            if stopped_itself {
                self.own_tolerance *= TIGHTENING;
                self.attempts.clear();
            } else if limit == settings.max_iterations {
                break;
            } else {
                limit = limit.saturating_mul(2).min(settings.max_iterations);
            }
        }
        Ok(Stop::iteration_limit(settings))
    }

    /// The fewest iterations that are known to pass.
    fn first_pass(&self) -> Option<u64> {
        let (&iterations, _) = self.attempts.iter().find(|(_, attempt)| attempt.passes)?;
        Some(iterations)
    }

    fn bisect(&mut self) -> PyResult<()> {
        let Some(mut passing) = self.first_pass() else {
            return Ok(());
        };
        let earlier = self.attempts.range(..passing).next_back();
        let mut failing = earlier.map_or(0, |(&iterations, _)| iterations);
        while passing.saturating_sub(failing) > (passing / ITERATIONS_PER_BISECTION_GAP).max(1) {
            if !self.has_time() {
                let note = "an earlier iterate may pass too; the time limit left no room for the \
                            runs that would find it";
                self.notes.push(note.to_owned());
                break;
            }
            let middle = failing.midpoint(passing);
            let done = self.attempt(middle)?;
            if self.attempts[&done].passes && done <= middle {
                passing = done;
            } else {
                failing = middle;
            }
        }
        Ok(())
    }

    /// A point that passes before the answer is dropped, so that a history never changes a run.
    fn complete_history(&mut self) -> PyResult<()> {
        let last = self.attempts.keys().next_back().copied();
        let end = self.first_pass().or(last).unwrap_or(0);
        let mut limit = 1;
        while limit < end && self.has_time() {
            if !self.attempts.contains_key(&limit) {
                let (done, attempt) = self.run_solver(limit)?;
                if !attempt.passes {
                    self.attempts.entry(done).or_insert(attempt);
                }
            }
            limit += (limit / ITERATIONS_PER_HISTORY_INTERVAL).max(1);
        }
        Ok(())
    }

    fn has_time(&self) -> bool {
        let spent = self.begun.elapsed().as_secs_f64();
        let time_limit = self.task.settings.time_limit;
        time_limit.is_none_or(|seconds| spent < LONGEST_SEARCH_IN_TIME_LIMITS * seconds)
    }

    /// Keeps a run with this limit, and returns the iterations that it did.
    fn attempt(&mut self, limit: u64) -> PyResult<u64> {
        let (done, attempt) = self.run_solver(limit)?;
        self.attempts.insert(done, attempt);
        Ok(done)
    }

    /// Returns the iterations done, and what came of them.
    fn run_solver(&mut self, limit: u64) -> PyResult<(u64, Attempt)> {
        let (done, mut attempt) = Python::attach(|py| self.call_solver(py, limit))?;
        let tolerance = self.task.settings.tolerance;
        attempt.passes = tolerance > 0.0 && self.judge.residual(&attempt.impulses) <= tolerance;
        Ok((done, attempt))
    }

    fn call_solver(&mut self, py: Python<'_>, limit: u64) -> PyResult<(u64, Attempt)> {
        let begun = Instant::now();
        let answer = self.solve.bind(py).call1((limit, self.own_tolerance))?;
        let measured_seconds = begun.elapsed().as_secs_f64();

        let name = "the solver's impulses";
        let impulses = rows_of(&answer.getattr("impulses")?, self.task.problem, name)?;
        let done: u64 = answer.getattr("iterations")?.extract()?;
        let own_seconds: Option<f64> = answer.getattr("seconds")?.extract()?;
        let seconds = own_seconds.unwrap_or(measured_seconds);
        if done > limit || !(0.0..f64::INFINITY).contains(&seconds) {
            return Err(PyValueError::new_err(format!(
                "the solver reports {done} iterations in {seconds} s for a limit of {limit}; it \
                 must keep to the limit, and its time must be finite and at least 0"
            )));
        }
        self.is_self_timed |= own_seconds.is_some();
        let attempt = Attempt {
            impulses,
            seconds,
            passes: false,
        };
        Ok((done, attempt))
    }

    /// Fails if no run kept to the limits.
    fn into_recording(self, stop: Stop) -> Result<RestartedRecording, Stop> {
        let time_limit = self.task.settings.time_limit.unwrap_or(f64::INFINITY);
        let mut marks = Vec::new();
        let mut iterates = Vec::new();
        // A longer run passed through each earlier iterate, so its time bounds theirs.
        let mut seconds = f64::INFINITY;
        for (iterations, attempt) in self.attempts.into_iter().rev() {
            seconds = seconds.min(attempt.seconds);
            if seconds <= time_limit {
                marks.insert(0, Mark::new(iterations, seconds));
                iterates.insert(0, attempt.impulses);
            }
        }
        if marks.is_empty() {
            return Err(stop);
        }

        let mut notes = self.notes;
        if self.own_tolerance != self.task.settings.tolerance {
            let tolerance = self.own_tolerance;
            notes.push(format!("its own tolerance was set to {tolerance:.0e}"));
        }
        let mut process = Process::default();
        process.seconds = self.begun.elapsed().as_secs_f64();
        process.self_reported = true;
        Ok(RestartedRecording {
            marks,
            iterates,
            stop,
            notes,
            process: self.is_self_timed.then_some(process),
        })
    }
}

impl Recording for RestartedRecording {
    fn marks(&self) -> &[Mark] {
        &self.marks
    }

    fn impulses(&mut self, mark: usize) -> Option<Vec<f64>> {
        self.iterates.get(mark).cloned()
    }

    fn is_in_memory(&self) -> bool {
        true
    }

    fn stop(&self) -> Stop {
        self.stop.clone()
    }

    fn describe(&self, details: &mut Details) {
        details.notes.extend_from_slice(&self.notes);
        details.process.clone_from(&self.process);
    }
}
