//! The result of one solver on one problem.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cost::Spending;
use crate::common::{named_enum, nullable};
use crate::problems::{Assessment, FrictionModel, Measure, Work};

named_enum! {
    /// How a run ended.
    #[non_exhaustive]
    pub enum Status {
        /// The judge found a residual within the tolerance.
        Solved = "solved",
        /// It used up its iterations.
        IterationLimit = "iteration-limit",
        /// It used up its time.
        TimeLimit = "time-limit",
        /// It stopped making progress.
        Stalled = "stalled",
        /// The residual grew without bound.
        Diverged = "diverged",
        /// The solver finished, and the judge disagrees.
        Inaccurate = "inaccurate",
        /// The solver found an unbounded ray, and the judge confirms it.
        Ray = "ray",
        /// The solver does not suit this problem.
        Unsupported = "unsupported",
        /// The problem is above the solver's size limit.
        TooLarge = "too-large",
        /// The solver panicked or failed.
        Crashed = "crashed",
    }
}

impl Status {
    /// Whether the solver declined the problem, so that the run's numbers describe only its guess.
    pub(crate) fn declined(self) -> bool {
        matches!(self, Self::Unsupported | Self::TooLarge)
    }

    /// Whether the method broke down, so that the run's impulses approximate no solution.
    pub(crate) fn broke_down(self) -> bool {
        matches!(self, Self::Diverged | Self::Crashed | Self::Ray)
    }
}

/// The record of a run, as `solve --json` prints it. Numbers that are not finite are `null` there.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The method's name.
    pub solver: String,
    /// The spec as it was given, with its keys sorted.
    pub spec: String,
    /// The name in tables and legends.
    pub label: String,
    /// Every option of the method, defaults included.
    pub options: BTreeMap<String, serde_json::Value>,
    /// The model that was solved and judged.
    #[serde(flatten)]
    pub model: FrictionModel,
    /// How it ended.
    pub status: Status,
    /// Why it is not solved; `None` if it is. A traceback may follow its first line.
    pub reason: Option<String>,
    /// Whether the machine ended it, and not the method: a process killed from outside, a full
    /// disk, a missing program, or a graphics adapter that is missing or lost. A campaign does such
    /// a run again when it is resumed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub machine_fault: bool,
    /// The iterations up to the reported impulses.
    pub iterations: u64,
    /// What one iteration is.
    pub iteration_unit: String,
    /// What the judge found in the reported impulses.
    #[serde(flatten)]
    pub assessment: Assessment,
    /// ‖Δγ‖ of the last iteration; NaN if it is not known.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub increment: f64,
    /// The measure of the residual.
    pub measure: Measure,
    /// The version of that measure's definition. In version 1, `scaled` means `natural`,
    /// `siconos` means `siconos-local`, and `fclib` means `fclib-pooled`.
    #[serde(default = "first_version")]
    pub measure_version: u32,
    /// Where [`Measure::Natural`] would have called the run solved, if the cross-check did not
    /// agree there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub natural_pass: Option<HistoryPoint>,
    /// The tolerance that was asked for.
    pub tolerance: f64,
    /// The problem's number of contacts.
    pub contacts: usize,
    /// The threads on offer to the solver.
    pub threads: usize,
    /// The solver's set-up and iterations, by the wall clock. Judging is outside it.
    pub seconds: f64,
    /// The part of `seconds` before the first iteration.
    pub setup_seconds: f64,
    /// The time spent on fetching and judging iterates.
    pub judge_seconds: f64,
    /// As [`Outcome::work`]; `None` if the solver iterated and counted nothing, as an external
    /// program may.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<Work>,
    /// Whether the solver may have done more products or factorisations than it counted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub work_is_partial: bool,
    /// The solver's remarks.
    pub notes: Vec<String>,
    /// The graphics adapter, if one was used.
    #[serde(default)]
    pub device: Option<Device>,
    /// The external program, if the solver is one.
    #[serde(default)]
    pub process: Option<Process>,
    /// The batch that it was solved in. Its times are then an equal share of that batch's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<BatchTime>,
    /// Empty unless a history was asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<HistoryPoint>,
}

/// A run that states no version of its measure has the first.
fn first_version() -> u32 {
    1
}

/// Separates the clauses of a reason.
const CLAUSE_SEPARATOR: char = ';';

/// The reason why a run ended, followed by what keeps the judge from accepting its answer.
pub(super) fn with_obstacle(reason: &str, obstacle: &str) -> String {
    format!("{reason}{CLAUSE_SEPARATOR} {obstacle}")
}

impl Run {
    /// Whether the reason of a run that met a limit goes on to say what keeps the judge from
    /// accepting its answer. Stored runs hold only the text, so this reads what [`with_obstacle`]
    /// wrote.
    pub(crate) fn names_obstacle(&self) -> bool {
        let reason = self.reason.as_deref().unwrap_or_default();
        reason.contains(CLAUSE_SEPARATOR)
    }

