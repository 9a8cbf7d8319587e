//! A block's three-row law together with its μ, on plain numbers.

use super::block_law::{BlockLaw, NaturalMap};
use crate::problems::real::sub;

/// The law of a block without friction sets. Its vectors are padded to three rows, and where a
/// function takes an impulse and a velocity, the impulse is scaled to a velocity.
#[derive(Clone, Copy)]
pub(crate) struct PaddedLaw<'a> {
    pub law: BlockLaw<'a>,
    pub mu: f64,
}

impl PaddedLaw<'_> {
    /// The law of `factor`·γ, for a positive factor.
    #[inline(always)]
    pub fn scaled(self, factor: f64) -> Self {
        Self {
            law: self.law.scaled(factor),
            mu: self.mu,
        }
    }

    /// Π_K(z).
    #[inline(always)]
    pub fn project(self, z: [f64; 3]) -> [f64; 3] {
        self.law.project(z, self.mu).point
    }

    /// û.
    #[inline(always)]
    pub fn modified(self, velocity: [f64; 3]) -> [f64; 3] {
        self.law.modified(velocity, self.mu)
    }

    /// The natural map F = x − Π_K(x − û).
    #[inline(always)]
    pub(super) fn natural_map(self, impulse: [f64; 3], velocity: [f64; 3]) -> NaturalMap<f64> {
        self.law.natural_map(impulse, velocity, self.mu)
    }

    /// G: Alart and Curnier's function for a contact under Coulomb's law, and otherwise F.
    #[inline(always)]
    pub(super) fn alart_curnier(self, impulse: [f64; 3], velocity: [f64; 3]) -> [f64; 3] {
        if self.law.is_coulomb() {
            self.split_map(impulse, velocity)
        } else {
            self.natural_map(impulse, velocity).error
        }
    }

    /// With the pressure p = max(0, x_n − u_n) and the projection Π on K's section of size μp,
    ///
    ///   G_n = min(x_n, u_n),   G_T = x_T − Π(x_T − u_T).
    ///
    /// Where the projection does nothing G_T is u_T itself, however large x is.
    #[inline(always)]
    fn split_map(self, x: [f64; 3], u: [f64; 3]) -> [f64; 3] {
        let trial = sub(x, u);
        let pressure = trial[0].max(0.0);
        let tangent = [trial[1], trial[2]];
        let nearest = self.law.project_on_section(tangent, self.mu * pressure);
        let normal_error = x[0].min(u[0]);
        if nearest == tangent {
            [normal_error, u[1], u[2]]
        } else {
            [normal_error, x[1] - nearest[0], x[2] - nearest[1]]
        }
    }
}
