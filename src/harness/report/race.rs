//! The report of a race: tables for the terminal, and the page.

use std::path::{Path, PathBuf};

use super::Page;
use super::convergence::{Abscissa, panel};
use super::standings::{Heat, Standing, standings};
use crate::harness::plot::{Figure, Panel, Style};
use crate::harness::results::{Record, Results};
use crate::harness::words::{counted, grouped};
use crate::problems::Result;

pub(crate) fn text(results: &Results) -> String {
    let mut text = String::new();
    for standing in standings(&results.runs) {
        for heat in &standing.heats {
            text += &format!("{} ({}), {}\n{}", standing.title, standing.size(), heat.model, heat.table(false).text());
            text.extend(heat.remarks().iter().map(|remark| format!("  note: {remark}\n")));
            text.push('\n');
        }
    }
    text
}

/// Writes `results.json` and the page, and returns the page's path.
pub(crate) fn write(results: &Results, folder: &Path) -> Result<PathBuf> {
    results.write(&folder.join("results.json"))?;
    let standings = standings(&results.runs);
    let mut page = Page::new(&format!("Solver comparison on {}", counted(standings.len(), "problem")));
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
        page.heading(format!("{} could not be read", counted(results.skipped.len(), "input")));
        page.remarks(results.skipped.clone());
    }
    let styles = Styles::new(&results.runs);
    for standing in &standings {
        page.section(standing.title);
        page.paragraph(format!("{}; hash {}.", standing.size(), standing.first.problem_hash));
        for heat in &standing.heats {
            add_heat(&mut page, standing, heat, &styles);
        }
    }
    page.write(folder)
}

fn rules(record: &Record) -> String {
    let Record { run, max_iterations, .. } = record;
    let time = record.time_limit.map_or(String::new(), |seconds| format!(" or {seconds} s"));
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
            grouped(records, |record| &record.run.label).iter().map(|same| same[0].run.label.as_str()).collect()
        };
        Self(grouped(records, |record| record.run.model).into_iter().map(labels).collect())
    }

    pub fn of(&self, label: &str) -> Style {
        Style::nth(self.0.iter().find_map(|labels| labels.iter().position(|&known| known == label)).unwrap_or(0))
    }
}

fn add_heat(page: &mut Page, standing: &Standing<'_>, heat: &Heat<'_>, styles: &Styles<'_>) {
    page.heading(heat.model.to_string());
    let runs: Vec<_> = heat.entries.iter().map(|entry| (entry.run(), styles.of(&entry.run().label))).collect();
    let panels: Vec<Panel> = [Abscissa::Time, Abscissa::Iteration].map(|abscissa| panel(&runs, abscissa)).into();
    if panels.iter().all(Panel::has_data) {
        let units = grouped(runs.iter().map(|(run, _)| run), |run| &run.iteration_unit).into_iter().map(|runs| {
            let names: Vec<&str> =
                grouped(&runs, |run| &run.solver).iter().map(|same| same[0].solver.as_str()).collect();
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
