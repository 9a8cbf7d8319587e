//! FCLIB HDF5. Its letters W, r, q, H, f, w are N, γ, r, D, k, b elsewhere in this crate.

mod annex;
mod blocks;
mod file_rows;
mod inventory;
mod layout;
mod matrix;
mod meaning;
mod names;
mod read;
mod wider;
mod write;

pub(crate) use file_rows::FileRows;
pub(crate) use layout::FclibLayout;
pub(super) use matrix::MatrixStorage;
pub(super) use read::read;
pub(super) use write::write;
