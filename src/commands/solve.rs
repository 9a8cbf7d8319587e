//! Solves one problem.

use std::path::{Path, PathBuf};

use crate::common::outputs::check_output;
use crate::common::{Result, atomic};
use crate::harness::executor::{RunRequest, Runner};
use crate::harness::results::{PreparedProblem, Record};
use crate::harness::source::Source;
use crate::harness::{Bench, Impulses, Input, Limits};
use crate::problems::formats::OutputFormat;
use crate::problems::{ModelFields, ProblemFile, Solution};
use crate::solvers::{Outcome, Settings};

/// One solver on one problem. The request owns its problem, so it can go to another thread.
///
/// ```
/// use conebench::commands::solve::Solve;
/// use conebench::{Bench, Block, Problem, SparseMatrix, Status};
///
/// // 0 ≤ γ ⊥ 2γ − 1 ≥ 0.
/// let delassus = SparseMatrix::from_rows(&[[2.0]])?;
/// let problem = Problem::assembled(vec![Block::Unilateral], delassus, vec![-1.0])?;
///
/// let solve = Solve::new(problem, "pgs");
/// let thread = std::thread::spawn(move || solve.run(&Bench::default()));
/// let answer = thread.join().unwrap()?;
/// assert_eq!(answer.record.run.status, Status::Solved);
/// assert_eq!(answer.outcome.impulses, [0.5]);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solve {
    /// A file, a dataset or a problem in memory.
    pub problem: Input,
    /// The solver's spec, such as `auto` or `pgs:omega=1.4`.
    pub solver: String,
    /// The impulses to start from. With `None`, it starts from zero.
    pub guess: Option<Impulses>,
    /// Whether the run records its history.
    pub history: bool,
    /// When the run stops, and how it is judged.
    pub limits: Limits,
    /// The friction model, as far as the spec names none. If neither names a law, the problem's
    /// [own](ProblemFile::law) is taken.
    pub model: ModelFields,
    /// Where to save the impulses as `.json`, or the problem with them as `.hdf5`.
    pub save: Option<PathBuf>,
}

/// What [`Solve::run`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The run as results store it.
    pub record: Record,
    /// The run with its impulses and velocities.
    pub outcome: Outcome,
}

impl Solve {
    /// From zero, with the default limits.
    pub fn new(problem: impl Into<Input>, solver: &str) -> Self {
        Self {
            problem: problem.into(),
            solver: solver.to_owned(),
            guess: None,
            history: false,
            limits: Limits::default(),
            model: ModelFields::default(),
            save: None,
        }
    }

    /// A solver's failure is the run's status, not an error.
    pub fn run(&self, bench: &Bench) -> Result<Answer> {
        let mut settings = self.limits.over(Settings::default())?;
        settings.history = self.history;
        let mut request = RunRequest::new(&self.solver, self.model, &settings);
        let mut runner = Runner::new(bench);
        let contenders = std::slice::from_ref(&*runner.contender(&request, None)?);
        self.limits
            .check_used(self.model, contenders, bench.observer())?;
        let source = Source::of(&self.problem)?;
        let guess_file = self.guess.as_ref().and_then(Impulses::path);
        if let Some(path) = &self.save {
            OutputFormat::of(path)?;
            check_output(path, source.path().into_iter().chain(guess_file))?;
        }
        let file = source.read(bench)?;
        settings.measure.check(&file.problem)?;
        if let Some(given) = &self.guess {
            let read = |path: &Path| Solution::read_guess(path);
            let guess = given.fitted_to(&file.problem, read, bench.observer())?;
            request.guess = Some(guess.impulses);
        }

        let outcome = runner.solve_under(&file.problem, file.law, &request);
        // The settings are checked, so only the guess can be at fault.
        let outcome = outcome.map_err(|error| match guess_file {
            Some(path) => error.in_file(path),
            None => error,
        })?;
        let prepared = PreparedProblem::new(source.name(), &file);
        let mut record = prepared.record(&outcome, &settings, 0);
        record.parameters = source.parameters();
        let answer = Answer { record, outcome };
        if let Some(path) = &self.save {
            answer.save(file, path)?;
        }
        Ok(answer)
    }
}

impl Answer {
    fn save(&self, mut file: ProblemFile, path: &Path) -> Result<()> {
        let solution = Solution::new(self.outcome.impulses.clone(), Some(self.record.run.model));
        if OutputFormat::of(path)? == OutputFormat::Json {
            return atomic::write(path, solution.to_json(&self.record)?.as_bytes());
        }
        file.solution = Some(solution);
        file.write(path)
    }
}
