//! Each problem's section of the page: its errors in words, in a plot and in a table.

use super::cells::{best_text, error_text};
use super::cost_figure::{self, ModelCost, family_label, plotted};
use super::families::PyramidFamily;
use super::findings::{FrictionStudy, ProblemErrors};
use super::plan::NEGLIGIBLE_ERROR;
use crate::charts::plot::{Axis, Figure, Panel, Series, SeriesKind, Style};
use crate::charts::{Page, Table};
use crate::common::words::{MISSING, counted, scientific};
use crate::harness::report::comparison::DETAILED_PROBLEMS;

pub(super) fn add_to(page: &mut Page, study: &FrictionStudy) {
    let target = study.plan.target_error;
    for errors in study.problems.iter().take(DETAILED_PROBLEMS) {
        let name = &errors.problem;
        page.section(name);
        page.paragraph(description(errors));
        let panels = cost_panels(errors, target);
        if !panels.is_empty() {
            let figure = Figure::new(&format!("Error against cost: {name}"), panels);
            page.plot(&format!("cost {name}"), figure, cost_figure::CAPTION);
        }
        let panel = faceting_panel(errors, target);
        if panel.has_data() {
            page.plot(
                &format!("errors {name}"),
                Figure::new(
                    &format!("Error by the pyramids' turns: {name}"),
                    vec![panel],
                ),
                "Against the cone under the same law. Lines are the worst set of frames, and dots \
                 each set. A gap is a missing or negligible point.",
            );
        }
        page.long_table("Each model, over its sets of frames", model_table(errors));
    }
}

fn description(errors: &ProblemErrors) -> String {
    let size = counted(errors.contacts, "contact");
    let relaxation = error_text(errors.relaxation_error);
    let changed = match errors.relaxation_changed_contacts {
        Some(count) => format!(", and {count} of them change their state"),
        None => String::new(),
    };
    let uniqueness = match errors.reference_disagreement {
        Some(distance) if distance > NEGLIGIBLE_ERROR => format!(
            "Two Coulomb references disagree by {}: the solution is not unique, and smaller \
             errors under that law mean little.",
            scientific(distance)
        ),
        Some(_) => "Two Coulomb references from different starts agree.".to_owned(),
        None => {
            "A second Coulomb reference could not be had, so uniqueness is untested.".to_owned()
        }
    };
    format!(
        "{size}; norm: {}. The relaxation's error is {relaxation}{changed}. {uniqueness}",
        errors.norm
    )
}

/// A row for each model, which sums up its sets of frames.
fn model_table(errors: &ProblemErrors) -> Table {
    let headers = [
        "model",
        "least error",
        "worst error",
        "solver's error",
        "changed contacts",
        "best solver",
        "missing",
    ];
    let mut table = Table::new(&headers, 1);
    for model_errors in errors.by_model() {
        let points = &model_errors.points;
        let solver_errors = points.iter().filter_map(|point| point.solver_error);
        let solver_error = solver_errors.reduce(f64::max);
        let changed = points
            .iter()
            .filter_map(|point| point.changed_contacts)
            .max();
        let missing = points.iter().filter(|point| point.error.is_none()).count();
        table.rows.push(vec![
            model_errors.model.into(),
            error_text(model_errors.least()).into(),
            error_text(model_errors.worst()).into(),
            solver_error.map_or(MISSING.to_owned(), scientific).into(),
            changed.map_or(MISSING.into(), Into::into),
            best_text(model_errors.best()).into(),
            missing.into(),
        ]);
    }
    table
}

fn cost_panels(errors: &ProblemErrors, target: f64) -> Vec<Panel> {
    let models = errors.by_model();
    let mut costs = Vec::new();
    for found in &models {
        costs.push(ModelCost {
            model: found.model,
            error: found.worst_total(),
            best: found.best(),
        });
    }
    cost_figure::panels(&costs, target)
}

/// The faceting error against the facets.
fn faceting_panel(errors: &ProblemErrors, target: f64) -> Panel {
    let mut series = vec![Series::level("target", target)];
    let families = errors.families();
    for (index, family) in families.iter().enumerate() {
        series.extend(against_facets(family, Style::nth(index)));
    }
    if let Some(relaxation_error) = errors.relaxation_error
        && relaxation_error >= NEGLIGIBLE_ERROR
    {
        let mut level = Series::level("relaxation error", relaxation_error);
        level.style = Style::nth(families.len()).with_kind(SeriesKind::Level);
        series.push(level);
    }
    Panel::new(Axis::log("facets"), Axis::log("faceting error"), series)
}

/// A line through each pyramid's worst error, and a dot for each set of frames.
fn against_facets(family: &PyramidFamily<'_>, style: Style) -> [Series; 2] {
    let mut worst = Series {
        label: family_label(family.pyramids[0].model),
        points: Vec::new(),
        style,
        ..Series::default()
    };
    let mut each = Series {
        label: String::new(),
        points: Vec::new(),
        style: style.with_kind(SeriesKind::Dots),
        ..Series::default()
    };
    for pyramid in &family.pyramids {
        let facets = pyramid.model.facets().map_or(f64::NAN, f64::from);
        worst.points.push([facets, plotted(pyramid.worst())]);
        for point in &pyramid.points {
            each.points.push([facets, plotted(point.error)]);
        }
    }
    [worst, each]
}
