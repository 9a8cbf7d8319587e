//! The scaled problem that `admm`, `ipm` and `newton` work on, and their linear systems.
//!
//! Every step of theirs solves
//!
//!   (A + BÑC)x = b,
//!
//! where Ñ is the scaled N, A and B are block-diagonal and C is diagonal. A [`ScaledProblem`]
//! analyses the pattern of that matrix once. A [`Factorization`] holds its numbers.

mod block_diagonal;
mod coefficients;
mod factorization;
mod frontal;
mod on_blocks;
mod on_bodies;
mod padded;
#[cfg(test)]
mod race;
mod scaled;
#[cfg(test)]
pub(super) mod test_problems;

pub(super) use coefficients::{Coefficients, DenseCoefficients, GroupCoefficients};
pub(super) use factorization::Factorization;
pub(super) use padded::PaddedVector;
pub(super) use scaled::{ScaledLaw, ScaledProblem};
