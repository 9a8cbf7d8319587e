//! How a caller names a problem.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::changes::Parameters;
use crate::problems::{Problem, ProblemFile};

/// A problem for a [command](crate::commands): a name to look up, or the numbers themselves.
///
/// A string or a path converts to the first, and a [`Problem`] or [`ProblemFile`] to the second.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// A file, a folder, a dataset, a family or a scene, perhaps with `;KEY=VALUE` after it, as on
    /// the command line.
    Named(PathBuf),
    /// A problem in memory. Make it with [`Input::in_memory`].
    #[non_exhaustive]
    InMemory {
        /// What results call it.
        name: String,
        /// The problem, with what a file would say of it.
        file: Arc<ProblemFile>,
        /// What its runs hold as their parameters.
        parameters: Parameters,
    },
}

impl Input {
    /// A problem that results will call `name`.
    pub fn in_memory(name: &str, problem: impl Into<ProblemFile>) -> Self {
        Self::with_parameters(name, problem, Parameters::new())
    }

    /// The same for one problem of a study, whose cost can then be plotted against these.
    pub fn with_parameters(
        name: &str,
        problem: impl Into<ProblemFile>,
        parameters: Parameters,
    ) -> Self {
        Self::InMemory {
            name: name.to_owned(),
            file: Arc::new(problem.into()),
            parameters,
        }
    }
}

impl From<ProblemFile> for Input {
    /// Names the problem by its hash, so that two different ones never share a name.
    fn from(file: ProblemFile) -> Self {
        let name = format!("problem-{}", file.problem.hash());
        Self::in_memory(&name, file)
    }
}

impl From<Problem> for Input {
    fn from(problem: Problem) -> Self {
        ProblemFile::from(problem).into()
    }
}

impl From<PathBuf> for Input {
    fn from(name: PathBuf) -> Self {
        Self::Named(name)
    }
}

impl From<&Path> for Input {
    fn from(name: &Path) -> Self {
        Self::Named(name.into())
    }
}

impl From<String> for Input {
    fn from(name: String) -> Self {
        Self::Named(name.into())
    }
}

impl From<&str> for Input {
    fn from(name: &str) -> Self {
        Self::Named(name.into())
    }
}
