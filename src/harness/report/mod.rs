//! Tables and self-contained pages.

pub(crate) mod convergence;
pub(crate) mod overview;
pub(crate) mod race;
pub(crate) mod standings;
