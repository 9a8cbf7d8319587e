//! The problem, its blocks and their laws, the operators, the judge and the file formats.
//!
//! In reading order: `block` has the kinds of constraint, `model` the four friction models, and
//! `law` what a model means for each kind. `operator` has N, D and M⁻¹, and `problem` joins them to
//! the blocks. `judge` gives every verdict.

pub(crate) mod block;
pub(crate) mod formats;
pub(crate) mod identity;
mod judge;
mod law;
mod model;
pub(crate) mod operator;
mod problem;
pub(crate) mod real;
pub(crate) mod slices;
mod sparse;
pub(crate) mod spectrum;
mod subproblem;
mod validation;

pub use block::Block;
pub(crate) use block::{BlockKind, BlockPart, BlockVector, load_unit};
pub use formats::{ProblemFile, Solution};
pub use judge::{Assessment, Judge, Measure};
pub(crate) use judge::{CROSS_CHECK_SLACK, MEASURE_VERSION, RayProof, Residual};
pub(crate) use law::{BlockLaw, ContactState, Laws};
pub use model::{Fit, FrictionModel, Law, ModelFields};
pub use operator::Work;
pub use problem::Problem;
pub use sparse::SparseMatrix;
pub(crate) use sparse::Triplet;
