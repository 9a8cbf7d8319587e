//! The only module that knows the HDF5 crate: whole datasets by path.

use std::collections::BTreeMap;
use std::path::Path;

use rust_hdf5::{
    DatatypeMessage, H5Attribute, H5Dataset, H5File, H5Group, H5Type, LibverBound, LinkClass,
    StorageLayout,
};

use crate::common::limits::{LONGEST_DATASET, MEMORY_PER_VALUE, check_memory};
use crate::common::{Error, Result, ensure, invalid, panic_message};

/// The signature stands at byte 0, or after a user block of 512·2ⁿ bytes as in MATLAB's files.
pub(super) const SIGNATURE_WINDOW: u64 = 8192 + 8;
/// Deflate shrinks data 1032 times at best, so a dataset cannot honestly be larger than this
/// many times its file.
const LARGEST_EXPANSION: u64 = 1100;
/// The bytes that an uncompressed dataset may have beyond its file's. Public files hold solutions that were never written.
const LARGEST_UNWRITTEN: u64 = 64 << 20;
/// Shorter datasets are not worth a chunk index.
const SHORTEST_COMPRESSED: usize = 2048;
/// The HDF5 library follows no more soft links than this in one path, which also ends a circle of them.
const MOST_LINKS: usize = 16;

pub(super) fn has_signature(head: &[u8]) -> bool {
    [0, 512, 1024, 2048, 4096, 8192]
        .into_iter()
        .any(|at| head.get(at..at + 8) == Some(b"\x89HDF\r\n\x1a\n"))
}

fn damaged(part: &str, cause: impl std::fmt::Display) -> Error {
    invalid!(
        "cannot read {part} ({cause}); the HDF5 file is truncated or damaged, so fetch or write it again"
    )
}

/// What a path leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Member {
    Group,
    /// A dataset of strings.
    Text,
    /// Any other dataset.
    Numbers,
}

pub(super) struct Reader {
    file: H5File,
    bytes: u64,
}

