//! The only module that knows the HDF5 crate: whole datasets and attributes by path.

mod attributes;
mod datasets;
mod filters;
mod reader;
mod writer;

pub(super) use reader::{Hdf5Member, Hdf5Reader, has_signature};
pub(super) use writer::Hdf5Writer;
