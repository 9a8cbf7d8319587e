//! The study's tables, and its plots of real problems.

use super::Study;
use super::points::{Findings, NEGLIGIBLE, Point};
use crate::charts::plot::{Axis, Figure, Panel, Series, Style, Trace};
use crate::charts::{Cell, Page, Table};
use crate::common::words::{MISSING, counted, duration, grouped, scientific};
use crate::harness::report::race::DETAILED_PROBLEMS;
use crate::problems::{FrictionModel, Law};

/// One model in all its sets of frames.
struct Spread<'a>(Vec<&'a Point>);

impl Spread<'_> {
    fn model(&self) -> FrictionModel {
        self.0[0].model
    }

    /// The least and the greatest error; `None` if any of the points is missing.
    fn range(&self) -> Option<[f64; 2]> {
        self.0
            .iter()
            .try_fold([f64::INFINITY, 0.0_f64], |[low, high], point| {
                point.error.map(|error| [low.min(error), high.max(error)])
            })
    }

    fn time(&self) -> String {
        self.0[0].seconds.map_or(MISSING.to_owned(), duration)
    }
}

/// The spreads of each law and fit. A law's cone is a family of its own.
fn families(findings: &Findings) -> Vec<Vec<Spread<'_>>> {
    grouped(
        grouped(&findings.points, |point| point.model)
            .into_iter()
            .map(Spread),
        |spread| (spread.model().law(), spread.model().fit()),
    )
}

fn shown(error: Option<f64>) -> String {
    error.map_or("missing".to_owned(), |error| {
        if error < NEGLIGIBLE {
            format!("below {NEGLIGIBLE:e}")
        } else {
            scientific(error)
        }
    })
}

pub(crate) fn missing(study: &Study) -> String {
    let points = || study.problems.iter().flat_map(|findings| &findings.points);
    let lacking = points().filter(|point| point.error.is_none()).count();
    format!(
        "Missing: {lacking} of {}, for which no accurate enough answer was found; a solve may take {} s.",
        counted(points().count(), "point"),
        study.plan.time_limit
    )
}

/// For each problem, law and fit: the fewest facets that meet the target in the worst set of frames.
pub(crate) fn answers(study: &Study) -> Table {
    let mut table = Table::new(
        &[
            "problem",
            "law",
            "fit",
            "facets needed",
            "worst error",
            "solve time",
            "the cone's",
            "frames tried",
        ],
        4,
    );
    for findings in &study.problems {
        let mut cone_time = String::new();
        for family in families(findings) {
            let Some(fit) = family[0].model().fit() else {
                cone_time = family[0].time();
                continue;
            };
            let enough = family.iter().position(|spread| {
                spread
                    .range()
                    .is_some_and(|[_, worst]| worst <= study.plan.target_error)
            });
            let exceeds = |spread: &Spread<'_>| {
                spread.0.iter().any(|point| {
                    point
                        .error
                        .is_some_and(|error| error > study.plan.target_error)
                })
            };
            let (last, sure) = (
                &family[enough.unwrap_or(family.len() - 1)],
                family[..enough.unwrap_or(family.len())].iter().all(exceeds),
            );
            let facets = last.model().facets().unwrap_or(0);
            let needed = match (enough, sure) {
                (Some(_), true) => facets.to_string(),
                (Some(_), false) => format!("at most {facets}"),
                (None, true) => format!("over {facets}"),
                (None, false) => "unknown".to_owned(),
            };
            let worst = shown(last.range().map(|[_, worst]| worst));
            table.rows.push(
                [
                    findings.problem.clone(),
                    last.model().law().to_string(),
                    fit.to_string(),
                    needed,
                    worst,
                    last.time(),
                    cone_time.clone(),
                    findings.frames.to_string(),
                ]
                .map(Cell::from)
                .into(),
            );
        }
    }
    table
}

pub(super) fn add_answers(page: &mut Page, study: &Study) {
    page.paragraph(study.provenance.sentence());
    page.paragraph(format!(
        "The fewest facets among {:?} that keep the velocity error within {} in the worst of the tried sets of tangent frames. The error is \
         against the cone under the same law, relative to the change of velocity that the contacts cause, or to the load if M is unknown. Times are those of `auto` \
         from a cold start to 1e-8. {}",
        study.plan.facets,
        study.plan.target_error,
        missing(study)
    ));
    page.table(answers(study));
    let mut remarks = study.skipped.clone();
    for findings in &study.problems {
        remarks.extend(
            findings
                .problem_warnings
                .iter()
                .map(|warning| format!("{}: {warning}", findings.problem)),
        );
    }
    page.remarks(remarks);
}

