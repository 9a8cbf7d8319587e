//! Charts, tables, films and pages. Nothing here knows of solvers.

mod escape;
pub(crate) mod film;
mod page;
pub(crate) mod plot;
mod png;
mod table;

pub(crate) use page::Page;
pub(crate) use table::{Cell, Table, Tone};
