//! Problem and solution files: FCLIB HDF5, Siconos `.dat`, JSON and Matrix Market.
//!
//! `read` and `write` are the entries, and choose among the folders, one for each format.

pub(crate) mod arrays;
mod contacts;
mod content;
mod dat;
mod fclib;
mod hdf5;
mod json;
mod list;
pub(crate) mod market;
mod problem_file;
mod raw;
mod read;
mod row_laws;
mod solution;
pub(crate) mod table;
mod tokens;
mod write;

pub(crate) use content::{extension, looks_like_problem};
pub(crate) use fclib::{FclibLayout, FileRows};
pub use problem_file::ProblemFile;
pub use solution::Solution;
pub(crate) use write::OutputFormat;
