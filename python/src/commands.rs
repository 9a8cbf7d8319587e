//! Each command: its keywords as the library's request, and what that returns.

use std::ffi::OsString;
use std::path::PathBuf;

use conebench::commands::check::Check;
use conebench::commands::compare::Compare;
use conebench::commands::friction::Friction;
use conebench::commands::run::Campaign;
use conebench::commands::simulate::Simulate;
use conebench::commands::solve::{Answer, Solve};
use conebench::commands::solve_batch::SolveBatch;
use conebench::commands::verify::Verify;
use conebench::{Bench, GridAxis, Impulses, Input, ProblemFile, Program, Registry, Results};
use numpy::PyArray1;
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::arrays::{Array, rows_of};
use crate::call::Call;
use crate::errors::guarded;
use crate::keywords::Keywords;
use crate::problem::Problem;
use crate::reports::{Findings, Report};

/// A problem as the package hands it over.
#[derive(FromPyObject)]
pub(crate) enum GivenProblem<'py> {
    /// With what results will call it.
    InMemory(String, Bound<'py, Problem>),
    Named(PathBuf),
}

impl From<GivenProblem<'_>> for Input {
    fn from(given: GivenProblem<'_>) -> Self {
        match given {
            GivenProblem::InMemory(name, problem) => problem.get().as_input(&name),
            GivenProblem::Named(name) => name.into(),
        }
    }
}

/// A file's path, or one number for each of the problem's rows.
pub(crate) fn impulses_of(
    given: &Bound<'_, PyAny>,
    problem: &Problem,
    name: &str,
) -> PyResult<Impulses> {
    match given.extract::<PathBuf>() {
        Ok(path) => Ok(path.into()),
        Err(_) => Ok(rows_of(given, problem.numbers(), name)?.into()),
    }
}

#[derive(IntoPyObject)]
pub(crate) struct Solved<'py> {
    report: Report,
    impulses: Array<'py>,
    velocities: Array<'py>,
}

impl<'py> Solved<'py> {
    fn of(py: Python<'py>, answer: Answer) -> Self {
        Self {
            report: Findings::Run(Box::new(answer.record)).into(),
            impulses: PyArray1::from_vec(py, answer.outcome.impulses),
            velocities: PyArray1::from_vec(py, answer.outcome.velocities),
        }
    }
}

#[pyfunction]
pub(crate) fn solve<'py>(
    py: Python<'py>,
    call: &Call,
    problem: (String, Bound<'py, Problem>),
    solver: &str,
    guess: Option<&Bound<'py, PyAny>>,
    keywords: Keywords<'py>,
) -> PyResult<Solved<'py>> {
    let (name, problem) = problem;
    let mut request = Solve::new(problem.get().as_input(&name), solver);
    if let Some(guess) = guess {
        request.guess = Some(impulses_of(guess, problem.get(), "the guess")?);
    }
    request.history = keywords.flag("history")?;
    request.limits = keywords.limits()?;
    request.model = keywords.model()?;
    request.save = keywords.path("save")?;
    let answer = call.run(py, move |bench| request.run(bench))?;
    Ok(Solved::of(py, answer))
}

/// `guesses` is empty, or has an entry for each problem.
#[pyfunction]
pub(crate) fn solve_batch<'py>(
    py: Python<'py>,
    call: &Call,
    problems: Vec<(String, Bound<'py, Problem>)>,
    solver: &str,
    guesses: Vec<Option<Bound<'py, PyAny>>>,
    keywords: Keywords<'py>,
) -> PyResult<Vec<Solved<'py>>> {
    let inputs = problems
        .iter()
        .map(|(name, problem)| problem.get().as_input(name));
    let mut request = SolveBatch::new(inputs, solver);
    for (index, (guess, (_, problem))) in guesses.iter().zip(&problems).enumerate() {
        let read = |guess| impulses_of(guess, problem.get(), &format!("guess {index}"));
        request.guesses.push(guess.as_ref().map(read).transpose()?);
    }
    request.limits = keywords.limits()?;
    request.model = keywords.model()?;
    let answers = call.run(py, move |bench| request.run(bench))?;
    Ok(answers
        .into_iter()
        .map(|answer| Solved::of(py, answer))
        .collect())
}

#[pyfunction]
pub(crate) fn verify<'py>(
    py: Python<'py>,
    call: &Call,
    problem: &Problem,
    impulses: &Bound<'py, PyAny>,
    keywords: Keywords<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let impulses = impulses_of(impulses, problem, "the impulses")?;
    let is_in_file = matches!(impulses, Impulses::File(_));
    let mut request = Verify::new(problem.as_input("the problem"), impulses);
    request.tolerance = keywords.real("tol")?;
    request.measure = keywords.named("measure")?;
    request.model = keywords.model()?;
    // Judging alone is a few products with N, which take less than waking another thread.
    let verification = if is_in_file {
        call.run(py, move |bench| request.run(bench))?
    } else {
        py.detach(|| guarded(|| request.run(&Bench::default())))?
    };
    Ok(pythonize(py, &verification)?)
}

#[derive(IntoPyObject)]
pub(crate) struct Reported {
    report: Report,
    page: Option<PathBuf>,
}

