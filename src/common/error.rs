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
/// Ends a message that quotes what could not be decoded.
const NOT_UTF_8: &str = "; \u{fffd} stands for bytes that are not UTF-8, so save the text as UTF-8";

/// The result of anything that takes outside input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An [`Error::File`].
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        let mut cause = cause.to_string();
        if cause.contains(char::REPLACEMENT_CHARACTER) && !cause.ends_with(NOT_UTF_8) {
            cause += NOT_UTF_8;
        }
        Self::File {
            path: path.to_owned(),
            cause,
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
            Self::Invalid(cause) => Self::file(path, cause),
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

/// A typed name counts as a misspelling of a known one up to one edit for this many letters.
const LETTERS_PER_TYPO: usize = 4;

/// The fix for a misspelt name: the nearest known one, or else all of them.
pub(crate) fn suggestion<S: AsRef<str>>(typed: &str, known: &[S]) -> String {
    let names: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let typed = typed.to_lowercase();
    let edits_to = |name: &str| strsim::damerau_levenshtein(&typed, &name.to_lowercase());
    if let Some(nearest) = names.iter().min_by_key(|name| edits_to(name))
        && edits_to(nearest) <= nearest.len().div_ceil(LETTERS_PER_TYPO)
    {
        return format!("did you mean `{nearest}`?");
    }
    format!("choose from {}", names.join(", "))
}

/// The text of a caught panic.
pub(crate) fn panic_message(payload: &(dyn std::any::Any + Send)) -> &str {
    if let Some(message) = payload.downcast_ref::<String>() {
        message
    } else if let Some(message) = payload.downcast_ref::<&str>() {
        message
    } else {
        "no message"
    }
}
