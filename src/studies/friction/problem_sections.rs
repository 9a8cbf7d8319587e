//! Each problem's section of the page: its errors in words, in a plot and in a table.

use super::families::PyramidFamily;
use super::findings::{FrictionStudy, NEGLIGIBLE_ERROR, ProblemErrors};
use super::summary::{error_text, time_text};
use crate::charts::plot::{Axis, Figure, Panel, Series, SeriesKind, Style};
use crate::charts::{Page, Table};
use crate::common::words::{MISSING, counted, scientific};
use crate::harness::report::comparison::DETAILED_PROBLEMS;
use crate::problems::Law;

pub(super) fn add_to(page: &mut Page, study: &FrictionStudy) {
    for errors in study.problems.iter().take(DETAILED_PROBLEMS) {
        page.section(&errors.problem);
        page.paragraph(description(errors));
        let panels = error_panels(errors, study.plan.target_error);
        if !panels.is_empty() {
            page.plot(
                &format!("errors {}", errors.problem),
                Figure::new(&errors.problem, panels),
                "Lines are the worst set of frames, and dots each set. A gap is a missing or \
                 negligible point.",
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
        "solve time",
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
            time_text(model_errors.seconds()).into(),
            missing.into(),
        ]);
    }
    table
}

/// The faceting error against the facets and against the solve time, as far as there is any to
/// show.
fn error_panels(errors: &ProblemErrors, target: f64) -> Vec<Panel> {
    let panel_against = |x: &str| {
        let target_line = Series::level("target", target);
        Panel::new(Axis::log(x), Axis::log("faceting error"), vec![target_line])
    };
    let mut by_facets = panel_against("facets");
    let mut by_time = panel_against("solve time (s)");
    let families = errors.families();
    for (index, family) in families.iter().enumerate() {
        by_facets
            .series
            .extend(against_facets(family, Style::nth(index)));
        by_time.series.push(against_time(family, Style::nth(index)));
    }

    let mut panels = vec![by_facets, by_time];
    if let Some(relaxation_error) = errors.relaxation_error
        && relaxation_error >= NEGLIGIBLE_ERROR
    {
        let mut level = Series::level("relaxation error", relaxation_error);
        level.style = Style::nth(families.len()).with_kind(SeriesKind::Level);
        for panel in &mut panels {
            panel.series.push(level.clone());
        }
    }
    panels.retain(Panel::has_data);
    panels
}

/// A line through each pyramid's worst error, and a dot for each set of frames.
fn against_facets(family: &PyramidFamily<'_>, style: Style) -> [Series; 2] {
    let mut worst = Series {
        label: label(family),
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
        worst.points.push([facets, height(pyramid.worst())]);
        for point in &pyramid.points {
            each.points.push([facets, height(point.error)]);
        }
    }
    [worst, each]
}

/// A dot for each pyramid's worst error.
fn against_time(family: &PyramidFamily<'_>, style: Style) -> Series {
    let mut points = Vec::new();
    for pyramid in &family.pyramids {
        let seconds = pyramid.seconds().unwrap_or(f64::NAN);
        points.push([seconds, height(pyramid.worst())]);
    }
    Series {
        label: label(family),
        points,
        style: style.with_kind(SeriesKind::Dots),
        ..Series::default()
    }
}

fn label(family: &PyramidFamily<'_>) -> String {
    let law = match family.law {
        Law::Coulomb => "Coulomb",
        Law::Relaxed => "relaxed",
    };
    format!("{law}, {}", family.fit)
}

/// An error as it is plotted. One that is missing or negligible is NaN, which leaves a gap.
fn height(error: Option<f64>) -> f64 {
    match error {
        Some(error) if error >= NEGLIGIBLE_ERROR => error,
        _ => f64::NAN,
    }
}
