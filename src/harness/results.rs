//! `results.json`: every run of a job, and the machine that it ran on.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::words::counted;
use crate::problems::formats::atomic;
use crate::problems::formats::text::readable_json;
use crate::problems::identity::fingerprint;
use crate::problems::real::norm;
use crate::problems::{Problem, Result, nullable};
use crate::solvers::{Outcome, Run, Settings};

const FORMAT: &str = "conebench-results";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Results {
    format: String,
    version: u32,
    pub provenance: Provenance,
    /// The inputs that could not be read, each as its error message.
    #[serde(default)]
    pub skipped: Vec<String>,
    pub runs: Vec<Record>,
}

impl Results {
    pub fn new(provenance: Provenance) -> Self {
        Self { format: FORMAT.to_owned(), version: VERSION, provenance, skipped: Vec::new(), runs: Vec::new() }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        atomic::write(path, readable_json(self)?.as_bytes())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Provenance {
    /// Of conebench.
    pub version: String,
    pub processor: String,
    /// The instruction set of the tuned sweeps.
    pub simd: String,
    pub system: String,
    pub threads: usize,
    /// The graphics adapter, if a run used one.
    pub device: Option<String>,
    /// False for a build with debug checks, whose times mean little.
    pub release_build: bool,
}

impl Provenance {
    pub fn here(threads: usize) -> Self {
        let description = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = description.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        let processor =
            model.map(|(_, name)| name.trim().to_owned()).or_else(|| std::env::var("PROCESSOR_IDENTIFIER").ok());
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            processor: processor.unwrap_or_else(|| format!("an unnamed {} processor", std::env::consts::ARCH)),
            simd: crate::kernels::Instructions::best().name().to_owned(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            threads,
            device: None,
            release_build: !cfg!(debug_assertions),
        }
    }

    pub fn sentence(&self) -> String {
        let Self { version, processor, simd, system, .. } = self;
        let device = self.device.as_ref().map_or(String::new(), |device| format!(", device {device}"));
        let build = if self.release_build { "" } else { " This is a debug build: its times mean little." };
        format!(
            "conebench {version} on {processor} ({simd}, {system}), {}{device}.{build}",
            counted(self.threads, "thread")
        )
    }
}

/// A run, with what it takes to find its problem and to repeat it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    /// A dataset's name or a relative path.
    pub problem: String,
    pub problem_hash: String,
    pub rows: usize,
    /// Counted from 0.
    pub repeat: u32,
    pub max_iterations: u64,
    pub time_limit: Option<f64>,
    /// ‖u‖.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub velocity_norm: f64,
    /// The distance between two fingerprints estimates that between their velocities.
    pub fingerprint: Vec<Option<f64>>,
    #[serde(flatten)]
    pub run: Run,
}

/// A problem with its name and hash.
pub(crate) struct Subject<'a> {
    pub name: String,
    pub hash: String,
    pub problem: &'a Problem,
}

impl<'a> Subject<'a> {
    pub fn new(name: String, problem: &'a Problem) -> Self {
        Self { name, hash: problem.hash(), problem }
    }

    pub fn record(&self, outcome: &Outcome, settings: &Settings, repeat: u32) -> Record {
        Record {
            problem: self.name.clone(),
            problem_hash: self.hash.clone(),
            rows: self.problem.rows(),
            repeat,
            max_iterations: settings.max_iterations,
            time_limit: settings.time_limit.filter(|seconds| seconds.is_finite()),
            velocity_norm: norm(&outcome.velocities),
            fingerprint: fingerprint(&outcome.velocities).into_iter().map(Some).collect(),
            run: outcome.run.clone(),
        }
    }
}
