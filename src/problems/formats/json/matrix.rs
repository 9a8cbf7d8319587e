//! A matrix in JSON: a list of rows, or its size and its entries.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::common::{Result, invalid};
use crate::problems::formats::raw::RawMatrix;
use crate::problems::{SparseMatrix, Triplet};

/// Matrices up to this many rows and columns are written out in full, for people to read.
const LARGEST_DENSE: usize = 12;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum JsonMatrix {
    /// `[[1, 0], [0, 2]]`.
    Dense(Vec<Vec<f64>>),
    /// `{"rows": 2, "columns": 2, "entries": [[0, 0, 1], [1, 1, 2]]}`.
    Sparse(JsonEntries),
}

/// Indices start at 0, and duplicates add up.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct JsonEntries {
    rows: usize,
    columns: usize,
    entries: Vec<Triplet>,
}

impl JsonEntries {
    fn of(matrix: &SparseMatrix) -> Self {
        Self {
            rows: matrix.rows(),
            columns: matrix.columns(),
            entries: matrix.triplets().collect(),
        }
    }
}

impl JsonMatrix {
    pub fn of(matrix: &SparseMatrix) -> Self {
        let is_small = matrix.rows() <= LARGEST_DENSE && matrix.columns() <= LARGEST_DENSE;
        // An empty list of rows would not say how many columns there are.
        if !is_small || matrix.rows() == 0 {
            return Self::Sparse(JsonEntries::of(matrix));
        }
        let mut rows = vec![vec![0.0; matrix.columns()]; matrix.rows()];
        for (row, column, value) in matrix.triplets() {
            rows[row][column] = value;
        }
        Self::Dense(rows)
    }

    /// `name` is its key.
    pub fn into_raw(self, name: &str) -> Result<RawMatrix> {
        let sparse = match self {
            Self::Sparse(sparse) => sparse,
            Self::Dense(rows) => {
                let matrix =
                    SparseMatrix::from_rows(&rows).map_err(|error| invalid!("{name}: {error}"))?;
                JsonEntries::of(&matrix)
            }
        };
        let mut raw = RawMatrix::new(name, sparse.rows, sparse.columns);
        raw.entries = sparse.entries;
        Ok(raw)
    }
}

/// A derived untagged reader would lose the position and the cause of an error inside the matrix.
impl<'de> Deserialize<'de> for JsonMatrix {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(MatrixVisitor)
    }
}

/// Chooses the form by the opening bracket.
struct MatrixVisitor;

impl<'de> Visitor<'de> for MatrixVisitor {
    type Value = JsonMatrix;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a matrix: a list of rows, or an object with rows, columns and entries")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, rows: A) -> Result<JsonMatrix, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(rows)).map(JsonMatrix::Dense)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<JsonMatrix, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(fields)).map(JsonMatrix::Sparse)
    }
}
