//! Tables and self-contained pages.

pub(crate) mod convergence;
pub(crate) mod overview;
mod page;
pub(crate) mod race;
pub(crate) mod standings;
mod table;

pub(crate) use page::Page;
pub(crate) use table::{Cell, Table, Tone};
