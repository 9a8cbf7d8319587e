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
    model.opt.solver = getattr(mujoco.mjtSolver, solver)
    data = origin.state.as_data(model)
    _mapping.pose(model, data)
    if not _is_same(_mapping.problem_of(model, data, None), problem):
        raise Unsupported("MuJoCo now poses another problem in that state; was the model or a callback changed?")
    start = _set_start(model, data, guess)

    def attempt(max_iter: int, tol: float) -> Attempt:
        model.opt.iterations = min(max_iter, MOST_ITERATIONS)
        model.opt.tolerance = tol
        data.qacc_warmstart[:] = start
        begun = time.perf_counter()
        if solver == "mjSOL_PGS":
            # It forms N, which the other two never need.
            mujoco.mj_projectConstraint(model, data)
        mujoco.mj_fwdConstraint(model, data)
        seconds = time.perf_counter() - begun
        return Attempt(model.opt.timestep * data.efc_force, _iterations(data, max_iter), seconds)

    return attempt


def _is_same(posed: Problem, given: Problem) -> bool:
    if not np.array_equal(posed.offsets, given.offsets):
        return False
    pairs = [(posed.r, given.r), (posed.compliance, given.compliance), (posed.mu, given.mu)]
    return all(np.linalg.norm(ours - theirs) <= SAME_PROBLEM * np.linalg.norm(theirs) for ours, theirs in pairs)


def _set_start(model: mujoco.MjModel, data: mujoco.MjData, guess: Vector) -> Vector:
    """Returns the acceleration that the guess causes. Without a warm start, MuJoCo begins at that of no impulses."""
    no_warm_start = int(mujoco.mjtDisableBit.mjDSBL_WARMSTART)
    if np.any(guess):
        model.opt.disableflags &= ~no_warm_start
    else:
        model.opt.disableflags |= no_warm_start
    force = np.empty(model.nv)
    mujoco.mj_mulJacTVec(model, data, force, guess / model.opt.timestep)
    acceleration = np.empty((1, model.nv))
    mujoco.mj_solveM(model, data, acceleration, force.reshape(1, -1))
    return np.asarray(data.qacc_smooth + acceleration[0])


def _iterations(data: mujoco.MjData, limit: int) -> int:
    """The most of any island."""
    return int(data.solver_niter.max())
