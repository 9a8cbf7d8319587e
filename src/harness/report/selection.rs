//! Picks the stored runs that a plot or a table shows, and the labels that it shows them under.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::costs::{default_cost, times_compare};
use super::presentation::Presentation;
use super::style_sheet::StyleSheet;
use crate::common::{Result, ensure};
use crate::harness::Observer;
use crate::harness::results::tolerance::end_all_at;
use crate::harness::results::{ProblemKind, Record, Results, stored};
use crate::solvers::Cost;

/// Which runs a [plot](crate::commands::plot) or a [table](crate::commands::table) shows, besides
/// what it picks by name. By default, all those of its files as they are.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// Results that are in no file, each with a name that tells it from the others.
    pub in_memory: Vec<(String, Results)>,
    /// Whether to add the built-in solvers' stored runs on the same problems.
    pub stored: bool,
    /// Ends each run where its history first meets this tolerance.
    pub tolerance: Option<f64>,
    /// Keeps the problems with at least so many contacts.
    pub min_contacts: Option<usize>,
    /// Keeps those with at most so many.
    pub max_contacts: Option<usize>,
    /// Keeps the problems with at least so many rows.
    pub min_rows: Option<usize>,
    /// Keeps those with at most so many.
    pub max_rows: Option<usize>,
    /// Keeps the problems that are of all these kinds.
    pub kinds: Vec<ProblemKind>,
    /// Leaves out those of any of these.
    pub not_kinds: Vec<ProblemKind>,
}

/// What a plot and a table both take.
pub(crate) struct Viewing<'a> {
    pub files: &'a [PathBuf],
    /// Patterns of the problems to keep, and of the solvers.
    pub problems: &'a [String],
    pub solvers: &'a [String],
    pub renames: &'a [(String, String)],
    pub selection: &'a Selection,
    pub cost: Option<Cost>,
    pub style: Option<&'a Path>,
}

/// The runs to show, and how.
pub(crate) struct RunView {
    pub results: Results,
    pub presentation: Presentation,
    /// What a reader should know of how they were picked.
    pub remarks: Vec<String>,
}

impl Viewing<'_> {
    /// Styles and optima are settled before any run is left out, so no filter changes them.
    pub fn view(&self, observer: &dyn Observer) -> Result<RunView> {
        let sheet = self
            .style
            .map(StyleSheet::read)
            .transpose()?
            .unwrap_or_default();
        let mut results = Results::merge(self.files, &self.selection.in_memory)?;
        let mut remarks = Vec::new();
        if self.selection.stored {
            remarks.push(stored::add_to(
                &mut results,
                self.selection.tolerance.is_some(),
            )?);
        }
        if sheet.misses(&results.runs) {
            observer.warn("the style lists none of these solvers; see the labels in the results");
        }
        let cost = self
            .cost
            .clone()
            .unwrap_or_else(|| default_cost(&results.runs));
        let mut presentation = Presentation::new(&results.runs, cost, sheet);

        let runs = &mut results.runs;
        let steps_before = step_counts(runs);
        select_named(runs, self.problems, self.solvers)?;
        self.selection.filter(runs)?;
        for (sequence, steps) in step_counts(runs) {
            let all = steps_before[&sequence];
            if steps < all {
                remarks.push(format!(
                    "Only {steps} of the {all} steps of {sequence} are picked."
                ));
            }
        }
        if let Some(tolerance) = self.selection.tolerance {
            remarks.extend(end_all_at(runs, tolerance)?);
        }
        let sheet = &presentation.sheet;
        let shown = |label: &str| {
            self.renamed(label)
                .unwrap_or_else(|| sheet.solver_name(label))
        };
        presentation.styles = std::mem::take(&mut presentation.styles).renamed(shown);
        for (label, name) in self.renames {
            rename(runs, label, name)?;
        }
        sheet.arrange(runs)?;
        presentation.shows_times = times_compare(runs);
        Ok(RunView {
            results,
            presentation,
            remarks,
        })
    }

    /// A label after all the renames, if one applies to it.
    fn renamed(&self, label: &str) -> Option<String> {
        let mut shown = label;
        for (old, new) in self.renames {
            if shown == old {
                shown = new;
            }
        }
        (shown != label).then(|| shown.to_owned())
    }
}

