//! Numbers as Fortran and other locales spell them, and messages that point to one.

use crate::common::{Error, invalid};

/// The characters of a text that a one-line message quotes.
const LONGEST_EXCERPT: usize = 30;

/// A real number, also with a decimal comma or a Fortran exponent.
pub(crate) fn real(word: &str) -> Option<f64> {
    if let Ok(value) = word.parse() {
        return Some(value);
    }
    // "1,5," is a list, and "1.000,5" has a separator of thousands: neither parses.
    if word.starts_with(',') || word.ends_with(',') {
        return None;
    }
    let mut plain = word.replace(',', ".").replace(['D', 'd'], "e");
    // Fortran drops the letter before an exponent of three digits: 1.0-100.
    let lacks_letter = matches!(plain.as_bytes(), [.., b'0'..=b'9', b'+' | b'-', _, _, _]);
    if lacks_letter && plain.contains('.') {
        plain.insert(plain.len() - "-100".len(), 'e');
    }
    plain.parse().ok()
}

/// Whether a character belongs to the number, or the other bare word, that it touches.
pub(super) fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '+' | '-' | '.' | '_')
}

/// `1e-3` for `1.0D-3`; `None` if the word is no finite number with a Fortran exponent.
pub(super) fn with_plain_exponent(word: &str) -> Option<String> {
    if !word.contains(['D', 'd']) {
        return None;
    }
    let value = real(word).filter(|value| value.is_finite())?;
    Some(format!("{value:e}"))
}

/// The first word such as `0,5`, and its offset in the text.
pub(super) fn find_decimal_comma(text: &str) -> Option<(usize, &str)> {
    let ends_word = |letter: char| !is_in_word(letter) && letter != ',';
    let mut offset = 0;
    for piece in text.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word).trim_end_matches(',');
        if word.contains(',') && real(word).is_some() {
            return Some((offset, word));
        }
        offset += piece.len();
    }
    None
}

/// Adds a hint to an error in JSON or TOML. There a decimal comma cannot be told from a separator,
/// so it is pointed to and never read.
pub(super) fn with_decimal_comma_hint(error: &Error, word: &str, line: usize) -> Error {
    invalid!(
        "{error}; if `{}` on line {line} has a decimal comma, write a point",
        excerpt(word)
    )
}

/// The line, counted from 1, that holds the byte at this offset.
pub(crate) fn line_number(text: &str, offset: usize) -> usize {
    let earlier = text.bytes().take(offset);
    earlier.filter(|&byte| byte == b'\n').count() + 1
}

/// The start of a text, fit to quote in a one-line message.
pub(crate) fn excerpt(text: &str) -> String {
    let start = text.chars().take(LONGEST_EXCERPT);
    start.flat_map(char::escape_debug).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_in_every_spelling_that_has_one_meaning() {
        for word in ["1.5e-100", "1,5e-100", "1.5D-100", "15.d-101", "1.5-100"] {
            assert_eq!(real(word), Some(1.5e-100), "{word}");
        }
        for word in ["1,5,", ",5", "1.000,5", "1-100", "d", ""] {
            assert_eq!(real(word), None, "{word}");
        }
    }
}
