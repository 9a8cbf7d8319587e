//! A matrix in a `.dat` file, in each of Siconos' three storages.

use std::ops::Range;

use crate::common::{Result, ensure, invalid};
use crate::problems::formats::raw::RawMatrix;
use crate::problems::formats::tokens::Tokens;

/// Siconos' codes for a matrix's storage.
pub(super) const DENSE: usize = 0;
pub(super) const BLOCKS: usize = 1;
pub(super) const SPARSE: usize = 2;

/// Its codes for the "origin" of a sparse matrix.
const TRIPLETS: usize = 1;
const COMPRESSED_COLUMNS: usize = 2;
/// Triplets of one triangle of a symmetric matrix.
const HALF_TRIPLETS: usize = 4;

/// A matrix, with the blocks that a mixed problem takes from it.
pub(super) struct DatMatrix {
    pub matrix: RawMatrix,
    /// The first row of each block row, then the number of rows. Empty for other storages.
    pub block_row_starts: Vec<usize>,
}

/// Reads the storage, the rows, the columns and then the entries.
pub(super) fn read_matrix(tokens: &mut Tokens<'_>, name: &str) -> Result<DatMatrix> {
    let what = format!("the header of {name}");
    let storage = tokens.count(&what)?;
    let rows = tokens.count(&what)?;
    let columns = tokens.count(&what)?;
    let mut matrix = RawMatrix::new(name, rows, columns);
    let mut block_row_starts = Vec::new();
    match storage {
        DENSE => read_dense(tokens, &mut matrix)?,
        BLOCKS => {
            let structure = BlockStructure::read(tokens, &matrix)?;
            structure.read_values(tokens, &mut matrix)?;
            block_row_starts = structure.row_starts;
        }
        SPARSE => read_sparse(tokens, &mut matrix)?,
        _ => {
            return Err(invalid!(
                "{name} has storage kind {storage}; expected 0 (dense), 1 (blocks) or 2 (sparse)"
            ));
        }
    }
    Ok(DatMatrix {
        matrix,
        block_row_starts,
    })
}

/// The size once more, then all entries.
fn read_dense(tokens: &mut Tokens<'_>, matrix: &mut RawMatrix) -> Result<()> {
    let what = format!("the size of {}", matrix.name);
    let rows = tokens.count(&what)?;
    let columns = tokens.count(&what)?;
    ensure!(
        rows == matrix.rows && columns == matrix.columns,
        "the two sizes given for {} differ",
        matrix.name
    );
    read_by_columns(tokens, matrix, 0..rows, 0..columns)
}

/// All entries in these rows and columns, one column after another.
fn read_by_columns(
    tokens: &mut Tokens<'_>,
    matrix: &mut RawMatrix,
    rows: Range<usize>,
    columns: Range<usize>,
) -> Result<()> {
    // With nothing to read, the end of the file would not stop a false number of columns.
    if rows.is_empty() {
        return Ok(());
    }
    for column in columns {
        for row in rows.clone() {
            let name = &matrix.name;
            let value =
                tokens.real(format_args!("entry ({row}, {column}) of the matrix {name}"))?;
            matrix.push(row, column, value);
        }
    }
    Ok(())
}

/// Where the dense blocks of a matrix stand, as compressed block rows.
struct BlockStructure {
    /// The first row of each block row, then the number of rows.
    row_starts: Vec<usize>,
    /// The same for the columns.
    column_starts: Vec<usize>,
    /// Block row i holds the blocks numbered `offsets[i]..offsets[i + 1]`.
    offsets: Vec<usize>,
    /// The block column of each block.
    block_columns: Vec<usize>,
}

impl BlockStructure {
    fn read(tokens: &mut Tokens<'_>, matrix: &RawMatrix) -> Result<Self> {
        let what = format!("the block structure of {}", matrix.name);
        let block_count = tokens.count(&what)?;
        let row_count = tokens.count(&what)?;
        let column_count = tokens.count(&what)?;
        let row_starts = read_starts(tokens, row_count, matrix.rows, &what)?;
        let column_starts = read_starts(tokens, column_count, matrix.columns, &what)?;
        let offset_count = tokens.count(&what)?;
        let stored_count = tokens.count(&what)?;
        let offsets = tokens.counts(offset_count, &what)?;
        let block_columns = tokens.counts(stored_count, &what)?;

        let offsets_fit = offsets.is_sorted()
            && offsets.len() <= row_starts.len()
            && offsets.first().is_none_or(|&first| first == 0)
            && offsets.last().copied().unwrap_or(0) == stored_count;
        let columns_fit = block_columns.iter().all(|&column| column < column_count);
        ensure!(
            offsets_fit && columns_fit && stored_count == block_count,
            "{what} is inconsistent: its offsets and block columns do not describe {block_count} \
             blocks"
        );
        Ok(Self {
            row_starts,
            column_starts,
            offsets,
            block_columns,
        })
    }

