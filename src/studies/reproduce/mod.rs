//! The papers' figures, each with a verdict on its claims.
//!
//! A figure ([`figures`]) asks its [`runner`] for runs and simulations, and puts their plots and
//! its [claims](claim) in its [`section`] of the [`report`]. It does that once for each seed or
//! repeat, and each claim's [`verdict`] rests on all of those passes.

mod claim;
mod claim_tables;
mod figure;
mod figures;
mod machine_load;
mod panels;
mod plan;
mod record;
mod repetition;
mod report;
mod run_log;
mod runner;
mod section;
mod statistics;
mod stepping;
mod trial;
mod verdict;

pub use figure::FigureOrigin;
pub(crate) use figure::PaperFigure;
pub(crate) use figures::{FIGURES, figures_named};
pub(crate) use plan::FigurePlan;
pub use plan::FigureSize;
pub(crate) use report::reproduce;
pub use report::{FigureSummary, Reproduction};
pub use verdict::{CheckedClaim, CheckedReading, ClaimVerdict, CountedWork};
