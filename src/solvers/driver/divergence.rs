//! Decides whether a finite residual is large enough to call a run diverged.

use crate::problems::slices::norm;
use crate::problems::{Judge, Problem};

/// A diverged run's residual is over this many times max(1, the guess's residual).
const LEAST_GROWTH: f64 = 1e12;
/// Its error ‖F‖ is also over this many times [`largest_speed`]. The residual's divisor leaves out
/// open gaps, and a method that converges can pass through errors as large as the widest of them.
const LEAST_ERROR_OVER_SPEED: f64 = 1e6;

pub(in crate::solvers) fn has_diverged(
    problem: &Problem,
    judge: &Judge<'_>,
    initial_residual: f64,
    residual: f64,
) -> bool {
    if residual <= LEAST_GROWTH * initial_residual.max(1.0) {
        return false;
    }
    let Some(divisor) = judge.fixed_divisor() else {
        return true;
    };
    residual > LEAST_ERROR_OVER_SPEED * (largest_speed(problem) / divisor)
}

/// max √m_i·‖r/√m‖: the speed that the lightest block would have, in its own units, with the
/// energy of all of r.
fn largest_speed(problem: &Problem) -> f64 {
    let mut root_energies = Vec::new();
    let mut largest_scale = 0.0_f64;
    for part in problem.block_parts() {
        let speed = norm(&problem.free_velocities()[part.rows]);
        root_energies.push(speed / part.scale.sqrt());
        largest_scale = largest_scale.max(part.scale);
    }
    largest_scale.sqrt() * norm(&root_energies)
}
