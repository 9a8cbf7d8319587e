//! Solves many problems at once.

use std::path::Path;

use super::solve::Answer;
use crate::common::{Result, ensure, invalid};
use crate::harness::executor::{JointRun, RunRequest, Runner, solve_together};
use crate::harness::results::PreparedProblem;
use crate::harness::source::Source;
use crate::harness::{Bench, Impulses, Input, Limits};
use crate::problems::{ModelFields, Solution};
use crate::solvers::Settings;

/// One solver on many problems at once: a GPU solver in one batch, with a workgroup for each, and
/// any other side by side on the threads. Each problem is judged by itself, and its run's time is
/// an equal share of [the whole](crate::BatchTime).
///
/// ```
/// use conebench::commands::solve_batch::SolveBatch;
/// use conebench::{Bench, Block, Problem, SparseMatrix};
///
/// // 0 ≤ γ ⊥ 2γ − speed ≥ 0.
/// let mut problems = Vec::new();
/// for speed in [1.0, 2.0, 3.0] {
///     let delassus = SparseMatrix::from_rows(&[[2.0]])?;
///     problems.push(Problem::assembled(vec![Block::Unilateral], delassus, vec![-speed])?);
/// }
/// let answers = SolveBatch::new(problems, "pgs").run(&Bench::default())?;
/// assert_eq!(answers[2].outcome.impulses, [1.5]);
/// assert_eq!(answers[2].record.run.batch.unwrap().problems, 3);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SolveBatch {
    /// Each is a file, a dataset or a problem in memory.
    pub problems: Vec<Input>,
    /// The solver's spec, such as `ansgs-gpu`.
    pub solver: String,
    /// The impulses to start each problem from, with `None` for zero. Empty starts all from zero.
    pub guesses: Vec<Option<Impulses>>,
    /// When each run stops, and how it is judged. A time limit is one run's share.
    pub limits: Limits,
    /// The friction model, as far as the spec names none. If neither names a law, each problem's
    /// [own](crate::ProblemFile::law) is taken.
    pub model: ModelFields,
}

impl SolveBatch {
    /// From zero, with the default limits.
    pub fn new(problems: impl IntoIterator<Item = impl Into<Input>>, solver: &str) -> Self {
        Self {
            problems: problems.into_iter().map(Into::into).collect(),
            solver: solver.to_owned(),
            guesses: Vec::new(),
            limits: Limits::default(),
            model: ModelFields::default(),
        }
    }

    /// One answer for each problem, in their order. A solver's failure is a run's status.
    pub fn run(&self, bench: &Bench) -> Result<Vec<Answer>> {
        ensure!(
            self.guesses.is_empty() || self.guesses.len() == self.problems.len(),
            "there are {} guesses for {} problems; give one for each",
            self.guesses.len(),
            self.problems.len()
        );
        let settings = self.limits.over(Settings::default())?;
        let request = RunRequest::new(&self.solver, self.model, &settings);
        let mut runner = Runner::new(bench);
        let contenders = std::slice::from_ref(&*runner.contender(&request, None)?);
        self.limits
            .check_used(self.model, contenders, bench.observer())?;

        let mut problems = Vec::with_capacity(self.problems.len());
        for index in 0..self.problems.len() {
            bench.cancellation().check()?;
            problems.push(self.read(index, bench)?);
        }
        let mut runs = Vec::with_capacity(problems.len());
        for prepared in &problems {
            let guess = prepared.guess.as_deref();
            runs.push(JointRun { prepared, guess });
        }
        let outcomes = solve_together(&mut runner, &request, &runs)?;

        let mut answers = Vec::with_capacity(problems.len());
        for (prepared, outcome) in problems.iter().zip(outcomes) {
            let record = prepared.record(&outcome, &settings, 0);
            answers.push(Answer { record, outcome });
        }
        Ok(answers)
    }

    /// The problem with this index, with the guess that was given for it.
    fn read(&self, index: usize, bench: &Bench) -> Result<PreparedProblem> {
        let source = Source::of(&self.problems[index])?;
        let file = source.read(bench)?;
        let mut prepared = PreparedProblem::new(source.name(), &file);
        prepared.guess = None;
        if let Some(Some(given)) = self.guesses.get(index) {
            let read = |path: &Path| Solution::read_guess(path);
            let guess = given
                .fitted_to(&file.problem, read, bench.observer())
                .map_err(|error| invalid!("guess {index}: {error}"))?;
            ensure!(
                guess.impulses.iter().all(|value| value.is_finite()),
                "guess {index} holds a number that is not finite"
            );
            prepared.guess = Some(guess.impulses);
        }
        Ok(prepared)
    }
}
