//! Tests through the public interface and the command line. Those marked `#[ignore]` need the public
//! problems in `../shared`; `.ci/run` runs them too.

mod campaigns;
mod cases;
mod command_line;
mod corpus;
mod driver;
mod figures;
mod formats;
mod gate;
mod gpu;
mod judge;
mod modern;
mod own_solver;
mod pivoting;
mod scenes;
mod support;
mod sweeps;
