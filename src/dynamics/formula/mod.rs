//! Formulas in scene files, such as `2 * (1 - cos(2 * pi * t / period))`.

mod builtins;
mod parser;
mod tree;

pub(super) use builtins::random;
pub(super) use parser::{NamedConstant, parse_formula};
pub(super) use tree::{Formula, VectorFormula};
