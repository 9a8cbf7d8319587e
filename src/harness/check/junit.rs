//! The gate's findings as JUnit XML, which CI services show as tests.

use maud::{Markup, html};

use super::pairing::RunPair;
use crate::charts::Cell;

/// One test case for each pair.
pub(crate) fn junit_xml(pairs: &[RunPair<'_>]) -> String {
    let tests = pairs.len();
    let failures = pairs.iter().filter(|pair| pair.verdict().fails()).count();
    let suite = html! {
        testsuites {
            testsuite name="conebench check" tests=(tests) failures=(failures) errors="0"
                skipped="0" {
                @for pair in pairs {
                    "\n"
                    testcase classname=(plain(pair.problem)) name=(plain(pair.label)) {
                        @if pair.verdict().fails() { (failure(pair)) }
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

/// A failure's short message, and the longer text that most viewers show in its place.
fn failure(pair: &RunPair<'_>) -> Markup {
    let verdict = pair.verdict().to_string();
    let mut headlines = Vec::new();
    let mut lines = vec![plain(&format!(
        "{} on {}: {verdict}.",
        pair.label, pair.problem
    ))];
    for found in pair.failures() {
        let headline = plain(&format!("{}: {}, now {}", found.kind, found.old, found.new));
        lines.push(format!("{headline}. {}", found.explanation));
        headlines.push(headline);
    }
    if let Some(new) = &pair.new
        && let Some(reason) = &new.run.reason
    {
        lines.push(plain(&format!("The new run's reason: {reason}.")));
    }
    html! { failure message=(headlines.join("; ")) type=(verdict) { (lines.join("\n")) } }
}

/// XML forbids control characters, which a cell has lost.
fn plain(text: &str) -> String {
    Cell::from(text).text
}
