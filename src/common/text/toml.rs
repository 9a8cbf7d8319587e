//! Parses TOML as people write it.

use std::ops::Range;

use toml::de::DeTable;

use super::numbers::{
    find_decimal_comma, is_in_word, line_number, with_decimal_comma_hint, with_plain_exponent,
};
use super::typography::find_typographic_character;
use crate::common::{Error, Result, invalid};

/// Parses TOML whose numbers may have Fortran exponents. `convert` gets the root table, and the
/// text that its spans refer to.
pub(crate) fn lenient_toml<T>(text: &str, convert: impl Fn(DeTable<'_>, &str) -> T) -> Result<T> {
    if let Ok(root) = DeTable::parse(text) {
        return Ok(convert(root.into_inner(), text));
    }
    let plain = with_plain_exponents(text);
    match DeTable::parse(&plain) {
        Ok(root) => Ok(convert(root.into_inner(), &plain)),
        Err(error) => Err(syntax_error(&error, &plain)),
    }
}

/// The text with `1e-3` for `1.0D-3`, wherever the parser objects to such a word. It lists all its
/// objections in one pass, and has none to what stands in strings and comments.
fn with_plain_exponents(text: &str) -> String {
    let (_, errors) = DeTable::parse_recoverable(text);
    let spans = errors.iter().filter_map(toml::de::Error::span);
    let mut offsets: Vec<usize> = spans.map(|span| span.start).collect();
    offsets.sort_unstable();

    let mut plain = String::new();
    let mut copied = 0;
    for offset in offsets {
        // One word can draw several errors.
        if offset < copied {
            continue;
        }
        let word = word_around(text, offset);
        if word.start < copied {
            continue;
        }
        plain.push_str(&text[copied..word.start]);
        match with_plain_exponent(&text[word.clone()]) {
            Some(number) => plain.push_str(&number),
            None => plain.push_str(&text[word.clone()]),
        }
        copied = word.end;
    }
    plain.push_str(&text[copied..]);
    plain
}

/// The bare word that touches this offset; empty if there is none.
fn word_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let start = before.trim_end_matches(is_in_word).len();
    let end = text.len() - after.trim_start_matches(is_in_word).len();
    start..end
}

/// A span, widened to the plain white space or the comment next to it.
fn surroundings(text: &str, span: Range<usize>) -> &str {
    let is_inside = |letter: char| !letter.is_ascii_whitespace() && letter != '#';
    let before = &text[..text.floor_char_boundary(span.start)];
    let after = &text[text.ceil_char_boundary(span.end)..];
    let start = before.trim_end_matches(is_inside).len();
    let end = text.len() - after.trim_start_matches(is_inside).len();
    &text[start..end]
}

/// The parser's error with its line, and with a hint if it lies at a word processor's character or
/// the line may have a decimal comma.
fn syntax_error(error: &toml::de::Error, text: &str) -> Error {
    let Some(span) = error.span() else {
        return invalid!("not valid TOML: {}", error.message());
    };
    let number = line_number(text, span.start);
    let error = invalid!("line {number}: not valid TOML: {}", error.message());
    let line = text.lines().nth(number - 1).unwrap_or_default();
    if let Some(cause) = find_typographic_character(surroundings(text, span)) {
        return invalid!("{error}; the line has {cause}");
    }
    match find_decimal_comma(line) {
        Some((_, word)) => with_decimal_comma_hint(&error, word, number),
        None => error,
    }
}
