//! What the tests share.

mod all_solvers;
mod files;
mod problems;
mod program;
mod second_opinion;
mod solving;
mod text;
mod vectors;

pub use all_solvers::*;
pub use files::*;
pub use problems::*;
pub use program::*;
pub use second_opinion::*;
pub use solving::*;
pub use text::*;
pub use vectors::*;
