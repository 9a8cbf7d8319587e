//! The JSON form of a problem: `{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,2,0], "mu": 0.5}`.

mod blocks;
mod document;
mod matrix;
mod read;
mod write;

pub(super) use read::{parse, suggests_problem};
pub(super) use write::print;