    pub(crate) fn spending(&self) -> Spending {
        Spending {
            iterations: self.iterations,
            seconds: self.seconds,
            work: self.work,
        }
    }

    /// The reason's first line, without a traceback; empty if the run is solved.
    pub(crate) fn short_reason(&self) -> &str {
        let reason = self.reason.as_deref().unwrap_or_default();
        reason.lines().next().unwrap_or_default()
    }

    /// The label, with its warning.
    pub(crate) fn shown_label(&self) -> String {
        format!("{}{}", self.label, self.label_warning())
    }

    /// Empty unless the run's times come from a software adapter, from the solver itself or from a
    /// batch.
    pub(crate) fn label_warning(&self) -> &'static str {
        let is_software = self.device.as_ref().is_some_and(|device| device.software);
        let is_self_timed = self
            .process
            .as_ref()
            .is_some_and(|process| process.self_reported);
        match (is_software, is_self_timed, self.batch.is_some()) {
            (true, _, false) => " [software adapter]",
            (true, _, true) => " [software adapter, batch]",
            (false, true, false) => " [self-timed]",
            (false, true, true) => " [self-timed, batch]",
            (false, false, true) => " [batch]",
            (false, false, false) => "",
        }
    }

    /// Gives the run its share of a batch's time.
    pub(crate) fn take_share_of(&mut self, batch: BatchTime) {
        // A problem that was declined took no part.
        let share = if self.status.declined() {
            0.0
        } else {
            1.0 / batch.problems as f64
        };
        self.seconds = share * batch.seconds;
        self.setup_seconds = share * batch.setup_seconds;
        self.batch = Some(batch);
    }
}

/// The time of problems that were solved together.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BatchTime {
    /// Those that the solver did not decline.
    pub problems: usize,
    /// The solver's set-up and iterations for all of them. Judging is outside it.
    pub seconds: f64,
    /// The part of `seconds` that was set-up.
    pub setup_seconds: f64,
}

/// The process of an external solver.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Process {
    /// From its start to its end, by this program's clock.
    pub seconds: f64,
    /// Whether the run's `seconds` are the program's own claim.
    pub self_reported: bool,
    /// Whether the program gave no count of iterations, so that the run's 1 is a stand-in.
    #[serde(default)]
    pub uncounted: bool,
    /// The last 4,000 bytes of its standard error.
    pub stderr: String,
}

/// The graphics adapter of a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Device {
    /// The adapter and its interface.
    pub name: String,
    /// It runs on the processor, so the run's times say nothing about a card.
    pub software: bool,
    /// `f64` or `f32`.
    pub precision: String,
    /// The part of the run's `setup_seconds` spent on moving the problem to the adapter.
    pub upload_seconds: f64,
    /// The bytes that a sweep must read and write if each body is moved once.
    pub sweep_bytes: usize,
    /// `workgroups` or `grid`; empty in results of the first release, whose counts below are 0.
    #[serde(default)]
    pub path: String,
    /// The launches of shaders. Like the three counts below, it is the whole batch's in a batch.
    #[serde(default)]
    pub dispatches: u64,
    /// The bytes sent to the adapter.
    #[serde(default)]
    pub uploaded_bytes: u64,
    /// The times that the host waited for numbers from the adapter, those for the judge included.
    #[serde(default)]
    pub read_backs: u64,
    /// The bytes that it got by them.
    #[serde(default)]
    pub read_bytes: u64,
}

/// One judged iterate of a run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HistoryPoint {
    /// The iterations done; 0 for the guess.
    pub iteration: u64,
    /// Solver time so far.
    pub seconds: f64,
    /// What the judge found.
    #[serde(flatten)]
    pub assessment: Assessment,
    /// ‖Δγ‖ of this iteration; NaN if it is not known.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub increment: f64,
    /// The solver's work so far; `None` if it is not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<Work>,
}

impl HistoryPoint {
    pub(crate) fn spending(&self) -> Spending {
        Spending {
            iterations: self.iteration,
            seconds: self.seconds,
            work: self.work,
        }
    }
}

/// A run with its answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The record.
    pub run: Run,
    /// γ in the problem's row order: the last finite iterate, also of a failed run.
    pub impulses: Vec<f64>,
    /// u = Nγ + r, as the judge computed it.
    pub velocities: Vec<f64>,
    /// The products with N and the factorisations of the solver's set-up and iterations. The
    /// driver's judging is outside it, and a history does not change it.
    ///
    /// It holds what the solver did through its [`Task`](crate::Task)'s problem or counted there.
    /// Of an external program it is what that reports, and of Clarabel only the factorisations.
    pub work: Work,
}
