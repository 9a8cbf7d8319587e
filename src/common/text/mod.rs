//! Text as editors and other programs save it: files, the numbers in them, JSON and TOML.

mod file;
mod json;
mod json_layout;
mod numbers;
mod toml;
mod typography;

pub(crate) use file::{decode, is_binary, read, read_rest, read_within, unreadable};
pub(crate) use json::{lenient_json, versioned_json};
pub(crate) use json_layout::readable_json;
pub(crate) use numbers::{excerpt, line_number, real};
pub(crate) use toml::lenient_toml;
pub(crate) use typography::find_typographic_character;
