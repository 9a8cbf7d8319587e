"""Other people's solvers, ready to race. `pip install conebench[peers]` brings all of them.

Each is used through its own public interface. Give `compare` the object, or its name, as in "mujoco-newton". A run is
`unsupported` if the peer is not installed or does not take the problem, and its reason says which.

None can be paused, so all are `conebench.restarted` solvers: the judge says when one has arrived, and its time is that
of one solve. Bringing the problem into the peer's form is outside that time, and so is forming N for those that need it.
"""

from __future__ import annotations

import importlib.util
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from .._problem import Problem
from .._solver import Attempt, Unsupported, restarted

if TYPE_CHECKING:
    from .._types import Vector

__all__ = ["mujoco_cg", "mujoco_newton", "mujoco_pgs", "pinocchio_admm", "pinocchio_pgs", "scs"]

Attempts = Callable[[int, float], Attempt]


@restarted(name="mujoco-newton", law="relaxed", iteration="Newton step")
def mujoco_newton(problem: Problem, guess: Vector) -> Attempts:
    """MuJoCo's Newton solver, on a problem from `conebench.mujoco`."""
    return _mujoco_attempts(problem, guess, "mjSOL_NEWTON")


@restarted(name="mujoco-cg", law="relaxed", iteration="conjugate gradient step")
def mujoco_cg(problem: Problem, guess: Vector) -> Attempts:
    """MuJoCo's conjugate gradient solver, on a problem from `conebench.mujoco`."""
    return _mujoco_attempts(problem, guess, "mjSOL_CG")


@restarted(name="mujoco-pgs", law="relaxed", iteration="sweep")
def mujoco_pgs(problem: Problem, guess: Vector) -> Attempts:
    """MuJoCo's projected Gauss-Seidel solver, on a problem from `conebench.mujoco`."""
    return _mujoco_attempts(problem, guess, "mjSOL_PGS")


@restarted(name="pinocchio-admm", iteration="ADMM step")
def pinocchio_admm(
    problem: Problem,
    guess: Vector,
    admm_update_rule: str | None = None,
    rho_init: float | None = None,
    mu_prox: float | None = None,
    tau: float | None = None,
    ratio_primal_dual: float | None = None,
    anderson_capacity: int | None = None,
    lanczos_size: int = 20,
) -> Attempts:
    """Pinocchio's ADMM, under either law. Its options are fields of `pinocchio.ADMMSolverSettings`.

    Its first penalty rests on N's largest eigenvalue. By its own default it takes a Lanczos step for each row to find
    that, which from 600 rows on costs over ten times the solve. Twenty steps give the same counts within 5%.
    """
    settings = _settings_among(locals())
    _require(problem, pinocchio="pin", scipy="scipy")
    from . import _pinocchio

    return _pinocchio.attempts(problem, guess, _pinocchio.ADMM, settings)


@restarted(name="pinocchio-pgs", iteration="sweep")
def pinocchio_pgs(problem: Problem, guess: Vector, over_relaxation: float = 1.0) -> Attempts:
    """Pinocchio's projected Gauss-Seidel.

    It solves only Coulomb's law. Without friction that is the relaxed law too, as under MuJoCo's pyramidal cone.
    """
    _require(problem, pinocchio="pin", scipy="scipy")
    # Its `solve_ncp` changes only what it reports.
    if problem.law != "coulomb" and problem.mu.any():
        raise Unsupported("Pinocchio's PGS solves contacts with friction only under Coulomb's law")
    from . import _pinocchio

    return _pinocchio.attempts(problem, guess, _pinocchio.PGS, {"over_relaxation": over_relaxation})


@restarted(name="scs", law="relaxed", iteration="ADMM step")
def scs(
    problem: Problem,
    guess: Vector,
    scale: float | None = None,
    adaptive_scale: bool | None = None,
    normalize: bool | None = None,
    rho_x: float | None = None,
    alpha: float | None = None,
    acceleration_lookback: int | None = None,
) -> Attempts:
    """The splitting conic solver SCS. Its options are among SCS's own settings."""
    settings = _settings_among(locals())
    _require(problem, scs="scs", scipy="scipy")
    from . import _scs

    return _scs.attempts(problem, guess, settings)


def _mujoco_attempts(problem: Problem, guess: Vector, solver: str) -> Attempts:
    _require(problem, mujoco="mujoco")
    from . import _mujoco

    return _mujoco.attempts(problem, guess, solver)


def _settings_among(arguments: Mapping[str, object]) -> dict[str, object]:
    """An option that is None keeps the peer's default."""
    return {key: value for key, value in arguments.items() if key not in ("problem", "guess") and value is not None}


def _require(problem: Problem, **packages_by_module: str) -> None:
    for module, package in packages_by_module.items():
        if importlib.util.find_spec(module) is None:
            raise Unsupported(f"it needs the module {module}; run pip install {package}")
    if problem.facets is not None:
        raise Unsupported("it takes no pyramid of the bench's; drop facets")
