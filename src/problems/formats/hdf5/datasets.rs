//! Reads whole datasets, once their claimed size has been checked against the file's.

use rust_hdf5::{DatatypeMessage, H5Dataset, ReadNumeric, StorageLayout};

use super::filters::missing_filter;
use super::reader::{Hdf5Reader, damaged, kept_elsewhere};
use crate::common::limits::{LONGEST_DATASET, MEMORY_PER_VALUE, check_memory};
use crate::common::{Result, ensure, invalid};

/// Deflate shrinks data 1032 times at best, so a dataset cannot honestly be larger than this many
/// times its file.
const LARGEST_EXPANSION: u64 = 1100;
/// The bytes that an uncompressed dataset may have beyond its file's. Public files hold solutions
/// that were never written.
const LARGEST_UNWRITTEN: u64 = 64 << 20;

/// A long dataset is converted in pieces of at least this many values, which stay in the cache and
/// spare a second copy of the whole.
const SHORTEST_PIECE: u64 = 1 << 17;

impl Hdf5Reader {
    /// A scalar, a row or a column, of any numeric type.
    pub fn reals(&self, path: &str) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(self.length(path)?);
        self.for_each_piece(path, |piece| {
            values.extend_from_slice(piece);
            Ok(())
        })?;
        Ok(values)
    }

    /// The number of values that [`Self::reals`] gives.
    pub fn length(&self, path: &str) -> Result<usize> {
        let length = self.dataset(path)?.total_elements();
        Ok(length.map_err(|error| damaged(path, error))? as usize)
    }

    /// Hands [`Self::reals`] to `take`, one piece after another.
    pub fn for_each_piece(
        &self,
        path: &str,
        mut take: impl FnMut(&[f64]) -> Result<()>,
    ) -> Result<()> {
        let dataset = self.dataset(path)?;
        let shape = dataset.shape().map_err(|error| damaged(path, error))?;
        let long_sides = shape.iter().filter(|&&side| side > 1).count();
        ensure!(
            long_sides <= 1,
            "/{path} has the shape {shape:?}, whose order NumPy and MATLAB read differently; write \
             it as one column"
        );
        ensure!(
            dataset.element_size() <= size_of::<f64>(),
            "/{path} has more than 64 bits a value; write it as float64"
        );
        let Some(axis) = shape.iter().position(|&side| side > SHORTEST_PIECE) else {
            return take(&read_reals(&dataset, path, None)?);
        };
        // Whole chunks, so that none is unpacked twice.
        let chunk = dataset.chunk_dims().map_or(1, |sides| sides[axis].max(1));
        let piece = SHORTEST_PIECE.next_multiple_of(chunk);
        let mut slab = Hyperslab {
            starts: vec![0; shape.len()],
            counts: shape.clone(),
        };
        while slab.starts[axis] < shape[axis] {
            slab.counts[axis] = piece.min(shape[axis] - slab.starts[axis]);
            take(&read_reals(&dataset, path, Some(&slab))?)?;
            slab.starts[axis] += piece;
        }
        Ok(())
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
        let Ok(dataset) = self.dataset(path) else {
            return String::new();
        };
        let lines = dataset.read_strings_lossy().unwrap_or_default();
        lines.join("\n").trim_end_matches('\0').to_owned()
    }

    /// A dataset that is safe to read whole.
    pub(super) fn dataset(&self, path: &str) -> Result<H5Dataset> {
        let failed = |error| damaged(path, error);
        let target = self.resolve_required(path)?;
        let dataset = self.file.dataset(&target).map_err(failed)?;
        let length = dataset.total_elements().map_err(failed)?;
        if is_kept_elsewhere(&dataset) {
            return Err(kept_elsewhere(path));
        }

        let bytes_per_value = dataset.element_size().max(1) as u64;
        let bytes = length.saturating_mul(bytes_per_value);
        if bytes > self.most_bytes_of(&dataset) {
            let claim = invalid!(
                "/{path} claims {length} values, more than a file of {} bytes can hold",
                self.bytes
            );
            // Other filters shrink data further than deflate does.
            return Err(missing_filter(&dataset, path).unwrap_or(claim));
        }
        ensure!(
            length <= LONGEST_DATASET,
            "/{path} has {length} values; the limit is {LONGEST_DATASET}"
        );

        // A chunk is unpacked whole, however little of it the dataset uses.
        let chunk_bytes = values_per_chunk(&dataset).saturating_mul(bytes_per_value);
        let value_bytes = bytes.max(MEMORY_PER_VALUE * length);
        let memory = value_bytes.saturating_add(chunk_bytes);
        check_memory(memory, &format!("reading /{path}"))?;
        Ok(dataset)
    }

    /// The most that this file can hold for the dataset, once it is unpacked.
    fn most_bytes_of(&self, dataset: &H5Dataset) -> u64 {
        let if_compressed = self.bytes.saturating_mul(LARGEST_EXPANSION);
        if dataset.filters().is_ok_and(|filters| filters.is_empty()) {
            if_compressed.min(self.bytes + LARGEST_UNWRITTEN)
        } else {
            if_compressed
        }
    }
}

/// A box within a dataset.
struct Hyperslab {
    starts: Vec<u64>,
    counts: Vec<u64>,
}

/// A part of a dataset, or all of it.
fn read_reals(dataset: &H5Dataset, path: &str, slab: Option<&Hyperslab>) -> Result<Vec<f64>> {
    match dataset.datatype().map_err(|error| damaged(path, error))? {
        DatatypeMessage::FloatingPoint { .. } => read_as(dataset, path, slab),
        DatatypeMessage::FixedPoint { .. } => {
            let integers: Vec<i64> = read_as(dataset, path, slab)?;
            Ok(integers.into_iter().map(|value| value as f64).collect())
        }
        _ => Err(invalid!(
            "/{path} does not hold numbers; write it as integers or floats"
        )),
    }
}

fn read_as<T: ReadNumeric>(
    dataset: &H5Dataset,
    path: &str,
    slab: Option<&Hyperslab>,
) -> Result<Vec<T>> {
    let values = match slab {
        Some(slab) => dataset.read_numeric_slice_as(&slab.starts, &slab.counts),
        None => dataset.read_numeric_as(),
    };
    values.map_err(|error| missing_filter(dataset, path).unwrap_or_else(|| damaged(path, error)))
}

fn is_kept_elsewhere(dataset: &H5Dataset) -> bool {
    let layout = dataset.storage_layout();
    if layout.is_ok_and(|layout| layout == StorageLayout::Virtual) {
        return true;
    }
    let external_files = dataset.external_files();
    external_files.is_ok_and(|files| !files.is_empty())
}

/// 0 if the dataset is not stored in chunks.
fn values_per_chunk(dataset: &H5Dataset) -> u64 {
    let sides = dataset.chunk_dims();
    sides.map_or(0, |sides| sides.into_iter().fold(1, u64::saturating_mul))
}
