//! The report of a race: tables for the terminal, and the page.

use std::path::{Path, PathBuf};

use super::convergence::{Abscissa, Quantity, panel};
use super::overview::leagues;
use super::standings::{Heat, Standing, standings};
use crate::charts::plot::{Figure, Panel, Style, csv_bytes};
use crate::charts::{Cell, Page};
use crate::common::words::{counted, grouped};
use crate::common::{Result, atomic};
use crate::harness::results::{Record, Results};
use crate::solvers::Run;

/// So many problems get their own plots. `plot --problem` draws any other.
pub(crate) const DETAILED_PROBLEMS: usize = 60;
/// An overview needs this many problems.
const FEWEST_FOR_OVERVIEW: usize = 2;
/// It is split at this many contacts, for each side that has this many problems.
const LARGE: usize = 20;
const FEWEST_FOR_SPLIT: usize = 5;

/// The keys of a run that hold several values, or that only the gate uses.
const NOT_COLUMNS: [&str; 8] = [
    "options",
    "fingerprint",
    "notes",
    "device",
    "process",
    "natural_pass",
    "problem_warnings",
    "equals_version_1",
];
/// These follow the columns of format version 1, whose places scripts may rely on.
const LAST_COLUMNS: [&str; 3] = ["natural", "cross_check", "measure_version"];

pub(crate) fn text(results: &Results) -> String {
    let mut text = String::new();
    let standings = standings(&results.runs);
    for standing in standings
        .iter()
        .take(if standings.len() > DETAILED_PROBLEMS {
            0
        } else {
            usize::MAX
        })
    {
        for heat in &standing.heats {
            text += &format!(
                "{} ({}), {}\n{}",
                standing.title,
                standing.size(),
                heat.model,
                heat.table(false).text()
            );
            text.extend(
                heat.remarks()
                    .iter()
                    .map(|remark| format!("  note: {remark}\n")),
            );
            text.push('\n');
        }
    }
    text.extend(
        problem_warnings(&standings)
            .iter()
            .map(|warning| format!("note: {}\n", Cell::from(warning).text)),
    );
    for league in leagues(&standings)
        .iter()
        .filter(|league| league.problems() >= FEWEST_FOR_OVERVIEW)
    {
        text += &format!(
            "All problems, {}. {}\n{}\n",
            league.title,
            league.means_remark(),
            league.means().text()
        );
    }
    text
}

fn problem_warnings(standings: &[Standing<'_>]) -> Vec<String> {
    let mut warnings = Vec::new();
    for standing in standings {
        for warning in &standing.first.problem_warnings {
            warnings.push(format!("{}: {warning}", standing.title));
        }
    }
    warnings
}

/// One line for each run, with every key that holds a single value.
fn flat_csv(results: &Results) -> Result<Vec<u8>> {
    let flat = |record: &Record| {
        let mut slim = record.clone();
        slim.drop_details();
        let serde_json::Value::Object(mut fields) = serde_json::json!(slim) else {
            return Vec::new();
        };
        fields.retain(|key, _| !NOT_COLUMNS.contains(&key.as_str()));
        for key in LAST_COLUMNS {
            if let Some(value) = fields.shift_remove(key) {
                fields.insert(key.to_owned(), value);
            }
        }
        fields.insert("label".to_owned(), record.run.shown_label().into());
        let text = |value: serde_json::Value| {
            if value.is_null() {
                String::new()
            } else {
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned)
            }
        };
        fields
            .into_iter()
            .map(|(key, value)| (key, text(value)))
            .collect::<Vec<_>>()
    };
    let header = results
        .runs
        .first()
        .map(|record| flat(record).into_iter().map(|(key, _)| key).collect());
    csv_bytes(
        header.into_iter().chain(
            results
                .runs
                .iter()
                .map(|record| flat(record).into_iter().map(|(_, value)| value).collect()),
        ),
    )
}

