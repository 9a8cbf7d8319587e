//! The round friction cone K = {γ : ‖γ_T‖ ≤ μγ_n}.

use crate::problems::real::{Real, pick3, tangential_norm};

/// The nearest point of a friction set.
#[derive(Clone, Copy)]
pub(crate) struct Projection<R: Real> {
    pub point: [R; 3],
    /// The argument lay in the set, and `point` has its bits.
    pub inside: R::Mask,
}

/// Π_K(z) (Tasora & Anitescu 2011, §4.3). Outside K it is
///
///   γ_n = max(0, (z_n + μ‖z_T‖)/(1 + μ²)),   γ_T = μγ_n z_T/‖z_T‖.
///
/// Inside also needs z_n ≥ 0: with μ = 0, ‖z_T‖ ≤ μz_n alone would accept a pulling impulse.
#[inline(always)]
pub(super) fn project<R: Real>(z: [R; 3], mu: R) -> Projection<R> {
    let zero = mu.constant(0.0);
    let one = mu.constant(1.0);
    let slip = tangential_norm(z);
    let inside = R::both(slip.at_most(mu * z[0]), zero.at_most(z[0]));
    if R::shortcut(inside) {
        return Projection { point: z, inside };
    }
    // Both quotients are independent of `normal`, so they overlap with it in the pipeline.
    let normal = ((z[0] + mu * slip) * (one / (one + mu * mu))).positive_part();
    let nonzero_slip = R::pick(zero.below(slip), slip, one);
    let shrink = normal * (mu / nonzero_slip);
    Projection {
        point: pick3(inside, z, [normal, shrink * z[1], shrink * z[2]]),
        inside,
    }
}

/// The nearest point of the disc with this radius.
#[inline(always)]
pub(super) fn project_on_section<R: Real>(tangent: [R; 2], radius: R) -> [R; 2] {
    let length = (tangent[0] * tangent[0] + tangent[1] * tangent[1]).sqrt();
    let inside = length.at_most(radius);
    if R::shortcut(inside) {
        return tangent;
    }
    let shrink = R::pick(inside, radius.constant(1.0), radius / length);
    [shrink * tangent[0], shrink * tangent[1]]
}
