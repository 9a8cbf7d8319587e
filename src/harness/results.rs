//! `results.json`: every run of a job, and the machine that it ran on.

use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::source::relative_path;
use crate::common::words::counted;
use crate::common::{Error, Result, atomic, ensure, invalid, nullable, text};
use crate::problems::identity::fingerprint;
use crate::problems::real::norm;
use crate::problems::{FrictionModel, Judge, Law, MEASURE_VERSION, Measure, Problem, ProblemFile};
use crate::solvers::{Outcome, Run, Settings};

/// Up to this asymmetry, N counts as symmetric.
pub(super) const SYMMETRIC: f64 = 1e-12;

const FORMAT: &str = "conebench-results";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Results {
    format: String,
    version: u32,
    pub provenance: Provenance,
    /// The way from this file to the folder that the problems' paths start from.
    pub working_folder: String,
    /// The inputs that could not be read, each as its error message.
    #[serde(default)]
    pub skipped: Vec<String>,
    pub runs: Vec<Record>,
}

impl Results {
    /// For a file in `folder`.
    pub fn new(provenance: Provenance, folder: &Path) -> Self {
        let working_folder = relative_path(Path::new("."), &Path::new(".").join(folder));
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            provenance,
            working_folder,
            skipped: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub fn add(&mut self, record: Record) {
        self.provenance
            .absorb(self.provenance.clone(), &record, false);
        self.runs.push(record);
    }

    /// The path itself, or a folder's `results.json`.
    pub fn file_of(path: &Path) -> PathBuf {
        if path.is_dir() {
            path.join("results.json")
        } else {
            path.to_owned()
        }
    }

    /// Reads a file, or a folder's `results.json`.
    pub fn read(path: &Path) -> Result<Self> {
        let path = &Self::file_of(path);
        let mut results: Self = text::versioned_json(&text::read(path)?, FORMAT, VERSION)
            .map_err(|error| error.in_file(path))?;
        for record in &mut results.runs {
            record
                .name_its_measure()
                .map_err(|error| error.in_file(path))?;
        }
        if results.runs.is_empty() {
            Err(Error::file(
                path,
                "holds no run; make it again with compare or run",
            ))
        } else {
            Ok(results)
        }
    }

    /// The results that were read from `from`, to be written to `to`.
    pub fn moved(self, from: &Path, to: &Path) -> Self {
        let [from, to] = [from, to].map(|path| Path::new(".").join(path.parent().unwrap_or(path)));
        let folder = from.join(&self.working_folder);
        Self {
            working_folder: relative_path(&folder.canonicalize().unwrap_or(folder), &to),
            ..self
        }
    }

    /// Joins files. If two have one solver on one problem, every label gets its file's name.
    pub fn merge(paths: &[PathBuf]) -> Result<Self> {
        let mut parts: Vec<Self> = paths
            .iter()
            .map(|path| Self::read(path))
            .collect::<Result<_>>()?;
        let mut owners = std::collections::HashMap::new();
        let mut runs = parts
            .iter()
            .enumerate()
            .flat_map(|(index, part)| part.runs.iter().map(move |record| (index, record)));
        if runs.any(|(index, record)| {
            *owners
                .entry((record.problem_hash.clone(), record.run.label.clone()))
                .or_insert(index)
                != index
        }) {
            for (part, path) in parts.iter_mut().zip(paths) {
                let name = path
                    .parent()
                    .filter(|_| path.ends_with("results.json"))
                    .and_then(Path::file_name)
                    .or(path.file_stem())
                    .unwrap_or_default();
                part.runs
                    .iter_mut()
                    .for_each(|record| record.run.label += &format!(" ({})", name.display()));
            }
        }
        let joined = parts.into_iter().reduce(|mut all, part| {
            part.runs.iter().for_each(|record| {
                all.provenance
                    .absorb(part.provenance.clone(), record, false)
            });
            all.runs.extend(part.runs);
            all.skipped.extend(part.skipped);
            all
        });
        joined.ok_or_else(|| invalid!("name a results file"))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let mut writer = self.writer()?;
        self.runs.iter().try_for_each(|record| writer.add(record))?;
        writer.finish(self, path)
    }

    pub fn writer(&self) -> Result<ResultsWriter> {
        Ok(ResultsWriter {
            runs: BufWriter::new(
                tempfile::tempfile()
                    .or_else(|_| tempfile::tempfile_in("."))
                    .map_err(unwritten)?,
            ),
            separator: "",
        })
    }
}

fn unwritten(error: impl std::fmt::Display) -> Error {
    invalid!("cannot write the results: {error}")
}

/// Writes results whose runs need not all be in memory. Each run is one line.
pub(crate) struct ResultsWriter {
    runs: BufWriter<std::fs::File>,
    separator: &'static str,
}

impl ResultsWriter {
    pub fn add(&mut self, record: &Record) -> Result<()> {
        write!(
            self.runs,
            "{}\n  ",
            std::mem::replace(&mut self.separator, ",")
        )
        .map_err(unwritten)?;
        serde_json::to_writer(&mut self.runs, record).map_err(unwritten)
    }

