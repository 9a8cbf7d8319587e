//! A claim, the number that tests it, and the verdict that follows.

use std::fmt;

use serde::Serialize;

use crate::common::named_enum;

named_enum! {
    /// What the runs say of a claim.
    #[non_exhaustive]
    pub enum ClaimVerdict {
        /// The measured number meets the criterion.
        Holds = "holds",
        /// It does not, or the runs gave no number.
        Fails = "does not hold",
        /// The runs were too small or too short to tell.
        Untestable = "not testable at this size",
    }
}

/// What the measured number must be. NaN, which a failed run gives, meets none.
#[derive(Clone, Copy, Debug)]
pub(super) enum Criterion {
    Above(f64),
    AtMost(f64),
    /// Both ends are included.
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

/// A claim as a figure states it. [`Claim::check`] gives the verdict.
pub(super) struct Claim {
    statement: String,
    quantity: String,
    measured: f64,
    criterion: Criterion,
    from_paper: bool,
    papers_number: Option<String>,
    timed: bool,
    /// What the runs lack for a verdict.
    unmet_need: Option<String>,
    /// The reason for a failure, shown only if there is one.
    explanation: Option<String>,
}

impl Claim {
    /// A claim of the paper's. `quantity` says what `measured` is.
    pub fn new(statement: &str, quantity: &str, measured: f64, criterion: Criterion) -> Self {
        Self {
            statement: statement.to_owned(),
            quantity: quantity.to_owned(),
            measured,
            criterion,
            from_paper: true,
            papers_number: None,
            timed: false,
            unmet_need: None,
            explanation: None,
        }
    }

    /// Gives the number that the paper has for the measured quantity.
    pub fn paper(mut self, number: &str) -> Self {
        self.papers_number = Some(number.to_owned());
        self
    }

    /// Marks the claim as this project's, and not the paper's.
    pub fn ours(mut self) -> Self {
        self.from_paper = false;
        self
    }

    /// Marks the measured number as one that depends on the clock.
    pub fn timed(mut self) -> Self {
        self.timed = true;
        self
    }

    /// Withholds the verdict unless the runs are large enough. `need` says what that takes.
    pub fn needs(mut self, need: &str, is_met: bool) -> Self {
        if !is_met {
            self.unmet_need = Some(need.to_owned());
        }
        self
    }

    /// Gives the note that is shown if the claim does not hold.
    pub fn if_it_fails(mut self, explanation: &str) -> Self {
        self.explanation = Some(explanation.to_owned());
        self
    }

    /// The claim with its verdict, as one of the claims of `figure`.
    pub fn check(self, figure: &'static str) -> CheckedClaim {
        let verdict = self.verdict();
        let note = match verdict {
            ClaimVerdict::Holds => None,
            ClaimVerdict::Untestable => self.unmet_need.map(|need| format!("It needs {need}.")),
            ClaimVerdict::Fails if self.measured.is_nan() => {
                Some("The runs gave no number.".to_owned())
            }
            ClaimVerdict::Fails => self.explanation,
        };
        CheckedClaim {
            figure,
            claim: self.statement,
            from_paper: self.from_paper,
            paper: self.papers_number,
            quantity: self.quantity,
            measured: self.measured,
            criterion: self.criterion.to_string(),
            verdict,
            timed: self.timed,
            note,
        }
    }

    fn verdict(&self) -> ClaimVerdict {
        if self.unmet_need.is_some() {
            ClaimVerdict::Untestable
        } else if self.criterion.admits(self.measured) {
            ClaimVerdict::Holds
        } else {
            ClaimVerdict::Fails
        }
    }
}

/// A claim with its verdict: an entry of `claims` in `results.json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckedClaim {
    /// The name of the figure that tests it.
    pub figure: &'static str,
    /// The claim, in this project's words.
    pub claim: String,
    /// Whether the paper makes the claim, or else this project.
    pub from_paper: bool,
    /// The paper's number, if it gives one.
    pub paper: Option<String>,
    /// What `measured` is.
    pub quantity: String,
    /// The number that tests the claim; NaN if a run failed.
    pub measured: f64,
    /// What `measured` must be for the claim to hold.
    pub criterion: String,
    /// Whether it holds.
    pub verdict: ClaimVerdict,
    /// Whether `measured` depends on the clock, and so differs from run to run.
    pub timed: bool,
    /// Why the claim fails, or what a verdict needs.
    pub note: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(measured: f64, criterion: Criterion) -> Claim {
        Claim::new("", "", measured, criterion)
    }

    #[test]
    fn a_verdict_follows_from_the_number_and_a_missing_number_never_holds() {
        for (criterion, good, bad) in [
            (Criterion::Above(1.0), 1.1, 1.0),
            (Criterion::AtMost(1.0), 1.0, 1.1),
            (Criterion::Between(1.0, 2.0), 2.0, 0.9),
        ] {
            assert_eq!(claim(good, criterion).verdict(), ClaimVerdict::Holds);
            assert_eq!(claim(bad, criterion).verdict(), ClaimVerdict::Fails);
            assert_eq!(claim(f64::NAN, criterion).verdict(), ClaimVerdict::Fails);
        }
    }

    #[test]
    fn an_unmet_need_withholds_the_verdict_and_is_named() {
        let checked = claim(2.0, Criterion::Above(1.0))
            .needs("more", false)
            .check("");
        assert_eq!(checked.verdict, ClaimVerdict::Untestable);
        assert_eq!(checked.note.as_deref(), Some("It needs more."));
    }

    #[test]
    fn only_a_measured_failure_is_explained() {
        let note = |measured| {
            let explained = claim(measured, Criterion::Above(1.0)).if_it_fails("Why.");
            explained.check("").note
        };
        assert_eq!(note(2.0), None);
        assert_eq!(note(0.0).as_deref(), Some("Why."));
        assert_eq!(note(f64::NAN).as_deref(), Some("The runs gave no number."));
    }
}
