//! The colours of all pictures: some shades of each body colour, and white. They fit a GIF's 256.

use crate::dynamics::body::BodyColor;

/// The shades of one colour, from nearly black to the colour itself.
const SHADES: usize = 28;

/// Red, green and blue at full brightness.
const COLORS: [(BodyColor, [u8; 3]); 9] = [
    (BodyColor::Grey, [226, 226, 226]),
    (BodyColor::Blue, [40, 140, 210]),
    (BodyColor::Red, [226, 100, 20]),
    (BodyColor::Green, [20, 176, 130]),
    (BodyColor::Orange, [240, 170, 20]),
    (BodyColor::Sky, [120, 200, 245]),
    (BodyColor::Purple, [214, 130, 176]),
    (BodyColor::Brown, [200, 160, 110]),
    (BodyColor::Black, [84, 84, 90]),
];

/// The palette's last entry.
pub(super) const WHITE: u8 = (COLORS.len() * SHADES) as u8;

/// Red, green and blue of each entry.
pub(super) fn palette() -> Vec<[u8; 3]> {
    let mut entries = Vec::new();
    for (_, color) in COLORS {
        for shade in 1..=SHADES {
            entries.push(color.map(|part| (usize::from(part) * shade / SHADES) as u8));
        }
    }
    entries.push([255; 3]);
    entries
}

/// The entries of the palette that are shades of one colour.
#[derive(Clone, Copy)]
pub(super) struct Shades {
    darkest: usize,
}

impl Shades {
    /// A colour that the palette lacks is grey.
    pub fn of(color: BodyColor) -> Self {
        let place = COLORS.iter().position(|(known, _)| *known == color);
        Self {
            darkest: place.unwrap_or(0) * SHADES,
        }
    }

    /// Those that an entry other than [`WHITE`] is one of.
    pub fn around(entry: u8) -> Self {
        Self {
            darkest: usize::from(entry) / SHADES * SHADES,
        }
    }

    /// The entry for a brightness from 0 to 1.
    pub fn at(self, brightness: f64) -> u8 {
        let shade = ((brightness * SHADES as f64) as usize).min(SHADES - 1);
        (self.darkest + shade) as u8
    }
}
