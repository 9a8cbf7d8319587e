//! Another name for [`lenient_json`].

use super::Result;
use super::text::lenient_json;

#[deprecated(note = "use common::text::lenient_json")]
pub(crate) fn forgiving<T>(text: &str, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
    lenient_json(text, parse)
}
