//! The GPU solvers, in builds with and without the Cargo feature `gpu`.

#[cfg(feature = "gpu")]
mod shaders;
#[cfg(not(feature = "gpu"))]
mod without_support;
