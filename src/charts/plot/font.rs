//! A figure's font: how wide a text is in it, and how a text is made to fit.

use std::borrow::Cow;
use std::sync::Arc;

use ttf_parser::{Face, name_id};

use super::text::fitted;
use crate::common::{Result, invalid};

/// The two built-in ones are embedded in the program, so PNG and PDF need no installed font.
#[derive(Clone)]
pub(crate) struct Font {
    /// As SVG names it: the font itself, then those for a viewer that lacks it.
    pub(super) families: String,
    pub(super) data: Arc<Cow<'static, [u8]>>,
}

impl Font {
    pub fn sans() -> Self {
        // Verdana is about as wide.
        Self::embedded("DejaVu Sans, Verdana, sans-serif", dejavu::sans::regular())
    }

    pub fn serif() -> Self {
        Self::embedded("DejaVu Serif, Georgia, serif", dejavu::serif::regular())
    }

    fn embedded(families: &str, data: &'static [u8]) -> Self {
        Self {
            families: families.to_owned(),
            data: Arc::new(Cow::Borrowed(data)),
        }
    }

    /// From the bytes of a TrueType or OpenType file.
    pub fn parse(data: Vec<u8>) -> Result<Self> {
        let face = Face::parse(&data, 0)
            .map_err(|error| invalid!("is no TrueType or OpenType font: {error}"))?;
        let name_of = |id: u16| {
            let mut names = face.names().into_iter().filter(|name| name.name_id == id);
            names.find_map(|name| name.to_string())
        };
        let family = name_of(name_id::TYPOGRAPHIC_FAMILY).or_else(|| name_of(name_id::FAMILY));
        let is_plain = |letter: char| letter.is_alphanumeric() || " -_.".contains(letter);
        let Some(family) = family.filter(|family| family.chars().all(is_plain)) else {
            return Err(invalid!("the font has no family name that SVG can use"));
        };
        Ok(Self {
            families: format!("'{family}', sans-serif"),
            data: Arc::new(Cow::Owned(data)),
        })
    }

    /// The width of a text, in the unit of `size`. An exponent counts at full size.
    pub(super) fn width(&self, text: &str, size: f64) -> f64 {
        let face = Face::parse(&self.data, 0).ok();
        let mut ems = 0.0;
        for letter in text.chars().filter(|letter| !letter.is_control()) {
            // A letter that the font lacks is taken to be square.
            ems += face
                .as_ref()
                .and_then(|face| advance(face, letter))
                .unwrap_or(1.0);
        }
        size * ems
    }

    /// The text, [`fitted`] to this width.
    pub(super) fn fitted(&self, text: &str, size: f64, width: f64) -> String {
        fitted(text, width, |text| self.width(text, size))
    }
}

impl std::fmt::Debug for Font {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.families)
    }
}

/// A letter's width in ems.
fn advance(face: &Face<'_>, letter: char) -> Option<f64> {
    let units = face.glyph_hor_advance(face.glyph_index(letter)?)?;
    Some(f64::from(units) / f64::from(face.units_per_em()))
}
