"""The commands as functions. Their keywords are the command line's flags, and None leaves a flag out."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._call import call, warn
from ._lineup import Lineup, with_options
from ._problem import Problem, read
from ._results import CheckOutcome, FrictionStudy, Record, Results, Run, Simulation

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._solver import Solver
    from ._types import Changes, Fit, Law, PathLike, ProblemLike, Problems, SolverLike, Solvers

# As for `conebench check --time`.
DEFAULT_TIME_GROWTH = 0.25


def solve(
    problem: ProblemLike,
    solver: SolverLike = "auto",
    *,
    guess: ArrayLike | PathLike | None = None,
    history: bool = False,
    save: PathLike | None = None,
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
    **options: object,
) -> Run:
    """Solves one problem. A solver that fails raises nothing, so look at the run's `status`.

    Args:
        problem: A `Problem`, a file or a dataset's name.
        solver: A spec such as "pgs:omega=1.4", or a solver in Python.
        guess: The impulses to start from, or their file. By default it starts from zero.
        history: Whether the run records its history.
        save: A `.json` file for the impulses, or an `.hdf5` one for the problem with them.
        tol: The residual that counts as solved, by default 1e-8. With 0, it runs to a limit.
        max_iter: The most iterations, by default 100,000.
        time_limit: The most seconds, solving and judging together.
        measure: "scaled" (the default), "natural", or a published measure: "faf", "siconos", "fclib".
        threads: The threads of a built-in solver, by default all cores. They never change its answer.
        device: The GPU solvers' adapter: its number, or a part of its name.
        law: "coulomb" or "relaxed", unless the spec names one. By default it is the law that a Python solver
            declares, else the problem's own, else the solver's usual one.
        facets: The facets of a pyramid in place of the cone.
        fit: "inner" or "outer": whether the pyramid's edges or its facets touch the cone.
        external: Solvers that are programs, as {name: command}.
        options: The solver's own options.
    """
    keywords = dict(locals())
    problem = as_problem(problem)
    default_to_pyramid_of(problem, keywords)
    if isinstance(problem.path, Path) and save is not None and _is_same_file(problem.path, save):
        raise ValueError(f"{os.fspath(save)}: this is the problem's own file; save under another name")
    lineup = Lineup([problem])
    solver = with_options(solver, options)
    spec = lineup.spec(solver)
    _warn_of_hidden_options(lineup, keywords)
    with call(lineup.entries.values(), external) as native_call:
        solved = _native.solve(native_call, (problem.name, problem._handle), spec, guess, keywords)
    return _run_of(solved, problem, solver)


def solve_batch(
    problems: Iterable[ProblemLike],
    solver: SolverLike = "ansgs-gpu",
    *,
    guesses: Iterable[ArrayLike | PathLike | None] | None = None,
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
    **options: object,
) -> list[Run]:
    """Solves many problems at once, and returns a run for each, as `solve` does. Each is judged by itself.

    A GPU solver takes them in one batch, and any other side by side on the threads. A run's `seconds` are an equal
    share of `run.batch["seconds"]`, and `time_limit` bounds that share. The other keywords are those of `solve`.

    Args:
        guesses: The impulses to start each problem from, with None for zero.
    """
    keywords = dict(locals())
    listed = [as_problem(problem) for problem in _each_problem(problems)]
    starts = [] if guesses is None else list(guesses)
    if guesses is not None and len(starts) != len(listed):
        raise ValueError(f"there are {len(starts)} guesses for {len(listed)} problems; give one for each")
    lineup = Lineup(listed)
    solver = with_options(solver, options)
    spec = lineup.spec(solver)
    _warn_of_hidden_options(lineup, keywords)
    handles = [(problem.name, problem._handle) for problem in listed]
    with call(lineup.entries.values(), external) as native_call:
        answers = _native.solve_batch(native_call, handles, spec, starts, keywords)
    return [_run_of(solved, problem, solver) for solved, problem in zip(answers, listed, strict=True)]


def _run_of(solved: _native.Solved, problem: Problem, solver: str | Solver) -> Run:
    run = Run._of(solved["report"].data())
    run.impulses = solved["impulses"]
    run.velocities = solved["velocities"]
    run._report = solved["report"]
    run._solver = solver
    if run.work is not None:
        # Within a solver, this work belongs to that solver's run too.
        problem.count(products=run.work.products, factorizations=run.work.factorizations)
    return run


def verify(
    problem: ProblemLike,
    impulses: ArrayLike | PathLike | Run,
    *,
    tol: float | None = None,
    measure: str | None = None,
    law: Law | None = None,
    facets: int | None = None,
    fit: Fit | None = None,
) -> Record:
    """The judge's whole verdict on impulses from anywhere: `status`, `residual`, `objective`, the largest violations,
    and the counts of open, sticking and sliding contacts.

    The model is by default that of a run or of a saved answer, else the problem's own law, else the Coulomb cone.
    The keywords are those of `solve`.
    """
    keywords = dict(locals())
    problem = as_problem(problem)
    if isinstance(impulses, Run):
        keywords["law"] = law or impulses.law
        default_to_pyramid_of(impulses, keywords)
        impulses = impulses.impulses
    else:
        default_to_pyramid_of(problem, keywords)
    with call() as native_call:
        return Record(_native.verify(native_call, problem._handle, impulses, keywords))


def judge(
    problem: ProblemLike,
    impulses: ArrayLike | PathLike | Run,
    *,
    measure: str | None = None,
    law: Law | None = None,
    facets: int | None = None,
    fit: Fit | None = None,
) -> float:
    """The residual of these impulses, which is infinite if they are not finite. `verify` says more.

    Bare impulses are judged on the problem's own law, else on Coulomb's, so name the `law` that they were found for.
    """
    return float(verify(problem, impulses, measure=measure, law=law, facets=facets, fit=fit).residual)


def compare(
    problems: Problems | None = None,
    solvers: Solvers | None = None,
    *,
    out: PathLike | None = None,
    repeats: int = 1,
    grid: Mapping[str, Iterable[object]] | None = None,
    warm: str | None = None,
    cost: str | None = None,
    budget: float | None = None,
    batch: bool = False,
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
) -> Results:
    """Races every solver on every problem, one run at a time, each with its history.

    The keywords not listed here are those of `solve`. A file that cannot be read is skipped with a warning, unless
    that leaves nothing to run.

    Args:
        problems: Problems, files, folders, sequences and the names of datasets, families and scenes, or a dict that
            names problems. By default, the plain datasets.
        solvers: Specs, solvers in Python and lists from `sweep`, or a dict that labels them. By default, a line-up
            of the built-in ones.
        out: The folder for the report. With None, nothing is written.
        repeats: How often each run is done. The report gives the median time and its range.
        grid: Takes each problem with every combination of these values, such as {"bodies": [10, 20]}. Any problem
            has "mu".
        warm: Where each step of a sequence starts: "own" (the default), that solver's last answer; "recorded", the
            stored guess; or "none".
        cost: What the report compares by: "seconds" (the default), "iterations", "products", "factorizations" or a
            solver's own counter.
        budget: Stops each run at its last iterate within this much of the cost.
        batch: Gives each solver all the problems at once, as `solve_batch` does. The runs have no history.
        time_limit: The most seconds of each run, by default 10.
        progress: Whether to show on stderr how far it has come.
    """
    keywords = dict(locals())
    listed = _listed_problems(problems)
    lineup = Lineup(listed)
    specs = [] if solvers is None else _not_empty(lineup.specs(solvers), "solver")
    with call(lineup.entries.values(), external, progress) as native_call:
        compared = _native.compare(native_call, _native_problems(listed), specs, _grid_axes(grid), keywords)
        in_memory = [problem for problem in listed if isinstance(problem, Problem)]
        results = Results(compared["report"], compared["page"], in_memory, lineup.given)
        if not results.runs and results.skipped:
            raise ValueError("; ".join(results.skipped))
    return results


def run(
    suite: PathLike,
    solvers: Solvers = (),
    *,
    out: PathLike,
    tol: float | None = None,
    max_iter: int | None = None,
    time_limit: float | None = None,
    measure: str | None = None,
    threads: int | None = None,
    device: str | int | None = None,
    external: Mapping[str, str] | None = None,
    progress: bool = False,
) -> Results:
    """Runs a suite's TOML file, whose specs may name solvers in Python.

    The runs are done in this process, so a memory limit is refused, and a second call does them all again. The
    keywords are those of `compare`, and win over the suite's limits.

    Args:
        solvers: Those that the suite names and no decorator has defined.
    """
    keywords = dict(locals())
    lineup = Lineup()
    lineup.specs(solvers)
    lineup.add_for_rerun([], external or {})
    with call(lineup.entries.values(), external, progress) as native_call:
        campaign = _native.run_campaign(native_call, suite, out, keywords)
    return Results(campaign["report"], campaign["page"])


def friction(
    problems: Problems | None = None,
    *,
    out: PathLike | None = None,
    target_error: float | None = None,
    facets: Sequence[int] | None = None,
    rotations: int | None = None,
    seed: int | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    scene: PathLike | None = None,
    set: Changes = (),
    progress: bool = False,
) -> FrictionStudy:
    """Measures how far friction pyramids are from the cone, and how many facets each motion or problem needs.

    Args:
        problems: As for `compare`. A recorded sequence is studied as one motion.
        out: The folder for the report. With None, nothing is written.
        target_error: The velocity error that a pyramid may have, by default 0.01.
        facets: The facet counts to try, by default 4, 8, 16, 32, 64 and 128.
        rotations: The turns of the tangent frames, besides their own.
        seed: The seed of a problem's rotations and a scene's nudges.
        time_limit: The most seconds for a solve, by default 4. A point that needs more is missing.
        threads: The points that are solved at once.
        scene: A scene whose whole motion is studied.
        set: Changes to that scene's parameters, as in `simulate`.
        progress: Whether to show on stderr how far it has come.
    """
    keywords = dict(locals())
    given = _native_problems(_listed_problems(problems))
    with call(progress=progress) as native_call:
        studied = _native.friction(native_call, given, _listed_changes(set), keywords)
        study = FrictionStudy(studied["report"], studied["page"])
        if not study.problems and not study.motions:
            raise ValueError("; ".join(study.skipped))
    return study


def simulate(
    scene: PathLike,
    solver: SolverLike | None = None,
    *,
    set: Changes = (),
    steps: int | None = None,
    out: PathLike | None = None,
    export: PathLike | None = None,
    export_every: int | None = None,
    record: PathLike | None = None,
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
    **options: object,
) -> Simulation:
    """Steps a scene. A step that the solver fails on ends the run, with a `failure` and a warning.

    The keywords not listed here are those of `solve`. The limits hold for each step, and the scene sets the defaults
    of `tol` and `max_iter`. A solver in Python is started anew at each step, with the last answer as its guess.

    Args:
        scene: A built-in scene's name, or a TOML file.
        solver: By default "pgs:order=colored".
        set: Changes to the scene's parameters or settings, such as {"bodies": 50}.
        steps: The number of steps, in place of the scene's.
        out: The folder for tables, plots, pictures, an animation and VTK files.
        export: A `.json` or `.hdf5` file for the last step's problem.
        export_every: Exports every so many steps instead, each with its number in the file's name.
        record: The folder for every step's problem, as a sequence for `compare`.
        progress: Whether to show on stderr how far it has come.
    """
    keywords = dict(locals())
    if solver is None and options:
        raise ValueError(f"there is no keyword `{next(iter(options))}`; a solver's option needs a solver")
    lineup = Lineup()
    spec = None if solver is None else lineup.spec(with_options(solver, options))
    _warn_of_hidden_options(lineup, keywords)
    with call(lineup.entries.values(), external, progress) as native_call:
        simulated = _native.simulate(native_call, os.fspath(scene), spec, _listed_changes(set), keywords)
    simulation = Simulation(simulated["summary"])
    simulation.page = simulated["page"]
    simulation.problem = None if simulated["problem"] is None else Problem._wrap(simulated["problem"])
    if simulation.failure is not None:
        warn(f"the run stopped at {simulation.failure}")
    return simulation


def check(
    baseline: Results | PathLike,
    results: Results | PathLike | None = None,
    *,
    problems: Problems | None = None,
    solvers: Solvers = (),
    update: bool = False,
    iteration_growth: float | None = None,
    residual_growth: float | None = None,
    velocity_change: float | None = None,
    tol: float | None = None,
    time: bool = False,
    time_growth: float | None = None,
    out: PathLike | None = None,
    junit: PathLike | None = None,
    markdown: PathLike | None = None,
    suite: PathLike | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
    device: str | int | None = None,
    external: Mapping[str, str] | None = None,
    progress: bool = False,
) -> CheckOutcome:
    """Gates a change: holds results to a baseline, run by run. A regression raises nothing, so look at `passed`.

    Args:
        baseline: Results, or their file or folder; or the `simulation.json` or the folder of a simulation.
        results: The results to check. By default, what the baseline records is run again, and each Python solver is
            the latest that was defined under its name.
        problems: For a rerun, the problems in memory that a stored baseline names.
        solvers: For a rerun of a stored baseline, the solvers that have no decorator, or objects among their options.
        update: Whether the new results replace the baseline's file.
        iteration_growth: The share by which the iterations to the tolerance may grow.
        residual_growth: The share by which an unsolved run's residual may grow, at equal iterations.
        velocity_change: How far unique velocities may move, relative to the load.
        tol: For simulations, the metres by which a point of a body may move, by default 1e-6.
        time: Whether to gate times too, which needs three repeats on one machine.
        time_growth: The share by which a median time may grow, by default 0.25.
        out: The folder for a page with the old and the new curves.
        junit: A file for JUnit XML.
        markdown: A file for the table as Markdown.
        suite: A suite whose external solvers a rerun takes.
        time_limit: The seconds after which a rerun that hangs is ended.
        threads, device, external, progress: As for `compare`.
    """
    keywords = dict(locals())
    if time_growth is not None and not time:
        raise ValueError("time_growth has no effect without time=True")
    if time and time_growth is None:
        keywords["time_growth"] = DEFAULT_TIME_GROWTH
    if update and isinstance(baseline, Results):
        raise ValueError("update needs the baseline as a file; write it first")

    listed = _listed_problems(problems)
    earlier_solvers = []
    if isinstance(baseline, Results) and results is None:
        listed.extend(baseline._problems)
        earlier_solvers = baseline._solvers
    lineup = Lineup(listed)
    if lineup.specs(solvers) and results is not None:
        raise ValueError("solvers apply only to a rerun; drop them, or the results")
    if results is None:
        lineup.add_for_rerun(earlier_solvers, external or {})

    with tempfile.TemporaryDirectory() as folder, call(lineup.entries.values(), external, progress) as native_call:
        if results is not None:
            keywords["results"] = _as_file(results, Path(folder, "results.json"))
        baseline_file = _as_file(baseline, Path(folder, "baseline.json"))
        checked = _native.check(native_call, baseline_file, _native_problems(listed), keywords)
    outcome = CheckOutcome(checked["outcome"])
    outcome["runs"] = [Record(run) for run in outcome["runs"]]
    outcome.page = checked["page"]
    outcome._text = checked["text"]
    return outcome


def as_problem(given: ProblemLike) -> Problem:
    return given if isinstance(given, Problem) else read(given)


def default_to_pyramid_of(source: Problem | Run, keywords: dict[str, Any]) -> None:
    """A problem has a pyramid only within a solver, where it carries its run's whole model."""
    if keywords["facets"] is None and source.facets is not None:
        keywords["facets"] = source.facets
        keywords["fit"] = keywords["fit"] or source.fit


