//! The exact solution of a block whose N_ii is diag(a, b, b), as spheres have it (Renouf & Acary
//! 2006, §4).
//!
//! The rows of such a block are not coupled, so the solution is a projection of the *sticking
//! impulse* γ − N_ii⁻¹u.

use super::matrix3x3::Matrix3x3;
use crate::problems::real::Real;
use crate::problems::slices::max_abs;
use crate::problems::{BlockKind, BlockLaw};

/// Entries may be off by this much of the mean diagonal. The sweeps absorb it, since each solve
/// starts from the true velocity.
const LARGEST_DEVIATION: f64 = 1e-9;

/// Whether a block with this N_ii, padded to three rows, has the closed form.
pub(crate) fn applies(kind: BlockKind, matrix: &Matrix3x3) -> bool {
    let [[a, ab, ac], [ba, b, bc], [ca, cb, c]] = *matrix;
    let (trace, tangent_difference) = match kind {
        BlockKind::Contact => (a + b + c, b - c),
        BlockKind::PlanarContact => (a + b, 0.0),
        BlockKind::Unilateral | BlockKind::Bilateral | BlockKind::Bounded => return a > 0.0,
        BlockKind::SetContact { .. } => return false,
    };
    let deviation = max_abs(&[ab, ac, ba, bc, ca, cb, tangent_difference]);
    a > 0.0 && b > 0.0 && deviation <= LARGEST_DEVIATION * trace / kind.rows() as f64
}

/// The solution for this sticking impulse. `inverse_diagonal` starts with 1/a and 1/b.
#[inline(always)]
pub(crate) fn solution<R: Real>(
    law: BlockLaw<'_>,
    sticking: [R; 3],
    mu: R,
    inverse_diagonal: [R; 3],
) -> [R; 3] {
    match law {
        BlockLaw::Unilateral => [sticking[0].positive_part(), sticking[1], sticking[2]],
        BlockLaw::Bilateral | BlockLaw::Bounded(_) => law.project(sticking, mu).point,
        BlockLaw::Cone(_) | BlockLaw::Pyramid(..) | BlockLaw::Wedge(_) if law.is_coulomb() => {
            // The normal row stands alone, and friction is the nearest point of K's section at
            // that height.
            let normal = sticking[0].positive_part();
            let tangent = law.project_on_section([sticking[1], sticking[2]], mu * normal);
            [normal, tangent[0], tangent[1]]
        }
        BlockLaw::Cone(_) | BlockLaw::Pyramid(..) | BlockLaw::Wedge(_) => {
            // The projection on K in N_ii's norm, which stretching the friction by √(b/a) makes
            // Euclidean.
            let stretch = (inverse_diagonal[0] / inverse_diagonal[1]).sqrt();
            let shrink = mu.constant(1.0) / stretch;
            let stretched = [sticking[0], stretch * sticking[1], stretch * sticking[2]];
            let nearest = law.project(stretched, stretch * mu).point;
            [nearest[0], shrink * nearest[1], shrink * nearest[2]]
        }
    }
}
