//! Tests through the public interface and the command line. Those marked `#[ignore]` need the
//! public problems in `../shared`; `.ci/run` runs them too.

mod campaigns;
mod cases;
mod command_line;
mod compatibility;
mod corpus;
mod diagnosis;
mod driver;
mod figures;
mod formats;
mod gate;
mod gpu;
mod inputs;
mod judge;
mod library;
mod modern;
mod own_solver;
mod pivoting;
mod published;
mod regressions;
mod safety;
mod scenes;
mod statuses;
mod support;
mod sweeps;
mod threads;
mod verdicts;
