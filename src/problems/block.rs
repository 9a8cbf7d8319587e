//! The kinds of constraint that a problem's rows belong to.
//!
//! Whatever depends on a block's kind is a `match` with no catch-all arm, so that the compiler
//! lists every place where a new kind must be handled.

use std::ops::{Deref, Range};

use super::slices::{max_abs, norm, unit_scale};

/// A group of consecutive rows with one law.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Block {
    /// Three rows, ordered normal, tangent 1, tangent 2, with the friction coefficient μ ≥ 0.
    Contact(f64),
    /// Two rows, normal and tangent, with μ. Its cone is a wedge, so facets do not apply.
    PlanarContact(f64),
    /// One row with 0 ≤ γ ⊥ u ≥ 0.
    Unilateral,
    /// One row with u = 0 and a free impulse.
    Bilateral,
}

impl Block {
    /// The number of rows.
    #[inline]
    pub fn rows(self) -> usize {
        self.kind().rows()
    }

    /// The friction coefficient; 0 for a single row.
    #[inline]
    pub fn friction(self) -> f64 {
        match self {
            Self::Contact(mu) | Self::PlanarContact(mu) => mu,
            Self::Unilateral | Self::Bilateral => 0.0,
        }
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> BlockKind {
        match self {
            Self::Contact(_) => BlockKind::Contact,
            Self::PlanarContact(_) => BlockKind::PlanarContact,
            Self::Unilateral => BlockKind::Unilateral,
            Self::Bilateral => BlockKind::Bilateral,
        }
    }

    /// Whether it has a normal row followed by rows of friction, even if μ is 0.
    #[inline]
    pub(crate) fn is_contact(self) -> bool {
        match self {
            Self::Contact(_) | Self::PlanarContact(_) => true,
            Self::Unilateral | Self::Bilateral => false,
        }
    }

    /// Whether its law is the equation u = 0.
    #[inline]
    pub(crate) fn is_bilateral(self) -> bool {
        match self {
            Self::Bilateral => true,
            Self::Contact(_) | Self::PlanarContact(_) | Self::Unilateral => false,
        }
    }

    /// The same block with μ = 0.
    pub(crate) fn without_friction(self) -> Self {
        self.kind().with_friction(0.0)
    }

    /// Whether these free velocities may call for an impulse. Those with r_n ≥ μ‖r_T‖ do not.
    pub(crate) fn is_loaded(self, free_velocities: &[f64]) -> bool {
        match self {
            Self::Contact(mu) | Self::PlanarContact(mu) => {
                free_velocities[0] < mu * norm(&free_velocities[1..])
            }
            Self::Unilateral => free_velocities[0] < 0.0,
            Self::Bilateral => true,
        }
    }

    /// About how far these free velocities are from needing no impulse: a velocity. It is negative
    /// for an open gap.
    #[inline]
    pub(crate) fn load(self, free_velocities: &[f64]) -> f64 {
        match self {
            Self::Contact(mu) | Self::PlanarContact(mu) => {
                mu * max_abs(&free_velocities[1..]) - free_velocities[0]
            }
            Self::Unilateral => -free_velocities[0],
            Self::Bilateral => free_velocities[0].abs(),
        }
    }
}

/// The power of two that brings the largest of the blocks' [`Block::load`]s near 1. Open gaps,
/// however wide, do not count.
pub(crate) fn load_unit(loads: impl IntoIterator<Item = f64>) -> f64 {
    unit_scale(loads.into_iter().fold(0.0, f64::max))
}

/// A [`Block`] without its numbers. Kernels that group blocks by kind take them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum BlockKind {
    Unilateral,
    Bilateral,
    PlanarContact,
    Contact,
}

impl BlockKind {
    /// The contact of a space with this many dimensions; `None` unless they are 2 or 3.
    pub fn contact_in_dimension(dimension: usize) -> Option<Self> {
        match dimension {
            2 => Some(Self::PlanarContact),
            3 => Some(Self::Contact),
            _ => None,
        }
    }

    /// The number that stands for this kind in a problem's hash and in FCLIB's
    /// `/conebench/block_kinds`. Stored files hold both, so it never changes.
    pub fn code(self) -> usize {
        match self {
            Self::Bilateral => 0,
            Self::Unilateral => 1,
            Self::PlanarContact => 2,
            Self::Contact => 3,
        }
    }

