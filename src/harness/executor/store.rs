//! Finished work on disk, each piece in a file named by a hash of all that it depends on.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::Hasher;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use crate::common::{Result, atomic, invalid, text};
use crate::harness::bench::Bench;
use crate::harness::results::Provenance;
use crate::harness::source::Source;
use crate::solvers::{External, Spec};

/// The store's folder within a report's.
pub(crate) const FOLDER_NAME: &str = "runs";

const FORMAT: &str = "conebench-stored-run";
const VERSION: u32 = 1;
/// Files are hashed in pieces of this many bytes, so that a large one is never in memory.
const HASHED_PIECE: usize = 1 << 16;

/// These programs only run a solver that the command goes on to name. Their files differ between
/// the nodes of a cluster, and say nothing of the solver.
const INTERPRETERS: &[&str] = &[
    "python",
    "pypy",
    "uv",
    "conda",
    "julia",
    "octave",
    "octave-cli",
    "matlab",
    "Rscript",
    "java",
    "node",
    "perl",
    "lua",
    "sh",
    "bash",
    "env",
    "mpirun",
    "mpiexec",
    "srun",
    "apptainer",
    "singularity",
];

/// The folder `runs` of a report. Another build of the solvers finds none of this build's files.
pub(crate) struct Store {
    folder: PathBuf,
    /// It has read what identifies the build.
    build: XxHash64,
    /// The hash of each external solver, by its name.
    externals: BTreeMap<String, u64>,
}

impl Store {
    /// A bench's build is that of its program. Without one nothing tells whether its solvers have
    /// changed since another process stored their runs, so it finds only its own.
    pub fn new(bench: &Bench, report_folder: &Path) -> Self {
        let mut build = XxHash64::with_seed(0);
        match bench.program() {
            Some(program) => hash_file(&program.build, &mut build),
            None => build.write_u64(bench.identity()),
        }
        let mut externals = BTreeMap::new();
        for external in bench.externals() {
            externals.insert(external.name.clone(), hash_external(external));
        }
        Self {
            folder: report_folder.join(FOLDER_NAME),
            build,
            externals,
        }
    }

    /// The hashes of the external solvers as this machine finds them, each as `NAME=HASH`.
    pub fn external_hashes(&self) -> impl Iterator<Item = String> {
        let hashes = self.externals.iter();
        hashes.map(|(name, hash)| format!("{name}={hash}"))
    }

    /// Takes another machine's [`Self::external_hashes`], so that it finds what this one stores.
    pub fn adopt_external_hashes(&mut self, hashes: &[String]) -> Result<()> {
        for text in hashes {
            let Some((name, Ok(hash))) = text
                .split_once('=')
                .map(|(name, hash)| (name, hash.parse()))
            else {
                return Err(invalid!("`{text}` is not NAME=HASH"));
            };
            self.externals.insert(name.to_owned(), hash);
        }
        Ok(())
    }

    /// The file for what the solver `spec` makes of these inputs, such as a whole simulation.
    pub fn file_for(&self, spec: &str, inputs: &impl Serialize) -> Result<PathBuf> {
        let build_folder = self.folder.join(format!("{:016x}", self.build.finish()));
        Ok(build_folder.join(format!("{:016x}.json", self.key(spec, inputs)?)))
    }

    /// The folder for the runs on a problem. A changed file gets another one.
    pub(super) fn folder_of(&self, source: &Source) -> PathBuf {
        let mut hasher = XxHash64::with_seed(0);
        hasher.write(source.name().as_bytes());
        if let Some(path) = source.path() {
            hash_file(path, &mut hasher);
        }
        if let Some(hash) = source.hash_in_memory() {
            hasher.write(hash.as_bytes());
        }
        self.folder.join(format!("{:016x}", hasher.finish()))
    }

    /// A hash of the build, the solver and these inputs.
    pub(super) fn key(&self, spec: &str, inputs: &impl Serialize) -> Result<u64> {
        let mut hasher = self.build.clone();
        hasher.write(serde_json::json!([spec, inputs]).to_string().as_bytes());
        let method = spec.parse::<Spec>()?.name;
        if let Some(&hash) = self.externals.get(&method) {
            hasher.write_u64(hash);
        }
        Ok(hasher.finish())
    }
}

/// A file of the store.
#[derive(Serialize, Deserialize)]
pub(crate) struct Stored<T> {
    format: String,
    version: u32,
    pub provenance: Provenance,
    pub outcome: T,
}

/// `None` for a file that is missing, or that a power cut left incomplete.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Option<Stored<T>> {
    let json = text::read(path).ok()?;
    text::versioned_json(&json, FORMAT, VERSION).ok()
}

pub(crate) fn save(path: &Path, provenance: Provenance, outcome: &impl Serialize) -> Result<()> {
    let stored = Stored {
        format: FORMAT.to_owned(),
        version: VERSION,
        provenance,
        outcome,
    };
    let json =
        serde_json::to_vec(&stored).map_err(|error| invalid!("cannot store a run: {error}"))?;
    if let Some(folder) = path.parent() {
        atomic::create_folder(folder)?;
    }
    atomic::write(path, &json)
}

/// A file that cannot be read adds nothing. Its run then fails, and says why.
fn hash_file(path: &Path, hasher: &mut XxHash64) {
    let Ok(mut file) = File::open(path) else {
        return;
    };
    let mut piece = vec![0; HASHED_PIECE];
    while let Ok(length @ 1..) = file.read(&mut piece) {
        hasher.write(&piece[..length]);
    }
}

/// A hash of an external solver's command, its program, and the files that its words name. What
/// those files load in turn is left out.
fn hash_external(external: &External) -> u64 {
    let mut hasher = XxHash64::with_seed(0);
    hasher.write(external.words.join("\0").as_bytes());
    let working_folder = external.folder.clone().unwrap_or_default();
    let (program, arguments) = (&external.words[0], &external.words[1..]);
    let mut files: Vec<PathBuf> = arguments
        .iter()
        .filter(|word| !is_interpreter(word))
        .map(|word| working_folder.join(word))
        .collect();
    if is_interpreter(program) {
        // It may start the solver from the search path, as `env` and `srun` do.
        let words = arguments.iter().filter(|word| !is_interpreter(word));
        files.extend(words.filter_map(|word| on_search_path(word)));
    } else {
        files.push(working_folder.join(program));
        files.extend(on_search_path(program));
    }
    for file in files.iter().filter(|path| path.is_file()) {
        hash_file(file, &mut hasher);
    }
    hasher.finish()
}

fn on_search_path(program: &str) -> Option<PathBuf> {
    let search_path = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&search_path).map(|folder| folder.join(program));
    candidates.find(|path| path.is_file())
}

/// Whether a word of a command is one of [`INTERPRETERS`], in any folder and of any version.
fn is_interpreter(program: &str) -> bool {
    let name = Path::new(program).file_name().unwrap_or_default();
    let name = name.to_string_lossy();
    let is_in_version = |letter: char| letter.is_ascii_digit() || matches!(letter, '.' | '-');
    INTERPRETERS.contains(&name.trim_end_matches(is_in_version))
}
