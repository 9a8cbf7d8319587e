//! The kinds of constraint that a problem's rows belong to.
//!
//! Whatever depends on a block's kind is a `match` with no catch-all arm, so that the compiler
//! lists every place where a new kind must be handled.

use smallvec::SmallVec;

use super::slices::unit_scale;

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
    /// One row whose impulse lies within [`Problem::bounds`](crate::Problem::bounds).
    /// [`BlockList::push_bounded`](crate::BlockList::push_bounded) makes one.
    Bounded,
    /// A normal row and the rows of [`Problem::friction_sets`](crate::Problem::friction_sets).
    /// [`BlockList::push_contact`](crate::BlockList::push_contact) makes one.
    #[non_exhaustive]
    SetContact {
        /// The number of rows, the normal one included.
        rows: u32,
        /// The largest coefficient of the first set.
        mu: f64,
    },
}

// The numbers of the last two kinds are kept apart, so that they cost the others no memory.
const _: () = assert!(size_of::<Block>() <= 2 * size_of::<f64>());

impl Block {
    /// The number of rows.
    #[inline]
    pub fn rows(self) -> usize {
        self.kind().rows()
    }

    /// The friction coefficient: 0 for a single row, and of several the first set's largest.
    #[inline]
    pub fn friction(self) -> f64 {
        match self {
            Self::Contact(mu) | Self::PlanarContact(mu) | Self::SetContact { mu, .. } => mu,
            Self::Unilateral | Self::Bilateral | Self::Bounded => 0.0,
        }
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> BlockKind {
        match self {
            Self::Contact(_) => BlockKind::Contact,
            Self::PlanarContact(_) => BlockKind::PlanarContact,
            Self::Unilateral => BlockKind::Unilateral,
            Self::Bilateral => BlockKind::Bilateral,
            Self::Bounded => BlockKind::Bounded,
            Self::SetContact { rows, .. } => BlockKind::SetContact { rows },
        }
    }

    /// Whether it has a normal row followed by rows of friction, even if μ is 0.
    #[inline]
    pub(crate) fn is_contact(self) -> bool {
        match self {
            Self::Contact(_) | Self::PlanarContact(_) | Self::SetContact { .. } => true,
            Self::Unilateral | Self::Bilateral | Self::Bounded => false,
        }
    }

    /// Whether its law is the equation u = 0.
    #[inline]
    pub(crate) fn is_bilateral(self) -> bool {
        match self {
            Self::Bilateral => true,
            Self::Contact(_)
            | Self::PlanarContact(_)
            | Self::Unilateral
            | Self::Bounded
            | Self::SetContact { .. } => false,
        }
    }

    /// Whether it is a contact with friction sets, which the three-row arithmetic cannot take.
    #[inline]
    pub(crate) fn has_friction_sets(self) -> bool {
        match self {
            Self::SetContact { .. } => true,
            Self::Contact(_)
            | Self::PlanarContact(_)
            | Self::Unilateral
            | Self::Bilateral
            | Self::Bounded => false,
        }
    }

    /// Whether this value says all about it, so that FCLIB can hold it.
    #[inline]
    pub(crate) fn is_plain(self) -> bool {
        match self {
            Self::Contact(_) | Self::PlanarContact(_) | Self::Unilateral | Self::Bilateral => true,
            Self::Bounded | Self::SetContact { .. } => false,
        }
    }
}

/// The power of two that brings the largest of the blocks' loads near 1. Open gaps,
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
    Bounded,
    SetContact { rows: u32 },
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
            Self::Bounded => 4,
            Self::SetContact { .. } => 5,
        }
    }

    /// The inverse of [`Self::code`], for the plain kinds.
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
            Self::Unilateral | Self::Bilateral | Self::Bounded => 1,
            Self::SetContact { rows } => rows as usize,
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
            Self::Bounded => Block::Bounded,
            Self::SetContact { rows } => Block::SetContact { rows, mu },
        }
    }
}

/// One number for each row of a block. Up to the six of sliding, torsion and rolling, it needs no
/// allocation.
pub(crate) type BlockVector<R = f64> = SmallVec<[R; 6]>;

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
