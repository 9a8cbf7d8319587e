//! The problem, its friction models, the judge and the file formats.

pub(crate) mod block;
pub(crate) mod cone;
pub(crate) mod factors;
pub(crate) mod formats;
pub(crate) mod friction;
pub(crate) mod global;
pub(crate) mod identity;
pub(crate) mod islands;
mod judge;
mod model;
mod problem;
pub(crate) mod pyramid;
pub(crate) mod real;
mod recognise;
pub(crate) mod rigid;
mod sparse;
pub(crate) mod spectrum;
pub(crate) mod sphere_contact;

pub use block::Block;
pub use formats::{ProblemFile, Solution};
pub use judge::{Assessment, Judge, Measure};
pub(crate) use judge::{CROSS_CHECK_SLACK, MEASURE_VERSION, RayProof, Residual};
pub use model::{Fit, FrictionModel, Law, ModelFields};
pub use problem::Problem;
pub use sparse::SparseMatrix;
pub(crate) use sparse::Triplet;

#[cfg(test)]
mod tests;
