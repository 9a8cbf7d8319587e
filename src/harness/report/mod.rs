//! Reports on stored runs: rankings, convergence plots, performance profiles, sequences, parameter
//! studies, the whole page, and a paper's figures and tables.

pub(crate) mod comparison;
pub(crate) mod convergence;
pub(crate) mod costs;
pub(crate) mod exhibit;
pub(crate) mod groups;
mod overview;
pub(crate) mod presentation;
mod ranking;
mod runs_csv;
pub(crate) mod scaling;
pub(crate) mod selection;
mod sequences;
mod style_sheet;
mod styles;
pub(crate) mod tables;
#[cfg(test)]
mod tests;