def _warn_of_hidden_options(lineup: Lineup, keywords: Mapping[str, Any]) -> None:
    for solver in lineup.given:
        for key in solver.defaults:
            is_given = keywords.get(key) is not None and keywords[key] is not False
            if is_given and key not in solver.options:
                warn(
                    f"{key}= goes to the bench, not to {solver.name}'s own option; set that by with_options({key}=...)"
                )


def _is_same_file(first: PathLike, second: PathLike) -> bool:
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)


def _listed_problems(problems: Problems | None) -> list[ProblemLike]:
    return [] if problems is None else _not_empty(list(_each_problem(problems)), "problem")


def _each_problem(problems: Problems) -> Iterator[ProblemLike]:
    if isinstance(problems, Problem | str | os.PathLike):
        yield problems
    elif isinstance(problems, Mapping):
        for name, problem in problems.items():
            yield as_problem(problem).named(str(name))
    elif isinstance(problems, Iterable):
        for item in problems:
            yield from _each_problem(item)
    else:
        raise ValueError(f"{problems!r} is no problem; give a Problem, a path or a dataset's name")


def _native_problems(problems: list[ProblemLike]) -> list[tuple[str, _native.Problem] | PathLike]:
    return [(given.name, given._handle) if isinstance(given, Problem) else given for given in problems]


def _not_empty(items: list[Any], noun: str) -> list[Any]:
    """The library would take an empty list for its defaults, and so hide a search that found nothing."""
    if not items:
        raise ValueError(f"the list of {noun}s is empty; give at least one, or None for the default")
    return items


def _listed_changes(changes: Changes) -> list[str]:
    if isinstance(changes, str):
        return [changes]
    if not isinstance(changes, Mapping):
        return [str(change) for change in changes]
    return [f"{key}={_change_text(value)}" for key, value in changes.items()]


def _change_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _grid_axes(grid: Mapping[str, Iterable[object]] | None) -> list[tuple[str, list[str]]]:
    if not isinstance(grid, Mapping | None):
        raise ValueError(f'grid={grid!r} is not allowed; give a dict such as {{"bodies": [10, 20]}}')
    axes = []
    for key, values in (grid or {}).items():
        listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        axes.append((key, [_change_text(value) for value in listed]))
    return axes


def _as_file(results: Results | PathLike, spare_file: Path) -> PathLike:
    if not isinstance(results, Results):
        return results
    results.write(spare_file)
    return spare_file
