//! Reports on stored runs: rankings, convergence plots, performance profiles and the whole page.

pub(crate) mod comparison;
pub(crate) mod convergence;
pub(crate) mod groups;
pub(crate) mod overview;
mod ranking;
mod runs_csv;
pub(crate) mod selection;
pub(crate) mod styles;
#[cfg(test)]
mod tests;
