//! Set-ups and measurements that several figures use.

pub(super) mod nsgs_variants;
pub(super) mod nut_rank;
pub(super) mod settled_stack;
pub(super) mod stabilization;
