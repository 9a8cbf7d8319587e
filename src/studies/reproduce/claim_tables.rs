//! The tables in which claims are shown, on the page and in the terminal.

use super::claim::{CheckedClaim, ClaimVerdict};
use crate::charts::{Cell, Table, Tone};
use crate::common::grouping::grouped;
use crate::common::words::rounded;

/// A whole number below this is taken for a count, and shown with all its digits.
const LARGEST_COUNT: f64 = 1e9;

/// One figure's claims, numbered from 1.
pub(super) fn details(claims: &[CheckedClaim]) -> Table {
    let headers = [
        "claim",
        "verdict",
        "measured",
        "holds if",
        "paper",
        "what is measured",
    ];
    let mut table = Table::new(&headers, headers.len()).prose();
    for (number, claim) in (1..).zip(claims) {
        table.rows.push(vec![
            format!("{number}. {}", statement(claim)).into(),
            verdict_cell(claim.verdict),
            number_cell(claim.measured),
            claim.criterion.as_str().into(),
            claim.paper.as_deref().unwrap_or_default().into(),
            claim.quantity.as_str().into(),
        ]);
    }
    table
}

/// The notes under [`details`]. A note that several claims share is given once.
pub(super) fn notes(claims: &[CheckedClaim]) -> Vec<String> {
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

/// Every claim on one line, for the terminal.
pub(super) fn summary(claims: &[CheckedClaim]) -> Table {
    let headers = ["figure", "verdict", "measured", "claim"];
    let mut table = Table::new(&headers, headers.len());
    for claim in claims {
        table.rows.push(vec![
            claim.figure.into(),
            verdict_cell(claim.verdict),
            number_cell(claim.measured),
            statement(claim).into(),
        ]);
    }
    table
}

fn statement(claim: &CheckedClaim) -> String {
    if claim.from_paper {
        claim.claim.clone()
    } else {
        format!("Ours: {}", claim.claim)
    }
}

fn number_cell(measured: f64) -> Cell {
    let is_count = measured.fract() == 0.0 && measured.abs() < LARGEST_COUNT;
    if is_count {
        measured.into()
    } else {
        rounded(measured).into()
    }
}

fn verdict_cell(verdict: ClaimVerdict) -> Cell {
    let tone = match verdict {
        ClaimVerdict::Holds => Tone::Good,
        ClaimVerdict::Fails => Tone::Bad,
        ClaimVerdict::Untestable => Tone::Weak,
    };
    Cell::toned(verdict, tone)
}
