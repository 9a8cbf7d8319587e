//! The ways in which a run can differ from its baseline.

use serde::Serialize;

use crate::common::{Result, ensure, named_enum};

named_enum! {
    /// What the gate makes of a run, from the worst to the best.
    #[derive(PartialOrd, Ord)]
    #[non_exhaustive]
    pub enum Verdict {
        /// The run is worse than its baseline.
        Regressed = "regressed",
        /// The runs cannot be compared, which fails the gate too.
        Undecided = "undecided",
        /// The run is better than its baseline.
        Improved = "improved",
        /// The baseline has no such run.
        Added = "new",
        /// The run is as its baseline, within the thresholds.
        Unchanged = "unchanged",
    }
}

impl Verdict {
    /// Whether a run with this verdict fails the gate.
    pub fn fails(self) -> bool {
        matches!(self, Self::Regressed | Self::Undecided)
    }
}

/// Defines [`Change`] from one table of each kind's name, verdict and explanation.
macro_rules! changes {
    ($($variant:ident = $name:literal, $verdict:ident, $explanation:literal;)+) => {
        named_enum! {
            /// A kind of difference between a run and its baseline.
            #[non_exhaustive]
            pub enum Change {
                $(#[doc = $explanation] $variant = $name,)+
            }
        }

        impl Change {
            fn verdict(self) -> Verdict {
                match self { $(Self::$variant => Verdict::$verdict,)+ }
            }

            fn explanation(self) -> &'static str {
                match self { $(Self::$variant => $explanation,)+ }
            }
        }
    };
}

changes! {
    MissingRun = "missing run", Regressed,
        "The baseline has this solver on a problem with these numbers, and the new results do \
         not.";
    OtherTask = "another model or tolerance", Regressed,
        "The run was made for another friction model or tolerance than the baseline's.";
    LostSolve = "lost solve", Regressed,
        "The judge accepted the baseline's answer, and does not accept the new one.";
    NewFailure = "new failure", Regressed,
        "The run now fails in a way in which the baseline did not.";
    LostRay = "lost ray", Regressed,
        "The baseline ended on a ray that the judge confirmed, and the run no longer finds one.";
    GivesUp = "gives up", Regressed,
        "The baseline went on to its limit. The run now ends by itself, with no better \
         residual.";
    NoAnswerInTime = "no answer in time", Regressed,
        "The run reached its time limit before its first iteration.";
    OutOfTime = "now out of time", Regressed,
        "The run now reaches its time limit before the point where the baseline ended.";
    LowerLimit = "lower iteration limit", Regressed,
        "The run was allowed fewer iterations than the baseline took.";
    MoreIterations = "more iterations", Regressed,
        "It takes more iterations to get as far, by more than --iteration-growth allows.";
    WorseResidual = "worse residual", Regressed,
        "Its residual is larger, by more than --residual-growth allows.";
    MovedVelocities = "moved velocities", Regressed,
        "All solutions of this problem have the same velocities, and these have moved by more \
         than --velocity-change allows.";
    Slower = "slower", Regressed,
        "Its median time grew by more than --time-growth allows, and the ranges do not overlap.";
    OtherMeasure = "another measure", Undecided,
        "The two runs were judged by different measures. Use the baseline's --measure.";
    CutShort = "cut by its time limit", Undecided,
        "Time cut the run far short of the baseline's iterations. `check BASELINE` reruns it \
         without the clock.";
    NoCommonIteration = "no iteration in common", Undecided,
        "The runs were not judged at one iteration near their ends. `check BASELINE` reruns it \
         to the same one.";
    NoCount = "no count of iterations", Undecided,
        "The runs cannot be compared at equal work. Have the program report its iterations.";
    NoHistory = "no history", Undecided,
        "Only a history shows how soon the run got as far as the baseline. Make it with one.";
    NoFingerprint = "no fingerprint", Undecided,
        "A run lacks the fingerprint of its velocities. Make its results again.";
    OtherTiming = "timed differently", Undecided,
        "The runs were timed on other threads, or by another clock.";
    NewSolve = "new solve", Improved,
        "The run is solved, and the baseline was not.";
    MendedFailure = "mended failure", Improved,
        "The run no longer fails as the baseline did.";
    WithdrawnRay = "unchecked ray withdrawn", Improved,
        "The baseline's ray was never checked, and the judge confirms none now.";
    FewerIterations = "fewer iterations", Improved,
        "It takes fewer iterations to the tolerance.";
    BetterResidual = "better residual", Improved,
        "Its residual is smaller.";
    Faster = "faster", Improved,
        "Its median time fell, and the ranges do not overlap.";
    NewRun = "new run", Added,
        "The baseline has no such run.";
    MovedBody = "moved body", Regressed,
        "A body lies further from its place in the baseline than --tol allows.";
    OtherBodies = "other bodies", Regressed,
        "The two simulations do not have the same free bodies in the same order.";
    OtherLength = "another length", Regressed,
        "The two simulations end at different times.";
    NoTrajectory = "no trajectory", Undecided,
        "The final states differ, and a file lacks the trajectory that would tell by how much. \
         Make it with simulate --out.";
}

impl Change {
    /// This change, from what the baseline had to what the new run has.
    pub(super) fn finding(self, old: impl ToString, new: impl ToString) -> Finding {
        Finding {
            verdict: self.verdict(),
            kind: self,
            old: old.to_string(),
            new: new.to_string(),
            explanation: self.explanation(),
        }
    }
}

/// One difference between a run and its baseline.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What the gate makes of it.
    pub verdict: Verdict,
    /// What differs.
    pub kind: Change,
    /// The baseline's value, in words.
    pub old: String,
    /// The new run's value, in words.
    pub new: String,
    /// What the kind means, for a reader who has only the report of a failed job.
    pub explanation: &'static str,
}

/// The worst of the findings' verdicts.
pub(super) fn overall(findings: &[Finding]) -> Verdict {
    let verdicts = findings.iter().map(|finding| finding.verdict);
    verdicts.min().unwrap_or(Verdict::Unchanged)
}

/// How much worse a run may get. Each is a share: 0.1 is ten per cent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Thresholds {
    /// A regression if new > old·(1 + this), and more than one iteration more.
    pub iterations: f64,
    /// For an unsolved run at equal iterations, a regression if new > old·(1 + this).
    pub residual: f64,
    /// A regression if ‖Δu‖ > this·‖r̃‖. By default it follows from the tolerance and the
    /// residuals.
    pub velocities: Option<f64>,
    /// A regression if the median time grows by more than this and the ranges do not overlap.
    /// With `None`, times are not compared.
    pub time: Option<f64>,
}

impl Default for Thresholds {
    /// Ten per cent more iterations or residual, and no gate on times.
    fn default() -> Self {
        Self {
            iterations: 0.1,
            residual: 0.1,
            velocities: None,
            time: None,
        }
    }
}

impl Thresholds {
    pub(crate) fn check(&self) -> Result<()> {
        let shares = [
            Some(self.iterations),
            Some(self.residual),
            self.velocities,
            self.time,
        ];
        ensure!(
            shares.into_iter().flatten().all(|share| share >= 0.0),
            "a threshold must be at least 0"
        );
        Ok(())
    }
}
