//! The report of a comparison: tables for the terminal, and the page.

use std::path::{Path, PathBuf};

use super::convergence::{self, Quantity};
use super::costs::{CountedRuns, check_cost, iteration_units, times_compare};
use super::groups::{ComparableRuns, ProblemRuns, by_problem};
use super::overview::{Overview, overviews};
use super::presentation::Presentation;
use super::ranking::{self, RankingWidth};
use super::runs_csv::runs_csv;
use super::scaling::{FittedExponent, Scaling, varied_keys};
use super::sequences::{SequenceRuns, sequences};
use super::style_sheet::StyleSheet;
use crate::charts::plot::{Figure, Panel};
use crate::charts::{Cell, Page, Table};
use crate::common::grouping::grouped;
use crate::common::words::counted;
use crate::common::{Result, atomic};
use crate::harness::results::{Record, Results};
use crate::solvers::Cost;

/// So many problems get their own plots. `plot --problem` draws any other.
pub(crate) const DETAILED_PROBLEMS: usize = 60;
/// Problems. An overview of one would only repeat its ranking.
const FEWEST_FOR_OVERVIEW: usize = 2;
/// Contacts. Small problems are many in public sets, and their times are mostly overhead, so an
/// overview is also given for each side of this size.
const FEWEST_CONTACTS_OF_LARGE: usize = 20;
/// Problems. A side with fewer gets no overview of its own.
const FEWEST_FOR_SPLIT: usize = 5;

const HOW_TO_READ: &str = "One judge recomputes every residual from the problem as given. \
    Time is the solver's set-up and iterations, without reading and judging. \
    Sweeps are judged at intervals, so they stop about 1% late, or later after a sudden fall. \
    Each friction model is a different equation, so each has its own plot and ranking. \
    Speeds and impulses are in the problem's units.";

const MIXED_MACHINES: &str =
    "These runs were timed on different machines, or are stored ones, so no time is shown.";

/// Results, sorted into the parts of their report.
pub(crate) struct Report<'a> {
    results: &'a Results,
    presentation: &'a Presentation,
    /// Those that belong to no sequence.
    problems: Vec<ProblemRuns<'a>>,
    /// The same, with only the solvers that count the cost.
    counted_problems: Vec<ProblemRuns<'a>>,
    sequences: Vec<SequenceRuns<'a>>,
    /// For each parameter that varies, the cost against it.
    studies: Vec<(&'a str, Scaling)>,
    /// What a reader must know to compare by the cost.
    remarks: Vec<String>,
}

impl Presentation {
    /// In the default styles, and by the results' own cost.
    fn of(results: &Results) -> Self {
        let cost = comparable_cost(&results.runs, results.cost.clone());
        Self::new(&results.runs, cost, StyleSheet::default())
    }
}

/// The cost that is wanted, unless that is a time which the runs cannot be compared by.
pub(crate) fn comparable_cost(records: &[Record], wanted: Cost) -> Cost {
    if wanted == Cost::Seconds && !times_compare(records) {
        Cost::products()
    } else {
        wanted
    }
}

/// Writes the page with its files, and returns its path.
pub(crate) fn write_page(results: &Results, folder: &Path) -> Result<PathBuf> {
    Report::new(results, &Presentation::of(results)).write(folder)
}

impl Results {
    /// The tables that `compare` prints.
    pub fn text(&self) -> String {
        Report::new(self, &Presentation::of(self)).text()
    }

    /// The report's tables and plots as HTML, to stand within another page, such as a notebook.
    pub fn html(&self) -> Result<String> {
        Report::new(self, &Presentation::of(self)).page().fragment()
    }
}

impl Record {
    /// The run's table and convergence plot as HTML, as in [`Results::html`].
    pub fn html(&self) -> Result<String> {
        let records = std::slice::from_ref(self);
        let presentation = Presentation::new(records, Cost::Seconds, StyleSheet::default());
        let mut page = Page::new("");
        for problem in by_problem(records) {
            add_problem(&mut page, &problem, &presentation);
        }
        page.fragment()
    }
}

