//! The papers' figures, each with a verdict on its claims.
//!
//! A figure ([`figures`]) asks its [`runner`] for runs and simulations, and puts their plots and
//! its [claims](claim) in its [`section`] of the [`report`].

mod claim;
mod claim_tables;
mod figure;
mod figures;
mod panels;
mod plan;
mod record;
mod report;
mod run_log;
mod runner;
mod section;
mod statistics;
mod stepping;
mod trial;

pub use claim::{CheckedClaim, ClaimVerdict};
pub use figure::FigureOrigin;
pub(crate) use figure::PaperFigure;
pub(crate) use figures::{FIGURES, figures_named};
pub(crate) use plan::FigurePlan;
pub use plan::FigureSize;
pub(crate) use report::reproduce;
pub use report::{FigureSummary, Reproduction};
