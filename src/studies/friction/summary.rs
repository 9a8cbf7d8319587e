//! The study's answer, for the terminal and the page: how many facets each input needs.

use super::cells::{best_text, error_text};
use super::facets_needed::FacetsNeeded;
use super::families::PyramidFamily;
use super::findings::FrictionStudy;
use crate::charts::{Page, Table};
use crate::common::words::{MISSING, counted};

impl FrictionStudy {
    /// What the command prints: the facets that each motion and each problem needs for the target
    /// error.
    pub fn text(&self) -> String {
        let target = self.plan.target_error;
        let mut parts: Vec<String> = self
            .motions
            .iter()
            .map(|motion| motion.text(target))
            .collect();
        if !self.problems.is_empty() {
            let title = format!(
                "Facets for a velocity error within {target} in the worst of the tried frames"
            );
            let table = facets_needed_table(self).text();
            let caveats = caveats(self).join("\n");
            parts.push(format!("{title}\n{table}{caveats}\n"));
        }
        parts.join("\n")
    }
}

/// What the table of single problems does not show.
fn caveats(study: &FrictionStudy) -> Vec<String> {
    let mut caveats = vec![missing_points(study)];
    for errors in &study.problems {
        let needed = |family: &PyramidFamily<'_>| {
            errors.facets_needed(family.law, family.fit, study.plan.target_error)
        };
        if errors
            .families()
            .iter()
            .all(|family| needed(family) == FacetsNeeded::TooLittleSliding)
        {
            caveats.push(format!(
                "Nothing slides in {}: the study cannot tell its pyramids apart, and recommends \
                 nothing.",
                errors.problem.replace(char::is_control, " ")
            ));
        }
    }
    caveats.push(
        "A single problem is one step, which may not be a motion's worst; --scene follows all of \
         them."
            .to_owned(),
    );
    caveats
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
        "best solver",
        "the cone's",
        "frames tried",
        "sliding contacts",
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
                errors.facets_needed(family.law, family.fit, target).into(),
                error_text(pyramid.worst()).into(),
                best_text(pyramid.best()).into(),
                best_text(errors.best_on_cone(family.law)).into(),
                errors.frames.into(),
                errors.sliding_contacts.map_or(MISSING.into(), Into::into),
            ]);
        }
    }
    table
}

pub(super) fn add_to(page: &mut Page, study: &FrictionStudy) {
    if study.problems.is_empty() {
        return;
    }
    page.section("Single problems");
    page.paragraph(format!(
        "The fewest facets among {:?} that keep the velocity error within {} in the worst of the \
         tried sets of tangent frames. The error is against the cone under the same law, relative \
         to the change of velocity that the contacts cause, or to the load if M is unknown. Times \
         are those of the fastest solver from a cold start to 1e-8.",
        study.plan.facets, study.plan.target_error
    ));
    page.table(facets_needed_table(study));

    let mut remarks = caveats(study);
    for errors in &study.problems {
        for warning in &errors.problem_warnings {
            remarks.push(format!("{}: {warning}", errors.problem));
        }
    }
    page.remarks(remarks);
}