/// Writes the page with its files, and returns its path.
pub(crate) fn write_page(results: &Results, folder: &Path) -> Result<PathBuf> {
    atomic::write(&folder.join("runs.csv"), &flat_csv(results)?)?;
    let standings = standings(&results.runs);
    let mut page = Page::new(&format!(
        "Solver comparison on {}",
        counted(standings.len(), "problem")
    ));
    page.paragraph(results.provenance.sentence());
    for records in grouped(&results.runs, |record| rules(record)) {
        page.paragraph(rules(records[0]));
    }
    page.paragraph(
        "One judge recomputes every residual from the problem as given. Time is the solver's set-up and iterations, \
         without reading and judging. Sweeps are judged at intervals, so they stop 1% to 6% late. \
         Each friction model is a different equation, so each has its own plot and ranking. \
         Speeds and impulses are in the problem's units.",
    );
    if !results.skipped.is_empty() {
        page.heading(format!(
            "{} could not be read",
            counted(results.skipped.len(), "input")
        ));
        page.remarks(results.skipped.clone());
    }
    let warnings = problem_warnings(&standings);
    if !warnings.is_empty() {
        page.heading("Warnings about the problems");
        page.remarks(warnings);
    }
    let styles = Styles::new(&results.runs);
    page.links(&["runs.csv", "tables.tex"]);
    for league in leagues(&standings)
        .iter()
        .filter(|league| league.problems() >= FEWEST_FOR_OVERVIEW)
    {
        page.section(&format!("All problems: {}", league.title));
        league.add_to(&mut page, "", &styles);
        // Small problems are many in public sets, and their times are mostly overhead.
        for (scope, sizes) in [
            (format!(" under {LARGE} contacts"), 0..LARGE),
            (format!(" of {LARGE} contacts or more"), LARGE..usize::MAX),
        ] {
            let parts = leagues(
                standings
                    .iter()
                    .filter(|standing| sizes.contains(&standing.first.run.contacts)),
            );
            let proper = parts.iter().filter(|part| {
                part.title == league.title
                    && (FEWEST_FOR_SPLIT..league.problems()).contains(&part.problems())
            });
            proper.for_each(|part| part.add_to(&mut page, &scope, &styles));
        }
        page.long_table("Status, or time if solved, on each problem", league.grid());
    }
    if standings.len() > DETAILED_PROBLEMS {
        page.paragraph(format!("The first {DETAILED_PROBLEMS} problems follow. `conebench plot results.json --problem NAME` draws any other."));
    }
    for standing in standings.iter().take(DETAILED_PROBLEMS) {
        page.section(standing.title);
        page.paragraph(format!(
            "{}; hash {}.",
            standing.size(),
            standing.first.problem_hash
        ));
        for heat in &standing.heats {
            add_heat(&mut page, standing, heat, &styles);
        }
    }
    atomic::write(&folder.join("tables.tex"), page.latex().as_bytes())?;
    page.write(folder)
}

fn rules(record: &Record) -> String {
    let Record {
        run,
        max_iterations,
        ..
    } = record;
    let time = record
        .time_limit
        .map_or(String::new(), |seconds| format!(" or {seconds} s"));
    format!(
        "Solved means a residual of at most {:e} in the measure `{}`, within {max_iterations} iterations{time}.",
        run.tolerance, run.measure
    )
}

/// A solver keeps its style on every problem.
pub(crate) struct Styles<'a>(Vec<Vec<&'a str>>);

impl<'a> Styles<'a> {
    pub fn new(records: &'a [Record]) -> Self {
        let labels = |records: Vec<&'a Record>| -> Vec<&'a str> {
            grouped(records, |record| &record.run.label)
                .iter()
                .map(|same| same[0].run.label.as_str())
                .collect()
        };
        Self(
            grouped(records, |record| record.run.model)
                .into_iter()
                .map(labels)
                .collect(),
        )
    }

    /// For panels of several models under one legend, where no two labels may look alike.
    pub fn unique(records: &'a [Record]) -> Self {
        Self(vec![Self::new(records).0.concat()])
    }

    pub fn runs<'r>(&self, heat: &Heat<'r>) -> Vec<(&'r Run, Style)> {
        heat.entries
            .iter()
            .map(|entry| (entry.run(), self.of(&entry.run().label)))
            .collect()
    }

    pub fn of(&self, label: &str) -> Style {
        Style::nth(
            self.0
                .iter()
                .find_map(|labels| labels.iter().position(|&known| known == label))
                .unwrap_or(0),
        )
    }
}

fn add_heat(page: &mut Page, standing: &Standing<'_>, heat: &Heat<'_>, styles: &Styles<'_>) {
    page.heading(heat.model.to_string());
    let runs = styles.runs(heat);
    let panels: Vec<Panel> = [Abscissa::Time, Abscissa::Iteration]
        .map(|abscissa| panel(&runs, abscissa, Quantity::Residual))
        .into();
    if panels.iter().all(Panel::has_data) {
        let units = grouped(runs.iter().map(|(run, _)| run), |run| &run.iteration_unit)
            .into_iter()
            .map(|runs| {
                let names: Vec<&str> = grouped(&runs, |run| &run.solver)
                    .iter()
                    .map(|same| same[0].solver.as_str())
                    .collect();
                format!("one {} for {}", runs[0].iteration_unit, names.join(", "))
            });
        let caption = format!(
            "A dot ends a solved run, a ring one that stopped short, a cross one that diverged or crashed. An iteration is {}.",
            units.collect::<Vec<_>>().join("; ")
        );
        let title = format!("{}: {}", standing.title, heat.model);
        page.plot(&title, Figure::new(&title, panels), caption);
    }
    page.table(heat.table(true));
    page.remarks(heat.remarks());
}
