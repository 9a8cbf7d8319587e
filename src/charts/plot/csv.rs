//! CSV in which no text can pass for a spreadsheet's formula, and a figure's points in that form.

use std::fmt::Display;

use super::figure::{Figure, Series, Spread};
use super::style::SeriesKind;
use crate::common::{Error, Result, invalid};

const HEADER: [&str; 6] = ["panel", "series", "x_quantity", "x", "y_quantity", "y"];

/// These follow if some point has a spread or is only a lower bound.
const RANGE_HEADER: [&str; 4] = ["x_low", "x_high", "y_low", "y_high"];

/// How [`Figure::csv`] begins, by which its files are known from others.
pub(crate) const POINTS_CSV_START: &[u8] = b"panel,series,";

/// A spreadsheet evaluates a cell that starts with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

impl Figure {
    /// One line for each point. A panel with no title goes by its number.
    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut all_series = self.panels.iter().flat_map(|panel| &panel.series);
        let has_ranges = all_series.any(|series| {
            !series.spread.is_empty() || series.style.kind == SeriesKind::LowerBounds
        });
        let mut header = HEADER.to_vec();
        if has_ranges {
            header.extend(RANGE_HEADER);
        }
        let mut rows = vec![header.into_iter().map(str::to_owned).collect()];
        for (index, panel) in self.panels.iter().enumerate() {
            let name = if panel.title.is_empty() {
                (index + 1).to_string()
            } else {
                panel.title.clone()
            };
            for series in &panel.series {
                if matches!(series.style.kind, SeriesKind::Level | SeriesKind::Fit) {
                    continue;
                }
                for (place, [x, y]) in series.points.iter().enumerate() {
                    let mut row = vec![
                        name.clone(),
                        series.label.clone(),
                        panel.x.label.clone(),
                        format!("{x:?}"),
                        panel.y.label.clone(),
                        format!("{y:?}"),
                    ];
                    if has_ranges {
                        row.extend(range_of(series, place).map(|end| format!("{end:?}")));
                    }
                    rows.push(row);
                }
            }
        }
        csv_bytes(rows)
    }
}

/// The columns of [`RANGE_HEADER`] for the point at this place.
fn range_of(series: &Series, place: usize) -> [f64; 4] {
    let [x, y] = series.points[place];
    match series.spread.get(place) {
        Some(Spread { low, high }) => [low[0], high[0], low[1], high[1]],
        None if series.style.kind == SeriesKind::LowerBounds => [x, x, y, f64::INFINITY],
        None => [x, x, y, y],
    }
}

/// The rows as CSV, with an apostrophe before each cell that would be read as a formula.
pub(crate) fn csv_bytes(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        let cells = row.into_iter().map(escape_formula);
        writer.write_record(cells).map_err(csv_error)?;
    }
    writer.into_inner().map_err(csv_error)
}

fn escape_formula(cell: String) -> String {
    let starts_like_formula = cell.len() > 1 && cell.starts_with(FORMULA_STARTS);
    if starts_like_formula && cell.parse::<f64>().is_err() {
        format!("'{cell}")
    } else {
        cell
    }
}

fn csv_error(error: impl Display) -> Error {
    invalid!("cannot write CSV: {error}")
}
