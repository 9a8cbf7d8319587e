//! How series are told apart: by colour and, for print and colour-blind readers, by dashes too.

use plotters::style::RGBColor;

/// Okabe and Ito's palette, with its yellow darkened to show on white, and two of Paul Tol's
/// colours.
const COLORS: [RGBColor; 9] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0x00, 0x00, 0x00),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x88, 0x22, 0x55),
    RGBColor(0x99, 0x99, 0x33),
];

/// Their count and that of the colours share no factor, so 63 series all differ.
const DASHES: [&[f64]; 7] = [
    &[],
    &[7.0, 3.0],
    &[1.5, 2.5],
    &[8.0, 2.5, 1.5, 2.5],
    &[4.0, 4.0],
    &[13.0, 3.0],
    &[8.0, 2.5, 1.5, 2.5, 1.5, 2.5],
];

/// In CSS pixels.
const SERIES_WIDTH: f64 = 1.7;

const GUIDE_PEN: Pen = Pen {
    color: RGBColor(0x77, 0x77, 0x77),
    width: 1.0,
    dashes: &[3.0, 3.0],
};
pub(super) const GRID_PEN: Pen = Pen::solid(RGBColor(0xe4, 0xe4, 0xe4), 0.8);
pub(super) const AXIS_PEN: Pen = Pen::solid(RGBColor(0x33, 0x33, 0x33), 0.9);

/// What a line is drawn with. Lengths are in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pen {
    pub(super) color: RGBColor,
    pub(super) width: f64,
    /// The lengths of dash and gap in turn; none for a solid line.
    pub(super) dashes: &'static [f64],
}

impl Pen {
    pub(super) const fn solid(color: RGBColor, width: f64) -> Self {
        Self {
            color,
            width,
            dashes: &[],
        }
    }
}

/// What is drawn for a series' points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SeriesKind {
    Line,
    /// A line with a dot at each point.
    Marked,
    /// Points with no line between them.
    Dots,
    /// A line across the whole panel, at the height of the first point.
    Level,
}

/// The marker at a series' last point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EndMarker {
    None,
    /// For a success. It is left out unless the last point is in view.
    Dot,
    /// For what stopped short. It too is left out unless the last point is in view.
    Ring,
    /// For a failure. It stands wherever the visible part of the line ends.
    Cross,
}

/// How a series is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Style {
    pub color: RGBColor,
    pub dashes: &'static [f64],
    pub width: f64,
    pub kind: SeriesKind,
    pub end_marker: EndMarker,
}

impl Style {
    /// A line in the style for the `index`th series of a legend.
    pub fn nth(index: usize) -> Self {
        Self {
            color: COLORS[index % COLORS.len()],
            width: SERIES_WIDTH,
            dashes: DASHES[index % DASHES.len()],
            kind: SeriesKind::Line,
            end_marker: EndMarker::None,
        }
    }

    /// For what is no measurement: a tolerance, a bound or a closed form.
    pub fn guide(kind: SeriesKind) -> Self {
        Self {
            color: GUIDE_PEN.color,
            width: GUIDE_PEN.width,
            dashes: GUIDE_PEN.dashes,
            kind,
            end_marker: EndMarker::None,
        }
    }

    pub(super) fn pen(&self) -> Pen {
        Pen {
            color: self.color,
            width: self.width,
            dashes: self.dashes,
        }
    }

    pub fn with_kind(mut self, kind: SeriesKind) -> Self {
        self.kind = kind;
        self
    }

    /// The same style with a line this many CSS pixels wide.
    pub fn with_width(mut self, width: f64) -> Self {
        self.width = width;
        self
    }

    pub fn with_end_marker(mut self, end_marker: EndMarker) -> Self {
        self.end_marker = end_marker;
        self
    }
}
