"""Races a NumPy solver against conebench's, MuJoCo's and Pinocchio's on the steps of a humanoid's fall.

    pip install ".[peers]"
    python examples/humanoid_race.py humanoid.xml --out report

The model is `model/humanoid/humanoid.xml` of github.com/google-deepmind/mujoco. Any other serves too.
"""

import argparse
import itertools
from collections.abc import Iterator

import mujoco
import numpy as np
from numpy.typing import NDArray

import conebench as cb

Vector = NDArray[np.float64]

# The humanoid lands, folds, falls over and lies still within 2.5 s.
STEPS = 500
STEPS_BETWEEN_PROBLEMS = 25
OURS = ["auto", "nncg", "pgs"]
PEERS = ["mujoco-newton", "mujoco-cg", "mujoco-pgs", "pinocchio-admm", "pinocchio-pgs"]


@cb.solver(law="relaxed", iteration="gradient step")
def nesterov(problem: cb.Problem, guess: Vector) -> Iterator[Vector]:
    """Projected gradient steps with Nesterov's momentum, which restarts whenever it points uphill."""
    # Each row's step is below 1 over its absolute sum in N, which bounds the eigenvalues. A block's rows share one.
    row_sums = abs(problem.N).sum(axis=1)
    problem.count(products=1)
    step = 1 / np.repeat(np.maximum.reduceat(row_sums, problem.offsets[:-1]), np.diff(problem.offsets))
    impulses = ahead = guess
    restarted_at = 0
    for count in itertools.count(1):
        previous = impulses
        impulses = problem.project(ahead - step * problem.velocities(ahead))
        if (ahead - impulses) @ ((impulses - previous) / step) > 0:
            restarted_at = count
        steps = count - restarted_at
        ahead = impulses + steps / (steps + 3) * (impulses - previous)
        yield impulses


def problems_of_fall(model: mujoco.MjModel) -> list[cb.Problem]:
    data = mujoco.MjData(model)
    problems = []
    for _ in range(STEPS // STEPS_BETWEEN_PROBLEMS):
        mujoco.mj_step(model, data, STEPS_BETWEEN_PROBLEMS)
        problem = cb.mujoco.problem(model, data, name=f"t = {data.time:.3f} s")
        if problem.rows > 0:
            problems.append(problem)
    return problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", help="a MuJoCo model's XML file")
    parser.add_argument("--out", default="conebench-report", help="the folder for the report")
    parser.add_argument("--repeats", type=int, default=5, help="how often each run is done")
    parser.add_argument("--elliptic", action="store_true", help="use round cones; Pinocchio's PGS then drops out")
    arguments = parser.parse_args()

    model = mujoco.MjModel.from_xml_path(arguments.model)
    if arguments.elliptic:
        model.opt.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    problems = problems_of_fall(model)
    results = cb.compare(problems, [nesterov, OURS, PEERS], out=arguments.out, repeats=arguments.repeats, threads=1)
    print(results)
    print(f"Report: {results.page}")


if __name__ == "__main__":
    main()
