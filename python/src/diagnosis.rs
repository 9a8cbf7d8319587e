//! `explain` and `shrink`: their keywords as the library's requests, and what those return.

use std::path::PathBuf;

use conebench::commands::explain::Explain;
use conebench::commands::shrink::Shrink;
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::call::Call;
use crate::commands::impulses_of;
use crate::keywords::Keywords;
use crate::problem::Problem;

#[derive(IntoPyObject)]
pub(crate) struct Explained<'py> {
    explanation: Bound<'py, PyAny>,
    text: String,
    page: Option<PathBuf>,
}

#[pyfunction]
pub(crate) fn explain<'py>(
    py: Python<'py>,
    call: &Call,
    problem: (String, Bound<'py, Problem>),
    impulses: Option<&Bound<'py, PyAny>>,
    reference: Option<&Bound<'py, PyAny>>,
    keywords: Keywords<'py>,
) -> PyResult<Explained<'py>> {
    let (name, problem) = problem;
    let problem = problem.get();
    let mut request = Explain::of_problem(problem.as_input(&name));
    if let Some(impulses) = impulses {
        request.solution = Some(impulses_of(impulses, problem, "the impulses")?);
    }
    if let Some(reference) = reference {
        request.reference = Some(impulses_of(reference, problem, "the reference")?);
    }
    request.solver = keywords.text("solver")?;
    request.watch = keywords.count("watch")?;
    request.top = keywords.count("top")?;
    request.limits = keywords.limits()?;
    request.model = keywords.model()?;
    request.out = keywords.path("out")?;
    let explanation = call.run(py, move |bench| request.run(bench))?;
    Ok(Explained {
        explanation: pythonize(py, &explanation)?,
        text: explanation.text(),
        page: explanation.page,
    })
}

#[derive(IntoPyObject)]
pub(crate) struct Shrunken<'py> {
    part: Bound<'py, PyAny>,
    problem: Problem,
    summary: String,
}

#[pyfunction]
pub(crate) fn shrink<'py>(
    py: Python<'py>,
    call: &Call,
    problem: (String, Bound<'py, Problem>),
    solver: &str,
    keywords: Keywords<'py>,
) -> PyResult<Shrunken<'py>> {
    let (name, problem) = problem;
    let mut request = Shrink::new(problem.get().as_input(&name), solver);
    request.limits = keywords.limits()?;
    request.model = keywords.model()?;
    request.out = keywords.path("out")?;
    let shrunk = call.run(py, move |bench| request.run(bench))?;
    Ok(Shrunken {
        part: pythonize(py, &shrunk)?,
        problem: shrunk.file.into(),
        summary: shrunk.summary,
    })
}
