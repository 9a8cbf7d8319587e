//! `conebench._native`: the library, as the Python package calls it.
//!
//! The package in `python/conebench` holds the public names and their documentation, and brings
//! users' arrays into one form. `_native.pyi` there declares what this module offers.

mod account;
mod arrays;
mod call;
mod commands;
mod diagnosis;
mod errors;
mod exhibits;
mod generator;
mod keywords;
mod method;
mod problem;
mod reports;
mod restarted;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::call::Call;
    #[pymodule_export]
    use crate::commands::{
        check, compare, friction, run_campaign, run_command_line, simulate, solve, solve_batch,
        verify,
    };
    #[pymodule_export]
    use crate::diagnosis::{explain, shrink};
    #[pymodule_export]
    use crate::exhibits::{plot, table};
    #[pymodule_export]
    use crate::problem::{Problem, dataset_names};
    #[pymodule_export]
    use crate::reports::{Report, built_in_solvers};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // A panic is reported as a crashed run or an exception. The hook is this library's alone.
        std::panic::set_hook(Box::new(|_| {}));
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
