//! Problem and solution files: FCLIB HDF5, Siconos `.dat`, JSON and Matrix Market.

mod dat;
mod fclib;
mod hdf5;
mod json;
mod list;
pub(crate) mod market;
mod raw;
mod solution;
pub(crate) mod table;
mod tokens;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub(crate) use fclib::layout::Layout as FclibLayout;
pub(crate) use raw::MIRRORED_MASS;
pub use solution::Solution;

use super::Problem;
use crate::common::{Error, Result, ensure};
use crate::common::{atomic, limits, text};

/// A problem with everything else that its file holds.
///
/// ```
/// use conebench::ProblemFile;
///
/// let mut file = ProblemFile::parse(r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,2,0], "mu": 0.5}"#)?;
/// file.title = "one sliding contact".to_owned();
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("problem.hdf5");
/// file.write(&path)?;
/// assert_eq!(ProblemFile::read(&path)?.problem.hash(), file.problem.hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProblemFile {
    /// The problem.
    pub problem: Problem,
    /// FCLIB's `info/title`.
    pub title: String,
    /// FCLIB's `info/description`.
    pub description: String,
    /// FCLIB's `info/math_info`.
    pub math_info: String,
    /// The stored answer. Public files often hold zeros here, so judge it before use.
    pub solution: Option<Solution>,
    /// Stored starting impulses.
    pub guesses: Vec<Vec<f64>>,
    /// What the reader had to repair or skip.
    pub warnings: Vec<String>,
}

impl From<Problem> for ProblemFile {
    fn from(problem: Problem) -> Self {
        Self {
            problem,
            title: String::new(),
            description: String::new(),
            math_info: String::new(),
            solution: None,
            guesses: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

impl ProblemFile {
    /// Reads FCLIB HDF5, Siconos `.dat` or JSON. The content decides which, not the name.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match Content::of(path)? {
            Content::Hdf5 => fclib::read(path),
            Content::Text(text) => Self::parse(&text),
        }
        .map_err(|error| error.in_file(path))
    }

    /// Parses JSON or Siconos `.dat` text.
    pub fn parse(text: &str) -> Result<Self> {
        check_fetched(text)?;
        ensure!(
            !market::is_market(text),
            "a Matrix Market file holds only N; make a problem with `conebench convert N.mtx problem.hdf5 --r r.txt --mu 0.5`"
        );
        ensure!(
            !text.trim().is_empty(),
            "the file is empty; expected FCLIB HDF5, Siconos .dat or JSON"
        );
        limits::check_numbers(text, 1)?;
        if text.trim_start().starts_with(['{', '[']) {
            json::parse(text)
        } else {
            dat::parse(text)
        }
    }

    /// Writes FCLIB for a name that ends in `.hdf5` or `.h5`, and JSON for `.json`. The file
    /// appears whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        for impulses in self
            .solution
            .iter()
            .map(|solution| &solution.impulses)
            .chain(&self.guesses)
        {
            self.problem.check_impulses(impulses)?;
        }
        match OutputFormat::of(path)? {
            OutputFormat::Fclib => atomic::write_with(path, |draft| fclib::write(self, draft)),
            OutputFormat::Json => atomic::write(path, self.to_json()?.as_bytes()),
        }
    }

    /// The JSON form, which [`Self::parse`] reads back exactly.
    pub fn to_json(&self) -> Result<String> {
        json::print(self)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OutputFormat {
    Fclib,
    Json,
}

impl OutputFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "hdf5" | "h5" => Ok(Self::Fclib),
            "json" => Ok(Self::Json),
            _ => Err(Error::file(
                path,
                "the name does not say what to write; end it in .hdf5 (FCLIB) or .json",
            )),
        }
    }
}

/// A path's extension in lower case; empty if it has none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// Whether the start of a file suggests a problem, for files in a folder whose name does not say.
pub(crate) fn looks_like_problem(path: &Path) -> bool {
    let mut head = Vec::new();
    if !path.is_file()
        || File::open(path)
            .and_then(|file| file.take(hdf5::SIGNATURE_WINDOW).read_to_end(&mut head))
            .is_err()
    {
        return false;
    }
    if hdf5::has_signature(&head) {
        return true;
    }
    let text = text::decode(&head);
    match extension(path).as_str() {
        "json" => json::suggests_problem(&text),
        "" => {
            text.split_whitespace()
                .take(4)
                .filter(|word| word.parse::<u32>().is_ok())
                .count()
                == 4
        }
        _ => false,
    }
}

fn check_fetched(text: &str) -> Result<()> {
    ensure!(
        !text.starts_with("version https://git-lfs"),
        "this is a Git LFS pointer, not the data; fetch it with `git lfs install && git lfs pull` in its repository"
    );
    Ok(())
}

enum Content {
    Hdf5,
    Text(String),
}

impl Content {
    fn of(path: &Path) -> Result<Self> {
        ensure!(
            !path.is_dir(),
            "{} is a folder; name one file",
            path.display()
        );
        let unreadable =
            |error: std::io::Error| Error::file(path, format!("cannot be read: {error}"));
        let mut file = File::open(path).map_err(unreadable)?;
        let mut bytes = Vec::new();
        file.by_ref()
            .take(hdf5::SIGNATURE_WINDOW)
            .read_to_end(&mut bytes)
            .map_err(unreadable)?;
        if hdf5::has_signature(&bytes) {
            ensure!(
                path.is_file(),
                "{} is HDF5, which cannot be read from a pipe; name a file",
                path.display()
            );
            return Ok(Self::Hdf5);
        }
        let not_text = if bytes.starts_with(b"\x93NUMPY") || bytes.starts_with(b"MATLAB") {
            "is NumPy's or MATLAB's own format; save N as Matrix Market and the vectors as text, and see `conebench convert --help`"
        } else {
            "is neither HDF5 nor text; expected FCLIB HDF5, Siconos .dat or JSON, unpacked"
        };
        if text::is_binary(&bytes) {
            return Err(Error::file(path, not_text));
        }
        let text = text::read_rest(file, bytes, limits::LARGEST_TEXT);
        text.and_then(|text| check_fetched(&text).map(|()| Self::Text(text)))
            .map_err(|error| error.in_file(path))
    }
}
