//! Each motion's section of the page: its finding, its plots and its table.

use super::findings::{Drift, ModelOnMotion, MotionErrors};
use crate::charts::Page;
use crate::charts::plot::{Axis, Figure, Panel, Series, SeriesKind, Style, thinned};
use crate::common::words::rounded;
use crate::problems::{Fit, FrictionModel, Law};
use crate::studies::friction::cost_figure::{self, ModelCost, plotted};
use crate::studies::friction::plan::FITS;

/// The least drift that is drawn, in metres.
const DRIFT_AXIS_FLOOR: f64 = 1e-12;

const TABLE_KEY: &str = "An error is how far one body's velocity after one step is from the \
    Coulomb cone's, from the same state, relative to what the contacts change of it. The worst \
    error is over all bodies, steps and tried turns of the pyramid; the median is over the sliding \
    steps at that turn. The drift is the farthest that a body gets from its place on the cone when \
    the model runs free, with the pyramid unturned and at the turn that drifts most. Times are \
    for one step from a cold start to a residual of 1e-8, on one thread.";

pub(crate) fn add_sections(page: &mut Page, motions: &[MotionErrors], target: f64) {
    for motion in motions {
        page.section(&motion.motion);
        for sentence in motion.headline.lines() {
            page.paragraph(sentence);
        }
        page.remarks(motion.warnings.clone());
        let mut plots = MotionPlots { page, motion };
        plots.add(
            "cost",
            "Error against cost",
            cost_panels(motion, target),
            cost_figure::CAPTION,
        );
        plots.add(
            "turns",
            "Error by the pyramid's turn",
            FITS.map(|fit| turn_panel(motion, fit, target)).to_vec(),
            "Under Coulomb's law. Every contact's pyramid is turned about its normal by the same \
             angle, and repeats after one facet. A straight slide that meets a facet exactly at a \
             right angle stays straight, which gives a narrow dip or a gap.",
        );
        plots.add(
            "step errors",
            "Error in each step",
            FITS.map(|fit| step_panel(motion, fit)).to_vec(),
            "Each step starts from the cone's state, with the pyramid unturned. A gap is a missing \
             or negligible error.",
        );
        plots.add(
            "drift",
            "Drift of a free run",
            FITS.map(|fit| drift_panel(motion, fit)).to_vec(),
            "Each model moves the bodies on its own, with the pyramid unturned. Where a nudge \
             grows until it takes a body about as far, that drift cannot be told from chaos.",
        );
        page.table(motion.table(target));
        page.paragraph(TABLE_KEY);
    }
}

struct MotionPlots<'a> {
    page: &'a mut Page,
    motion: &'a MotionErrors,
}

impl MotionPlots<'_> {
    /// Adds a plot, unless it has nothing to show.
    fn add(&mut self, name: &str, title: &str, mut panels: Vec<Panel>, caption: &str) {
        panels.retain(Panel::has_data);
        if !panels.is_empty() {
            let title = format!("{title}: {}", self.motion.motion);
            self.page.plot(name, Figure::new(&title, panels), caption);
        }
    }
}

fn cost_panels(motion: &MotionErrors, target: f64) -> Vec<Panel> {
    let mut costs = Vec::new();
    for found in &motion.models {
        costs.push(ModelCost {
            model: found.model,
            error: found.worst.error,
            best: found.best.as_ref(),
        });
    }
    cost_figure::panels(&costs, target)
}

/// A curve for each pyramid of this fit under Coulomb's law, and then for the relaxed cone.
fn curves(
    motion: &MotionErrors,
    fit: Fit,
    points: impl Fn(&ModelOnMotion) -> Vec<[f64; 2]>,
) -> Vec<Series> {
    let mut curves = Vec::new();
    for found in &motion.models {
        let model = found.model;
        let label = match model.facets() {
            Some(facets) if model.law() == Law::Coulomb && model.fit() == Some(fit) => {
                format!("{facets} facets")
            }
            None if model == FrictionModel::RELAXED => model.to_string(),
            _ => continue,
        };
        curves.push(Series {
            label,
            points: points(found),
            style: Style::nth(curves.len()),
            ..Series::default()
        });
    }
    curves
}

fn fit_panel(fit: Fit, x: Axis, y: Axis, series: Vec<Series>) -> Panel {
    Panel {
        title: format!("{fit} fit"),
        ..Panel::new(x, y, series)
    }
}

fn turn_panel(motion: &MotionErrors, fit: Fit, target: f64) -> Panel {
    let mut series = curves(motion, fit, |found| {
        let mut points = Vec::new();
        if let Some(facets) = found.model.facets()
            && found.turns.len() > 1
        {
            for turned in &found.turns {
                points.push([
                    turned.turn / 360.0 * f64::from(facets),
                    plotted(turned.error),
                ]);
            }
            // One facet on, the pyramid is the same again.
            points.push([1.0, plotted(found.turns[0].error)]);
        }
        points
    });
    series.retain(|curve| !curve.points.is_empty());
    for curve in &mut series {
        curve.style = curve.style.with_kind(SeriesKind::Marked);
    }
    series.push(Series::level("target", target));
    fit_panel(
        fit,
        Axis::linear("turn / the angle of one facet"),
        Axis::log("worst error"),
        series,
    )
}

fn step_panel(motion: &MotionErrors, fit: Fit) -> Panel {
    let series = curves(motion, fit, |found| {
        let history = thinned(&found.turns[0].history);
        history
            .into_iter()
            .map(|[step, error]| [step, plotted(Some(error))])
            .collect()
    });
    fit_panel(
        fit,
        Axis::linear("step"),
        Axis::log("error of the worst body"),
        series,
    )
}

fn drift_panel(motion: &MotionErrors, fit: Fit) -> Panel {
    let history = |drift: &Drift| {
        let above_floor = |distance: f64| {
            if distance >= DRIFT_AXIS_FLOOR {
                distance
            } else {
                f64::NAN
            }
        };
        drift
            .history
            .iter()
            .map(|&[time, distance]| [time, above_floor(distance)])
            .collect()
    };
    let mut series = curves(motion, fit, |found| {
        found.drift.as_ref().map_or(Vec::new(), history)
    });
    for nudge in &motion.nudges {
        series.push(Series {
            label: format!("cone, nudged by up to {} m/s", rounded(nudge.speed)),
            points: history(&nudge.drift),
            style: Style::nth(series.len()),
            ..Series::default()
        });
    }
    let y = Axis::log("largest distance from the cone's bodies (m)");
    fit_panel(fit, Axis::linear("simulated time (s)"), y, series)
}
