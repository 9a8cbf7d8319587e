//! What the tests share.

mod all_solvers;
mod files;
mod problems;
mod program;
mod solving;
mod text;
mod vectors;

pub use all_solvers::*;
pub use files::*;
pub use problems::*;
pub use program::*;
pub use solving::*;
pub use text::*;
pub use vectors::*;
