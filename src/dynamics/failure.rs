//! Which answers of a solver must not be applied to the bodies.

use crate::problems::Problem;
use crate::problems::slices::inner;
use crate::solvers::{Contender, Outcome};

/// A step has blown up if its residual is above this, and its impulses carry as many times the
/// energy of its load. Neither alone is a sign: a tiny load gives the first, and a tall pile the
/// second. The value is empirical.
const BLOW_UP_FACTOR: f64 = 1e3;

/// A method whose unfinished iterates mean nothing, such as pivoting, has finished if its residual
/// is at most this or the tolerance. The value is empirical.
const FINISHED_RESIDUAL: f64 = 1e-4;

/// Why an answer must not be applied. One that is merely unfinished is applied, if it approximates.
pub(super) fn reason_to_reject(
    problem: &Problem,
    outcome: &Outcome,
    contender: &Contender,
) -> Option<String> {
    let run = &outcome.run;
    let residual = run.assessment.residual;

    let is_unfinished = residual > run.tolerance.max(FINISHED_RESIDUAL);
    let is_meaningless = is_unfinished && !contender.approximates();
    if run.status.declined() || run.status.broke_down() || is_meaningless {
        let reason = run.reason.as_deref().unwrap_or_default();
        return Some(format!("the solver ended as {}: {reason}", run.status));
    }

    if residual <= BLOW_UP_FACTOR || !has_excessive_energy(problem, &outcome.impulses) {
        return None;
    }
    Some(format!(
        "the solver diverged: its residual is {residual:.1e}"
    ))
}

/// γᵀNγ is twice the kinetic energy of the change in velocity, and Σ r²/m_i is the load's.
fn has_excessive_energy(problem: &Problem, impulses: &[f64]) -> bool {
    let energy = inner(impulses, &problem.response(impulses));
    let mut load_energy = 0.0;
    for (free, scale) in problem.free_velocities().iter().zip(problem.row_scales()) {
        load_energy += free * free / scale;
    }
    energy > BLOW_UP_FACTOR * load_energy || !energy.is_finite()
}
