//! Sweeps: schedules, packed layouts, SIMD lanes and threads. The crate's only `unsafe` is here.
#![allow(unsafe_code)]
#![allow(
    clippy::needless_range_loop,
    reason = "iterator adapters would not inherit a kernel's SIMD features"
)]

mod blockwise;
mod jacobian;
mod lanes;
mod layout;
mod order;
mod packed;
mod pass;
pub(crate) mod schedule;
mod sweeper;
mod team;
mod update;

pub(crate) use blockwise::{BlockOperator, Matrix3};
pub(crate) use jacobian::store_jacobian;
pub(crate) use order::{Itinerary, Order};
pub(crate) use pass::Instructions;
pub(crate) use sweeper::{REFRESH_PERIOD, Scheme, Sweeper};
pub(crate) use team::{available_threads, with_threads};
pub(crate) use update::Relaxation;

#[cfg(test)]
mod tests;
