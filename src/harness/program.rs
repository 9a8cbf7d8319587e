//! The program that campaigns start as their worker and as their tasks on a cluster.

use std::ffi::OsString;
use std::path::PathBuf;

/// A program that passes its command line to [`cli`](crate::cli). A path converts to one.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) executable: PathBuf,
    /// These come before conebench's own.
    pub(crate) arguments: Vec<OsString>,
    /// The file that holds the solvers. Stored runs count for as long as it stays the same.
    pub(crate) build: PathBuf,
}

impl Program {
    /// An interpreter which, given these arguments, loads conebench from the file `library`.
    pub fn interpreted(interpreter: PathBuf, arguments: Vec<OsString>, library: PathBuf) -> Self {
        Self {
            executable: interpreter,
            arguments,
            build: library,
        }
    }
}

impl From<PathBuf> for Program {
    fn from(executable: PathBuf) -> Self {
        Self {
            build: executable.clone(),
            executable,
            arguments: Vec::new(),
        }
    }
}
