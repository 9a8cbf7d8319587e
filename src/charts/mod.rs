//! Charts, tables, films and pages. Nothing here knows of solvers.

mod escape;
pub(crate) mod film;
mod latex_table;
mod latex_text;
mod page;
pub(crate) mod plot;
mod png;
mod table;

pub(crate) use latex_table::COLUMN_WIDTH;
pub(crate) use page::Page;
pub(crate) use table::{Cell, Table, Tone};
