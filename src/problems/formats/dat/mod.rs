//! Siconos `.dat`: local, global, plain LCP and mixed problems.

mod matrix;
mod problem;

pub(super) use problem::{parse, suggests_problem};
