//! The only module that knows the HDF5 crate: whole datasets and attributes by path.

mod attributes;
mod datasets;
mod reader;
mod writer;

pub(super) use reader::{Hdf5Member, Hdf5Reader, SIGNATURE_WINDOW, has_signature};
pub(super) use writer::Hdf5Writer;
