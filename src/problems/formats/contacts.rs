//! Contacts as files state them: one dimension for all, and μ for each.

use crate::common::{Result, ensure, invalid};
use crate::problems::{Block, BlockKind};

/// The dimension that Siconos and FCLIB give to contacts with rolling friction.
pub(super) const ROLLING_DIMENSION: usize = 5;

/// Why such a file is refused.
pub(super) const ROLLING_FRICTION: &str =
    "rolling friction (5 rows a contact) is not supported; use a file with 2D or 3D contacts";

/// The kind of contact that a stated dimension stands for.
pub(super) fn contact_kind(dimension: usize) -> Result<BlockKind> {
    ensure!(dimension != ROLLING_DIMENSION, "{ROLLING_FRICTION}");
    BlockKind::contact_in_dimension(dimension)
        .ok_or_else(|| invalid!("dimension is {dimension}; it must be 2 or 3"))
}

/// A contact of this kind for each μ.
pub(super) fn contacts_of(kind: BlockKind, friction: &[f64]) -> Vec<Block> {
    friction.iter().map(|&mu| kind.with_friction(mu)).collect()
}
