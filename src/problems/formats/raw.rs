//! A matrix as a file states it, before its claimed size is trusted.

use crate::common::{Result, ensure, invalid};
use crate::problems::entries::check_one_triangle;
use crate::problems::sparse::add_other_triangle;
use crate::problems::{SparseMatrix, Triplet};

/// A matrix whose size and indices have not been checked.
#[derive(Clone, Debug)]
pub(super) struct RawMatrix {
    /// What messages call it.
    pub name: String,
    pub rows: usize,
    pub columns: usize,
    /// In the order of the file. Duplicates add up.
    pub entries: Vec<Triplet>,
}

impl RawMatrix {
    /// A matrix with no entries yet.
    pub fn new(name: &str, rows: usize, columns: usize) -> Self {
        Self {
            name: name.to_owned(),
            rows,
            columns,
            entries: Vec::new(),
        }
    }

    /// Adds an entry, unless it is zero.
    pub fn push(&mut self, row: usize, column: usize, value: f64) {
        if value != 0.0 {
            self.entries.push((row, column, value));
        }
    }

    /// Completes a symmetric matrix of which one triangle is given.
    pub fn mirror(&mut self) -> Result<()> {
        check_one_triangle(self.entries.iter().map(|&(row, column, _)| (row, column)))?;
        add_other_triangle(&mut self.entries);
        Ok(())
    }

    /// Fails unless it has this shape. Callers take the shape from vectors that they have read, so
    /// no memory is allocated on the word of a header.
    pub fn check_shape(&self, rows: usize, columns: usize) -> Result<()> {
        ensure!(
            self.rows == rows && self.columns == columns,
            "{} is {} by {}, but the vectors beside it need {rows} by {columns}",
            self.name,
            self.rows,
            self.columns
        );
        Ok(())
    }

    /// The matrix, if it has this shape.
    pub fn with_shape(self, rows: usize, columns: usize) -> Result<SparseMatrix> {
        self.check_shape(rows, columns)?;
        let name = self.name;
        SparseMatrix::from_triplets(rows, columns, self.entries)
            .map_err(|error| invalid!("{name}: {error}"))
    }
}
