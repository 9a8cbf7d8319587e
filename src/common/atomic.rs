//! Files that appear whole or not at all.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Error, Result};

/// Writes these bytes to a draft beside `path`, then renames the draft.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |draft| {
        std::fs::write(draft, bytes).map_err(|error| unwritable(path, error))
    })
}

/// Lets `fill` write a draft beside `path`, then renames the draft. A file that it replaces passes
/// its permissions on.
pub(crate) fn write_with(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let failed = |error: io::Error| unwritable(path, error);
    let target = file_to_replace(path)?;
    let draft = draft_beside(&target).map_err(failed)?;
    fill(draft.path()).map_err(|error| error.in_file(path))?;
    if let Ok(existing) = target.metadata() {
        std::fs::set_permissions(draft.path(), existing.permissions()).map_err(failed)?;
    }
    draft
        .persist(&target)
        .map_err(|error| failed(error.error))?;
    Ok(())
}

/// Puts a finished file in the place of `path`, as [`write`] would.
pub(crate) fn move_file(finished: &Path, path: &Path) -> Result<()> {
    write_with(path, |draft| {
        // `path` may be a link to another file system.
        let moved = std::fs::rename(finished, draft);
        moved
            .or_else(|_| std::fs::copy(finished, draft).map(drop))
            .map_err(|error| unwritable(path, error))
    })
}

/// Fails if something other than a file has this path.
pub(crate) fn check_replaceable(path: &Path) -> Result<()> {
    file_to_replace(path).map(drop)
}

/// Fails now if writing `path` would fail later, so that a long solve is not wasted.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    let target = file_to_replace(path)?;
    draft_beside(&target).map_err(|error| unwritable(path, error))?;
    Ok(())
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
    draft_in(existing).map_err(|error| unwritable(folder, error))?;
    Ok(())
}

/// Creates a folder for outputs, with its parents.
pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    check_folder(folder)?;
    std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))
}

/// Where `path` leads: renaming over a symbolic link would cut the link.
fn file_to_replace(path: &Path) -> Result<PathBuf> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if target.exists() && !target.is_file() {
        return Err(Error::file(
            path,
            "is not a regular file; name a file to write",
        ));
    }
    Ok(target)
}

/// A rename is atomic only within one file system, so the draft shares its target's folder.
fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => draft_in(folder),
        _ => draft_in(Path::new(".")),
    }
}

/// An empty hidden file, which is removed when it is dropped.
fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    // `File::create_new` gives the user's usual permissions; tempfile's own would be private.
    tempfile::Builder::new()
        .prefix(".conebench-")
        .make_in(folder, |draft| File::create_new(draft))
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    if error.kind() == io::ErrorKind::NotFound {
        return Error::file(
            path,
            "cannot be written: its folder does not exist; create it first",
        );
    }
    Error::file(path, format!("cannot be written: {}", error.kind()))
}
