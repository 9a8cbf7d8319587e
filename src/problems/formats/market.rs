//! Matrix Market files and plain lists of numbers, as NumPy, SciPy and MATLAB write them.

use std::path::Path;

use super::raw::RawMatrix;
use super::text::{excerpt, real};
use super::tokens::Tokens;
use super::{Content, ProblemFile};
use crate::problems::{Block, Error, Problem, Result, ensure, invalid};

pub(super) fn is_market(text: &str) -> bool {
    text.trim_start().get(..14).is_some_and(|banner| banner.eq_ignore_ascii_case("%%MatrixMarket"))
}

/// Where the friction coefficients come from.
pub(crate) enum Coefficients<'a> {
    Shared(f64),
    File(&'a Path),
}

/// The contacts of `dimension` rows that N, r and μ describe.
pub(crate) fn read(
    delassus: &Path,
    free_velocities: &Path,
    mu: Coefficients<'_>,
    dimension: usize,
) -> Result<ProblemFile> {
    let (matrix, values) = (from_file(delassus, matrix)?, from_file(free_velocities, vector)?);
    let (rows, contacts) = (values.len(), values.len() / dimension);
    ensure!(
        (matrix.rows, matrix.columns) == (rows, rows),
        "N is {} by {}, but r has {rows} values; N must be square, with a row for each value",
        matrix.rows,
        matrix.columns
    );
    ensure!(
        rows.is_multiple_of(dimension),
        "{rows} rows do not make contacts of {dimension} rows each; check --dimension"
    );
    let mu = match mu {
        Coefficients::Shared(mu) => vec![mu; contacts],
        Coefficients::File(path) => from_file(path, vector)?,
    };
    ensure!(
        mu.len() == contacts,
        "mu has {} values for {contacts} contacts; give one for each, or a number for all, as in --mu 0.5",
        mu.len()
    );
    let matrix = matrix.with_shape(rows, rows).map_err(|error| error.in_file(delassus))?;
    Ok(Problem::assembled(mu.into_iter().map(|mu| Block::contact(dimension, mu)).collect(), matrix, values)?.into())
}

fn from_file<T>(path: &Path, parse: fn(&str) -> Result<T>) -> Result<T> {
    match Content::of(path)? {
        Content::Hdf5 => Err(Error::file(path, "is HDF5; expected Matrix Market or plain text")),
        Content::Text(text) => parse(&text).map_err(|error| error.in_file(path)),
    }
}

fn matrix(text: &str) -> Result<RawMatrix> {
    ensure!(is_market(text), "does not start with %%MatrixMarket; write it with scipy.io.mmwrite or MATLAB's mmwrite");
    let banner = text.trim_start().lines().next().unwrap_or_default().to_lowercase();
    let (sparse, mirror) = match banner.split_whitespace().collect::<Vec<_>>()[1..] {
        [
            "matrix",
            storage @ ("coordinate" | "array"),
            "real" | "double" | "integer",
            symmetry @ ("general" | "symmetric"),
        ] => (storage == "coordinate", symmetry == "symmetric"),
        _ => {
            return Err(invalid!(
                "line 1: expected a matrix that is coordinate or array, real or integer, and general or symmetric"
            ));
        }
    };
    let mut tokens = Tokens::new(text);
    let is_preamble = |line: &&str| line.trim_start().chars().next().is_none_or(|first| first == '%');
    tokens.position = text.split_inclusive('\n').take_while(is_preamble).map(str::len).sum();
    let (rows, columns) = (tokens.count(&"the number of rows")?, tokens.count(&"the number of columns")?);
    ensure!(!mirror || rows == columns, "a symmetric matrix cannot be {rows} by {columns}");
    let mut matrix = RawMatrix::new("N", rows, columns);
    if sparse {
        for entry in 1..=tokens.count(&"the number of entries")? {
            let what = format_args!("entry {entry}");
            let (row, column) = (tokens.count(&what)?, tokens.count(&what)?);
            ensure!(
                (1..=rows).contains(&row) && (1..=columns).contains(&column),
                "entry {entry} is at ({row}, {column}), outside the {rows} by {columns} matrix; indices start at 1"
            );
            matrix.push(row - 1, column - 1, tokens.real(&what)?);
        }
    } else {
        for column in (0..columns).take_while(|_| rows > 0) {
            for row in if mirror { column } else { 0 }..rows {
                matrix.push(row, column, tokens.real(&format_args!("entry ({}, {})", row + 1, column + 1))?);
            }
        }
    }
    ensure!(tokens.rest().next().is_none(), "there are more entries than the header says");
    if mirror {
        matrix.mirror().map_err(|error| invalid!("it is marked symmetric, but {error}"))?;
    }
    Ok(matrix)
}

/// One row or one column. A table is refused, since NumPy and MATLAB would flatten it in different orders.
pub(super) fn vector(text: &str) -> Result<Vec<f64>> {
    if is_market(text) {
        let RawMatrix { rows, columns, entries, .. } = matrix(text)?;
        ensure!(rows == 1 || columns == 1, "is {rows} by {columns}; write it as one column");
        ensure!(
            rows * columns <= text.len(),
            "claims {} values, more than it holds; write it as a dense array",
            rows * columns
        );
        let mut values = vec![0.0; rows * columns];
        entries.into_iter().for_each(|(row, column, value)| values[row + column] += value);
        return Ok(values);
    }
    let lines =
        (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']));
    let (mut values, mut line_count) = (Vec::new(), 0);
    for (number, line) in lines {
        let numbers = |separators: &[char]| -> Result<Vec<f64>> {
            let words = line.split(|letter: char| letter.is_whitespace() || separators.contains(&letter));
            let value =
                |word: &str| real(word).ok_or_else(|| invalid!("line {number}: `{}` is not a number", excerpt(word)));
            words.filter(|word| !word.is_empty()).map(value).collect()
        };
        // A comma is decimal where that reading works, and else a separator.
        values.extend(numbers(&[';']).or_else(|_| numbers(&[';', ',']))?);
        line_count += 1;
        ensure!(
            line_count == 1 || values.len() == line_count,
            "line {number}: this is a table; write the values as one column, contact by contact"
        );
    }
    Ok(values)
}
