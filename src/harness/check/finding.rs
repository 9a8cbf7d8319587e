//! The ways in which a run can differ from its baseline.

use serde::Serialize;

use crate::common::named_enum;

named_enum! {
    /// From the worst to the best.
    #[derive(PartialOrd, Ord)]
    pub(crate) enum Verdict {
        Regressed = "regressed",
        /// The runs cannot be compared, which fails the gate too.
        Undecided = "undecided",
        Improved = "improved",
        Added = "new",
        Unchanged = "unchanged",
    }
}

impl Verdict {
    pub fn fails(self) -> bool {
        matches!(self, Self::Regressed | Self::Undecided)
    }
}

named_enum! {
    pub(crate) enum Change {
        MissingRun = "missing run",
        OtherTask = "another model or tolerance",
        LostSolve = "lost solve",
        NewFailure = "new failure",
        LostRay = "lost ray",
        GivesUp = "gives up",
        NoAnswerInTime = "no answer in time",
        OutOfTime = "now out of time",
        LowerLimit = "lower iteration limit",
        MoreIterations = "more iterations",
        WorseResidual = "worse residual",
        MovedVelocities = "moved velocities",
        Slower = "slower",
        OtherMeasure = "another measure",
        CutShort = "cut by its time limit",
        NoCommonIteration = "no iteration in common",
        NoCount = "no count of iterations",
        NoHistory = "no history",
        NoFingerprint = "no fingerprint",
        OtherTiming = "timed differently",
        NewSolve = "new solve",
        MendedFailure = "mended failure",
        WithdrawnRay = "unchecked ray withdrawn",
        FewerIterations = "fewer iterations",
        BetterResidual = "better residual",
        Faster = "faster",
        NewRun = "new run",
    }
}

impl Change {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::MissingRun
            | Self::OtherTask
            | Self::LostSolve
            | Self::NewFailure
            | Self::LostRay
            | Self::GivesUp
            | Self::NoAnswerInTime
            | Self::OutOfTime
            | Self::LowerLimit
            | Self::MoreIterations
            | Self::WorseResidual
            | Self::MovedVelocities
            | Self::Slower => Verdict::Regressed,
            Self::OtherMeasure
            | Self::CutShort
            | Self::NoCommonIteration
            | Self::NoCount
            | Self::NoHistory
            | Self::NoFingerprint
            | Self::OtherTiming => Verdict::Undecided,
            Self::NewSolve
            | Self::MendedFailure
            | Self::WithdrawnRay
            | Self::FewerIterations
            | Self::BetterResidual
            | Self::Faster => Verdict::Improved,
            Self::NewRun => Verdict::Added,
        }
    }

    /// For a reader who has only the report of a failed job.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::MissingRun => {
                "The baseline has this solver on a problem with these numbers, and the new results do not."
            }
            Self::OtherTask => {
                "The run was made for another friction model or tolerance than the baseline's."
            }
            Self::LostSolve => {
                "The judge accepted the baseline's answer, and does not accept the new one."
            }
            Self::NewFailure => "The run now fails in a way in which the baseline did not.",
            Self::LostRay => {
                "The baseline ended on a ray that the judge confirmed, and the run no longer finds one."
            }
            Self::GivesUp => {
                "The baseline went on to its limit. The run now ends by itself, with no better residual."
            }
            Self::NoAnswerInTime => "The run reached its time limit before its first iteration.",
            Self::OutOfTime => {
                "The run now reaches its time limit before the point where the baseline ended."
            }
            Self::LowerLimit => "The run was allowed fewer iterations than the baseline took.",
            Self::MoreIterations => {
                "It takes more iterations to get as far, by more than --iteration-growth allows."
            }
            Self::WorseResidual => "Its residual is larger, by more than --residual-growth allows.",
            Self::MovedVelocities => {
                "All solutions of this problem have the same velocities, and these have moved by more than \
                 --velocity-change allows."
            }
            Self::Slower => {
                "Its median time grew by more than --time-growth allows, and the ranges do not overlap."
            }
            Self::OtherMeasure => {
                "The two runs were judged by different measures. Use the baseline's --measure."
            }
            Self::CutShort => {
                "Time cut the run far short of the baseline's iterations. `check BASELINE` reruns it without the clock."
            }
            Self::NoCommonIteration => {
                "The runs were not judged at one iteration near their ends. `check BASELINE` reruns it to the same one."
            }
            Self::NoCount => {
                "The runs cannot be compared at equal work. Have the program report its iterations."
            }
            Self::NoHistory => {
                "Only a history shows how soon the run got as far as the baseline. Make it with one."
            }
            Self::NoFingerprint => {
                "A run lacks the fingerprint of its velocities. Make its results again."
            }
            Self::OtherTiming => "The runs were timed on other threads, or by another clock.",
            Self::NewSolve => "The run is solved, and the baseline was not.",
            Self::MendedFailure => "The run no longer fails as the baseline did.",
            Self::WithdrawnRay => {
                "The baseline's ray was never checked, and the judge confirms none now."
            }
            Self::FewerIterations => "It takes fewer iterations to the tolerance.",
            Self::BetterResidual => "Its residual is smaller.",
            Self::Faster => "Its median time fell, and the ranges do not overlap.",
            Self::NewRun => "The baseline has no such run.",
        }
    }

    pub fn finding(self, old: impl ToString, new: impl ToString) -> Finding {
        Finding {
            verdict: self.verdict(),
            kind: self,
            old: old.to_string(),
            new: new.to_string(),
            explanation: self.explanation(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Finding {
    pub verdict: Verdict,
    pub kind: Change,
    pub old: String,
    pub new: String,
    pub explanation: &'static str,
}

/// The worst of the findings' verdicts.
pub(super) fn overall(findings: &[Finding]) -> Verdict {
    findings
        .iter()
        .map(|finding| finding.verdict)
        .min()
        .unwrap_or(Verdict::Unchanged)
}

/// How much worse a run may get.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Thresholds {
    /// A regression if new > old·(1 + this), and more than one iteration more.
    pub iterations: f64,
    /// A regression if new > old·(1 + this).
    pub residual: f64,
    /// A regression if ‖Δu‖ > this·‖r̃‖. By default it follows from the tolerance and the residuals.
    pub velocities: Option<f64>,
    /// A regression if the median grows by more than this share and the ranges do not overlap.
    pub time: Option<f64>,
}
