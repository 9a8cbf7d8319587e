//! Makes sure that nothing in a problem's group is passed over that could make it another problem.
//!
//! A dataset of numbers that the reader does not know is refused. Tools hang statistics on groups as
//! attributes, so an attribute is refused only if its name speaks of the problem's numbers.

use super::{LOCAL, SYMMETRIC_PACKED};
use crate::common::text::excerpt;
use crate::common::{Result, ensure, invalid};
use crate::problems::formats::hdf5::{Member, Reader};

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
const SYMMETRIC_MATRICES: &[&str] = &["W", "R", "M"];
/// The statistics of public files and the marks of MATLAB and PyTables begin with one of these words.
const DESCRIPTIVE_WORDS: &str =
    "rank cond conditioning determinant symmetry number matlab class title version flavor";
/// The one statistic of public files that does not.
const ESTIMATED_NORM: &str = "norm_lsmr";
/// A name with a word from each of these states a fact about the numbers, as in `mu_max` or `max_nz_sv`.
/// With the first alone it could be a bound, as in `max_impulse`.
const STATISTICS: &str = "max min mean";
const SUBJECTS_OF_STATISTICS: &str = "mu sv eig eigenvalue";
/// Otherwise, a name with one of these words could change how the numbers are meant.
const TELLING_WORDS: &str =
    "mu spacedim friction triangle triangular lower upper scale scaling based order";
/// So could one with these, unless its value is zero or false.
const TELLING_UNLESS_ZERO: &str = "compliance rolling packed transpose transposed offset base";
/// So could a one-word value with these, under any name.
const TELLING_VALUES: &str = "packed triangle triangular lower upper transpose transposed";

/// What a problem's group may hold.
struct Contents {
    matrices: Vec<&'static str>,
    vectors: Vec<&'static str>,
}

impl Contents {
    /// The equality rows come with all of their parts or with none.
    fn of(file: &Reader, root: &str) -> Result<Self> {
        let (mut contents, equality_matrices, equality_vector) = if root == LOCAL {
            (
                Self {
                    matrices: vec!["W"],
                    vectors: vec!["q", "mu"],
                },
                &["V", "R"][..],
                "s",
            )
        } else {
            (
                Self {
                    matrices: vec!["M", "H"],
                    vectors: vec!["f", "w", "mu"],
                },
                &["G"][..],
                "b",
            )
        };
        let mut paths: Vec<String> = equality_matrices
            .iter()
            .map(|name| format!("{root}/{name}"))
            .collect();
        paths.push(format!("{root}/vectors/{equality_vector}"));
        if let Some(present) = paths.iter().find(|path| holds_values(file, path))
            && let Some(missing) = paths.iter().find(|path| !holds_values(file, path))
        {
            return Err(invalid!(
                "/{present} gives equality rows, but /{missing} is missing or empty; add it or remove both"
            ));
        }
        contents.matrices.extend(equality_matrices);
        contents.vectors.push(equality_vector);
        Ok(contents)
    }
}

/// Some writers leave an empty matrix or vector where there are no equality rows.
pub(super) fn holds_values(file: &Reader, path: &str) -> bool {
    let is_empty_matrix = file
        .integer(&format!("{path}/n"))
        .is_ok_and(|columns| columns == 0);
    let is_empty_vector = file.reals(path).is_ok_and(|values| values.is_empty());
    let is_empty_group = file.member_names(path).is_ok_and(|names| names.is_empty());
    file.has(path) && !is_empty_group && !is_empty_matrix && !is_empty_vector
}

/// What a problem's group holds besides the problem.
pub(super) struct Inventory<'a> {
    file: &'a Reader,
    /// The paths of what was passed over as a description.
    unread: Vec<String>,
    symmetry_claims: Vec<SymmetryClaim>,
}

/// An attribute that calls a matrix symmetric. That means nothing unless the matrix holds just a triangle.
struct SymmetryClaim {
    /// `None` if it stands on no matrix, and so may mean any.
    matrix: Option<&'static str>,
    shown: String,
}

/// Fails on anything in the group `root` that the reader would not honour.
pub(super) fn check<'a>(file: &'a Reader, root: &str) -> Result<Inventory<'a>> {
    ensure!(
        !file.has(&format!("{root}/C")),
        "/{root}/C is FFCLIB's compliance of the equality rows, which is not supported; without it this would be another problem"
    );
    for group in [String::new(), format!("{root}/info")]
        .iter()
        .filter(|group| file.has(group))
    {
        let is_attribute = file
            .attribute_names(group)?
            .iter()
            .any(|name| name == SYMMETRIC_PACKED);
        ensure!(
            !is_attribute && !file.has(&format!("{group}/{SYMMETRIC_PACKED}")),
            "{SYMMETRIC_PACKED} in /{group} does not say which matrix it marks; move it to that matrix's group"
        );
    }
    let contents = Contents::of(file, root)?;
    let mut inventory = Inventory {
        file,
        unread: Vec::new(),
        symmetry_claims: Vec::new(),
    };
    // What the file as a whole says need not be about this problem, so it is only named.
    for name in file.attribute_names("")? {
        if matches!(
            Meaning::of_attribute(file, "", &name),
            Meaning::Telling | Meaning::Symmetric
        ) {
            inventory
                .unread
                .push(format!("the attribute `{}` of the file", excerpt(&name)));
        }
    }
    inventory.visit(
        root,
        &[&contents.matrices[..], &["spacedim", "vectors", "info"]].concat(),
        None,
    )?;
    inventory.visit(&format!("{root}/vectors"), &contents.vectors, None)?;
    for name in contents.matrices {
        let group = format!("{root}/{name}");
        if file.has(&group) {
            inventory.visit(&group, MATRIX_PARTS, Some(name))?;
        }
    }
    Ok(inventory)
}

