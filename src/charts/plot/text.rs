//! The sizes of a plot's texts, and the letters that they may have.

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

/// The text without the characters that XML forbids.
pub(super) fn printable(text: &str) -> String {
    let is_forbidden =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, "")
}
