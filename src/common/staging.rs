//! Many files that replace an earlier result together, or not at all.

use std::path::{Path, PathBuf};

use super::{Error, Result, atomic};

/// Files wait in hidden folders until [`Self::commit`]. If it is dropped instead, they are removed,
/// and the earlier result is untouched.
#[derive(Default)]
pub(crate) struct Staging {
    drafts: Vec<DraftFolder>,
    /// The earlier result's files, which go even if no new one has their name.
    obsolete: Vec<PathBuf>,
    /// The files by which a result is known to be whole.
    markers: Vec<PathBuf>,
}

struct DraftFolder {
    path: PathBuf,
    /// Where its files go.
    target: PathBuf,
}

struct DraftFile {
    path: PathBuf,
    target: PathBuf,
}

impl Staging {
    /// An empty folder for the files that go into `target`. It lies within that, since a rename
    /// cannot cross file systems. Runs that write side by side must give different names.
    pub fn draft_folder(&mut self, target: &Path, name: &str) -> Result<PathBuf> {
        let path = target.join(format!(".conebench-draft-{name}"));
        // A run that was killed may have left it.
        _ = std::fs::remove_dir_all(&path);
        atomic::create_folder(&path)?;
        self.drafts.push(DraftFolder {
            path: path.clone(),
            target: target.to_owned(),
        });
        Ok(path)
    }

    pub fn remove_on_commit(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        self.obsolete.extend(files);
    }

    /// This file goes first and comes last. So even if the machine stops during the commit, the
    /// folder does not pass for a whole result.
    pub fn mark_with(&mut self, file: PathBuf) {
        self.markers.push(file);
    }

    /// Puts the drafts in the place of the earlier result.
    pub fn commit(self) -> Result<()> {
        let mut files = Vec::new();
        for draft in &self.drafts {
            list_files(&draft.path, &draft.target, &mut files)?;
        }
        for file in &files {
            atomic::check_replaceable(&file.target)?;
        }
        for path in self.markers.iter().chain(&self.obsolete) {
            // A link stays, and its target is replaced below.
            if path.is_file() && !path.is_symlink() {
                std::fs::remove_file(path).map_err(|error| Error::file(path, error))?;
            }
        }
        files.sort_by_key(|file| self.markers.contains(&file.target));
        for file in files {
            atomic::move_file(&file.path, &file.target)?;
        }
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        for draft in &self.drafts {
            _ = std::fs::remove_dir_all(&draft.path);
        }
    }
}

/// Adds the files of a folder and of its subfolders, and makes the folders that they go into.
fn list_files(folder: &Path, target: &Path, files: &mut Vec<DraftFile>) -> Result<()> {
    let failed = |error| Error::file(folder, error);
    for entry in std::fs::read_dir(folder).map_err(failed)? {
        let entry = entry.map_err(failed)?;
        let path = entry.path();
        let target = target.join(entry.file_name());
        if path.is_dir() {
            atomic::create_folder(&target)?;
            list_files(&path, &target, files)?;
        } else {
            files.push(DraftFile { path, target });
        }
    }
    Ok(())
}
