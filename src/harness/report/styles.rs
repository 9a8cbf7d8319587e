//! The colour and dashes of each solver, which stay the same on every problem.

use super::groups::ComparableRuns;
use crate::charts::plot::Style;
use crate::common::grouping::grouped;
use crate::harness::results::Record;
use crate::solvers::Run;

/// Gives a label the style of its place among the labels that share a legend with it.
pub(crate) struct SolverStyles<'a> {
    legends: Vec<Vec<&'a str>>,
}

impl<'a> SolverStyles<'a> {
    /// For figures of one friction model each: every model starts from the first style.
    pub fn per_model(records: &'a [Record]) -> Self {
        let mut legends = Vec::new();
        for of_model in grouped(records, |record| record.run.model) {
            let by_label = grouped(of_model, |record| &record.run.label);
            let labels = by_label.iter().map(|same| same[0].run.label.as_str());
            legends.push(labels.collect());
        }
        Self { legends }
    }

    /// For panels of several models under one legend, where no two labels may look alike.
    pub fn all_distinct(records: &'a [Record]) -> Self {
        Self {
            legends: vec![Self::per_model(records).legends.concat()],
        }
    }

    pub fn of(&self, label: &str) -> Style {
        for labels in &self.legends {
            if let Some(place) = labels.iter().position(|&known| known == label) {
                return Style::nth(place);
            }
        }
        Style::nth(0)
    }

    /// The run that stands for each solver of a group, with its style.
    pub fn styled_runs<'r>(&self, group: &ComparableRuns<'r>) -> Vec<(&'r Run, Style)> {
        let runs = group.solvers.iter().map(|solver| solver.run());
        runs.map(|run| (run, self.of(&run.label))).collect()
    }
}
