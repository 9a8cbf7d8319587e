//! Impulses that a caller gives: a guess to start from, or an answer to judge.

use std::path::{Path, PathBuf};

use super::bench::Observer;
use crate::common::Result;
use crate::problems::{Problem, Solution};

/// Impulses for a [command](crate::commands), in a file or in memory.
///
/// A string or a path converts to the first, and a `Vec<f64>` or a [`Solution`] to the second.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Impulses {
    /// JSON with `impulses`, plain numbers, or an FCLIB file that has them.
    File(PathBuf),
    /// One for each row of the problem.
    InMemory(Solution),
}

impl Impulses {
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::InMemory(_) => None,
        }
    }

    /// The impulses in the problem's row order. A file is read with `read`.
    pub(crate) fn fitted_to(
        &self,
        problem: &Problem,
        read: fn(&Path) -> Result<Solution>,
        observer: &dyn Observer,
    ) -> Result<Solution> {
        match self {
            Self::File(path) => {
                let mut solution = read(path)?;
                let warning = solution
                    .fit_to(problem)
                    .map_err(|error| error.in_file(path))?;
                if let Some(warning) = warning {
                    observer.warn(&format!("{}: {warning}", path.display()));
                }
                Ok(solution)
            }
            Self::InMemory(solution) => {
                let mut solution = solution.clone();
                if let Some(warning) = solution.fit_to(problem)? {
                    observer.warn(&warning);
                }
                Ok(solution)
            }
        }
    }
}

impl From<Solution> for Impulses {
    fn from(solution: Solution) -> Self {
        Self::InMemory(solution)
    }
}

impl From<Vec<f64>> for Impulses {
    fn from(impulses: Vec<f64>) -> Self {
        Self::InMemory(Solution::new(impulses, None))
    }
}

impl From<PathBuf> for Impulses {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl From<&str> for Impulses {
    fn from(path: &str) -> Self {
        Self::File(path.into())
    }
}

impl From<&Path> for Impulses {
    fn from(path: &Path) -> Self {
        Self::File(path.into())
    }
}

impl From<String> for Impulses {
    fn from(path: String) -> Self {
        Self::File(path.into())
    }
}
