//! Writes a problem in the format that its file's name asks for.

use std::path::Path;

use super::content::extension;
use super::fclib::MatrixStorage;
use super::problem_file::ProblemFile;
use super::{fclib, json};
use crate::common::{Error, Result, atomic};

/// The formats that are written as well as read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OutputFormat {
    Fclib,
    Json,
}

impl OutputFormat {
    /// The format that a name's extension stands for.
    pub fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "hdf5" | "h5" => Ok(Self::Fclib),
            "json" => Ok(Self::Json),
            _ => Err(Error::file(
                path,
                "the name does not say what to write; end it in .hdf5 or .json",
            )),
        }
    }
}

impl ProblemFile {
    /// Writes HDF5 for a name that ends in `.hdf5` or `.h5`, and JSON for `.json`. The HDF5 file
    /// is FCLIB if that can hold the problem. A file appears whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        for impulses in self.stored_impulses() {
            self.problem.check_impulses(impulses)?;
        }
        match OutputFormat::of(path)? {
            OutputFormat::Fclib => self.write_fclib(path, MatrixStorage::Triplets),
            OutputFormat::Json => atomic::write(path, self.to_json()?.as_bytes()),
        }
    }

    /// Writes the file that an external solver gets as `{problem}`, where every matrix is in
    /// compressed columns.
    pub(crate) fn write_for_program(&self, path: &Path) -> Result<()> {
        self.write_fclib(path, MatrixStorage::CompressedColumns)
    }

    fn write_fclib(&self, path: &Path, global_storage: MatrixStorage) -> Result<()> {
        atomic::write_with(path, |draft| fclib::write(self, draft, global_storage))
    }

    /// The JSON form, which [`Self::parse`] reads back exactly.
    pub fn to_json(&self) -> Result<String> {
        json::print(self)
    }
}
