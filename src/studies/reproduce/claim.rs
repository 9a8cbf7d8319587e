//! A claim, the number that tests it, and the verdict that follows.

use std::fmt;

use serde::Serialize;

use crate::charts::{Cell, Table, Tone};
use crate::common::named_enum;
use crate::common::words::{grouped, rounded};

named_enum! {
    pub(crate) enum Verdict {
        Holds = "holds",
        Fails = "does not hold",
        Untestable = "not testable at this size",
    }
}

/// What the measured number must be. NaN, which a failed run gives, meets none.
#[derive(Clone, Copy, Debug)]
pub(super) enum Criterion {
    Above(f64),
    AtMost(f64),
    Between(f64, f64),
}

impl Criterion {
    fn admits(self, value: f64) -> bool {
        match self {
            Self::Above(bound) => value > bound,
            Self::AtMost(bound) => value <= bound,
            Self::Between(low, high) => (low..=high).contains(&value),
        }
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Above(bound) => write!(formatter, "above {bound}"),
            Self::AtMost(bound) => write!(formatter, "at most {bound}"),
            Self::Between(low, high) => write!(formatter, "{low} to {high}"),
        }
    }
}

pub(super) struct Claim {
    finding: Finding,
    /// The reason for a failure, shown only if there is one.
    explanation: Option<String>,
}

/// An entry of `claims` in `results.json`.
#[derive(Clone, Serialize)]
pub(crate) struct Finding {
    pub figure: &'static str,
    claim: String,
    /// Whether the paper makes the claim, or else this project.
    from_paper: bool,
    /// The paper's number.
    paper: Option<String>,
    quantity: String,
    measured: f64,
    criterion: String,
    pub verdict: Verdict,
    /// Whether `measured` depends on the clock, and so differs from run to run.
    timed: bool,
    note: Option<String>,
}

impl Claim {
    /// `quantity` says what `measured` is.
    pub fn new(
        claim: &str,
        quantity: impl Into<String>,
        measured: f64,
        criterion: Criterion,
    ) -> Self {
        let finding = Finding {
            figure: "",
            claim: claim.to_owned(),
            from_paper: true,
            paper: None,
            quantity: quantity.into(),
            measured,
            criterion: criterion.to_string(),
            verdict: if criterion.admits(measured) {
                Verdict::Holds
            } else {
                Verdict::Fails
            },
            timed: false,
            note: None,
        };
        Self {
            finding,
            explanation: None,
        }
    }

    pub fn paper(mut self, number: &str) -> Self {
        self.finding.paper = Some(number.to_owned());
        self
    }

    pub fn ours(mut self) -> Self {
        self.finding.from_paper = false;
        self
    }

    pub fn timed(mut self) -> Self {
        self.finding.timed = true;
        self
    }

    /// Withholds the verdict unless the run is large enough. `need` says what that takes.
    pub fn needs(mut self, need: &str, met: bool) -> Self {
        if !met {
            (self.finding.verdict, self.finding.note) =
                (Verdict::Untestable, Some(format!("It needs {need}.")));
        }
        self
    }

    pub fn if_it_fails(self, explanation: &str) -> Self {
        Self {
            explanation: Some(explanation.to_owned()),
            ..self
        }
    }

    pub fn finding(self, figure: &'static str) -> Finding {
        let note = match self.finding.verdict {
            Verdict::Fails if self.finding.measured.is_nan() => {
                Some("The runs gave no number.".to_owned())
            }
            Verdict::Fails => self.explanation,
            _ => self.finding.note,
        };
        Finding {
            figure,
            note,
            ..self.finding
        }
    }
}

impl Finding {
    fn statement(&self) -> String {
        format!(
            "{}{}",
            if self.from_paper { "" } else { "Ours: " },
            self.claim
        )
    }

    fn number(&self) -> Cell {
        let is_count = self.measured.fract() == 0.0 && self.measured.abs() < 1e9;
        if is_count {
            self.measured.into()
        } else {
            rounded(self.measured).into()
        }
    }

    fn verdict(&self) -> Cell {
        Cell::toned(
            self.verdict,
            [Tone::Good, Tone::Bad, Tone::Weak][self.verdict as usize],
        )
    }
}

/// One figure's claims for its page, and the notes on them.
pub(super) fn details(findings: &[Finding]) -> (Table, Vec<String>) {
    let mut table = Table::new(
        &[
            "claim",
            "verdict",
            "measured",
            "holds if",
            "paper",
            "what is measured",
        ],
        6,
    )
    .prose();
    for (number, finding) in (1..).zip(findings) {
        table.rows.push(vec![
            format!("{number}. {}", finding.statement()).into(),
            finding.verdict(),
            finding.number(),
            (&finding.criterion).into(),
            finding.paper.as_deref().unwrap_or_default().into(),
            (&finding.quantity).into(),
        ]);
    }
    let noted = (1..)
        .zip(findings)
        .filter_map(|(number, finding)| Some((number, finding.note.as_ref()?)));
    let note = |sharers: Vec<(usize, &String)>| {
        let numbers: Vec<String> = sharers
            .iter()
            .map(|(number, _)| number.to_string())
            .collect();
        format!("On {}: {}", numbers.join(", "), sharers[0].1)
    };
    (
        table,
        grouped(noted, |(_, note)| *note)
            .into_iter()
            .map(note)
            .collect(),
    )
}

/// Every claim on one line, for the terminal.
pub(super) fn summary(findings: &[Finding]) -> Table {
    let mut table = Table::new(&["figure", "verdict", "measured", "claim"], 4);
    let row = |finding: &Finding| {
        vec![
            finding.figure.into(),
            finding.verdict(),
            finding.number(),
            finding.statement().into(),
        ]
    };
    table.rows.extend(findings.iter().map(row));
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_follows_from_the_number_and_a_missing_number_never_holds() {
        let verdict =
            |measured, criterion| Claim::new("", "", measured, criterion).finding("").verdict;
        for (criterion, good, bad) in [
            (Criterion::Above(1.0), 1.1, 1.0),
            (Criterion::AtMost(1.0), 1.0, 1.1),
            (Criterion::Between(1.0, 2.0), 2.0, 0.9),
        ] {
            assert_eq!(verdict(good, criterion), Verdict::Holds);
            assert_eq!(
                [bad, f64::NAN].map(|measured| verdict(measured, criterion)),
                [Verdict::Fails; 2]
            );
        }
        let small = Claim::new("", "", 2.0, Criterion::Above(1.0)).needs("more", false);
        assert_eq!(small.finding("").verdict, Verdict::Untestable);
    }
}
