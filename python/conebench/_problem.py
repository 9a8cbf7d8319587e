"""The frictional contact problem."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from . import _native
from ._call import call, warn

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._arrays import KeptMatrix
    from ._types import Block, Fit, Indices, Law, Matrix, PathLike, Vector

Copied = TypeVar("Copied")

# The rows of a contact, unless `dimension` or `blocks` says otherwise.
DEFAULT_DIMENSION = 3


class Problem:
    """Find impulses γ and velocities u = Nγ + r that obey each block's law.

    `N` is a NumPy array, nested lists or any of SciPy's sparse matrices, in any real dtype and order. The
    numbers are copied, and a problem never changes. Rows go contact by contact: normal, tangent 1, tangent 2.

    Args:
        N: The Delassus matrix.
        r: The velocities in the absence of impulses.
        mu: One friction coefficient for all contacts, or one for each that has no friction sets.
        blocks: What the rows are, if not all contacts. Each entry is "contact", "planar-contact", "unilateral",
            "bilateral", {"kind": "bounded", "lower": -1, "upper": 1} or
            {"kind": "contact", "friction": [[0.5, 0.5], [0.01, 0.01]]}.
        dimension: 2 makes all contacts planar.
        compliance: R ≥ 0, one number for all rows or one for each. It is added to N's diagonal.
        law: The law that the problem was posed under. Solvers that name none then take it.
        name: What results call it. By default that is "problem-" and its hash.
    """

    _handle: _native.Problem
    _name: str | None
    # What the problem's maker keeps with it, such as MuJoCo's state.
    _origin: object = None

    def __init__(
        self,
        N: Matrix,
        r: ArrayLike,
        mu: ArrayLike | None = None,
        *,
        blocks: Sequence[Block] | None = None,
        dimension: int | None = None,
        compliance: ArrayLike | None = None,
        law: Law | None = None,
        name: str | None = None,
    ) -> None:
        from . import _arrays

        keys = _block_keys(mu, blocks, dimension, compliance)
        free_velocities = _arrays.vector("r", r, _rows_of_each_block(keys))
        native = _native.Problem.assembled(keys, _arrays.triplets("N", N), free_velocities)
        self._handle = _finished(native, law)
        self._name = _checked_name(name)

    @classmethod
    def matrix_free(
        cls,
        M: Matrix,
        D: Matrix,
        k: ArrayLike,
        b: ArrayLike,
        mu: ArrayLike | None = None,
        *,
        blocks: Sequence[Block] | None = None,
        dimension: int | None = None,
        compliance: ArrayLike | None = None,
        law: Law | None = None,
        name: str | None = None,
    ) -> Problem:
        """The problem Mv = Dγ + k, u = Dᵀv + b, for which N = DᵀM⁻¹D and r = DᵀM⁻¹k + b.

        D has a row for each degree of freedom, so it is the transposed Jacobian. Rigid bodies are recognised,
        and then sweeps never form N. One number serves for all of k or b. The other arguments are those of `Problem`.
        """
        from . import _arrays

        keys = _block_keys(mu, blocks, dimension, compliance)
        directions = _arrays.triplets("D", D)
        freedoms, rows = directions.shape
        native = _native.Problem.matrix_free(
            keys,
            _arrays.triplets("M", M),
            directions,
            _arrays.vector("k", _arrays.spread("k", k, freedoms)),
            _arrays.vector("b", _arrays.spread("b", b, rows), _rows_of_each_block(keys)),
        )
        return cls._wrap(_finished(native, law), _checked_name(name))

    @classmethod
    def _wrap(cls, native: _native.Problem, name: str | None = None) -> Problem:
        problem = cls.__new__(cls)
        problem._handle = native
        problem._name = name
        return problem

    def velocities(self, impulses: ArrayLike, *, block: int | None = None) -> Vector:
        """u = Nγ + r. In a solver, it counts as one product.

        With `block`, it gives only that block's rows, as a Gauss-Seidel method needs them. A pass over all the blocks
        then counts as one product.
        """
        if block is None:
            return self._handle.velocities(impulses)
        return self._handle.block_velocities(_checked_block(block), impulses)

    def project(
        self, impulses: ArrayLike, *, block: int | None = None, facets: int | None = None, fit: Fit | None = None
    ) -> Vector:
        """The nearest impulses that the blocks allow. In a solver, it counts as one projection.

        A solver's problem projects on the cone or the pyramid of its run, and any other on the cone. With `block`, it
        takes and gives only that block's rows, and is not counted.
        """
        model = None if facets is None and fit is None else {"facets": facets, "fit": fit}
        if block is None:
            return self._handle.project(impulses, model)
        return self._handle.project_block(_checked_block(block), impulses, model)

    def with_slip(
        self,
        velocities: ArrayLike,
        *,
        block: int | None = None,
        law: Law | None = None,
        facets: int | None = None,
        fit: Fit | None = None,
    ) -> Vector:
        """û: under Coulomb's law u with μ‖u_T‖ added to each normal row, and under the relaxed law u itself.

        An answer is a fixed point of γ ↦ project(γ − step·û), for any step that is the same within each block.
        The law is by default the problem's `law`, and Coulomb's if it has none. With `block`, it takes and gives only
        that block's rows.
        """
        model = None if law is None and facets is None and fit is None else {"law": law, "facets": facets, "fit": fit}
        if block is None:
            return self._handle.with_slip(velocities, model)
        return self._handle.block_with_slip(_checked_block(block), velocities, model)

    def count(self, **counts: int) -> None:
        """Adds to a run's work what its solver did without `velocities`, as in `count(products=1)` for `N @ x`.

        Besides `products` and `factorizations`, it takes up to eight counters of the solver's own, such as `restarts`.
        """
        self._handle.count(counts)

    @property
    def parameters(self) -> dict[str, Any]:
        """What its runs hold as their `parameters`."""
        return self._handle.parameters()

    def with_parameters(self, **parameters: object) -> Problem:
        """The same problem as one of a study, whose cost `plot` can then draw against these. They join its name."""
        from . import _arrays

        plain = {key: _arrays.plain(value) for key, value in parameters.items()}
        for key, value in plain.items():
            if not isinstance(value, int | float | str):
                raise ValueError(f"{key}={value!r} is not allowed; give a number or a word")
        name = self._name and self._name + "".join(f";{key}={value}" for key, value in plain.items())
        changed = self._wrap(self._handle.with_parameters({**self.parameters, **plain}), name)
        changed._origin = self._origin
        return changed

    def named(self, name: str) -> Problem:
        """The same problem under another name."""
        renamed = self._wrap(self._handle, _checked_name(name))
        renamed._origin = self._origin
        return renamed

    def write(self, path: PathLike) -> None:
        """Writes a `.json` file, or an `.hdf5` one, which is FCLIB if that can hold the problem."""
        self._handle.write(path)

    @property
    def N(self) -> Matrix:
        """The Delassus matrix, with the compliance on its diagonal.

        Like `M` and `D`, it is a `scipy.sparse.csr_array`, or a dense array where SciPy is not installed.
        Forming it from M and D is on a solver's clock, and copying it is not.
        """
        return self._matrix("N", self._handle.delassus)

    @property
    def M(self) -> Matrix | None:
        """The mass matrix; None for an assembled problem."""
        return self._matrix("M", self._handle.mass)

    @property
    def D(self) -> Matrix | None:
        """The transposed Jacobian; None for an assembled problem."""
        return self._matrix("D", self._handle.directions)

    @cached_property
    def r(self) -> Vector:
        """The velocities in the absence of impulses."""
        return self._copy(self._handle.free_velocities)

    @cached_property
    def k(self) -> Vector | None:
        """The momentum in Mv = Dγ + k; None for an assembled problem."""
        return self._copy(self._handle.momentum)

    @cached_property
    def b(self) -> Vector | None:
        """The bias in u = Dᵀv + b; None for an assembled problem."""
        return self._copy(self._handle.bias)

    @cached_property
    def mu(self) -> Vector:
        """The friction coefficient of each contact that has no friction sets."""
        return self._copy(self._handle.mu)

    @cached_property
    def compliance(self) -> Vector:
        """R, for each row. `N` and `velocities` include it."""
        return self._copy(self._handle.compliance)

    @cached_property
    def scales(self) -> Vector:
        """For each row, the mean diagonal entry of N over its block. Dividing by it preconditions a step."""
        return self._copy(self._handle.scales)

    @cached_property
    def blocks(self) -> Sequence[Block]:
        """What the rows are, in the form that `Problem` takes."""
        return self._copy(lambda: tuple(self._handle.blocks()))

    @cached_property
    def offsets(self) -> Indices:
        """Block i has the rows from offsets[i] up to offsets[i + 1]."""
        return self._copy(self._handle.offsets)

    @cached_property
    def solution(self) -> Vector | None:
        """The impulses that came with the problem. Public files often hold zeros here, so judge them first."""
        return self._copy(self._handle.solution)

    @cached_property
    def hash(self) -> str:
        """A hash of the problem's numbers, as results hold it."""
        return self._copy(self._handle.hash)

    @property
    def name(self) -> str:
        """What results call it."""
        return self._name or f"problem-{self.hash}"

    @property
    def rows(self) -> int:
        """The length of γ, u and r."""
        return self._handle.rows()

    @property
    def contacts(self) -> int:
        """The number of contacts with rows of friction."""
        return self._handle.contacts()

    @property
    def law(self) -> Law | None:
        """In a solver, the law that its answer is judged on. Otherwise the problem's own, if it states one."""
        return cast("Law | None", self._handle.law())

    @property
    def facets(self) -> int | None:
        """In a solver, the facets of the run's pyramid. None stands for the cone."""
        return self._handle.facets()

    @property
    def fit(self) -> Fit | None:
        """In a solver, the fit of the run's pyramid."""
        return cast("Fit | None", self._handle.fit())

    @property
    def path(self) -> Path | None:
        """The file that it was read from."""
        return self._handle.path()

    @property
    def warnings(self) -> list[str]:
        """What had to be repaired or passed over when it was read or made."""
        return self._handle.warnings()

    def _copy(self, fetch: Callable[[], Copied]) -> Copied:
        """Fetches something, off a solver's clock. An array is made read-only, since it is kept."""
        begun = time.perf_counter()
        copied = fetch()
        if hasattr(copied, "flags"):
            copied.flags.writeable = False
        self._handle.add_copying_time(time.perf_counter() - begun)
        return copied

    @cached_property
    def _matrices(self) -> dict[str, KeptMatrix]:
        return {}

    def _matrix(self, name: str, fetch: Callable[[], _native.MatrixParts | None]) -> Matrix | None:
        kept = self._matrices.get(name)
        if kept is not None and kept.is_unchanged():
            return kept.matrix
        begun = time.perf_counter()
        from . import _arrays

        parts = fetch()
        if parts is None:
            return None
        matrix = _arrays.matrix_of(parts)
        self._matrices[name] = _arrays.KeptMatrix(matrix)
        self._handle.note_matrix_read()
        self._handle.add_copying_time(time.perf_counter() - begun - parts["forming_seconds"])
        return matrix

    def __setattr__(self, key: str, value: object) -> None:
        if not key.startswith("_"):
            raise AttributeError(f"a problem never changes, so `{key}` cannot be set; make another")
        super().__setattr__(key, value)

    def __repr__(self) -> str:
        return f"<Problem {self.name}: {self.rows} rows, {self.contacts} contacts>"

    def __getstate__(self) -> dict[str, Any]:
        return {
            "json": self._handle.to_json(),
            "name": self._name,
            "origin": self._origin,
            "parameters": self.parameters,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._handle = _native.Problem.from_json(state["json"]).with_parameters(state["parameters"])
        self._name = state["name"]
        self._origin = state["origin"]


def read(path: PathLike) -> Problem:
    """Reads an FCLIB, Siconos, JSON or Matrix Market problem. As on the command line, it also takes a dataset's
    name, a family's such as `tower;bodies=20`, or `scene:NAME;KEY=VALUE` for the last step of a scene."""
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"a {type(path).__name__} is no problem; give a Problem, a path or a dataset's name")
    with call() as native_call:
        native = _native.Problem.read(native_call, path)
    # As on the command line, results name a file by its path from the working folder.
    name = os.fspath(path) if native.path() is None else Path(os.path.relpath(path)).as_posix()
    return Problem._wrap(native, name)


