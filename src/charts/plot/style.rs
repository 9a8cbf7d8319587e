//! How series are told apart: by colour and, for print and colour-blind readers, by dashes too.

/// Okabe and Ito's palette, with its yellow darkened to show on white, and two of Paul Tol's colours.
const COLORS: [&str; 9] = [
    "#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00", "#56b4e9", "#882255",
    "#999933",
];
/// Their count and that of the colours share no factor, so 63 series all differ.
const DASHES: [&str; 7] = [
    "none",
    "7 3",
    "1.5 2.5",
    "8 2.5 1.5 2.5",
    "4 4",
    "13 3",
    "8 2.5 1.5 2.5 1.5 2.5",
];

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

/// The mark at a series' last point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EndMarker {
    None,
    /// A filled dot.
    Dot,
    /// A ring.
    Ring,
    /// A cross.
    Cross,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Style {
    pub color: &'static str,
    pub dashes: &'static str,
    pub width: f64,
    pub trace: SeriesKind,
    pub ending: EndMarker,
}

impl Style {
    pub fn nth(index: usize) -> Self {
        let (color, dashes) = (COLORS[index % COLORS.len()], DASHES[index % DASHES.len()]);
        Self {
            color,
            dashes,
            width: 1.7,
            trace: SeriesKind::Line,
            ending: EndMarker::None,
        }
    }

    pub fn with_kind(self, trace: SeriesKind) -> Self {
        Self { trace, ..self }
    }

    pub fn with_width(self, width: f64) -> Self {
        Self { width, ..self }
    }

    pub fn with_end_marker(self, ending: EndMarker) -> Self {
        Self { ending, ..self }
    }

    /// For what is no measurement: a tolerance, a bound or a closed form.
    pub fn guide(trace: SeriesKind) -> Self {
        Self {
            color: "#777777",
            dashes: "3 3",
            width: 1.0,
            trace,
            ending: EndMarker::None,
        }
    }
}
