//! The rotation of a body on which no torque acts.
//!
//! In body axes, Euler's equations I ω̇ + ω × Iω = 0 are taken at the midpoint ω̄ = (ω + ω⁺)/2, and
//! the body turns by the Cayley transform of the same ω̄ (Simo & Wong 1991):
//!
//! ```text
//! I(ω⁺ − ω) + τ ω̄ × Iω̄ = 0        R⁺ = R cay(τω̄)
//! ```
//!
//! This keeps the energy and the angular momentum in world axes to rounding, for any τ. The Cayley
//! transform turns by 2 atan(τ|ω|/2), so τ = 2 tan(h|ω|/2)/|ω| makes a steady spin exact too.

use nalgebra::{Matrix3, Quaternion};

use super::{Rotation, Vector};

/// A longer turn is split into substeps, in radians. The phase of a tumble is then right to 0.1%.
const LARGEST_ANGLE: f64 = 0.1;

/// Bounds the time that a body takes which has been given an absurd spin.
const MOST_SUBSTEPS: f64 = 1e4;

/// Newton's first guess is off by about [`LARGEST_ANGLE`], and each step squares that.
const MOST_NEWTON_STEPS: usize = 6;

/// Advances a body's orientation, and its spin in world axes. Its inertia is in body axes.
pub(super) fn turn_freely(
    rotation: &mut Rotation,
    world_spin: &mut Vector,
    inertia: &Matrix3<f64>,
    seconds: f64,
) {
    let angle = seconds * world_spin.norm();
    if angle == 0.0 {
        return;
    }
    let substeps = (angle / LARGEST_ANGLE).ceil().min(MOST_SUBSTEPS);

    let mut spin = rotation.inverse_transform_vector(world_spin);
    for _ in 0..substeps as usize {
        let rate = spin.norm();
        let half_tau = (0.5 * rate * seconds / substeps).min(LARGEST_ANGLE).tan() / rate;
        let middle = midpoint_spin(inertia, spin, half_tau);
        *rotation *= Rotation::new_normalize(Quaternion::from_parts(1.0, middle * half_tau));
        spin = 2.0 * middle - spin;
    }
    rotation.renormalize();
    *world_spin = *rotation * spin;
}

/// Solves I(ω̄ − ω) + (τ/2) ω̄ × Iω̄ = 0 by Newton's method.
fn midpoint_spin(inertia: &Matrix3<f64>, start: Vector, half_tau: f64) -> Vector {
    let mut middle = start;
    for _ in 0..MOST_NEWTON_STEPS {
        let momentum = inertia * middle;
        let residual = inertia * (middle - start) + middle.cross(&momentum) * half_tau;
        let gyroscopic_slope = middle.cross_matrix() * inertia - momentum.cross_matrix();
        let jacobian = inertia + gyroscopic_slope * half_tau;
        let change = jacobian.try_inverse().unwrap_or_default() * residual;
        middle -= change;
        if change.norm() <= f64::EPSILON * middle.norm() {
            break;
        }
    }
    middle
}
