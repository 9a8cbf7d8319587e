//! The sliding solutions of one contact on the round cone, by a search over the slip angle. It needs
//! no starting point, so it serves where Newton's method fails.

use std::f64::consts::TAU;

use super::contact::{LocalProblem, times};
use crate::problems::real::{add, dot, scale};

/// The misalignment is a trigonometric polynomial of degree 3 at most, so this grid separates its
/// roots unless two nearly coincide.
const GRID: u32 = 96;

/// The impulse γ_n(1, μd) that closes the contact, and how far its u_T is from parallel to d.
///
/// Closing means u_n = 0 under Coulomb's law and γ ⊥ u under the relaxed one.
fn along(local: &LocalProblem<'_>, [cos, sin]: [f64; 2]) -> ([f64; 3], f64) {
    let edge = [1.0, local.contact.mu * cos, local.contact.mu * sin];
    let closing = if local.law.coulomb {
        [1.0, 0.0, 0.0]
    } else {
        edge
    };
    let response = times(&local.contact.matrix, edge);
    let (load, stiffness) = (-dot(closing, local.free_velocity), dot(closing, response));
    // u times `stiffness`, which has no pole.
    let velocity = add(scale(load, response), scale(stiffness, local.free_velocity));
    (
        scale(load / stiffness, edge),
        cos * velocity[2] - sin * velocity[1],
    )
}

/// Every impulse on the cone's surface whose slip is parallel to it. The caller judges them.
pub(super) fn candidates(local: &LocalProblem<'_>) -> Vec<[f64; 3]> {
    if local.contact.rows == 2 {
        return vec![along(local, [1.0, 0.0]).0, along(local, [-1.0, 0.0]).0];
    }
    let at = |angle: f64| along(local, [angle.cos(), angle.sin()]);
    let grid: Vec<(f64, bool)> = (0..=GRID)
        .map(|step| TAU * (f64::from(step) + 0.5) / f64::from(GRID))
        .map(|angle| (angle, at(angle).1 > 0.0))
        .collect();
    let root = |&[(mut low, sign), (mut high, _)]: &[(f64, bool); 2]| -> [f64; 3] {
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = low.midpoint(high);
            *(if (at(middle).1 > 0.0) == sign {
                &mut low
            } else {
                &mut high
            }) = middle;
        }
        at(low).0
    };
    let brackets = grid.array_windows().filter(|[low, high]| low.1 != high.1);
    // Without friction every angle is a root, and there may be no change of sign.
    brackets.map(root).chain([at(0.0).0]).collect()
}
