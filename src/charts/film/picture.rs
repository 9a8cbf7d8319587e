//! A finished image, and its encodings as PNG and GIF.

use super::palette::palette;
use crate::charts::png::encode_png;
use crate::common::Result;

/// Hundredths of a second for a frame of an animation.
const FRAME_DELAY: u16 = 8;

/// An image in the colours of the palette.
pub(crate) struct Picture {
    pub(super) width: usize,
    pub(super) height: usize,
    /// Entries of the palette, row by row from the top.
    pub(super) pixels: Vec<u8>,
}

/// A picture for a page.
pub(crate) struct Still {
    pub caption: String,
    pub picture: Picture,
}

impl Picture {
    pub fn png(&self) -> Result<Vec<u8>> {
        let palette = palette();
        let mut bytes = Vec::with_capacity(4 * self.pixels.len());
        for &entry in &self.pixels {
            let [red, green, blue] = palette[usize::from(entry)];
            bytes.extend([red, green, blue, u8::MAX]);
        }
        encode_png(self.width as u32, self.height as u32, &bytes)
    }
}

/// A GIF that repeats the pictures, which are all of one size.
pub(super) fn animated_gif(pictures: &[Picture]) -> Result<Vec<u8>, gif::EncodingError> {
    let width = pictures.first().map_or(1, |first| first.width as u16);
    let height = pictures.first().map_or(1, |first| first.height as u16);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, palette().as_flattened())?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for picture in pictures {
        encoder.write_frame(&gif::Frame {
            width,
            height,
            buffer: picture.pixels.as_slice().into(),
            delay: FRAME_DELAY,
            ..gif::Frame::default()
        })?;
    }
    encoder.into_inner()
}
