//! What takes the place of `backend` in a build without the Cargo feature `gpu`.

use super::interface::{
    AdapterEntry, DeviceFault, DeviceMethod, DeviceResult, OpenDevice, Precision,
};

/// Why [`adapters`] is empty, and what to do about it.
pub(super) const NO_ADAPTER: &str =
    "this build of conebench has no GPU support; build it again with `--features gpu`";

/// None.
pub(crate) fn adapters() -> &'static [AdapterEntry] {
    &[]
}

/// Always fails.
pub(crate) fn open(
    _: &'static AdapterEntry,
    _: Precision,
    _: DeviceMethod,
) -> DeviceResult<Box<dyn OpenDevice>> {
    Err(DeviceFault::Unsuitable(NO_ADAPTER.to_owned()))
}
