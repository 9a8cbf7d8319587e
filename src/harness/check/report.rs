//! The gate's findings as text, Markdown and a page.

use super::finding::Verdict;
use super::pairing::RunPair;
use crate::charts::plot::{Figure, Style};
use crate::charts::{Cell, Page, Table, Tone};

use crate::common::grouping::grouped;
use crate::common::words::counted;
use crate::harness::report::comparison::DETAILED_PROBLEMS;
use crate::harness::report::convergence::{Abscissa, Quantity, panel};
use crate::solvers::Run;

pub(crate) fn passed(pairs: &[RunPair<'_>]) -> bool {
    !pairs.iter().any(|pair| pair.verdict().fails())
}

pub(crate) fn has_changes(pairs: &[RunPair<'_>]) -> bool {
    !changed(pairs).is_empty()
}

/// The table of changes, what each kind of failure means, and the summary.
pub(crate) fn text(pairs: &[RunPair<'_>]) -> String {
    let mut text = String::new();
    if has_changes(pairs) {
        text += &table(pairs).text();
    }
    for explanation in explanations(pairs) {
        text += &format!("{explanation}\n");
    }
    text + &summary(pairs) + "\n"
}

/// The summary and the table of changes.
pub(crate) fn markdown(pairs: &[RunPair<'_>]) -> String {
    let mut text = format!("**{}**\n\n", summary(pairs));
    if has_changes(pairs) {
        text += &table(pairs).markdown();
    }
    text
}

/// As [`text`], with the old and the new curve of each changed run.
pub(crate) fn page(pairs: &[RunPair<'_>]) -> Page {
    let mut page = Page::new("Regression check");
    page.paragraph(summary(pairs));
    page.table(table(pairs));
    page.remarks(explanations(pairs));
    let mut comparable = 0;
    for pair in changed(pairs) {
        if let Some(old) = pair.old
            && let Some(new) = &pair.new
            && old.run.model == new.run.model
            && old.run.measure == new.run.measure
            && comparable < DETAILED_PROBLEMS
        {
            comparable += 1;
            add_curves(&mut page, pair, &old.run, &new.run);
        }
    }
    page
}

fn add_curves(page: &mut Page, pair: &RunPair<'_>, old: &Run, new: &Run) {
    let old = relabelled(old, "baseline");
    let new = relabelled(new, "now");
    let runs = [(&old, Style::nth(0)), (&new, Style::nth(1))];
    let curves = panel(&runs, Abscissa::Iteration, Quantity::Residual);
    if !curves.has_data() {
        return;
    }
    let title = format!("{} on {}", pair.label, pair.problem);
    let kinds: Vec<String> = pair
        .findings
        .iter()
        .map(|found| found.kind.to_string())
        .collect();
    let caption = format!(
        "{}: {}, on the {}.",
        pair.verdict(),
        kinds.join(" and "),
        old.model
    );
    page.plot(&title, Figure::new(&title, vec![curves]), caption);
}

fn relabelled(run: &Run, label: &str) -> Run {
    Run {
        label: label.to_owned(),
        ..run.clone()
    }
}

/// "Passed: of 3 runs, 1 improved, 2 unchanged."
fn summary(pairs: &[RunPair<'_>]) -> String {
    let mut verdicts: Vec<Verdict> = pairs.iter().map(RunPair::verdict).collect();
    verdicts.sort();
    let mut counts = Vec::new();
    for same in verdicts.chunk_by(Verdict::eq) {
        counts.push(format!("{} {}", same.len(), same[0]));
    }
    let outcome = if passed(pairs) { "Passed" } else { "FAILED" };
    format!(
        "{outcome}: of {}, {}.",
        counted(pairs.len(), "run"),
        counts.join(", ")
    )
}

/// The pairs with findings, the regressions first.
fn changed<'p, 'a>(pairs: &'p [RunPair<'a>]) -> Vec<&'p RunPair<'a>> {
    let mut changed: Vec<&RunPair<'a>> = pairs.iter().collect();
    changed.retain(|pair| pair.verdict() != Verdict::Unchanged);
    changed.sort_by_key(|pair| pair.verdict());
    changed
}

/// One row for each finding.
fn table(pairs: &[RunPair<'_>]) -> Table {
    let headings = ["verdict", "problem", "solver", "what", "baseline", "now"];
    let mut table = Table::new(&headings, headings.len());
    for pair in changed(pairs) {
        for finding in &pair.findings {
            table.rows.push(vec![
                Cell::toned(finding.verdict, tone(finding.verdict)),
                Cell::from(pair.problem),
                Cell::from(pair.label),
                Cell::from(finding.kind.to_string()),
                Cell::from(finding.old.as_str()),
                Cell::from(finding.new.as_str()),
            ]);
        }
    }
    table
}

fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Regressed => Tone::Bad,
        Verdict::Undecided => Tone::Weak,
        Verdict::Improved => Tone::Good,
        Verdict::Added | Verdict::Unchanged => Tone::Plain,
    }
}

/// What each kind of failure among these means.
fn explanations(pairs: &[RunPair<'_>]) -> Vec<String> {
    let failures = changed(pairs).into_iter().flat_map(RunPair::failures);
    let mut lines = Vec::new();
    for same_kind in grouped(failures, |finding| finding.kind) {
        let example = same_kind[0];
        lines.push(format!("{}: {}", example.kind, example.explanation));
    }
    lines
}