    /// Each block's number, then its entries.
    fn read_values(&self, tokens: &mut Tokens<'_>, matrix: &mut RawMatrix) -> Result<()> {
        for (block_row, span) in self.offsets.windows(2).enumerate() {
            for number in span[0]..span[1] {
                let name = &matrix.name;
                let found = tokens.count(format_args!("the number of block {number} of {name}"))?;
                ensure!(
                    found == number,
                    "block {number} of {name} is numbered {found}; values are missing"
                );
                let block_column = self.block_columns[number];
                let rows = self.row_starts[block_row]..self.row_starts[block_row + 1];
                let columns =
                    self.column_starts[block_column]..self.column_starts[block_column + 1];
                read_by_columns(tokens, matrix, rows, columns)?;
            }
        }
        Ok(())
    }
}

/// The file gives where each of `count` blocks ends, and the last must end at `total`.
fn read_starts(
    tokens: &mut Tokens<'_>,
    count: usize,
    total: usize,
    what: &str,
) -> Result<Vec<usize>> {
    let mut starts = vec![0];
    starts.extend(tokens.counts(count, what)?);
    ensure!(
        starts.is_sorted() && starts[count] == total,
        "{what} does not add up to its size"
    );
    Ok(starts)
}

/// CSparse's printed form: a banner that ends in `nnz: 9`, then the entries.
fn read_sparse(tokens: &mut Tokens<'_>, matrix: &mut RawMatrix) -> Result<()> {
    let what = format!("the sparse matrix {}", matrix.name);
    let origin = tokens.count(&what)?;
    ensure!(
        matches!(origin, TRIPLETS | COMPRESSED_COLUMNS | HALF_TRIPLETS),
        "{what} has origin {origin}; expected 1 (triplets), 2 (compressed columns) or 4 (triplets \
         of one triangle)"
    );
    while tokens.word(&what)? != "nnz:" {}
    let stored = tokens.count(&what)?;
    if origin == COMPRESSED_COLUMNS {
        return read_compressed_columns(tokens, matrix, stored, &what);
    }
    read_triplets(tokens, matrix, stored, &what)?;
    if origin == HALF_TRIPLETS {
        let misfit =
            |cause: &str| invalid!("{what} is marked as half of a symmetric one but {cause}");
        if matrix.rows != matrix.columns {
            return Err(misfit("is not square"));
        }
        matrix.mirror().map_err(|error| misfit(error.cause()))?;
    }
    Ok(())
}

/// Lines of `ROW COLUMN : VALUE`.
fn read_triplets(
    tokens: &mut Tokens<'_>,
    matrix: &mut RawMatrix,
    stored: usize,
    what: &str,
) -> Result<()> {
    for _ in 0..stored {
        let row = tokens.count(what)?;
        let column = tokens.count(what)?;
        tokens.keyword(":", what)?;
        matrix.push(row, column, tokens.real(what)?);
    }
    Ok(())
}

/// For each column `col COLUMN : locations FIRST to LAST`, then lines of `ROW : VALUE`.
fn read_compressed_columns(
    tokens: &mut Tokens<'_>,
    matrix: &mut RawMatrix,
    stored: usize,
    what: &str,
) -> Result<()> {
    tokens.keyword("1-norm:", what)?;
    tokens.word(what)?;
    let mut found = 0;
    while tokens.rest().next() == Some("col") {
        tokens.keyword("col", what)?;
        let column = tokens.count(what)?;
        tokens.keyword(":", what)?;
        tokens.keyword("locations", what)?;
        let first = tokens.count(what)?;
        tokens.keyword("to", what)?;
        // An empty first column reads "0 to -1", so this is no count.
        let last = tokens.real(what)?;
        for _ in first..(last + 1.0) as usize {
            let row = tokens.count(what)?;
            tokens.keyword(":", what)?;
            matrix.push(row, column, tokens.real(what)?);
            found += 1;
        }
    }
    ensure!(
        found == stored,
        "{what} has {found} of its {stored} entries; the file is truncated or damaged"
    );
    Ok(())
}
