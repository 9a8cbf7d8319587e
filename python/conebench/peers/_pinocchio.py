"""Pinocchio's constraint solvers, on a problem's N and r."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pinocchio
import scipy.sparse

from .._problem import Problem
from .._solver import Attempt, Unsupported

if TYPE_CHECKING:
    from .._types import Block, Indices, Vector

# A dense N of this many rows takes 800 MB.
MOST_DENSE_ROWS = 10_000
# ADMM is given a sparse N if less than this share of it is filled. Sparse factorisations lose above about a tenth.
SPARSE_FILL = 0.1
TOLERANCES = (
    "absolute_feasibility_tol",
    "relative_feasibility_tol",
    "absolute_complementarity_tol",
    "relative_complementarity_tol",
)
ROW_BOUNDS = {"unilateral": (0.0, np.inf), "bilateral": (-np.inf, np.inf)}


class Method(NamedTuple):
    solver: Any
    settings: Any
    result: Any
    # PGS takes only a dense N, and can go on from any iterate.
    is_pgs: bool


ADMM = Method(pinocchio.ADMMConstraintSolver, pinocchio.ADMMSolverSettings, pinocchio.ADMMSolverResult, is_pgs=False)
PGS = Method(pinocchio.PGSConstraintSolver, pinocchio.PGSSolverSettings, pinocchio.PGSSolverResult, is_pgs=True)


def attempts(
    problem: Problem, guess: Vector, method: Method, options: Mapping[str, object]
) -> Callable[[int, float], Attempt]:
    constraints = _constraints(problem)
    constraint_data = pinocchio.StdVec_ConstraintData()
    for constraint in constraints:
        constraint_data.append(constraint.createData())
    order = _row_order(problem)
    make_delassus = _delassus_maker(problem, order, method)
    free_velocities = problem.r[order]
    settings = _settings(method, options)
    settings.solve_ncp = problem.law == "coulomb"

    def run(start: Vector, max_iter: int) -> Attempt:
        """In Pinocchio's order of rows."""
        # Pinocchio numbers its iterations from 0, and `max_iterations` is the number of the last.
        settings.max_iterations = max_iter - 1
        # A solver and its matrix keep their factorisation, so each run gets new ones.
        solver = method.solver(problem.rows)
        delassus = make_delassus()
        result = method.result()
        result.setConstraintImpulseGuess(start)

        begun = time.perf_counter()
        solver.solve(delassus, free_velocities, constraints, constraint_data, settings, result)
        seconds = time.perf_counter() - begun
        return Attempt(result.retrieveConstraintImpulses(), min(result.iterations + 1, max_iter), seconds)

    def attempt(max_iter: int, tol: float) -> Attempt:
        for key in TOLERANCES:
            setattr(settings, key, tol)
        latest = guess[order]
        iterations = 0
        seconds = 0.0
        while iterations < max_iter:
            start = latest
            part = run(start, max_iter - iterations)
            latest = np.asarray(part.impulses)
            iterations += part.iterations
            seconds += part.seconds or 0.0
            # PGS tests each row right after updating it, so it can find no error at all in a sweep that still moves.
            stopped_too_soon = method.is_pgs and np.linalg.norm(latest - start) > tol * np.linalg.norm(latest)
            if not stopped_too_soon:
                break
        impulses = np.empty(problem.rows)
        impulses[order] = latest
        return Attempt(impulses, iterations, seconds)

    return attempt


def _row_order(problem: Problem) -> Indices:
    """For each of Pinocchio's rows, the problem's. Pinocchio orders a contact's rows tangent, tangent, normal."""
    order = np.arange(problem.rows)
    for block, first in zip(problem.blocks, problem.offsets, strict=False):
        if block == "contact":
            order[first : first + 3] = [first + 1, first + 2, first]
    return order


def _constraints(problem: Problem) -> Any:
    """The solvers read only each constraint's set, so all are put on a model of one joint."""
    model = pinocchio.Model()
    joints = pinocchio.StdVec_Index()
    joints.append(model.addJoint(0, pinocchio.JointModelPX(), pinocchio.SE3.Identity(), "joint"))
    coefficients = iter(problem.mu)
    constraints = pinocchio.StdVec_ConstraintModel()
    for index, block in enumerate(problem.blocks):
        if block == "contact":
            constraint = pinocchio.PointContactConstraintModel(model)
            constraint.setFriction(next(coefficients))
        else:
            lower, upper = _bounds(index, block)
            # Its set is an interval: these limits times the time step.
            constraint = pinocchio.JointFrictionConstraintModel(model, joints)
            constraint.setTimeStep(1.0)
            constraint.setFrictionLowerLimit(np.array([lower]))
            constraint.setFrictionUpperLimit(np.array([upper]))
        constraints.append(pinocchio.ConstraintModel(constraint))
    return constraints


def _bounds(index: int, block: Block) -> tuple[float, float]:
    if isinstance(block, str) and block in ROW_BOUNDS:
        return ROW_BOUNDS[block]
    if isinstance(block, str) or block["kind"] != "bounded":
        raise Unsupported(f"Pinocchio's contacts are round and have three rows, and block {index} is of another kind")
    lower = -np.inf if block["lower"] is None else block["lower"]
    upper = np.inf if block["upper"] is None else block["upper"]
    return lower, upper


def _delassus_maker(problem: Problem, order: Indices, method: Method) -> Callable[[], Any]:
    """Pinocchio takes the compliance apart from the matrix, and ADMM chooses its first penalty from it."""
    compliance = problem.compliance[order]
    rigid_part = problem.N[order][:, order] - scipy.sparse.diags_array(compliance)
    if not method.is_pgs and rigid_part.nnz < SPARSE_FILL * problem.rows**2:
        operator = pinocchio.DelassusOperatorSparse
        matrix = scipy.sparse.csc_matrix(rigid_part)
        matrix.sort_indices()
    elif problem.rows <= MOST_DENSE_ROWS:
        operator = pinocchio.DelassusOperatorDense
        matrix = rigid_part.toarray()
    else:
        raise Unsupported(f"it needs N as a dense matrix, which is too large above {MOST_DENSE_ROWS} rows")

    def make() -> Any:
        delassus = operator(matrix)
        delassus.updateCompliance(compliance)
        return delassus

    return make


def _settings(method: Method, options: Mapping[str, object]) -> Any:
    settings = method.settings()
    for key, value in options.items():
        # An enumeration's values are given by their names.
        names = getattr(getattr(settings, key), "names", {})
        setattr(settings, key, names.get(value, value) if isinstance(value, str) else value)
    return settings
