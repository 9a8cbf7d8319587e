//! Reading, joining and writing results files.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::provenance::Provenance;
use super::record::Record;
use crate::common::{Error, Result, atomic, invalid, text};
use crate::harness::paths::{folder_of, relative_path};
use crate::solvers::Cost;

/// The name of the results in a report's folder.
pub(crate) const FILE_NAME: &str = "results.json";

const FORMAT: &str = "conebench-results";
const VERSION: u32 = 1;

/// The runs of a comparison or a campaign, as `results.json` holds them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    format: String,
    version: u32,
    /// Where the runs were made.
    pub provenance: Provenance,
    /// The way from this file to the folder that the problems' paths start from.
    pub(crate) working_folder: String,
    /// The folder of that file.
    #[serde(skip)]
    file_folder: PathBuf,
    /// What its tables and plots compare by. A file does not hold it.
    #[serde(skip)]
    pub cost: Cost,
    /// The inputs that could not be read, each as its error message.
    #[serde(default)]
    pub skipped: Vec<String>,
    /// The runs, problem by problem.
    pub runs: Vec<Record>,
}

impl Results {
    /// Reads a results file, or a folder's `results.json`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = &Self::file_of(path.as_ref());
        let mut results = Self::parse(&text::read(path)?).map_err(|error| error.in_file(path))?;
        results.file_folder = folder_of(path).to_owned();
        if results.runs.is_empty() {
            return Err(Error::file(
                path,
                "holds no run; make it again with compare or run",
            ));
        }
        Ok(results)
    }

    pub(super) fn parse(json: &str) -> Result<Self> {
        let mut results: Self = text::versioned_json(json, FORMAT, VERSION)?;
        for record in &mut results.runs {
            record.migrate_measure()?;
        }
        Ok(results)
    }

    /// Results without a run yet, for a file in `folder`.
    pub(crate) fn new(provenance: Provenance, folder: &Path) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            provenance,
            working_folder: relative_path(Path::new("."), &Path::new(".").join(folder)),
            file_folder: folder.to_owned(),
            cost: Cost::Seconds,
            skipped: Vec::new(),
            runs: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, record: Record) {
        self.provenance.note_device_of(&record.run);
        self.runs.push(record);
    }

    /// The path itself, or a folder's `results.json`.
    pub(crate) fn file_of(path: &Path) -> PathBuf {
        if path.is_dir() {
            path.join(FILE_NAME)
        } else {
            path.to_owned()
        }
    }

    /// The way from `folder` to the folder that the problems' paths start from.
    fn working_folder_from(&self, folder: &Path) -> String {
        if folder == self.file_folder {
            return self.working_folder.clone();
        }
        let start = self.file_folder.join(&self.working_folder);
        let start = start.canonicalize().unwrap_or(start);
        relative_path(&start, folder)
    }

    /// Writes a results file, or a folder's `results.json`, which `check` and `plot` take. The file
    /// appears whole, or an earlier one stays as it is.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut writer = ResultsWriter::new(&Self::file_of(path.as_ref()))?;
        for record in &self.runs {
            writer.add(record)?;
        }
        writer.finish(self)
    }
}

/// Writes results whose runs need not all be in memory. Each run is one line.
pub(crate) struct ResultsWriter {
    path: PathBuf,
    /// The runs wait here, since the provenance comes before them and is known only after them.
    runs: BufWriter<File>,
    is_empty: bool,
}

impl ResultsWriter {
    /// For the file at `path`, whose folder must exist.
    pub fn new(path: &Path) -> Result<Self> {
        let file =
            tempfile::tempfile_in(folder_of(path)).map_err(|error| unwritten(path, error))?;
        Ok(Self {
            path: path.to_owned(),
            runs: BufWriter::new(file),
            is_empty: true,
        })
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        let separator = if self.is_empty { "" } else { "," };
        self.is_empty = false;
        write!(self.runs, "{separator}\n  ").map_err(|error| unwritten(&self.path, error))?;
        serde_json::to_writer(&mut self.runs, record).map_err(|error| unwritten(&self.path, error))
    }

    /// Writes the file, with all but the runs from `results`.
    pub fn finish(self, results: &Results) -> Result<()> {
        let head = text::readable_json(&serde_json::json!({
            "format": results.format,
            "version": results.version,
            "provenance": results.provenance,
            "working_folder": results.working_folder_from(folder_of(&self.path)),
            "skipped": results.skipped,
        }))?;
        let mut runs = self
            .runs
            .into_inner()
            .map_err(|error| unwritten(&self.path, error))?;
        atomic::write_with(&self.path, |draft| {
            join_head_and_runs(&head, &mut runs, draft)
                .map_err(|error| invalid!("cannot be written: {error}"))
        })
    }
}

/// Opens the JSON object `head` again, and adds the runs as its last key.
fn join_head_and_runs(head: &str, runs: &mut File, path: &Path) -> std::io::Result<()> {
    let mut file = File::create(path)?;
    let open_head = head.trim_end_matches(['\n', '}']);
    write!(file, "{open_head},\n \"runs\": [")?;
    runs.rewind()?;
    std::io::copy(runs, &mut file)?;
    writeln!(file, "\n ]\n}}")
}

fn unwritten(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::file(path, format!("cannot be written: {error}"))
}
