//! Sweeps on a graphics card.
//!
//! The rest of the crate sees only `interface` and [`choose`]. Behind them stands `backend`, which
//! uses wgpu, or `no_backend` in a build without the Cargo feature `gpu`.

#[cfg(feature = "gpu")]
mod backend;
#[cfg(not(feature = "gpu"))]
#[path = "no_backend.rs"]
mod backend;
mod choice;
mod interface;

pub(crate) use backend::{adapters, open};
pub(crate) use choice::choose;
pub(crate) use interface::{
    AdapterEntry, DeviceAdvance, DeviceFault, DeviceMethod, DevicePath, DeviceSchedule,
    DeviceStanding, DeviceSweeper, DeviceTask, DeviceUpdate, OpenDevice, Precision, SINGLE_FLOOR,
};
