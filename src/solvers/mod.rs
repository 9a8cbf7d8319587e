//! The solver interface, the driver that runs and judges a solver, and the methods.

mod admm;
mod advice;
mod apgd;
mod auto;
mod driver;
mod dual;
mod external;
mod interface;
mod ipm;
mod lemke;
mod linear;
mod method;
mod newton;
mod newtonian;
mod nsgs;
mod on_device;
mod options;
pub(crate) mod process;
mod progress;
mod projected;
mod ray;
mod registry;
mod run;
mod settings;
mod socp;
mod spec;

pub use advice::{Advice, ProblemProperties};
pub(crate) use driver::replays_so_far;
pub(crate) use external::{External, PROGRAM_GRACE};
pub use interface::{
    Cadence, Details, Mark, Progress, Recording, Solve, Solver, Started, Stop, Task,
};
pub use method::Method;
pub(crate) use options::OptionHelp;
pub use options::Options;
pub use registry::{Contender, Registry};
pub use run::{Device, HistoryPoint, Outcome, Process, Run, Status};
pub use settings::Settings;
pub(crate) use spec::Spec;
