//! The study's answer, for the terminal and the top of the page: how many facets each problem
//! needs.

use super::findings::{FrictionStudy, NEGLIGIBLE_ERROR};
use crate::charts::{Page, Table};
use crate::common::words::{MISSING, counted, duration, scientific};

impl FrictionStudy {
    /// The table that the command prints: the facets that each problem needs for the target error.
    pub fn text(&self) -> String {
        format!(
            "Facets for a velocity error within {} in the worst of the tried frames\n{}{}\n",
            self.plan.target_error,
            facets_needed_table(self).text(),
            missing_points(self)
        )
    }
}

pub(super) fn error_text(error: Option<f64>) -> String {
    match error {
        None => "missing".to_owned(),
        Some(error) if error < NEGLIGIBLE_ERROR => format!("below {NEGLIGIBLE_ERROR:e}"),
        Some(error) => scientific(error),
    }
}

pub(super) fn time_text(seconds: Option<f64>) -> String {
    seconds.map_or(MISSING.to_owned(), duration)
}

/// A sentence that counts the points whose error could not be measured.
fn missing_points(study: &FrictionStudy) -> String {
    let points = study.problems.iter().flat_map(|errors| &errors.points);
    let total = counted(points.clone().count(), "point");
    let missing = points.filter(|point| point.error.is_none()).count();
    format!(
        "Missing: {missing} of {total}, for which no accurate enough answer was found; a solve \
         may take {} s.",
        study.plan.time_limit
    )
}

/// For each problem, law and fit: the fewest facets that meet the target in the worst set of
/// frames.
fn facets_needed_table(study: &FrictionStudy) -> Table {
    let headers = [
        "problem",
        "law",
        "fit",
        "facets needed",
        "worst error",
        "solve time",
        "the cone's",
        "frames tried",
    ];
    let mut table = Table::new(&headers, 4);
    let target = study.plan.target_error;
    for errors in &study.problems {
        for family in errors.families() {
            let pyramid = family.best_for(target);
            table.rows.push(vec![
                errors.problem.as_str().into(),
                family.law.into(),
                family.fit.into(),
                family.facets_needed(target).into(),
                error_text(pyramid.worst()).into(),
                time_text(pyramid.seconds()).into(),
                time_text(errors.cone_seconds(family.law)).into(),
                errors.frames.into(),
            ]);
        }
    }
    table
}

pub(super) fn add_to(page: &mut Page, study: &FrictionStudy) {
    page.paragraph(study.provenance.sentence());
    page.paragraph(format!(
        "The fewest facets among {:?} that keep the velocity error within {} in the worst of the \
         tried sets of tangent frames. The error is against the cone under the same law, relative \
         to the change of velocity that the contacts cause, or to the load if M is unknown. Times \
         are those of `auto` from a cold start to 1e-8. {}",
        study.plan.facets,
        study.plan.target_error,
        missing_points(study)
    ));
    page.table(facets_needed_table(study));

    let mut remarks = study.skipped.clone();
    for errors in &study.problems {
        for warning in &errors.problem_warnings {
            remarks.push(format!("{}: {warning}", errors.problem));
        }
    }
    page.remarks(remarks);
}