impl<'a> Report<'a> {
    pub fn new(results: &'a Results, presentation: &'a Presentation) -> Self {
        let is_single = |record: &&Record| record.sequence.is_none();
        let CountedRuns {
            records,
            mut remarks,
        } = CountedRuns::new(&results.runs, &presentation.cost);
        if let Err(error) = check_cost(&results.runs, &presentation.cost) {
            remarks = vec![error.to_string()];
        }
        if !presentation.shows_times {
            remarks.insert(0, MIXED_MACHINES.to_owned());
        }
        let mut studies = Vec::new();
        for key in varied_keys(&records) {
            let with_key = records
                .iter()
                .filter(|record| record.parameters.contains_key(key));
            let scaling = Scaling::new(&Vec::from_iter(with_key.copied()), key, presentation);
            studies.extend(scaling.ok().map(|scaling| (key, scaling)));
        }
        Self {
            results,
            presentation,
            problems: by_problem(results.runs.iter().filter(is_single)),
            counted_problems: by_problem(records.iter().copied().filter(is_single)),
            sequences: sequences(&records),
            studies,
            remarks,
        }
    }

    /// Adds what else a reader should know.
    pub fn with_remarks(mut self, remarks: Vec<String>) -> Self {
        self.remarks.extend(remarks);
        self
    }

    /// For the terminal. Of more than [`DETAILED_PROBLEMS`] it has only the overview.
    fn text(&self) -> String {
        let presentation = self.presentation;
        let mut text = String::new();
        if self.problems.len() <= DETAILED_PROBLEMS {
            for problem in &self.problems {
                for group in &problem.groups {
                    let title = format!(
                        "{} ({}), {}",
                        problem.title,
                        problem.size(),
                        group.criterion.model()
                    );
                    let table = ranking::table(group, RankingWidth::Terminal, presentation);
                    text += &table_text(&title, &table, &ranking::remarks(group));
                }
            }
        }
        for sequence in &self.sequences {
            let title = format!("{}. {}", sequence.title(presentation), sequence.method());
            text += &table_text(&title, &sequence.table(presentation), &sequence.remarks());
        }
        for warning in problem_warnings(self.results).iter().chain(&self.remarks) {
            text += &format!("note: {}\n", Cell::from(warning).text);
        }
        for overview in self.overviews() {
            let title = format!(
                "All problems, {}. {}",
                overview.criterion.title(),
                overview.means_remark()
            );
            text += &table_text(&title, &overview.means(), &[]);
        }
        for (key, scaling) in &self.studies {
            if scaling.fits.iter().any(|fit| fit.exponent.is_finite()) {
                text += &table_text(
                    &self.study_title(key),
                    &FittedExponent::table(&scaling.fits),
                    &scaling.remarks,
                );
            }
        }
        text
    }

    fn overviews(&self) -> Vec<Overview<'_, 'a>> {
        let mut shown = overviews(&self.counted_problems, self.presentation);
        shown.retain(|overview| overview.problems() >= FEWEST_FOR_OVERVIEW);
        shown
    }

    fn study_title(&self, key: &str) -> String {
        format!("The {} against {key}", self.presentation.cost.noun())
    }

    /// Writes the page with its files, and returns its path.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        atomic::write(&folder.join("runs.csv"), &runs_csv(&self.results.runs)?)?;
        let page = self.page();
        atomic::write(&folder.join("tables.tex"), page.latex().as_bytes())?;
        page.write(folder)
    }

    fn page(&self) -> Page {
        let mut page = introduction(self.results);
        page.remarks(self.remarks.clone());
        page.links(&["runs.csv", "tables.tex"]);
        for sequence in &self.sequences {
            sequence.add_to(&mut page, self.presentation);
        }
        for (key, scaling) in &self.studies {
            scaling.add_to(&mut page, &self.study_title(key));
        }
        for overview in self.overviews() {
            page.section(&format!("All problems: {}", overview.criterion.title()));
            overview.add_to(&mut page, "");
            self.add_overviews_by_size(&mut page, &overview);
            let summary = format!(
                "Status, or {} if solved, on each problem",
                self.presentation.cost.noun()
            );
            page.long_table(&summary, overview.status_grid());
        }
        if self.problems.len() > DETAILED_PROBLEMS {
            page.paragraph(format!(
                "The first {DETAILED_PROBLEMS} problems follow. \
                 `conebench plot results.json --problem NAME` draws any other."
            ));
        }
        for problem in self.problems.iter().take(DETAILED_PROBLEMS) {
            add_problem(&mut page, problem, self.presentation);
        }
        page
    }

    /// Adds the overviews of the small and of the large problems, where they differ from the
    /// `whole`.
    fn add_overviews_by_size(&self, page: &mut Page, whole: &Overview<'_, '_>) {
        let (small, large): (Vec<_>, Vec<_>) = self
            .counted_problems
            .iter()
            .partition(|problem| problem.first.run.contacts < FEWEST_CONTACTS_OF_LARGE);
        let small_scope = format!(" under {FEWEST_CONTACTS_OF_LARGE} contacts");
        let large_scope = format!(" of {FEWEST_CONTACTS_OF_LARGE} contacts or more");
        for (scope, side) in [(small_scope, small), (large_scope, large)] {
            for part in overviews(side, self.presentation) {
                let is_proper_part =
                    (FEWEST_FOR_SPLIT..whole.problems()).contains(&part.problems());
                if part.criterion == whole.criterion && is_proper_part {
                    part.add_to(page, &scope);
                }
            }
        }
    }
}

