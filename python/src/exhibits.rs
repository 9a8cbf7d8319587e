//! `plot` and `table`: their keywords as the library's requests, and what those return.

use std::path::PathBuf;

use conebench::commands::plot::{AxisRange, Plot, Selection};
use conebench::commands::table::Tabulate;
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::call::Call;
use crate::keywords::Keywords;
use crate::reports::Report;

/// The results that the package hands over.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct GivenResults<'py> {
    files: Vec<PathBuf>,
    /// Each with what tells it from the others.
    in_memory: Vec<(String, Bound<'py, Report>)>,
}

fn selection(results: &GivenResults<'_>, keywords: &Keywords<'_>) -> PyResult<Selection> {
    let mut selection = Selection::default();
    for (name, report) in &results.in_memory {
        selection
            .in_memory
            .push((name.clone(), report.get().results()?.clone()));
    }
    selection.stored = keywords.flag("stored")?;
    selection.tolerance = keywords.real("tol")?;
    selection.min_contacts = keywords.count("min_contacts")?;
    selection.max_contacts = keywords.count("max_contacts")?;
    selection.min_rows = keywords.count("min_rows")?;
    selection.max_rows = keywords.count("max_rows")?;
    selection.kinds = keywords.all_named("kind")?;
    selection.not_kinds = keywords.all_named("not_kind")?;
    Ok(selection)
}

fn axis_range(keywords: &Keywords<'_>, key: &str) -> PyResult<Option<AxisRange>> {
    let ends = keywords.ends(key)?;
    Ok(ends.map(|[low, high]| AxisRange { low, high }))
}

#[pyfunction]
pub(crate) fn plot<'py>(
    py: Python<'py>,
    call: &Call,
    results: GivenResults<'py>,
    out: PathBuf,
    keywords: Keywords<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut request = Plot::new(&results.files, out);
    request.selection = selection(&results, &keywords)?;
    request.problems = keywords.texts("problem")?;
    request.solvers = keywords.texts("solver")?;
    request.renames = keywords.text_pairs("rename")?;
    request.cost = keywords.named("cost")?;
    request.style = keywords.path("style")?;
    request.quantity = keywords.named("quantity")?;
    request.against_name = keywords.text("against")?;
    request.profile = keywords.flag("profile")?;
    request.width = keywords.real("width")?;
    request.height = keywords.real("height")?;
    request.title = keywords.text("title")?;
    request.xlabel = keywords.text("xlabel")?;
    request.ylabel = keywords.text("ylabel")?;
    request.xrange = axis_range(&keywords, "xrange")?;
    request.yrange = axis_range(&keywords, "yrange")?;
    let files = call.run(py, move |bench| request.run(bench))?;
    Ok(pythonize(py, &files)?)
}

#[pyfunction]
pub(crate) fn table<'py>(
    py: Python<'py>,
    call: &Call,
    results: GivenResults<'py>,
    keywords: Keywords<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut request = Tabulate::new(&results.files);
    request.selection = selection(&results, &keywords)?;
    request.problems = keywords.texts("problem")?;
    request.solvers = keywords.texts("solver")?;
    request.renames = keywords.text_pairs("rename")?;
    request.cost = keywords.named("cost")?;
    request.style = keywords.path("style")?;
    request.summary = keywords.flag("summary")?;
    request.width = keywords.real("width")?;
    request.out = keywords.path("out")?;
    let tables = call.run(py, move |bench| request.run(bench))?;
    Ok(pythonize(py, &tables)?)
}
