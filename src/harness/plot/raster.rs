//! SVG to pixels, with the embedded font, so that no installed one is needed.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

use crate::problems::{Result, invalid};

struct EmbeddedFont;

impl FontResolver for EmbeddedFont {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }
    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }
    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(dejavu::sans::regular(), 0))
    }
}

pub(crate) fn parse(svg: &str) -> Result<Tree> {
    let resolvers = Resolvers { font: &EmbeddedFont, ..Resolvers::default() };
    Tree::from_str(svg, &Options::default(), &resolvers).map_err(|error| invalid!("cannot draw the plot: {error}"))
}

/// A PNG with `zoom` pixels to each of the SVG's.
pub(crate) fn png(svg: &str, zoom: f32) -> Result<Vec<u8>> {
    let tree = parse(svg)?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|length| (length * zoom) as u32);
    let mut pixels =
        Pixmap::new(width, height).ok_or_else(|| invalid!("cannot draw a plot of {width} by {height} pixels"))?;
    resvg::render(&tree, Transform::from_scale(zoom, zoom), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| invalid!("cannot encode the plot: {error}"))
}
