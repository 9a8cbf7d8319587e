//! Earlier names of the laws.

use super::law::cone::Projection;
use super::pyramid::Pyramid;
use super::real::Real;
use super::{Block, Laws};

#[deprecated(note = "use problems::Laws")]
pub(crate) type Friction = Laws;

#[deprecated(note = "use the enum problems::BlockLaw")]
pub(crate) type BlockLaw<'a> = FlaggedLaw<'a>;

impl Laws {
    #[deprecated(note = "use Laws::of")]
    #[inline(always)]
    pub fn law_of(&self, block: Block) -> FlaggedLaw<'_> {
        let law = self.of(block);
        FlaggedLaw {
            coulomb: law.is_coulomb(),
            bilateral: block.is_bilateral(),
            pyramid: law.pyramid(),
            law,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct FlaggedLaw<'a> {
    pub coulomb: bool,
    pub bilateral: bool,
    pub pyramid: Option<&'a Pyramid>,
    law: super::BlockLaw<'a>,
}

impl FlaggedLaw<'_> {
    #[inline(always)]
    pub fn project<R: Real>(self, z: [R; 3], mu: R) -> Projection<R> {
        self.law.project(z, mu)
    }

    #[inline(always)]
    pub fn slip_speed<R: Real>(self, velocity: [R; 3]) -> R {
        self.law.slip_speed(velocity)
    }

    #[inline(always)]
    pub fn modified<R: Real>(self, velocity: [R; 3], mu: R) -> [R; 3] {
        self.law.modified(velocity, mu)
    }

    #[inline(always)]
    pub fn natural_map<R: Real>(self, x: [R; 3], u: [R; 3], mu: R) -> ([R; 3], Projection<R>) {
        let map = self.law.natural_map(x, u, mu);
        (map.error, map.nearest)
    }
}
