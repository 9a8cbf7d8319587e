//! A picture while it is drawn, with a depth for each pixel.
//!
//! Points are (column, row, nearness to the viewer), all in pixels.

use super::palette::{Shades, WHITE};
use super::picture::Picture;
use crate::dynamics::Vector;

/// Stands for the shape of a pixel that gets no outline. Shapes are numbered from 1.
pub(super) const NO_OUTLINE: u32 = 0;
/// Darker than any lit surface.
const OUTLINE_BRIGHTNESS: f64 = 0.35;

/// In square pixels. A triangle with less than half this area is seen edge on, and not drawn.
const SMALLEST_AREA: f64 = 1e-9;
/// A barycentric weight may be this far below 0, so that rounding leaves no gap at a shared edge.
const WEIGHT_SLACK: f64 = 1e-9;

/// What a surface would show at one pixel.
pub(super) struct Fragment {
    pub nearness: f64,
    /// An entry of the palette.
    pub color: u8,
}

pub(super) struct Raster {
    picture: Picture,
    /// Of what each pixel shows.
    nearness: Vec<f64>,
    /// The number of the shape that each pixel shows, or [`NO_OUTLINE`].
    shapes: Vec<u32>,
}

impl Raster {
    pub fn new(width: usize, height: usize) -> Self {
        let area = width * height;
        Self {
            picture: Picture {
                width,
                height,
                pixels: vec![WHITE; area],
            },
            nearness: vec![f64::NEG_INFINITY; area],
            shapes: vec![NO_OUTLINE; area],
        }
    }

    /// Asks `surface` for the centre of each pixel between two corners, and keeps what is nearer
    /// than all before it.
    pub fn fill(
        &mut self,
        low: Vector,
        high: Vector,
        shape: u32,
        surface: impl Fn(f64, f64) -> Option<Fragment>,
    ) {
        let Picture { width, height, .. } = self.picture;
        for row in low.y as usize..(high.y.ceil() as usize).min(height) {
            for column in low.x as usize..(high.x.ceil() as usize).min(width) {
                let pixel = row * width + column;
                if let Some(fragment) = surface(column as f64 + 0.5, row as f64 + 0.5)
                    && fragment.nearness > self.nearness[pixel]
                {
                    self.nearness[pixel] = fragment.nearness;
                    self.picture.pixels[pixel] = fragment.color;
                    self.shapes[pixel] = shape;
                }
            }
        }
    }

    pub fn triangle(&mut self, [a, b, c]: [Vector; 3], shape: u32, color: u8) {
        let twice_area = (b - a).cross(&(c - a)).z;
        let nearnesses = Vector::new(a.z, b.z, c.z);
        let surface = |x: f64, y: f64| {
            // A corner's weight is the share of the area that the pixel spans with the other two.
            let weight = |from: Vector, to: Vector| {
                ((to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x)) / twice_area
            };
            let weights = Vector::new(weight(b, c), weight(c, a), weight(a, b));
            (weights.min() >= -WEIGHT_SLACK).then(|| Fragment {
                nearness: weights.dot(&nearnesses),
                color,
            })
        };
        if twice_area.abs() > SMALLEST_AREA {
            self.fill(a.inf(&b).inf(&c), a.sup(&b).sup(&c), shape, surface);
        }
    }

    /// Darkens the edge of each shape, so that touching bodies of one colour can be told apart.
    /// Where two shapes meet, only the one with the higher number gets the line.
    pub fn outlined(mut self) -> Picture {
        let width = self.picture.width;
        for (pixel, shape) in self.shapes.iter().enumerate() {
            let neighbours = [
                pixel + 1,
                pixel + width,
                pixel.wrapping_sub(1),
                pixel.wrapping_sub(width),
            ];
            let mut shapes_beside = neighbours.iter().filter_map(|&at| self.shapes.get(at));
            if shapes_beside.any(|beside| beside < shape) {
                let color = &mut self.picture.pixels[pixel];
                *color = Shades::around(*color).at(OUTLINE_BRIGHTNESS);
            }
        }
        self.picture
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearer_triangle_shows_whichever_is_drawn_first() {
        // Both cover the upper left half. One is flat, and the other rises through it at x = 4.
        let flat = [[0.0, 0.0, 4.0], [8.0, 0.0, 4.0], [0.0, 8.0, 4.0]];
        let sloping = [[0.0, 0.0, 0.0], [8.0, 0.0, 8.0], [0.0, 8.0, 0.0]];
        for order in [[(flat, 1), (sloping, 2)], [(sloping, 2), (flat, 1)]] {
            let mut raster = Raster::new(8, 8);
            for (corners, color) in order {
                raster.triangle(corners.map(Vector::from), NO_OUTLINE, color);
            }
            let pixels = raster.outlined().pixels;
            assert_eq!(pixels[..8], [1, 1, 1, 1, 2, 2, 2, 2]);
            assert_eq!(pixels[16..24], [1, 1, 1, 1, 2, 2, WHITE, WHITE]);
        }
    }
}
