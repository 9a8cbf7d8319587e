//! Compliance, bounded rows and friction sets, and the law that a problem's file states.

mod closed_forms;
mod corpus;
#[cfg(unix)]
mod external;
mod files;
mod own_law;
mod solvers;
