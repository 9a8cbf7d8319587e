//! The GPU solvers, in builds with and without the Cargo feature `gpu`.

#[cfg(feature = "gpu")]
mod adapter;
#[cfg(feature = "gpu")]
mod batches;
#[cfg(feature = "gpu")]
mod faults;
#[cfg(feature = "gpu")]
mod shaders;
#[cfg(feature = "gpu")]
mod traffic;
#[cfg(not(feature = "gpu"))]
mod without_support;
