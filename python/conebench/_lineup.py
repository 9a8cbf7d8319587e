"""The solvers of one call, as the specs and the registry entries that the library takes."""

from __future__ import annotations

import functools
import importlib
import inspect
import itertools
import numbers
from collections.abc import Container, Generator, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._problem import Problem
from ._solver import COMMON_KEYS, DEFINED, Solver

if TYPE_CHECKING:
    from ._types import SolverLike, Solvers, Vector

# An option whose value is no number or word is shown by its `repr`, up to this many letters.
LONGEST_SHOWN_VALUE = 40
WORDS = {"true": True, "false": False, "none": None}


class Entry:
    """A Python solver in the library's registry. `PythonMethod` in the native module reads its attributes.

    A spec holds each option as text. This keeps the object that each text stands for, so any value can be an option.
    """

    def __init__(self, solver: Solver) -> None:
        self.function = solver.function
        self.name = solver.name
        self.law = solver.law
        self.iteration = solver.iteration
        self.may_rest = solver.may_rest
        self.restarts = solver.restarts
        self.takes_any_option = solver.takes_any_option
        self.values: dict[tuple[str, str], object] = {}
        self.defaults: dict[str, str | None] = {}
        for key, default in solver.defaults.items():
            self.defaults[key] = None if default is inspect.Parameter.empty else self.text_of(key, default)

    def text_of(self, key: str, value: object) -> str:
        """A text that stands for this value of the option, and for no other."""
        shown = _shown(value)
        text = shown
        number = 1
        while not _is_same(self.values.setdefault((key, text), value), value):
            number += 1
            text = f"{shown}#{number}"
        return text

    def start(self, native: _native.Problem, guess: Vector, texts: Mapping[str, str]) -> object:
        """Returns a generator, or a restarted solver's function."""
        options = {}
        for key, text in texts.items():
            options[key] = self.values[key, text] if (key, text) in self.values else _parsed(text)
        arguments = (Problem._wrap(native), guess)
        if self.restarts or inspect.isgeneratorfunction(self.function):
            return self.function(*arguments, **options)
        return _deferred(functools.partial(self.function, *arguments, **options))


def _deferred(make_generator: functools.partial[Any]) -> Generator[object, None, object]:
    """Puts on the clock what a wrapper does before it returns its generator."""
    return (yield from make_generator())


class Lineup:
    """Turns solvers into specs, and collects the entries that those need."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}

    def specs(self, solvers: Solvers) -> list[str]:
        """Of one solver, or of lists of them."""
        each = list(_flattened(solvers))
        # A spec's name may stand for a solver that comes later in the list.
        for solver in each:
            if not isinstance(solver, str):
                self.entry(as_solver(solver))
        return [self.spec(solver) for solver in each]

    def spec(self, solver: SolverLike) -> str:
        if isinstance(solver, str):
            return self.spec_of_text(solver)
        solver = as_solver(solver)
        entry = self.entry(solver)
        texts = {}
        for key, value in solver.options.items():
            texts[key] = _spec_text(key, value) if key in COMMON_KEYS else entry.text_of(key, value)
        return _extended(solver.name, texts)

    def spec_of_text(self, spec: str) -> str:
        name, _, listed = spec.partition(":")
        defined = _defined_solver(name.strip())
        if defined is None or defined.name in self.entries and self.entries[defined.name].function != defined.function:
            return spec
        given = {option.partition("=")[0].strip() for option in listed.split(",")}
        entry = self.entry(defined)
        texts = {key: entry.text_of(key, value) for key, value in defined.options.items() if key not in given}
        return _extended(spec, texts)

    def entry(self, solver: Solver) -> Entry:
        if solver.name not in self.entries:
            self.entries[solver.name] = Entry(solver)
        entry = self.entries[solver.name]
        if entry.function != solver.function or entry.law != solver.law:
            raise ValueError(f"two solvers are named `{solver.name}`; tell them apart with @cb.solver(name=...)")
        return entry

    def add_defined(self, taken_names: Container[str]) -> None:
        """Offers every other solver that has been defined, for a rerun whose specs are in a file."""
        importlib.import_module(f"{__package__}.peers")
        for name, solver in DEFINED.items():
            if name not in self.entries and name not in taken_names:
                self.spec(solver)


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
        return _extended(solver, {key: _spec_text(key, value) for key, value in options.items()})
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
    suffix = "".join(f" {key}={_shown(value)}" for key, value in point.items())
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


def _extended(spec: str, texts: Mapping[str, str]) -> str:
    for key, text in texts.items():
        separator = "," if ":" in spec else ":"
        spec += f"{separator}{key}={text}"
    return spec


def _spec_text(key: str, value: object) -> str:
    """The text of an option that the library reads itself."""
    if key == "facets" and value is None:
        return "0"
    if not isinstance(value, str | numbers.Real) and getattr(value, "shape", None) != ():
        raise ValueError(
            f"{key}={value!r} is not allowed; a spec holds one number, flag or word, and `sweep` makes several"
        )
    text = value if isinstance(value, str) else _shown(value)
    if "," in text:
        raise ValueError(f"{key}={text} is not allowed; a comma would end it")
    return text


def _shown(value: object) -> str:
    """Text that a spec can hold: one line, without commas."""
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, bool):
        return str(value).lower()
    text = value if isinstance(value, str) else getattr(value, "__name__", None) or repr(value)
    words = "".join(letter if letter.isprintable() and letter != "," else " " for letter in text).split()
    shown = " ".join(words) or repr(text)
    # An address changes from one process to the next.
    is_unwieldy = not isinstance(value, str) and (len(shown) > LONGEST_SHOWN_VALUE or " at 0x" in shown)
    return type(value).__name__ if is_unwieldy else shown


def _is_same(first: object, second: object) -> bool:
    are_numbers = isinstance(first, numbers.Number) and isinstance(second, numbers.Number)
    are_texts = isinstance(first, str) and isinstance(second, str)
    return first is second or ((are_numbers or are_texts) and first == second)


def _parsed(text: str) -> object:
    """The value of an option that was typed in a spec."""
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return WORDS.get(text.lower(), text)
