//! Deprecated names for [`super::comparison`].

use std::path::{Path, PathBuf};

use crate::common::Result;
use crate::harness::results::Results;

#[deprecated(note = "use report::comparison::DETAILED_PROBLEMS")]
pub(crate) const DETAILED_PROBLEMS: usize = super::comparison::DETAILED_PROBLEMS;

#[deprecated(note = "use report::comparison::text")]
pub(crate) fn text(results: &Results) -> String {
    super::comparison::text(results)
}

#[deprecated(note = "use report::comparison::write_page")]
pub(crate) fn write_page(results: &Results, folder: &Path) -> Result<PathBuf> {
    super::comparison::write_page(results, folder)
}