impl Reader {
    /// Opens the file for `read`. A damaged file can make the HDF5 crate panic.
    pub fn with<T>(path: &Path, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let attempt = || {
            let file = H5File::options()
                .no_locking()
                .open(path)
                .map_err(|error| damaged("its header", error))?;
            file.dataset_names()
                .map_err(|error| damaged("its index", error))?;
            read(&Self {
                file,
                bytes: path.metadata().map_or(0, |metadata| metadata.len()),
            })
        };
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(attempt))
            .unwrap_or_else(|payload| Err(damaged("it", panic_message(payload.as_ref()))))
    }

    fn group(&self, path: &str) -> Result<H5Group> {
        let root = self.file.root_group();
        if path.is_empty() {
            Ok(root)
        } else {
            root.group(path).map_err(|error| damaged(path, error))
        }
    }

    /// The path without soft links; `None` if there is no such name. A link that leads nowhere, or out of
    /// this file, is an error.
    fn resolved(&self, path: &str) -> Result<Option<String>> {
        let mut reached: Vec<String> = Vec::new();
        // The names still to follow, the next one last, each with whether a link supplied it.
        let mut ahead: Vec<(String, bool)> = path
            .rsplit('/')
            .map(|name| (name.to_owned(), false))
            .collect();
        let mut links = 0;
        while let Some((name, from_link)) = ahead.pop() {
            if name.is_empty() || name == "." {
                continue;
            }
            let link = self
                .group(&reached.join("/"))
                .ok()
                .and_then(|parent| parent.link_class(&name).ok());
            match link {
                Some(LinkClass::Hard) => reached.push(name),
                Some(LinkClass::Soft { path: target }) => {
                    links += 1;
                    ensure!(links <= MOST_LINKS, "the links of /{path} lead in a circle");
                    if target.starts_with('/') {
                        reached.clear();
                    }
                    ahead.extend(target.rsplit('/').map(|name| (name.to_owned(), true)));
                }
                Some(_) => {
                    return Err(invalid!(
                        "/{path} keeps its values in other files; write them into this one"
                    ));
                }
                None if from_link => {
                    return Err(invalid!(
                        "/{path} is a link that leads nowhere; write its values there"
                    ));
                }
                None => return Ok(None),
            }
        }
        Ok(Some(reached.join("/")))
    }

    /// Whether there is such a name. A broken link counts, so that reading it gives its error.
    pub fn has(&self, path: &str) -> bool {
        !matches!(self.resolved(path), Ok(None))
    }

    /// What this path leads to, through any links.
    pub fn member(&self, path: &str) -> Result<Option<Member>> {
        let Some(target) = self.resolved(path)? else {
            return Ok(None);
        };
        if self.group(&target).is_ok() {
            return Ok(Some(Member::Group));
        }
        let datatype = self
            .file
            .dataset(&target)
            .and_then(|dataset| dataset.datatype());
        Ok(Some(
            match datatype.map_err(|error| damaged(path, error))? {
                DatatypeMessage::FixedString { .. } | DatatypeMessage::VarLenString { .. } => {
                    Member::Text
                }
                _ => Member::Numbers,
            },
        ))
    }

    fn required(&self, path: &str) -> Result<String> {
        self.resolved(path)?
            .ok_or_else(|| invalid!("/{path} is missing; FCLIB requires it"))
    }

    /// The names in a group, links included.
    pub fn member_names(&self, group: &str) -> Result<Vec<String>> {
        let target = self.required(group)?;
        ensure!(
            self.member(group)? == Some(Member::Group),
            "/{group} is a dataset, but FCLIB has a group there"
        );
        self.group(&target)?
            .link_names()
            .map_err(|error| damaged(group, error))
    }

    /// Of a group or a dataset.
    pub fn attribute_names(&self, path: &str) -> Result<Vec<String>> {
        let target = self.required(path)?;
        let names = match self.group(&target) {
            Ok(group) => group.attr_names(),
            Err(_) => self
                .file
                .dataset(&target)
                .and_then(|dataset| dataset.attr_names()),
        };
        names.map_err(|error| damaged(&format!("the attributes of /{path}"), error))
    }

    fn dataset(&self, path: &str) -> Result<H5Dataset> {
        let dataset = self
            .file
            .dataset(&self.required(path)?)
            .map_err(|error| damaged(path, error))?;
        let length = dataset
            .total_elements()
            .map_err(|error| damaged(path, error))?;
        let elsewhere = dataset
            .storage_layout()
            .is_ok_and(|layout| layout == StorageLayout::Virtual)
            || dataset
                .external_files()
                .is_ok_and(|files| !files.is_empty());
        ensure!(
            !elsewhere,
            "/{path} keeps its values in other files; write them into this one"
        );
        let mut room = self.bytes.saturating_mul(LARGEST_EXPANSION);
        if dataset.filters().is_ok_and(|filters| filters.is_empty()) {
            room = room.min(self.bytes + LARGEST_UNWRITTEN);
        }
        let size = |values: u64| values.saturating_mul(dataset.element_size().max(1) as u64);
        ensure!(
            size(length) <= room,
            "/{path} claims {length} values, more than a file of {} bytes can hold",
            self.bytes
        );
        ensure!(
            length <= LONGEST_DATASET,
            "/{path} has {length} values; the limit is {LONGEST_DATASET}"
        );
        let chunk = dataset
            .chunk_dims()
            .map_or(0, |sides| sides.into_iter().fold(1, u64::saturating_mul));
        check_memory(
            size(length)
                .max(MEMORY_PER_VALUE * length)
                .saturating_add(size(chunk)),
            &format!("reading /{path}"),
        )?;
        Ok(dataset)
    }

    /// A scalar, a row or a column, of any numeric type.
    pub fn reals(&self, path: &str) -> Result<Vec<f64>> {
        let dataset = self.dataset(path)?;
        let shape = dataset.shape().map_err(|error| damaged(path, error))?;
        ensure!(
            shape.iter().filter(|&&side| side > 1).count() <= 1,
            "/{path} has the shape {shape:?}, whose order NumPy and MATLAB read differently; write it as one column"
        );
        match dataset.datatype().map_err(|error| damaged(path, error))? {
            _ if dataset.element_size() > 8 => {
                return Err(invalid!(
                    "/{path} has more than 64 bits a value; write it as float64"
                ));
            }
            DatatypeMessage::FloatingPoint { .. } => dataset.read_numeric_as::<f64>(),
            DatatypeMessage::FixedPoint { .. } => dataset
                .read_numeric_as::<i64>()
                .map(|values| values.into_iter().map(|value| value as f64).collect()),
            _ => {
                return Err(invalid!(
                    "/{path} does not hold numbers; write it as integers or floats"
                ));
            }
        }
        .map_err(|error| damaged(path, error))
    }

    /// A dataset of one whole number, however it is stored.
    pub fn integer(&self, path: &str) -> Result<i64> {
        match self.reals(path)?[..] {
            [value] if value.fract() == 0.0 => Ok(value as i64),
            _ => Err(invalid!("/{path} must hold exactly one whole number")),
        }
    }

    /// A string; empty if it is missing or unreadable, since no result depends on it.
    pub fn text(&self, path: &str) -> String {
        let strings = self
            .dataset(path)
            .ok()
            .and_then(|dataset| dataset.read_strings_lossy().ok());
        strings
            .unwrap_or_default()
            .join("\n")
            .trim_end_matches('\0')
            .to_owned()
    }

    /// Of a group or a dataset.
    fn attribute(&self, path: &str, name: &str) -> Result<H5Attribute> {
        let target = self.required(path)?;
        let attribute = match self.group(&target) {
            Ok(group) => group.attr(name),
            Err(_) => self
                .file
                .dataset(&target)
                .and_then(|dataset| dataset.attr(name)),
        };
        attribute.map_err(|error| damaged(&format!("the attribute {name} of /{path}"), error))
    }

    /// The text of an attribute; empty if it is anything else.
    pub fn attribute_text(&self, path: &str, name: &str) -> String {
        let strings = self
            .attribute(path, name)
            .ok()
            .and_then(|attribute| attribute.read_strings_lossy().ok());
        strings.unwrap_or_default().concat()
    }

    /// An attribute that says yes or no; `None` if there is no such attribute.
    pub fn attribute_flag(&self, path: &str, name: &str) -> Result<Option<bool>> {
        if !self
            .attribute_names(path)?
            .iter()
            .any(|known| known == name)
        {
            return Ok(None);
        }
        let place = format!("the attribute {name} of /{path}");
        let attribute = self.attribute(path, name)?;
        match attribute.read_strings_lossy() {
            Ok(words) => flag_of_text(&words.concat(), &place).map(Some),
            Err(_) => flag_of_bytes(
                &attribute
                    .read_raw()
                    .map_err(|error| damaged(&place, error))?,
                &place,
            )
            .map(Some),
        }
    }

    /// A dataset that says yes or no; `None` if there is no such dataset.
    pub fn dataset_flag(&self, path: &str) -> Result<Option<bool>> {
        match self.member(path)? {
            None => Ok(None),
            Some(Member::Text) => flag_of_text(&self.text(path), &format!("/{path}")).map(Some),
            Some(_) => {
                let bytes = self
                    .dataset(path)?
                    .read_raw_bytes()
                    .map_err(|error| damaged(path, error))?;
                flag_of_bytes(&bytes, &format!("/{path}")).map(Some)
            }
        }
    }
}

