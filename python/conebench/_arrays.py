"""Brings users' vectors and matrices into the one form that the native module takes, and back."""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from ._native import MatrixParts
    from ._types import Indices, Matrix, Vector

# NumPy's kinds of dtype: booleans, integers, reals, and objects such as fractions.
REAL_KINDS = "biufO"


class Triplets(NamedTuple):
    """A matrix as the native module takes it. Entries in one place add up."""

    name: str
    shape: tuple[int, int]
    rows: Indices
    columns: Indices
    values: Vector


def is_sparse(given: object) -> bool:
    return hasattr(given, "tocoo")


def real_array(name: str, given: Any) -> Vector:
    """An array of any shape in native float64."""
    if given is None:
        raise ValueError(f"{name} must be numbers, not None")
    if np.ma.isMaskedArray(given) and np.ma.is_masked(given):
        raise ValueError(f"{name} must have no masked entries; fill them in")
    try:
        array = np.asarray(given.toarray() if is_sparse(given) else given)
        if array.dtype.kind not in REAL_KINDS:
            raise TypeError(f"its dtype is {array.dtype}")
        return np.require(array, np.float64, ["C_CONTIGUOUS", "ALIGNED"])
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None


def vector(name: str, given: Any, rows_of_each_block: int | None = None) -> Vector:
    """From a flat array, a row, a column, or a table with a line for each block."""
    array = real_array(name, given)
    is_flat = array.ndim <= 1 or (array.ndim == 2 and 1 in array.shape)
    is_table = array.ndim == 2 and array.shape[1] == rows_of_each_block
    if not (is_flat or is_table):
        raise ValueError(f"the shape of {name} is {array.shape}; give a flat vector, block after block")
    return array.reshape(-1)


def spread(name: str, given: Any, length: int) -> Vector:
    """One number becomes a vector of this length."""
    array = real_array(name, given)
    return np.full(length, array) if array.ndim == 0 else array


def row_values(name: str, given: Any, rows: int, rows_of_each_block: int | None) -> Vector:
    """One number for each of a problem's rows. The native module calls this for all but a plain vector."""
    values = vector(name, given, rows_of_each_block)
    if len(values) != rows:
        raise ValueError(f"{name}: there are {len(values)} values, but the problem has {rows} rows; give one for each")
    return values


def triplets(name: str, given: Any) -> Triplets:
    """From a dense matrix, or from any of SciPy's sparse ones."""
    if isinstance(given, Triplets):
        return given
    matrix = given.tocoo() if is_sparse(given) else real_array(name, given)
    if matrix.ndim != 2:
        raise ValueError(f"the shape of {name} is {matrix.shape}; give a matrix, dense or sparse")
    if isinstance(matrix, np.ndarray):
        rows, columns = np.nonzero(matrix)
        return of_entries(name, matrix.shape, rows, columns, matrix[rows, columns])
    return of_entries(name, matrix.shape, matrix.row, matrix.col, matrix.data)


def of_entries(name: str, shape: tuple[int, ...], rows: Any, columns: Any, values: Any) -> Triplets:
    return Triplets(
        name,
        (shape[0], shape[1]),
        np.array(rows, dtype=np.uintp),
        np.array(columns, dtype=np.uintp),
        real_array(name, values),
    )


def plain(given: Any) -> Any:
    """Nested lists and dicts with Python's own numbers and strings in place of NumPy's."""
    if isinstance(given, np.ndarray | np.generic):
        return given.tolist()
    if isinstance(given, dict):
        return {key: plain(value) for key, value in given.items()}
    if isinstance(given, list | tuple):
        return [plain(item) for item in given]
    return given


def one_or_each(name: str, given: Any) -> Any:
    """One number, or a list of them."""
    array = real_array(name, given)
    return array.item() if array.ndim == 0 else vector(name, array).tolist()


def matrix_of(parts: MatrixParts) -> Matrix:
    """Compressed rows if SciPy is installed, and otherwise a dense array. Its numbers are read-only."""
    places = (parts["rows"], parts["columns"])
    if importlib.util.find_spec("scipy") is None:
        dense = np.zeros(parts["shape"])
        dense[places] = parts["values"]
        dense.flags.writeable = False
        return dense

    import scipy.sparse

    # SciPy's factorisations take only 32-bit indices, and a problem's rows fit in those.
    narrow_places = tuple(indices.astype(np.int32) for indices in places)
    sparse = scipy.sparse.csr_array((parts["values"], narrow_places), shape=parts["shape"])
    sparse.data.flags.writeable = False
    return sparse


class KeptMatrix:
    """A matrix that has been handed out. SciPy gets round read-only numbers by replacing them, as in `setdiag`."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self.shape = matrix.shape
        self.values = matrix.data

    def is_unchanged(self) -> bool:
        has_same_values = isinstance(self.matrix, np.ndarray) or self.matrix.data is self.values
        return has_same_values and self.matrix.shape == self.shape
