//! A friction model made ready for computing: K ∋ γ ⊥ û ∈ K* for each kind of block.

use super::cone::{self, Projection};
use super::pyramid::Pyramid;
use super::real::{Real, pick3, sub, tangential_norm};
use super::{Block, FrictionModel, Law};

#[derive(Clone, Debug)]
pub(crate) struct Friction {
    coulomb: bool,
    pyramid: Option<Pyramid>,
}

impl Friction {
    pub fn new(model: FrictionModel) -> Self {
        let pyramid = model
            .facets()
            .zip(model.fit())
            .map(|(facets, fit)| Pyramid::new(facets, fit));
        Self {
            coulomb: model.law() == Law::Coulomb,
            pyramid,
        }
    }

    #[inline(always)]
    pub fn law_of(&self, block: Block) -> BlockLaw<'_> {
        BlockLaw {
            coulomb: self.coulomb && block.rows() > 1,
            bilateral: block == Block::Bilateral,
            pyramid: if block.rows() == 3 {
                self.pyramid.as_ref()
            } else {
                None
            },
        }
    }
}

/// The law of one kind of block, on vectors padded to three rows.
#[derive(Clone, Copy)]
pub(crate) struct BlockLaw<'a> {
    pub coulomb: bool,
    pub bilateral: bool,
    pub pyramid: Option<&'a Pyramid>,
}

impl BlockLaw<'_> {
    /// Π_K(z).
    #[inline(always)]
    pub fn project<R: Real>(self, z: [R; 3], mu: R) -> Projection<R> {
        if self.bilateral {
            return Projection {
                point: z,
                inside: mu.at_most(mu),
            };
        }
        match self.pyramid {
            None => cone::project(z, mu),
            Some(pyramid) => pyramid.project(z, mu),
        }
    }

    /// The slip speed as the shape sees it: ‖u_T‖, or max_j(−d_j·u_T).
    #[inline(always)]
    pub fn slip_speed<R: Real>(self, velocity: [R; 3]) -> R {
        match self.pyramid {
            None => tangential_norm(velocity),
            Some(pyramid) => pyramid.support([-velocity[1], -velocity[2]]),
        }
    }

    /// û.
    #[inline(always)]
    pub fn modified<R: Real>(self, velocity: [R; 3], mu: R) -> [R; 3] {
        if self.coulomb {
            [
                velocity[0] + mu * self.slip_speed(velocity),
                velocity[1],
                velocity[2],
            ]
        } else {
            velocity
        }
    }

    /// The natural map F = x − Π_K(x − û) for an impulse x scaled to a velocity, and the
    /// projection in it. Inside K, F is û itself, however large x is.
    #[inline(always)]
    pub fn natural_map<R: Real>(
        self,
        impulse: [R; 3],
        velocity: [R; 3],
        mu: R,
    ) -> ([R; 3], Projection<R>) {
        let modified = self.modified(velocity, mu);
        let nearest = self.project(sub(impulse, modified), mu);
        (
            pick3(nearest.inside, modified, sub(impulse, nearest.point)),
            nearest,
        )
    }
}
