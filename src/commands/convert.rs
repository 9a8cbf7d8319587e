//! Writes a problem in another format, or makes one from Matrix Market files.

use std::path::{Path, PathBuf};

use crate::common::outputs::check_output;
use crate::common::{Result, ensure, invalid};
use crate::harness::source::Source;
use crate::harness::{Bench, Input};
pub use crate::problems::formats::market::FrictionCoefficients;
use crate::problems::formats::{FclibLayout, OutputFormat, market};
use crate::problems::{BlockKind, ProblemFile};

/// One problem, to be written as HDF5 or JSON.
///
/// ```
/// use conebench::commands::convert::{Convert, FrictionCoefficients};
/// use conebench::{Bench, Block, ProblemFile};
///
/// let folder = tempfile::tempdir()?;
/// let path = |name: &str| folder.path().join(name);
/// let matrix = "%%MatrixMarket matrix array real symmetric\n2 2\n2\n0.5\n1\n";
/// std::fs::write(path("N.mtx"), matrix)?;
/// std::fs::write(path("r.txt"), "-1\n2\n")?;
///
/// let mut convert = Convert::new(path("N.mtx"), path("problem.hdf5"));
/// convert.free_velocities = Some(path("r.txt"));
/// convert.mu = Some(FrictionCoefficients::Shared(0.3));
/// convert.dimension = Some(2);
/// convert.run(&Bench::default())?;
///
/// let problem = ProblemFile::read(path("problem.hdf5"))?.problem;
/// assert_eq!(problem.blocks(), [Block::PlanarContact(0.3)]);
/// assert_eq!(problem.velocities(&[0.0, 1.0])?, [-0.5, 3.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Convert {
    /// One problem; or N as a Matrix Market file, with `free_velocities` and `mu`.
    pub problem: Input,
    /// The file to write. Its name ends in `.hdf5` or `.h5`, which is FCLIB where that can hold the
    /// problem, or in `.json`.
    pub output: PathBuf,
    /// Whether to write N and r, FCLIB's local form, also for a matrix-free problem.
    pub assemble: bool,
    /// For Matrix Market, a file with r as one column or row, contact by contact, normal first.
    pub free_velocities: Option<PathBuf>,
    /// For Matrix Market, the friction coefficients.
    pub mu: Option<FrictionCoefficients>,
    /// For Matrix Market, the rows of a contact: 2, or by default 3.
    pub dimension: Option<usize>,
}

impl Convert {
    /// This problem to this file, in the form that it has.
    pub fn new(problem: impl Into<Input>, output: impl Into<PathBuf>) -> Self {
        Self {
            problem: problem.into(),
            output: output.into(),
            assemble: false,
            free_velocities: None,
            mu: None,
            dimension: None,
        }
    }

    /// Writes the file, whole or not at all, and returns what it holds.
    pub fn run(&self, bench: &Bench) -> Result<ProblemFile> {
        let source = Source::of(&self.problem)?;
        OutputFormat::of(&self.output)?;
        check_output(&self.output, self.input_paths(&source))?;
        let mut file = self.read(&source, bench)?;
        if self.assemble {
            file.problem = file.problem.to_assembled()?;
        }
        bench.cancellation().check()?;
        file.write(&self.output)?;
        let is_hdf5 = OutputFormat::of(&self.output)? == OutputFormat::Fclib;
        if is_hdf5 && FclibLayout::of(&file.problem).is_none() {
            bench.observer().warn(&format!(
                "FCLIB cannot hold this problem, so {} has conebench's own layout, which FCLIB's \
                 readers do not open",
                self.output.display()
            ));
        }
        Ok(file)
    }

    fn input_paths<'a>(&'a self, source: &'a Source) -> Vec<&'a Path> {
        let mut paths = Vec::new();
        paths.extend(source.path());
        paths.extend(self.free_velocities.as_deref());
        if let Some(FrictionCoefficients::File(path)) = &self.mu {
            paths.push(path);
        }
        paths
    }

    fn read(&self, source: &Source, bench: &Bench) -> Result<ProblemFile> {
        match (&self.free_velocities, &self.mu) {
            (Some(free_velocities), Some(mu)) => {
                let file = self.read_matrix_market(free_velocities, mu)?;
                for warning in &file.warnings {
                    bench.observer().warn(warning);
                }
                Ok(file)
            }
            (None, None) => {
                ensure!(self.dimension.is_none(), "--dimension needs --r and --mu");
                source.read(bench)
            }
            (Some(_), None) => Err(invalid!("--r needs --mu")),
            (None, Some(_)) => Err(invalid!("--mu needs --r")),
        }
    }

    fn read_matrix_market(
        &self,
        free_velocities: &Path,
        mu: &FrictionCoefficients,
    ) -> Result<ProblemFile> {
        let Input::Named(delassus) = &self.problem else {
            return Err(invalid!(
                "--r and --mu need N as a Matrix Market file, not a problem in memory"
            ));
        };
        let kind = match self.dimension {
            None => BlockKind::Contact,
            Some(dimension) => BlockKind::contact_in_dimension(dimension)
                .ok_or_else(|| invalid!("--dimension is {dimension}; it must be 2 or 3"))?,
        };
        market::read(delassus, free_velocities, mu, kind)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_that_do_not_go_together_are_refused_and_nothing_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let mut request = Convert::new("forklift", folder.path().join("problem.json"));
        let assert_refused = |request: &Convert, words: &str| {
            let error = request.run(&Bench::default()).unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
            assert!(!request.output.exists());
        };

        request.dimension = Some(0);
        assert_refused(&request, "--dimension needs");
        request.mu = Some(FrictionCoefficients::Shared(0.5));
        assert_refused(&request, "--mu needs --r");
        request.free_velocities = Some("r.txt".into());
        assert_refused(&request, "must be 2 or 3");
        let empty = ProblemFile::parse(r#"{"N": [], "r": []}"#).unwrap();
        request.problem = empty.into();
        assert_refused(&request, "in memory");
    }
}
