//! A solver in any language, run as a program. `docs/own-solver.md` has the protocol.

mod answer;
mod definition;
mod input;
mod program;
mod recording;
mod request;

pub(crate) use definition::External;
pub(crate) use program::PROGRAM_GRACE;
