//! The sliding solutions of one contact on the round cone, by a search over the slip angle.
//!
//! A sliding impulse lies on the cone's surface: γ = γ_n(1, μd) for a unit vector d. Given d, γ_n
//! follows from closing the contact, and what remains is to find a d that is parallel to u_T. The
//! search needs no starting point, so it serves where Newton's method fails.

use std::f64::consts::TAU;

use super::local_problem::LocalProblem;
use crate::kernels::matrix3x3::times;
use crate::problems::real::{add, dot, scale};

/// The intervals into which the circle is cut. The misalignment is a trigonometric polynomial of
/// degree 3 at most, so these separate its roots unless two nearly coincide.
const INTERVALS: u32 = 96;

/// Every impulse on the cone's surface whose slip is parallel to it. The caller judges them.
pub(super) fn candidates_on_cone(local: &LocalProblem<'_>) -> Vec<[f64; 3]> {
    // The grid is shifted by half an interval, so none of its directions lies on a tangent axis.
    let grid_angle = |step: u32| TAU * (f64::from(step) + 0.5) / f64::from(INTERVALS);
    let mut candidates = Vec::new();
    let mut low = SlidingTrial::at_angle(local, grid_angle(0));
    for step in 1..=INTERVALS {
        let high = SlidingTrial::at_angle(local, grid_angle(step));
        if low.is_misaligned_leftwards() != high.is_misaligned_leftwards() {
            candidates.push(bisect(local, grid_angle(step - 1), grid_angle(step)));
        }
        low = high;
    }
    // Without friction every angle is a root, and there may be no change of sign.
    candidates.push(SlidingTrial::at_angle(local, 0.0).impulse);
    candidates
}

/// The same in the plane, where there are only two directions.
pub(super) fn candidates_on_wedge(local: &LocalProblem<'_>) -> [[f64; 3]; 2] {
    [
        SlidingTrial::along(local, 1.0, 0.0).impulse,
        SlidingTrial::along(local, -1.0, 0.0).impulse,
    ]
}

/// The impulse at a root of the misalignment, which changes its sign between the two angles.
fn bisect(local: &LocalProblem<'_>, mut low: f64, mut high: f64) -> [f64; 3] {
    let sign_at = |angle: f64| SlidingTrial::at_angle(local, angle).is_misaligned_leftwards();
    let low_sign = sign_at(low);
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = low.midpoint(high);
        if sign_at(middle) == low_sign {
            low = middle;
        } else {
            high = middle;
        }
    }
    SlidingTrial::at_angle(local, low).impulse
}

/// What follows from one direction d of friction.
struct SlidingTrial {
    /// The γ_n(1, μd) that closes the contact: u_n = 0 under Coulomb's law, and γ ⊥ u under the
    /// relaxed one.
    impulse: [f64; 3],
    /// d × u_T, up to a factor that removes its poles.
    misalignment: f64,
}

impl SlidingTrial {
    fn at_angle(local: &LocalProblem<'_>, angle: f64) -> Self {
        Self::along(local, angle.cos(), angle.sin())
    }

    /// For d = (cos, sin).
    fn along(local: &LocalProblem<'_>, cos: f64, sin: f64) -> Self {
        let edge = [1.0, local.block.mu * cos, local.block.mu * sin];
        let closing = if local.law.is_coulomb() {
            [1.0, 0.0, 0.0]
        } else {
            edge
        };
        let response = times(&local.block.matrix, edge);
        // closing·u = γ_n·mobility − load = 0.
        let load = -dot(closing, local.free_velocity);
        let mobility = dot(closing, response);
        // u times the mobility, which has no pole.
        let velocity = add(scale(load, response), scale(mobility, local.free_velocity));
        Self {
            impulse: scale(load / mobility, edge),
            misalignment: cos * velocity[2] - sin * velocity[1],
        }
    }

    fn is_misaligned_leftwards(&self) -> bool {
        self.misalignment > 0.0
    }
}
