//! Sequences: the problems of a motion's steps in order, which a simulator solves from warm starts.

mod carry;
mod file;

pub(crate) use carry::CarriedImpulses;
pub use carry::Warm;
pub(crate) use file::{FILE_NAME, RecordingLimits, Sequence, SequenceStep};
