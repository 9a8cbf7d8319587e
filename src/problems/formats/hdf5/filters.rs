//! The filters that an HDF5 file may need and this program lacks.

use rust_hdf5::H5Dataset;

use crate::common::text::excerpt;
use crate::common::{Error, invalid};

/// The HDF Group's numbers for the filters that are read: gzip, shuffle, fletcher32, szip, nbit,
/// scaleoffset and lzf.
const READ_FILTERS: [u16; 7] = [1, 2, 3, 4, 5, 6, 32000];

/// The error for a dataset that has a filter which is not read; `None` if it has none.
pub(super) fn missing_filter(dataset: &H5Dataset, path: &str) -> Option<Error> {
    let filters = dataset.filters().ok()?;
    let mut missing = filters
        .iter()
        .filter(|filter| !READ_FILTERS.contains(&filter.id));
    let filter = missing.next()?;
    let name = match filter.id {
        307 => "bzip2".to_owned(),
        32001 => "blosc".to_owned(),
        32004 => "lz4".to_owned(),
        32008 => "bitshuffle".to_owned(),
        32013 => "zfp".to_owned(),
        32015 => "zstd".to_owned(),
        32026 => "blosc2".to_owned(),
        _ => excerpt(filter.name.as_deref().unwrap_or("of a plugin")),
    };
    Some(invalid!(
        "/{path} is compressed with the HDF5 filter {name} (number {}), which conebench lacks; \
         remove it with `h5repack -f NONE OLD.hdf5 NEW.hdf5`, where HDF5_PLUGIN_PATH names the \
         folder of the filter's plugin, such as Python's hdf5plugin.PLUGIN_PATH",
        filter.id
    ))
}
