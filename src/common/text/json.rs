//! Parses JSON as people and other programs write it.

use std::ops::Range;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::numbers::{
    excerpt, find_decimal_comma, is_in_word, line_number, real, with_decimal_comma_hint,
    with_plain_exponent,
};
use super::typography::find_typographic_character;
use crate::common::{Error, Result, ensure, invalid};

/// The keys by which a JSON file says what it is.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u32>,
}

/// Parses a JSON document of one of this crate's formats. `format` and `version` may be missing,
/// as when a person typed the file; a newer version is refused before its keys can confuse.
pub(crate) fn versioned_json<T: DeserializeOwned>(
    text: &str,
    format: &str,
    version: u32,
) -> Result<T> {
    ensure!(
        text.trim_start().starts_with('{'),
        "expected a JSON object of the format {format}, starting with `{{`"
    );
    let malformed = |error: serde_json::Error| invalid!("not valid as {format} JSON: {error}");
    let header: Header = serde_json::from_str(text).map_err(malformed)?;
    if let Some(found) = header.format {
        ensure!(
            found == format,
            "the file's format is `{}`, but {format} is needed here",
            excerpt(&found)
        );
    }
    if let Some(found) = header.version {
        ensure!(
            found <= version,
            "format version {found} is newer than this program's {version}; upgrade conebench"
        );
    }
    serde_json::from_str(text).map_err(malformed)
}

/// Parses JSON whose numbers may have Fortran exponents. An error also points to the first word or
/// character that JSON lacks, or else to the first number that may have a decimal comma.
pub(crate) fn lenient_json<T>(text: &str, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
    let mut result = parse(text);
    if result.is_err()
        && let Some(plain) = with_plain_exponents(text)
    {
        result = parse(&plain);
    }
    result.map_err(|error| match first_foreign_word(text) {
        Some(cause) => invalid!("{error}; {cause}"),
        None => point_to_decimal_comma(error, text),
    })
}

/// The stretches of a JSON text that lie between its strings, and so hold its numbers, up to the
/// first malformed string.
///
/// serde_json stops at its first error, so to respell the numbers error by error would take
/// quadratic time. Instead it is asked where each string ends.
fn between_strings(text: &str) -> Vec<Range<usize>> {
    let mut stretches = Vec::new();
    let mut start = 0;
    while let Some(length) = text[start..].find('"') {
        let quote = start + length;
        stretches.push(start..quote);
        let mut values = serde_json::Deserializer::from_str(&text[quote..]).into_iter();
        let Some(Ok(IgnoredAny)) = values.next() else {
            return stretches;
        };
        start = quote + values.byte_offset();
    }
    stretches.push(start..text.len());
    stretches
}

/// The text with `1e-3` for `1.0D-3`; `None` if it has no such number.
fn with_plain_exponents(text: &str) -> Option<String> {
    let ends_word = |letter: char| !is_in_word(letter);
    let mut plain = String::new();
    let mut copied = 0;
    for stretch in between_strings(text) {
        let mut offset = stretch.start;
        for piece in text[stretch].split_inclusive(ends_word) {
            let word = piece.trim_end_matches(ends_word);
            if let Some(number) = with_plain_exponent(word) {
                plain.push_str(&text[copied..offset]);
                plain.push_str(&number);
                copied = offset + word.len();
            }
            offset += piece.len();
        }
    }
    if copied == 0 {
        return None;
    }
    plain.push_str(&text[copied..]);
    Some(plain)
}

/// Names the first thing between the strings that JSON lacks, if it is one that other programs
/// write.
fn first_foreign_word(text: &str) -> Option<String> {
    let ends_word = |letter: char| !is_in_word(letter);
    for stretch in between_strings(text) {
        let mut offset = stretch.start;
        for piece in text[stretch].split_inclusive(ends_word) {
            let word = piece.trim_end_matches(ends_word);
            let line = || line_number(text, offset);
            match real(word) {
                Some(number) if number.is_nan() => {
                    let remedy = "mend what computed it";
                    return Some(format!(
                        "line {} has a NaN, which JSON lacks; {remedy}",
                        line()
                    ));
                }
                Some(number) if number.is_infinite() => {
                    let remedy = "leave an absent bound out or write null";
                    return Some(format!(
                        "see line {}: JSON has no Infinity, so {remedy}",
                        line()
                    ));
                }
                None if !matches!(word, "" | "true" | "false" | "null") => return None,
                _ => {}
            }
            if let Some(cause) = find_typographic_character(piece) {
                return Some(format!("line {} has {cause}", line()));
            }
            offset += piece.len();
        }
    }
    None
}

/// In a list, `0,5` is valid JSON and shows only as a wrong length, so the whole text is searched.
fn point_to_decimal_comma(error: Error, text: &str) -> Error {
    for stretch in between_strings(text) {
        if let Some((offset, word)) = find_decimal_comma(&text[stretch.clone()]) {
            let line = line_number(text, stretch.start + offset);
            return with_decimal_comma_hint(&error, word, line);
        }
    }
    error
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn parse(text: &str) -> Result<Value> {
        lenient_json(text, |text| {
            serde_json::from_str(text).map_err(|error| invalid!("{error}"))
        })
    }

    #[test]
    fn fortran_exponents_are_respelled_in_numbers_and_never_in_strings() {
        let text = r#"{"1d3": [1.0D-3,-2.d+01], "é \" 1d3 \\": .5D0, "last": 1D2}"#;
        let expected = json!({"1d3": [0.001, -20.0], "é \" 1d3 \\": 0.5, "last": 100.0});
        assert_eq!(parse(text).unwrap(), expected);
    }

    #[test]
    fn the_hint_passes_over_commas_in_strings() {
        let error = parse("{\"title\": \"1,5\",\n\"mu\": 0,5}").unwrap_err();
        assert!(error.to_string().contains("`0,5` on line 2"), "{error}");
    }
}
