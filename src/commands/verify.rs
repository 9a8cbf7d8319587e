//! Judges a saved answer.

use std::path::Path;

use serde::Serialize;

use crate::common::Result;
use crate::harness::executor::file_law_note;
use crate::harness::limits::check_fit_used;
use crate::harness::source::Source;
use crate::harness::{Bench, Impulses, Input, Limits};
use crate::problems::{
    Assessment, FrictionModel, Judge, MEASURE_VERSION, Measure, ModelFields, Solution,
};
use crate::solvers::{Settings, Status};

/// The judge's verdict on impulses from anywhere.
///
/// ```
/// use conebench::commands::verify::Verify;
/// use conebench::{Bench, Block, Problem, SparseMatrix, Status};
///
/// // 0 ≤ γ ⊥ 2γ − 1 ≥ 0.
/// let delassus = SparseMatrix::from_rows(&[[2.0]])?;
/// let problem = Problem::assembled(vec![Block::Unilateral], delassus, vec![-1.0])?;
///
/// let bench = Bench::default();
/// assert_eq!(Verify::new(problem.clone(), vec![0.5]).run(&bench)?.status, Status::Solved);
/// assert_eq!(Verify::new(problem, vec![0.4]).run(&bench)?.status, Status::Inaccurate);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verify {
    /// A file, a dataset or a problem in memory.
    pub problem: Input,
    /// The answer.
    pub solution: Impulses,
    /// The residual that counts as solved; by default 1e-8.
    pub tolerance: Option<f64>,
    /// How the residual is measured; by default [`Measure::Scaled`].
    pub measure: Option<Measure>,
    /// The friction model. What it leaves open comes from the one saved with the answer, else
    /// from the problem's own law, and else from the Coulomb cone.
    pub model: ModelFields,
}

/// What [`Verify::run`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// [`Status::Solved`] or [`Status::Inaccurate`].
    pub status: Status,
    /// Why it is not solved.
    pub reason: Option<String>,
    /// The model that it was judged on.
    #[serde(flatten)]
    pub model: FrictionModel,
    /// The residual, and what a mechanician reads.
    #[serde(flatten)]
    pub assessment: Assessment,
    /// How the residual was measured.
    pub measure: Measure,
    /// The version of the measure's definition.
    pub measure_version: u32,
    /// What the measure cannot see on this problem, and how the model was taken.
    pub notes: Vec<String>,
    /// The residual that counts as solved.
    pub tolerance: f64,
    /// The problem's contacts.
    pub contacts: usize,
}

impl Verify {
    /// With the default tolerance and measure.
    pub fn new(problem: impl Into<Input>, solution: impl Into<Impulses>) -> Self {
        Self {
            problem: problem.into(),
            solution: solution.into(),
            tolerance: None,
            measure: None,
            model: ModelFields::default(),
        }
    }

    /// A wrong answer is a status, not an error.
    pub fn run(&self, bench: &Bench) -> Result<Verification> {
        let limits = Limits {
            tolerance: self.tolerance,
            measure: self.measure,
            ..Limits::default()
        };
        let Settings {
            tolerance, measure, ..
        } = limits.over(Settings::default())?;
        let file = Source::of(&self.problem)?.read(bench)?;
        let problem = file.problem.clone();
        measure.check(&problem)?;
        let read = |path: &Path| Solution::read(path);
        let solution = self.solution.fitted_to(&problem, read, bench.observer())?;
        let model = self.model.over(file.model_of(&solution))?;
        check_fit_used(self.model, &[model])?;

        let judge = Judge::new(&problem, model, measure);
        let assessment = judge.assess(&solution.impulses)?;
        let is_solved = assessment.residual <= tolerance;
        let mut reason = judge.examine(&solution.impulses)?.obstacle(tolerance);
        if reason.is_none() && !is_solved {
            reason = Some("the residual is above the tolerance".to_owned());
        }
        let status = if is_solved {
            Status::Solved
        } else {
            Status::Inaccurate
        };
        let mut notes = Vec::new();
        if self.model.law.is_none() && solution.model.is_none() {
            notes.extend(file.law.map(file_law_note));
        }
        notes.extend(measure.caveat(&problem, model));
        notes.extend(model.caveat(&problem));
        Ok(Verification {
            status,
            reason,
            model,
            assessment,
            measure,
            measure_version: MEASURE_VERSION,
            notes,
            tolerance,
            contacts: problem.contacts(),
        })
    }
}
