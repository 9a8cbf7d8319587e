//! Makes sure that nothing in a problem's group is passed over that could make it another problem.
//!
//! A dataset of numbers that the reader does not know is refused. Tools hang statistics on groups
//! as attributes, so an attribute is refused only if its name speaks of the problem's numbers.

use super::meaning::{ExtraItem, Meaning};
use super::names::{COMPLIANCE, FclibForm, SYMMETRIC_PACKED};
use crate::common::text::excerpt;
use crate::common::{Result, ensure, invalid};
use crate::problems::formats::hdf5::{Hdf5Member, Hdf5Reader};

/// What a problem's group holds besides its matrices.
const PROBLEM_PARTS: &[&str] = &["spacedim", "vectors", "info"];
/// What a matrix's group holds. The last four only describe it.
const MATRIX_PARTS: &[&str] = &[
    "m",
    "n",
    "nz",
    "nzmax",
    "p",
    "i",
    "x",
    SYMMETRIC_PACKED,
    "conditioning",
    "determinant",
    "rank",
    "comment",
];
/// The matrices that are symmetric by their nature, so that a file may well say so.
const SYMMETRIC_MATRICES: &[&str] = &["W", "R", "M", COMPLIANCE];

/// What a problem's group holds besides the problem.
pub(super) struct Inventory<'a> {
    file: &'a Hdf5Reader,
    /// What was passed over as a description, as a message names it.
    unread: Vec<String>,
    symmetry_claims: Vec<SymmetryClaim>,
}

/// An attribute that calls a matrix symmetric. That means nothing unless the matrix holds just a
/// triangle.
struct SymmetryClaim {
    /// `None` if it stands on no matrix, and so may mean any.
    matrix: Option<&'static str>,
    /// What a message calls the attribute.
    shown: String,
}

impl<'a> Inventory<'a> {
    /// Fails on anything in the problem's group that the reader would not honour.
    pub fn take(file: &'a Hdf5Reader, form: FclibForm) -> Result<Self> {
        check_no_packed_mark(file, "")?;
        check_no_packed_mark(file, &form.path("info"))?;
        check_equality_parts(file, form)?;

        let mut inventory = Self {
            file,
            unread: Vec::new(),
            symmetry_claims: Vec::new(),
        };
        inventory.note_file_attributes()?;
        let matrices = [
            form.matrices(),
            form.equality_matrices(),
            form.optional_matrices(),
        ]
        .concat();
        let members = [&matrices, PROBLEM_PARTS].concat();
        inventory.check_group(form.root(), &members, None)?;
        let vectors = [form.vectors(), &[form.row_vector().equalities]].concat();
        inventory.check_group(&form.path("vectors"), &vectors, None)?;
        for name in matrices {
            let group = form.path(name);
            if file.has(&group) {
                inventory.check_group(&group, MATRIX_PARTS, Some(name))?;
            }
        }
        Ok(inventory)
    }

    /// Names what was taken for a description, unless public files have it too.
    pub fn warning(&self) -> Option<String> {
        if self.unread.is_empty() {
            return None;
        }
        let unread = self.unread.join(", ");
        Some(format!("taken for descriptions, and not read: {unread}"))
    }

    /// Names an attribute that calls this matrix symmetric, if there is one.
    pub fn symmetry_claim(&self, matrix: &str) -> Option<&str> {
        let mut claims = self.symmetry_claims.iter();
        let claim = claims.find(|claim| claim.matrix.is_none_or(|name| name == matrix))?;
        Some(&claim.shown)
    }

    /// What the file as a whole says need not be about this problem, so it is only named.
    fn note_file_attributes(&mut self) -> Result<()> {
        for name in self.file.attribute_names("")? {
            match self.meaning_of_attribute("", &name) {
                Meaning::Altering | Meaning::Symmetric => {
                    let shown = format!("the attribute `{}` of the file", excerpt(&name));
                    self.unread.push(shown);
                }
                Meaning::Descriptive | Meaning::Unknown => {}
            }
        }
        Ok(())
    }

    /// `known` are the members that FCLIB defines here. `matrix` is the name of the matrix whose
    /// group this is, if any.
    fn check_group(
        &mut self,
        group: &str,
        known: &[&str],
        matrix: Option<&'static str>,
    ) -> Result<()> {
        for name in self.file.attribute_names(group)? {
            let is_honoured = matrix.is_some() && name == SYMMETRIC_PACKED;
            if !is_honoured {
                self.check_attribute(group, &name, matrix)?;
            }
        }
        for name in self.file.member_names(group)? {
            let path = format!("{group}/{name}");
            let member = self.file.member(&path)?;
            if !known.contains(&name.as_str()) {
                self.check_extra_member(group, &name, member)?;
            } else if matches!(member, Some(Hdf5Member::Numbers | Hdf5Member::Text)) {
                self.check_attributes(&path, matrix)?;
            }
        }
        Ok(())
    }

