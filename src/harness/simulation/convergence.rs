//! Whether the steps that led to a problem converged, and the note that says so in its file.

use std::ops::ControlFlow;

use crate::common::Result;
use crate::common::words::{counted, scientific};
use crate::dynamics::{Simulation, Step, StepObserver};
use crate::solvers::Settings;

/// In a problem's description, the warning follows this.
const NOTE_PREFIX: &str = "Note: ";
/// The words by which the warning is told from any other note.
const WARNING_WORDS: &str = "that led to this problem did not converge";

/// The warning as the last sentence of a description, which every file format keeps.
pub(crate) fn as_note(warning: &str) -> String {
    format!("{NOTE_PREFIX}{warning}.")
}

/// The warning that a problem's description holds, if any.
pub(crate) fn noted_warning(description: &str) -> Option<String> {
    let (_, note) = description.rsplit_once(NOTE_PREFIX)?;
    if !note.contains(WARNING_WORDS) {
        return None;
    }
    Some(note.trim_end_matches('.').to_owned())
}

/// Counts the steps before the latest one, since the latest problem inherits their error.
pub(super) struct Convergence {
    /// The steps' tolerance, or the judge's usual one if they have none.
    tolerance: f64,
    steps: usize,
    unconverged_steps: usize,
    largest_residual: f64,
    /// It is counted once another step follows.
    latest_residual: Option<f64>,
}

impl Convergence {
    pub fn new(settings: &Settings) -> Self {
        let tolerance = if settings.tolerance > 0.0 {
            settings.tolerance
        } else {
            Settings::default().tolerance
        };
        Self {
            tolerance,
            steps: 0,
            unconverged_steps: 0,
            largest_residual: 0.0,
            latest_residual: None,
        }
    }

    pub fn add(&mut self, step: &Step) {
        let Some(residual) = self.latest_residual.replace(step.statistics.residual) else {
            return;
        };
        self.steps += 1;
        if residual > self.tolerance {
            self.unconverged_steps += 1;
        }
        self.largest_residual = self.largest_residual.max(residual);
    }

    /// What a user of the latest step's problem should know, if anything.
    pub fn warning(&self) -> Option<String> {
        if self.unconverged_steps == 0 {
            return None;
        }
        Some(format!(
            "{} of the {} {WARNING_WORDS} to {:e}, with residuals of up to {}; \
             for a converged history, raise the scene's max_iter",
            self.unconverged_steps,
            counted(self.steps, "step"),
            self.tolerance,
            scientific(self.largest_residual)
        ))
    }
}

impl StepObserver for Convergence {
    fn after_step(&mut self, _simulation: &Simulation, step: &Step) -> Result<ControlFlow<()>> {
        self.add(step);
        Ok(ControlFlow::Continue(()))
    }
}
