//! The one error type of the crate.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why an input was refused. Each message is one line that names the cause.
///
/// A solver that fails is no error: its run ends with a status other than `solved`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Numbers, options or names that make no sense.
    #[error("{0}")]
    Invalid(String),
    /// A file that could not be read, understood or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The work was stopped through its [`Cancellation`](crate::Cancellation).
    #[error("{CANCELLED}")]
    Cancelled,
}

const CANCELLED: &str = "the work was cancelled";

/// The result of anything that takes outside input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }

    /// The message without the file's name.
    pub(crate) fn cause(&self) -> &str {
        match self {
            Self::Invalid(cause) | Self::File { cause, .. } => cause,
            Self::Cancelled => CANCELLED,
        }
    }

    /// Names the file that an error about its content belongs to.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Invalid(cause) => Self::File {
                path: path.to_owned(),
                cause,
            },
            located => located,
        }
    }
}

/// An [`Error::Invalid`] with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => { $crate::common::Error::Invalid(format!($($message)*)) };
}

/// Returns an [`Error::Invalid`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::common::invalid!($($message)*));
        }
    };
}

pub(crate) use {ensure, invalid};

/// The fix for a misspelt name: the nearest known one, or else all of them.
pub(crate) fn suggestion<S: AsRef<str>>(typed: &str, known: &[S]) -> String {
    let names: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let distance =
        |name: &str| strsim::damerau_levenshtein(&typed.to_lowercase(), &name.to_lowercase());
    match names.iter().min_by_key(|name| distance(name)) {
        Some(name) if distance(name) <= name.len().div_ceil(4) => format!("did you mean `{name}`?"),
        _ => format!("choose from {}", names.join(", ")),
    }
}

/// The text of a caught panic.
pub(crate) fn panic_message(payload: &(dyn std::any::Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned
        .or_else(|| payload.downcast_ref::<&str>().copied())
        .unwrap_or("no message")
}
