"""The paper's new solver: projected gradient steps of Barzilai and Borwein's length."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import conebench as cb

Vector = NDArray[np.float64]

# A step must lower the objective by this share of what its slope promises.
SUFFICIENT_FALL = 1e-4
# The step's length is kept below this, since a singular N has directions of no curvature.
LONGEST_STEP = 1e6


@cb.solver(law="relaxed", iteration="gradient step")
def spectral(problem: cb.Problem, guess: Vector, memory: int = 10) -> Iterator[Vector]:
    """Minimises f = ½γᵀNγ + rᵀγ over the cones. f may rise, but not above the largest of its last `memory` values."""
    impulses = problem.project(guess)
    velocities = problem.velocities(impulses)
    recent = deque([0.5 * impulses @ (velocities + problem.r)], maxlen=memory)
    step = 1.0
    problem.count(line_searches=0)
    while True:
        direction = problem.project(impulses - step * velocities / problem.scales) - impulses
        response = problem.velocities(impulses + direction) - velocities
        slope = float(velocities @ direction)
        curvature = float(direction @ response)
        share = 1.0
        if curvature > 0 and recent[-1] + slope + 0.5 * curvature > max(recent) + SUFFICIENT_FALL * slope:
            # f is quadratic, so its least value along the direction is known.
            share = min(max(-slope / curvature, 0.0), 1.0)
            problem.count(line_searches=1)
        impulses = impulses + share * direction
        velocities = velocities + share * response
        recent.append(recent[-1] + share * slope + 0.5 * share**2 * curvature)
        square = float(direction @ (problem.scales * direction))
        step = min(square / curvature, LONGEST_STEP) if curvature > 0 else 1.0
        yield impulses
