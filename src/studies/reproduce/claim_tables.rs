//! The tables in which claims are shown, on the page and in the terminal.

use super::verdict::{CheckedClaim, ClaimVerdict};
use crate::charts::{Cell, Page, Table, Tone};
use crate::common::grouping::grouped;
use crate::common::words::rounded;

/// A whole number below this is taken for a count, and shown with all its digits.
const LARGEST_COUNT: f64 = 1e9;

/// Adds one figure's claims, numbered from 1, with their notes and the figure's own remarks. Then
/// the evidence on each claim that fails or is inconclusive.
pub(super) fn add_to(page: &mut Page, claims: &[CheckedClaim], remarks: Vec<String>) {
    page.table(details(claims));
    page.remarks([notes(claims), remarks].concat());
    for (number, claim) in (1..).zip(claims) {
        let is_doubted = matches!(
            claim.verdict,
            ClaimVerdict::Fails | ClaimVerdict::Inconclusive
        );
        if is_doubted || claim.readings.len() > 1 {
            page.paragraph(format!(
                "The readings of claim {number}, which holds if the number is {}. Runs: {}.",
                claim.criterion,
                runs(claim)
            ));
            page.table(readings(claim));
        }
    }
}

fn details(claims: &[CheckedClaim]) -> Table {
    let headers = [
        "claim",
        "verdict",
        "measured",
        "interval",
        "holds if",
        "paper",
        "what is measured",
    ];
    let mut table = Table::new(&headers, headers.len()).prose();
    for (number, claim) in (1..).zip(claims) {
        let mut quantity = claim.quantity.clone();
        if let Some(work) = &claim.work {
            quantity += &format!(
                ". Work count: {} ({})",
                number_text(work.measured),
                work.quantity
            );
        }
        let spread = match claim.interval {
            Some(_) => format!("{} ({})", interval_text(claim.interval), runs(claim)),
            None => String::new(),
        };
        table.rows.push(vec![
            format!("{number}. {}", statement(claim)).into(),
            verdict_cell(claim.verdict),
            number_text(claim.measured).into(),
            spread.into(),
            claim.criterion.as_str().into(),
            claim.paper.as_deref().unwrap_or_default().into(),
            quantity.into(),
        ]);
    }
    table
}

/// A note that several claims share is given once.
fn notes(claims: &[CheckedClaim]) -> Vec<String> {
    let mut notes = Vec::new();
    for indices in grouped(0..claims.len(), |&index| &claims[index].note) {
        if let Some(note) = &claims[indices[0]].note {
            let numbers: Vec<String> = indices
                .iter()
                .map(|index| (index + 1).to_string())
                .collect();
            notes.push(format!("On {}: {note}", numbers.join(", ")));
        }
    }
    notes
}

fn readings(claim: &CheckedClaim) -> Table {
    let headers = ["reading", "verdict", "measured", "interval", "each run"];
    let mut table = Table::new(&headers, headers.len()).prose();
    for reading in &claim.readings {
        let samples: Vec<String> = reading.samples.iter().copied().map(number_text).collect();
        let spread = match reading.interval {
            Some(_) => interval_text(reading.interval),
            None => "no spread".to_owned(),
        };
        table.rows.push(vec![
            reading.reading.as_str().into(),
            verdict_cell(reading.verdict),
            number_text(reading.measured).into(),
            spread.into(),
            samples.join(", ").into(),
        ]);
    }
    table
}

/// Every claim on one line, for the terminal.
pub(super) fn summary(claims: &[CheckedClaim]) -> Table {
    let headers = ["figure", "verdict", "measured", "interval", "claim"];
    let mut table = Table::new(&headers, headers.len());
    for claim in claims {
        let mut text = statement(claim);
        if let Some(work) = &claim.work {
            text += &format!(" Work count: {}.", number_text(work.measured));
        }
        if claim.readings.len() > 1 {
            text += &format!(" The first of {} readings.", claim.readings.len());
        }
        table.rows.push(vec![
            claim.figure.into(),
            verdict_cell(claim.verdict),
            number_text(claim.measured).into(),
            interval_text(claim.interval).into(),
            text.into(),
        ]);
    }
    table
}

/// The runs that a claim's interval comes from.
fn runs(claim: &CheckedClaim) -> String {
    match claim.seeds.as_slice() {
        [] if claim.timed => format!("{} repeats", claim.readings[0].samples.len()),
        [] => "one, with no seed, since nothing in it is random or timed".to_owned(),
        [only] => format!("seed {only}"),
        [first, .., last] => format!("seeds {first} to {last}"),
    }
}

fn statement(claim: &CheckedClaim) -> String {
    if claim.from_paper {
        claim.claim.clone()
    } else {
        format!("Ours: {}", claim.claim)
    }
}

fn interval_text(interval: Option<[f64; 2]>) -> String {
    match interval {
        Some([low, high]) => format!("{} to {}", number_text(low), number_text(high)),
        None => String::new(),
    }
}

fn number_text(measured: f64) -> String {
    let is_count = measured.fract() == 0.0 && measured.abs() < LARGEST_COUNT;
    if is_count {
        measured.to_string()
    } else {
        rounded(measured)
    }
}

fn verdict_cell(verdict: ClaimVerdict) -> Cell {
    let tone = match verdict {
        ClaimVerdict::Holds => Tone::Good,
        ClaimVerdict::Fails => Tone::Bad,
        ClaimVerdict::Inconclusive => Tone::Weak,
        ClaimVerdict::Untestable => Tone::Plain,
    };
    Cell::toned(verdict, tone)
}
