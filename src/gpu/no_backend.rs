//! What takes the place of `backend` in a build without the Cargo feature `gpu`.

use super::interface::{AdapterEntry, OpenDevice, Precision};
use crate::common::{Result, invalid};

/// Why [`adapters`] is empty, and what to do about it.
pub(super) const NO_ADAPTER: &str =
    "this build of conebench has no GPU support; build it again with `--features gpu`";

/// None.
pub(crate) fn adapters() -> &'static [AdapterEntry] {
    &[]
}

/// Always fails.
pub(crate) fn open(_: &'static AdapterEntry, _: Precision) -> Result<Box<dyn OpenDevice>> {
    Err(invalid!("{NO_ADAPTER}"))
}