#[pyfunction]
pub(crate) fn compare(
    py: Python<'_>,
    call: &Call,
    problems: Vec<GivenProblem<'_>>,
    solvers: Vec<String>,
    grid: Vec<(String, Vec<String>)>,
    keywords: Keywords<'_>,
) -> PyResult<Reported> {
    let mut request = Compare::new(problems, solvers);
    for (key, values) in grid {
        request.grid.push(GridAxis::new(&key, values));
    }
    request.warm = keywords.named("warm")?;
    request.cost = keywords.named("cost")?.unwrap_or_default();
    request.budget = keywords.real("budget")?;
    request.batch = keywords.flag("batch")?;
    request.repeats = keywords.count("repeats")?.unwrap_or(request.repeats);
    request.limits = keywords.limits()?;
    request.model = keywords.model()?;
    request.out = keywords.path("out")?;
    let comparison = call.run(py, move |bench| request.run(bench))?;
    Ok(Reported {
        report: Findings::Comparison(comparison.results).into(),
        page: comparison.page,
    })
}

#[pyfunction]
pub(crate) fn run_campaign(
    py: Python<'_>,
    call: &Call,
    suite: PathBuf,
    out: PathBuf,
    keywords: Keywords<'_>,
) -> PyResult<Reported> {
    let mut request = Campaign::new(suite, out);
    request.limits = keywords.limits()?;
    call.run(py, move |bench| {
        let report = request.run(bench)?.report;
        // Only the file has every run's history.
        let mut results = Results::read(&request.out)?;
        let mut page = None;
        if let Some(report) = report {
            results.cost = report.results.cost;
            page = Some(report.page);
        }
        let report = Findings::Comparison(results).into();
        Ok(Reported { report, page })
    })
}

#[pyfunction]
pub(crate) fn friction(
    py: Python<'_>,
    call: &Call,
    problems: Vec<GivenProblem<'_>>,
    changes: Vec<String>,
    keywords: Keywords<'_>,
) -> PyResult<Reported> {
    let mut request = Friction::new(problems);
    let target_error = keywords.real("target_error")?;
    request.target_error = target_error.unwrap_or(request.target_error);
    request.facets = keywords.counts("facets")?.unwrap_or(request.facets);
    request.rotations = keywords.count("rotations")?;
    request.seed = keywords.count("seed")?;
    request.time_limit = keywords.real("time_limit")?.unwrap_or(request.time_limit);
    request.threads = keywords.count("threads")?;
    request.scene = keywords.text("scene")?;
    request.set = changes;
    request.out = keywords.path("out")?;
    let study = call.run(py, move |bench| request.run(bench))?;
    Ok(Reported {
        page: study.page.clone(),
        report: Findings::Friction(study).into(),
    })
}

#[derive(IntoPyObject)]
pub(crate) struct Simulated<'py> {
    summary: Bound<'py, PyAny>,
    problem: Option<Problem>,
    page: Option<PathBuf>,
}

#[pyfunction]
pub(crate) fn simulate<'py>(
    py: Python<'py>,
    call: &Call,
    scene: String,
    solver: Option<String>,
    changes: Vec<String>,
    keywords: Keywords<'py>,
) -> PyResult<Simulated<'py>> {
    let mut request = Simulate::new(scene);
    request.solver = solver.unwrap_or(request.solver);
    request.set = changes;
    request.steps = keywords.count("steps")?;
    request.limits = keywords.limits()?;
    request.model = keywords.model()?;
    request.export = keywords.path("export")?;
    request.record = keywords.path("record")?;
    request.export_every = keywords.count("export_every")?;
    request.out = keywords.path("out")?;
    let simulated = call.run(py, move |bench| request.run(bench))?;
    let last_problem = simulated.last_problem.map(ProblemFile::from);
    Ok(Simulated {
        summary: pythonize(py, &simulated.summary)?,
        problem: last_problem.map(Problem::from),
        page: simulated.page,
    })
}

#[derive(IntoPyObject)]
pub(crate) struct Checked<'py> {
    outcome: Bound<'py, PyAny>,
    text: String,
    page: Option<PathBuf>,
}

#[pyfunction]
pub(crate) fn check<'py>(
    py: Python<'py>,
    call: &Call,
    baseline: PathBuf,
    problems: Vec<GivenProblem<'py>>,
    keywords: Keywords<'py>,
) -> PyResult<Checked<'py>> {
    let mut request = Check::new(baseline);
    request.results = keywords.path("results")?;
    request.problems = problems.into_iter().map(Input::from).collect();
    request.update = keywords.flag("update")?;
    request.tolerance = keywords.real("tol")?;
    request.suite = keywords.path("suite")?;
    request.time_limit = keywords.real("time_limit")?;
    request.threads = keywords.count("threads")?;
    request.device = keywords.text("device")?;
    request.out = keywords.path("out")?;
    request.junit = keywords.path("junit")?;
    request.markdown = keywords.path("markdown")?;

    let thresholds = &mut request.thresholds;
    let iteration_growth = keywords.real("iteration_growth")?;
    thresholds.iterations = iteration_growth.unwrap_or(thresholds.iterations);
    let residual_growth = keywords.real("residual_growth")?;
    thresholds.residual = residual_growth.unwrap_or(thresholds.residual);
    thresholds.velocities = keywords.real("velocity_change")?;
    thresholds.time = keywords.real("time_growth")?;

    let outcome = call.run(py, move |bench| request.run(bench))?;
    Ok(Checked {
        outcome: pythonize(py, &outcome)?,
        text: outcome.text().to_owned(),
        page: outcome.page,
    })
}

/// The `conebench` command. `interpreter`, given `arguments`, runs it again from `library`.
#[pyfunction]
pub(crate) fn run_command_line(
    py: Python<'_>,
    words: Vec<OsString>,
    interpreter: PathBuf,
    arguments: Vec<OsString>,
    library: PathBuf,
) -> u8 {
    let program = Program::interpreted(interpreter, arguments, library);
    py.detach(|| conebench::cli::run_as(program, Registry::standard(), words))
}
