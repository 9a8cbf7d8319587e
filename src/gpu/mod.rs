//! Sweeps on a graphics card, through wgpu.

mod adapter;
mod context;
mod gather;
mod plan;
mod session;

pub(crate) use adapter::{AdapterEntry, adapters, choose};
pub(crate) use context::{Context, Precision};
pub(crate) use plan::{Plan, Schedule};
pub(crate) use session::{Buffers, Session};