    /// The inverse of [`Self::code`].
    pub fn from_code(code: usize) -> Option<Self> {
        match code {
            0 => Some(Self::Bilateral),
            1 => Some(Self::Unilateral),
            2 => Some(Self::PlanarContact),
            3 => Some(Self::Contact),
            _ => None,
        }
    }

    #[inline(always)]
    pub const fn rows(self) -> usize {
        match self {
            Self::Contact => 3,
            Self::PlanarContact => 2,
            Self::Unilateral | Self::Bilateral => 1,
        }
    }

    /// A block of this kind. One that has no friction ignores μ.
    #[inline(always)]
    pub fn with_friction(self, mu: f64) -> Block {
        match self {
            Self::Contact => Block::Contact(mu),
            Self::PlanarContact => Block::PlanarContact(mu),
            Self::Unilateral => Block::Unilateral,
            Self::Bilateral => Block::Bilateral,
        }
    }
}

/// A block in its place in a problem.
#[derive(Clone, Debug)]
pub(crate) struct BlockPart {
    pub block: Block,
    /// Its rows of γ, u and r.
    pub rows: Range<usize>,
    /// m_i: the mean diagonal entry of N_ii, or 1 if that is not positive.
    pub scale: f64,
}

impl BlockPart {
    /// This block's part of a vector that has an entry for each of the problem's rows.
    #[inline(always)]
    pub fn of(&self, vector: &[f64]) -> BlockVector {
        BlockVector::of(&vector[self.rows.clone()])
    }
}

/// The rows of the largest kind of block.
pub(super) const MOST_ROWS: usize = BlockKind::Contact.rows();

/// One number for each row of a block, held on the stack. It reads as a slice of that length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockVector {
    rows: usize,
    /// Filled up with zeros, so that arithmetic needs no loop of varying length.
    values: [f64; MOST_ROWS],
}

impl BlockVector {
    #[inline(always)]
    pub fn of(rows: &[f64]) -> Self {
        assert!(rows.len() <= MOST_ROWS, "MOST_ROWS is too small");
        Self {
            rows: rows.len(),
            values: std::array::from_fn(|row| rows.get(row).copied().unwrap_or(0.0)),
        }
    }

    pub fn zeros(block: Block) -> Self {
        Self {
            rows: block.rows(),
            values: [0.0; MOST_ROWS],
        }
    }

    #[inline(always)]
    pub fn times(mut self, factor: f64) -> Self {
        for value in &mut self.values {
            *value *= factor;
        }
        self
    }

    #[inline(always)]
    pub fn minus(mut self, other: Self) -> Self {
        for (value, subtrahend) in self.values.iter_mut().zip(other.values) {
            *value -= subtrahend;
        }
        self
    }

    /// ‖x‖².
    #[inline(always)]
    pub fn norm_squared(self) -> f64 {
        self.values.iter().map(|value| value * value).sum()
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.values == [0.0; MOST_ROWS]
    }

    /// The argument of the three-row arithmetic; see [`padded`].
    #[inline(always)]
    pub(super) fn padded(self) -> [f64; 3] {
        self.values
    }

    /// A result of the three-row arithmetic, as a vector of the same block.
    #[inline(always)]
    pub(super) fn with_padded(self, values: [f64; 3]) -> Self {
        Self { values, ..self }
    }
}

impl Deref for BlockVector {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.values[..self.rows]
    }
}

/// Up to three rows, filled up with zeros. To the three-row arithmetic, a 2D contact or a
/// unilateral row is then a 3D contact whose missing components stay zero.
#[inline(always)]
pub(crate) fn padded(rows: &[f64]) -> [f64; 3] {
    debug_assert!(rows.len() <= 3);
    match *rows {
        [normal, first, second] => [normal, first, second],
        [normal, tangent] => [normal, tangent, 0.0],
        _ => [rows[0], 0.0, 0.0],
    }
}

/// The inverse of [`padded`].
#[inline(always)]
pub(crate) fn store_unpadded(value: [f64; 3], rows: &mut [f64]) {
    debug_assert!(rows.len() <= 3);
    // A copy of constant length is a few moves, and one of varying length a call.
    match rows.len() {
        3 => rows.copy_from_slice(&value),
        2 => rows.copy_from_slice(&value[..2]),
        _ => rows[0] = value[0],
    }
}
