//! A block in its place in a problem, and how much its free velocities load it.

use std::ops::Range;

use super::block::padded;
use super::friction_sets::SetContact;
use super::real::scale;
use super::slices::{max_abs, norm};
use super::{Block, BlockList, Bounds};

/// A block in its place in a problem.
#[derive(Clone, Debug)]
pub(crate) struct BlockPart<'a> {
    pub index: usize,
    pub block: Block,
    /// Its rows of γ, u and r.
    pub rows: Range<usize>,
    /// m_i: the mean diagonal entry of N_ii, or 1 if that is not positive.
    pub scale: f64,
    pub(super) list: &'a BlockList,
}

impl<'a> BlockPart<'a> {
    /// Whether it is a contact whose friction a pyramid can stand for.
    pub fn takes_facets(&self) -> bool {
        match self.block {
            Block::Contact(_) => true,
            Block::SetContact { .. } => self.set_contact().given.takes_facets(),
            Block::PlanarContact(_) | Block::Unilateral | Block::Bilateral | Block::Bounded => {
                false
            }
        }
    }

    /// This block's part of a vector that has an entry for each of the problem's rows.
    #[inline(always)]
    pub fn of<'v>(&self, vector: &'v [f64]) -> &'v [f64] {
        &vector[self.rows.clone()]
    }

    /// # Panics
    /// Unless the block is [`Block::Bounded`].
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let bounds = self.list.bounds(self.index);
        bounds.expect("a bounded row has bounds")
    }

    /// # Panics
    /// Unless the block is a [`Block::SetContact`].
    #[inline]
    pub fn set_contact(&self) -> &'a SetContact {
        let contact = self.list.set_contact(self.index);
        contact.expect("a contact of this kind has friction sets")
    }

    /// The block as a message names it, such as "block 7 (a bounded row)".
    pub fn description(&self) -> String {
        let kind = match self.block {
            Block::Contact(_) => "a 3D contact".to_owned(),
            Block::PlanarContact(_) => "a 2D contact".to_owned(),
            Block::Unilateral => "a unilateral row".to_owned(),
            Block::Bilateral => "a bilateral row".to_owned(),
            Block::Bounded => "a bounded row".to_owned(),
            Block::SetContact { .. } => {
                let sets: Vec<&[f64]> = self.set_contact().given.iter().collect();
                format!("a contact with the friction sets {sets:?}")
            }
        };
        format!("block {} ({kind})", self.index)
    }

    /// Whether the problem's r may call for an impulse here. A contact with r_n ≥ μ‖r_T‖ needs
    /// none.
    pub fn is_loaded(&self, free_velocities: &[f64]) -> bool {
        let free = self.of(free_velocities);
        match self.block {
            Block::Contact(mu) | Block::PlanarContact(mu) => free[0] < mu * norm(&free[1..]),
            Block::Unilateral => free[0] < 0.0,
            Block::Bilateral => true,
            Block::Bounded => self.load(free_velocities, 1.0) > 0.0,
            Block::SetContact { .. } => {
                let sets = &self.set_contact().given;
                let weighted = self.weighted_by_friction(free);
                let slip: f64 = sets.spans().map(|rows| norm(&weighted[rows])).sum();
                free[0] < slip
            }
        }
    }

    /// About how far the problem's r is from needing no impulse here: a velocity, times a positive
    /// `weight`. It is negative for an open gap.
    #[inline]
    pub fn load(&self, free_velocities: &[f64], weight: f64) -> f64 {
        let free = self.of(free_velocities);
        match self.block {
            Block::Contact(mu) | Block::PlanarContact(mu) => {
                let weighted = scale(weight, padded(free));
                mu * max_abs(&weighted[1..]) - weighted[0]
            }
            Block::Unilateral => -free[0] * weight,
            Block::Bilateral => free[0].abs() * weight,
            Block::Bounded => self.bounds().times(self.scale).nearest(-free[0]).abs() * weight,
            Block::SetContact { .. } => {
                (max_abs(&self.weighted_by_friction(free)[1..]) - free[0]) * weight
            }
        }
    }

    /// μ_j u_j for each row of a contact with friction sets.
    fn weighted_by_friction(&self, velocity: &[f64]) -> Vec<f64> {
        let coefficients = self.set_contact().given.coefficients();
        let rows = velocity.iter().zip(coefficients);
        rows.map(|(value, mu)| value * mu).collect()
    }
}
