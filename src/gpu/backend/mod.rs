//! The sweeps on wgpu: a problem becomes a `plan`, which a `session` uploads and runs.

mod adapter;
mod batch;
mod buffers;
mod context;
mod device;
mod encoding;
mod gather;
mod numbers;
mod plan;
mod segment;
mod session;
mod stages;

pub(super) use adapter::NO_ADAPTER;
pub(crate) use adapter::adapters;
pub(crate) use device::open;

#[cfg(test)]
mod tests;
