//! The closed form for a block W = diag(a, b, b), as spheres have it (Renouf & Acary 2006, §4).

use super::contact::{Contact, LocalProblem};
use crate::problems::real::{max_abs, tangential_norm};

/// Entries may be off by this much of the mean diagonal. The sweeps absorb it, since each solve
/// starts from the true velocity.
const ROUNDING: f64 = 1e-9;

pub(super) fn applies(contact: &Contact) -> bool {
    let [[a, ab, ac], [ba, b, bc], [ca, cb, c]] = contact.matrix;
    let unequal = if contact.rows == 3 { b - c } else { 0.0 };
    contact.rows == 1
        || a > 0.0 && b > 0.0 && max_abs(&[ab, ac, ba, bc, ca, cb, unequal]) <= ROUNDING
}

#[inline]
pub(super) fn solve(local: &LocalProblem<'_>) -> [f64; 3] {
    let (Contact { matrix, mu, .. }, free) = (local.contact, local.free_velocity);
    let (a, b) = (matrix[0][0], matrix[1][1]);
    let sticking = [-free[0] / a, -free[1] / b, -free[2] / b];
    if !local.law.coulomb {
        // The relaxed solution is the projection in W's norm, which a stretch of the normal makes Euclidean.
        let stretch = (a / b).sqrt();
        let [normal, first, second] = local
            .law
            .project(
                [stretch * sticking[0], sticking[1], sticking[2]],
                mu / stretch,
            )
            .point;
        return [normal / stretch, first, second];
    }
    // The normal row stands alone, and friction is the nearest point of the section at that height.
    let normal = sticking[0].max(0.0);
    let [first, second] = match local.law.pyramid {
        Some(pyramid) => pyramid.project_on_section([sticking[1], sticking[2]], mu * normal),
        None => [sticking[1], sticking[2]]
            .map(|part| part * (mu * normal / tangential_norm(sticking)).min(1.0)),
    };
    [normal, first, second]
}
