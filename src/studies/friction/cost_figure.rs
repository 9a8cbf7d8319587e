//! The study's lead figure: each model's error against the time that its best solver needs.

use super::plan::NEGLIGIBLE_ERROR;
use super::race::BestSolver;
use crate::charts::plot::{Axis, Panel, Series, SeriesKind, Style};
use crate::common::grouping::grouped;
use crate::problems::{FrictionModel, Law};

pub(super) const CAPTION: &str = "Each model's worst error against the Coulomb cone, at the time \
    of its fastest solver. A line joins the pyramids of one law and fit in the order of their \
    facets. The Coulomb cone has no error, so a model to the right of its upright line is both \
    slower and wrong. A missing or negligible error is not drawn.";

/// One model's place in the figure.
pub(super) struct ModelCost<'a> {
    pub model: FrictionModel,
    /// Against the Coulomb cone, however the pyramid is turned.
    pub error: Option<f64>,
    pub best: Option<&'a BestSolver>,
}

impl ModelCost<'_> {
    fn seconds(&self) -> f64 {
        self.best.map_or(f64::NAN, |best| best.seconds)
    }
}

/// An error as it is plotted. One that is missing or negligible is NaN, which leaves a gap.
pub(super) fn plotted(error: Option<f64>) -> f64 {
    match error {
        Some(error) if error >= NEGLIGIBLE_ERROR => error,
        _ => f64::NAN,
    }
}

/// What the pyramids of a model's law and fit are called, or its cone.
pub(super) fn family_label(model: FrictionModel) -> String {
    let law = match model.law() {
        Law::Coulomb => "Coulomb",
        Law::Relaxed => "relaxed",
    };
    match model.fit() {
        Some(fit) => format!("{law}, {fit}"),
        None => model.to_string(),
    }
}

/// The error against the time and against the facets. None if no model has an error to show.
pub(super) fn panels(costs: &[ModelCost<'_>], target: f64) -> Vec<Panel> {
    let errors = costs.iter().map(|cost| plotted(cost.error));
    let drawn: Vec<f64> = errors.filter(|error| error.is_finite()).collect();
    if drawn.is_empty() {
        return Vec::new();
    }
    let lowest = drawn.iter().copied().fold(target, f64::min);
    let highest = drawn.iter().copied().fold(target, f64::max);
    let panel_against = |x: &str| {
        let target_line = Series::level("target", target);
        Panel::new(Axis::log(x), Axis::log("worst error"), vec![target_line])
    };
    let mut by_time = panel_against("time of the best solver (s)");
    let mut by_facets = panel_against("facets");
    for (index, family) in grouped(costs, |cost| family_label(cost.model))
        .iter()
        .enumerate()
    {
        let first = family[0];
        let curve = |points| Series::marked(&family_label(first.model), index, points);
        if first.model == FrictionModel::COULOMB {
            let mut upright = curve(vec![[first.seconds(), lowest], [first.seconds(), highest]]);
            upright.style = Style::nth(index).with_kind(SeriesKind::Line);
            by_time.series.push(upright);
            continue;
        }
        let mut timed = Vec::new();
        let mut counted = Vec::new();
        for cost in family {
            timed.push([cost.seconds(), plotted(cost.error)]);
            if let Some(facets) = cost.model.facets() {
                counted.push([f64::from(facets), plotted(cost.error)]);
            }
        }
        by_time.series.push(curve(timed));
        if !counted.is_empty() {
            by_facets.series.push(curve(counted));
        }
    }
    let mut panels = vec![by_time, by_facets];
    panels.retain(Panel::has_data);
    panels
}
