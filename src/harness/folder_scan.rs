//! Finding the problems in a folder and its subfolders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::bench::Observer;
use super::sequence::{FILE_NAME, Sequence};
use crate::charts::Page;
use crate::common::words::counted;
use crate::common::{Error, Result, ensure};
use crate::problems::formats::{extension, looks_like_problem};

/// Files with these extensions are taken as problems, so that a damaged one is reported.
const PROBLEM_EXTENSIONS: [&str; 3] = ["hdf5", "h5", "dat"];

/// The problem files under a folder, by name. A sequence's own file stands for all of its folder.
/// Hidden files and conebench's reports are left out.
pub(super) fn problems_in(folder: &Path, observer: &dyn Observer) -> Result<Vec<PathBuf>> {
    let mut scan = FolderScan::default();
    scan.visit(folder)?;
    ensure!(
        !scan.problems.is_empty(),
        "{} holds no problem; expected FCLIB .hdf5, Siconos .dat or .json files",
        folder.display()
    );
    if let Some(example) = scan.others.first() {
        observer.warn(&format!(
            "passed over {} of other kinds, such as {}",
            counted(scan.others.len(), "file"),
            example.display()
        ));
    }
    Ok(scan.problems)
}

/// Warns of the problems in a sequence's folder that are none of its steps.
pub(super) fn warn_of_unlisted(folder: &Path, sequence: &Sequence, observer: &dyn Observer) {
    let listed: HashSet<&Path> = (0..sequence.steps.len())
        .map(|index| sequence.file_of(index))
        .collect();
    let mut unlisted = visible_entries(folder).unwrap_or_default();
    unlisted.retain(|path| {
        !listed.contains(path.as_path()) && !path.ends_with(FILE_NAME) && is_problem(path)
    });
    if let Some(example) = unlisted.first() {
        observer.warn(&format!(
            "passed over {} that {FILE_NAME} does not list, such as {}",
            counted(unlisted.len(), "problem"),
            example.display()
        ));
    }
}

pub(super) fn holds_problems(folder: &Path) -> bool {
    let mut scan = FolderScan::default();
    scan.visit(folder).is_ok() && !scan.problems.is_empty()
}

#[derive(Default)]
struct FolderScan {
    problems: Vec<PathBuf>,
    others: Vec<PathBuf>,
    /// Symbolic links can lead in a circle.
    visited: HashSet<PathBuf>,
}

impl FolderScan {
    fn visit(&mut self, folder: &Path) -> Result<()> {
        let unreadable = |error| Error::file(folder, format!("cannot be listed: {error}"));
        let real_path = folder.canonicalize().map_err(unreadable)?;
        if !self.visited.insert(real_path) {
            return Ok(());
        }
        if let Some(sequence) = Sequence::file_at(folder) {
            self.problems.push(sequence);
            return Ok(());
        }
        for path in visible_entries(folder).map_err(unreadable)? {
            if path.is_dir() {
                if !Page::is_in(&path) || Sequence::file_at(&path).is_some() {
                    self.visit(&path)?;
                }
            } else if is_problem(&path) {
                self.problems.push(path);
            } else {
                self.others.push(path);
            }
        }
        Ok(())
    }
}

fn visible_entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

fn is_problem(file: &Path) -> bool {
    PROBLEM_EXTENSIONS.contains(&extension(file).as_str()) || looks_like_problem(file)
}
