//! Numbers in JSON and TOML as Fortran and other locales spell them.

use std::ops::Range;

use crate::common::text::{excerpt, real};
use crate::common::{Result, invalid};

/// Parses a text, and tries again with its Fortran exponents rewritten if that fails. A decimal comma cannot be
/// told from a separator in these formats, so an error only points to one.
pub(crate) fn forgiving<T>(text: &str, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
    let result = parse(text)
        .or_else(|error| without_fortran_exponents(text).map_or(Err(error), |plain| parse(&plain)));
    result.map_err(|error| match possible_decimal_comma(text) {
        Some(span) => {
            let line = text[..span.start].matches('\n').count() + 1;
            invalid!(
                "{error}; if `{}` on line {line} has a decimal comma, write a point",
                excerpt(&text[span])
            )
        }
        None => error,
    })
}

/// The runs of letters, digits and `joiners` that stand outside double quotes and comments.
fn words<'a>(text: &'a str, joiners: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || joiners.contains(byte);
    std::iter::from_fn(move || {
        while !in_word(bytes.get(at)?) {
            let opener = bytes[at];
            at += 1;
            while matches!(opener, b'"' | b'#') && *bytes.get(at)? != b'\n' {
                let closes = opener == b'"' && bytes[at] == b'"';
                at += if opener == b'"' && bytes[at] == b'\\' {
                    2
                } else {
                    1
                };
                if closes {
                    break;
                }
            }
        }
        let start = at;
        at += bytes[start..]
            .iter()
            .take_while(|byte| in_word(byte))
            .count();
        Some(start..at)
    })
}

/// `None` if there is none.
fn without_fortran_exponents(text: &str) -> Option<String> {
    let (mut plain, mut copied) = (String::new(), 0);
    for span in words(text, b"+-._'").filter(|span| text[span.clone()].contains(['D', 'd'])) {
        if let Some(value) = real(&text[span.clone()]).filter(|value| value.is_finite()) {
            plain += &format!("{}{value:e}", &text[copied..span.start]);
            copied = span.end;
        }
    }
    (copied > 0).then(|| plain + &text[copied..])
}

/// The first word such as `0,5`.
fn possible_decimal_comma(text: &str) -> Option<Range<usize>> {
    let trimmed = words(text, b"+-._,")
        .map(|span| span.start..span.start + text[span].trim_end_matches(',').len());
    trimmed
        .into_iter()
        .find(|span| text[span.clone()].contains(',') && real(&text[span.clone()]).is_some())
}
