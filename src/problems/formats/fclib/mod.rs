//! FCLIB HDF5. Its letters W, r, q, H, f, w are N, γ, r, D, k, b elsewhere in this crate.

mod inventory;
mod layout;
mod matrix;
mod meaning;
mod names;
mod read;
mod write;

pub(crate) use layout::FclibLayout;
pub(super) use read::read;
pub(super) use write::write;
