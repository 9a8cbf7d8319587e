//! Tells what a file holds from its first bytes, whatever its name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{dat, hdf5, json};
use crate::common::{Error, Result, ensure, limits, text};

/// This much of a file's start tells its format, and whether a JSON file is a problem.
const HEAD_BYTES: u64 = 8 << 10;

/// What a file that can be read holds.
pub(super) enum Content {
    /// It is left to the HDF5 reader.
    Hdf5,
    /// All of it, decoded.
    Text(String),
}

impl Content {
    /// Reads each byte once, so that text may come from a pipe.
    pub fn of(path: &Path) -> Result<Self> {
        ensure!(
            !path.is_dir(),
            "{} is a folder; name one file",
            path.display()
        );
        let (file, head) = open(path).map_err(|error| error.in_file(path))?;
        if hdf5::has_signature(path, &head) {
            ensure!(
                path.is_file(),
                "{} is HDF5, which cannot be read from a pipe; name a file",
                path.display()
            );
            return Ok(Self::Hdf5);
        }
        if text::is_binary(&head) {
            return Err(Error::file(path, other_binary_format(&head)));
        }
        let text = text::read_rest(file, head, limits::LARGEST_TEXT)
            .map_err(|error| error.in_file(path))?;
        check_fetched(&text).map_err(|error| error.in_file(path))?;
        Ok(Self::Text(text))
    }
}

/// The open file, and enough of its first bytes to tell its format.
fn open(path: &Path) -> Result<(File, Vec<u8>)> {
    let mut file = File::open(path).map_err(text::unreadable)?;
    let mut head = Vec::new();
    let mut start = file.by_ref().take(HEAD_BYTES);
    start.read_to_end(&mut head).map_err(text::unreadable)?;
    Ok((file, head))
}

/// What to say of a binary file that is not HDF5.
fn other_binary_format(head: &[u8]) -> &'static str {
    if head.starts_with(b"\x93NUMPY") || head.starts_with(b"MATLAB") {
        "is NumPy's or MATLAB's own format; save N as Matrix Market and the vectors as text, and \
         see `conebench convert --help`"
    } else {
        "is neither HDF5 nor text; expected FCLIB HDF5, Siconos .dat or JSON, unpacked"
    }
}

/// Fails on a Git LFS pointer, which a plain clone of the FCLIB collection has for each file.
pub(super) fn check_fetched(text: &str) -> Result<()> {
    ensure!(
        !text.starts_with("version https://git-lfs"),
        "this is a Git LFS pointer, not the data; fetch it with `git lfs install && git lfs pull` \
         in its repository"
    );
    Ok(())
}

/// A path's extension in lower case; empty if it has none.
pub(crate) fn extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// Whether the start of a file suggests a problem, for files in a folder whose name does not say.
pub(crate) fn looks_like_problem(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    let Ok((_, head)) = open(path) else {
        return false;
    };
    if hdf5::has_signature(path, &head) {
        return true;
    }
    match extension(path).as_str() {
        "json" => json::suggests_problem(&text::decode(&head)),
        "" => dat::suggests_problem(&text::decode(&head)),
        _ => false,
    }
}
