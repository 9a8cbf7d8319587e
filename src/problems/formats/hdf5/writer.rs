//! Writes whole datasets, in the forms that libfclib reads.

use std::collections::BTreeMap;
use std::path::Path;

use rust_hdf5::{DatatypeMessage, H5File, H5Group, H5Type, Hdf5Error, LibverBound};

use crate::common::{Error, Result, invalid};

/// In values. Shorter datasets are not worth a chunk index.
const SHORTEST_COMPRESSED: usize = 2048;
/// In values: 1 MiB of f64, the size of the HDF5 library's default chunk cache.
const LONGEST_CHUNK: usize = 1 << 17;
/// Of 0 to 9. It is h5py's default.
const DEFLATE_LEVEL: u32 = 4;

/// A file being written. A dataset's path creates the groups that lead to it.
pub(crate) struct Hdf5Writer {
    /// The groups created so far, by path. The root's is empty.
    groups: BTreeMap<String, H5Group>,
}

impl Hdf5Writer {
    /// Creates a file for `write`, in the oldest HDF5 format, which every library reads.
    pub fn with(path: &Path, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let file = H5File::options()
            .no_locking()
            .libver(LibverBound::Earliest)
            .create(path)
            .map_err(failed)?;
        let mut writer = Self {
            groups: BTreeMap::from([(String::new(), file.root_group())]),
        };
        write(&mut writer)?;
        drop(writer);
        file.close().map_err(failed)
    }

    /// A dataset of one dimension, compressed if it is long.
    pub fn values<T: H5Type>(&mut self, path: &str, values: &[T]) -> Result<()> {
        let (group, name) = self.parent(path)?;
        let mut builder = group.new_dataset::<T>().shape([values.len() as u64]);
        if values.len() >= SHORTEST_COMPRESSED {
            let chunk = values.len().min(LONGEST_CHUNK) as u64;
            builder = builder.chunk(&[chunk]).shuffle_deflate(DEFLATE_LEVEL);
        }
        let dataset = builder.create(name).map_err(failed)?;
        dataset.write_raw(values).map_err(failed)
    }

    /// As 32-bit integers, which libfclib requires.
    pub fn indices(&mut self, path: &str, values: &[usize]) -> Result<()> {
        let mut narrow = Vec::with_capacity(values.len());
        for &value in values {
            let index = i32::try_from(value)
                .map_err(|_| invalid!("/{path} exceeds FCLIB's 32-bit indices"))?;
            narrow.push(index);
        }
        self.values(path, &narrow)
    }

    /// As a scalar of fixed length: libfclib reads any other string as garbage.
    pub fn text(&mut self, path: &str, text: &str) -> Result<()> {
        let bytes = [text.as_bytes(), b"\0"].concat();
        let datatype = DatatypeMessage::fixed_string(bytes.len() as u32);
        let (group, name) = self.parent(path)?;
        let builder = group.new_dataset::<u8>().scalar().datatype(datatype);
        let dataset = builder.create(name).map_err(failed)?;
        dataset.write_raw_bytes(&bytes).map_err(failed)
    }

    /// The group that holds `path`, created if need be, and the last part of `path`.
    fn parent<'a>(&mut self, path: &'a str) -> Result<(&H5Group, &'a str)> {
        let (group, name) = path.rsplit_once('/').unwrap_or(("", path));
        if !self.groups.contains_key(group) {
            let (outer, group_name) = self.parent(group)?;
            let created = outer.create_group(group_name).map_err(failed)?;
            self.groups.insert(group.to_owned(), created);
        }
        Ok((&self.groups[group], name))
    }
}

fn failed(error: Hdf5Error) -> Error {
    invalid!("cannot be written: {error}")
}
