//! SVG to pixels, with embedded fonts, so that no installed one is needed.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree};

use super::font::Font;
use crate::charts::png::encode_png;
use crate::common::{Result, invalid};

/// The document, with its text set in this font. Letters that it lacks come from the default one.
pub(super) fn parse(svg: &str, font: &Font) -> Result<Tree> {
    let mut options = Options::default();
    let fonts = options.fontdb_mut();
    fonts.load_font_data(font.data.to_vec());
    let fallback = Font::sans();
    if fallback.families != font.families {
        fonts.load_font_data(fallback.data.to_vec());
    }
    Tree::from_str(svg, &options).map_err(|error| invalid!("cannot draw the plot: {error}"))
}

/// A PNG with `zoom` pixels to each of the SVG's.
pub(crate) fn png(svg: &str, font: &Font, zoom: f32) -> Result<Vec<u8>> {
    let tree = parse(svg, font)?;
    let width = (tree.size().width() * zoom) as u32;
    let height = (tree.size().height() * zoom) as u32;
    let Some(mut pixels) = Pixmap::new(width, height) else {
        return Err(invalid!("cannot draw a plot of {width} by {height} pixels"));
    };
    let transform = Transform::from_scale(zoom, zoom);
    resvg::render(&tree, transform, &mut pixels.as_mut());
    // A plot has a white ground, so no colour is changed by being premultiplied with its alpha.
    encode_png(width, height, pixels.data())
}
