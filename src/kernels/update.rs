//! The projected update of one block, shared by every sweep.

use crate::problems::bounds::clamp;
use crate::problems::real::{Real, add, scale, sub};
use crate::problems::{BlockLaw, BlockVector, SetConstraint};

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
        self.smoothed(projected, impulse)
    }

    /// [`Self::update`] of bounded rows, with each lane's own bounds.
    #[inline(always)]
    pub fn update_bounded<R: Real>(
        self,
        impulse: [R; 3],
        velocity: [R; 3],
        [lower, upper]: [R; 2],
        eta: R,
    ) -> [R; 3] {
        let step_length = eta * eta.constant(self.omega);
        let mut projected = impulse;
        projected[0] = clamp(impulse[0] - step_length * velocity[0], lower, upper);
        self.smoothed(projected, impulse)
    }

    /// [`Self::update`] of a contact with friction sets, taken in its balanced coordinates.
    pub fn update_sets(
        self,
        constraint: SetConstraint<'_>,
        impulse: &[f64],
        velocity: &[f64],
        eta: f64,
    ) -> BlockVector {
        let balanced = &constraint.contact.balanced;
        let step = balanced.times(velocity, eta * self.omega);
        let start = balanced.impulse(impulse, 1.0);
        let projected = constraint.balanced().projected_step(&start, &step).point;
        let mut updated = balanced.times(&projected, self.lambda);
        for (new, old) in updated.iter_mut().zip(impulse) {
            *new += (1.0 - self.lambda) * old;
        }
        updated
    }

    /// λ·`projected` + (1 − λ)γ.
    #[inline(always)]
    fn smoothed<R: Real>(self, projected: [R; 3], impulse: [R; 3]) -> [R; 3] {
        if self.lambda == 1.0 {
            return projected;
        }
        let new_part = scale(impulse[0].constant(self.lambda), projected);
        let old_part = scale(impulse[0].constant(1.0 - self.lambda), impulse);
        add(new_part, old_part)
    }
}
