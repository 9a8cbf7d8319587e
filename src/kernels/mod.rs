//! Sweeps on the processor. The crate's only `unsafe` is here.
//!
//! [`Sweeper`] is the way in to projected sweeps. It picks one of three engines, which give the
//! same bits:
//!
//! - `blockwise` takes one block at a time, in any `order`, on any problem.
//! - `packed` takes rigid bodies without friction sets on SIMD lanes and threads. `schedule` sorts
//!   the blocks into stages that share no body, `layout` packs their numbers in that order, and
//!   `pass` is the inner loop over its `packs`.
//! - `shuffled` does the same for `order=random`, and packs the blocks anew in each sweep.
//!
//! [`ClosedFormSweeps`] runs exact sweeps on the packed engine, where each block has a
//! `closed_form`.
//!
//! Code that touches lanes must be inlined into the one function that is compiled for each
//! instruction set. A closure or an iterator adapter would lose that function's target features, so
//! such code is `#[inline(always)]` and its loops are spelt out.
#![allow(unsafe_code)]
#![allow(
    clippy::needless_range_loop,
    reason = "iterator adapters would not inherit a kernel's SIMD features"
)]

mod blockwise;
mod body;
pub(crate) mod closed_form;
mod exact;
mod instructions;
pub(crate) mod jacobian;
mod lanes;
mod layout;
mod linked;
mod lockstep;
pub(crate) mod matrix3x3;
mod order;
mod packed;
mod packs;
mod pass;
mod pool;
mod prefetch;
pub(crate) mod schedule;
mod shuffled;
mod sweeper;
mod update;
mod vectors;

pub(crate) use blockwise::{BlockwiseSweeps, LocalUpdate};
pub(crate) use body::SweeperState;
pub(crate) use exact::ClosedFormSweeps;
pub(crate) use instructions::Instructions;
pub(crate) use order::{BlockSequence, SweepOrder};
pub(crate) use pool::{available_threads, has_threads, on_this_thread, with_threads};
pub(crate) use sweeper::{REFRESH_PERIOD, Scheme, Sweeper, between_refreshes};
pub(crate) use update::Relaxation;

#[cfg(test)]
pub(crate) mod samples;
#[cfg(test)]
mod tests;
