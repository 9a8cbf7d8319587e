"""Makes reports/pile-height: the iterations that each solver needs, against the height of a pile.

`cargo build --release && python3 benches/heights.py`, with matplotlib installed.
"""

import csv
import math
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from matplotlib import pyplot, ticker
from programs import ROOT, SCRATCH, conebench

REPORT = ROOT / "reports" / "pile-height"
# The floor is that of `../shared/stacks/tall-pile.hdf5`, which has the most bodies of these.
WIDTH = 30
BODIES = (200, 350, 640, 1100, 2000)
# The steps of the tallest. A pile gets harder as it comes to rest, so each has the same multiple of its time to fall.
MOST_TIME_STEPS = 900
SEEDS = (1, 2, 3, 4, 5)
# About this many spheres make a layer one diameter high.
BODIES_PER_DIAMETER = 90
LAWS = {"relaxed": "Relaxed law", "coulomb": "Coulomb's law"}
SOLVERS = {"nsgs:local=sphere": "nsgs, sweeps", "nncg": "nncg, sweeps", "ansgs": "ansgs, sweeps", "ipm": "ipm, steps"}
MOST_SWEEPS = 100_000
MOST_STEPS = 150
# Each solver is drawn this factor to the right of the last, so that their marks do not hide each other.
SIDESTEP = 1.04


class Point(NamedTuple):
    law: str
    solver: str
    bodies: int
    seed: int
    contacts: int
    status: str
    iterations: int
    residual: float


def measure() -> Iterator[Point]:
    pile = SCRATCH / "height.hdf5"
    for bodies in BODIES:
        steps = round(MOST_TIME_STEPS * math.sqrt(bodies / max(BODIES)))
        for seed in SEEDS:
            sizes = ["--set", f"bodies={bodies}", "--set", f"width={WIDTH}", "--set", f"seed={seed}"]
            conebench("simulate", "sphere-stack", *sizes, "--steps", steps, "--export", pile)
            for law in LAWS:
                for solver in SOLVERS:
                    most = MOST_STEPS if solver == "ipm" else MOST_SWEEPS
                    run = conebench("solve", pile, "-s", solver, "--law", law, "--max-iter", most)
                    results = (run[key] for key in ("status", "iterations", "residual"))
                    yield Point(law, solver, bodies, seed, run["contacts"], *results)


def median_iterations(points: list[Point]) -> float:
    """An unsolved run counts as endless, so the curve has a gap where most seeds are unsolved."""
    return statistics.median(point.iterations if point.status == "solved" else float("inf") for point in points)


def draw(points: list[Point]) -> None:
    figure, panels = pyplot.subplots(1, 2, figsize=(10, 4.4), sharey=True, layout="constrained")
    for panel, (law, title) in zip(panels, LAWS.items(), strict=True):
        for index, (solver, label) in enumerate(SOLVERS.items()):
            height_per_body = SIDESTEP ** (index - (len(SOLVERS) - 1) / 2) / BODIES_PER_DIAMETER
            heights = [bodies * height_per_body for bodies in BODIES]
            own = [point for point in points if point.law == law and point.solver == solver]
            medians = [median_iterations([point for point in own if point.bodies == bodies]) for bodies in BODIES]
            panel.loglog(heights, medians, color=f"C{index}", label=label)
            for point in own:
                marker = "." if point.status == "solved" else "x"
                panel.loglog(point.bodies * height_per_body, point.iterations, marker, color=f"C{index}")
        panel.set(title=title, xlabel="Height, in diameters")
        panel.set_xticks([2, 5, 10, 20], labels=["2", "5", "10", "20"])
        panel.xaxis.set_minor_formatter(ticker.NullFormatter())
        panel.grid(alpha=0.3)
    panels[0].set(ylabel="Iterations to a residual of 1e-8")
    panels[0].plot([], [], "kx", label="not solved")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(REPORT / "iterations.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    REPORT.mkdir(exist_ok=True)
    points = list(measure())
    with (REPORT / "iterations.csv").open("w") as file:
        csv.writer(file, lineterminator="\n").writerows([Point._fields, *points])
    draw(points)


if __name__ == "__main__":
    main()
