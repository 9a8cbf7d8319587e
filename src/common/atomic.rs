//! Files that appear whole or not at all.

use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Error, Result};

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |draft| {
        std::fs::write(draft, bytes).map_err(|error| unwritable(path, error))
    })
}

/// Lets `fill` write a draft beside `path`, then renames the draft.
pub(crate) fn write_with(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let target = target(path)?;
    let draft = draft_beside(&target).map_err(|error| unwritable(path, error))?;
    fill(draft.path()).map_err(|error| error.in_file(path))?;
    if let Ok(existing) = target.metadata() {
        draft
            .as_file()
            .set_permissions(existing.permissions())
            .map_err(|error| unwritable(path, error))?;
    }
    draft
        .persist(&target)
        .map(drop)
        .map_err(|error| unwritable(path, error.error))
}

/// Fails now if writing `path` would fail later, so that a long solve is not wasted.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    draft_beside(&target(path)?)
        .map(drop)
        .map_err(|error| unwritable(path, error))
}

/// Fails now if [`create_folder`] would fail later, and leaves nothing behind.
pub(crate) fn check_folder(folder: &Path) -> Result<()> {
    let existing = folder
        .ancestors()
        .find(|place| place.exists())
        .unwrap_or(Path::new("."));
    if !existing.is_dir() {
        return Err(Error::file(
            existing,
            "is a file; name a folder for the output",
        ));
    }
    draft_beside(&existing.join("probe"))
        .map(drop)
        .map_err(|error| unwritable(folder, error))
}

/// Creates a folder for outputs, with its parents.
pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    check_folder(folder)?;
    std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))
}

/// The file to replace: renaming over a symbolic link would cut the link.
fn target(path: &Path) -> Result<PathBuf> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if target.exists() && !target.is_file() {
        return Err(Error::file(
            path,
            "is not a regular file; name a file to write",
        ));
    }
    Ok(target)
}

fn draft_beside(path: &Path) -> std::io::Result<NamedTempFile> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    // `File::create_new` gives the user's usual permissions; tempfile's own would be private.
    tempfile::Builder::new()
        .prefix(".conebench-")
        .make_in(folder, |draft| std::fs::File::create_new(draft))
}

fn unwritable(path: &Path, error: std::io::Error) -> Error {
    if error.kind() == std::io::ErrorKind::NotFound {
        return Error::file(
            path,
            "cannot be written: its folder does not exist; create it first",
        );
    }
    Error::file(path, format!("cannot be written: {}", error.kind()))
}
