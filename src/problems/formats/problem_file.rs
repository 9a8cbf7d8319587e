//! A problem with everything else that its file holds.

use super::raw::RawMatrix;
use super::solution::Solution;
use crate::common::Result;
use crate::problems::operator::global::GlobalSystem;
use crate::problems::{BlockList, FrictionModel, Law, Problem, SparseMatrix};

/// A problem with everything else that its file holds.
///
/// ```
/// use conebench::ProblemFile;
///
/// let json = r#"{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": [-1,2,0], "mu": 0.5}"#;
/// let mut file = ProblemFile::parse(json)?;
/// file.title = "one sliding contact".to_owned();
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("problem.hdf5");
/// file.write(&path)?;
/// assert_eq!(ProblemFile::read(&path)?.problem.hash(), file.problem.hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProblemFile {
    /// The problem.
    pub problem: Problem,
    /// FCLIB's `info/title`.
    pub title: String,
    /// FCLIB's `info/description`.
    pub description: String,
    /// FCLIB's `info/math_info`.
    pub math_info: String,
    /// The law that the problem was posed under, if the file says. The commands take it for a
    /// solver that names none.
    pub law: Option<Law>,
    /// The stored answer. Public files often hold zeros here, so judge it before use.
    pub solution: Option<Solution>,
    /// Stored starting impulses.
    pub guesses: Vec<Vec<f64>>,
    /// What the reader had to repair or skip.
    pub warnings: Vec<String>,
    /// Whether the file held only one triangle of M.
    mirrored_mass: bool,
}

impl From<Problem> for ProblemFile {
    fn from(problem: Problem) -> Self {
        Self {
            problem,
            title: String::new(),
            description: String::new(),
            math_info: String::new(),
            law: None,
            solution: None,
            guesses: Vec::new(),
            warnings: Vec::new(),
            mirrored_mass: false,
        }
    }
}

impl ProblemFile {
    /// As [`Problem::assembled_from`], with a warning if N looks like half of a symmetric matrix.
    /// It is taken as it is, since a triangular N is a problem too.
    pub fn assembled(
        blocks: BlockList,
        delassus: SparseMatrix,
        free_velocities: Vec<f64>,
    ) -> Result<Self> {
        let is_triangular = delassus.is_one_triangle();
        let mut file = Self::from(Problem::assembled_from(blocks, delassus, free_velocities)?);
        if is_triangular {
            file.warn("N is triangular; if it is half of a symmetric matrix, give both halves");
        }
        Ok(file)
    }

    /// [`Self::matrix_free`] for an M that may not state its shape.
    pub(super) fn with_raw_mass(
        blocks: BlockList,
        mass: RawMatrix,
        directions: &SparseMatrix,
        momentum: Vec<f64>,
        bias: Vec<f64>,
    ) -> Result<Self> {
        let mass = mass.with_shape(momentum.len(), momentum.len())?;
        Self::matrix_free(blocks, mass, directions, momentum, bias)
    }

    /// As [`Problem::matrix_free_from`], but as a reader takes it: simulators often store one
    /// triangle of M without saying so, and that is mirrored, with a warning.
    pub fn matrix_free(
        blocks: BlockList,
        mass: SparseMatrix,
        directions: &SparseMatrix,
        momentum: Vec<f64>,
        bias: Vec<f64>,
    ) -> Result<Self> {
        let system = GlobalSystem {
            mass,
            jacobian: directions.transposed(),
            momentum,
            bias,
        };
        Self::of_system(blocks, system)
    }

    /// [`Self::matrix_free`] for a reader that has Dᵀ.
    pub(super) fn of_system(blocks: BlockList, mut system: GlobalSystem) -> Result<Self> {
        let mirrored = system.mass.mirrored_triangle();
        let is_mirrored = mirrored.is_some();
        system.mass = mirrored.unwrap_or(system.mass);
        let problem = Problem::of_system(blocks, system)?;
        let mut file = Self::from(problem);
        if is_mirrored {
            file.mirrored_mass = true;
            file.warn("M holds only one triangle; it was mirrored to be symmetric");
        }
        Ok(file)
    }

    /// The model that an answer is judged on unless one is named.
    pub(crate) fn model_of(&self, solution: &Solution) -> FrictionModel {
        let of_file = FrictionModel::cone(self.law.unwrap_or(Law::Coulomb));
        solution.model.unwrap_or(of_file)
    }

    /// Whether the file held only one triangle of M, which the reader completed.
    pub(crate) fn has_mirrored_mass(&self) -> bool {
        self.mirrored_mass
    }

    pub(super) fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Warns if the words that are kept with the problem lost a letter when they were decoded.
    pub(super) fn warn_of_undecoded_words(&mut self) {
        let has_lost_letter = [&self.title, &self.description, &self.math_info]
            .iter()
            .any(|words| words.contains(char::REPLACEMENT_CHARACTER));
        if has_lost_letter {
            self.warn(
                "the title or description has letters that are not UTF-8; save the file as UTF-8 \
                 to keep them",
            );
        }
    }

    /// The impulses of the solution, if there is one, and of each guess.
    pub(super) fn stored_impulses(&self) -> impl Iterator<Item = &Vec<f64>> {
        let solution = self.solution.iter().map(|solution| &solution.impulses);
        solution.chain(&self.guesses)
    }
}