impl Inventory<'_> {
    /// Names what was taken for a description, unless public files have it too.
    pub fn warning(&self) -> Option<String> {
        (!self.unread.is_empty()).then(|| {
            format!(
                "taken for descriptions, and not read: {}",
                self.unread.join(", ")
            )
        })
    }

    /// Names an attribute that calls this matrix symmetric, if there is one.
    pub fn symmetry_claim(&self, matrix: &str) -> Option<&str> {
        let claim = self
            .symmetry_claims
            .iter()
            .find(|claim| claim.matrix.is_none_or(|name| name == matrix))?;
        Some(&claim.shown)
    }

    /// `matrix` is the name of the matrix whose group this is, if any.
    fn visit(&mut self, group: &str, known: &[&str], matrix: Option<&'static str>) -> Result<()> {
        let read_attribute = matrix.map(|_| SYMMETRIC_PACKED);
        self.check_attributes(group, read_attribute, matrix)?;
        for name in self.file.member_names(group)? {
            let path = format!("{group}/{name}");
            let shown = format!("/{group}/{}", excerpt(&name));
            match (self.file.member(&path)?, known.contains(&name.as_str())) {
                (Some(Member::Numbers | Member::Text), true) => {
                    self.check_attributes(&path, None, matrix)?
                }
                (_, true) => {}
                (Some(Member::Group), false) if self.file.member_names(&path)?.is_empty() => {
                    self.check_attributes(&path, None, None)?;
                }
                (Some(member), false) if self.is_description(member, &path, &name) => {
                    self.unread.push(shown)
                }
                (_, false) => {
                    return Err(invalid!(
                        "{shown} is no part of FCLIB, and could change the problem; remove it, or move it to info/"
                    ));
                }
            }
        }
        Ok(())
    }

    /// Whether a member that FCLIB does not define is a statistic of one number, or a harmless text.
    fn is_description(&self, member: Member, path: &str, name: &str) -> bool {
        match member {
            Member::Group => false,
            Member::Numbers => {
                let is_one_number = self.file.reals(path).is_ok_and(|values| values.len() == 1);
                is_one_number && Meaning::of(name, "", false) == Meaning::Descriptive
            }
            Member::Text => {
                matches!(
                    Meaning::of(name, &self.file.text(path), false),
                    Meaning::Descriptive | Meaning::Unknown
                )
            }
        }
    }

    /// Checks all but the attribute that the reader honours here.
    fn check_attributes(
        &mut self,
        path: &str,
        honoured: Option<&str>,
        matrix: Option<&'static str>,
    ) -> Result<()> {
        let may_be_symmetric = matrix.is_none_or(|name| SYMMETRIC_MATRICES.contains(&name));
        for name in self.file.attribute_names(path)? {
            if honoured == Some(&name) {
                continue;
            }
            let shown = format!("the attribute `{}` of /{path}", excerpt(&name));
            match Meaning::of_attribute(self.file, path, &name) {
                Meaning::Descriptive => {}
                Meaning::Unknown => self.unread.push(shown),
                Meaning::Symmetric if may_be_symmetric => {
                    self.symmetry_claims.push(SymmetryClaim { matrix, shown })
                }
                Meaning::Symmetric | Meaning::Telling => {
                    return Err(invalid!(
                        "{shown} is not read, and could change the problem; apply it and remove it"
                    ));
                }
            }
        }
        Ok(())
    }
}

/// What the name of something that FCLIB does not define suggests.
#[derive(PartialEq, Eq)]
enum Meaning {
    Descriptive,
    Unknown,
    /// It calls a matrix symmetric.
    Symmetric,
    /// It could change how the problem's numbers are meant.
    Telling,
}

impl Meaning {
    fn of_attribute(file: &Reader, path: &str, name: &str) -> Self {
        let is_zero = matches!(file.attribute_flag(path, name), Ok(Some(false)));
        Self::of(name, &file.attribute_text(path, name), is_zero)
    }

    /// `text` is its value, or empty if that is no text.
    fn of(name: &str, text: &str, is_zero: bool) -> Self {
        // A sentence or a file's name is no keyword.
        let keyword = if text.trim().contains([' ', '.', '/']) {
            ""
        } else {
            text
        };
        let is_statistic = has_word(name, STATISTICS) && has_word(name, SUBJECTS_OF_STATISTICS);
        if has_word(keyword, TELLING_VALUES) {
            Self::Telling
        } else if is_statistic || name == ESTIMATED_NORM {
            Self::Descriptive
        } else if has_word(name, TELLING_WORDS) || (has_word(name, TELLING_UNLESS_ZERO) && !is_zero)
        {
            Self::Telling
        } else if says_symmetric(keyword) || (says_symmetric(name) && !is_zero) {
            Self::Symmetric
        } else if words_of(name)
            .first()
            .is_some_and(|word| has_word(word, DESCRIPTIVE_WORDS))
        {
            Self::Descriptive
        } else {
            Self::Unknown
        }
    }
}

fn says_symmetric(name: &str) -> bool {
    has_word(name, "symmetric") && !has_word(name, "non not")
}

fn has_word(name: &str, words: &str) -> bool {
    words_of(name)
        .iter()
        .any(|part| words.split(' ').any(|word| word == part))
}

/// The words of a name in snake case or camel case, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
