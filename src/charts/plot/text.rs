//! The sizes of a plot's texts, the letters that they may have, and how they are made to fit.

/// In CSS pixels, as all sizes of text are: a figure's title.
pub(super) const TITLE_SIZE: f64 = 14.0;
/// A panel's title and its axes' labels.
pub(crate) const LABEL_SIZE: f64 = 12.5;
/// Ticks and the legend.
pub(super) const SMALL_SIZE: f64 = 11.5;

/// These enclose an exponent in a tick's label. They are control characters, so no text that went
/// through [`printable`] has them.
pub(super) const EXPONENT_START: char = '\u{e}';
pub(super) const EXPONENT_END: char = '\u{f}';

/// A text that is cut keeps fewer letters than this, which bounds the search for the cut.
const MOST_LETTERS_KEPT: usize = 400;

/// The text without the characters that XML forbids.
pub(super) fn printable(text: &str) -> String {
    let is_forbidden =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, "")
}

/// The [`printable`] text, cut in its middle if `width_of` it is more than `width`.
pub(super) fn fitted(text: &str, width: f64, width_of: impl Fn(&str) -> f64) -> String {
    let whole = printable(text);
    if width_of(&whole) <= width {
        return whole;
    }
    let letters: Vec<char> = whole.chars().collect();
    for kept in (0..letters.len().min(MOST_LETTERS_KEPT)).rev() {
        let mut cut = String::from_iter(&letters[..kept / 2]);
        cut.push('…');
        cut.extend(&letters[letters.len() - kept.div_ceil(2)..]);
        if width_of(&cut) <= width {
            return cut;
        }
    }
    String::new()
}