pub(super) fn add_problems(page: &mut Page, study: &Study) {
    for findings in study.problems.iter().take(DETAILED_PROBLEMS) {
        page.section(&findings.problem);
        let changed = findings
            .relaxation_changed_contacts
            .map_or(String::new(), |count| {
                format!(", and {count} of them change their state")
            });
        let references = match findings.reference_disagreement {
            Some(apart) if apart > NEGLIGIBLE => format!(
                "Two Coulomb references disagree by {}: the solution is not unique, and smaller errors under that law mean little.",
                scientific(apart)
            ),
            Some(_) => "Two Coulomb references from different starts agree.".to_owned(),
            None => {
                "A second Coulomb reference could not be had, so uniqueness is untested.".to_owned()
            }
        };
        let size = counted(findings.contacts, "contact");
        page.paragraph(format!(
            "{size}; norm: {}. The relaxation's error is {}{changed}. {references}",
            findings.norm,
            shown(findings.relaxation_error)
        ));
        let figure = figure(findings, study.plan.target_error);
        if !figure.panels.is_empty() {
            page.plot(
                &format!("errors {}", findings.problem),
                figure,
                "Lines are the worst set of frames, and dots each set. A gap is a missing or negligible point.",
            );
        }
        let mut table = Table::new(
            &[
                "model",
                "least error",
                "worst error",
                "solver's error",
                "changed contacts",
                "solve time",
                "missing",
            ],
            1,
        );
        for spread in families(findings).into_iter().flatten() {
            let [least, worst] = [0, 1].map(|end| shown(spread.range().map(|range| range[end])));
            let own = spread
                .0
                .iter()
                .filter_map(|point| point.solver_error)
                .reduce(f64::max)
                .map_or(MISSING.to_owned(), scientific);
            let changed = spread
                .0
                .iter()
                .filter_map(|point| point.changed_contacts)
                .max()
                .map_or(MISSING.to_owned(), |count| count.to_string());
            let lacking = spread
                .0
                .iter()
                .filter(|point| point.error.is_none())
                .count()
                .to_string();
            table.rows.push(
                [
                    spread.model().to_string(),
                    least,
                    worst,
                    own,
                    changed,
                    spread.time(),
                    lacking,
                ]
                .map(Cell::from)
                .into(),
            );
        }
        page.long_table("Each model, over its sets of frames", table);
    }
}

fn figure(findings: &Findings, target: f64) -> Figure {
    let visible = |error: Option<f64>| {
        error
            .filter(|&error| error >= NEGLIGIBLE)
            .unwrap_or(f64::NAN)
    };
    let mut panels = [Axis::log("facets"), Axis::log("solve time (s)")].map(|x| {
        Panel::new(
            x,
            Axis::log("faceting error"),
            vec![Series::level("target", target)],
        )
    });
    for (index, family) in families(findings)
        .iter()
        .filter(|family| family[0].model().fit().is_some())
        .enumerate()
    {
        let (model, style) = (family[0].model(), Style::nth(index));
        let label = format!(
            "{}, {}",
            if model.law() == Law::Coulomb {
                "Coulomb"
            } else {
                "relaxed"
            },
            model.fit().map_or(String::new(), |fit| fit.to_string())
        );
        let facets = |spread: &Spread<'_>| spread.model().facets().map_or(f64::NAN, f64::from);
        let worst = |spread: &Spread<'_>| visible(spread.range().map(|[_, worst]| worst));
        let dots = family
            .iter()
            .flat_map(|spread| {
                spread
                    .0
                    .iter()
                    .map(|point| [facets(spread), visible(point.error)])
            })
            .collect();
        panels[0].series.push(Series {
            label: label.clone(),
            points: family
                .iter()
                .map(|spread| [facets(spread), worst(spread)])
                .collect(),
            style,
        });
        panels[0].series.push(Series {
            label: String::new(),
            points: dots,
            style: Style {
                trace: Trace::Dots,
                ..style
            },
        });
        let priced: Vec<[f64; 2]> = family
            .iter()
            .map(|spread| [spread.0[0].seconds.unwrap_or(f64::NAN), worst(spread)])
            .collect();
        panels[1].series.push(Series {
            label,
            points: priced,
            style: Style {
                trace: Trace::Dots,
                ..style
            },
        });
    }
    if findings
        .relaxation_error
        .is_some_and(|error| error >= NEGLIGIBLE)
    {
        let level = Series::level("relaxation error", visible(findings.relaxation_error));
        panels.iter_mut().for_each(|panel| {
            panel.series.push(Series {
                style: Style {
                    trace: Trace::Level,
                    ..Style::nth(4)
                },
                ..level.clone()
            })
        });
    }
    Figure::new(
        &findings.problem,
        panels.into_iter().filter(Panel::has_data).collect(),
    )
}
