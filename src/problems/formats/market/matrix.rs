//! A real matrix in the Matrix Market format.
//!
//! nalgebra-sparse has a reader too, but its grammar refuses files that people have: with Fortran
//! exponents, decimal commas, the field `double`, a blank line above the size, or several values on
//! a line. It also parses the whole file into a tree of tokens before it keeps the first number.

use crate::common::limits::check_numbers;
use crate::common::{Result, ensure, invalid};
use crate::problems::formats::raw::RawMatrix;
use crate::problems::formats::tokens::Tokens;

/// The first word of a file, in any case.
const BANNER: &str = "%%MatrixMarket";

/// What the first line says, as in `%%MatrixMarket matrix coordinate real symmetric`.
struct Banner {
    storage: MarketStorage,
    /// Whether only one triangle is stored.
    is_symmetric: bool,
}

enum MarketStorage {
    /// Each entry with its row and column.
    Coordinate,
    /// All entries, one column after another.
    Array,
}

impl Banner {
    /// `None` for a kind of matrix that cannot be N, such as a complex one.
    fn parse(text: &str) -> Option<Self> {
        let line = text.trim_start().lines().next()?.to_lowercase();
        let words: Vec<&str> = line.split_whitespace().collect();
        let [
            _,
            "matrix",
            storage,
            "real" | "double" | "integer" | "unsigned-integer",
            symmetry,
        ] = words[..]
        else {
            return None;
        };
        let storage = match storage {
            "coordinate" => MarketStorage::Coordinate,
            "array" => MarketStorage::Array,
            _ => return None,
        };
        let is_symmetric = match symmetry {
            "general" => false,
            "symmetric" => true,
            _ => return None,
        };
        Some(Self {
            storage,
            is_symmetric,
        })
    }
}

/// Whether a text says that it is in this format.
pub(crate) fn has_banner(text: &str) -> bool {
    let start = text.trim_start().get(..BANNER.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(BANNER))
}

/// The matrix, with both triangles if it is symmetric.
pub(super) fn parse(text: &str) -> Result<RawMatrix> {
    ensure!(
        has_banner(text),
        "does not start with {BANNER}; write it with scipy.io.mmwrite or MATLAB's mmwrite"
    );
    let Some(banner) = Banner::parse(text) else {
        return Err(invalid!(
            "line 1: expected a matrix that is coordinate or array, real or integer, and general \
             or symmetric"
        ));
    };
    if banner.is_symmetric {
        // Mirroring makes two entries of each number.
        check_numbers(text, 2)?;
    }

    let mut tokens = Tokens::new(text, preamble_length(text));
    let rows = tokens.count("the number of rows")?;
    let columns = tokens.count("the number of columns")?;
    ensure!(
        !banner.is_symmetric || rows == columns,
        "a symmetric matrix cannot be {rows} by {columns}"
    );
    let mut matrix = RawMatrix::new("N", rows, columns);
    match banner.storage {
        MarketStorage::Coordinate => read_coordinates(&mut tokens, &mut matrix)?,
        MarketStorage::Array => read_array(&mut tokens, &mut matrix, &banner)?,
    }
    ensure!(
        tokens.rest().next().is_none(),
        "there are more entries than the header says"
    );

    if banner.is_symmetric {
        matrix
            .mirror()
            .map_err(|error| invalid!("it is marked symmetric, but {error}"))?;
    }
    Ok(matrix)
}

/// The bytes of the banner, the comments and the blank lines that stand above the size.
fn preamble_length(text: &str) -> usize {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_start();
        if !content.is_empty() && !content.starts_with('%') {
            break;
        }
        length += line.len();
    }
    length
}

fn read_coordinates(tokens: &mut Tokens<'_>, matrix: &mut RawMatrix) -> Result<()> {
    let rows = matrix.rows;
    let columns = matrix.columns;
    let entries = tokens.count("the number of entries")?;
    for entry in 1..=entries {
        let what = format_args!("entry {entry}");
        let row = tokens.count(what)?;
        let column = tokens.count(what)?;
        ensure!(
            (1..=rows).contains(&row) && (1..=columns).contains(&column),
            "entry {entry} is at ({row}, {column}), outside the {rows} by {columns} matrix; \
             indices start at 1"
        );
        matrix.push(row - 1, column - 1, tokens.real(what)?);
    }
    Ok(())
}

/// A symmetric array holds each column from the diagonal down.
fn read_array(tokens: &mut Tokens<'_>, matrix: &mut RawMatrix, banner: &Banner) -> Result<()> {
    // With nothing to read, the end of the file would not stop a false number of columns.
    if matrix.rows == 0 {
        return Ok(());
    }
    for column in 0..matrix.columns {
        let first_row = if banner.is_symmetric { column } else { 0 };
        for row in first_row..matrix.rows {
            let value = tokens.real(format_args!("entry ({}, {})", row + 1, column + 1))?;
            matrix.push(row, column, value);
        }
    }
    Ok(())
}
