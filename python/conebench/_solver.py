"""Solvers that are written in Python."""

from __future__ import annotations

import functools
import importlib
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, TypeAlias, overload

from . import _native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._types import Fit, Law

GeneratorFunction: TypeAlias = Callable[..., Iterator[Any]]
RestartFunction: TypeAlias = Callable[..., Callable[[int, float], "Attempt"]]

# Every solver's spec takes these, so they cannot be a function's own options.
COMMON_KEYS = ("law", "facets", "fit", "label")
LAWS = ("coulomb", "relaxed")
# A function that has a built-in solver's name gets this before it, so that no result is taken for the other's.
PREFIX_AFTER_CLASH = "py."

# The latest solver of each name, for specs such as "gradient:step=0.2" and for the reruns of `check`.
DEFINED: dict[str, Solver] = {}


class Unsupported(Exception):
    """A solver raises this for a problem or a model that it does not take. Its run ends as `unsupported`."""


class Attempt(NamedTuple):
    """What one run of a `restarted` solver gives."""

    impulses: ArrayLike
    # The iterations done. Fewer than the limit mean that the solver stopped by its own test.
    iterations: int
    # The solver's own time, without the conversion of its answer. With None, the whole call is timed.
    seconds: float | None = None


class Solver:
    """A function with what the bench must know of it. `solver` and `restarted` make one.

    Calling it calls the function, so one solver can use another.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        law: Law | None = None,
        iteration: str = "iteration",
        may_rest: bool = False,
        restarts: bool = False,
        options: Mapping[str, object] | None = None,
    ) -> None:
        self.options = dict(options or {})
        if isinstance(function, functools.partial) and not function.args:
            self.options = {**function.keywords, **self.options}
            function = function.func
        if isinstance(function, Solver):
            raise ValueError(f"{function.name} is already a solver; change its label, law or options with with_options")
        self.function = function
        # Not `functools.update_wrapper`: a wrapper of this solver would then show the function's defaults, and a run
        # would pass those in place of `self.options`.
        self.__name__ = getattr(function, "__name__", type(function).__name__)
        self.__doc__ = function.__doc__
        self.name: str = _usable_name(name or self.__name__)
        self.law = law
        self.iteration = iteration
        self.may_rest = may_rest
        self.restarts = restarts
        # Whether a decorator made it, so that a later definition of its name replaces it.
        self.is_defined = False

        if law is not None and law not in LAWS:
            raise ValueError(f"law: there is no `{law}`; choose from {', '.join(LAWS)}")
        if not restarts and not _makes_generator(function):
            raise ValueError(f"{self.name} is no generator; it must `yield` its impulses after each iteration")
        self.defaults, self.takes_any_option = _options_of(function, self.name)

    def with_options(self, **options: object) -> Solver:
        """The same solver with these keyword arguments. It also takes `law`, `facets`, `fit` and `label`."""
        changed = Solver.__new__(Solver)
        vars(changed).update(vars(self))
        changed.options = {**self.options, **options}
        return changed

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        own = {key: value for key, value in self.options.items() if key not in COMMON_KEYS}
        return self.function(*arguments, **{**own, **options})

    def __repr__(self) -> str:
        options = "".join(f" {key}={value!r}" for key, value in self.options.items())
        return f"<Solver {self.name}{options}>"

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """Pickle finds a function by its name in its module, where the decorator has put the solver."""
        module = getattr(self.function, "__module__", "")
        name = getattr(self.function, "__name__", "")
        in_module = getattr(sys.modules.get(module), name, None)
        if isinstance(in_module, Solver) and in_module.function is self.function:
            return _imported, (module, name, self.options)
        return super().__reduce_ex__(protocol)


def _imported(module: str, name: str, options: Mapping[str, object]) -> Solver:
    found: Solver = getattr(importlib.import_module(module), name)
    return found.with_options(**options)


@overload
def solver(function: GeneratorFunction, /) -> Solver: ...


@overload
def solver(
    *,
    law: Law | None = ...,
    facets: int | None = ...,
    fit: Fit | None = ...,
    name: str | None = ...,
    label: str | None = ...,
    iteration: str = ...,
    may_rest: bool = ...,
) -> Callable[[GeneratorFunction], Solver]: ...


def solver(
    function: GeneratorFunction | None = None,
    /,
    *,
    law: Law | None = None,
    facets: int | None = None,
    fit: Fit | None = None,
    name: str | None = None,
    label: str | None = None,
    iteration: str = "iteration",
    may_rest: bool = False,
) -> Solver | Callable[[GeneratorFunction], Solver]:
    """Makes a solver of a generator function `f(problem, guess, **options)`.

    Each `yield` is an iteration, and gives one impulse for each row. The bench keeps the clock and the limits, and
    stops the generator when the judge accepts an iterate, so it needs no stopping test. An exception ends the run as
    `crashed`. The function's keyword arguments are the solver's options.

    Args:
        law: The law that it solves. Only a call or a spec that names another overrides this. With None, the solver
            must follow `problem.law`, as it does by using `problem.with_slip`.
        facets: The facets of the pyramid that it solves, if it is not the cone.
        fit: That pyramid's fit.
        name: What specs call it. By default that is the function's name.
        label: What tables call it. By default that is its name and its options.
        iteration: What one iteration is, in the singular: "sweep", "Newton step".
        may_rest: Whether its impulses can stand still while it makes progress, as ADMM's can. Such a solver is
            never stopped as `stalled`.
    """

    def define(function: GeneratorFunction) -> Solver:
        made = Solver(function, name=name, law=law, iteration=iteration, may_rest=may_rest)
        return _defined(made, facets, fit, label)

    return define if function is None else define(function)


def restarted(
    *,
    law: Law | None = None,
    facets: int | None = None,
    fit: Fit | None = None,
    name: str | None = None,
    label: str | None = None,
    iteration: str = "iteration",
) -> Callable[[RestartFunction], Solver]:
    """Makes a solver of another library's, which cannot be paused after each iteration.

    The function `f(problem, guess, **options)` translates the problem, off the clock. It returns a function
    `attempt(max_iter, tol)`, which runs the solver from the guess, factorisations included, and returns an `Attempt`.
    The bench calls that with rising limits and falling tolerances until the judge accepts the answer. It then finds
    the lowest limit that passes, and reports the time of that one run. The arguments are those of `solver`.
    """

    def define(function: RestartFunction) -> Solver:
        made = Solver(function, name=name, law=law, iteration=iteration, restarts=True)
        return _defined(made, facets, fit, label)

    return define


def ending_of(exception: Exception) -> tuple[bool, str]:
    """Whether a solver that raised this has refused the problem, and its run's reason. The native module calls it."""
    if isinstance(exception, Unsupported):
        return True, str(exception) or "the solver does not take this problem"
    summary = f"{type(exception).__name__}: {exception}".removesuffix(": ").splitlines()[0]
    frames = traceback.extract_tb(exception.__traceback__)
    users_frames = [frame for frame in frames if not Path(frame.filename).is_relative_to(Path(__file__).parent)]
    if users_frames:
        last = users_frames[-1]
        summary += f" (in {last.name}, {Path(last.filename).name}, line {last.lineno})"
    reason = summary + "\n" + "".join(traceback.format_exception(exception)).rstrip()
    return False, reason.encode(errors="backslashreplace").decode()