impl Selection {
    fn filter(&self, runs: &mut Vec<Record>) -> Result<()> {
        let names_kind = !self.kinds.is_empty() || !self.not_kinds.is_empty();
        ensure!(
            !names_kind || runs.iter().all(|record| !record.kinds.is_empty()),
            "these results are too old to say what kind each problem is; make them again"
        );
        runs.retain(|record| self.admits(record));
        ensure!(
            !runs.is_empty(),
            "no problem is of that size and kind; loosen the filters"
        );
        Ok(())
    }

    fn admits(&self, record: &Record) -> bool {
        let contacts = self.min_contacts.unwrap_or(0)..=self.max_contacts.unwrap_or(usize::MAX);
        let rows = self.min_rows.unwrap_or(0)..=self.max_rows.unwrap_or(usize::MAX);
        let is_of = |kind: &ProblemKind| record.kinds.contains(kind);
        contacts.contains(&record.run.contacts)
            && rows.contains(&record.rows)
            && self.kinds.iter().all(is_of)
            && !self.not_kinds.iter().any(is_of)
    }
}

/// How many steps of each sequence these runs are on.
fn step_counts(runs: &[Record]) -> BTreeMap<String, usize> {
    let steps = runs
        .iter()
        .filter_map(|record| Some((record.sequence.as_ref()?, record.step?)));
    let mut counts = BTreeMap::new();
    for (sequence, _) in BTreeSet::from_iter(steps) {
        *counts.entry(sequence.clone()).or_default() += 1;
    }
    counts
}

/// Keeps the runs on these problems by these solvers. Each is given as a pattern, and one that
/// matches no run is an error.
fn select_named(runs: &mut Vec<Record>, problems: &[String], solvers: &[String]) -> Result<()> {
    for pattern in problems {
        ensure!(
            runs.iter().any(|record| names_problem(pattern, record)),
            "no run is left by --problem {pattern}; see the problems in the results"
        );
    }
    for pattern in solvers {
        ensure!(
            runs.iter().any(|record| names_solver(pattern, record)),
            "no run is labelled `{pattern}`; see the labels in the results"
        );
    }
    keep_named(runs, problems, names_problem);
    keep_named(runs, solvers, names_solver);
    ensure!(
        !runs.is_empty(),
        "no run is left; loosen --problem or --solver"
    );
    Ok(())
}

/// Gives the runs with this label a new one, which no other run may have.
fn rename(runs: &mut [Record], label: &str, name: &str) -> Result<()> {
    ensure!(
        runs.iter().any(|record| record.run.label == label),
        "no run is labelled `{label}` among those drawn, so --rename has no effect"
    );
    ensure!(
        runs.iter().all(|record| record.run.label != name),
        "another run is labelled `{name}`; pick another name"
    );
    for record in runs {
        if record.run.label == label {
            name.clone_into(&mut record.run.label);
        }
    }
    Ok(())
}

fn matches_glob(pattern: &str, text: &str) -> bool {
    glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(text))
}

fn names_problem(pattern: &str, record: &Record) -> bool {
    record.problem.contains(pattern) || matches_glob(pattern, &record.problem)
}

fn names_solver(pattern: &str, record: &Record) -> bool {
    record.run.label == pattern || matches_glob(pattern, &record.run.label)
}

/// Keeps the runs that some pattern `names`; all of them if there is no pattern.
fn keep_named(runs: &mut Vec<Record>, patterns: &[String], names: fn(&str, &Record) -> bool) {
    if !patterns.is_empty() {
        runs.retain(|record| patterns.iter().any(|pattern| names(pattern, record)));
    }
}
