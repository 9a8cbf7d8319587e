//! One block's law on the block's own rows.

use super::block_law::BlockLaw;
use super::cone;
use crate::problems::real::sub;
use crate::problems::{BlockVector, Law};

/// A block's law with its numbers. Where a function takes an impulse and a velocity, the impulse
/// x = m_iγ is scaled to a velocity.
#[derive(Clone, Copy)]
pub(crate) struct Constraint<'a> {
    law: BlockLaw<'a>,
    mu: f64,
}

/// What a contact does, as Π_K(x − û) shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ContactState {
    /// The projection is zero.
    Open,
    /// x − û lies in K and is not zero.
    Sticking,
    /// The projection lies on the boundary of K.
    Sliding,
}

impl<'a> Constraint<'a> {
    #[inline(always)]
    pub(super) fn new(law: BlockLaw<'a>, mu: f64) -> Self {
        Self { law, mu }
    }

    /// Π_K(z).
    #[inline(always)]
    pub fn project(self, z: BlockVector) -> BlockVector {
        z.with_padded(self.law.project(z.padded(), self.mu).point)
    }

    /// ‖u_T‖ on the cone, and max_j(−d_j·u_T) on a pyramid.
    pub fn slip_speed(self, velocity: BlockVector) -> f64 {
        self.law.slip_speed(velocity.padded())
    }

    /// The natural map F = x − Π_K(x − û).
    #[inline(always)]
    pub fn natural_map(self, impulse: BlockVector, velocity: BlockVector) -> BlockVector {
        let map = self
            .law
            .natural_map(impulse.padded(), velocity.padded(), self.mu);
        impulse.with_padded(map.error)
    }

    /// G: Alart and Curnier's function for a contact under Coulomb's law, and otherwise F.
    #[inline(always)]
    pub fn alart_curnier(self, impulse: BlockVector, velocity: BlockVector) -> BlockVector {
        match self.law {
            BlockLaw::Cone(Law::Coulomb) | BlockLaw::Wedge(Law::Coulomb) => {
                self.split_map(impulse, velocity, cone::project_on_section)
            }
            BlockLaw::Pyramid(Law::Coulomb, pyramid) => {
                let on_polygon = |tangent, size| pyramid.project_on_section(tangent, size);
                self.split_map(impulse, velocity, on_polygon)
            }
            BlockLaw::Cone(Law::Relaxed)
            | BlockLaw::Wedge(Law::Relaxed)
            | BlockLaw::Pyramid(Law::Relaxed, _)
            | BlockLaw::Unilateral
            | BlockLaw::Bilateral => self.natural_map(impulse, velocity),
        }
    }

    /// With the pressure p = max(0, x_n − u_n) and the projection Π on K's section of size μp,
    ///
    ///   G_n = min(x_n, u_n),   G_T = x_T − Π(x_T − u_T).
    ///
    /// Where the projection does nothing G_T is u_T itself, however large x is.
    #[inline(always)]
    fn split_map(
        self,
        impulse: BlockVector,
        velocity: BlockVector,
        project_on_section: impl Fn([f64; 2], f64) -> [f64; 2],
    ) -> BlockVector {
        let x = impulse.padded();
        let u = velocity.padded();
        let trial = sub(x, u);
        let pressure = trial[0].max(0.0);
        let tangent = [trial[1], trial[2]];
        let nearest = project_on_section(tangent, self.mu * pressure);
        let normal_error = x[0].min(u[0]);
        let error = if nearest == tangent {
            [normal_error, u[1], u[2]]
        } else {
            [normal_error, x[1] - nearest[0], x[2] - nearest[1]]
        };
        impulse.with_padded(error)
    }

    /// `None` unless the block is a contact.
    pub fn state(self, impulse: BlockVector, velocity: BlockVector) -> Option<ContactState> {
        let map = match self.law {
            BlockLaw::Cone(_) | BlockLaw::Pyramid(..) | BlockLaw::Wedge(_) => {
                self.law
                    .natural_map(impulse.padded(), velocity.padded(), self.mu)
            }
            BlockLaw::Unilateral | BlockLaw::Bilateral => return None,
        };
        let is_pressed = map.nearest.point[0] > 0.0;
        if !is_pressed {
            Some(ContactState::Open)
        } else if map.nearest.inside {
            Some(ContactState::Sticking)
        } else {
            Some(ContactState::Sliding)
        }
    }
}
