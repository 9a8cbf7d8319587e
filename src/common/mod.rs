//! What every folder needs and none owns: errors, cancellation, files, text and numbers as words.

pub(crate) mod atomic;
pub(crate) mod base64_numbers;
mod cancellation;
pub(crate) mod document;
mod error;
pub(crate) mod grouping;
pub(crate) mod limits;
mod named;
pub(crate) mod nullable;
pub(crate) mod outputs;
pub(crate) mod power_law;
pub(crate) mod sample;
pub(crate) mod staging;
pub(crate) mod text;
pub(crate) mod words;

pub use cancellation::Cancellation;
pub(crate) use cancellation::Interruption;
pub use error::{Error, Result};
pub(crate) use error::{ensure, invalid, panic_message, suggestion};
pub(crate) use named::{Named, named_enum};