def dataset(name: str) -> Problem:
    """A built-in problem, such as "sphere-stack". `datasets` lists them."""
    return Problem._wrap(_native.Problem.dataset(str(name)), name)


def datasets() -> list[str]:
    """The names of the built-in problems."""
    return _native.dataset_names()


def _block_keys(
    mu: ArrayLike | None, blocks: Sequence[Block] | None, dimension: int | None, compliance: ArrayLike | None
) -> dict[str, Any]:
    """The keys by which a JSON problem describes its blocks."""
    from . import _arrays

    keys = {"blocks": _arrays.plain(blocks), "dimension": _arrays.plain(dimension)}
    if isinstance(blocks, str):
        raise ValueError(f"blocks must list the blocks, as in [{blocks!r}] * 10")
    if mu is not None:
        keys["mu"] = _arrays.one_or_each("mu", mu)
    if compliance is not None:
        keys["compliance"] = _arrays.one_or_each("the compliance", compliance)
    return keys


def _rows_of_each_block(keys: dict[str, Any]) -> int | None:
    if keys["blocks"] is not None:
        return None
    return keys["dimension"] or DEFAULT_DIMENSION


def _finished(native: _native.Problem, law: Law | None) -> _native.Problem:
    for message in native.warnings():
        warn(message)
    return native.annotated({"law": law}, None)


def _checked_block(block: int) -> int:
    if block < 0:
        raise ValueError(f"there is no block {block}; they are counted from 0")
    return block


def _checked_name(name: str | None) -> str | None:
    if name is not None and not (isinstance(name, str) and name):
        raise ValueError(f"name={name!r} is not allowed; give some text")
    return name
