//! FCLIB HDF5. Its letters W, r, q, H, f, w are N, γ, r, D, k, b elsewhere in this crate.

mod inventory;
pub(super) mod layout;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

/// The version of the `/conebench` group, which other FCLIB readers ignore.
const VERSION: i64 = 1;
const LOCAL: &str = "fclib_local";
const GLOBAL: &str = "fclib_global";
/// Marks a matrix of which only one triangle is stored, as an attribute of its group or as a dataset in it.
const SYMMETRIC_PACKED: &str = "symmetric_packed";
