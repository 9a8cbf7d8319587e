//! CSV in which no text can pass for a spreadsheet's formula, and a figure's points in that form.

use std::fmt::Display;

use super::figure::Figure;
use super::style::SeriesKind;
use crate::common::{Error, Result, invalid};

const HEADER: [&str; 6] = ["panel", "series", "x_quantity", "x", "y_quantity", "y"];

/// How [`Figure::csv`] begins, by which its files are known from others.
pub(crate) const POINTS_CSV_START: &[u8] = b"panel,series,";

/// A spreadsheet evaluates a cell that starts with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

impl Figure {
    /// One line for each point. A panel with no title goes by its number.
    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut rows = vec![HEADER.map(str::to_owned).to_vec()];
        for (index, panel) in self.panels.iter().enumerate() {
            let name = if panel.title.is_empty() {
                (index + 1).to_string()
            } else {
                panel.title.clone()
            };
            for series in &panel.series {
                if series.style.kind == SeriesKind::Level {
                    continue;
                }
                for [x, y] in &series.points {
                    rows.push(vec![
                        name.clone(),
                        series.label.clone(),
                        panel.x.label.clone(),
                        format!("{x:?}"),
                        panel.y.label.clone(),
                        format!("{y:?}"),
                    ]);
                }
            }
        }
        csv_bytes(rows)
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
