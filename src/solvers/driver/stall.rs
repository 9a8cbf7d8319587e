//! Detects sweeps that have come to rest.
//!
//! No one sign is proof. Under a large mass ratio the residual stands still for thousands of sweeps while
//! the impulses grow. ADMM's impulses can stay at zero while its multipliers travel. And a light body's
//! impulses can converge within the rounding of a heavy one's.

use super::Iterate;
use crate::problems::Problem;
use crate::problems::real::{difference, norm};
use crate::solvers::Solve;

/// A vector is at rest if it has moved by no more than this share of its size: a few roundings in each sum.
const AT_REST: f64 = 64.0 * f64::EPSILON;
/// A window is this many sweeps at least, and otherwise an eighth of the run.
const SHORTEST_WINDOW: u64 = 16;
/// The residual still falls if a window takes this share off it, far more than rounding does to a steady one.
const LEAST_FALL: f64 = 1e-6;

/// A solve at the start of a window.
struct Snapshot {
    iteration: u64,
    residual: f64,
    impulses: Vec<f64>,
    hidden_state: Vec<f64>,
}

#[derive(Default)]
pub(super) struct StallWatch {
    window_start: Option<Snapshot>,
}

fn is_at_rest(before: &[f64], now: &[f64]) -> bool {
    norm(&difference(now, before)) <= AT_REST * norm(now)
}

/// mγ, which does not depend on the blocks' masses.
fn as_velocities(problem: &Problem, impulses: &[f64]) -> Vec<f64> {
    let mut velocities = impulses.to_vec();
    for (block, scale) in problem.block_scales().iter().enumerate() {
        for value in &mut velocities[problem.block_rows(block)] {
            *value *= scale;
        }
    }
    velocities
}

impl StallWatch {
    /// The iteration since which nothing has moved by more than rounding, if that is a whole window ago.
    pub fn stalled_since(
        &mut self,
        problem: &Problem,
        iterate: &Iterate,
        solve: &dyn Solve,
    ) -> Option<u64> {
        let window = (iterate.iteration / 8).max(SHORTEST_WINDOW);
        if self
            .window_start
            .as_ref()
            .is_some_and(|start| iterate.iteration - start.iteration < window)
        {
            return None;
        }
        let now = Snapshot {
            iteration: iterate.iteration,
            residual: iterate.residual.value(),
            impulses: iterate.impulses.clone(),
            hidden_state: solve.hidden_state(),
        };
        if let Some(start) = &self.window_start
            && now.residual >= (1.0 - LEAST_FALL) * start.residual
            && is_at_rest(&start.impulses, &now.impulses)
            && is_at_rest(&start.hidden_state, &now.hidden_state)
            && is_at_rest(
                &as_velocities(problem, &start.impulses),
                &as_velocities(problem, &now.impulses),
            )
        {
            return Some(start.iteration);
        }
        self.window_start = Some(now);
        None
    }
}
