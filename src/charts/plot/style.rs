//! How series are told apart: by colour and, for print and colour-blind readers, by dashes too.

use plotters::style::RGBColor;

use crate::common::named_enum;

named_enum! {
    /// Okabe and Ito's palette for colour-blind readers, with its yellow left out since it does not
    /// show on white, and three of Paul Tol's colours.
    pub(crate) enum Color {
        Blue = "blue",
        Vermilion = "vermilion",
        Green = "green",
        Black = "black",
        Purple = "purple",
        Orange = "orange",
        Sky = "sky",
        Wine = "wine",
        Olive = "olive",
        Indigo = "indigo",
    }
}

named_enum! {
    /// The patterns of a line.
    pub(crate) enum Dashes {
        Solid = "solid",
        Dashed = "dashed",
        Dotted = "dotted",
        DashDot = "dash-dot",
        Short = "short",
        Long = "long",
        DashDotDot = "dash-dot-dot",
    }
}

impl Color {
    /// Those of numbered series.
    pub const SEQUENCE: [Self; 9] = [
        Self::Blue,
        Self::Vermilion,
        Self::Green,
        Self::Black,
        Self::Purple,
        Self::Orange,
        Self::Sky,
        Self::Wine,
        Self::Olive,
    ];

    pub fn rgb(self) -> RGBColor {
        match self {
            Self::Blue => RGBColor(0x00, 0x72, 0xb2),
            Self::Vermilion => RGBColor(0xd5, 0x5e, 0x00),
            Self::Green => RGBColor(0x00, 0x9e, 0x73),
            Self::Black => RGBColor(0x00, 0x00, 0x00),
            Self::Purple => RGBColor(0xcc, 0x79, 0xa7),
            Self::Orange => RGBColor(0xe6, 0x9f, 0x00),
            Self::Sky => RGBColor(0x56, 0xb4, 0xe9),
            Self::Wine => RGBColor(0x88, 0x22, 0x55),
            Self::Olive => RGBColor(0x99, 0x99, 0x33),
            Self::Indigo => RGBColor(0x33, 0x22, 0x88),
        }
    }
}

impl Dashes {
    /// Their count and that of [`Color::SEQUENCE`] share no factor, so 63 series all differ.
    pub const SEQUENCE: [Self; 7] = [
        Self::Solid,
        Self::Dashed,
        Self::Dotted,
        Self::DashDot,
        Self::Short,
        Self::Long,
        Self::DashDotDot,
    ];

    /// The lengths of dash and gap in turn, in CSS pixels.
    pub fn lengths(self) -> &'static [f64] {
        match self {
            Self::Solid => &[],
            Self::Dashed => &[7.0, 3.0],
            Self::Dotted => &[1.5, 2.5],
            Self::DashDot => &[8.0, 2.5, 1.5, 2.5],
            Self::Short => &[4.0, 4.0],
            Self::Long => &[13.0, 3.0],
            Self::DashDotDot => &[8.0, 2.5, 1.5, 2.5, 1.5, 2.5],
        }
    }
}

/// A spread's band is this pale, so that the curves show through several.
pub(super) const SPREAD_OPACITY: f64 = 0.2;

/// In CSS pixels.
pub(super) const SERIES_WIDTH: f64 = 1.7;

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
    /// Rings, for points whose true values lie higher. The legend leaves them out.
    LowerBounds,
    /// A line that was fitted to other points. The legend and the CSV leave it out.
    Fit,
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

/// The outline of a point's mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MarkShape {
    Circle,
    /// A regular polygon that stands on a side, turned by so many degrees.
    Polygon {
        corners: u32,
        turn: f64,
    },
}

/// One for each of [`Dashes::SEQUENCE`].
const MARK_SHAPES: [MarkShape; 7] = [
    MarkShape::Circle,
    MarkShape::Polygon {
        corners: 5,
        turn: 0.0,
    },
    MarkShape::Polygon {
        corners: 4,
        turn: 45.0,
    },
    MarkShape::Polygon {
        corners: 3,
        turn: 0.0,
    },
    MarkShape::Polygon {
        corners: 3,
        turn: 180.0,
    },
    MarkShape::Polygon {
        corners: 4,
        turn: 0.0,
    },
    MarkShape::Polygon {
        corners: 3,
        turn: 90.0,
    },
];

/// How a series is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Style {
    pub color: RGBColor,
    pub dashes: &'static [f64],
    pub width: f64,
    pub kind: SeriesKind,
    pub end_marker: EndMarker,
    pub shape: MarkShape,
}

impl Default for Style {
    fn default() -> Self {
        Self::nth(0)
    }
}

impl Style {
    /// A line in the style for the `index`th series of a legend.
    pub fn nth(index: usize) -> Self {
        let color = Color::SEQUENCE[index % Color::SEQUENCE.len()];
        Self::line(
            color.rgb(),
            Dashes::SEQUENCE[index % Dashes::SEQUENCE.len()],
        )
    }

    pub fn line(color: RGBColor, dashes: Dashes) -> Self {
        Self {
            color,
            width: SERIES_WIDTH,
            dashes: dashes.lengths(),
            kind: SeriesKind::Line,
            shape: MarkShape::Circle,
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
            shape: MarkShape::Circle,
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

    /// The same style with marks that tell it from others as its dashes do, for points that stand
    /// on no line.
    pub fn with_shape_of_dashes(mut self) -> Self {
        for (dashes, shape) in Dashes::SEQUENCE.into_iter().zip(MARK_SHAPES) {
            if dashes.lengths() == self.dashes {
                self.shape = shape;
            }
        }
        self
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
