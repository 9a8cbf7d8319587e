"""A paper's figures and tables, from results in memory or in files. Nothing is solved."""

from __future__ import annotations

import base64
import html
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._call import call
from ._results import Record, Results

if TYPE_CHECKING:
    from ._types import Names, PathLike, ResultsLike

# The images that a notebook can show, by their files' endings.
MEDIA_TYPES = {".svg": "image/svg+xml", ".png": "image/png"}
# The width at which it shows them, in pixels.
IMAGE_WIDTH = 520


class Figure(Record):
    """The files that `plot` wrote: the `image` and its `data`, or a whole report's `page`."""

    # The pgfplots source beside a PDF.
    pgfplots: Path | None
    # Against a parameter: each solver's `exponent`, with the `low` and `high` ends of its 95% interval.
    fits: list[Record]
    # What its caption should say.
    remarks: list[str]

    @classmethod
    def _of(cls, data: Mapping[str, Any]) -> Figure:
        figure = cls(pgfplots=None, remarks=data.get("remarks", []))
        figure["fits"] = [Record(fit) for fit in data.get("fits", [])]
        for key in ("image", "data", "pgfplots", "page"):
            if key in data:
                figure[key] = Path(data[key])
        return figure

    def _repr_html_(self) -> str | None:
        media_type = MEDIA_TYPES.get(self.get("image", Path()).suffix)
        if media_type is None:
            return None
        content = base64.b64encode(self.image.read_bytes()).decode()
        image = f'<img width="{IMAGE_WIDTH}" src="data:{media_type};base64,{content}">'
        return image + "".join(f"<p>{html.escape(remark)}</p>" for remark in self.remarks)


class Tables(Record):
    """What `table` made. It prints as the command's text."""

    text: str
    # For `\input`, in a document that uses the package booktabs.
    latex: str
    markdown: str
    # What their captions should say.
    remarks: list[str]

    def __repr__(self) -> str:
        return self.text + "".join(f"note: {remark}\n" for remark in self.remarks)

    def _repr_markdown_(self) -> str:
        return self.markdown


def plot(
    results: ResultsLike,
    out: PathLike,
    *,
    against: str | None = None,
    profile: bool = False,
    quantity: str | None = None,
    cost: str | None = None,
    tol: float | None = None,
    stored: bool = False,
    problem: Names | None = None,
    solver: Names | None = None,
    min_contacts: int | None = None,
    max_contacts: int | None = None,
    min_rows: int | None = None,
    max_rows: int | None = None,
    kind: Names | None = None,
    not_kind: Names | None = None,
    rename: Mapping[str, str] | None = None,
    style: PathLike | None = None,
    width: float | None = None,
    height: float | None = None,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    xrange: Sequence[float | None] | None = None,
    yrange: Sequence[float | None] | None = None,
) -> Figure:
    """Draws one figure for a paper, or the whole report again. By default it draws convergence.

    Args:
        results: `Results`, their files or folders, or a dict that names several.
        out: A `.svg`, `.png`, `.pdf` or `.tex` file, or a folder for a whole report. A `.tex` file is pgfplots.
        against: The horizontal axis. "time", "iteration" or a counter gives convergence. "step", a parameter,
            "contacts", "rows" or a solver's option gives the cost against that.
        profile: Whether to draw performance profiles.
        quantity: The vertical axis of convergence: "residual", "objective-gap", "objective", "approach-speed",
            "cone-violation", "joint-violation" or "increment". Along a sequence, "residual" replaces the cost.
        cost: "seconds", "iterations", "products", "factorizations" or a solver's own counter. By default it is that of
            the runs' budget, or else seconds.
        tol: Ends each run where its history first meets this tolerance.
        stored: Whether to add the built-in solvers' stored runs on the same datasets. Their times are not used.
        problem: Keeps the problems whose name has one of these in it, or matches it as a glob.
        solver: Keeps the runs whose label is one of these, or matches it as a glob.
        min_contacts, max_contacts, min_rows, max_rows: Keep the problems of these sizes.
        kind: Keeps the problems that are of all these kinds, such as "joints" or "compliant".
        not_kind: Leaves out those of any of these.
        rename: The name to show for each of some labels.
        style: A TOML file of the solvers' names, colours and order, and of the size and the font.
        width: In millimetres, by default 85, or 175 for several panels.
        height: Of one panel without the legend, in millimetres, by default 62.
        title: The figure's title. An empty one also removes a lone panel's.
        xlabel, ylabel: Replace the axes' labels.
        xrange, yrange: (low, high), of which either may be None.
    """
    keywords = dict(locals())
    with call() as native_call:
        return Figure._of(_native.plot(native_call, _given(results), out, keywords))


def table(
    results: ResultsLike,
    out: PathLike | None = None,
    *,
    summary: bool = False,
    cost: str | None = None,
    tol: float | None = None,
    stored: bool = False,
    problem: Names | None = None,
    solver: Names | None = None,
    min_contacts: int | None = None,
    max_contacts: int | None = None,
    min_rows: int | None = None,
    max_rows: int | None = None,
    kind: Names | None = None,
    not_kind: Names | None = None,
    rename: Mapping[str, str] | None = None,
    style: PathLike | None = None,
    width: float | None = None,
) -> Tables:
    """Makes tables that fit a column, with the best of each comparison in bold.

    The keywords not listed here are those of `plot`.

    Args:
        out: A `.tex`, `.md` or `.csv` file. With None, nothing is written.
        summary: Whether to give only each solver's count of solved problems and its mean cost.
        width: The most that a LaTeX table may take, in millimetres, by default 85.
    """
    keywords = dict(locals())
    with call() as native_call:
        return Tables(_native.table(native_call, _given(results), keywords))


def _given(results: ResultsLike) -> dict[str, list[Any]]:
    """Results in memory that have no name go by their report's folder, or else by their place in the list."""
    given: dict[str, list[Any]] = {"files": [], "in_memory": []}
    if isinstance(results, Mapping):
        for name, part in results.items():
            report = part._report if isinstance(part, Results) else _native.Report.read_results(part)
            given["in_memory"].append((str(name), report))
        return given
    parts = results if isinstance(results, Iterable) and not isinstance(results, str | Results) else [results]
    for number, part in enumerate(parts, start=1):
        if isinstance(part, Results):
            given["in_memory"].append((part.page.parent.name if part.page else str(number), part._report))
        elif isinstance(part, str | os.PathLike):
            given["files"].append(part)
        else:
            raise ValueError(f"a {type(part).__name__} is no results; give what `compare` returns, or its folder")
    return given
