//! An image in a fixed palette, with a depth for each pixel while it is drawn.

use resvg::tiny_skia::{IntSize, Pixmap};

use crate::common::{Result, invalid};
use crate::dynamics::Vector;

/// In the order of the scenes' `color` words.
const COLORS: [[u8; 3]; 9] = [
    [226, 226, 226],
    [40, 140, 210],
    [226, 100, 20],
    [20, 176, 130],
    [240, 170, 20],
    [120, 200, 245],
    [214, 130, 176],
    [200, 160, 110],
    [84, 84, 90],
];
const SHADES: usize = 28;
const BACKGROUND: u8 = (COLORS.len() * SHADES) as u8;

pub(super) fn palette() -> Vec<[u8; 3]> {
    let shades = |color: [u8; 3]| {
        (1..=SHADES).map(move |shade| color.map(|part| (usize::from(part) * shade / SHADES) as u8))
    };
    COLORS
        .into_iter()
        .flat_map(shades)
        .chain([[255; 3]])
        .collect()
}

/// The palette's entry for a colour at a brightness from 0 to 1.
pub(super) fn shaded(color: usize, brightness: f64) -> u8 {
    (color * SHADES + ((brightness * SHADES as f64) as usize).min(SHADES - 1)) as u8
}

pub(crate) struct Picture {
    pub size: [usize; 2],
    pub(super) pixels: Vec<u8>,
}

impl Picture {
    pub fn png(&self) -> Result<Vec<u8>> {
        let palette = palette();
        let bytes = self
            .pixels
            .iter()
            .map(|&index| palette[usize::from(index)])
            .flat_map(|[r, g, b]| [r, g, b, 255])
            .collect();
        let pixmap = IntSize::from_wh(self.size[0] as u32, self.size[1] as u32)
            .and_then(|size| Pixmap::from_vec(bytes, size));
        pixmap
            .and_then(|pixmap| pixmap.encode_png().ok())
            .ok_or_else(|| invalid!("cannot encode the picture"))
    }
}

/// Points are (column, row, nearness), in pixels.
pub(super) struct Raster {
    picture: Picture,
    nearness: Vec<f64>,
    /// The shape that each pixel shows; 0 for those that get no outline.
    owners: Vec<u32>,
}

impl Raster {
    pub fn new(size: [usize; 2]) -> Self {
        let area = size[0] * size[1];
        Self {
            picture: Picture {
                size,
                pixels: vec![BACKGROUND; area],
            },
            nearness: vec![f64::NEG_INFINITY; area],
            owners: vec![0; area],
        }
    }

    /// Offers each pixel between two corners the nearness and the colour that `paint` gives its centre.
    pub fn fill(
        &mut self,
        low: Vector,
        high: Vector,
        owner: u32,
        paint: impl Fn(f64, f64) -> Option<(f64, u8)>,
    ) {
        let [width, height] = self.picture.size;
        for row in low.y as usize..(high.y.ceil() as usize).min(height) {
            for column in low.x as usize..(high.x.ceil() as usize).min(width) {
                let at = row * width + column;
                if let Some((nearness, color)) = paint(column as f64 + 0.5, row as f64 + 0.5)
                    .filter(|(near, _)| *near > self.nearness[at])
                {
                    (self.nearness[at], self.picture.pixels[at], self.owners[at]) =
                        (nearness, color, owner);
                }
            }
        }
    }

    pub fn triangle(&mut self, [a, b, c]: [Vector; 3], owner: u32, color: u8) {
        let area = (b - a).cross(&(c - a)).z;
        self.fill(a.inf(&b).inf(&c), a.sup(&b).sup(&c), owner, |x, y| {
            let weight = |from: Vector, to: Vector| {
                ((to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x)) / area
            };
            let weights = Vector::new(weight(b, c), weight(c, a), weight(a, b));
            (area.abs() > 1e-9 && weights.min() >= -1e-9)
                .then(|| (weights.dot(&Vector::new(a.z, b.z, c.z)), color))
        });
    }

    /// Darkens the edge of each shape, so that touching bodies of one colour can be told apart.
    pub fn outlined(mut self) -> Picture {
        let width = self.picture.size[0];
        for at in 0..self.owners.len() {
            let neighbours = [
                at + 1,
                at + width,
                at.wrapping_sub(1),
                at.wrapping_sub(width),
            ];
            let lower = |&other: &usize| {
                self.owners
                    .get(other)
                    .is_some_and(|&owner| owner < self.owners[at])
            };
            if neighbours.iter().any(lower) {
                self.picture.pixels[at] =
                    shaded(usize::from(self.picture.pixels[at]) / SHADES, 0.35);
            }
        }
        self.picture
    }
}
