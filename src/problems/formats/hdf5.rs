//! The only module that knows the HDF5 crate: whole datasets by path.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rust_hdf5::{DatatypeMessage, H5Dataset, H5File, H5Group, H5Type, LibverBound, StorageLayout};

use super::limits::{LONGEST_DATASET, MEMORY_PER_VALUE, check_memory};
use crate::problems::{Error, Result, ensure, invalid, panic_message};

/// The signature stands at byte 0, or after a user block of 512·2ⁿ bytes as in MATLAB's files.
pub(super) const SIGNATURE_WINDOW: u64 = 8192 + 8;
/// Deflate shrinks data 1032 times at best, so a dataset cannot honestly be larger than this
/// many times its file.
const LARGEST_EXPANSION: u64 = 1100;
/// The bytes that an uncompressed dataset may have beyond its file's. Public files hold solutions that were never written.
const LARGEST_UNWRITTEN: u64 = 64 << 20;
/// Shorter datasets are not worth a chunk index.
const SHORTEST_COMPRESSED: usize = 2048;

pub(super) fn has_signature(head: &[u8]) -> bool {
    [0, 512, 1024, 2048, 4096, 8192].into_iter().any(|at| head.get(at..at + 8) == Some(b"\x89HDF\r\n\x1a\n"))
}

fn damaged(part: &str, cause: impl std::fmt::Display) -> Error {
    invalid!("cannot read {part} ({cause}); the HDF5 file is truncated or damaged, so fetch or write it again")
}

pub(super) struct Reader {
    file: H5File,
    datasets: BTreeSet<String>,
    bytes: u64,
}

impl Reader {
    /// Opens the file for `read`. A damaged file can make the HDF5 crate panic.
    pub fn with<T>(path: &Path, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let attempt = || {
            let file = H5File::options().no_locking().open(path).map_err(|error| damaged("its header", error))?;
            let names = file.dataset_names().map_err(|error| damaged("its index", error))?;
            let datasets = names.iter().map(|name| name.trim_start_matches('/').to_owned()).collect();
            read(&Self { file, datasets, bytes: path.metadata().map_or(0, |metadata| metadata.len()) })
        };
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(attempt))
            .unwrap_or_else(|payload| Err(damaged("it", panic_message(payload.as_ref()))))
    }

    /// Whether there is such a dataset, or a group with datasets in it.
    pub fn has(&self, path: &str) -> bool {
        let group = format!("{path}/");
        self.datasets.contains(path)
            || self.datasets.range(group.clone()..).next().is_some_and(|name| name.starts_with(&group))
    }

    fn dataset(&self, path: &str) -> Result<H5Dataset> {
        ensure!(self.datasets.contains(path), "the dataset /{path} is missing, or is only a link; FCLIB requires it");
        let dataset = self.file.dataset(path).map_err(|error| damaged(path, error))?;
        let length = dataset.total_elements().map_err(|error| damaged(path, error))?;
        let elsewhere = dataset.storage_layout().is_ok_and(|layout| layout == StorageLayout::Virtual)
            || dataset.external_files().is_ok_and(|files| !files.is_empty());
        ensure!(!elsewhere, "/{path} keeps its values in other files; write them into this one");
        let mut room = self.bytes.saturating_mul(LARGEST_EXPANSION);
        if dataset.filters().is_ok_and(|filters| filters.is_empty()) {
            room = room.min(self.bytes + LARGEST_UNWRITTEN);
        }
        let size = |values: u64| values.saturating_mul(dataset.element_size().max(1) as u64);
        ensure!(
            size(length) <= room,
            "/{path} claims {length} values, more than a file of {} bytes can hold",
            self.bytes
        );
        ensure!(length <= LONGEST_DATASET, "/{path} has {length} values; the limit is {LONGEST_DATASET}");
        let chunk = dataset.chunk_dims().map_or(0, |sides| sides.into_iter().fold(1, u64::saturating_mul));
        check_memory(
            size(length).max(MEMORY_PER_VALUE * length).saturating_add(size(chunk)),
            &format!("reading /{path}"),
        )?;
        Ok(dataset)
    }

    /// A scalar, a row or a column, of any numeric type.
    pub fn reals(&self, path: &str) -> Result<Vec<f64>> {
        let dataset = self.dataset(path)?;
        let shape = dataset.shape().map_err(|error| damaged(path, error))?;
        ensure!(
            shape.iter().filter(|&&side| side > 1).count() <= 1,
            "/{path} has the shape {shape:?}, whose order NumPy and MATLAB read differently; write it as one column"
        );
        match dataset.datatype().map_err(|error| damaged(path, error))? {
            _ if dataset.element_size() > 8 => {
                return Err(invalid!("/{path} has more than 64 bits a value; write it as float64"));
            }
            DatatypeMessage::FloatingPoint { .. } => dataset.read_numeric_as::<f64>(),
            DatatypeMessage::FixedPoint { .. } => {
                dataset.read_numeric_as::<i64>().map(|values| values.into_iter().map(|value| value as f64).collect())
            }
            _ => return Err(invalid!("/{path} does not hold numbers; write it as integers or floats")),
        }
        .map_err(|error| damaged(path, error))
    }

    /// A dataset of one whole number, however it is stored.
    pub fn integer(&self, path: &str) -> Result<i64> {
        match self.reals(path)?[..] {
            [value] if value.fract() == 0.0 => Ok(value as i64),
            _ => Err(invalid!("/{path} must hold exactly one whole number")),
        }
    }

    /// A string; empty if it is missing or unreadable, since no result depends on it.
    pub fn text(&self, path: &str) -> String {
        let strings = self.dataset(path).ok().and_then(|dataset| dataset.read_strings_lossy().ok());
        strings.unwrap_or_default().join("\n").trim_end_matches('\0').to_owned()
    }

    /// Whether a group has this attribute with any value but zero.
    pub fn flag(&self, group: &str, name: &str) -> bool {
        let group = group.split('/').try_fold(self.file.root_group(), |parent, child| parent.group(child));
        let Ok(attribute) = group.and_then(|group| group.attr(name)) else { return false };
        match attribute.read_strings_lossy() {
            Ok(text) => !matches!(text.concat().trim().to_lowercase().as_str(), "" | "0" | "false"),
            Err(_) => attribute.read_raw().map_or(true, |bytes| bytes.iter().any(|&byte| byte != 0)),
        }
    }
}

