//! A sparse matrix in FCLIB: a group with the fields of CSparse's struct.
//!
//! `m` and `n` are its size and `x` its values. `nz` says how `p` and `i` place them.

use std::iter::repeat_n;

use super::names::SYMMETRIC_PACKED;
use crate::common::{Result, ensure, invalid};
use crate::problems::SparseMatrix;
use crate::problems::entries::{MatrixEntries, check_inside};
use crate::problems::formats::hdf5::{Hdf5Reader, Hdf5Writer};
use crate::problems::formats::raw::RawMatrix;

/// The values of `nz` that are not a count of triplets.
const COMPRESSED_COLUMNS: i64 = -1;
const COMPRESSED_ROWS: i64 = -2;

/// The storages that are written.
#[derive(Clone, Copy)]
pub(crate) enum MatrixStorage {
    /// The only one that libfclib's merit function reads.
    CompressedColumns,
    /// The only one in which Siconos reads a global problem.
    Triplets,
}

/// One of the two indices of an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MatrixAxis {
    Rows,
    Columns,
}

/// The matrix of this group, which must have this shape. It gets both triangles if it is marked as
/// holding one.
pub(super) fn read_matrix(
    file: &Hdf5Reader,
    group: &str,
    rows: usize,
    columns: usize,
) -> Result<SparseMatrix> {
    let entries = StoredMatrix::open(file, group, rows, columns)?.entries(MatrixAxis::Rows)?;
    let matrix = SparseMatrix::of_entries(rows, columns, entries);
    matrix
        .check_finite()
        .map_err(|error| invalid!("/{group}: {error}"))?;
    Ok(matrix)
}

/// The transpose of [`read_matrix`]. A matrix that is stored by columns needs no sorting for it.
pub(super) fn read_transposed(
    file: &Hdf5Reader,
    group: &str,
    rows: usize,
    columns: usize,
) -> Result<SparseMatrix> {
    let entries = StoredMatrix::open(file, group, rows, columns)?.entries(MatrixAxis::Columns)?;
    let transposed = SparseMatrix::of_entries(columns, rows, entries);
    if !transposed.is_finite() {
        // This names the entry by its place in the file.
        read_matrix(file, group, rows, columns)?;
    }
    Ok(transposed)
}

/// A matrix's group, whose shape is the expected one.
struct StoredMatrix<'a> {
    file: &'a Hdf5Reader,
    group: &'a str,
    rows: usize,
    columns: usize,
    /// The axis whose indices `p` gives. `i` gives the others.
    outer_axis: MatrixAxis,
    /// `p`, if it holds offsets.
    offsets: Option<Vec<usize>>,
    /// The entries in use. What follows them in a dataset may be junk.
    stored: usize,
}

impl<'a> StoredMatrix<'a> {
    fn open(file: &'a Hdf5Reader, group: &'a str, rows: usize, columns: usize) -> Result<Self> {
        let stated_rows = read_size(file, &format!("{group}/m"))?;
        let stated_columns = read_size(file, &format!("{group}/n"))?;
        RawMatrix::new(&format!("/{group}"), stated_rows, stated_columns)
            .check_shape(rows, columns)?;
        let storage = file.integer(&format!("{group}/nz"))?;
        ensure!(
            storage != 0 || !has_values(file, group),
            "/{group}/nz is 0, but x holds values; give -1 (columns), -2 (rows) or the count of \
             triplets"
        );
        let (outer_axis, offsets) = match storage {
            // In triplets `p` holds the columns, although fclib.h says the reverse.
            0.. => (MatrixAxis::Columns, None),
            COMPRESSED_COLUMNS => (
                MatrixAxis::Columns,
                Some(read_offsets(file, group, columns)?),
            ),
            COMPRESSED_ROWS => (MatrixAxis::Rows, Some(read_offsets(file, group, rows)?)),
            _ => {
                return Err(invalid!(
                    "/{group}/nz is {storage}; expected -1 (columns), -2 (rows) or a count of \
                     triplets"
                ));
            }
        };
        let stored = match &offsets {
            Some(offsets) => offsets[offsets.len() - 1],
            None => storage as usize,
        };
        Ok(Self {
            file,
            group,
            rows,
            columns,
            outer_axis,
            offsets,
            stored,
        })
    }

    /// The entries, with the indices along `row_axis` as their rows.
    fn entries(&self, row_axis: MatrixAxis) -> Result<MatrixEntries> {
        let group = self.group;
        let mut entries = MatrixEntries::default();
        // `i` is read first, since the offsets are not trusted with memory until it is that long.
        let inner_path = format!("{group}/i");
        if row_axis == self.outer_axis {
            entries.columns = leading_indices(self.file, &inner_path, self.stored)?;
            entries.rows = self.outer_indices()?;
        } else {
            entries.rows = leading_indices(self.file, &inner_path, self.stored)?;
            entries.columns = self.outer_indices()?;
        }
        let values_path = format!("{group}/x");
        check_length(self.file, &values_path, self.stored)?;
        entries.values = self.file.reals(&values_path)?;
        entries.values.truncate(self.stored);
        entries.drop_zeros();

        for (first, second) in entries.places() {
            let checked = match row_axis {
                MatrixAxis::Rows => check_inside(first, second, self.rows, self.columns),
                MatrixAxis::Columns => check_inside(second, first, self.rows, self.columns),
            };
            checked.map_err(|error| invalid!("/{group}: {error}"))?;
        }
        if is_packed(self.file, group)? {
            ensure!(
                self.rows == self.columns,
                "/{group} is marked {SYMMETRIC_PACKED} but is not square"
            );
            entries
                .mirror()
                .map_err(|error| invalid!("/{group} is marked {SYMMETRIC_PACKED} but {error}"))?;
        }
        Ok(entries)
    }

