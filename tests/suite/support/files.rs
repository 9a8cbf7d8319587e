//! The project's own files, and the public problems in `../shared`.

use std::path::{Path, PathBuf};

use conebench::{Problem, ProblemFile};

pub fn project_file(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn dataset(name: &str) -> Problem {
    read_problem(&project_file(&format!("datasets/{name}.hdf5")))
}

pub fn shared(relative: &str) -> PathBuf {
    project_file("../shared").join(relative)
}

/// The problems in a folder of `../shared`, in the order of their names. JSON files are left out.
fn shared_files(folder: &str) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(shared(folder)).unwrap() {
        let path = entry.unwrap().path();
        if path
            .extension()
            .is_some_and(|extension| extension != "json")
        {
            paths.push(path);
        }
    }
    paths.sort();
    paths
}

/// The problems in these folders of `../shared/corpus`.
pub fn corpus_files(folders: &[&str]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for folder in folders {
        paths.extend(shared_files(&format!("corpus/{folder}")));
    }
    paths
}

/// The piles of 220 and 2,000 spheres. The larger ones beside them are for benchmarks.
pub fn small_stacks() -> Vec<PathBuf> {
    vec![
        shared("stacks/stack220.hdf5"),
        shared("stacks/stack2000.hdf5"),
    ]
}

pub fn read_problem(path: &Path) -> Problem {
    ProblemFile::read(path).unwrap().problem
}
