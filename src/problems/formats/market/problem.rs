//! Puts a problem together from separate files of N, r and μ.

use std::path::{Path, PathBuf};

use super::matrix;
use crate::common::limits::check_numbers;
use crate::common::{Error, Result, ensure};
use crate::problems::formats::contacts::contacts_of;
use crate::problems::formats::content::Content;
use crate::problems::formats::list::NumberList;
use crate::problems::formats::raw::RawMatrix;
use crate::problems::{BlockKind, Problem, ProblemFile};

/// Where the friction coefficients of a Matrix Market problem come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum FrictionCoefficients {
    /// One μ for all contacts.
    Shared(f64),
    /// A file with one column or row of numbers, one for each contact.
    File(PathBuf),
}

/// The problem with contacts of this kind that N, r and μ describe.
pub(crate) fn read(
    delassus_path: &Path,
    free_velocities_path: &Path,
    friction: &FrictionCoefficients,
    kind: BlockKind,
) -> Result<ProblemFile> {
    let mut warnings = Vec::new();
    let delassus = read_delassus(delassus_path, &mut warnings)?;
    // A sparse vector may be as long as N's header says. But a header alone is not trusted with
    // memory, so at most one contact is allowed for each entry that N really has.
    let most_rows = BlockKind::Contact.rows() * delassus.entries.len();
    let longest = delassus.rows.min(most_rows);

    let free_velocities = read_vector(free_velocities_path, longest, &mut warnings)?;
    let rows = free_velocities.len();
    ensure!(
        delassus.rows == rows && delassus.columns == rows,
        "N is {} by {}, but r has {rows} values; N must be square, with a row for each value",
        delassus.rows,
        delassus.columns
    );
    let dimension = kind.rows();
    ensure!(
        rows.is_multiple_of(dimension),
        "{rows} rows do not make contacts of {dimension} rows each; check --dimension"
    );

    let contacts = rows / dimension;
    let friction = match friction {
        FrictionCoefficients::Shared(mu) => vec![*mu; contacts],
        FrictionCoefficients::File(path) => read_vector(path, longest, &mut warnings)?,
    };
    ensure!(
        friction.len() == contacts,
        "mu has {} values for {contacts} contacts; give one for each, or a number for all, as in \
         --mu 0.5",
        friction.len()
    );

    let delassus = delassus
        .with_shape(rows, rows)
        .map_err(|error| error.in_file(delassus_path))?;
    if delassus.is_one_triangle() {
        let warning = "N is triangular; if it is half of a symmetric matrix, say `symmetric` in \
                       its first line";
        warnings.push(warning.to_owned());
    }
    let problem = Problem::assembled(contacts_of(kind, &friction), delassus, free_velocities)?;
    let mut file = ProblemFile::from(problem);
    file.warnings = warnings;
    Ok(file)
}

fn read_text(path: &Path) -> Result<String> {
    let Content::Text(text) = Content::of(path)? else {
        return Err(Error::file(
            path,
            "is HDF5; expected Matrix Market or plain text",
        ));
    };
    check_numbers(&text, 1).map_err(|error| error.in_file(path))?;
    Ok(text)
}

fn read_delassus(path: &Path, warnings: &mut Vec<String>) -> Result<RawMatrix> {
    let text = read_text(path)?;
    if !text.ends_with(char::is_whitespace) {
        warnings.push(format!(
            "{}: its last line has no end, so its last number may be cut short",
            path.display()
        ));
    }
    matrix::parse(&text).map_err(|error| error.in_file(path))
}

/// One row or one column, as Matrix Market or as plain numbers. A table is refused, since NumPy and
/// MATLAB would flatten it in different orders.
fn read_vector(path: &Path, longest: usize, warnings: &mut Vec<String>) -> Result<Vec<f64>> {
    let text = read_text(path)?;
    if matrix::has_banner(&text) {
        return parse_market_vector(&text, longest).map_err(|error| error.in_file(path));
    }
    let list = NumberList::parse(&text).map_err(|error| error.in_file(path))?;
    if !list.is_vector() {
        return Err(Error::file(
            path,
            "holds a table; write the values as one column, contact by contact",
        ));
    }
    if list.has_decimal_commas {
        warnings.push(format!(
            "{}: its commas were read as decimal commas",
            path.display()
        ));
    }
    Ok(list.table.values)
}

/// A sparse vector may claim more values than its text has bytes, but then at most `longest`.
fn parse_market_vector(text: &str, longest: usize) -> Result<Vec<f64>> {
    let vector = matrix::parse(text)?;
    ensure!(
        vector.rows == 1 || vector.columns == 1,
        "is {} by {}; write it as one column",
        vector.rows,
        vector.columns
    );
    let length = vector.rows * vector.columns;
    ensure!(
        length <= longest.max(text.len()),
        "claims {length} values, more than N can need"
    );
    let mut values = vec![0.0; length];
    for (row, column, value) in vector.entries {
        // One of the two indices is 0.
        values[row + column] += value;
    }
    Ok(values)
}
