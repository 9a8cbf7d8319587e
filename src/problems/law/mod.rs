//! Each block's law, K ∋ γ ⊥ û ∈ K*, under a friction model.
//!
//! [`Laws`] gives a block's law in two forms. A `Constraint` works on the block's own rows, for the
//! judge and whoever else must take every kind of block. A [`BlockLaw`] is the three-row arithmetic
//! beneath it, which the kernels run on SIMD lanes and Newton's methods on dual numbers.

mod block_law;
mod cone;
mod constraint;
mod laws;
mod pyramid;

pub(crate) use block_law::BlockLaw;
pub(crate) use constraint::ContactState;
pub(crate) use laws::Laws;

#[cfg(test)]
mod tests;
