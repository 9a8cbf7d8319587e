//! SVG to PDF. Text stays text, and the file holds the letters of the font that it uses.

use svg2pdf::{ConversionOptions, PageOptions};

use super::font::Font;
use super::raster::parse;
use crate::common::{Result, invalid};

/// SVG's own convention, by which a figure in millimetres gets a page of the same size.
const PIXELS_PER_INCH: f32 = 96.0;

pub(crate) fn pdf(svg: &str, font: &Font) -> Result<Vec<u8>> {
    let page = PageOptions {
        dpi: PIXELS_PER_INCH,
    };
    svg2pdf::to_pdf(&parse(svg, font)?, ConversionOptions::default(), page)
        .map_err(|error| invalid!("cannot write the plot as PDF: {error}"))
}

#[cfg(test)]
mod tests {
    use super::pdf;
    use crate::charts::plot::{Axis, Figure, Panel, Series};

    #[test]
    fn a_pdf_has_the_figures_size_and_its_text_as_text() {
        let series = vec![Series::marked("", 0, vec![[1.0, 1.0], [2.0, 3.0]])];
        let panel = Panel::new(Axis::linear("γ"), Axis::log("y"), series);
        let figure = Figure {
            panel_size: [400.0, 300.0],
            millimetres_per_pixel: Some(0.254),
            ..Figure::new("", vec![panel])
        };
        let bytes = pdf(&figure.svg().unwrap(), &figure.font).unwrap();
        let file = String::from_utf8_lossy(&bytes);

        // 400 pixels are 101.6 mm, which is four inches of 72 points.
        let (_, media_box) = file.split_once("/MediaBox [0 0 ").unwrap();
        let width: f64 = media_box.split(' ').next().unwrap().parse().unwrap();
        assert!((width - 288.0).abs() < 0.01, "{width}");
        assert!(file.contains("/FontFile2") && file.contains("DejaVuSans"));
        // The map from the font's glyphs back to Unicode lets a reader copy the γ.
        assert!(file.contains("/ToUnicode") && file.contains("<03B3>"));
    }
}
