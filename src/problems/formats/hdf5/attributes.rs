//! Reads what describes a group or a dataset: attributes, and flags that say yes or no.

use rust_hdf5::{H5Attribute, Hdf5Error};

use super::reader::{Hdf5Member, Hdf5Reader, damaged};
use crate::common::text::excerpt;
use crate::common::{Result, ensure, invalid};

impl Hdf5Reader {
    /// The names of a group's or a dataset's attributes.
    pub fn attribute_names(&self, path: &str) -> Result<Vec<String>> {
        let failed = |error: Hdf5Error| damaged(&format!("the attributes of /{path}"), error);
        let target = self.resolve_required(path)?;
        if let Ok(group) = self.group(&target) {
            return group.attr_names().map_err(failed);
        }
        let dataset = self.file.dataset(&target).map_err(failed)?;
        dataset.attr_names().map_err(failed)
    }

    /// Whether a group or a dataset has this attribute.
    pub fn has_attribute(&self, path: &str, name: &str) -> Result<bool> {
        let names = self.attribute_names(path)?;
        Ok(names.iter().any(|known| known == name))
    }

    /// The text of an attribute; empty if it is anything else.
    pub fn attribute_text(&self, path: &str, name: &str) -> String {
        let Ok(attribute) = self.attribute(path, name) else {
            return String::new();
        };
        attribute.read_strings_lossy().unwrap_or_default().concat()
    }

    /// An attribute that says yes or no; `None` if there is no such attribute.
    pub fn attribute_flag(&self, path: &str, name: &str) -> Result<Option<bool>> {
        if !self.has_attribute(path, name)? {
            return Ok(None);
        }
        let place = attribute_place(path, name);
        let attribute = self.attribute(path, name)?;
        if let Ok(words) = attribute.read_strings_lossy() {
            return flag_of_text(&words.concat(), &place).map(Some);
        }
        let bytes = attribute
            .read_raw()
            .map_err(|error| damaged(&place, error))?;
        flag_of_bytes(&bytes, &place).map(Some)
    }

    /// A dataset that says yes or no; `None` if there is no such dataset.
    pub fn dataset_flag(&self, path: &str) -> Result<Option<bool>> {
        let place = format!("/{path}");
        match self.member(path)? {
            None => Ok(None),
            Some(Hdf5Member::Text) => flag_of_text(&self.text(path), &place).map(Some),
            Some(Hdf5Member::Numbers | Hdf5Member::Group) => {
                let bytes = self
                    .dataset(path)?
                    .read_raw_bytes()
                    .map_err(|error| damaged(path, error))?;
                flag_of_bytes(&bytes, &place).map(Some)
            }
        }
    }

    fn attribute(&self, path: &str, name: &str) -> Result<H5Attribute> {
        let failed = |error: Hdf5Error| damaged(&attribute_place(path, name), error);
        let target = self.resolve_required(path)?;
        if let Ok(group) = self.group(&target) {
            return group.attr(name).map_err(failed);
        }
        let dataset = self.file.dataset(&target).map_err(failed)?;
        dataset.attr(name).map_err(failed)
    }
}

/// What messages call an attribute.
fn attribute_place(path: &str, name: &str) -> String {
    format!("the attribute {name} of /{path}")
}

/// Zero and false have the same bytes in every numeric type, even the enum that h5py makes of a
/// bool.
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
            excerpt(text)
        )),
    }
}
