//! A report: `index.html`, which needs no other file, the same as Markdown, and its plots and their
//! data beside it.

mod content;
mod files;
mod html;
mod markdown;

pub(crate) use content::Page;
