//! Says where an answer's error sits.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::common::outputs::check_report_folder;
use crate::common::{Result, ensure, invalid, text};
use crate::harness::executor::{RunRequest, Runner};
use crate::harness::explanation::{ErrorShares, explained_blocks};
pub use crate::harness::explanation::{
    ExplainedBlock, Explanation, ReferenceAnswer, ReferenceBlock,
};
use crate::harness::limits::check_fit_used;
use crate::harness::source::Source;
use crate::harness::{Bench, Impulses, Input, Limits};
use crate::problems::{FrictionModel, Judge, ModelFields, ProblemFile, Solution};
use crate::solvers::{Settings, StateLog, Status};

/// The blocks in a table, unless the caller says.
const SHOWN_BLOCKS: usize = 10;
/// A solver is watched for this many iterations, unless the caller says.
const WATCHED_ITERATIONS: u64 = 100;
/// Seconds for finding a reference, and for watching a solver, unless the caller gives a limit.
const TIME_LIMIT: f64 = 5.0;
/// The solver that finds a reference.
const REFERENCE_SOLVER: &str = "auto";

/// The blocks that hold an answer's error, their states, how they differ from a right answer, and
/// those that a solver keeps switching.
///
/// ```
/// use conebench::commands::explain::Explain;
/// use conebench::{Bench, Block, Problem, SparseMatrix};
///
/// // Three separate rows, 0 ≤ γ ⊥ γ − 1 ≥ 0.
/// let identity = SparseMatrix::from_triplets(3, 3, (0..3).map(|row| (row, row, 1.0)))?;
/// let problem = Problem::assembled(vec![Block::Unilateral; 3], identity, vec![-1.0; 3])?;
///
/// let explanation = Explain::new(problem, vec![1.0, 0.5, 1.0]).run(&Bench::default())?;
/// assert_eq!(explanation.blocks[0].block, 1);
/// assert_eq!(explanation.blocks[0].share, 1.0);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explain {
    /// A file, a dataset or a problem in memory.
    pub problem: Input,
    /// The answer. With `None`, the solver finds it.
    pub solution: Option<Impulses>,
    /// The spec of the solver that is watched as it goes on from the answer. By default it is the
    /// one that a saved answer names.
    pub solver: Option<String>,
    /// The iterations for which it is watched; by default 100.
    pub watch: Option<u64>,
    /// The answer to compare with. By default it is the problem's own if the judge accepts that,
    /// and else what `auto` makes of the answer.
    pub reference: Option<Impulses>,
    /// Keeps only so many of the worst blocks. By default all are kept, and tables show ten.
    pub top: Option<usize>,
    /// How the answer is judged, and the limits of each solve.
    pub limits: Limits,
    /// The friction model, which is by default as for [`Verify`](super::verify::Verify).
    pub model: ModelFields,
    /// The folder for a page, with a picture where the problem has geometry.
    pub out: Option<PathBuf>,
}

/// The answer that is explained, with all that judging it takes.
struct JudgedAnswer<'a> {
    file: &'a ProblemFile,
    impulses: Vec<f64>,
    model: FrictionModel,
    settings: Settings,
}

/// The impulses of a reference, and where they come from.
struct FoundReference {
    origin: String,
    impulses: Vec<f64>,
}

impl Explain {
    /// This answer, with no page.
    pub fn new(problem: impl Into<Input>, solution: impl Into<Impulses>) -> Self {
        Self {
            solution: Some(solution.into()),
            ..Self::of_problem(problem)
        }
    }

    /// The answer that this solver finds, with no page.
    pub fn of_solver(problem: impl Into<Input>, solver: &str) -> Self {
        Self {
            solver: Some(solver.to_owned()),
            ..Self::of_problem(problem)
        }
    }

    /// With neither an answer nor a solver yet.
    pub fn of_problem(problem: impl Into<Input>) -> Self {
        Self {
            problem: problem.into(),
            solution: None,
            solver: None,
            watch: None,
            reference: None,
            top: None,
            limits: Limits::default(),
            model: ModelFields::default(),
            out: None,
        }
    }

