"""Projected Jacobi in NumPy, as an external solver for 3D FCLIB problems without joints.

conebench compare sphere-stack -s pgj -s mine:law=relaxed,omega=0.3 --max-iter 2000 \
    --external mine='python3 examples/numpy_solver.py {problem} {request} {solution}'
"""

import json
import sys
import time
from pathlib import Path

import h5py
import numpy as np
from scipy.sparse import csc_array
from scipy.sparse.linalg import inv

request = json.loads(Path(sys.argv[2]).read_text())
with h5py.File(sys.argv[1]) as file:
    group = file.get("fclib_local") or file["fclib_global"]
    given = {key: value[()] for key, value in group["vectors"].items()}
    if request["facets"] or group["spacedim"][0] != 3 or {"s", "b"} & given.keys():
        sys.exit("this example takes 3D contacts on the round cone only")
    for key, a in ((key, group[key]) for key in "WMH" if key in group):
        given[key] = csc_array((a["x"][()], a["i"][()], a["p"][()]), (a["m"][0], a["n"][0]))

begun = time.perf_counter()
if "H" in given:
    response = given["H"].T @ inv(given["M"])
    given["W"], given["q"] = response @ given["H"], response @ given["f"] + given["w"]
mu, impulses = given["mu"], np.reshape(request["guess"] or np.zeros(given["q"].size), (-1, 3))
step = request["options"].get("omega", 0.2) / given["W"].diagonal().reshape(-1, 3).mean(axis=1, keepdims=True)
scales = np.reshape(request["row_scales"], (-1, 3))


def modified_velocities(impulses: np.ndarray) -> np.ndarray:
    velocities: np.ndarray = (given["W"] @ impulses.ravel() + given["q"]).reshape(-1, 3)
    velocities[:, 0] += (request["law"] == "coulomb") * mu * np.hypot(*velocities[:, 1:].T)
    return velocities


def projected(trial: np.ndarray) -> np.ndarray:
    slip = np.hypot(*trial[:, 1:].T)
    normal = np.maximum(np.maximum(trial[:, 0], (trial[:, 0] + mu * slip) / (1 + mu**2)), 0)
    shrink = np.minimum(1, mu * normal / np.maximum(slip, 1e-300))
    return np.column_stack([normal, shrink[:, None] * trial[:, 1:]])


def is_accepted(impulses: np.ndarray, velocities: np.ndarray) -> bool:
    """The judge's test, from the request's divisors. `velocities` are the modified ones."""
    scaled = scales * impulses
    errors = scaled - projected(scaled - velocities)
    if np.linalg.norm(errors) > request["tolerance"] * (request["divisor"] or 0):
        return False
    if request["cross_check"] is None:
        return True
    if request["law"] == "coulomb":
        # Alart and Curnier's function.
        trial = scaled - (given["W"] @ impulses.ravel() + given["q"]).reshape(-1, 3)
        pressure = np.maximum(trial[:, 0], 0)
        shrink = np.minimum(1, mu * pressure / np.maximum(np.hypot(*trial[:, 1:].T), 1e-300))
        errors = scaled - np.column_stack([pressure, shrink[:, None] * trial[:, 1:]])
    sizes = np.array([np.linalg.norm(errors), np.linalg.norm(errors / np.sqrt(scales))])
    divisors = np.array(request["cross_check"]["divisors"])
    return bool(np.all((sizes <= request["cross_check"]["slack"] * request["tolerance"] * divisors) | (divisors == 0)))


answer: dict[str, object] = {}
history = []
velocities = modified_velocities(impulses)
for iteration in range(1, request["max_iterations"] + 1):
    impulses = projected(impulses - step * velocities)
    velocities = modified_velocities(impulses)
    converged = is_accepted(impulses, velocities)
    seconds = time.perf_counter() - begun
    if seconds > 0.8 * (request["time_limit"] or np.inf):
        answer["status"] = "time-limit"
    last = converged or "status" in answer or iteration == request["max_iterations"]
    if last or iteration.bit_count() <= 2:
        history.append({"iteration": iteration, "seconds": seconds, "impulses": impulses.ravel().tolist()})
    if last:
        break
Path(sys.argv[3]).write_text(json.dumps(answer | {"impulses": impulses.ravel().tolist(), "history": history}))
