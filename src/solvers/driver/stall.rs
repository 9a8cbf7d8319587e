//! Detects sweeps that have come to rest.
//!
//! No one sign is proof. Under a large mass ratio the residual stands still for thousands of sweeps
//! while the impulses grow. ADMM's impulses can stay at zero while its multipliers travel. And a
//! light body's impulses can converge within the rounding of a heavy one's. So a solve has stalled
//! only if, over a whole window of sweeps, its residual has not fallen and γ, mγ and its hidden
//! state have all come back to where they were.

use super::state::JudgedIterate;
use crate::problems::Problem;
use crate::problems::slices::{difference, norm};
use crate::solvers::{Status, Stop};

/// A vector is at rest if it has moved by no more than this share of its size: a few roundings in
/// each sum.
const LARGEST_MOVE_AT_REST: f64 = 64.0 * f64::EPSILON;
/// A window is this many sweeps at least. The value is empirical.
const SHORTEST_WINDOW: u64 = 16;
/// It is otherwise an eighth of the run, so that a slow drift has ever longer to show.
const WINDOWS_PER_RUN: u64 = 8;
/// The residual still falls if a window takes this share off it, which is far more than rounding
/// does to a steady one.
const LEAST_FALL_PER_WINDOW: f64 = 1e-6;
/// Impulses that come back although one sweep moves them by over this share of their size, which is
/// far above rounding, go round in a cycle.
const LEAST_INCREMENT_IN_CYCLE: f64 = 1e-12;

/// Compares a solve with what it was at the start of the window.
#[derive(Default)]
pub(super) struct StallWatch {
    window_start: Option<SolveSnapshot>,
}

struct SolveSnapshot {
    iteration: u64,
    residual: f64,
    impulses: Vec<f64>,
    hidden_state: Vec<f64>,
}

impl StallWatch {
    /// The stop of a solve in which nothing has moved by more than rounding for a whole window.
    pub fn check(
        &mut self,
        problem: &Problem,
        iterate: &JudgedIterate,
        hidden_state: impl FnOnce() -> Vec<f64>,
    ) -> Option<Stop> {
        let window = (iterate.iteration / WINDOWS_PER_RUN).max(SHORTEST_WINDOW);
        if let Some(start) = &self.window_start
            && iterate.iteration - start.iteration < window
        {
            return None;
        }
        let end = SolveSnapshot {
            iteration: iterate.iteration,
            residual: iterate.residual.value(),
            impulses: iterate.impulses.clone(),
            hidden_state: hidden_state(),
        };
        if let Some(start) = &self.window_start
            && has_stalled(problem, start, &end)
        {
            return Some(stalled_since(start.iteration, iterate));
        }
        self.window_start = Some(end);
        None
    }
}

fn has_stalled(problem: &Problem, start: &SolveSnapshot, end: &SolveSnapshot) -> bool {
    end.residual >= (1.0 - LEAST_FALL_PER_WINDOW) * start.residual
        && is_at_rest(&start.impulses, &end.impulses)
        && is_at_rest(&start.hidden_state, &end.hidden_state)
        && is_at_rest(
            &as_velocities(problem, &start.impulses),
            &as_velocities(problem, &end.impulses),
        )
}

fn is_at_rest(before: &[f64], after: &[f64]) -> bool {
    norm(&difference(after, before)) <= LARGEST_MOVE_AT_REST * norm(after)
}

/// mγ, which does not depend on the blocks' masses.
fn as_velocities(problem: &Problem, impulses: &[f64]) -> Vec<f64> {
    let mut velocities = impulses.to_vec();
    for part in problem.block_parts() {
        for value in &mut velocities[part.rows] {
            *value *= part.scale;
        }
    }
    velocities
}

fn stalled_since(iteration: u64, latest: &JudgedIterate) -> Stop {
    let is_cycling = latest.increment > LEAST_INCREMENT_IN_CYCLE * norm(&latest.impulses);
    let symptom = if is_cycling {
        "the iterates go round in a cycle"
    } else {
        "the impulses have not changed"
    };
    let reason = format!("{symptom} since iteration {iteration}");
    Stop::new(Status::Stalled, reason)
}
