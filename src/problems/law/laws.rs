//! A friction model made ready for computing.

use super::block_law::BlockLaw;
use super::constraint::Constraint;
use super::pyramid::Pyramid;
use crate::problems::{Block, FrictionModel, Law};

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

    /// The law of this kind of block, whatever its μ.
    #[inline(always)]
    pub fn of(&self, block: Block) -> BlockLaw<'_> {
        match block {
            Block::Contact(_) => match &self.pyramid {
                None => BlockLaw::Cone(self.law),
                Some(pyramid) => BlockLaw::Pyramid(self.law, pyramid),
            },
            Block::PlanarContact(_) => BlockLaw::Wedge(self.law),
            Block::Unilateral => BlockLaw::Unilateral,
            Block::Bilateral => BlockLaw::Bilateral,
        }
    }

    /// The law of this block, on its own rows.
    #[inline(always)]
    pub fn constraint(&self, block: Block) -> Constraint<'_> {
        Constraint::new(self.of(block), block.friction())
    }
}
