//! Opens an HDF5 file and finds its members, through any links.

use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rust_hdf5::{DatatypeMessage, H5File, H5Group, LinkClass};

use crate::common::{Error, Result, ensure, invalid, panic_message};

const SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";
/// The signature stands at byte 0, or after a user block of 2ⁿ times this many bytes, as in
/// MATLAB's files.
const SMALLEST_USER_BLOCK: u64 = 512;

/// The HDF5 library follows no more soft links than this in one path, which also ends a circle.
const MOST_LINKS: usize = 16;

/// Whether the file that starts with `head` is HDF5. Only a regular file is searched beyond that.
pub(crate) fn has_signature(path: &Path, head: &[u8]) -> bool {
    if head.starts_with(SIGNATURE) {
        return true;
    }
    path.is_file() && has_signature_after_user_block(path).unwrap_or(false)
}

fn has_signature_after_user_block(path: &Path) -> std::io::Result<bool> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut offset = SMALLEST_USER_BLOCK;
    let mut found = [0; SIGNATURE.len()];
    while offset < length && found != SIGNATURE {
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut found)?;
        offset *= 2;
    }
    Ok(found == SIGNATURE)
}

/// What a path leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hdf5Member {
    Group,
    /// A dataset of strings.
    Text,
    /// Any other dataset.
    Numbers,
}

/// An open file. Its paths have no leading slash, and the root's is empty.
pub(crate) struct Hdf5Reader {
    pub(super) file: H5File,
    /// The file's size, which bounds what its datasets can honestly claim.
    pub(super) bytes: u64,
}

impl Hdf5Reader {
    /// Opens the file for `read`. A damaged file can make the HDF5 crate panic, and that becomes an
    /// error here.
    pub fn with<T>(path: &Path, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let attempt = AssertUnwindSafe(|| read(&Self::open(path)?));
        match catch_unwind(attempt) {
            Ok(result) => result,
            Err(payload) => Err(damaged("it", panic_message(payload.as_ref()))),
        }
    }

    fn open(path: &Path) -> Result<Self> {
        let file = H5File::options()
            .no_locking()
            .open(path)
            .map_err(|error| damaged("its header", error))?;
        file.dataset_names()
            .map_err(|error| damaged("its index", error))?;
        let bytes = path.metadata().map_or(0, |metadata| metadata.len());
        Ok(Self { file, bytes })
    }

    /// Whether there is such a name. A broken link counts, so that reading it gives its error.
    pub fn has(&self, path: &str) -> bool {
        !matches!(self.resolve(path), Ok(None))
    }

    /// What this path leads to; `None` if there is no such name.
    pub fn member(&self, path: &str) -> Result<Option<Hdf5Member>> {
        let Some(target) = self.resolve(path)? else {
            return Ok(None);
        };
        if self.group(&target).is_ok() {
            return Ok(Some(Hdf5Member::Group));
        }
        let failed = |error| damaged(path, error);
        let dataset = self.file.dataset(&target).map_err(failed)?;
        match dataset.datatype().map_err(failed)? {
            DatatypeMessage::FixedString { .. } | DatatypeMessage::VarLenString { .. } => {
                Ok(Some(Hdf5Member::Text))
            }
            _ => Ok(Some(Hdf5Member::Numbers)),
        }
    }

    /// The names in a group, links included.
    pub fn member_names(&self, group: &str) -> Result<Vec<String>> {
        let target = self.resolve_required(group)?;
        ensure!(
            self.member(group)? == Some(Hdf5Member::Group),
            "/{group} is a dataset, but FCLIB has a group there; a matrix is a group with m, n, \
             nz, p, i and x"
        );
        self.group(&target)?
            .link_names()
            .map_err(|error| damaged(group, error))
    }

    /// The group at a path without soft links.
    pub(super) fn group(&self, path: &str) -> Result<H5Group> {
        let root = self.file.root_group();
        if path.is_empty() {
            return Ok(root);
        }
        root.group(path).map_err(|error| damaged(path, error))
    }

    /// As [`Self::resolve`], for a name that must be there.
    pub(super) fn resolve_required(&self, path: &str) -> Result<String> {
        self.resolve(path)?
            .ok_or_else(|| invalid!("/{path} is missing; FCLIB requires it"))
    }

    /// The path without soft links; `None` if there is no such name. A link that leads nowhere, or
    /// out of this file, is an error.
    fn resolve(&self, path: &str) -> Result<Option<String>> {
        let mut reached: Vec<String> = Vec::new();
        // The names that links have put before the rest of the path, the next one last.
        let mut linked_names: Vec<String> = Vec::new();
        let mut own_names = path.split('/').map(str::to_owned);
        let mut links = 0;
        loop {
            let is_linked = !linked_names.is_empty();
            let Some(name) = linked_names.pop().or_else(|| own_names.next()) else {
                return Ok(Some(reached.join("/")));
            };
            if name.is_empty() || name == "." {
                continue;
            }
            match self.link(&reached.join("/"), &name) {
                Some(LinkClass::Hard) => reached.push(name),
                Some(LinkClass::Soft { path: target }) => {
                    links += 1;
                    ensure!(links <= MOST_LINKS, "the links of /{path} lead in a circle");
                    if target.starts_with('/') {
                        reached.clear();
                    }
                    linked_names.extend(target.rsplit('/').map(str::to_owned));
                }
                Some(_) => return Err(kept_elsewhere(path)),
                None if is_linked => {
                    return Err(invalid!(
                        "/{path} is a link that leads nowhere; write its values there"
                    ));
                }
                None => return Ok(None),
            }
        }
    }

    /// How a group holds this name; `None` if it does not.
    fn link(&self, group: &str, name: &str) -> Option<LinkClass> {
        self.group(group).ok()?.link_class(name).ok()
    }
}

/// The error for anything that the HDF5 crate fails to read.
pub(super) fn damaged(part: &str, cause: impl Display) -> Error {
    invalid!(
        "cannot read {part} ({cause}); the HDF5 file is truncated or damaged, so fetch or write it \
         again"
    )
}

/// The error for an external link, external storage or a virtual dataset.
pub(super) fn kept_elsewhere(path: &str) -> Error {
    invalid!("/{path} keeps its values in other files; write them into this one")
}
