//! The closed form for a block W = diag(a, b, b), as spheres have it (Renouf & Acary 2006, §4).
//!
//! The rows of such a W are not coupled, so the solution is a projection of the sticking impulse
//! −W⁻¹q.

use super::local_problem::{LocalBlock, LocalProblem};
use crate::problems::BlockKind;
use crate::problems::real::tangential_norm;
use crate::problems::slices::max_abs;

/// Entries may be off by this much of the mean diagonal. The sweeps absorb it, since each solve
/// starts from the true velocity.
const LARGEST_DEVIATION: f64 = 1e-9;

/// Whether `local=sphere` can take this block. Single rows need no closed form, and so pass.
pub(super) fn applies(block: &LocalBlock) -> bool {
    let [[a, ab, ac], [ba, b, bc], [ca, cb, c]] = block.matrix;
    let tangent_difference = match block.kind {
        BlockKind::Contact => b - c,
        BlockKind::PlanarContact => 0.0,
        BlockKind::Unilateral | BlockKind::Bilateral | BlockKind::Bounded => return true,
        BlockKind::SetContact { .. } => return false,
    };
    let deviation = max_abs(&[ab, ac, ba, bc, ca, cb, tangent_difference]);
    a > 0.0 && b > 0.0 && deviation <= LARGEST_DEVIATION
}

/// The solution of a contact to which the closed form [`applies`].
#[inline]
pub(super) fn solve(local: &LocalProblem<'_>) -> [f64; 3] {
    let a = local.block.matrix[0][0];
    let b = local.block.matrix[1][1];
    let free = local.free_velocity;
    let sticking = [-free[0] / a, -free[1] / b, -free[2] / b];
    if local.law.is_coulomb() {
        coulomb_solution(local, sticking)
    } else {
        relaxed_solution(local, sticking, (a / b).sqrt())
    }
}

/// The normal row stands alone, and friction is the nearest point of K's section at that height.
#[inline(always)]
fn coulomb_solution(local: &LocalProblem<'_>, sticking: [f64; 3]) -> [f64; 3] {
    let normal = sticking[0].max(0.0);
    let radius = local.block.mu * normal;
    if let Some(pyramid) = local.law.pyramid() {
        let [first, second] = pyramid.project_on_section([sticking[1], sticking[2]], radius);
        return [normal, first, second];
    }
    let shrink = (radius / tangential_norm(sticking)).min(1.0);
    [normal, sticking[1] * shrink, sticking[2] * shrink]
}

/// The projection on K in W's norm, which stretching the normal by √(a/b) makes Euclidean.
#[inline(always)]
fn relaxed_solution(local: &LocalProblem<'_>, sticking: [f64; 3], stretch: f64) -> [f64; 3] {
    let stretched = [stretch * sticking[0], sticking[1], sticking[2]];
    let stretched_mu = local.block.mu / stretch;
    let [normal, first, second] = local.law.project(stretched, stretched_mu).point;
    [normal / stretch, first, second]
}
