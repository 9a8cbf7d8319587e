//! The gate's findings as a table, a page and JUnit XML.

use std::path::{Path, PathBuf};

use maud::html;

use super::{Pair, Verdict};
use crate::harness::plot::{Figure, Panel, Style};
use crate::harness::report::convergence::{Abscissa, Quantity, panel};
use crate::harness::report::race::DETAILED_PROBLEMS;
use crate::harness::report::{Cell, Page, Table, Tone};
use crate::harness::words::counted;
use crate::problems::Result;
use crate::solvers::Run;

pub(crate) fn count(pairs: &[Pair<'_>], verdict: Verdict) -> usize {
    pairs.iter().filter(|pair| pair.verdict == verdict).count()
}

pub(crate) fn summary(pairs: &[Pair<'_>]) -> String {
    let verdicts = [Verdict::Regressed, Verdict::Undecided, Verdict::Improved, Verdict::Added, Verdict::Unchanged];
    let parts: Vec<String> = verdicts
        .iter()
        .filter(|&&verdict| count(pairs, verdict) > 0)
        .map(|&verdict| format!("{} {verdict}", count(pairs, verdict)))
        .collect();
    let outcome = if count(pairs, Verdict::Regressed) == 0 { "Passed" } else { "FAILED" };
    format!("{outcome}: of {}, {}.", counted(pairs.len(), "run"), parts.join(", "))
}

/// The pairs with findings, the regressions first.
fn changed<'p, 'a>(pairs: &'p [Pair<'a>]) -> Vec<&'p Pair<'a>> {
    let mut changed: Vec<&Pair<'_>> = pairs.iter().filter(|pair| pair.verdict != Verdict::Unchanged).collect();
    changed.sort_by_key(|pair| pair.verdict as u8);
    changed
}

pub(crate) fn table(pairs: &[Pair<'_>]) -> Table {
    let mut table = Table::new(&["verdict", "problem", "solver", "what", "baseline", "now"], 6);
    for (pair, found) in
        changed(pairs).into_iter().flat_map(|pair| pair.findings.iter().map(move |found| (pair, found)))
    {
        let tone = [Tone::Bad, Tone::Weak, Tone::Good].get(found.verdict as usize).copied().unwrap_or_default();
        let texts = [pair.problem, pair.label, found.kind, &found.old, &found.new];
        table.rows.push(std::iter::once(Cell::toned(found.verdict, tone)).chain(texts.map(Cell::from)).collect());
    }
    table
}

pub(crate) fn write_page(pairs: &[Pair<'_>], folder: &Path) -> Result<PathBuf> {
    let mut page = Page::new("Regression check");
    page.paragraph(summary(pairs));
    page.table(table(pairs));
    let comparable = changed(pairs).into_iter().filter_map(|pair| Some((pair, [pair.runs[0]?, pair.runs[1]?])));
    for (pair, [old, new]) in comparable.filter(|(_, [old, new])| old.model == new.model).take(DETAILED_PROBLEMS) {
        let [old, new] =
            [("baseline", old), ("now", new)].map(|(label, run)| Run { label: label.to_owned(), ..run.clone() });
        let curves = panel(&[(&old, Style::nth(0)), (&new, Style::nth(1))], Abscissa::Iteration, Quantity::Residual);
        let title = format!("{} on {}", pair.label, pair.problem);
        if Panel::has_data(&curves) {
            page.plot(
                &title,
                Figure::new(&title, vec![curves]),
                format!("{}, on the {}.", pair.findings[0].kind, old.model),
            );
        }
    }
    page.write(folder)
}

pub(crate) fn junit(pairs: &[Pair<'_>]) -> String {
    // XML forbids control characters, which a cell has lost.
    let plain = |text: &str| Cell::from(text).text;
    let message = |pair: &Pair<'_>| {
        plain(
            &pair
                .findings
                .iter()
                .map(|found| format!("{}: {}, now {}", found.kind, found.old, found.new))
                .collect::<Vec<_>>()
                .join("; "),
        )
    };
    let suite = html! {
        testsuites { testsuite name="conebench check" tests=(pairs.len()) failures=(count(pairs, Verdict::Regressed)) errors="0" skipped=(count(pairs, Verdict::Undecided)) {
            @for pair in pairs {
                "\n" testcase classname=(plain(pair.problem)) name=(plain(pair.label)) {
                    @match pair.verdict {
                        Verdict::Regressed => failure message=(message(pair)) {},
                        Verdict::Undecided => skipped message=(message(pair)) {},
                        _ => {},
                    }
                }
            }
        } }
    };
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", suite.into_string())
}
