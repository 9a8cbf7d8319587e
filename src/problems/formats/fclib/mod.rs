//! FCLIB HDF5. Its letters W, r, q, H, f, w are N, γ, r, D, k, b elsewhere in this crate.

pub(super) mod layout;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

/// The version of the `/conebench` group, which other FCLIB readers ignore.
const VERSION: i64 = 1;
const LOCAL: &str = "fclib_local";
const GLOBAL: &str = "fclib_global";
