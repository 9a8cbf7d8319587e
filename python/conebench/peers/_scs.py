"""SCS on the relaxed law. To wrap another conic solver, start from a copy of this file.

For a symmetric N the relaxed law is the conic program

    minimise ½γᵀNγ + rᵀγ    subject to    Aγ + s = b,  s ∈ {0}ᶻ × R₊ˡ × second-order cones.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import scipy.sparse
import scs

from .._problem import Problem
from .._solver import Attempt, Unsupported

if TYPE_CHECKING:
    from .._types import Block, Vector


class Slack(NamedTuple):
    """One entry of s: constant + factor·γ[row]."""

    row: int
    factor: float
    constant: float = 0.0


@dataclass
class Cones:
    zero: list[Slack] = field(default_factory=list)
    not_negative: list[Slack] = field(default_factory=list)
    second_order: list[list[Slack]] = field(default_factory=list)

    def add_interval(self, row: int, lower: float | None, upper: float | None) -> None:
        if lower is not None:
            self.not_negative.append(Slack(row, 1.0, -lower))
        if upper is not None:
            self.not_negative.append(Slack(row, -1.0, upper))

    def add_contact(self, normal_row: int, friction_sets: list[list[float]]) -> None:
        """Each set obeys ‖γ_j/μ_j‖ ≤ γ_n, which is scaled here by its largest μ. A row with μ_j = 0 has no impulse."""
        self.not_negative.append(Slack(normal_row, 1.0))
        row = normal_row
        for coefficients in friction_sets:
            largest = max(coefficients)
            cone = [Slack(normal_row, largest)]
            for mu in coefficients:
                row += 1
                if mu > 0:
                    cone.append(Slack(row, largest / mu))
                else:
                    self.zero.append(Slack(row, 1.0))
            self.second_order.append(cone)


def attempts(problem: Problem, guess: Vector, settings: Mapping[str, object]) -> Callable[[int, float], Attempt]:
    if problem.law != "relaxed":
        raise Unsupported("SCS solves only the relaxed law, which is convex")
    cones = _cones(problem)
    data = _program(problem, cones)
    sizes = {"z": len(cones.zero), "l": len(cones.not_negative), "q": [len(cone) for cone in cones.second_order]}

    def attempt(max_iter: int, tol: float) -> Attempt:
        begun = time.perf_counter()
        solver = scs.SCS(data, sizes, max_iters=max_iter, eps_abs=tol, eps_rel=tol, verbose=False, **settings)
        answer = solver.solve(warm_start=bool(np.any(guess)), x=guess.copy())
        seconds = time.perf_counter() - begun
        # SCS catches Ctrl-C itself.
        if answer["info"]["status_val"] == scs.SIGINT:
            raise KeyboardInterrupt
        return Attempt(answer["x"], answer["info"]["iter"], seconds)

    return attempt


def _cones(problem: Problem) -> Cones:
    cones = Cones()
    coefficients = iter(problem.mu)
    block: Block
    for block, row in zip(problem.blocks, problem.offsets.tolist(), strict=False):
        if block == "contact":
            cones.add_contact(row, [[next(coefficients)] * 2])
        elif block == "planar-contact":
            cones.add_contact(row, [[next(coefficients)]])
        elif block == "unilateral":
            cones.add_interval(row, 0.0, None)
        elif isinstance(block, Mapping) and block["kind"] == "bounded":
            cones.add_interval(row, block["lower"], block["upper"])
        elif isinstance(block, Mapping):
            cones.add_contact(row, block["friction"])
    # SCS needs a constraint, and bilateral rows have none. This one always holds.
    cones.not_negative.append(Slack(0, 0.0, 1.0))
    return cones


def _program(problem: Problem, cones: Cones) -> dict[str, Any]:
    slacks = [*cones.zero, *cones.not_negative, *(slack for cone in cones.second_order for slack in cone)]
    rows, factors, constants = (np.array(column) for column in zip(*slacks, strict=True))
    constraints = scipy.sparse.csc_matrix((-factors, (np.arange(len(slacks)), rows)), (len(slacks), problem.rows))
    # SCS reads the upper triangle. The judge still holds the answer to N as it was given.
    quadratic = scipy.sparse.csc_matrix(scipy.sparse.triu((problem.N + problem.N.T) / 2))
    return {"P": quadratic, "c": problem.r.copy(), "A": constraints, "b": constants}
