"""MuJoCo's solvers, on the model and the state that a problem came from."""

from __future__ import annotations

import copy
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from .._problem import Problem
from .._solver import Attempt, Unsupported
from ..mujoco import _mapping, _state

if TYPE_CHECKING:
    from .._types import Vector

# Another machine poses a recorded state's problem to rounding, which is far within this share of its size.
SAME_PROBLEM = 1e-10
# MuJoCo holds its limit in a C int.
MOST_ITERATIONS = 2**31 - 1


def attempts(problem: Problem, guess: Vector, solver: str) -> Callable[[int, float], Attempt]:
    if problem.law != "relaxed":
        raise Unsupported("MuJoCo solves only the relaxed law")
    origin = _state.origin_of(problem)
    if origin is None:
        raise Unsupported("MuJoCo solves only its own problems, from conebench.mujoco.problem or record")
    model = copy.copy(origin.model)
    # Posing for PGS would form N already, which belongs in that solver's time.
    model.opt.solver = mujoco.mjtSolver.mjSOL_NEWTON
    posed = origin.state.as_data(model)
    _mapping.pose(model, posed)
    if not _is_same(_mapping.problem_of(model, posed, None), problem):
        raise Unsupported("MuJoCo now poses another problem in that state; was the model or a callback changed?")
    _set_start(model, posed, guess)
    model.opt.solver = getattr(mujoco.mjtSolver, solver)
    data = mujoco.MjData(model)

    def run(max_iter: int) -> Attempt:
        model.opt.iterations = min(max_iter, MOST_ITERATIONS)
        # Forming N takes memory that only a new state gives back.
        mujoco.mj_copyData(data, model, posed)
        seconds = 0.0
        if solver == "mjSOL_PGS":
            with _mapping.enough_memory(data):
                seconds += _seconds_of(mujoco.mj_projectConstraint, model, data)
        seconds += _seconds_of(mujoco.mj_fwdConstraint, model, data)
        most_of_any_island = int(data.solver_niter.max())
        return Attempt(model.opt.timestep * data.efc_force, most_of_any_island, seconds)

    def attempt(max_iter: int, tol: float) -> Attempt:
        model.opt.tolerance = tol
        answer = run(max_iter)
        if posed.nisland <= len(data.solver_niter) or answer.iterations == max_iter:
            return answer
        # MuJoCo counts only its first islands' iterations. The others used the last one if that changed the answer.
        used_last = not np.array_equal(answer.impulses, run(max_iter - 1).impulses)
        return answer._replace(iterations=max_iter if used_last else max_iter - 1)

    return attempt


def _seconds_of(stage: Callable[..., object], model: mujoco.MjModel, data: mujoco.MjData) -> float:
    begun = time.perf_counter()
    stage(model, data)
    return time.perf_counter() - begun


def _is_same(posed: Problem, given: Problem) -> bool:
    if not np.array_equal(posed.offsets, given.offsets):
        return False
    pairs = [(posed.r, given.r), (posed.compliance, given.compliance), (posed.mu, given.mu)]
    return all(np.linalg.norm(ours - theirs) <= SAME_PROBLEM * np.linalg.norm(theirs) for ours, theirs in pairs)


def _set_start(model: mujoco.MjModel, data: mujoco.MjData, guess: Vector) -> None:
    """MuJoCo's warm start is the acceleration that the guess causes. Without one, it begins at that of no impulses."""
    no_warm_start = int(mujoco.mjtDisableBit.mjDSBL_WARMSTART)
    if np.any(guess):
        model.opt.disableflags &= ~no_warm_start
    else:
        model.opt.disableflags |= no_warm_start
    force = np.empty(model.nv)
    mujoco.mj_mulJacTVec(model, data, force, guess / model.opt.timestep)
    acceleration = np.empty((1, model.nv))
    mujoco.mj_solveM(model, data, acceleration, force.reshape(1, -1))
    data.qacc_warmstart[:] = data.qacc_smooth + acceleration[0]
