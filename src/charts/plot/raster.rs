//! SVG to pixels, with the embedded font, so that no installed one is needed.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree};

use crate::common::{Result, invalid};

pub(crate) fn parse(svg: &str) -> Result<Tree> {
    let mut options = Options::default();
    let fonts = options.fontdb_mut();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    fonts.set_sans_serif_family("DejaVu Sans");
    Tree::from_str(svg, &options).map_err(|error| invalid!("cannot draw the plot: {error}"))
}

/// A PNG with `zoom` pixels to each of the SVG's.
pub(crate) fn png(svg: &str, zoom: f32) -> Result<Vec<u8>> {
    let tree = parse(svg)?;
    let [width, height] =
        [tree.size().width(), tree.size().height()].map(|length| (length * zoom) as u32);
    let mut pixels = Pixmap::new(width, height)
        .ok_or_else(|| invalid!("cannot draw a plot of {width} by {height} pixels"))?;
    resvg::render(
        &tree,
        Transform::from_scale(zoom, zoom),
        &mut pixels.as_mut(),
    );
    pixels
        .encode_png()
        .map_err(|error| invalid!("cannot encode the plot: {error}"))
}
