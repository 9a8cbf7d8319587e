//! Each block's law, K ∋ γ ⊥ û ∈ K*, under a friction model.
//!
//! [`Laws`] gives a block's [`Constraint`], which works on the block's own rows, for the judge and
//! whoever else must take every kind of block. Two kinds of arithmetic lie beneath it, and Newton's
//! methods run both on dual numbers:
//!
//! - A [`BlockLaw`] works on three rows, and the kernels run it on SIMD lanes.
//! - A [`SetLaw`] works on any number of rows, for a contact with friction sets.

mod block_law;
mod cone;
mod constraint;
mod ellipsoid;
mod laws;
mod padded_law;
mod polygon;
mod pyramid;
mod set_law;

pub(crate) use block_law::BlockLaw;
pub(crate) use constraint::{BlockPoint, Constraint, ContactState, SetConstraint};
pub(crate) use laws::Laws;
pub(crate) use padded_law::PaddedLaw;
pub(crate) use pyramid::Pyramid;
pub(crate) use set_law::SetLaw;

#[cfg(test)]
mod set_tests;
#[cfg(test)]
mod tests;
