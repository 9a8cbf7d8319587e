//! `socp` in a build with the feature `clarabel`.

mod abandon;
mod cone_rows;
mod engine;
mod fixed_point;
mod program;
mod reruns;
mod unloaded;

use std::time::Instant;

use engine::ClarabelEngine;
use fixed_point::SlipFixedPoint;
use reruns::ClarabelRecording;
use unloaded::{UnloadedSolve, needs_no_impulse};

use crate::problems::Law;
use crate::solvers::{Started, Stop, Task};

pub(super) const IS_AVAILABLE: bool = true;

/// Runs Clarabel to its end under the relaxed law, and sets the sequence up under Coulomb's.
pub(super) fn start<'a>(task: &Task<'a>) -> Result<Started<'a>, Stop> {
    let begun = Instant::now();
    if needs_no_impulse(task) {
        return Ok(Started::Stepwise(Box::new(UnloadedSolve)));
    }
    let engine = ClarabelEngine::new(task)?;
    match task.model.law() {
        Law::Relaxed => {
            let recording = ClarabelRecording::new(task, engine, begun)?;
            Ok(Started::Recorded(Box::new(recording)))
        }
        Law::Coulomb => {
            let solve = SlipFixedPoint::new(task, engine);
            Ok(Started::Stepwise(Box::new(solve)))
        }
    }
}
