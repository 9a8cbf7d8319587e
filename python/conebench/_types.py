"""The names in the package's annotations. Only a type checker imports this."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._problem import Problem
from ._results import Results
from ._solver import Solver

Vector: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.integer[Any]]
# A NumPy array, nested lists, or one of SciPy's sparse matrices.
Matrix: TypeAlias = Any
PathLike: TypeAlias = str | os.PathLike[str]

Law: TypeAlias = Literal["coulomb", "relaxed"]
Fit: TypeAlias = Literal["inner", "outer"]
# An entry of a JSON problem's `blocks`.
Block: TypeAlias = str | Mapping[str, Any]

# A problem, or the name of a file, a folder, a dataset or a scene's step.
ProblemLike: TypeAlias = Problem | PathLike
Problems: TypeAlias = ProblemLike | Mapping[str, ProblemLike] | Iterable["Problems"]
# A spec such as "pgs:omega=1.4", a solver, or a generator function.
SolverLike: TypeAlias = str | Solver | Callable[..., Any]
Solvers: TypeAlias = SolverLike | Iterable["Solvers"]
# Changes to a scene: {"bodies": 50}, or ["bodies=50"].
Changes: TypeAlias = Mapping[str, object] | Iterable[str]
# Results, their files or folders, or a dict that names several.
ResultsLike: TypeAlias = Results | PathLike | Mapping[str, Results | PathLike] | Iterable[Results | PathLike]
# One name, or several.
Names: TypeAlias = str | Iterable[str]