    /// A wrong answer is a status, not an error.
    pub fn run(&self, bench: &Bench) -> Result<Explanation> {
        ensure!(self.top != Some(0), "--top must be at least 1");
        let source = Source::of(&self.problem)?;
        if let Some(folder) = &self.out {
            check_report_folder(folder, source.path())?;
        }
        let file = source.read(bench)?;
        let mut notes = Vec::new();
        let answer = self.answer(&file, bench, &mut notes)?;
        let Settings {
            tolerance, measure, ..
        } = answer.settings;
        let problem = &file.problem;
        let judge = Judge::new(problem, answer.model, measure);
        let residual = judge.examine(&answer.impulses)?;
        notes.extend(residual.obstacle(tolerance));
        let is_solved = residual.value() <= tolerance;

        let reference = self.find_reference(&answer, is_solved, bench, &mut notes)?;
        let other_impulses = reference.as_ref().map(|reference| &reference.impulses[..]);
        let blocks = explained_blocks(problem, &judge, &answer.impulses, other_impulses);
        let differs = |block: &&ExplainedBlock| block.has_other_state();
        let velocities = problem.velocities_at(&answer.impulses);
        let mut explanation = Explanation {
            problem: source.name(),
            model: answer.model,
            status: if is_solved {
                Status::Solved
            } else {
                Status::Inaccurate
            },
            residual: residual.value(),
            measure,
            tolerance,
            block_count: blocks.len(),
            holders: ErrorShares::new(&judge, &answer.impulses, &velocities)
                .holders()
                .len(),
            reference: reference.map(|reference| ReferenceAnswer {
                residual: judge.residual(&reference.impulses),
                origin: reference.origin,
                other_states: blocks.iter().filter(differs).count(),
            }),
            watched_solver: None,
            watched_iterations: 0,
            switching: Vec::new(),
            notes,
            blocks,
            page: None,
            shown_blocks: self.top.unwrap_or(SHOWN_BLOCKS),
        };
        if !is_solved {
            self.watch_solver(&answer, bench, &mut explanation)?;
        }
        if let Some(folder) = &self.out {
            explanation.page = Some(explanation.write_page(problem, folder)?);
        }
        explanation.blocks.truncate(self.top.unwrap_or(usize::MAX));
        Ok(explanation)
    }

