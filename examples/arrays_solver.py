"""Projected Jacobi in NumPy for every kind of block, as an external solver that reads {arrays}.

Each row that starts a block is clipped to its bounds. Each friction set, in the variables γ_j/μ_j, is then
projected on the ball whose radius is the normal impulse. That is Coulomb's law. The relaxed law is the same with
u_n − Σ_sets ‖μ∘u‖ in place of u_n.

conebench compare robot-arm rolling-pile -s auto -s mine \
    --external mine='python3 examples/arrays_solver.py {arrays} {request} {solution}'
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import scipy.sparse

DEFAULT_OMEGA = 0.2
# The iteration ends when a step changes the impulses by this share of the tolerance.
SHARE_OF_TOLERANCE = 1e-4
# It also ends after this share of its time limit, so that its answer is within the limit.
SHARE_OF_TIME_LIMIT = 0.8
# Stands in for a length of 0 as a divisor.
TINY = 1e-300


def main(arrays_path: str, request_path: str, solution_path: str) -> None:
    request = json.loads(Path(request_path).read_text())
    if request["facets"]:
        sys.exit("this example takes no pyramids")
    delassus = scipy.sparse.load_npz(arrays_path)
    arrays = dict(np.load(arrays_path))
    begun = time.perf_counter()
    deadline = begun + SHARE_OF_TIME_LIMIT * (request["time_limit"] or np.inf)

    starts_block = arrays["set"] == 0
    normal_row = np.flatnonzero(starts_block)[np.cumsum(starts_block) - 1]
    # A group is one friction set, or one row that starts a block.
    starts_group = starts_block | (np.diff(arrays["set"], prepend=0) != 0)
    group = np.cumsum(starts_group) - 1
    stretch = np.where(starts_block, 1.0, arrays["mu"])
    largest_diagonal = np.maximum.reduceat(stretch**2 * delassus.diagonal(), np.flatnonzero(starts_group))
    steps = request["options"].get("omega", DEFAULT_OMEGA) / np.maximum(largest_diagonal, TINY)[group]

    def group_norms(values: np.ndarray) -> np.ndarray:
        norms: np.ndarray = np.sqrt(np.bincount(group, values**2))[group]
        return norms

    scaled = np.zeros(len(stretch))
    iterations = 0
    while iterations < request["max_iterations"] and time.perf_counter() < deadline:
        iterations += 1
        velocities = stretch * (delassus @ (stretch * scaled) + arrays["r"])
        if request["law"] == "relaxed":
            slips = np.where(starts_group & ~starts_block, group_norms(velocities), 0.0)
            np.subtract.at(velocities, normal_row, slips)
        trial = np.clip(scaled - steps * velocities, arrays["lower"], arrays["upper"])
        shrink = np.minimum(1, trial[normal_row] / np.maximum(group_norms(trial), TINY))
        previous, scaled = scaled, np.where(starts_block, trial, shrink * trial)
        if np.linalg.norm(scaled - previous) <= SHARE_OF_TOLERANCE * request["tolerance"] * np.linalg.norm(scaled):
            break
    answer = {"impulses": (stretch * scaled).tolist(), "iterations": iterations, "seconds": time.perf_counter() - begun}
    if time.perf_counter() >= deadline:
        answer["status"] = "time-limit"
    Path(solution_path).write_text(json.dumps(answer))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3])
