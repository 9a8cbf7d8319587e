//! The gate's findings as a table, a page and JUnit XML.

use std::path::{Path, PathBuf};

use maud::{Markup, html};

use super::{Pair, Verdict};
use crate::charts::plot::{Figure, Panel, Style};
use crate::charts::{Cell, Page, Table, Tone};
use crate::common::Result;
use crate::common::words::{counted, grouped};
use crate::harness::report::convergence::{Abscissa, Quantity, panel};
use crate::harness::report::race::DETAILED_PROBLEMS;
use crate::solvers::Run;

pub(crate) fn passed(pairs: &[Pair<'_>]) -> bool {
    !pairs.iter().any(|pair| pair.verdict.fails())
}

fn count(pairs: &[Pair<'_>], verdict: Verdict) -> usize {
    pairs.iter().filter(|pair| pair.verdict == verdict).count()
}

pub(crate) fn summary(pairs: &[Pair<'_>]) -> String {
    let verdicts = [
        Verdict::Regressed,
        Verdict::Undecided,
        Verdict::Improved,
        Verdict::Added,
        Verdict::Unchanged,
    ];
    let parts: Vec<String> = verdicts
        .iter()
        .filter(|&&verdict| count(pairs, verdict) > 0)
        .map(|&verdict| format!("{} {verdict}", count(pairs, verdict)))
        .collect();
    let outcome = if passed(pairs) { "Passed" } else { "FAILED" };
    format!(
        "{outcome}: of {}, {}.",
        counted(pairs.len(), "run"),
        parts.join(", ")
    )
}

/// The pairs with findings, the regressions first.
fn changed<'p, 'a>(pairs: &'p [Pair<'a>]) -> Vec<&'p Pair<'a>> {
    let mut changed: Vec<&Pair<'_>> = pairs
        .iter()
        .filter(|pair| pair.verdict != Verdict::Unchanged)
        .collect();
    changed.sort_by_key(|pair| pair.verdict);
    changed
}

pub(crate) fn table(pairs: &[Pair<'_>]) -> Table {
    let mut table = Table::new(
        &["verdict", "problem", "solver", "what", "baseline", "now"],
        6,
    );
    for (pair, found) in changed(pairs)
        .into_iter()
        .flat_map(|pair| pair.findings.iter().map(move |found| (pair, found)))
    {
        let tone = match found.verdict {
            Verdict::Regressed => Tone::Bad,
            Verdict::Undecided => Tone::Weak,
            Verdict::Improved => Tone::Good,
            Verdict::Added | Verdict::Unchanged => Tone::Plain,
        };
        let texts = [
            pair.problem,
            pair.label,
            &found.kind.to_string(),
            &found.old,
            &found.new,
        ];
        table.rows.push(
            std::iter::once(Cell::toned(found.verdict, tone))
                .chain(texts.map(Cell::from))
                .collect(),
        );
    }
    table
}

/// What each kind of failure among these means.
pub(crate) fn explanations(pairs: &[Pair<'_>]) -> Vec<String> {
    let failures = changed(pairs)
        .into_iter()
        .flat_map(|pair| &pair.findings)
        .filter(|found| found.verdict.fails());
    let kinds = grouped(failures, |found| found.kind);
    kinds
        .iter()
        .map(|same| format!("{}: {}", same[0].kind, same[0].explanation))
        .collect()
}

pub(crate) fn write_page(pairs: &[Pair<'_>], folder: &Path) -> Result<PathBuf> {
    let mut page = Page::new("Regression check");
    page.paragraph(summary(pairs));
    page.table(table(pairs));
    page.remarks(explanations(pairs));
    let comparable = changed(pairs)
        .into_iter()
        .filter_map(|pair| Some((pair, [&pair.old.as_ref()?.run, &pair.new.as_ref()?.run])));
    for (pair, [old, new]) in comparable
        .filter(|(_, [old, new])| old.model == new.model && old.measure == new.measure)
        .take(DETAILED_PROBLEMS)
    {
        let [old, new] = [("baseline", old), ("now", new)].map(|(label, run)| Run {
            label: label.to_owned(),
            ..run.clone()
        });
        let curves = panel(
            &[(&old, Style::nth(0)), (&new, Style::nth(1))],
            Abscissa::Iteration,
            Quantity::Residual,
        );
        let title = format!("{} on {}", pair.label, pair.problem);
        if Panel::has_data(&curves) {
            let kinds: Vec<String> = pair
                .findings
                .iter()
                .map(|finding| finding.kind.to_string())
                .collect();
            let caption = format!(
                "{}: {}, on the {}.",
                pair.verdict,
                kinds.join(" and "),
                old.model
            );
            page.plot(&title, Figure::new(&title, vec![curves]), caption);
        }
    }
    page.write(folder)
}

/// XML forbids control characters, which a cell has lost.
fn plain(text: &str) -> String {
    Cell::from(text).text
}

/// A failure's short message, and the longer text that most viewers show in its place.
fn failure(pair: &Pair<'_>) -> Markup {
    let mut headlines = Vec::new();
    let mut lines = vec![plain(&format!(
        "{} on {}: {}.",
        pair.label, pair.problem, pair.verdict
    ))];
    for found in pair.findings.iter().filter(|found| found.verdict.fails()) {
        let headline = plain(&format!("{}: {}, now {}", found.kind, found.old, found.new));
        lines.push(format!("{headline}. {}", found.explanation));
        headlines.push(headline);
    }
    if let Some(reason) = pair
        .new
        .as_ref()
        .and_then(|record| record.run.reason.as_ref())
    {
        lines.push(plain(&format!("The new run's reason: {reason}.")));
    }
    html! { failure message=(headlines.join("; ")) type=(pair.verdict.to_string()) { (lines.join("\n")) } }
}

pub(crate) fn junit(pairs: &[Pair<'_>]) -> String {
    let failures = pairs.iter().filter(|pair| pair.verdict.fails()).count();
    let suite = html! {
        testsuites {
            testsuite name="conebench check" tests=(pairs.len()) failures=(failures) errors="0" skipped="0" {
                @for pair in pairs {
                    "\n"
                    testcase classname=(plain(pair.problem)) name=(plain(pair.label)) {
                        @if pair.verdict.fails() { (failure(pair)) }
                    }
                }
            }
        }
    };
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n",
        suite.into_string()
    )
}
