//! The problem, its blocks and their laws, the operators, the judge and the file formats.
//!
//! In reading order: `block` has the kinds of constraint and `block_list` their numbers, `model`
//! the four friction models, and `law` what a model means for each kind. `operator` has N, D and
//! M⁻¹, and `problem` joins them to the blocks. `judge` gives every verdict.

pub(crate) mod block;
mod block_list;
pub(crate) mod bounds;
pub(crate) mod contact_geometry;
mod entries;
pub(crate) mod formats;
mod friction_sets;
pub(crate) mod identity;
mod judge;
mod law;
mod model;
pub(crate) mod operator;
mod part;
mod problem;
pub(crate) mod real;
mod scales;
pub(crate) mod slices;
mod sparse;
pub(crate) mod spectrum;
mod subproblem;
mod validation;

pub use block::Block;
pub(crate) use block::{BlockKind, BlockVector, load_unit};
pub use block_list::BlockList;
pub use bounds::Bounds;
pub use formats::{ProblemFile, Solution};
pub use friction_sets::FrictionSets;
pub(crate) use friction_sets::{SetContact, StretchedSets};
pub use judge::{Assessment, BlockState, Judge, Measure};
pub(crate) use judge::{CROSS_CHECK_SLACK, MEASURE_VERSION, RayProof, Residual};
pub(crate) use law::{
    BlockLaw, BlockPoint, Constraint, ContactState, Laws, PaddedLaw, Pyramid, SetConstraint, SetLaw,
};
pub use model::{Fit, FrictionModel, Law, ModelFields};
pub use operator::Work;
pub(crate) use part::BlockPart;
pub use problem::Problem;
pub use sparse::SparseMatrix;
pub(crate) use sparse::Triplet;
pub(crate) use subproblem::Subproblem;
