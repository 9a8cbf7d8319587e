//! Writes a page into its folder, and clears away what the page before it left there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::content::{Page, PageItem};
use super::html::{self, PLOT_EXTENSIONS};
use super::markdown;
use crate::common::words::slug;
use crate::common::{Result, atomic};

const PAGE_FILE: &str = "index.html";
/// Lists the names of the plots and stills that the last report wrote, one a line.
const MANIFEST: &str = ".plots";

impl Page {
    /// Writes the plots and then the page, and returns the page's path.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let document = html::document(self, folder)?;
        atomic::write(
            &folder.join("index.md"),
            markdown::document(self).as_bytes(),
        )?;
        let path = folder.join(PAGE_FILE);
        atomic::write(&path, document.as_bytes())?;

        let names = self.picture_names();
        for picture in stale_pictures(folder, &names) {
            // A file that is already gone is no error.
            _ = std::fs::remove_file(picture);
        }
        let manifest: String = names.iter().map(|name| format!("{name}\n")).collect();
        atomic::write(&folder.join(MANIFEST), manifest.as_bytes())?;
        Ok(path)
    }

    /// The page in this folder, whether or not there is one.
    pub fn file_in(folder: &Path) -> PathBuf {
        folder.join(PAGE_FILE)
    }

    /// The files that the plots and stills of the page in this folder may have.
    pub fn pictures_in(folder: &Path) -> Vec<PathBuf> {
        stale_pictures(folder, &BTreeSet::new())
    }

    /// Whether a page has been written into this folder.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(PAGE_FILE).is_file() && folder.join(MANIFEST).is_file()
    }

    fn picture_names(&self) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for item in &self.items {
            match item {
                PageItem::Plot(plot) => {
                    names.insert(plot.name.as_str());
                }
                PageItem::Gallery(stills) => {
                    names.extend(stills.iter().map(|still| still.name.as_str()));
                }
                _ => {}
            }
        }
        names
    }
}

/// The pictures of the report that was here before, which would else pass for this one's.
fn stale_pictures(folder: &Path, current: &BTreeSet<&str>) -> Vec<PathBuf> {
    let mut pictures = Vec::new();
    let listed = std::fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
    for name in listed.lines() {
        // A page writes only slugs. Any other line could name a file outside the folder.
        if current.contains(name) || slug(name) != name {
            continue;
        }
        for extension in PLOT_EXTENSIONS {
            pictures.push(folder.join(format!("{name}.{extension}")));
        }
    }
    pictures
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::charts::plot::Figure;

    fn write_page(folder: &Path, plot_names: &[&str]) {
        let mut page = Page::new("<b>");
        page.section("a");
        for name in plot_names {
            page.plot(name, Figure::new("", Vec::new()), "<i>");
        }
        page.write(folder).unwrap();
    }

    #[test]
    fn plots_of_one_name_get_their_own_files_and_text_is_no_markup() {
        let folder = tempfile::tempdir().unwrap();
        write_page(folder.path(), &["a/b", "A b"]);
        let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
        assert_eq!(read(MANIFEST), "a-b\na-b-2\n");
        assert!(read("index.md").contains("![a-b-2](a-b-2.svg)"));
        for page in [read("index.html"), read("index.md")] {
            assert!(!page.contains("<b>") && !page.contains("<i>"));
        }
    }

    #[test]
    fn only_the_last_reports_own_plots_are_removed() {
        let outer = tempfile::tempdir().unwrap();
        let folder = outer.path().join("report");
        std::fs::create_dir(&folder).unwrap();
        for users_file in ["mine.svg", "../outside.svg"] {
            std::fs::write(folder.join(users_file), "").unwrap();
        }
        std::fs::write(folder.join(MANIFEST), "../outside\n").unwrap();
        write_page(&folder, &["kept", "stale", "section stale"]);
        write_page(&folder, &["kept"]);
        for name in ["mine.svg", "../outside.svg", "kept.png"] {
            assert!(folder.join(name).exists(), "{name}");
        }
        for name in ["stale.svg", "stale.png", "stale.csv", "section-stale.svg"] {
            assert!(!folder.join(name).exists(), "{name}");
        }
    }
}
