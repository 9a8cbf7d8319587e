//! A test bench for the solvers of frictional contact: one problem, one judge, many solvers.
//!
//! Read a [`ProblemFile`] or build a [`Problem`], take a [`Contender`] from the [`Registry`] and run
//! it. The [`Judge`] gives every verdict. A method of your own implements [`Solver`] and joins the
//! registry as a [`Method`].

pub mod cli;
mod dynamics;
mod gpu;
mod harness;
mod kernels;
mod problems;
mod solvers;

pub use problems::{
    Assessment, Block, Error, Fit, FrictionModel, Judge, Law, Measure, Problem, ProblemFile, Result, Solution,
    SparseMatrix,
};
pub use solvers::{
    Cadence, Contender, Details, Device, HistoryPoint, Mark, Method, Options, Outcome, Process, Progress, Recording,
    Registry, Run, Settings, Solve, Solver, Started, Status, Stop, Task,
};
