//! A sparse matrix in FCLIB: a group with the fields of CSparse's struct.
//!
//! `m` and `n` are its size and `x` its values. `nz` says how `p` and `i` place them.

use std::iter::repeat_n;

use super::names::SYMMETRIC_PACKED;
use crate::common::{Result, ensure, invalid};
use crate::problems::SparseMatrix;
use crate::problems::formats::hdf5::{Hdf5Reader, Hdf5Writer};
use crate::problems::formats::raw::RawMatrix;

/// The values of `nz` that are not a count of triplets.
const COMPRESSED_COLUMNS: i64 = -1;
const COMPRESSED_ROWS: i64 = -2;

/// The row and the column of each value.
struct EntryPlaces {
    rows: Vec<usize>,
    columns: Vec<usize>,
}

/// The matrix of this group, with both triangles if it is marked as holding one.
pub(super) fn read_matrix(file: &Hdf5Reader, group: &str) -> Result<RawMatrix> {
    let rows = read_size(file, &format!("{group}/m"))?;
    let columns = read_size(file, &format!("{group}/n"))?;
    let mut matrix = RawMatrix::new(&format!("/{group}"), rows, columns);
    let places = read_places(file, group, &matrix)?;
    let values = leading_values(file, &format!("{group}/x"), places.rows.len())?;
    for (entry, value) in values.into_iter().enumerate() {
        matrix.push(places.rows[entry], places.columns[entry], value);
    }
    if is_packed(file, group)? {
        ensure!(
            rows == columns,
            "/{group} is marked {SYMMETRIC_PACKED} but is not square"
        );
        matrix
            .mirror()
            .map_err(|error| invalid!("/{group} is marked {SYMMETRIC_PACKED} but {error}"))?;
    }
    Ok(matrix)
}

fn read_size(file: &Hdf5Reader, path: &str) -> Result<usize> {
    usize::try_from(file.integer(path)?).map_err(|_| invalid!("/{path} is negative"))
}

fn read_places(file: &Hdf5Reader, group: &str, matrix: &RawMatrix) -> Result<EntryPlaces> {
    let inner_path = format!("{group}/i");
    let storage = file.integer(&format!("{group}/nz"))?;
    ensure!(
        storage != 0 || !has_values(file, group),
        "/{group}/nz is 0, but x holds values; give -1 (columns), -2 (rows) or the count of \
         triplets"
    );
    match storage {
        // In triplets `p` holds the columns and `i` the rows, although fclib.h says the reverse.
        triplets @ 0.. => {
            let columns = leading_indices(file, &format!("{group}/p"), triplets as usize)?;
            let rows = leading_indices(file, &inner_path, columns.len())?;
            Ok(EntryPlaces { rows, columns })
        }
        COMPRESSED_COLUMNS => {
            let columns = expand_offsets(file, group, matrix.columns)?;
            let rows = leading_indices(file, &inner_path, columns.len())?;
            Ok(EntryPlaces { rows, columns })
        }
        COMPRESSED_ROWS => {
            let rows = expand_offsets(file, group, matrix.rows)?;
            let columns = leading_indices(file, &inner_path, rows.len())?;
            Ok(EntryPlaces { rows, columns })
        }
        _ => Err(invalid!(
            "/{group}/nz is {storage}; expected -1 (columns), -2 (rows) or a count of triplets"
        )),
    }
}

fn has_values(file: &Hdf5Reader, group: &str) -> bool {
    let values = file.reals(&format!("{group}/x")).unwrap_or_default();
    values.iter().any(|&value| value != 0.0)
}

/// The line of each value, from the offsets in `p` of so many compressed rows or columns.
fn expand_offsets(file: &Hdf5Reader, group: &str, lines: usize) -> Result<Vec<usize>> {
    let offsets = leading_indices(file, &format!("{group}/p"), lines.saturating_add(1))?;
    ensure!(
        offsets[0] == 0 && offsets.is_sorted(),
        "/{group}/p must start at 0 and never fall; indices start at 0"
    );
    // The last offset is not trusted with memory until `i` has proved to be that long.
    let stored = offsets[lines];
    leading_values(file, &format!("{group}/i"), stored)?;
    let mut line_of_value = Vec::with_capacity(stored);
    for (line, span) in offsets.windows(2).enumerate() {
        line_of_value.extend(repeat_n(line, span[1] - span[0]));
    }
    Ok(line_of_value)
}

/// The first `used` entries of a dataset. What follows may be junk.
fn leading_values(file: &Hdf5Reader, path: &str, used: usize) -> Result<Vec<f64>> {
    let mut values = file.reals(path)?;
    ensure!(
        values.len() >= used,
        "/{path} has {} entries, but its matrix needs {used}",
        values.len()
    );
    values.truncate(used);
    Ok(values)
}

fn leading_indices(file: &Hdf5Reader, path: &str, used: usize) -> Result<Vec<usize>> {
    as_indices(&leading_values(file, path, used)?, path)
}

/// A whole dataset of indices, which may be stored as floats.
pub(super) fn read_indices(file: &Hdf5Reader, path: &str) -> Result<Vec<usize>> {
    as_indices(&file.reals(path)?, path)
}

fn as_indices(values: &[f64], path: &str) -> Result<Vec<usize>> {
    let mut indices = Vec::with_capacity(values.len());
    for &value in values {
        ensure!(
            value >= 0.0 && value.fract() == 0.0,
            "/{path} holds {value}, but needs whole numbers from 0"
        );
        indices.push(value as usize);
    }
    Ok(indices)
}

fn is_packed(file: &Hdf5Reader, group: &str) -> Result<bool> {
    let attribute = file.attribute_flag(group, SYMMETRIC_PACKED)?;
    let dataset = file.dataset_flag(&format!("{group}/{SYMMETRIC_PACKED}"))?;
    if let (Some(attribute), Some(dataset)) = (attribute, dataset) {
        ensure!(
            attribute == dataset,
            "the attribute and the dataset {SYMMETRIC_PACKED} of /{group} disagree; keep one"
        );
    }
    Ok(attribute.or(dataset).unwrap_or(false))
}

/// Writes compressed columns, the only storage that libfclib's merit function reads.
pub(super) fn write_matrix(
    file: &mut Hdf5Writer,
    group: &str,
    matrix: &SparseMatrix,
) -> Result<()> {
    let transposed = matrix.transposed();
    let (offsets, rows, values) = transposed.compressed_rows();
    file.indices(&format!("{group}/m"), &[matrix.rows()])?;
    file.indices(&format!("{group}/n"), &[matrix.columns()])?;
    file.indices(&format!("{group}/nzmax"), &[values.len()])?;
    file.values(&format!("{group}/nz"), &[COMPRESSED_COLUMNS as i32])?;
    file.indices(&format!("{group}/p"), offsets)?;
    file.indices(&format!("{group}/i"), rows)?;
    file.values(&format!("{group}/x"), values)
}
