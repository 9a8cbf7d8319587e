//! Finished runs on disk, each in a file named by a hash of all that it depends on.

use std::hash::Hasher;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use super::results::Provenance;
use crate::common::{Result, atomic, invalid, text};
use crate::solvers::External;

const FORMAT: &str = "conebench-stored-run";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Stored<T> {
    format: String,
    version: u32,
    pub provenance: Provenance,
    pub outcome: T,
}

/// `None` for a file that is missing, or that a power cut left incomplete.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Option<Stored<T>> {
    text::versioned_json(&text::read(path).ok()?, FORMAT, VERSION).ok()
}

pub(crate) fn save(path: &Path, provenance: Provenance, outcome: &impl Serialize) -> Result<()> {
    let stored = Stored {
        format: FORMAT.to_owned(),
        version: VERSION,
        provenance,
        outcome,
    };
    path.parent().map(atomic::create_folder).transpose()?;
    atomic::write(
        path,
        &serde_json::to_vec(&stored).map_err(|error| invalid!("cannot store a run: {error}"))?,
    )
}

pub(crate) fn hash_file(path: &Path, hasher: &mut XxHash64) {
    let Ok(mut file) = std::fs::File::open(path) else {
        return;
    };
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = file.read(&mut buffer) {
        hasher.write(&buffer[..length]);
    }
}

/// A hasher that has read this program, so that another build finds none of its runs.
pub(crate) fn program_hasher() -> XxHash64 {
    let mut hasher = XxHash64::with_seed(0);
    std::env::current_exe()
        .iter()
        .for_each(|path| hash_file(path, &mut hasher));
    hasher
}

/// Takes in the command of the external solver `name`, if there is one, and the files that it names.
/// What those files load in turn is left out.
pub(crate) fn hash_external(externals: &[External], name: &str, hasher: &mut XxHash64) {
    for external in externals.iter().filter(|external| name == external.name) {
        hasher.write(external.words.join("\0").as_bytes());
        let files = external
            .words
            .iter()
            .map(|word| external.folder.clone().unwrap_or_default().join(word));
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        let installed = std::env::split_paths(&search_path)
            .map(|folder| folder.join(&external.words[0]))
            .find(|path| path.is_file());
        files
            .chain(installed)
            .filter(|path| path.is_file())
            .for_each(|path| hash_file(&path, hasher));
    }
}
