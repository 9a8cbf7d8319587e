//! One run as results store it.

use serde::{Deserialize, Serialize};

use super::kinds::ProblemKind;
use crate::common::{Result, ensure, nullable};
use crate::harness::changes::Parameters;
use crate::harness::sequence::Warm;
use crate::problems::identity::fingerprint;
use crate::problems::slices::norm;
use crate::problems::{FrictionModel, Judge, Law, MEASURE_VERSION, Measure, Problem, ProblemFile};
use crate::solvers::{Budget, Outcome, Run, Settings, Status};

/// Up to this ‖N − Nᵀ‖/‖N‖, the asymmetry is rounding and N counts as symmetric.
pub(crate) const ROUNDING_ASYMMETRY: f64 = 1e-12;

/// A run, with what it takes to find its problem and to repeat it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// A dataset's name, a relative path, or the name of a problem in memory.
    pub problem: String,
    /// A hash of the problem's parsed numbers.
    pub problem_hash: String,
    /// The problem's rows.
    pub rows: usize,
    /// Which repeat this is, counted from 0.
    pub repeat: u32,
    /// The run's iteration limit.
    pub max_iterations: u64,
    /// The run's time limit, in seconds.
    pub time_limit: Option<f64>,
    /// Whether every solution has the same velocities: the relaxed law with a symmetric N.
    pub unique_velocities: bool,
    /// ‖r̃‖, the divisor of the scaled residual.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub load_norm: f64,
    /// ‖u‖ at the answer.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub velocity_norm: f64,
    /// The distance between two fingerprints estimates that between their velocities.
    pub(crate) fingerprint: Vec<Option<f64>>,
    /// Whether version 1 of the run's measure gives the same residuals on this problem.
    #[serde(default)]
    pub(crate) equals_version_1: bool,
    /// What a reader of the result should know about the problem.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problem_warnings: Vec<String>,
    /// What the problem has and is. Results of the first release do not say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<ProblemKind>,
    /// The problem's and the solver's values in a study.
    #[serde(default)]
    pub parameters: Parameters,
    /// The sequence that the problem is a step of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sequence: Option<String>,
    /// That step's number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<u64>,
    /// How the solver was started on that sequence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<Warm>,
    /// The run's budget.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget>,
    /// The machine that timed it, if the results hold runs of several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    /// How the run went.
    #[serde(flatten)]
    pub run: Run,
}

impl Record {
    /// Gives a stored run's measure the name that its definition has in this program.
    pub(super) fn migrate_measure(&mut self) -> Result<()> {
        let version = self.run.measure_version;
        ensure!(
            version <= MEASURE_VERSION,
            "version {version} of the measures is newer than this program's; upgrade conebench"
        );
        if version == 1 {
            self.run.measure = self.run.measure.as_of_version_1();
        }
        Ok(())
    }

    /// Whether the solver refused the problem or crashed.
    pub(crate) fn gave_no_answer(&self) -> bool {
        self.run.status.declined() || self.run.status == Status::Crashed
    }

    /// Frees what an overview of many problems does not use.
    pub(crate) fn drop_details(&mut self) {
        self.fingerprint = Vec::new();
        self.run.history = Vec::new();
        self.run.options = Default::default();
    }
}

/// A problem with all that its records say of it, computed once for all its runs.
pub(crate) struct PreparedProblem {
    pub name: String,
    pub problem: Problem,
    /// The law that its file states.
    pub law: Option<Law>,
    /// The first guess that its file holds.
    pub guess: Option<Vec<f64>>,
    hash: String,
    kinds: Vec<ProblemKind>,
    warnings: Vec<String>,
    is_symmetric: bool,
    load_norm: f64,
}

impl PreparedProblem {
    pub fn new(name: String, file: &ProblemFile) -> Self {
        let problem = &file.problem;
        let judge = Judge::new(problem, FrictionModel::RELAXED, Measure::Scaled);
        Self {
            name,
            problem: problem.clone(),
            law: file.law,
            guess: file.guesses.first().cloned(),
            hash: problem.hash(),
            kinds: ProblemKind::all_of(problem),
            warnings: file.warnings.clone(),
            is_symmetric: problem.asymmetry() <= ROUNDING_ASYMMETRY,
            load_norm: judge.scaled_divisor().unwrap_or(1.0),
        }
    }

    /// The record of a run on this problem.
    pub fn record(&self, outcome: &Outcome, settings: &Settings, repeat: u32) -> Record {
        let run = &outcome.run;
        Record {
            problem: self.name.clone(),
            problem_hash: self.hash.clone(),
            rows: self.problem.rows(),
            repeat,
            max_iterations: settings.max_iterations,
            time_limit: settings.time_limit.filter(|seconds| seconds.is_finite()),
            unique_velocities: self.is_symmetric && run.model.law() == Law::Relaxed,
            load_norm: self.load_norm,
            velocity_norm: norm(&outcome.velocities),
            fingerprint: fingerprint(&outcome.velocities)
                .into_iter()
                .map(Some)
                .collect(),
            equals_version_1: run.measure.equals_version_1_on(&self.problem),
            problem_warnings: self.warnings.clone(),
            kinds: self.kinds.clone(),
            parameters: Parameters::new(),
            sequence: None,
            step: None,
            start: None,
            budget: settings.budget.clone(),
            machine: None,
            run: run.clone(),
        }
    }
}
