//! What a figure shows: its panels, their axes and their series.

use super::font::Font;
use super::style::{SeriesKind, Style};

/// In CSS pixels, for a figure of one column.
const LONE_PANEL_SIZE: [f64; 2] = [560.0, 360.0];
/// In CSS pixels. Two of them fit across a page.
const PAIRED_PANEL_SIZE: [f64; 2] = [430.0, 320.0];

/// Panels in a grid, with one legend under them.
#[derive(Clone, Debug)]
pub(crate) struct Figure {
    /// An empty one takes no space.
    pub title: String,
    /// Row by row.
    pub panels: Vec<Panel>,
    /// The panels in a row; at least 1.
    pub columns: usize,
    /// Width and height of one panel with its labels, in CSS pixels.
    pub panel_size: [f64; 2],
    /// Set for a figure of a given size in print.
    pub millimetres_per_pixel: Option<f64>,
    pub font: Font,
}

impl Figure {
    /// Panels side by side, two to a row.
    pub fn new(title: &str, panels: Vec<Panel>) -> Self {
        let columns = panels.len().clamp(1, 2);
        let panel_size = match columns {
            1 => LONE_PANEL_SIZE,
            _ => PAIRED_PANEL_SIZE,
        };
        Self {
            title: title.to_owned(),
            panels,
            columns,
            panel_size,
            millimetres_per_pixel: None,
            font: Font::sans(),
        }
    }
}

/// One pair of axes with its series.
#[derive(Clone, Debug, Default)]
pub(crate) struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    /// Later ones are drawn on top.
    pub series: Vec<Series>,
    /// Then x is an angle in degrees and y a radius.
    pub polar: bool,
}

impl Panel {
    pub fn new(x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self {
            x,
            y,
            series,
            ..Self::default()
        }
    }

    /// Whether any data falls on the axes.
    pub fn has_data(&self) -> bool {
        let mut points = self.series.iter().flat_map(|series| &series.points);
        points.any(|&point| self.can_show(point))
    }

    fn can_show(&self, [x, y]: [f64; 2]) -> bool {
        self.x.can_show(x) && self.y.can_show(y)
    }

    /// The points that the axes' ranges follow. A level counts even if it has no x.
    pub(super) fn showable_points(&self) -> Vec<[f64; 2]> {
        let mut points = Vec::new();
        for series in &self.series {
            let ends = series
                .spread
                .iter()
                .flat_map(|spread| [&spread.low, &spread.high]);
            for &[x, y] in series.points.iter().chain(ends) {
                let is_showable = match series.style.kind {
                    SeriesKind::Level => self.y.can_show(y),
                    _ => self.can_show([x, y]),
                };
                if is_showable {
                    points.push([x, y]);
                }
            }
        }
        points
    }
}

/// A quantity, and how its values are laid along one side of a panel.
#[derive(Clone, Debug, Default)]
pub(crate) struct Axis {
    /// With its unit.
    pub label: String,
    pub logarithmic: bool,
    /// Ends that are not given follow the data.
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Axis {
    pub fn linear(label: &str) -> Self {
        Self {
            label: label.to_owned(),
            ..Self::default()
        }
    }

    pub fn log(label: &str) -> Self {
        Self {
            logarithmic: true,
            ..Self::linear(label)
        }
    }

    /// The same axis with both ends fixed.
    pub fn with_range(self, low: f64, high: f64) -> Self {
        Self {
            low: Some(low),
            high: Some(high),
            ..self
        }
    }

    /// Whether some range of this axis would hold the value.
    pub fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.logarithmic)
    }
}

/// Points that are drawn in one style.
#[derive(Clone, Debug, Default)]
pub(crate) struct Series {
    /// Series with one label and tag share a legend entry. An empty label has none.
    pub label: String,
    /// What the legend adds to the label. The CSV does not have it.
    pub tag: String,
    /// Each is x and y.
    pub points: Vec<[f64; 2]>,
    /// One for each point, or none.
    pub spread: Vec<Spread>,
    pub style: Style,
}

/// The two ends of the range in which a point was measured.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread {
    pub low: [f64; 2],
    pub high: [f64; 2],
}

impl Series {
    /// A line with a dot at each of its few points, in the `index`th style.
    pub fn marked(label: &str, index: usize, points: Vec<[f64; 2]>) -> Self {
        Self {
            label: label.to_owned(),
            points,
            style: Style::nth(index).with_kind(SeriesKind::Marked),
            ..Self::default()
        }
    }

    /// Forgets a spread in which every range is a point, as that of runs without repeats.
    pub fn drop_empty_spread(&mut self) {
        let is_point =
            |Spread { low, high }: &Spread| low.map(f64::to_bits) == high.map(f64::to_bits);
        if self.spread.iter().all(is_point) {
            self.spread.clear();
        }
    }

    /// A thin grey line across the panel at this height.
    pub fn level(label: &str, height: f64) -> Self {
        Self {
            label: label.to_owned(),
            points: vec![[f64::NAN, height]],
            style: Style::guide(SeriesKind::Level),
            ..Self::default()
        }
    }
}