    /// Each entry's index along the outer axis.
    fn outer_indices<T: StoredIndex>(&self) -> Result<Vec<T>> {
        let Some(offsets) = &self.offsets else {
            return leading_indices(self.file, &format!("{}/p", self.group), self.stored);
        };
        let mut indices = Vec::with_capacity(self.stored);
        for (line, span) in (0..).zip(offsets.windows(2)) {
            indices.extend(repeat_n(T::of(line), span[1] - span[0]));
        }
        Ok(indices)
    }
}

/// A type that holds FCLIB's 32-bit indices.
trait StoredIndex: Copy {
    fn of(index: u32) -> Self;
}

impl StoredIndex for u32 {
    fn of(index: u32) -> Self {
        index
    }
}

impl StoredIndex for usize {
    fn of(index: u32) -> Self {
        index as usize
    }
}

fn read_size(file: &Hdf5Reader, path: &str) -> Result<usize> {
    usize::try_from(file.integer(path)?).map_err(|_| invalid!("/{path} is negative"))
}

fn has_values(file: &Hdf5Reader, group: &str) -> bool {
    let values = file.reals(&format!("{group}/x")).unwrap_or_default();
    values.iter().any(|&value| value != 0.0)
}

/// The offsets in `p` of so many compressed rows or columns.
fn read_offsets(file: &Hdf5Reader, group: &str, lines: usize) -> Result<Vec<usize>> {
    let offsets: Vec<usize> = leading_indices(file, &format!("{group}/p"), lines + 1)?;
    ensure!(
        offsets[0] == 0 && offsets.is_sorted(),
        "/{group}/p must start at 0 and never fall; indices start at 0"
    );
    Ok(offsets)
}

fn check_length(file: &Hdf5Reader, path: &str, used: usize) -> Result<()> {
    let length = file.length(path)?;
    ensure!(
        length >= used,
        "/{path} has {length} entries, but its matrix needs {used}"
    );
    Ok(())
}

/// The first `used` entries of a dataset of indices, which may be stored as floats.
fn leading_indices<T: StoredIndex>(file: &Hdf5Reader, path: &str, used: usize) -> Result<Vec<T>> {
    check_length(file, path, used)?;
    let mut indices = Vec::with_capacity(used);
    file.for_each_piece(path, |piece| {
        let wanted = &piece[..piece.len().min(used - indices.len())];
        if let Some(value) = wanted
            .iter()
            .find(|&&value| f64::from(value as u32) != value)
        {
            return Err(invalid!(
                "/{path} holds {value}, but needs whole numbers from 0 that fit 32 bits"
            ));
        }
        indices.extend(wanted.iter().map(|&value| T::of(value as u32)));
        Ok(())
    })?;
    Ok(indices)
}

/// A whole dataset of indices.
pub(super) fn read_indices(file: &Hdf5Reader, path: &str) -> Result<Vec<usize>> {
    leading_indices(file, path, file.length(path)?)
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

/// Writes a matrix as compressed columns.
pub(super) fn write_matrix(
    file: &mut Hdf5Writer,
    group: &str,
    matrix: &SparseMatrix,
) -> Result<()> {
    let storage = MatrixStorage::CompressedColumns;
    write_transposed(file, group, &matrix.transposed(), storage)
}

/// Writes the matrix of which this is the transpose, column by column.
pub(super) fn write_transposed(
    file: &mut Hdf5Writer,
    group: &str,
    transposed: &SparseMatrix,
    storage: MatrixStorage,
) -> Result<()> {
    let (offsets, rows, values) = transposed.compressed_rows();
    file.indices(&format!("{group}/m"), &[transposed.columns()])?;
    file.indices(&format!("{group}/n"), &[transposed.rows()])?;
    file.indices(&format!("{group}/nzmax"), &[values.len()])?;
    match storage {
        MatrixStorage::CompressedColumns => {
            file.values(&format!("{group}/nz"), &[COMPRESSED_COLUMNS as i32])?;
            file.indices(&format!("{group}/p"), offsets)?;
        }
        MatrixStorage::Triplets => {
            let columns: Vec<usize> = transposed.triplets().map(|(column, ..)| column).collect();
            file.indices(&format!("{group}/nz"), &[values.len()])?;
            file.indices(&format!("{group}/p"), &columns)?;
        }
    }
    file.indices(&format!("{group}/i"), rows)?;
    file.values(&format!("{group}/x"), values)
}