def _defined(made: Solver, facets: int | None, fit: Fit | None, label: str | None) -> Solver:
    for key, value in {"facets": facets, "fit": fit, "label": label}.items():
        if value is not None:
            made.options[key] = value
    made.is_defined = True
    DEFINED[made.name] = made
    return made


def _usable_name(name: str) -> str:
    if not re.fullmatch(r"[\w.-]+", name):
        raise ValueError(f"`{name}` cannot name a solver; give a name= of letters, digits, -, _ and .")
    return PREFIX_AFTER_CLASH + name if name in _native.built_in_solvers() else name


def _makes_generator(function: Callable[..., Any]) -> bool:
    candidates = (function, inspect.unwrap(function), type(function).__call__)
    return any(inspect.isgeneratorfunction(candidate) for candidate in candidates)


class FunctionOptions(NamedTuple):
    # Each keyword's default, which is `inspect.Parameter.empty` if it has none.
    defaults: dict[str, object]
    takes_any: bool


def _options_of(function: Callable[..., Any], name: str) -> FunctionOptions:
    signature = inspect.signature(function)
    try:
        taken = signature.bind_partial("problem", "guess").arguments
    except TypeError:
        raise ValueError(f"{name} must take the problem and the guess as its first two arguments") from None
    defaults = {}
    takes_any = False
    for key, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            takes_any = True
        elif key not in taken and parameter.kind is not parameter.VAR_POSITIONAL:
            defaults[key] = parameter.default
    for key in COMMON_KEYS:
        if key in defaults:
            raise ValueError(
                f"{name} cannot have the option `{key}`, which is the bench's own; the run's model is in problem.law, "
                "problem.facets and problem.fit"
            )
    return FunctionOptions(defaults, takes_any)
