"""A test bench for the solvers of frictional contact: one problem, one judge, many solvers.

    import conebench as cb

    @cb.solver(law="relaxed")
    def jacobi(problem, guess, omega=0.2):
        impulses = guess
        while True:
            impulses = problem.project(impulses - omega * problem.velocities(impulses) / problem.scales)
            yield impulses

    results = cb.compare(["sphere-stack"], [jacobi, "apgd"], out="report")

Keywords are the command line's flags, with `_` for `-`. Bad input raises `ValueError`. A solver that
fails raises nothing: its run has a status and a reason.
"""

import importlib
import os
from types import ModuleType
from typing import TYPE_CHECKING

from ._call import BenchWarning
from ._commands import check, compare, friction, judge, run, simulate, solve, solve_batch, verify
from ._diagnosis import Explanation, Shrunk, explain, shrink
from ._exhibits import Figure, Tables, plot, table
from ._lineup import sweep
from ._native import VERSION as __version__
from ._problem import Problem, dataset, datasets, read
from ._results import CheckOutcome, FrictionStudy, Record, Results, Run, Simulation, read_results, stored_results
from ._sequence import Step, write_sequence
from ._solver import Attempt, Solver, Unsupported, restarted, solver

if TYPE_CHECKING:
    from . import mujoco as mujoco
    from . import peers as peers

__all__ = [
    "Attempt",
    "BenchWarning",
    "CheckOutcome",
    "Explanation",
    "Figure",
    "FrictionStudy",
    "Problem",
    "Record",
    "Results",
    "Run",
    "Shrunk",
    "Simulation",
    "Solver",
    "Step",
    "Tables",
    "Unsupported",
    "__version__",
    "check",
    "compare",
    "dataset",
    "datasets",
    "explain",
    "friction",
    "judge",
    "plot",
    "read",
    "read_results",
    "restarted",
    "run",
    "shrink",
    "simulate",
    "solve",
    "solve_batch",
    "solver",
    "stored_results",
    "sweep",
    "table",
    "verify",
    "write_sequence",
]

# Mesa's device-selection layer looks for a display, and prints errors on a machine that has none.
if "XDG_RUNTIME_DIR" not in os.environ:
    os.environ.setdefault("NODEVICE_SELECT", "1")


# The `conebench` command and its workers import this package too. NumPy would slow their start and count against a
# worker's memory limit, so whatever needs it is imported on first use.
def __getattr__(name: str) -> ModuleType:
    if name in ("mujoco", "peers"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
