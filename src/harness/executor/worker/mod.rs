//! A worker is a conebench program in a process of its own, so that a run can be ended from
//! outside, and its crash takes nothing else with it.

mod child;
mod parent;
mod protocol;

pub(crate) use child::serve;
pub(super) use parent::Worker;
pub(crate) use parent::WorkerSetup;
pub(super) use protocol::WorkOrder;
