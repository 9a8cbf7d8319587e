//! A friction model made ready for computing.

use super::block_law::BlockLaw;
use super::constraint::{Constraint, SetConstraint};
use super::padded_law::PaddedLaw;
use super::pyramid::Pyramid;
use super::set_law::SetLaw;
use crate::problems::{Block, BlockPart, FrictionModel, FrictionSets, Law};

/// The law of every kind of block under one friction model.
#[derive(Clone, Debug)]
pub(crate) struct Laws {
    law: Law,
    /// `None` for the round cone.
    pyramid: Option<Pyramid>,
}

impl Laws {
    pub fn new(model: FrictionModel) -> Self {
        let shape = model.pyramid_shape();
        Self {
            law: model.law(),
            pyramid: shape.map(|shape| Pyramid::new(shape.facets, shape.fit)),
        }
    }

    /// The law of a 3D contact, whatever its μ.
    #[inline(always)]
    pub fn of_contact(&self) -> BlockLaw<'_> {
        match &self.pyramid {
            None => BlockLaw::Cone(self.law),
            Some(pyramid) => BlockLaw::Pyramid(self.law, pyramid),
        }
    }

    /// The law of a 2D contact, whatever its μ.
    #[inline(always)]
    pub fn of_planar_contact(&self) -> BlockLaw<'_> {
        BlockLaw::Wedge(self.law)
    }

    /// The law of a contact with these friction sets.
    pub fn of_sets<'a>(&'a self, sets: &'a FrictionSets) -> SetLaw<'a> {
        SetLaw::new(self.law, self.pyramid.as_ref(), sets)
    }

    /// The law of a [plain](Block::is_plain) block.
    #[cfg(test)]
    pub fn of_plain(&self, block: Block) -> PaddedLaw<'_> {
        let law = match block {
            Block::Contact(_) => self.of_contact(),
            Block::PlanarContact(_) => self.of_planar_contact(),
            Block::Unilateral => BlockLaw::Unilateral,
            Block::Bilateral => BlockLaw::Bilateral,
            Block::Bounded | Block::SetContact { .. } => panic!("{block:?} is not plain"),
        };
        let mu = block.friction();
        PaddedLaw { law, mu }
    }

    /// The law of this block, with its numbers.
    #[inline(always)]
    pub fn constraint<'a>(&'a self, part: &BlockPart<'a>) -> Constraint<'a> {
        let padded = |law, mu| Constraint::Padded(PaddedLaw { law, mu });
        match part.block {
            Block::Contact(mu) => padded(self.of_contact(), mu),
            Block::PlanarContact(mu) => padded(self.of_planar_contact(), mu),
            Block::Unilateral => padded(BlockLaw::Unilateral, 0.0),
            Block::Bilateral => padded(BlockLaw::Bilateral, 0.0),
            Block::Bounded => padded(BlockLaw::Bounded(part.bounds()), 0.0),
            Block::SetContact { .. } => Constraint::Sets(SetConstraint {
                contact: part.set_contact(),
                law: self.law,
                pyramid: self.pyramid.as_ref(),
            }),
        }
    }
}
