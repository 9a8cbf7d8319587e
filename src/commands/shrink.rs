//! Cuts a problem down to a few contacts on which a solver still fails.

use std::path::PathBuf;

use serde::Serialize;

use crate::common::Result;
use crate::common::outputs::check_output;
use crate::harness::executor::RunRequest;
use crate::harness::shrink::smallest_failing_part;
use crate::harness::simulation::{as_note, noted_warning};
use crate::harness::source::Source;
use crate::harness::{Bench, Input, Limits};
use crate::problems::formats::OutputFormat;
use crate::problems::{ModelFields, ProblemFile};
use crate::solvers::{Run, Settings};

/// Removes blocks for as long as the solver fails in the same way: with the same status, and with
/// an error of about the same size in the blocks that held it. Every trial is a whole run, so a
/// lower iteration limit makes it much quicker.
///
/// ```
/// use conebench::commands::shrink::Shrink;
/// use conebench::{Bench, Block, Problem, SparseMatrix};
///
/// // The second row has no solution: it approaches, and no impulse changes that.
/// let delassus = SparseMatrix::from_rows(&[[1.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 1.0]])?;
/// let problem = Problem::assembled(vec![Block::Unilateral; 3], delassus, vec![-1.0; 3])?;
///
/// let shrunk = Shrink::new(problem, "lemke").run(&Bench::default())?;
/// assert_eq!(shrunk.blocks, [1]);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shrink {
    /// A problem that the solver fails on.
    pub problem: Input,
    /// The solver's spec.
    pub solver: String,
    /// The limits of each trial.
    pub limits: Limits,
    /// The friction model, as far as the spec names none.
    pub model: ModelFields,
    /// The file for the small problem: `.hdf5` or `.json`.
    pub out: Option<PathBuf>,
}

/// A problem from which no single block can be taken without the solver's failure changing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Shrunk {
    /// The blocks of the original that are left.
    pub blocks: Vec<usize>,
    /// The solver's failure on them.
    pub run: Run,
    /// The small problem.
    #[serde(skip)]
    pub file: ProblemFile,
    /// Where it came from and how the solver fails on it, in a sentence or two.
    #[serde(skip)]
    pub summary: String,
}

impl Shrink {
    /// With the default limits, and no file written.
    pub fn new(problem: impl Into<Input>, solver: &str) -> Self {
        Self {
            problem: problem.into(),
            solver: solver.to_owned(),
            limits: Limits::default(),
            model: ModelFields::default(),
            out: None,
        }
    }

    /// Fails if the solver solves the problem.
    pub fn run(&self, bench: &Bench) -> Result<Shrunk> {
        let settings = self.limits.over(Settings::default())?;
        let request = RunRequest::new(&self.solver, self.model, &settings);
        let contender = request.contender(bench.registry())?;
        self.limits
            .check_used(self.model, &[contender], bench.observer())?;
        let source = Source::of(&self.problem)?;
        if let Some(path) = &self.out {
            OutputFormat::of(path)?;
            check_output(path, source.path())?;
        }
        let original = source.read(bench)?;
        settings.measure.check(&original.problem)?;

        let part = smallest_failing_part(bench, &original, &request)?;
        let all = original.problem.blocks().len();
        let mut kept = format!("Blocks {:?} of the {all}", part.blocks);
        if part.blocks.len() == all {
            kept = format!("The failure needs every one of the {all} blocks");
        }
        let summary = format!(
            "{kept} in {}. On the {}, with a tolerance of {:e} and at most {} \
             iterations, {} ends as {}.",
            source.name(),
            part.run.model,
            settings.tolerance,
            settings.max_iterations,
            part.run.label,
            part.run.status
        );
        let mut file = ProblemFile::from(part.problem);
        file.law = original.law;
        file.description = match noted_warning(&original.description) {
            Some(warning) => format!("{summary} {}", as_note(&warning)),
            None => summary.clone(),
        };
        if let Some(path) = &self.out {
            file.write(path)?;
        }
        Ok(Shrunk {
            blocks: part.blocks,
            run: part.run,
            file,
            summary,
        })
    }
}
