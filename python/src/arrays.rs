//! NumPy's arrays as the library's vectors and matrices, and back.

use conebench::{Problem, SparseMatrix};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;

/// A vector of `f64` in Python.
pub(crate) type Array<'py> = Bound<'py, PyArray1<f64>>;

/// Copies whatever a user gives as one number for each of the problem's rows. If it is refused,
/// `values` stays as it was. `name` is for the message.
pub(crate) fn copy_rows(
    values: &mut Vec<f64>,
    given: &Bound<'_, PyAny>,
    problem: &Problem,
    name: &str,
) -> PyResult<()> {
    let array = packed_rows(given, problem, name)?;
    values.clear();
    values.extend_from_slice(array.as_slice()?);
    Ok(())
}

/// The same without a copy, where the user's array allows that.
pub(crate) fn packed_rows<'py>(
    given: &Bound<'py, PyAny>,
    problem: &Problem,
    name: &str,
) -> PyResult<PyReadonlyArray1<'py, f64>> {
    // What solvers nearly always give. A subclass may have a mask.
    let array = match given.cast_exact::<PyArray1<f64>>() {
        Ok(array) if array.len() == problem.rows() && is_packed(array) => array.clone(),
        _ => {
            let arrays = given.py().import("conebench._arrays")?;
            let arguments = (name, given, problem.rows(), rows_of_each_block(problem));
            arrays.call_method1("row_values", arguments)?.cast_into()?
        }
    };
    Ok(array.try_readonly()?)
}

/// As [`copy_rows`], into a new vector.
pub(crate) fn rows_of(
    given: &Bound<'_, PyAny>,
    problem: &Problem,
    name: &str,
) -> PyResult<Vec<f64>> {
    let mut values = Vec::new();
    copy_rows(&mut values, given, problem, name)?;
    Ok(values)
}

fn is_packed(array: &Array<'_>) -> bool {
    array.is_contiguous() && array.data().is_aligned()
}

/// `None` unless all blocks have the same number.
fn rows_of_each_block(problem: &Problem) -> Option<usize> {
    let rows = problem.blocks().first()?.rows();
    let are_alike = problem.blocks().iter().all(|block| block.rows() == rows);
    are_alike.then_some(rows)
}

/// A matrix as the package hands it over: `_arrays.Triplets`.
#[derive(FromPyObject)]
pub(crate) struct TripletArrays<'py> {
    name: String,
    shape: (usize, usize),
    rows: PyReadonlyArray1<'py, usize>,
    columns: PyReadonlyArray1<'py, usize>,
    values: PyReadonlyArray1<'py, f64>,
}

/// A copy that needs no GIL.
pub(crate) struct Triplets {
    name: String,
    shape: (usize, usize),
    entries: Vec<(usize, usize, f64)>,
}

impl TripletArrays<'_> {
    pub fn copied(self) -> PyResult<Triplets> {
        let mut entries = Vec::with_capacity(self.values.len());
        let places = self.rows.as_slice()?.iter().zip(self.columns.as_slice()?);
        for ((&row, &column), &value) in places.zip(self.values.as_slice()?) {
            entries.push((row, column, value));
        }
        Ok(Triplets {
            name: self.name,
            shape: self.shape,
            entries,
        })
    }
}

impl Triplets {
    pub fn into_matrix(self) -> conebench::Result<SparseMatrix> {
        let (rows, columns) = self.shape;
        SparseMatrix::from_triplets(rows, columns, self.entries)
            .map_err(|error| conebench::Error::Invalid(format!("in {}, {error}", self.name)))
    }
}

/// A matrix as the package takes it back.
#[derive(IntoPyObject)]
pub(crate) struct MatrixParts<'py> {
    shape: (usize, usize),
    rows: Bound<'py, PyArray1<usize>>,
    columns: Bound<'py, PyArray1<usize>>,
    values: Array<'py>,
    /// The time that it took to compute the matrix, as opposed to copying it.
    forming_seconds: f64,
}

impl<'py> MatrixParts<'py> {
    pub fn of(py: Python<'py>, matrix: &SparseMatrix, forming_seconds: f64) -> Self {
        let mut rows = Vec::new();
        let mut columns = Vec::new();
        let mut values = Vec::new();
        for (row, column, value) in matrix.triplets() {
            rows.push(row);
            columns.push(column);
            values.push(value);
        }
        Self {
            shape: (matrix.rows(), matrix.columns()),
            rows: PyArray1::from_vec(py, rows),
            columns: PyArray1::from_vec(py, columns),
            values: PyArray1::from_vec(py, values),
            forming_seconds,
        }
    }
}
