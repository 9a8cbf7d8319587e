//! A problem from a Matrix Market file and two vectors.

mod matrix;
mod problem;

pub(super) use matrix::has_banner;
pub use problem::FrictionCoefficients;
pub(crate) use problem::read;
