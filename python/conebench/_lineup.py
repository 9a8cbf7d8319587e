"""The solvers of one call, as the specs and the registry entries that the library takes."""

from __future__ import annotations

import functools
import importlib
import inspect
import itertools
from collections.abc import Container, Generator, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _native
from ._options import OptionTexts, extended, shown, spec_text
from ._problem import Problem
from ._solver import COMMON_KEYS, DEFINED, Solver

if TYPE_CHECKING:
    from ._types import ProblemLike, SolverLike, Solvers, Vector


class Entry:
    """A Python solver in the library's registry. `PythonMethod` in the native module reads its attributes."""

    def __init__(self, solver: Solver, name: str, origins: Mapping[int, object]) -> None:
        self.function = solver.function
        self.name = name
        self.law = solver.law
        self.iteration = solver.iteration
        self.may_rest = solver.may_rest
        self.restarts = solver.restarts
        self.takes_any_option = solver.takes_any_option
        self.origins = origins
        self.texts = OptionTexts()
        self.defaults: dict[str, str | None] = {}
        for key, default in solver.defaults.items():
            self.defaults[key] = None if default is inspect.Parameter.empty else self.texts.text_of(key, default)

    @property
    def named_objects(self) -> list[tuple[str, str]]:
        """The keys and texts in angle brackets that have an object."""
        return list(self.texts.objects)

    def start(self, native: _native.Problem, guess: Vector, texts: Mapping[str, str]) -> object:
        """Returns a generator, or a restarted solver's function."""
        options = {key: self.texts.value_of(key, text) for key, text in texts.items()}
        problem = Problem._wrap(native)
        problem._origin = self.origins.get(native.identity())
        if self.restarts or inspect.isgeneratorfunction(self.function):
            return self.function(problem, guess, **options)
        return _deferred(functools.partial(self.function, problem, guess, **options))


def _deferred(make_generator: functools.partial[Any]) -> Generator[object, None, object]:
    """Puts on the clock what a wrapper does before it returns its generator."""
    return (yield from make_generator())


class Lineup:
    """Turns solvers into specs, and collects the entries that those need."""

    def __init__(self, problems: Iterable[ProblemLike] = ()) -> None:
        self.entries: dict[str, Entry] = {}
        # The solvers that were given as objects, in their order.
        self.given: list[Solver] = []
        # The library hands a solver only a problem's numbers.
        self.origins = {each._handle.identity(): each._origin for each in problems if isinstance(each, Problem)}

    def specs(self, solvers: Solvers) -> list[str]:
        """Of one solver, or of lists of them."""
        each = [solver if isinstance(solver, str) else as_solver(solver) for solver in _flattened(solvers)]
        # A spec's name may stand for a solver that comes later in the list.
        for solver in each:
            if not isinstance(solver, str):
                self.entry(solver)
        return [self.spec(solver) for solver in each]

    def spec(self, solver: str | Solver) -> str:
        if isinstance(solver, str):
            return self.spec_of_text(solver)
        self.given.append(solver)
        entry = self.entry(solver)
        return extended(entry.name, _texts(entry, solver.options))

    def spec_of_text(self, spec: str) -> str:
        """With the options that its solver's decorator states, such as `facets`."""
        name, _, listed = spec.partition(":")
        defined = _defined_solver(name.strip())
        if defined is None:
            return spec
        entry = self.entries.get(defined.name) or self.entry(defined)
        if entry.function != defined.function:
            return spec
        typed_keys = {option.partition("=")[0].strip() for option in listed.split(",")}
        stated = {key: value for key, value in defined.options.items() if key not in typed_keys}
        return extended(spec, _texts(entry, stated))

    def entry(self, solver: Solver) -> Entry:
        """Functions of one name, as a class or a factory makes them, are numbered if labels tell them apart."""
        name = solver.name
        number = 1
        while name in self.entries:
            entry = self.entries[name]
            if entry.function == solver.function and entry.law == solver.law:
                return entry
            if "label" not in solver.options:
                raise ValueError(f"two solvers are named `{solver.name}`; tell them apart with name= or label=")
            number += 1
            name = f"{solver.name}.{number}"
        self.entries[name] = Entry(solver, name, self.origins)
        return self.entries[name]

    def add_for_rerun(self, earlier: Sequence[Solver], taken_names: Container[str]) -> None:
        """Offers the solvers of an earlier call and every other that has been defined, each as it is defined now."""
        importlib.import_module(f"{__package__}.peers")
        given_names = set(self.entries)
        for solver in earlier:
            functions_of_name = {id(other.function) for other in earlier if other.name == solver.name}
            may_be_redefined = solver.is_defined and len(functions_of_name) == 1
            if solver.name not in given_names:
                self.spec(DEFINED[solver.name].with_options(**solver.options) if may_be_redefined else solver)
        for name, solver in DEFINED.items():
            if name not in self.entries and name not in taken_names:
                self.spec(solver)


def _texts(entry: Entry, options: Mapping[str, object]) -> dict[str, str]:
    texts = {}
    for key, value in options.items():
        texts[key] = spec_text(key, value) if key in COMMON_KEYS else entry.texts.text_of(key, value)
    return texts


def as_solver(given: object) -> Solver:
    if isinstance(given, Solver):
        return given
    if isinstance(given, functools.partial) and isinstance(given.func, Solver) and not given.args:
        return given.func.with_options(**given.keywords)
    if not callable(given):
        raise ValueError(f'{given!r} is no solver; give a spec such as "pgs:omega=1.4", or a generator function')
    return Solver(given)


def with_options(solver: SolverLike, options: Mapping[str, object]) -> str | Solver:
    if isinstance(solver, str):
        return extended(solver, {key: spec_text(key, value) for key, value in options.items()})
    return as_solver(solver).with_options(**options)


def sweep(solver: SolverLike, /, **axes: Iterable[object]) -> list[str | Solver]:
    """The solver with every combination of these options' values, as a list for `compare`.

    `sweep(gradient, step=[0.1, 0.2])` and `sweep("pgs", omega=[1, 1.4], order=["file", "colored"])` are such lists.
    """
    lists = {}
    for key, values in axes.items():
        lists[key] = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        if not lists[key]:
            raise ValueError(f"{key} has no values to sweep")
    variants = []
    for point in itertools.product(*lists.values()):
        options = dict(zip(lists, point, strict=True))
        variants.append(_with_label_of_point(with_options(solver, options), options))
    return variants


def _with_label_of_point(solver: str | Solver, point: Mapping[str, object]) -> str | Solver:
    """A label that the user gave names the options too, so that the points differ in it."""
    if "label" in point:
        return solver
    suffix = "".join(f" {key}={shown(value)}" for key, value in point.items())
    if isinstance(solver, Solver):
        label = solver.options.get("label")
        return solver if label is None else solver.with_options(label=f"{label}{suffix}")
    name, colon, listed = solver.partition(":")
    options = [text + suffix if text.partition("=")[0].strip() == "label" else text for text in listed.split(",")]
    return name + colon + ",".join(options)


def _flattened(solvers: Solvers) -> Iterator[SolverLike]:
    if isinstance(solvers, Mapping):
        for label, solver in solvers.items():
            yield with_options(solver, {"label": label})
    elif isinstance(solvers, Iterable) and not isinstance(solvers, str):
        for item in solvers:
            yield from _flattened(item)
    else:
        yield solvers


def _defined_solver(name: str) -> Solver | None:
    if name not in DEFINED and name not in _native.built_in_solvers():
        importlib.import_module(f"{__package__}.peers")
    return DEFINED.get(name)
