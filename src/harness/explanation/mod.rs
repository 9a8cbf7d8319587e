//! Where an answer's error sits: in which blocks, in which states, and where in space.

mod blocks;
mod picture;
mod report;

pub(crate) use blocks::{ErrorShares, explained_blocks};
pub use blocks::{ExplainedBlock, Explanation, ReferenceAnswer, ReferenceBlock};