    /// Takes all but the runs from `results`.
    pub fn finish(self, results: &Results, path: &Path) -> Result<()> {
        let Results {
            format,
            version,
            provenance,
            working_folder,
            skipped,
            ..
        } = results;
        let head = serde_json::json!({ "format": format, "version": version, "provenance": provenance, "working_folder": working_folder, "skipped": skipped });
        let (head, mut runs) = (
            text::readable_json(&head)?,
            self.runs.into_inner().map_err(unwritten)?,
        );
        atomic::write_with(path, |draft| {
            let mut copy = || -> std::io::Result<()> {
                let mut file = std::fs::File::create(draft)?;
                write!(
                    file,
                    "{},\n \"runs\": [",
                    head.trim_end_matches(['\n', '}'])
                )?;
                runs.rewind()?;
                std::io::copy(&mut runs, &mut file)?;
                writeln!(file, "\n ]\n}}")
            };
            copy().map_err(unwritten)
        })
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
    /// The runs that went on at once. More than one disturbs timings.
    pub jobs: usize,
    /// The graphics adapter, if a run used one.
    pub device: Option<String>,
    /// False for a build with debug checks, whose times mean little.
    pub release_build: bool,
}

impl Provenance {
    pub fn here(threads: usize) -> Self {
        let description = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = description
            .lines()
            .find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        let processor = model
            .map(|(_, name)| name.trim().to_owned())
            .or_else(|| std::env::var("PROCESSOR_IDENTIFIER").ok());
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            processor: processor
                .unwrap_or_else(|| format!("an unnamed {} processor", std::env::consts::ARCH)),
            simd: crate::kernels::Instructions::best().name().to_owned(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            threads,
            jobs: 1,
            device: None,
            release_build: !cfg!(debug_assertions),
        }
    }

    /// Takes in where a run came from. Runs from several processors name them all.
    pub fn absorb(&mut self, other: Self, record: &Record, first: bool) {
        if first {
            *self = other;
        } else {
            if !self.processor.contains(&other.processor) {
                self.processor += &format!(" and {}", other.processor);
            }
            (self.jobs, self.release_build) = (
                self.jobs.max(other.jobs),
                self.release_build && other.release_build,
            );
        }
        self.device =
            self.device
                .take()
                .or(record.run.device.as_ref().map(|device| device.name.clone()));
    }

    pub fn sentence(&self) -> String {
        let Self {
            version,
            processor,
            simd,
            system,
            ..
        } = self;
        let device = self
            .device
            .as_ref()
            .map_or(String::new(), |device| format!(", device {device}"));
        let jobs = if self.jobs > 1 {
            format!(
                " {} runs went on at once, which disturbs their times.",
                self.jobs
            )
        } else {
            String::new()
        };
        let build = if self.release_build {
            ""
        } else {
            " This is a debug build: its times mean little."
        };
        format!(
            "conebench {version} on {processor} ({simd}, {system}), {}{device}.{jobs}{build}",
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
    /// Whether every solution has the same velocities: the relaxed law with a symmetric N.
    pub unique_velocities: bool,
    /// ‖r̃‖.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub load_norm: f64,
    /// ‖u‖.
    #[serde(deserialize_with = "nullable::or_nan")]
    pub velocity_norm: f64,
    /// The distance between two fingerprints estimates that between their velocities.
    pub fingerprint: Vec<Option<f64>>,
    /// Whether version 1 of the run's measure gives the same residuals on this problem.
    #[serde(default)]
    pub equals_version_1: bool,
    /// What a reader of the result should know about the problem.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problem_warnings: Vec<String>,
    #[serde(flatten)]
    pub run: Run,
}

impl Record {
    /// Gives a stored run's measure the name that its definition has now.
    fn name_its_measure(&mut self) -> Result<()> {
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

    /// Frees what an overview of many problems does not use.
    pub fn drop_details(&mut self) {
        (self.fingerprint, self.run.history, self.run.options) = Default::default();
    }
}

/// A problem with its name and hash.
pub(crate) struct Subject<'a> {
    pub name: String,
    pub hash: String,
    pub problem: &'a Problem,
    warnings: &'a [String],
    symmetric: bool,
    load_norm: f64,
}

impl<'a> Subject<'a> {
    pub fn new(name: String, file: &'a ProblemFile) -> Self {
        let problem = &file.problem;
        let load_norm = Judge::new(problem, FrictionModel::RELAXED, Measure::Scaled)
            .scaled_divisor()
            .unwrap_or(1.0);
        Self {
            name,
            hash: problem.hash(),
            problem,
            warnings: &file.warnings,
            symmetric: problem.asymmetry() <= SYMMETRIC,
            load_norm,
        }
    }

    pub fn record(&self, outcome: &Outcome, settings: &Settings, repeat: u32) -> Record {
        Record {
            problem: self.name.clone(),
            problem_hash: self.hash.clone(),
            rows: self.problem.rows(),
            repeat,
            max_iterations: settings.max_iterations,
            time_limit: settings.time_limit.filter(|seconds| seconds.is_finite()),
            unique_velocities: self.symmetric && outcome.run.model.law() == Law::Relaxed,
            load_norm: self.load_norm,
            velocity_norm: norm(&outcome.velocities),
            fingerprint: fingerprint(&outcome.velocities)
                .into_iter()
                .map(Some)
                .collect(),
            equals_version_1: outcome.run.measure.equals_version_1_on(self.problem),
            problem_warnings: self.warnings.to_vec(),
            run: outcome.run.clone(),
        }
    }
}
