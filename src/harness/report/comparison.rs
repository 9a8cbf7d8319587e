//! The report of a comparison: tables for the terminal, and the page.

use std::path::{Path, PathBuf};

use super::convergence::{self, Abscissa, Quantity};
use super::groups::{ComparableRuns, ProblemRuns, by_problem};
use super::overview::{Overview, overviews};
use super::ranking::{self, RankingWidth};
use super::runs_csv::runs_csv;
use super::styles::SolverStyles;
use crate::charts::plot::{Figure, Panel};
use crate::charts::{Cell, Page};
use crate::common::grouping::grouped;
use crate::common::words::counted;
use crate::common::{Result, atomic};
use crate::harness::results::{Record, Results};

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

/// The report for the terminal. Of more than [`DETAILED_PROBLEMS`] it has only the overview.
pub(crate) fn text(results: &Results) -> String {
    let problems = by_problem(&results.runs);
    let mut text = String::new();
    if problems.len() <= DETAILED_PROBLEMS {
        for problem in &problems {
            for group in &problem.groups {
                text += &ranking_text(problem, group);
            }
        }
    }
    for warning in problem_warnings(&problems) {
        text += &format!("note: {}\n", Cell::from(warning).text);
    }
    for overview in shown_overviews(&problems) {
        let title = overview.criterion.title();
        text += &format!("All problems, {title}. {}\n", overview.means_remark());
        text += &overview.means().text();
        text.push('\n');
    }
    text
}

fn ranking_text(problem: &ProblemRuns<'_>, group: &ComparableRuns<'_>) -> String {
    let model = group.criterion.model();
    let mut text = format!("{} ({}), {model}\n", problem.title, problem.size());
    text += &ranking::table(group, RankingWidth::Terminal).text();
    for remark in ranking::remarks(group) {
        text += &format!("  note: {remark}\n");
    }
    text.push('\n');
    text
}

fn problem_warnings(problems: &[ProblemRuns<'_>]) -> Vec<String> {
    let mut warnings = Vec::new();
    for problem in problems {
        for warning in &problem.first.problem_warnings {
            warnings.push(format!("{}: {warning}", problem.title));
        }
    }
    warnings
}

fn shown_overviews<'g, 'a>(problems: &'g [ProblemRuns<'a>]) -> Vec<Overview<'g, 'a>> {
    let mut shown = overviews(problems);
    shown.retain(|overview| overview.problems() >= FEWEST_FOR_OVERVIEW);
    shown
}

impl Results {
    /// The tables that `compare` prints.
    pub fn text(&self) -> String {
        text(self)
    }

    /// The report's tables and plots as HTML, to stand within another page, such as a notebook.
    pub fn html(&self) -> Result<String> {
        page_of(self).fragment()
    }
}

impl Record {
    /// The run's table and convergence plot as HTML, as in [`Results::html`].
    pub fn html(&self) -> Result<String> {
        let records = std::slice::from_ref(self);
        let styles = SolverStyles::per_model(records);
        let mut page = Page::new("");
        for problem in by_problem(records) {
            add_problem(&mut page, &problem, &styles);
        }
        page.fragment()
    }
}

/// Writes the page with its files, and returns its path.
pub(crate) fn write_page(results: &Results, folder: &Path) -> Result<PathBuf> {
    atomic::write(&folder.join("runs.csv"), &runs_csv(&results.runs)?)?;
    let page = page_of(results);
    atomic::write(&folder.join("tables.tex"), page.latex().as_bytes())?;
    page.write(folder)
}

fn page_of(results: &Results) -> Page {
    let problems = by_problem(&results.runs);
    let styles = SolverStyles::per_model(&results.runs);

    let mut page = introduction(results, &problems);
    page.links(&["runs.csv", "tables.tex"]);
    for overview in shown_overviews(&problems) {
        page.section(&format!("All problems: {}", overview.criterion.title()));
        overview.add_to(&mut page, "", &styles);
        add_overviews_by_size(&mut page, &overview, &problems, &styles);
        let summary = "Status, or time if solved, on each problem";
        page.long_table(summary, overview.status_grid());
    }
    if problems.len() > DETAILED_PROBLEMS {
        page.paragraph(format!(
            "The first {DETAILED_PROBLEMS} problems follow. \
             `conebench plot results.json --problem NAME` draws any other."
        ));
    }
    for problem in problems.iter().take(DETAILED_PROBLEMS) {
        add_problem(&mut page, problem, &styles);
    }
    page
}

/// A page that says how the runs were made, and what was wrong with their inputs.
fn introduction(results: &Results, problems: &[ProblemRuns<'_>]) -> Page {
    let count = counted(problems.len(), "problem");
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
    let warnings = problem_warnings(problems);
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
    format!(
        "Solved means a residual of at most {:e} in the measure `{}`, within {limits}.",
        record.run.tolerance, record.run.measure
    )
}

/// Adds the overviews of the small and of the large problems, where they differ from the `whole`.
fn add_overviews_by_size(
    page: &mut Page,
    whole: &Overview<'_, '_>,
    problems: &[ProblemRuns<'_>],
    styles: &SolverStyles<'_>,
) {
    let (small, large): (Vec<_>, Vec<_>) = problems
        .iter()
        .partition(|problem| problem.first.run.contacts < FEWEST_CONTACTS_OF_LARGE);
    let small_scope = format!(" under {FEWEST_CONTACTS_OF_LARGE} contacts");
    let large_scope = format!(" of {FEWEST_CONTACTS_OF_LARGE} contacts or more");
    for (scope, side) in [(small_scope, small), (large_scope, large)] {
        for part in overviews(side) {
            let is_proper_part = (FEWEST_FOR_SPLIT..whole.problems()).contains(&part.problems());
            if part.criterion == whole.criterion && is_proper_part {
                part.add_to(page, &scope, styles);
            }
        }
    }
}

fn add_problem(page: &mut Page, problem: &ProblemRuns<'_>, styles: &SolverStyles<'_>) {
    page.section(problem.title);
    let hash = &problem.first.problem_hash;
    page.paragraph(format!("{}; hash {hash}.", problem.size()));
    for group in &problem.groups {
        let model = group.criterion.model();
        page.heading(model.to_string());
        let runs = styles.styled_runs(group);
        let panels = vec![
            convergence::panel(&runs, Abscissa::Time, Quantity::Residual),
            convergence::panel(&runs, Abscissa::Iteration, Quantity::Residual),
        ];
        if panels.iter().all(Panel::has_data) {
            let title = format!("{}: {model}", problem.title);
            page.plot(&title, Figure::new(&title, panels), caption(group));
        }
        page.table(ranking::table(group, RankingWidth::Full));
        page.remarks(ranking::remarks(group));
    }
}

/// Explains the markers, and what an iteration is for each method.
fn caption(group: &ComparableRuns<'_>) -> String {
    let runs = group.solvers.iter().map(|solver| solver.run());
    let mut units = Vec::new();
    for same_unit in grouped(runs, |run| &run.iteration_unit) {
        let unit = &same_unit[0].iteration_unit;
        let by_method = grouped(same_unit, |run| &run.solver);
        let methods: Vec<&str> = by_method.iter().map(|same| &*same[0].solver).collect();
        units.push(format!("one {unit} for {}", methods.join(", ")));
    }
    format!(
        "A dot ends a solved run, a ring one that stopped short, a cross one that diverged or \
         crashed. An iteration is {}.",
        units.join("; ")
    )
}
