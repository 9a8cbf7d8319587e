//! The limits of a run.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::cost::Budget;
use super::state_log::StateLog;
use crate::common::{Cancellation, Result, ensure};
use crate::kernels::available_threads;
use crate::problems::Measure;

/// A count above this is taken for a slip, since starting so many threads can exhaust the system.
const MOST_THREADS: usize = 1024;

/// The cores that this process may use. Asking reads files, so it is done once.
static AVAILABLE_THREADS: LazyLock<usize> = LazyLock::new(available_threads);

/// When a run stops, and how it is judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// A run is solved when residual ≤ tolerance. With 0 the driver detects no stall, so a run
    /// goes on to a limit unless its method ends by itself.
    pub tolerance: f64,
    /// The most iterations.
    pub max_iterations: u64,
    /// Seconds of set-up, solving and judging together. A sweep that has begun is finished, and a
    /// factorisation is interrupted.
    pub time_limit: Option<f64>,
    /// The most that the solver may spend. It is then asked for one iteration at a time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget>,
    /// The threads on offer to the solver. They never change its answer.
    pub threads: usize,
    /// The graphics adapter for the GPU solvers: its index, or a part of its name. `None` takes the
    /// best.
    pub device: Option<String>,
    /// How the residual is measured.
    pub measure: Measure,
    /// Whether to record a history. It never changes the answer either.
    pub history: bool,
    /// Stops the run from another thread. An iteration that has begun is finished, and an external
    /// program is ended. It is not stored with the settings.
    #[serde(skip)]
    pub cancellation: Cancellation,
    #[serde(skip)]
    pub(crate) state_log: Option<StateLog>,
}

impl Default for Settings {
    /// A tolerance of 1e-8, 100,000 iterations, no time limit, every core and no history.
    fn default() -> Self {
        Self {
            tolerance: 1e-8,
            max_iterations: 100_000,
            time_limit: None,
            budget: None,
            threads: MOST_THREADS.min(*AVAILABLE_THREADS),
            device: None,
            measure: Measure::Scaled,
            history: false,
            cancellation: Cancellation::default(),
            state_log: None,
        }
    }
}

impl Settings {
    /// Fails if a value makes no sense.
    pub(crate) fn check(&self) -> Result<()> {
        let Self {
            tolerance,
            time_limit,
            threads,
            ..
        } = *self;
        ensure!(
            tolerance >= 0.0 && tolerance.is_finite(),
            "the tolerance is {tolerance}; give a finite number of at least 0, such as 1e-8"
        );
        if let Some(seconds) = time_limit {
            ensure!(
                seconds > 0.0,
                "the time limit is {seconds}; give a positive number of seconds"
            );
        }
        ensure!(
            (1..=MOST_THREADS).contains(&threads),
            "cannot use {threads} threads; give 1 to {MOST_THREADS}"
        );
        Ok(())
    }
}
