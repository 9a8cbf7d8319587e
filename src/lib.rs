//! A test bench for the solvers of frictional contact: one problem, one judge, many solvers.
//!
//! Read a [`ProblemFile`] or build a [`Problem`], take a [`Contender`] from the [`Registry`] and
//! run it. The [`Judge`] gives every verdict.
//!
//! ```
//! use conebench::{FrictionModel, Judge, Measure, ProblemFile, Registry, Settings, Status};
//!
//! let json = r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,2,0], "mu": 0.5}"#;
//! let problem = ProblemFile::parse(json)?.problem;
//! let mut settings = Settings::default();
//! settings.tolerance = 1e-10;
//! let outcome = Registry::standard().contender("nsgs")?.run(&problem, &settings)?;
//! assert_eq!(outcome.run.status, Status::Solved);
//! assert_eq!(outcome.run.assessment.sliding, 1);
//!
//! // The same impulses are no answer under another friction law.
//! let relaxed = Judge::new(&problem, FrictionModel::RELAXED, Measure::Scaled);
//! assert!(relaxed.residual(&outcome.impulses) > 0.1);
//! # Ok::<(), conebench::Error>(())
//! ```
//!
//! - A method of your own implements [`Solver`], and joins the registry as a [`Method`].
//! - [`commands`] has the work of each command as a call, which runs on a [`Bench`].
//! - [`cli`] gives a program with your registry the whole command line.
//!
//! # Features
//!
//! All are on by default. Without one the interface is the same, and asking for what is missing
//! gives a message that names the feature.
//!
//! | Feature | What it adds |
//! |---|---|
//! | `gpu` | the solvers `pgs-gpu`, `pgj-gpu` and `ansgs-gpu` |
//! | `clarabel` | the solver `socp` |
//! | `pdf` | figures as PDF |

#![cfg_attr(
    not(all(feature = "gpu", feature = "clarabel")),
    allow(
        dead_code,
        unused_imports,
        reason = "some items serve only a feature; the full build finds those that serve nothing"
    )
)]

mod charts;
pub mod cli;
pub mod commands;
mod common;
mod dynamics;
mod gpu;
mod harness;
mod kernels;
mod problems;
mod solvers;
mod studies;

pub use common::{Cancellation, Error, Result};
pub use harness::results::{ProblemKind, Provenance, Record, Results};
pub use harness::{Bench, GridAxis, Impulses, Input, Limits, Observer, Parameters, Program, Warm};
pub use problems::{
    Assessment, Block, BlockList, BlockState, Bounds, Fit, FrictionModel, FrictionSets, Judge, Law,
    Measure, ModelFields, Problem, ProblemFile, Solution, SparseMatrix, Work,
};
pub use solvers::{
    Advice, BatchTime, Budget, Cadence, Contender, Cost, Details, Device, HistoryPoint, Mark,
    Method, Options, Outcome, ProblemProperties, Process, Progress, Recording, Registry, Run,
    Settings, Solve, Solver, Started, Status, Stop, Task,
};

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
