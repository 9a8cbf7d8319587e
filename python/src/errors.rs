//! The library's errors and panics as Python's exceptions.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// Bad input, with the message that the command line gives.
pub(crate) fn refusal(error: conebench::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// PyO3's own `PanicException` is no `Exception`, so it would pass a caller's handlers.
pub(crate) fn internal_error(panic: &(dyn Any + Send)) -> PyErr {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let literal = panic.downcast_ref::<&str>().copied();
    let message = formatted.or(literal).unwrap_or("no message");
    PyRuntimeError::new_err(format!("internal error: {message}; please report it"))
}

/// Does the library's work on this thread, and turns either kind of failure into an exception.
pub(crate) fn guarded<T>(work: impl FnOnce() -> conebench::Result<T>) -> PyResult<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(refusal),
        Err(panic) => Err(internal_error(panic.as_ref())),
    }
}
