//! Pixels as a PNG file.

use png::{ColorType, Compression, Encoder, EncodingError};

use crate::common::{Error, Result, invalid};

/// `pixels` are red, green, blue and alpha, row by row from the top.
pub(super) fn encode_png(width: u32, height: u32, pixels: &[u8]) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, height);
    encoder.set_color(ColorType::Rgba);
    // Unless it is told, the crate compresses hastily, and a plot is four times as large.
    encoder.set_compression(Compression::Default);
    let mut writer = encoder.write_header().map_err(unencoded)?;
    writer.write_image_data(pixels).map_err(unencoded)?;
    writer.finish().map_err(unencoded)?;
    Ok(file)
}

fn unencoded(error: EncodingError) -> Error {
    invalid!("cannot encode the picture: {error}")
}

#[cfg(test)]
mod tests {
    use resvg::tiny_skia::Pixmap;

    use super::encode_png;

    #[test]
    fn a_plain_picture_decodes_to_its_pixels_and_is_small() {
        let pixels = [0, 90, 142, 255].repeat(1000 * 1000);
        let file = encode_png(1000, 1000, &pixels).unwrap();
        assert_eq!(Pixmap::decode_png(&file).unwrap().data(), pixels);
        assert!(file.len() < pixels.len() / 400, "{} bytes", file.len());
    }
}
