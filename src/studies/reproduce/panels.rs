//! The panels in which figures plot their simulations.

use super::record::TrialRecord;
use crate::charts::plot::{Axis, Panel, Series, Style, thinned};
use crate::common::grouping::grouped;

/// In pixels. A curve with a point for each step is drawn thinner than others.
const CURVE_WIDTH: f64 = 1.3;

/// A curve for each simulation, in one panel for each friction model.
pub(super) fn by_model<M>(
    records: &[TrialRecord<M>],
    x: &Axis,
    y: &Axis,
    points: impl Fn(&TrialRecord<M>) -> Vec<[f64; 2]>,
) -> Vec<Panel> {
    let mut panels = Vec::new();
    for indices in grouped(0..records.len(), |&index| records[index].model) {
        let mut panel = Panel::new(x.clone(), y.clone(), Vec::new());
        panel.title = records[indices[0]].model.to_string();
        for index in indices {
            let record = &records[index];
            panel.series.push(Series {
                label: record.label.clone(),
                points: thinned(&points(record)),
                style: Style::nth(index).with_width(CURVE_WIDTH),
                ..Series::default()
            });
        }
        panels.push(panel);
    }
    panels
}

/// As [`by_model`], against the simulated time.
pub(super) fn over_time<M>(
    records: &[TrialRecord<M>],
    y: &Axis,
    points: impl Fn(&TrialRecord<M>) -> Vec<[f64; 2]>,
) -> Vec<Panel> {
    by_model(records, &Axis::linear("simulated time (s)"), y, points)
}

/// The title of a panel that holds one solver's grid of simulations.
pub(super) fn solver_title<M>(grid: &[Vec<TrialRecord<M>>]) -> String {
    let first = &grid[0][0];
    format!("{}, {}", first.label, first.model)
}
