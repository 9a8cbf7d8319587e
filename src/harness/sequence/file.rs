//! `sequence.json`: a motion's steps in order, with a lasting key for each block.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::common::text::excerpt;
use crate::common::{Result, atomic, ensure, invalid, text};
use crate::harness::paths::{folder_of, relative_path};
use crate::problems::Problem;

/// Its name in a sequence's folder.
pub(crate) const FILE_NAME: &str = "sequence.json";

const FORMAT: &str = "conebench-sequence";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sequence {
    format: String,
    version: u32,
    /// Where it comes from.
    pub description: String,
    /// What a reader of results on it should know.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded_with: Option<RecordingLimits>,
    pub steps: Vec<SequenceStep>,

    /// What results call it: the path of its folder.
    #[serde(skip)]
    name: String,
    /// The path of each step's problem.
    #[serde(skip)]
    files: Vec<PathBuf>,
}

/// How the simulation solved its steps.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RecordingLimits {
    /// The solver's spec.
    pub solver: String,
    pub tolerance: f64,
    pub max_iterations: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SequenceStep {
    /// Its number in the motion.
    pub step: u64,
    /// Its problem's file, from the sequence's folder.
    pub problem: String,
    /// What the simulation itself needed for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub iterations: Option<u64>,
    /// One for each block.
    #[serde(deserialize_with = "keys")]
    pub keys: Vec<String>,
}

/// Texts or numbers.
fn keys<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<String>, D::Error> {
    let mut keys = Vec::new();
    for key in Vec::<Value>::deserialize(source)? {
        match key {
            Value::String(text) => keys.push(text),
            Value::Number(number) => keys.push(number.to_string()),
            _ => return Err(D::Error::custom("a key must be a text or a number")),
        }
    }
    Ok(keys)
}

impl Sequence {
    /// With no step yet.
    pub fn new(description: String) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            description,
            ..Self::default()
        }
    }

    /// The file of the sequence that this path stands for, if it is one or a folder with one.
    pub fn file_at(path: &Path) -> Option<PathBuf> {
        let file = if path.ends_with(FILE_NAME) {
            path.to_owned()
        } else {
            path.join(FILE_NAME)
        };
        file.is_file().then_some(file)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut sequence = Self::parse(&text::read(path)?).map_err(|error| error.in_file(path))?;
        let folder = folder_of(path);

        sequence.name = relative_path(folder, Path::new("."));
        for step in &sequence.steps {
            sequence.files.push(folder.join(&step.problem));
        }
        Ok(sequence)
    }

    fn parse(json: &str) -> Result<Self> {
        let sequence: Self = text::versioned_json(json, FORMAT, VERSION)?;
        ensure!(!sequence.steps.is_empty(), "\"steps\" lists no step");
        for [earlier, later] in sequence.steps.array_windows() {
            ensure!(
                earlier.step < later.step,
                "step {} follows step {}; their numbers must rise",
                later.step,
                earlier.step
            );
        }
        let mut files = HashSet::new();
        for step in &sequence.steps {
            ensure!(
                files.insert(&step.problem),
                "two steps have the problem `{}`; give each a file of its own",
                excerpt(&step.problem)
            );
            step.check_keys_differ()?;
        }
        Ok(sequence)
    }

    /// Each step takes one line.
    pub fn write(mut self, path: &Path) -> Result<()> {
        let mut lines = Vec::new();
        for step in std::mem::take(&mut self.steps) {
            lines.push(serde_json::json!(step).to_string());
        }
        let head = text::readable_json(&self)?;
        let open_head = head.trim_end_matches(['\n', '}', ']']);
        let json = format!("{open_head}\n  {}\n ]\n}}\n", lines.join(",\n  "));
        atomic::write(path, json.as_bytes())
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The problem's file of the step with this index.
    pub fn file_of(&self, index: usize) -> &Path {
        &self.files[index]
    }
}

impl SequenceStep {
    fn check_keys_differ(&self) -> Result<()> {
        let mut seen = HashSet::new();
        match self.keys.iter().find(|&key| !seen.insert(key)) {
            Some(key) => Err(invalid!(
                "step {} has the key `{}` twice; each block needs its own",
                self.step,
                excerpt(key)
            )),
            None => Ok(()),
        }
    }

    pub fn check_fits(&self, problem: &Problem) -> Result<()> {
        ensure!(
            self.keys.len() == problem.blocks().len(),
            "{FILE_NAME} gives step {} {} keys, but its problem has {} blocks",
            self.step,
            self.keys.len(),
            problem.blocks().len()
        );
        Ok(())
    }
}