fn failed(error: rust_hdf5::Hdf5Error) -> Error {
    invalid!("cannot be written: {error}")
}

pub(super) struct Writer {
    file: H5File,
    groups: BTreeMap<String, H5Group>,
}

impl Writer {
    /// Writes in the oldest HDF5 format, which every library reads.
    pub fn with(path: &Path, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let file = H5File::options().no_locking().libver(LibverBound::Earliest).create(path).map_err(failed)?;
        let mut writer = Self { groups: BTreeMap::from([(String::new(), file.root_group())]), file };
        write(&mut writer)?;
        drop(writer.groups);
        writer.file.close().map_err(failed)
    }

    /// The group that holds `path`, created if need be, and the last part of `path`.
    fn parent<'a>(&mut self, path: &'a str) -> Result<(&H5Group, &'a str)> {
        let (group, name) = path.rsplit_once('/').unwrap_or(("", path));
        if !self.groups.contains_key(group) {
            let (outer, own_name) = self.parent(group)?;
            let created = outer.create_group(own_name).map_err(failed)?;
            self.groups.insert(group.to_owned(), created);
        }
        Ok((&self.groups[group], name))
    }

    pub fn values<T: H5Type>(&mut self, path: &str, values: &[T]) -> Result<()> {
        let (group, name) = self.parent(path)?;
        let mut builder = group.new_dataset::<T>().shape([values.len() as u64]);
        if values.len() >= SHORTEST_COMPRESSED {
            builder = builder.chunk(&[values.len().min(1 << 17) as u64]).shuffle_deflate(4);
        }
        builder.create(name).and_then(|dataset| dataset.write_raw(values)).map_err(failed)
    }

    /// As 32-bit integers, which libfclib requires.
    pub fn indices(&mut self, path: &str, values: &[usize]) -> Result<()> {
        let narrow: Result<Vec<i32>, _> = values.iter().map(|&value| i32::try_from(value)).collect();
        self.values(path, &narrow.map_err(|_| invalid!("/{path} exceeds FCLIB's 32-bit indices"))?)
    }

    /// As a scalar of fixed length: libfclib reads any other string as garbage.
    pub fn text(&mut self, path: &str, text: &str) -> Result<()> {
        let bytes = [text.as_bytes(), &[0]].concat();
        let (group, name) = self.parent(path)?;
        let builder = group.new_dataset::<u8>().scalar().datatype(DatatypeMessage::fixed_string(bytes.len() as u32));
        builder.create(name).and_then(|dataset| dataset.write_raw_bytes(&bytes)).map_err(failed)
    }
}
