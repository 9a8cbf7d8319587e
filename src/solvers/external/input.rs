//! The form in which a program is given its problem.

use crate::problems::formats::{FclibLayout, FileRows};
use crate::problems::{Problem, ProblemFile};
use crate::solvers::{Status, Stop};

/// Stands in a command for the problem as an FCLIB file.
pub(super) const PROBLEM_PLACEHOLDER: &str = "{problem}";
/// Stands in a command for the problem as NumPy arrays.
pub(super) const ARRAYS_PLACEHOLDER: &str = "{arrays}";

/// Whether some word of a command holds this placeholder.
pub(super) fn uses(words: &[String], placeholder: &str) -> bool {
    words.iter().any(|word| word.contains(placeholder))
}

pub(super) struct ProgramInput {
    /// `None` if the program takes arrays.
    pub fclib: Option<ProblemFile>,
    /// The rows of its request and of its answer.
    pub rows: FileRows,
}

impl ProgramInput {
    /// FCLIB has no compliance, so there it becomes part of an assembled N. Fails if the program
    /// takes FCLIB and that cannot hold the problem's blocks.
    pub fn for_command(words: &[String], problem: &Problem) -> Result<Self, Stop> {
        if uses(words, ARRAYS_PLACEHOLDER) {
            return Ok(Self {
                fclib: None,
                rows: FileRows::unchanged(problem),
            });
        }
        if let Some(layout) = FclibLayout::of(problem) {
            return Ok(Self {
                fclib: Some(problem.clone().into()),
                rows: layout.rows,
            });
        }
        if let Some(part) = problem.first_wider_block() {
            let method = format!("the FCLIB file {PROBLEM_PLACEHOLDER}");
            return Err(Stop::unsupported_block(&part, &method, ARRAYS_PLACEHOLDER));
        }
        match problem.with_compliance_in_delassus() {
            Ok(plain) => Self::for_command(words, &plain),
            Err(error) => Err(Stop::new(Status::Unsupported, error.to_string())),
        }
    }
}