    /// A member that FCLIB does not define may be an empty group, a statistic of one number or a
    /// harmless text.
    fn check_extra_member(
        &mut self,
        group: &str,
        name: &str,
        member: Option<Hdf5Member>,
    ) -> Result<()> {
        let path = format!("{group}/{name}");
        if member == Some(Hdf5Member::Group) && self.file.member_names(&path)?.is_empty() {
            return self.check_attributes(&path, None);
        }
        let is_description = match member {
            Some(Hdf5Member::Numbers) => {
                let is_one_number = self.file.reals(&path).is_ok_and(|values| values.len() == 1);
                is_one_number && meaning_of_dataset(name, "") == Meaning::Descriptive
            }
            Some(Hdf5Member::Text) => {
                let meaning = meaning_of_dataset(name, &self.file.text(&path));
                matches!(meaning, Meaning::Descriptive | Meaning::Unknown)
            }
            Some(Hdf5Member::Group) | None => false,
        };
        let shown = format!("/{group}/{}", excerpt(name));
        ensure!(
            is_description,
            "{shown} is no part of FCLIB, and could change the problem; remove it, or move it to \
             info/"
        );
        self.unread.push(shown);
        Ok(())
    }

    fn check_attributes(&mut self, path: &str, matrix: Option<&'static str>) -> Result<()> {
        for name in self.file.attribute_names(path)? {
            self.check_attribute(path, &name, matrix)?;
        }
        Ok(())
    }

    fn check_attribute(
        &mut self,
        path: &str,
        name: &str,
        matrix: Option<&'static str>,
    ) -> Result<()> {
        let may_be_symmetric = matrix.is_none_or(|matrix| SYMMETRIC_MATRICES.contains(&matrix));
        let shown = format!("the attribute `{}` of /{path}", excerpt(name));
        match self.meaning_of_attribute(path, name) {
            Meaning::Descriptive => {}
            Meaning::Unknown => self.unread.push(shown),
            Meaning::Symmetric if may_be_symmetric => {
                self.symmetry_claims.push(SymmetryClaim { matrix, shown });
            }
            Meaning::Symmetric | Meaning::Altering => {
                return Err(invalid!(
                    "{shown} is not read, and could change the problem; apply it and remove it"
                ));
            }
        }
        Ok(())
    }

    fn meaning_of_attribute(&self, path: &str, name: &str) -> Meaning {
        let flag = self.file.attribute_flag(path, name);
        let item = ExtraItem {
            name,
            text: &self.file.attribute_text(path, name),
            is_zero: matches!(flag, Ok(Some(false))),
        };
        item.meaning()
    }
}

/// `text` is empty for a dataset of numbers.
fn meaning_of_dataset(name: &str, text: &str) -> Meaning {
    let item = ExtraItem {
        name,
        text,
        is_zero: false,
    };
    item.meaning()
}

/// Fails if a group that is no matrix carries the mark of a packed one.
fn check_no_packed_mark(file: &Hdf5Reader, group: &str) -> Result<()> {
    if !file.has(group) {
        return Ok(());
    }
    let is_attribute = file.has_attribute(group, SYMMETRIC_PACKED)?;
    ensure!(
        !is_attribute && !file.has(&format!("{group}/{SYMMETRIC_PACKED}")),
        "{SYMMETRIC_PACKED} in /{group} does not say which matrix it marks; move it to that \
         matrix's group"
    );
    Ok(())
}

/// The equality rows come with all of their parts or with none.
fn check_equality_parts(file: &Hdf5Reader, form: FclibForm) -> Result<()> {
    let matrices = form.equality_matrices().iter();
    let mut paths: Vec<String> = matrices.map(|name| form.path(name)).collect();
    paths.push(form.vector_path(form.row_vector().equalities));
    if let Some(present) = paths.iter().find(|path| holds_values(file, path))
        && let Some(missing) = paths.iter().find(|path| !holds_values(file, path))
    {
        return Err(invalid!(
            "/{present} gives equality rows, but /{missing} is missing or empty; add it or remove \
             both"
        ));
    }
    Ok(())
}

/// Whether a matrix or a vector is there and not empty. Some writers leave an empty one where there
/// are no equality rows.
pub(super) fn holds_values(file: &Hdf5Reader, path: &str) -> bool {
    let columns = file.integer(&format!("{path}/n"));
    let is_empty_matrix = columns.is_ok_and(|columns| columns == 0);
    let is_empty_vector = file.reals(path).is_ok_and(|values| values.is_empty());
    let is_empty_group = file.member_names(path).is_ok_and(|names| names.is_empty());
    file.has(path) && !is_empty_group && !is_empty_matrix && !is_empty_vector
}
