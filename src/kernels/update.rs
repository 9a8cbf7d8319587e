//! The projected update of one block, shared by every sweep.

use crate::problems::friction::BlockLaw;
use crate::problems::real::{Real, add, scale, sub};

/// γ⁺ = λ Π_K(γ − ωηû) + (1 − λ)γ (Tasora & Anitescu 2011, Algorithms 1 and 2).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Relaxation {
    pub omega: f64,
    pub lambda: f64,
}

impl Relaxation {
    /// `eta` is the block's 1/m_i.
    #[inline(always)]
    pub fn update<R: Real>(
        self,
        law: BlockLaw<'_>,
        impulse: [R; 3],
        velocity: [R; 3],
        mu: R,
        eta: R,
    ) -> [R; 3] {
        let step = scale(eta * eta.constant(self.omega), law.modified(velocity, mu));
        let projected = law.project(sub(impulse, step), mu).point;
        if self.lambda == 1.0 {
            return projected;
        }
        add(
            scale(mu.constant(self.lambda), projected),
            scale(mu.constant(1.0 - self.lambda), impulse),
        )
    }
}
