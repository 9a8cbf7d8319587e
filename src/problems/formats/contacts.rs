//! Contacts as files state them: one dimension for all, and μ for each.

use crate::common::{Result, ensure};
use crate::problems::{Block, BlockKind, BlockList, FrictionSets};

/// The dimension that Siconos and FCLIB give to contacts with rolling friction. Their rows are the
/// normal, two of sliding and two of rolling.
pub(super) const ROLLING_DIMENSION: usize = 5;

/// A contact of this kind for each μ.
pub(super) fn contacts_of(kind: BlockKind, friction: &[f64]) -> Vec<Block> {
    friction.iter().map(|&mu| kind.with_friction(mu)).collect()
}

/// A contact with rolling friction for each μ and μ_r.
pub(super) fn rolling_contacts(sliding: &[f64], rolling: &[f64]) -> Result<BlockList> {
    ensure!(
        sliding.len() == rolling.len(),
        "mu has {} values and mu_r has {}; each needs one for each contact",
        sliding.len(),
        rolling.len()
    );
    let mut blocks = BlockList::new();
    for (&mu, &mu_r) in sliding.iter().zip(rolling) {
        blocks.push_contact(&[[mu, mu], [mu_r, mu_r]]);
    }
    Ok(blocks)
}

/// μ_r, if these are the sets of such a contact.
pub(super) fn rolling_coefficient(sets: &FrictionSets) -> Option<f64> {
    let sets: Vec<&[f64]> = sets.iter().collect();
    let [&[mu, other_mu], &[mu_r, other_mu_r]] = sets[..] else {
        return None;
    };
    (mu == other_mu && mu_r == other_mu_r).then_some(mu_r)
}
