//! Errors and times as the study's tables show them.

use super::plan::NEGLIGIBLE_ERROR;
use super::race::BestSolver;
use crate::common::words::{MISSING, duration, scientific};

pub(super) fn error_text(error: Option<f64>) -> String {
    match error {
        None => "missing".to_owned(),
        Some(error) if error < NEGLIGIBLE_ERROR => format!("below {NEGLIGIBLE_ERROR:e}"),
        Some(error) => scientific(error),
    }
}

/// The solver's name and its time.
pub(super) fn best_text(best: Option<&BestSolver>) -> String {
    match best {
        Some(best) => format!("{}, {}", best.solver, duration(best.seconds)),
        None => MISSING.to_owned(),
    }
}
