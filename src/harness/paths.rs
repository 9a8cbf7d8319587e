//! Paths as results store them.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// The way from the folder `base` to `path`, with forward slashes.
pub(crate) fn relative_path(path: &Path, base: &Path) -> String {
    let base = base.canonicalize().unwrap_or_else(|_| absolute(base));
    let way = pathdiff::diff_paths(absolute(path), base).unwrap_or_else(|| path.to_owned());
    if way.as_os_str().is_empty() {
        return ".".to_owned();
    }
    way.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The folder that holds a file: the working folder for a bare name.
pub(crate) fn folder_of(file: &Path) -> &Path {
    match file.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}