    /// Reads the answer, or has the solver find it.
    fn answer<'a>(
        &self,
        file: &'a ProblemFile,
        bench: &Bench,
        notes: &mut Vec<String>,
    ) -> Result<JudgedAnswer<'a>> {
        let settings = self.limits.over(Settings::default())?;
        settings.measure.check(&file.problem)?;
        let (impulses, model) = match (&self.solution, &self.solver) {
            (Some(given), _) => {
                let solution = fitted(given, file, bench)?;
                let model = self.model.over(file.model_of(&solution))?;
                (solution.impulses, model)
            }
            (None, Some(spec)) => {
                let request = RunRequest::new(spec, self.model, &settings);
                let outcome = Runner::new(bench).solve_under(&file.problem, file.law, &request)?;
                let run = &outcome.run;
                ensure!(
                    !run.status.declined(),
                    "{} gave no answer: {}",
                    run.label,
                    run.short_reason()
                );
                notes.push(format!(
                    "{} ended as {} after {} iterations",
                    run.label, run.status, run.iterations
                ));
                (outcome.impulses, run.model)
            }
            (None, None) => {
                return Err(invalid!("give an answer, or with -s a solver to find one"));
            }
        };
        check_fit_used(self.model, &[model])?;
        Ok(JudgedAnswer {
            file,
            impulses,
            model,
            settings,
        })
    }

    fn find_reference(
        &self,
        answer: &JudgedAnswer<'_>,
        is_solved: bool,
        bench: &Bench,
        notes: &mut Vec<String>,
    ) -> Result<Option<FoundReference>> {
        let judge = Judge::new(&answer.file.problem, answer.model, answer.settings.measure);
        let passes = |impulses: &[f64]| judge.residual(impulses) <= answer.settings.tolerance;
        if let Some(given) = &self.reference {
            let impulses = fitted(given, answer.file, bench)?.impulses;
            if !passes(&impulses) {
                notes.push("the judge does not accept the reference either".to_owned());
            }
            let origin = given.path().map_or("the one given".to_owned(), |path| {
                path.display().to_string()
            });
            return Ok(Some(FoundReference { origin, impulses }));
        }
        if is_solved {
            return Ok(None);
        }
        if let Some(own) = answer
            .file
            .solution
            .as_ref()
            .filter(|own| passes(&own.impulses))
        {
            let origin = "the problem's own solution".to_owned();
            return Ok(Some(FoundReference {
                origin,
                impulses: own.impulses.clone(),
            }));
        }
        let mut request = answer.continuation(REFERENCE_SOLVER);
        request.settings.max_iterations = Settings::default().max_iterations;
        if request.contender(bench.registry()).is_ok() && answer.settings.tolerance > 0.0 {
            let outcome = Runner::new(bench).solve(&answer.file.problem, &request)?;
            if outcome.run.status == Status::Solved {
                let origin = format!("what {REFERENCE_SOLVER} makes of this answer");
                return Ok(Some(FoundReference {
                    origin,
                    impulses: outcome.impulses,
                }));
            }
        }
        notes.push(format!(
            "{REFERENCE_SOLVER} found no reference; give one with --reference, or more time \
             with --time-limit"
        ));
        Ok(None)
    }

    /// Lets the solver go on from the answer, and counts each block's changes of state.
    fn watch_solver(
        &self,
        answer: &JudgedAnswer<'_>,
        bench: &Bench,
        explanation: &mut Explanation,
    ) -> Result<()> {
        let is_usable = |spec: &String| {
            let contender = answer.continuation(spec).contender(bench.registry());
            contender.is_ok_and(|contender| contender.model() == answer.model)
        };
        let saved = self
            .solution
            .as_ref()
            .and_then(Impulses::path)
            .and_then(saved_spec);
        let Some(spec) = self.solver.clone().or(saved.filter(is_usable)) else {
            let note = "to see which blocks keep switching, name the solver with -s";
            explanation.notes.push(note.to_owned());
            return Ok(());
        };
        let log = StateLog::default();
        let mut request = answer.continuation(&spec);
        request.settings.tolerance = 0.0;
        request.settings.max_iterations = self.watch.unwrap_or(WATCHED_ITERATIONS);
        request.settings.history = true;
        request.settings.state_log = Some(log.clone());
        let run = Runner::new(bench)
            .solve(&answer.file.problem, &request)?
            .run;
        ensure!(
            run.model == answer.model,
            "{} solves the {}, but the answer is judged on the {}; name one model for both",
            run.label,
            run.model,
            answer.model
        );
        let iterates = log.take();
        if iterates.len() < 2 {
            let note = format!("{} could not be watched: {}", run.label, run.short_reason());
            explanation.notes.push(note);
            return Ok(());
        }
        if (iterates.len() as u64) < request.settings.max_iterations {
            let note = format!(
                "{} offered fewer iterates than were asked: it ended, or keeps only some",
                run.label
            );
            explanation.notes.push(note);
        }
        explanation.add_switches(run.label, &iterates);
        Ok(())
    }
}

impl JudgedAnswer<'_> {
    /// A run from this answer, or from zero if that is not finite.
    fn continuation(&self, spec: &str) -> RunRequest {
        let mut request = RunRequest::new(spec, ModelFields::exactly(self.model), &self.settings);
        request.settings.time_limit.get_or_insert(TIME_LIMIT);
        let is_finite = self.impulses.iter().all(|value| value.is_finite());
        request.starting_from(is_finite.then_some(&self.impulses))
    }
}

fn fitted(given: &Impulses, file: &ProblemFile, bench: &Bench) -> Result<Solution> {
    let read = |path: &Path| Solution::read(path);
    given.fitted_to(&file.problem, read, bench.observer())
}

/// The spec of the solver that saved this answer, if the file is JSON that says.
fn saved_spec(path: &Path) -> Option<String> {
    #[derive(Deserialize)]
    struct SavedRun {
        spec: String,
    }
    let saved: SavedRun = serde_json::from_str(&text::read(path).ok()?).ok()?;
    Some(saved.spec)
}
