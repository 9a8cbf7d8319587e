//! One legend for all panels, in as many columns as fit. Lengths are in CSS pixels.
//!
//! Plotters' own legend has one column, and stands inside a panel where it hides curves.

use plotters::style::text_anchor::HPos;

use super::canvas::Canvas;
use super::curve::draw_sample;
use super::figure::{Panel, Series};
use super::text::{SMALL_SIZE, fitted, text_width};
use crate::common::Result;

/// Long enough to show the longest pattern of dashes more than once.
const SAMPLE_LENGTH: f64 = 36.0;
/// From a sample to its label, and from a label to the next column.
const LABEL_GAP: f64 = 10.0;
const COLUMN_GAP: f64 = 16.0;
const ROW_HEIGHT: f64 = 17.0;
/// From a sample down to its label's baseline.
const BASELINE_DROP: f64 = 4.0;

pub(super) struct Legend<'a> {
    /// The first series of each label, column by column.
    entries: Vec<&'a Series>,
    /// The entries in a column.
    rows: usize,
    /// The width that it may take.
    width: f64,
}

impl<'a> Legend<'a> {
    pub fn new(panels: &'a [Panel], width: f64) -> Self {
        let mut entries: Vec<&Series> = Vec::new();
        for series in panels.iter().flat_map(|panel| &panel.series) {
            let is_listed = entries.iter().any(|entry| entry.label == series.label);
            if !is_listed && !series.label.is_empty() {
                entries.push(series);
            }
        }
        let mut rows = 1;
        while rows < entries.len() && total_width(&entries, rows) > width {
            rows += 1;
        }
        Self {
            entries,
            rows,
            width,
        }
    }

    pub fn height(&self) -> f64 {
        self.rows.min(self.entries.len()) as f64 * ROW_HEIGHT
    }

    /// Draws it centred in the space that starts at `left` and `top`.
    pub fn draw(&self, canvas: &mut Canvas, left: f64, top: f64) -> Result<()> {
        let used_width = total_width(&self.entries, self.rows) - COLUMN_GAP;
        let widest_label = self.width - SAMPLE_LENGTH - LABEL_GAP;
        let mut x = left + 0.5 * (self.width - used_width).max(0.0);
        for column in self.entries.chunks(self.rows) {
            for (row, series) in column.iter().enumerate() {
                let y = top + (row as f64 + 0.5) * ROW_HEIGHT;
                draw_sample(canvas, series.style, (x, y), SAMPLE_LENGTH)?;
                let label = fitted(&series.label, SMALL_SIZE, widest_label);
                let baseline = (x + SAMPLE_LENGTH + LABEL_GAP, y + BASELINE_DROP);
                canvas.text(&label, SMALL_SIZE, baseline, HPos::Left)?;
            }
            x += column_width(column);
        }
        Ok(())
    }
}

/// With the gap after it.
fn column_width(column: &[&Series]) -> f64 {
    let widths = column
        .iter()
        .map(|entry| text_width(&entry.label, SMALL_SIZE));
    SAMPLE_LENGTH + LABEL_GAP + widths.fold(0.0, f64::max) + COLUMN_GAP
}

fn total_width(entries: &[&Series], rows: usize) -> f64 {
    entries.chunks(rows).map(column_width).sum()
}