fn table_text(title: &str, table: &Table, remarks: &[String]) -> String {
    let mut text = format!("{}\n{}", Cell::from(title).text, table.text());
    for remark in remarks {
        text += &format!("  note: {remark}\n");
    }
    text + "\n"
}

fn problem_warnings(results: &Results) -> Vec<String> {
    let mut warnings = Vec::new();
    for problem in by_problem(&results.runs) {
        for warning in &problem.first.problem_warnings {
            warnings.push(format!("{}: {warning}", problem.title));
        }
    }
    warnings
}

/// A page that says how the runs were made, and what was wrong with their inputs.
fn introduction(results: &Results) -> Page {
    let count = counted(by_problem(&results.runs).len(), "problem");
    let mut page = Page::new(&format!("Solver comparison on {count}"));
    page.paragraph(results.provenance.sentence());
    for records in grouped(&results.runs, |record| what_solved_means(record)) {
        page.paragraph(what_solved_means(records[0]));
    }
    page.paragraph(HOW_TO_READ);
    if !results.skipped.is_empty() {
        let inputs = counted(results.skipped.len(), "input");
        page.heading(format!("{inputs} could not be read"));
        page.remarks(results.skipped.clone());
    }
    let warnings = problem_warnings(results);
    if !warnings.is_empty() {
        page.heading("Warnings about the problems");
        page.remarks(warnings);
    }
    page
}

fn what_solved_means(record: &Record) -> String {
    let mut limits = format!("{} iterations", record.max_iterations);
    if let Some(seconds) = record.time_limit {
        limits += &format!(" or {seconds} s");
    }
    if let Some(budget) = &record.budget {
        limits += &format!(", and a budget of {budget}");
    }
    format!(
        "Solved means a residual of at most {:e} in the measure `{}`, within {limits}.",
        record.run.tolerance, record.run.measure
    )
}

fn add_problem(page: &mut Page, problem: &ProblemRuns<'_>, presentation: &Presentation) {
    let name = presentation.sheet.problem_title(problem);
    page.section(name);
    let hash = &problem.first.problem_hash;
    page.paragraph(format!("{}; hash {hash}.", problem.size()));
    let mut costs = vec![presentation.cost.clone(), Cost::Iterations];
    costs.dedup();
    for group in &problem.groups {
        let model = group.criterion.model();
        page.heading(model.to_string());
        let mut panels = Vec::new();
        for cost in &costs {
            panels.extend(convergence::panels(
                group,
                cost,
                Quantity::Residual,
                presentation,
            ));
        }
        panels.retain(Panel::has_data);
        if group
            .solvers
            .iter()
            .any(|solver| solver.run().iterations > 0)
            && !panels.is_empty()
        {
            let title = format!("{name}: {model}");
            page.plot(&title, Figure::new(&title, panels), caption(group));
        }
        page.table(ranking::table(group, RankingWidth::Full, presentation));
        page.remarks(ranking::remarks(group));
    }
}

/// Explains the markers, and what an iteration is for each method.
fn caption(group: &ComparableRuns<'_>) -> String {
    let units = iteration_units(group.solvers.iter().map(|solver| solver.run()));
    format!(
        "A dot ends a solved run, a ring one that stopped short, a cross one that diverged or \
         crashed. {units}"
    )
}
