//! A problem from a Matrix Market file and two vectors.

use std::path::Path;

use super::list::List;
use super::raw::RawMatrix;
use super::tokens::Tokens;
use super::{Content, ProblemFile};
use crate::common::limits::check_numbers;
use crate::common::{Error, Result, ensure, invalid};
use crate::problems::{Block, Problem};

pub(super) fn is_market(text: &str) -> bool {
    text.trim_start()
        .get(..14)
        .is_some_and(|banner| banner.eq_ignore_ascii_case("%%MatrixMarket"))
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
    let mut warnings = Vec::new();
    let matrix =
        from_file(delassus, &mut warnings, |text, warnings| {
            let cut_off = !text.ends_with(char::is_whitespace);
            warnings.extend(cut_off.then(|| {
                "its last line has no end, so its last number may be cut short".to_owned()
            }));
            matrix(text)
        })?;
    // The header's size alone is not trusted with memory.
    let longest = matrix.rows.min(3 * matrix.entries.len());
    let vector = |text: &str, warnings: &mut Vec<String>| vector(text, longest, warnings);
    let values = from_file(free_velocities, &mut warnings, vector)?;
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
        Coefficients::File(path) => from_file(path, &mut warnings, vector)?,
    };
    ensure!(
        mu.len() == contacts,
        "mu has {} values for {contacts} contacts; give one for each, or a number for all, as in --mu 0.5",
        mu.len()
    );
    let matrix = matrix
        .with_shape(rows, rows)
        .map_err(|error| error.in_file(delassus))?;
    let triangular = matrix.mirrored_triangle().is_some();
    warnings.extend(
        triangular.then(|| {
            "N is triangular; if it is half of a symmetric matrix, say `symmetric` in its first line".to_owned()
        }),
    );
    let problem = Problem::assembled(
        mu.into_iter()
            .map(|mu| Block::contact(dimension, mu))
            .collect(),
        matrix,
        values,
    )?;
    Ok(ProblemFile {
        warnings,
        ..problem.into()
    })
}

fn from_file<T>(
    path: &Path,
    warnings: &mut Vec<String>,
    parse: impl Fn(&str, &mut Vec<String>) -> Result<T>,
) -> Result<T> {
    let Content::Text(text) = Content::of(path)? else {
        return Err(Error::file(
            path,
            "is HDF5; expected Matrix Market or plain text",
        ));
    };
    let mut own = Vec::new();
    let parsed = check_numbers(&text, 1)
        .and_then(|()| parse(&text, &mut own))
        .map_err(|error| error.in_file(path));
    warnings.extend(
        own.into_iter()
            .map(|warning| format!("{}: {warning}", path.display())),
    );
    parsed
}

fn matrix(text: &str) -> Result<RawMatrix> {
    ensure!(
        is_market(text),
        "does not start with %%MatrixMarket; write it with scipy.io.mmwrite or MATLAB's mmwrite"
    );
    let banner = text
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default()
        .to_lowercase();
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
    if mirror {
        check_numbers(text, 2)?;
    }
    let mut tokens = Tokens::new(text);
    let is_preamble = |line: &&str| {
        line.trim_start()
            .chars()
            .next()
            .is_none_or(|first| first == '%')
    };
    tokens.position = text
        .split_inclusive('\n')
        .take_while(is_preamble)
        .map(str::len)
        .sum();
    let (rows, columns) = (
        tokens.count(&"the number of rows")?,
        tokens.count(&"the number of columns")?,
    );
    ensure!(
        !mirror || rows == columns,
        "a symmetric matrix cannot be {rows} by {columns}"
    );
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
                matrix.push(
                    row,
                    column,
                    tokens.real(&format_args!("entry ({}, {})", row + 1, column + 1))?,
                );
            }
        }
    }
    ensure!(
        tokens.rest().next().is_none(),
        "there are more entries than the header says"
    );
    if mirror {
        matrix
            .mirror()
            .map_err(|error| invalid!("it is marked symmetric, but {error}"))?;
    }
    Ok(matrix)
}

/// One row or one column, of at most `longest` values if it is sparse. A table is refused, since NumPy
/// and MATLAB would flatten it in different orders.
fn vector(text: &str, longest: usize, warnings: &mut Vec<String>) -> Result<Vec<f64>> {
    if is_market(text) {
        let RawMatrix {
            rows,
            columns,
            entries,
            ..
        } = matrix(text)?;
        ensure!(
            rows == 1 || columns == 1,
            "is {rows} by {columns}; write it as one column"
        );
        ensure!(
            rows * columns <= longest.max(text.len()),
            "claims {} values, more than N can need",
            rows * columns
        );
        let mut values = vec![0.0; rows * columns];
        entries
            .into_iter()
            .for_each(|(row, column, value)| values[row + column] += value);
        return Ok(values);
    }
    let list = List::parse(text)?;
    ensure!(
        !list.is_table(),
        "holds a table; write the values as one column, contact by contact"
    );
    warnings.extend(
        list.has_decimal_commas
            .then(|| "its commas were read as decimal commas".to_owned()),
    );
    Ok(list.table.values)
}
