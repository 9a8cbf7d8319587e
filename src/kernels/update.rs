//! The projected update of one block, shared by every sweep.

use crate::problems::BlockLaw;
use crate::problems::real::{Real, add, scale, sub};

/// The parameters of γ⁺ = λ Π_K(γ − ωηû) + (1 − λ)γ (Tasora & Anitescu 2011, Algorithms 1 and 2).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Relaxation {
    /// The step length ω > 0.
    pub omega: f64,
    /// The smoothing 0 < λ ≤ 1.
    pub lambda: f64,
}

impl Relaxation {
    /// γ⁺ of a block with the friction coefficient `mu` and with `eta` = 1/m_i.
    #[inline(always)]
    pub fn update<R: Real>(
        self,
        law: BlockLaw<'_>,
        impulse: [R; 3],
        velocity: [R; 3],
        mu: R,
        eta: R,
    ) -> [R; 3] {
        let step_length = eta * eta.constant(self.omega);
        let step = scale(step_length, law.modified(velocity, mu));
        let projected = law.project(sub(impulse, step), mu).point;
        if self.lambda == 1.0 {
            return projected;
        }
        let new_part = scale(mu.constant(self.lambda), projected);
        let old_part = scale(mu.constant(1.0 - self.lambda), impulse);
        add(new_part, old_part)
    }
}
