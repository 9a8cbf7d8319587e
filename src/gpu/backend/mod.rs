//! The sweeps on wgpu. There are two paths: `workgroups` for small problems and islands, and `grid`
//! for a large one. Each plans a layout on the host, and runs it through a `link`.

mod adapter;
mod buffers;
mod context;
mod device;
mod encoding;
mod gather;
mod grid;
mod injection;
mod link;
mod numbers;
mod part;
mod pipelines;
mod progress;
mod workgroups;

pub(super) use adapter::NO_ADAPTER;
pub(crate) use adapter::adapters;
pub(crate) use device::open;
