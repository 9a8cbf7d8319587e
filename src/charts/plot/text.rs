//! The plots' font: its sizes, how wide a text is in it, and how a text is made to fit.

use std::sync::LazyLock;

use ttf_parser::Face;

/// Embedded in the program, so that PNG and PDF need no installed font.
pub(super) const FONT_NAME: &str = "DejaVu Sans";
/// For a viewer of the SVG that lacks the font. Verdana is about as wide.
pub(super) const FONT_FAMILIES: &str = "DejaVu Sans, Verdana, sans-serif";

/// In CSS pixels, as all sizes of text are: a figure's title.
pub(super) const TITLE_SIZE: f64 = 14.0;
/// A panel's title and its axes' labels.
pub(super) const LABEL_SIZE: f64 = 12.5;
/// Ticks and the legend.
pub(super) const SMALL_SIZE: f64 = 11.5;

/// These enclose an exponent in a tick's label. They are control characters, so no text that went
/// through [`printable`] has them.
pub(super) const EXPONENT_START: char = '\u{e}';
pub(super) const EXPONENT_END: char = '\u{f}';

/// A text that is cut keeps fewer letters than this, which bounds the search for the cut.
const MOST_LETTERS_KEPT: usize = 400;

pub(super) fn font_data() -> &'static [u8] {
    dejavu::sans::regular()
}

/// The width of a text, in the unit of `size`. An exponent counts at full size.
pub(super) fn text_width(text: &str, size: f64) -> f64 {
    let letters = text.chars().filter(|letter| !letter.is_control());
    // A letter that the font lacks is taken to be square.
    let ems: f64 = letters.map(|letter| advance(letter).unwrap_or(1.0)).sum();
    size * ems
}

/// A letter's width in ems.
fn advance(letter: char) -> Option<f64> {
    static FACE: LazyLock<Option<Face<'static>>> =
        LazyLock::new(|| Face::parse(font_data(), 0).ok());
    let face = FACE.as_ref()?;
    let units = face.glyph_hor_advance(face.glyph_index(letter)?)?;
    Some(f64::from(units) / f64::from(face.units_per_em()))
}

/// The text without the characters that XML forbids.
pub(super) fn printable(text: &str) -> String {
    let is_forbidden =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, "")
}

/// The [`printable`] text, cut in its middle if it is wider than `width`.
pub(super) fn fitted(text: &str, size: f64, width: f64) -> String {
    let whole = printable(text);
    if text_width(&whole, size) <= width {
        return whole;
    }
    let letters: Vec<char> = whole.chars().collect();
    for kept in (0..letters.len().min(MOST_LETTERS_KEPT)).rev() {
        let mut cut = String::from_iter(&letters[..kept / 2]);
        cut.push('…');
        cut.extend(&letters[letters.len() - kept.div_ceil(2)..]);
        if text_width(&cut, size) <= width {
            return cut;
        }
    }
    String::new()
}
