//! A matrix as a file states it, before its claimed size is trusted.

use crate::common::{Result, ensure};
use crate::problems::{Block, Problem, ProblemFile, SparseMatrix, Triplet};

pub(super) const ROLLING_FRICTION: &str =
    "rolling friction (5 rows a contact) is not supported; use a file with 2D or 3D contacts";

pub(crate) const MIRRORED_MASS: &str = "M holds only one triangle; it was mirrored to be symmetric";

#[derive(Clone, Debug, Default)]
pub(super) struct RawMatrix {
    pub name: String,
    pub rows: usize,
    pub columns: usize,
    pub entries: Vec<Triplet>,
}

impl RawMatrix {
    pub fn new(name: &str, rows: usize, columns: usize) -> Self {
        Self {
            name: name.to_owned(),
            rows,
            columns,
            entries: Vec::new(),
        }
    }

    pub fn push(&mut self, row: usize, column: usize, value: f64) {
        if value != 0.0 {
            self.entries.push((row, column, value));
        }
    }

    /// Completes a symmetric matrix of which one triangle is given.
    pub fn mirror(&mut self) -> Result<()> {
        let off_diagonal = self.entries.iter().filter(|(row, column, _)| row != column);
        let mirror: Vec<Triplet> = off_diagonal
            .map(|&(row, column, value)| (column, row, value))
            .collect();
        ensure!(
            mirror.iter().all(|(row, column, _)| row < column)
                || mirror.iter().all(|(row, column, _)| row > column),
            "has entries in both triangles; remove the mark or one triangle"
        );
        self.entries.extend(mirror);
        Ok(())
    }

    /// The matrix, if it has this shape. Callers take the shape from vectors that they have read,
    /// so no memory is allocated on the word of a header.
    pub fn with_shape(self, rows: usize, columns: usize) -> Result<SparseMatrix> {
        let Self {
            name,
            rows: found_rows,
            columns: found_columns,
            entries,
        } = self;
        ensure!(
            (found_rows, found_columns) == (rows, columns),
            "{name} is {found_rows} by {found_columns}, but the vectors beside it need {rows} by {columns}"
        );
        SparseMatrix::from_triplets(rows, columns, entries)
            .map_err(|error| crate::common::invalid!("{name}: {error}"))
    }
}

/// A matrix-free problem from a file. Some files hold one triangle of M and do not say so.
pub(super) fn global_file(
    blocks: Vec<Block>,
    mass: RawMatrix,
    directions: &SparseMatrix,
    momentum: Vec<f64>,
    bias: Vec<f64>,
) -> Result<ProblemFile> {
    let mass = mass.with_shape(momentum.len(), momentum.len())?;
    let mirrored = mass.mirrored_triangle();
    let warning = mirrored.is_some().then(|| MIRRORED_MASS.to_owned());
    let problem =
        Problem::matrix_free(blocks, mirrored.unwrap_or(mass), directions, momentum, bias)?;
    Ok(ProblemFile {
        warnings: warning.into_iter().collect(),
        ..problem.into()
    })
}
