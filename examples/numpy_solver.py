"""Projected Jacobi in NumPy, as an external solver for 3D FCLIB problems without joints.

An iteration is  γ ← Π_K(γ − ω û/m),  where û is u = Nγ + r with the law's slip term, and m is the mean diagonal
entry of a contact's block of N. Impulses and velocities have one row for each contact: normal, tangent, tangent.

conebench compare sphere-stack -s pgj -s mine:law=relaxed,omega=0.3 --max-iter 2000 \
    --external mine='python3 examples/numpy_solver.py {problem} {request} {solution}'
"""

import json
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy.sparse import csc_array
from scipy.sparse.linalg import inv

Json = dict[str, Any]

# As for conebench's own projected Jacobi.
DEFAULT_OMEGA = 0.2
# The solver stops after this share of its time limit, so that its answer is within the limit.
SHARE_OF_TIME_LIMIT = 0.8
# Stands in for a length of 0 as a divisor.
TINY = 1e-300


@dataclass
class Problem:
    """u = Nγ + r, and each contact's μ."""

    delassus: csc_array
    free_velocities: np.ndarray
    mu: np.ndarray

    def velocities(self, impulses: np.ndarray) -> np.ndarray:
        return np.reshape(self.delassus @ impulses.ravel() + self.free_velocities, (-1, 3))


def read_fclib(path: str) -> dict[str, Any]:
    """The file's vectors and matrices, under FCLIB's names."""
    with h5py.File(path) as file:
        group = file.get("fclib_local") or file["fclib_global"]
        arrays = {name: dataset[()] for name, dataset in group["vectors"].items()}
        has_joints = "s" in arrays or "b" in arrays
        if group["spacedim"][0] != 3 or has_joints:
            sys.exit("this example takes 3D contacts on the round cone only")
        for name in ("W", "M", "H"):
            if name in group:
                arrays[name] = read_matrix(group[name])
    return arrays


def read_matrix(group: h5py.Group) -> csc_array:
    """conebench writes compressed columns."""
    shape = (group["m"][0], group["n"][0])
    return csc_array((group["x"][()], group["i"][()], group["p"][()]), shape)


def assemble(arrays: dict[str, Any]) -> Problem:
    """A local problem has N = W and r = q. A global one has N = HᵀM⁻¹H and r = HᵀM⁻¹f + w."""
    if "H" not in arrays:
        return Problem(arrays["W"], arrays["q"], arrays["mu"])
    response = arrays["H"].T @ inv(arrays["M"])
    return Problem(response @ arrays["H"], response @ arrays["f"] + arrays["w"], arrays["mu"])


def tangent_lengths(vectors: np.ndarray) -> np.ndarray:
    lengths: np.ndarray = np.hypot(vectors[:, 1], vectors[:, 2])
    return lengths


def modified_velocities(problem: Problem, law: str, impulses: np.ndarray) -> np.ndarray:
    """û: u under the relaxed law, and u + μ‖u_T‖ e_n under Coulomb's."""
    velocities = problem.velocities(impulses)
    if law == "coulomb":
        velocities[:, 0] += problem.mu * tangent_lengths(velocities)
    return velocities


def with_limited_friction(normals: np.ndarray, trial: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """These normal parts, and the trial's tangential parts projected on the discs of radius μ × normal."""
    shrink = np.minimum(1, mu * normals / np.maximum(tangent_lengths(trial), TINY))
    return np.column_stack([normals, shrink[:, None] * trial[:, 1:]])


def project_on_cones(trial: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """Π_K."""
    normals_on_surface = (trial[:, 0] + mu * tangent_lengths(trial)) / (1 + mu**2)
    normals = np.maximum(np.maximum(trial[:, 0], normals_on_surface), 0)
    return with_limited_friction(normals, trial, mu)


def is_accepted(problem: Problem, request: Json, impulses: np.ndarray, modified: np.ndarray) -> bool:
    """The judge's test, from the request's scales and divisors. `modified` is û at these impulses."""
    tolerance = request["tolerance"]
    scales = request["row_scales"]
    scaled = scales * impulses
    errors = scaled - project_on_cones(scaled - modified, problem.mu)
    if np.linalg.norm(errors) > tolerance * (request["divisor"] or 0):
        return False

    cross_check = request["cross_check"]
    if cross_check is None:
        return True
    if request["law"] == "coulomb":
        # Alart and Curnier's function.
        trial = scaled - problem.velocities(impulses)
        pressures = np.maximum(trial[:, 0], 0)
        errors = scaled - with_limited_friction(pressures, trial, problem.mu)
    sizes = np.array([np.linalg.norm(errors), np.linalg.norm(errors / np.sqrt(scales))])
    divisors = np.array(cross_check["divisors"])
    is_small = sizes <= cross_check["slack"] * tolerance * divisors
    return bool(np.all(is_small | (divisors == 0)))


def solve(problem: Problem, request: Json, begun: float) -> Json:
    """Returns the solution file's content. Times count from `begun`."""
    law = request["law"]
    omega = request["options"].get("omega", DEFAULT_OMEGA)
    steps = omega / problem.delassus.diagonal().reshape(-1, 3).mean(axis=1, keepdims=True)
    most_seconds = SHARE_OF_TIME_LIMIT * (request["time_limit"] or np.inf)
    guess = request["guess"] or np.zeros(problem.free_velocities.size)

    impulses = np.reshape(guess, (-1, 3))
    modified = modified_velocities(problem, law, impulses)
    answer: Json = {}
    history = []
    for iteration in range(1, request["max_iterations"] + 1):
        impulses = project_on_cones(impulses - steps * modified, problem.mu)
        modified = modified_velocities(problem, law, impulses)
        has_converged = is_accepted(problem, request, impulses, modified)
        seconds = time.perf_counter() - begun
        is_out_of_time = seconds > most_seconds
        if is_out_of_time:
            answer["status"] = "time-limit"
        is_last = has_converged or is_out_of_time or iteration == request["max_iterations"]
        # Numbers with one or two binary ones grow ever sparser, which keeps the history short.
        if is_last or iteration.bit_count() <= 2:
            entry = {"iteration": iteration, "seconds": seconds, "impulses": impulses.ravel().tolist()}
            # The guess took one product too. Those of the stopping test are the judge's work, not the method's.
            history.append({**entry, "work": {"products": iteration + 1}})
        if is_last:
            break
    answer["impulses"] = impulses.ravel().tolist()
    answer["history"] = history
    return answer


def main(problem_path: str, request_path: str, solution_path: str) -> None:
    request = json.loads(Path(request_path).read_text())
    if request["facets"]:
        sys.exit("this example takes 3D contacts on the round cone only")
    arrays = read_fclib(problem_path)
    request["row_scales"] = np.reshape(request["row_scales"], (-1, 3))
    # Forming N is the solver's time, and reading is not.
    begun = time.perf_counter()
    answer = solve(assemble(arrays), request, begun)
    Path(solution_path).write_text(json.dumps(answer))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3])
