//! Line plots for papers, as SVG and PNG with their data as CSV.
//!
//! A value that an axis cannot show is never drawn as if it could: zero, a negative number or NaN
//! on a log axis breaks the line, and a line that leaves the range is cut at its edge.

mod canvas;
mod draw;
pub(crate) mod pdf;
pub(crate) mod raster;
mod scale;
mod style;

pub(crate) use style::{EndMarker, SeriesKind, Style};

#[deprecated(note = "use SeriesKind, and Style::with_kind for the field `trace`")]
pub(crate) type Trace = SeriesKind;

use crate::common::{Result, invalid};

/// A longer curve is plotted by the least and the greatest value of each of this many stretches.
const STRETCHES: usize = 600;

/// Panels in a grid, with one legend under them.
#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub title: String,
    pub panels: Vec<Panel>,
    pub columns: usize,
    /// Width and height of one panel with its labels, in CSS pixels.
    pub panel_size: [f64; 2],
    /// Set for a figure of a given size in print.
    pub millimetres_per_pixel: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// Then x is an angle in degrees and y a radius.
    pub polar: bool,
}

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

    pub fn with_range(self, low: f64, high: f64) -> Self {
        Self {
            low: Some(low),
            high: Some(high),
            ..self
        }
    }

    fn shows(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.logarithmic)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Series {
    /// Series with one label share a legend entry; an empty one has none.
    pub label: String,
    pub points: Vec<[f64; 2]>,
    pub style: Style,
}

impl Series {
    /// A line with a dot at each of its few points, in the `index`th style.
    pub fn marked(label: &str, index: usize, points: Vec<[f64; 2]>) -> Self {
        Self {
            label: label.to_owned(),
            points,
            style: Style {
                trace: SeriesKind::Marked,
                ..Style::nth(index)
            },
        }
    }

    /// A thin grey line across the panel at this height.
    pub fn level(label: &str, height: f64) -> Self {
        Self {
            label: label.to_owned(),
            points: vec![[f64::NAN, height]],
            style: Style::guide(SeriesKind::Level),
        }
    }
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
        self.series
            .iter()
            .flat_map(|series| &series.points)
            .any(|&[x, y]| self.x.shows(x) && self.y.shows(y))
    }
}

impl Figure {
    /// Panels side by side, two to a row.
    pub fn new(title: &str, panels: Vec<Panel>) -> Self {
        let columns = panels.len().clamp(1, 2);
        Self {
            title: title.to_owned(),
            panels,
            columns,
            millimetres_per_pixel: None,
            panel_size: if columns == 1 {
                [560.0, 360.0]
            } else {
                [430.0, 320.0]
            },
        }
    }

    pub fn svg(&self) -> String {
        draw::figure(self)
    }

    /// One line for each point.
    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut rows = vec![
            ["panel", "series", "x_quantity", "x", "y_quantity", "y"]
                .map(str::to_owned)
                .to_vec(),
        ];
        for (index, panel) in self.panels.iter().enumerate() {
            let name = if panel.title.is_empty() {
                (index + 1).to_string()
            } else {
                panel.title.clone()
            };
            for series in panel
                .series
                .iter()
                .filter(|series| series.style.trace != SeriesKind::Level)
            {
                rows.extend(series.points.iter().map(|[x, y]| {
                    let [x, y] = [x, y].map(|value| format!("{value:?}"));
                    vec![
                        name.clone(),
                        series.label.clone(),
                        panel.x.label.clone(),
                        x,
                        panel.y.label.clone(),
                        y,
                    ]
                }));
            }
        }
        csv_bytes(rows)
    }
}

/// Few enough points to draw, with every peak and trough kept.
pub(crate) fn thinned(points: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let extremes = |stretch: &[[f64; 2]]| -> Vec<[f64; 2]> {
        let by_height = |a: &usize, b: &usize| stretch[*a][1].total_cmp(&stretch[*b][1]);
        let mut kept: Vec<usize> = (0..stretch.len())
            .min_by(by_height)
            .into_iter()
            .chain((0..stretch.len()).max_by(by_height))
            .collect();
        kept.sort_unstable();
        kept.dedup();
        kept.into_iter().map(|index| stretch[index]).collect()
    };
    points
        .chunks(points.len().div_ceil(STRETCHES).max(1))
        .flat_map(extremes)
        .collect()
}

/// CSV in which no text can pass for a spreadsheet's formula.
pub(crate) fn csv_bytes(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        let defused = row.into_iter().map(|cell| {
            let formula = cell.len() > 1
                && cell.starts_with(['=', '+', '-', '@', '\t', '\r'])
                && cell.parse::<f64>().is_err();
            if formula { format!("'{cell}") } else { cell }
        });
        writer
            .write_record(defused)
            .map_err(|error| invalid!("cannot write CSV: {error}"))?;
    }
    writer
        .into_inner()
        .map_err(|error| invalid!("cannot write CSV: {error}"))
}
