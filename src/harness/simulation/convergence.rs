//! Whether the steps that led to a problem converged.

use crate::common::words::{counted, scientific};
use crate::dynamics::StepStatistics;
use crate::solvers::Settings;

/// In a problem's description, the warning follows the first of these and holds the second.
const NOTE: &str = "Note: ";
const FINDING: &str = "that led to this problem did not converge";

/// The warning as the last sentence of a description, which every file format keeps.
pub(crate) fn as_note(warning: &str) -> String {
    format!("{NOTE}{warning}.")
}

/// The warning that a problem's description holds, if any.
pub(crate) fn noted_warning(description: &str) -> Option<String> {
    let (_, note) = description.rsplit_once(NOTE)?;
    note.contains(FINDING)
        .then(|| note.trim_end_matches('.').to_owned())
}

/// Counts the steps whose error later problems inherit.
pub(super) struct Convergence {
    /// The steps' tolerance, or the judge's usual one if they have none.
    tolerance: f64,
    steps: u64,
    unconverged_steps: u64,
    largest_residual: f64,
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
        }
    }

    pub fn add(&mut self, step: &StepStatistics) {
        self.steps += 1;
        self.unconverged_steps += u64::from(step.residual > self.tolerance);
        self.largest_residual = self.largest_residual.max(step.residual);
    }

    /// What a user of the next step's problem should know, if anything.
    pub fn warning(&self) -> Option<String> {
        (self.unconverged_steps > 0).then(|| {
            format!(
                "{} of the {} {FINDING} to {:e}, with residuals of up to {}; \
                 for a converged history, raise the scene's max_iter",
                self.unconverged_steps,
                counted(self.steps as usize, "step"),
                self.tolerance,
                scientific(self.largest_residual)
            )
        })
    }
}
