"""Finding out why a solver fails: where its error sits, and the smallest problem on which it still does."""

from __future__ import annotations

import html
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from . import _native
from ._call import call
from ._commands import as_problem, default_to_pyramid_of
from ._lineup import Lineup
from ._problem import Problem
from ._results import Record, Run, framed

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._types import Fit, Law, PathLike, ProblemLike, SolverLike


class Explanation(Record):
    """Where an answer's error sits. Beside the keys below, it has all that `explain --json` prints."""

    residual: float
    # The worst first, each with its index as `block`, its `state` and its `share` of the squared error.
    blocks: list[Record]
    # Those whose state kept changing while the solver was watched.
    switching: list[Record]
    # The report's `index.html`, if one was written.
    page: Path | None
    _text: str

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._text)}</pre>" if self.page is None else framed(self.page)


class Shrunk(Record):
    """A problem from which no block can be taken without the solver's failure changing."""

    # The blocks of the original that are left.
    blocks: list[int]
    # The solver's failure on them.
    run: Record
    problem: Problem
    # Where it came from and how the solver fails on it.
    summary: str

    def __repr__(self) -> str:
        return self.summary


def explain(
    problem: ProblemLike,
    impulses: ArrayLike | PathLike | Run | None = None,
    *,
    solver: SolverLike | None = None,
    reference: ArrayLike | PathLike | Run | None = None,
    watch: int | None = None,
    top: int | None = None,
    out: PathLike | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
    time_limit: float | None = None,
    measure: str | None = None,
    threads: int | None = None,
    device: str | int | None = None,
    law: Law | None = None,
    facets: int | None = None,
    fit: Fit | None = None,
    external: Mapping[str, str] | None = None,
) -> Explanation:
    """Says which blocks hold an answer's error, how they differ from a right answer, and which keep switching.

    The model is by default as for `verify`. The keywords not listed here are those of `solve`.

    Args:
        impulses: The answer, or a run from `solve`. With None, the solver finds it.
        solver: It goes on from the answer, and is watched for blocks that keep changing their state. By default
            it is the solver of the run or of the saved answer.
        reference: The answer to compare with. By default it is the problem's own, or else one from "auto".
        watch: The iterations for which the solver is watched, by default 100.
        top: Keeps only so many of the worst blocks.
        out: The folder for a page, with a picture where the problem has geometry.
    """
    keywords = dict(locals())
    problem = as_problem(problem)
    if isinstance(impulses, Run):
        keywords["law"] = law or impulses.law
        keywords["tol"] = tol if tol is not None else impulses.tolerance or None
        default_to_pyramid_of(impulses, keywords)
        solver = solver or impulses._solver
    lineup = Lineup([problem])
    keywords["solver"] = None if solver is None else lineup.specs(solver)[0]
    with call(lineup.entries.values(), external) as native_call:
        named = (problem.name, problem._handle)
        explained = _native.explain(native_call, named, _impulses(impulses), _impulses(reference), keywords)
    explanation = Explanation(explained["explanation"])
    for key in ("blocks", "switching"):
        explanation[key] = [Record(block) for block in explanation[key]]
    explanation.page = explained["page"]
    explanation._text = explained["text"]
    return explanation


def shrink(
    problem: ProblemLike,
    solver: SolverLike,
    *,
    out: PathLike | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
    time_limit: float | None = None,
    measure: str | None = None,
    threads: int | None = None,
    device: str | int | None = None,
    law: Law | None = None,
    facets: int | None = None,
    fit: Fit | None = None,
    external: Mapping[str, str] | None = None,
    progress: bool = False,
) -> Shrunk:
    """Cuts a problem down to a few blocks on which a solver still fails in the same way.

    Every trial is a whole run, so a lower `max_iter` makes it much quicker. The keywords are those of `solve`, and
    `out` is a `.json` or `.hdf5` file for the small problem.
    """
    keywords = dict(locals())
    problem = as_problem(problem)
    lineup = Lineup([problem])
    spec = lineup.specs(solver)[0]
    with call(lineup.entries.values(), external, progress) as native_call:
        shrunken = _native.shrink(native_call, (problem.name, problem._handle), spec, keywords)
    shrunk = Shrunk(blocks=shrunken["part"]["blocks"], run=Record(shrunken["part"]["run"]))
    shrunk.problem = Problem._wrap(shrunken["problem"])
    shrunk.summary = shrunken["summary"]
    return shrunk


def _impulses(given: ArrayLike | PathLike | Run | None) -> ArrayLike | PathLike | None:
    if not isinstance(given, Run):
        return given
    if not hasattr(given, "impulses"):
        raise ValueError("the runs of `compare` keep no impulses; give a run from `solve`, or only the solver")
    return given.impulses