/// Zero and false have the same bytes in every numeric type, the enum that h5py makes of a bool included.
fn flag_of_bytes(bytes: &[u8], place: &str) -> Result<bool> {
    ensure!(!bytes.is_empty(), "{place} is empty; it must be 0 or 1");
    Ok(bytes.iter().any(|&byte| byte != 0))
}

fn flag_of_text(text: &str, place: &str) -> Result<bool> {
    match text.trim().to_lowercase().as_str() {
        "" | "0" | "false" | "no" => Ok(false),
        "1" | "true" | "yes" | "lower" | "upper" => Ok(true),
        _ => Err(invalid!(
            "{place} is `{}`; it must be 0 or 1",
            super::text::excerpt(text)
        )),
    }
}

fn failed(error: rust_hdf5::Hdf5Error) -> Error {
    invalid!("cannot be written: {error}")
}

pub(super) struct Writer {
    file: H5File,
    groups: BTreeMap<String, H5Group>,
}

impl Writer {
    /// Writes in the oldest HDF5 format, which every library reads.
    pub fn with(path: &Path, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let file = H5File::options()
            .no_locking()
            .libver(LibverBound::Earliest)
            .create(path)
            .map_err(failed)?;
        let mut writer = Self {
            groups: BTreeMap::from([(String::new(), file.root_group())]),
            file,
        };
        write(&mut writer)?;
        drop(writer.groups);
        writer.file.close().map_err(failed)
    }

    /// The group that holds `path`, created if need be, and the last part of `path`.
    fn parent<'a>(&mut self, path: &'a str) -> Result<(&H5Group, &'a str)> {
        let (group, name) = path.rsplit_once('/').unwrap_or(("", path));
        if !self.groups.contains_key(group) {
            let (outer, own_name) = self.parent(group)?;
            let created = outer.create_group(own_name).map_err(failed)?;
            self.groups.insert(group.to_owned(), created);
        }
        Ok((&self.groups[group], name))
    }

    pub fn values<T: H5Type>(&mut self, path: &str, values: &[T]) -> Result<()> {
        let (group, name) = self.parent(path)?;
        let mut builder = group.new_dataset::<T>().shape([values.len() as u64]);
        if values.len() >= SHORTEST_COMPRESSED {
            builder = builder
                .chunk(&[values.len().min(1 << 17) as u64])
                .shuffle_deflate(4);
        }
        builder
            .create(name)
            .and_then(|dataset| dataset.write_raw(values))
            .map_err(failed)
    }

    /// As 32-bit integers, which libfclib requires.
    pub fn indices(&mut self, path: &str, values: &[usize]) -> Result<()> {
        let narrow: Result<Vec<i32>, _> =
            values.iter().map(|&value| i32::try_from(value)).collect();
        self.values(
            path,
            &narrow.map_err(|_| invalid!("/{path} exceeds FCLIB's 32-bit indices"))?,
        )
    }

    /// As a scalar of fixed length: libfclib reads any other string as garbage.
    pub fn text(&mut self, path: &str, text: &str) -> Result<()> {
        let bytes = [text.as_bytes(), &[0]].concat();
        let (group, name) = self.parent(path)?;
        let builder = group
            .new_dataset::<u8>()
            .scalar()
            .datatype(DatatypeMessage::fixed_string(bytes.len() as u32));
        builder
            .create(name)
            .and_then(|dataset| dataset.write_raw_bytes(&bytes))
            .map_err(failed)
    }
}
