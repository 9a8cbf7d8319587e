//! The work of each command, as a library call.
//!
//! Each module has a request, whose fields are the command's flags, and what its `run` returns. A
//! request owns its inputs, prints nothing, and runs on a [`Bench`](crate::Bench).

#[cfg(test)]
mod cancelling;
pub mod check;
pub mod compare;
pub mod convert;
pub mod explain;
mod figure_files;
pub mod friction;
pub mod info;
pub mod list;
pub mod plot;
pub mod reproduce;
pub mod run;
pub mod shrink;
pub mod simulate;
pub mod solve;
pub mod solve_batch;
pub mod table;
pub mod throughput;
pub mod verify;
